//! The results of a run. Their fields are the keys of `cellide run --json`.

use serde::{Serialize, Serializer};

use super::record::Record;
use crate::dynamics::Communication;
use crate::{Boundary, Domain, Forces, Result, Simulation, Stage, State, Totals, WallLoad};

/// The results of a run, after its warm-up. It serializes to the object that `cellide run --json`
/// prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The number of bodies at the end.
    pub bodies: usize,
    /// 2 or 3.
    pub dim: usize,
    /// The domain, as [`box_options`] gives it.
    pub box_options: Option<String>,
    /// The solver's name.
    pub solver: String,
    /// The back end that did the work: `cpu` or `gpu`.
    pub backend: String,
    /// The GPU adapter's name, if one was used.
    pub adapter: Option<String>,
    /// The number of processes that shared the run.
    pub ranks: usize,
    /// What they sent each other, if there were several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub communication: Option<Communication>,
    /// The steps taken, including those before a checkpoint that was resumed.
    pub steps: u64,
    /// The time step.
    pub dt: f64,
    /// The simulated time.
    pub time: f64,
    /// The scene's stage in which the run ended.
    pub scene_stage: Option<String>,
    /// The real time spent in stepping, without the outputs.
    pub seconds: f64,
    /// The part of `seconds` in which the host only waited for a GPU.
    pub device_seconds: f64,
    /// The real time spent in each part of a step.
    #[serde(serialize_with = "serialize_stages")]
    pub stages: Vec<Stage>,
    /// The impacts between bodies.
    pub collisions: u64,
    /// The impacts on walls.
    pub wall_impacts: u64,
    /// The contacts at the end, for soft grains or under a response that lists them.
    pub contacts: usize,
    /// The steps in which overlapping bodies were projected apart.
    pub projections: u64,
    /// The times that a body ran out of rounds.
    pub stalls: u64,
    /// The compressibility factor PV / NkT of hard bodies.
    pub compressibility: Option<f64>,
    /// The mean pressure of hard bodies, or the final pressure of soft grains.
    pub pressure: Option<f64>,
    /// The standard error of that mean, if the run was long enough to tell.
    pub pressure_error: Option<f64>,
    /// The final kT.
    pub temperature: f64,
    /// The kinetic energy at the start. It includes the spin of rigid bodies.
    pub kinetic_energy_start: f64,
    /// The same at the end.
    pub kinetic_energy_end: f64,
    /// The part of the final kinetic energy in rigid bodies' spin. That of soft grains is in `grains`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotational_energy: Option<f64>,
    /// The final total momentum.
    pub momentum: [f64; 3],
    /// The final [deepest overlap](State::max_overlap).
    pub max_overlap: f64,
    /// The final [`State::hash`], in hexadecimal.
    pub state_hash: String,
    /// The other back end, if the caller checked the run against it. A runner leaves this empty.
    pub verified: Option<String>,
    /// How far apart the two back ends put a soft grain in that check, in diameters.
    pub verified_within: Option<f64>,
    /// The results that only soft grains have.
    #[serde(flatten)]
    pub grains: Option<GrainSummary>,
}

/// The part of a [`Summary`] that only soft grains have.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GrainSummary {
    /// Grains times steps per second of real time, unless grains came or went.
    pub grain_steps_per_second: Option<f64>,
    /// The final energy of the grains' spin.
    pub rotational_energy: f64,
    /// The final packing fraction.
    pub packing: f64,
    /// The final mean number of contacts per grain.
    pub coordination: f64,
    /// The final stress tensor.
    pub stress: [[f64; 3]; 3],
    /// The final load on each wall.
    #[serde(serialize_with = "serialize_walls")]
    pub walls: Vec<WallLoad>,
    /// The grains that inlets have added.
    pub inserted: u64,
    /// The grains that are due at inlets, and still wait for room.
    pub backlog: u64,
    /// The grains that outlets have taken.
    pub removed: u64,
    /// The mean mass that outlets took per unit time.
    pub outflow: Option<f64>,
}

