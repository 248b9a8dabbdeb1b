//! The measurements of a series that only soft grains have.

use crate::dynamics::engine::Engine;
use crate::dynamics::soft::{ProbeShape, is_leaving};
use crate::{Bulk, Forces, ProbeReading, Result, Simulation, State, WallLoad};

/// The part of a [`Sample`](super::Sample) that only the soft solver has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GrainSample {
    /// See [`Forces::bulk`](crate::Forces::bulk).
    pub bulk: Bulk,
    /// The force on each wall, numbered as for [`Partner::Wall`](crate::Partner::Wall).
    pub wall_forces: Vec<[f64; 3]>,
    /// The grains that inlets have added.
    pub inserted: u64,
    /// The grains that outlets have taken.
    pub removed: u64,
    /// The mass that entered the outlets per unit time, since the last sample.
    pub outflow: Option<f64>,
    /// Each wall's whole load, with its torque and power.
    pub wall_loads: Vec<WallLoad>,
    /// In the order of [`Simulation::set_probes`].
    pub probes: Vec<ProbeReading>,
}

impl GrainSample {
    pub(super) fn columns(&self) -> Vec<Column> {
        let of_grains = |value: f64| (self.bulk.grains > 0).then_some(value);
        let plain = [
            ("grains", Some(self.bulk.grains as f64)),
            ("inserted", Some(self.inserted as f64)),
            ("removed", Some(self.removed as f64)),
            ("outflow", self.outflow),
            ("packing", of_grains(self.bulk.packing)),
            ("coordination", of_grains(self.bulk.coordination)),
        ];
        let mut columns = plain.map(|(name, value)| (name.to_owned(), value)).to_vec();
        columns.extend(stress_columns("", &self.bulk));
        for (wall, &force) in self.wall_forces.iter().enumerate() {
            columns.extend(vector_columns(format!("wall{wall}_f"), force.map(Some)));
        }
        // Columns are only ever added at the end, so that a series of an older release can go on.
        for (wall, load) in self.wall_loads.iter().enumerate() {
            columns.extend(vector_columns(
                format!("wall{wall}_t"),
                load.pivot_torque.map(Some),
            ));
            columns.push((format!("wall{wall}_power"), Some(load.power)));
        }
        for (probe, reading) in self.probes.iter().enumerate() {
            let column = |name: &str, value| (format!("probe{probe}_{name}"), value);
            match *reading {
                ProbeReading::Through { mass, rate } => {
                    columns.extend([column("mass", Some(mass)), column("flow", rate)])
                }
                ProbeReading::Within(bulk) => {
                    let of_grains = |value: f64| (bulk.grains > 0).then_some(value);
                    columns.extend([
                        column("grains", Some(bulk.grains as f64)),
                        column("packing", Some(bulk.packing)),
                        column("coordination", of_grains(bulk.coordination)),
                        column("pressure", of_grains(bulk.pressure)),
                    ]);
                    columns.extend(vector_columns(
                        format!("probe{probe}_v"),
                        bulk.velocity.map(of_grains),
                    ));
                    columns.extend(stress_columns(&format!("probe{probe}_"), &bulk));
                }
            }
        }
        columns
    }
}

type Column = (String, Option<f64>);

fn vector_columns(prefix: String, values: [Option<f64>; 3]) -> impl Iterator<Item = Column> {
    ('x'..='z')
        .map(move |axis| format!("{prefix}{axis}"))
        .zip(values)
}

fn stress_columns(prefix: &str, bulk: &Bulk) -> Vec<Column> {
    let of_face = |(face, stress): (char, [f64; 3])| {
        vector_columns(
            format!("{prefix}stress_{face}"),
            stress.map(|part| (bulk.grains > 0).then_some(part)),
        )
    };
    ('x'..='z').zip(bulk.stress).flat_map(of_face).collect()
}

/// The mass that has entered the outlets. They take grains in batches, so those that are waiting count
/// too, or a steady flow would seem to pulse.
pub(super) fn discharged_mass(simulation: &Simulation, state: &State) -> f64 {
    let outlets = &simulation.physics.granular.outlets;
    let waiting = (state.particles().iter())
        .filter(|grain| is_leaving(grain.position.into(), grain.is_frozen, outlets));
    let add = |removed: f64| waiting.fold(removed, |sum, grain| sum + grain.mass);
    state.ranks.in_turn(simulation.totals().removed_mass, add)
}

pub(super) fn crossed_masses(simulation: &Simulation) -> Result<Vec<f64>> {
    match &simulation.engine {
        Engine::Soft(soft) => soft.crossed_masses(),
        _ => Ok(Vec::new()),
    }
}

/// `flow` gives a plane's mass and rate, by its number among the probes.
pub(super) fn read_probes(
    simulation: &Simulation,
    forces: &Forces,
    flow: impl Fn(usize) -> (f64, Option<f64>),
) -> Vec<ProbeReading> {
    let Engine::Soft(soft) = &simulation.engine else {
        return Vec::new();
    };
    let read = |(number, probe): (usize, &crate::Probe)| match probe.0 {
        ProbeShape::Box { min, max } => {
            ProbeReading::Within(forces.bulk_within(min.into(), max.into()))
        }
        ProbeShape::Plane { .. } => {
            let (mass, rate) = flow(number);
            ProbeReading::Through { mass, rate }
        }
    };
    soft.probes().iter().enumerate().map(read).collect()
}
