//! Packings that only growth reaches.

use cellide::Solver;
use cellide::scene::{Gas, Sizes};

use super::check::{Check, HARD, Trial, collide, worst};
use super::table::Finding;
use crate::Result;

pub const CHECKS: &[Check] = &[
    Check {
        name: "jamming",
        // Growth is event-driven under any solver.
        solvers: &[Solver::Event],
        run: jamming,
    },
    Check {
        name: "polydisperse",
        solvers: HARD,
        run: polydisperse,
    },
];

const BODIES: usize = 2000;

/// An overlap below this share of a diameter is rounding.
const ROUNDING: f64 = 1e-9;

/// Equal spheres that grow too fast to crystallise stop at random close packing.
fn jamming(trial: Trial) -> Result<Vec<Finding>> {
    let mut simulation = trial.builder(Gas::new(BODIES).generate()?).build()?;
    collide(&mut simulation, 20.0 * BODIES as f64)?;
    let packing = simulation.grow(0.74, 0.01)?;
    let overlap = simulation.state()?.max_overlap()?;
    Ok(vec![
        Finding::absolute("packing reached", packing, 0.64, 0.01),
        Finding::absolute("deepest overlap", overlap, 0.0, ROUNDING),
    ])
}

/// A missed impact leaves an overlap, which lasts in a fluid this dense.
fn polydisperse(trial: Trial) -> Result<Vec<Finding>> {
    let sizes = Sizes::Normal { spread: 0.1 };
    let gas = Gas::new(BODIES).packing(0.58).sizes(sizes);
    let mut simulation = trial.builder(gas.generate()?).build()?;
    let energy = simulation.state()?.kinetic_energy();
    let mut overlaps = Vec::new();
    while simulation.totals().collisions < 100_000_000 {
        collide(&mut simulation, 10.0 * BODIES as f64)?;
        overlaps.push(simulation.state()?.max_overlap()?);
    }
    let drift = simulation.state()?.kinetic_energy() / energy - 1.0;
    let deepest = worst(overlaps, 0.0);
    Ok(vec![
        Finding::absolute("deepest overlap in 1e8 impacts", deepest, 0.0, ROUNDING),
        Finding::absolute("relative change of energy", drift, 0.0, ROUNDING),
    ])
}
