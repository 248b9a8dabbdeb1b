//! What a run of soft grains reports, and how it is checked against the other back end.

use std::fmt;

use cellide::{Backend, Checkpoint, Forces, Particle, Simulation, State, Totals};

use crate::Result;

/// A few contact times: long enough for a wrong force to show, and too short for chaos.
const VERIFIED_STEPS: u64 = 100;

/// In diameters.
const VERIFIED_DISTANCE: f64 = 1e-3;

/// The final state's, apart from the counts and the rates.
#[derive(serde::Serialize)]
pub struct Grains {
    grain_steps_per_second: Option<f64>,
    rotational_energy: f64,
    packing: f64,
    coordination: f64,
    stress: [[f64; 3]; 3],
    walls: Vec<Wall>,
    inserted: u64,
    backlog: u64,
    removed: u64,
    /// Mass per unit time.
    outflow: Option<f64>,
}

#[derive(serde::Serialize)]
struct Wall {
    force: [f64; 3],
    torque: [f64; 3],
    contacts: usize,
}

impl Grains {
    pub fn of(state: &State, forces: &Forces, totals: Totals, (time, seconds): (f64, f64)) -> Self {
        let bulk = forces.bulk();
        let rate = |amount: f64, time: f64| (time > 0.0).then(|| amount / time);
        let is_closed = totals.inserted + totals.removed == 0;
        let work = totals.steps as f64 * bulk.grains as f64;
        let wall = |load: &cellide::WallLoad| Wall {
            force: load.force,
            torque: load.torque,
            contacts: load.contacts,
        };
        Self {
            grain_steps_per_second: rate(work, seconds).filter(|_| is_closed),
            rotational_energy: state.rotational_energy(),
            packing: bulk.packing,
            coordination: bulk.coordination,
            stress: bulk.stress,
            walls: forces.walls().iter().map(wall).collect(),
            inserted: totals.inserted,
            backlog: totals.backlog,
            removed: totals.removed,
            outflow: rate(totals.removed_mass, time),
        }
    }
}

impl fmt::Display for Grains {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |name: &str, value: fmt::Arguments| writeln!(out, "{name:16} {value}");
        let vector = |parts: [f64; 3]| parts.map(|part| format!("{part:12.5e}")).join(" ");
        if let Some(rate) = self.grain_steps_per_second {
            line("speed", format_args!("{rate:.3e} grain-steps a second"))?;
        }
        if self.inserted + self.backlog > 0 {
            let (inserted, backlog) = (self.inserted, self.backlog);
            line(
                "inserted",
                format_args!("{inserted}, and {backlog} wait for room"),
            )?;
        }
        if let Some(outflow) = self.outflow.filter(|_| self.removed > 0) {
            let removed = self.removed;
            line(
                "removed",
                format_args!("{removed}, at a mass of {outflow:.5e} per unit time"),
            )?;
        }
        line("packing", format_args!("{:.4}", self.packing))?;
        line("coordination", format_args!("{:.4}", self.coordination))?;
        for (name, row) in ["stress", "", ""].into_iter().zip(self.stress) {
            line(name, format_args!("{}", vector(row)))?;
        }
        for (number, wall) in self.walls.iter().enumerate() {
            let (force, contacts) = (vector(wall.force), wall.contacts);
            line(
                &format!("force on wall {number}"),
                format_args!("{force} from {contacts} grains"),
            )?;
        }
        line(
            "spin energy",
            format_args!("{:.9e}", self.rotational_energy),
        )
    }
}

/// Takes a few steps on both back ends, from the run's start and from its `end`, with no grains
/// coming or going. Returns the farthest that a grain's two places are apart, in diameters.
pub fn verify(build: impl Fn(Backend) -> Result<Simulation>, end: &Checkpoint) -> Result<f64> {
    let mut farthest: f64 = 0.0;
    for (moment, kept) in [("start", None), ("end", Some(end))] {
        let trial = |backend| -> Result<Simulation> {
            let mut simulation =
                kept.map_or_else(|| build(backend), |kept| Ok(kept.resume(backend)?))?;
            simulation.set_inlets(&[])?;
            simulation.set_outlets(&[])?;
            simulation.advance_steps(VERIFIED_STEPS)?;
            Ok(simulation)
        };
        let failed = |error| format!("--verify could not step on from the run's {moment}: {error}");
        let (cpu, gpu) = (
            trial(Backend::Cpu).map_err(failed)?,
            trial(Backend::Gpu).map_err(failed)?,
        );
        let apart = |(a, b): (&Particle, &Particle)| {
            let [x, y, z] = cpu.domain().separation(a.position, b.position);
            x.hypot(y).hypot(z) / (2.0 * a.radius)
        };
        let (ours, theirs) = (cpu.state()?, gpu.state()?);
        for (index, distance) in ours
            .particles()
            .iter()
            .zip(theirs.particles())
            .map(apart)
            .enumerate()
        {
            if distance.is_nan() || distance > VERIFIED_DISTANCE {
                return Err(format!(
                    "--verify failed: {VERIFIED_STEPS} steps after the run's {moment}, the back \
                     ends put body {index} {distance:.1e} diameters apart, and the limit is \
                     {VERIFIED_DISTANCE}; please report this, with the output of `cellide info`"
                )
                .into());
            }
            farthest = farthest.max(distance);
        }
    }
    Ok(farthest)
}
