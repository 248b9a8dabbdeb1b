//! What `cellide run` prints.

use std::fmt;

use cellide::job::{GrainSummary, Summary};

/// A run's summary, as JSON or as text for people.
#[derive(serde::Serialize)]
#[serde(transparent)]
pub struct Printed(pub Summary);

impl fmt::Display for Printed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |name: &str, value: fmt::Arguments| writeln!(out, "{name:16} {value}");
        let summary = &self.0;
        let Summary {
            bodies,
            dim,
            solver,
            backend,
            steps,
            dt,
            seconds,
            collisions,
            ..
        } = summary;
        let adapter = (summary.adapter.as_ref()).map_or(String::new(), |name| format!(" ({name})"));
        let domain = summary.box_options.as_deref().unwrap_or("open");
        let rate = *collisions as f64 / seconds.max(1e-9);
        let start = summary.kinetic_energy_start;
        let end = summary.kinetic_energy_end;
        line("bodies", format_args!("{bodies}"))?;
        line("domain", format_args!("{dim}D, {domain}"))?;
        line("solver", format_args!("{solver}"))?;
        line("backend", format_args!("{backend}{adapter}"))?;
        if summary.ranks > 1 {
            line("ranks", format_args!("{}", summary.ranks))?;
        }
        line("steps", format_args!("{steps} of {dt:.4e}"))?;
        line("time", format_args!("{:?}", summary.time))?;
        if let Some(stage) = &summary.scene_stage {
            line("stage", format_args!("{stage}"))?;
        }
        line("seconds", format_args!("{seconds:.3}"))?;
        let is_hard = summary.grains.is_none();
        if is_hard {
            line(
                "collisions",
                format_args!("{collisions}, at {rate:.0} a second"),
            )?;
            line("wall impacts", format_args!("{}", summary.wall_impacts))?;
            line("projections", format_args!("{}", summary.projections))?;
        }
        if summary.contacts > 0 {
            line("contacts", format_args!("{} at the end", summary.contacts))?;
        }
        if let Some(factor) = summary.compressibility {
            line("compressibility", format_args!("{factor:.5}"))?;
        }
        if let Some(pressure) = summary.pressure {
            let unknown = || match is_hard {
                true => ", with too few independent steps for an error".to_owned(),
                false => " at the end".to_owned(),
            };
            let error = summary
                .pressure_error
                .map_or_else(unknown, |error| format!(" ± {error:.1e}"));
            line("pressure", format_args!("{pressure:.5e}{error}"))?;
        }
        line("temperature", format_args!("{:.5e}", summary.temperature))?;
        line("kinetic energy", format_args!("{start:.9e} to {end:.9e}"))?;
        if let Some(energy) = summary.rotational_energy {
            line("of it in spin", format_args!("{energy:.9e}"))?;
        }
        line("max overlap", format_args!("{:.1e}", summary.max_overlap))?;
        line("state hash", format_args!("{}", summary.state_hash))?;
        if let Some(other) = &summary.verified {
            let within = |distance| format!(" within {distance:.1e} diameters");
            let within = summary.verified_within.map(within).unwrap_or_default();
            line(
                "verified",
                format_args!("the {other} back end agrees{within}"),
            )?;
        }
        (summary.grains.iter()).try_for_each(|grains| write_grains(out, grains))
    }
}

fn write_grains(out: &mut fmt::Formatter, grains: &GrainSummary) -> fmt::Result {
    let mut line = |name: &str, value: fmt::Arguments| writeln!(out, "{name:16} {value}");
    let vector = |parts: [f64; 3]| parts.map(|part| format!("{part:12.5e}")).join(" ");
    if let Some(rate) = grains.grain_steps_per_second {
        line("speed", format_args!("{rate:.3e} grain-steps a second"))?;
    }
    if grains.inserted + grains.backlog > 0 {
        let GrainSummary {
            inserted, backlog, ..
        } = grains;
        line(
            "inserted",
            format_args!("{inserted}, and {backlog} wait for room"),
        )?;
    }
    if let Some(outflow) = grains.outflow.filter(|_| grains.removed > 0) {
        let removed = grains.removed;
        line(
            "removed",
            format_args!("{removed}, at a mass of {outflow:.5e} per unit time"),
        )?;
    }
    line("packing", format_args!("{:.4}", grains.packing))?;
    line("coordination", format_args!("{:.4}", grains.coordination))?;
    for (name, row) in ["stress", "", ""].into_iter().zip(grains.stress) {
        line(name, format_args!("{}", vector(row)))?;
    }
    for (number, wall) in grains.walls.iter().enumerate() {
        let force = vector(wall.force);
        let contacts = wall.contacts;
        line(
            &format!("force on wall {number}"),
            format_args!("{force} from {contacts} grains"),
        )?;
    }
    line(
        "spin energy",
        format_args!("{:.9e}", grains.rotational_energy),
    )
}
