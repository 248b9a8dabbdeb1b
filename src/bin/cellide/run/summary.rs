//! What `cellide run` prints.

use std::fmt;

use cellide::{Backend, Forces, Simulation, State};

use super::grains::Grains;
use super::observe::{Tally, kinetic_energy, rigid_spin_energy};
use super::start::box_options;
use crate::timing::Stage;
use crate::{Result, console};

#[derive(serde::Serialize)]
pub struct Summary {
    bodies: usize,
    dim: usize,
    /// The options that give a reader this domain.
    box_options: Option<String>,
    solver: String,
    backend: String,
    adapter: Option<String>,
    steps: u64,
    dt: f64,
    time: f64,
    /// That of a scene file in which the run ended.
    scene_stage: Option<String>,
    seconds: f64,
    /// The part of that in which the host only waited for a GPU.
    device_seconds: f64,
    stages: Vec<Stage>,
    collisions: u64,
    wall_impacts: u64,
    /// At the end of the last step, for soft grains or under a response that lists them.
    contacts: usize,
    projections: u64,
    stalls: u64,
    compressibility: Option<f64>,
    pressure: Option<f64>,
    pressure_error: Option<f64>,
    temperature: f64,
    kinetic_energy_start: f64,
    kinetic_energy_end: f64,
    /// The part of that in rigid bodies' spin. Soft grains list theirs apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    rotational_energy: Option<f64>,
    momentum: [f64; 3],
    max_overlap: f64,
    state_hash: String,
    /// The back end that agreed.
    verified: Option<String>,
    /// How far apart the back ends put a soft grain, in diameters.
    verified_within: Option<f64>,
    #[serde(flatten)]
    grains: Option<Grains>,
}

impl Summary {
    /// The results, with the final state and forces.
    pub(super) fn of(
        simulation: Simulation,
        scene_stage: Option<String>,
        tally: &Tally,
    ) -> Result<(Self, State, Option<Forces>)> {
        let (totals, dt, time) = (simulation.totals(), simulation.dt(), simulation.time());
        let (domain, report) = (simulation.domain(), simulation.search_report().clone());
        let stages = simulation.stages().iter().map(Stage::from).collect();
        let contacts = simulation.contacts().len();
        let (solver, gauge) = (simulation.solver(), tally.pressure.as_ref());
        let (state, forces) = simulation.finish()?;
        let contacts = forces.as_ref().map_or(contacts, |all| all.contacts().len());
        let grains = (forces.as_ref())
            .map(|forces| Grains::of(&state, forces, totals, (time, tally.seconds)));
        let bulk = forces
            .as_ref()
            .map(Forces::bulk)
            .filter(|bulk| bulk.grains > 0);
        let summary = Self {
            bodies: state.particles().len(),
            dim: domain.dim(),
            box_options: box_options(&domain),
            solver: solver.to_string(),
            backend: report.backend.to_string(),
            adapter: report.adapter,
            steps: totals.steps,
            dt,
            time,
            scene_stage,
            seconds: tally.seconds,
            device_seconds: tally.device_seconds,
            stages,
            collisions: totals.collisions,
            wall_impacts: totals.wall_impacts,
            contacts,
            projections: totals.projections,
            stalls: totals.stalls,
            compressibility: gauge.and_then(|gauge| gauge.compressibility()),
            pressure: gauge.map_or(bulk.map(|bulk| bulk.pressure), |gauge| gauge.mean()),
            pressure_error: gauge.and_then(|gauge| gauge.standard_error()),
            temperature: state.temperature(),
            kinetic_energy_start: tally.energy_at_start.unwrap_or_default(),
            kinetic_energy_end: kinetic_energy(&state),
            rotational_energy: rigid_spin_energy(&state),
            momentum: state.momentum(),
            max_overlap: state.max_overlap()?,
            state_hash: hash(&state),
            verified: None,
            verified_within: None,
            grains,
        };
        Ok((summary, state, forces))
    }

    pub fn agrees_within(&mut self, other: Backend, distance: f64) {
        (self.verified, self.verified_within) = (Some(other.to_string()), Some(distance));
    }