impl Summary {
    /// Ends the simulation, and returns its summary with its final state and forces.
    pub(super) fn of(
        simulation: Simulation,
        scene_stage: Option<String>,
        record: &Record,
    ) -> Result<(Self, State, Option<Forces>)> {
        let totals = simulation.totals();
        let dt = simulation.dt();
        let time = simulation.time();
        let domain = simulation.domain();
        let solver = simulation.solver();
        let report = simulation.search_report().clone();
        let stages = simulation.stages().to_vec();
        let hard_contacts = simulation.contacts().len();
        let communication = simulation.communication();
        let (state, forces) = simulation.finish()?;
        let ranks = &state.ranks;

        let gauge = record.pressure.as_ref();
        let bulk = (forces.as_ref().map(Forces::bulk)).filter(|bulk| bulk.grains > 0);
        let summary = Self {
            bodies: state.total(),
            ranks: ranks.count(),
            communication,
            dim: domain.dim(),
            box_options: box_options(&domain),
            solver: solver.to_string(),
            backend: report.backend.to_string(),
            adapter: report.adapter,
            steps: totals.steps,
            dt,
            time,
            scene_stage,
            seconds: record.seconds,
            device_seconds: record.device_seconds,
            stages,
            collisions: totals.collisions,
            wall_impacts: totals.wall_impacts,
            contacts: (forces.as_ref())
                .map_or(hard_contacts, |forces| ranks.total(forces.contacts().len())),
            projections: totals.projections,
            stalls: totals.stalls,
            compressibility: gauge.and_then(|gauge| gauge.compressibility()),
            pressure: gauge.map_or(bulk.map(|bulk| bulk.pressure), |gauge| gauge.mean()),
            pressure_error: gauge.and_then(|gauge| gauge.standard_error()),
            temperature: state.temperature(),
            kinetic_energy_start: record.kinetic_energy_at_start.unwrap_or_default(),
            kinetic_energy_end: total_kinetic_energy(&state),
            rotational_energy: rigid_spin_energy(&state),
            momentum: state.momentum(),
            max_overlap: state.max_overlap()?,
            state_hash: format!("{:016x}", state.hash()),
            verified: None,
            verified_within: None,
            grains: (forces.as_ref())
                .map(|forces| GrainSummary::of(&state, forces, totals, time, record.seconds)),
        };
        ranks.check()?;
        Ok((summary, state, forces))
    }
}

impl GrainSummary {
    fn of(state: &State, forces: &Forces, totals: Totals, time: f64, seconds: f64) -> Self {
        let bulk = forces.bulk();
        let rate = |amount: f64, duration: f64| (duration > 0.0).then(|| amount / duration);
        let is_count_constant = totals.inserted + totals.removed == 0;
        let grain_steps = totals.steps as f64 * bulk.grains as f64;
        Self {
            grain_steps_per_second: rate(grain_steps, seconds).filter(|_| is_count_constant),
            rotational_energy: state.rotational_energy(),
            packing: bulk.packing,
            coordination: bulk.coordination,
            stress: bulk.stress,
            walls: forces.walls().to_vec(),
            inserted: totals.inserted,
            backlog: totals.backlog,
            removed: totals.removed,
            outflow: rate(totals.removed_mass, time),
        }
    }
}

/// The kinetic energy, with the spin of rigid bodies but not that of soft grains.
pub fn total_kinetic_energy(state: &State) -> f64 {
    state.kinetic_energy() + rigid_spin_energy(state).unwrap_or(0.0)
}

fn rigid_spin_energy(state: &State) -> Option<f64> {
    (!state.forms().is_empty()).then(|| state.rotational_energy())
}

/// The command-line options that give a reader this domain, which neither CSV nor `.npy` files
/// hold. A domain that is open along every axis needs none.
pub fn box_options(domain: &Domain) -> Option<String> {
    let axes = || domain.boundaries().into_iter().zip(['x', 'y', 'z']);
    if axes().all(|(boundary, _)| boundary == Boundary::Open) {
        return None;
    }
    let corners = [domain.min(), domain.max()];
    let numbers = corners.iter().flat_map(|corner| &corner[..domain.dim()]);
    let numbers: Vec<String> = numbers.map(f64::to_string).collect();
    let periodic = axes().filter(|&(boundary, _)| boundary == Boundary::Periodic);
    let names: String = periodic.map(|(_, name)| name).collect();
    let names = if names.is_empty() { "none" } else { &names };
    Some(format!("--box={} --periodic {names}", numbers.join(",")))
}

// `Stage` and `WallLoad` exist in builds without serde, so their fields are listed here.

fn serialize_stages<S: Serializer>(stages: &[Stage], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Fields {
        name: &'static str,
        seconds: f64,
    }
    serializer.collect_seq(stages.iter().map(|stage| Fields {
        name: stage.name,
        seconds: stage.seconds,
    }))
}

fn serialize_walls<S: Serializer>(walls: &[WallLoad], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Fields {
        force: [f64; 3],
        torque: [f64; 3],
        contacts: usize,
    }
    serializer.collect_seq(walls.iter().map(|load| Fields {
        force: load.force,
        torque: load.torque,
        contacts: load.contacts,
    }))
}