    /// Compares the final state with that of the same run on the `other` back end.
    pub fn verify(&mut self, other: Backend, state: &State) -> Result {
        let (used, ours, theirs) = (&self.backend, &self.state_hash, hash(state));
        if *ours != theirs {
            return Err(format!(
                "--verify failed: the state's hash is {ours} on the {used} back end and {theirs} \
                 on the {other}; please report this, with the output of `cellide info`"
            )
            .into());
        }
        self.verified = Some(other.to_string());
        Ok(())
    }
}

fn hash(state: &State) -> String {
    format!("{:016x}", state.hash())
}

/// Says so if the run was not one of impacts alone.
pub fn warn_of_repairs(simulation: &Simulation) {
    let cellide::Totals {
        steps,
        projections,
        stalls,
        ..
    } = simulation.totals();
    // A rigid body that stalls is only being handed to the contact solver.
    if stalls > 0 && simulation.solver() != cellide::Solver::Rigid {
        console::note(format_args!(
            "warning: {stalls} times a body ran out of rounds and stood still for the rest of a \
             step; shorten --dt or raise --max-rounds"
        ));
    }
    if projections > 0 {
        console::note(format_args!(
            "note: overlapping bodies were projected apart in {projections} of {steps} steps"
        ));
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |name: &str, value: fmt::Arguments| writeln!(out, "{name:16} {value}");
        let Self {
            bodies,
            dim,
            solver,
            backend,
            steps,
            dt,
            seconds,
            collisions,
            ..
        } = self;
        let adapter = (self.adapter.as_ref()).map_or(String::new(), |name| format!(" ({name})"));
        let domain = self.box_options.as_deref().unwrap_or("open");
        let rate = *collisions as f64 / seconds.max(1e-9);
        let (start, end) = (self.kinetic_energy_start, self.kinetic_energy_end);
        line("bodies", format_args!("{bodies}"))?;
        line("domain", format_args!("{dim}D, {domain}"))?;
        line("solver", format_args!("{solver}"))?;
        line("backend", format_args!("{backend}{adapter}"))?;
        line("steps", format_args!("{steps} of {dt:.4e}"))?;
        line("time", format_args!("{:?}", self.time))?;
        if let Some(stage) = &self.scene_stage {
            line("stage", format_args!("{stage}"))?;
        }
        line("seconds", format_args!("{seconds:.3}"))?;
        let is_hard = self.grains.is_none();
        if is_hard {
            line(
                "collisions",
                format_args!("{collisions}, at {rate:.0} a second"),
            )?;
            line("wall impacts", format_args!("{}", self.wall_impacts))?;
            line("projections", format_args!("{}", self.projections))?;
        }
        if self.contacts > 0 {
            line("contacts", format_args!("{} at the end", self.contacts))?;
        }
        if let Some(factor) = self.compressibility {
            line("compressibility", format_args!("{factor:.5}"))?;
        }
        if let Some(pressure) = self.pressure {
            let unknown = || match is_hard {
                true => ", with too few independent steps for an error".to_owned(),
                false => " at the end".to_owned(),
            };
            let error = self
                .pressure_error
                .map_or_else(unknown, |error| format!(" ± {error:.1e}"));
            line("pressure", format_args!("{pressure:.5e}{error}"))?;
        }
        line("temperature", format_args!("{:.5e}", self.temperature))?;
        line("kinetic energy", format_args!("{start:.9e} to {end:.9e}"))?;
        if let Some(energy) = self.rotational_energy {
            line("of it in spin", format_args!("{energy:.9e}"))?;
        }
        line("max overlap", format_args!("{:.1e}", self.max_overlap))?;
        line("state hash", format_args!("{}", self.state_hash))?;
        if let Some(other) = &self.verified {
            let within = |distance| format!(" within {distance:.1e} diameters");
            let within = self.verified_within.map(within).unwrap_or_default();
            line(
                "verified",
                format_args!("the {other} back end agrees{within}"),
            )?;
        }
        (self.grains.iter()).try_for_each(|grains| write!(out, "{grains}"))
    }
}
