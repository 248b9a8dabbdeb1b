//! Hard fluids against equations of state and kinetic theory. Diameter, mass and kT are 1.

use std::f64::consts::PI;

use cellide::observe::Distribution;
use cellide::scene::{Gas, Sizes};
use cellide::{Simulation, Solver};

use super::check::{Check, HARD, Trial, collide, worst};
use super::table::Finding;
use crate::Result;

pub const CHECKS: &[Check] = &[
    Check {
        name: "spheres",
        solvers: HARD,
        run: |trial| equation_of_state(trial, 3, &SPHERES),
    },
    Check {
        name: "disks",
        solvers: HARD,
        run: |trial| equation_of_state(trial, 2, &DISKS),
    },
    Check {
        name: "mixture",
        solvers: HARD,
        run: mixture,
    },
    Check {
        name: "haff",
        solvers: HARD,
        run: haff,
    },
    Check {
        name: "barometric",
        solvers: HARD,
        run: barometric,
    },
];

/// Packing fractions and the compressibility factor Z = PV / NkT of spheres, from the fit of Pieprzyk et al. (2019).
const SPHERES: [(f64, f64); 5] = [
    (0.1, 1.52165),
    (0.2, 2.40940),
    (0.3, 3.98398),
    (0.4, 6.94546),
    (0.45, 9.40411),
];

/// The same for disks, from the fit of Kolafa and Rottner (2006).
const DISKS: [(f64, f64); 5] = [
    (0.1, 1.23614),
    (0.2, 1.57037),
    (0.3, 2.06326),
    (0.4, 2.82933),
    (0.6, 6.45534),
];

const BODIES: usize = 20_000;

/// A run lasts until its tolerance is about this many standard errors.
const MARGIN: f64 = 3.0;

/// Runs until the starting lattice has melted, which takes longer at a high Z.
fn melt(simulation: &mut Simulation, z: f64) -> Result {
    collide(simulation, (5.0 + 4.0 * z) * BODIES as f64)?;
    simulation.reset_clock();
    Ok(())
}

/// How many collisions it takes to measure a sum over them to this relative tolerance. The relative
/// error of a sum of N terms is about 1 / √N.
fn collisions_for(share: f64) -> f64 {
    (MARGIN / share).powi(2)
}

/// Enskog's rate of collisions for one body.
fn enskog(dim: usize, z: f64) -> f64 {
    2.0 * dim as f64 * (z - 1.0) / PI.sqrt()
}

fn equation_of_state(trial: Trial, dim: usize, states: &[(f64, f64)]) -> Result<Vec<Finding>> {
    let z_tolerance = if trial.solver == Solver::Event {
        0.002
    } else {
        0.005
    };
    let rate_tolerance = 0.01;
    let mut findings = Vec::new();
    for (&(packing, z), seed) in states.iter().zip(1..) {
        let gas = Gas::new(BODIES).dim(dim).packing(packing).seed(seed);
        let mut simulation = trial.builder(gas.generate()?).build()?;
        melt(&mut simulation, z)?;
        // Only Z - 1 comes from collisions.
        let share = (z_tolerance * z / (z - 1.0)).min(rate_tolerance);
        collide(&mut simulation, collisions_for(share))?;
        let totals = simulation.totals();
        let measured = totals.compressibility().unwrap_or(f64::NAN);
        let rate = 2.0 * totals.collisions as f64 / (BODIES as f64 * simulation.time());
        let named = |quantity| format!("{quantity} at {packing:.2}");
        findings.extend([
            Finding::relative(named("Z"), measured, z, z_tolerance),
            Finding::relative(
                named("collision rate"),
                rate,
                enskog(dim, z),
                rate_tolerance,
            ),
        ]);
    }
    Ok(findings)
}

/// The equation of Boublík, Mansoori, Carnahan, Starling and Leland.
fn mixture(trial: Trial) -> Result<Vec<Finding>> {
    let packing = 0.4;
    let ratio = 5.0 / 3.0_f64;
    let share = 0.5;
    let [first, second, third] = [1, 2, 3].map(|power| 1.0 - share + share * ratio.powi(power));
    let free = 1.0 - packing;
    let z = 1.0 / free
        + 3.0 * packing / (free * free) * first * second / third
        + packing * packing * (3.0 - packing) / free.powi(3) * second.powi(3) / (third * third);

    let sizes = Sizes::Binary { ratio, share };
    let gas = Gas::new(BODIES).packing(packing).sizes(sizes);
    let mut simulation = trial.builder(gas.generate()?).build()?;
    melt(&mut simulation, z)?;
    // The equation itself is good to a few parts in a thousand, which takes half the tolerance.
    collide(&mut simulation, collisions_for(0.005))?;
    let measured = simulation.totals().compressibility().unwrap_or(f64::NAN);
    Ok(vec![Finding::relative("Z at 0.40", measured, z, 0.01)])
}

/// Follows an inelastic gas down to a quarter of its temperature, before clusters form.
fn haff(trial: Trial) -> Result<Vec<Finding>> {
    const SAMPLES: u32 = 10;
    let (packing, z) = SPHERES[1];
    let restitution = 0.95;
    let gas = Gas::new(BODIES).packing(packing);
    let mut fluid = trial.builder(gas.generate()?).build()?;
    melt(&mut fluid, z)?;
    let start = (fluid.state()?.into_particles(), fluid.domain());
    let mut simulation = trial.builder(start).restitution(restitution).build()?;
    let cooling_time = 6.0 / ((1.0 - restitution * restitution) * enskog(3, z));
    let mut ratios = Vec::new();
    for _ in 0..SAMPLES {
        simulation.advance(cooling_time / f64::from(SAMPLES))?;
        let law = (1.0 + simulation.time() / cooling_time).powi(-2);
        ratios.push(simulation.state()?.temperature() / law);
    }
    let quantity = "T over the law, worst time";
    let ratio = worst(ratios, 1.0);
    Ok(vec![Finding::relative(quantity, ratio, 1.0, 0.03)])
}

/// A dilute gas starts evenly spread, and should thin out as exp(-mgh / kT).
fn barometric(trial: Trial) -> Result<Vec<Finding>> {
    const SAMPLES: u32 = 200;
    let gas = Gas::new(2000).packing(5e-4).periodic([true, true, false]);
    let (particles, domain) = gas.generate()?;
    let floor = 0.5;
    let ceiling = domain.max()[2] - 0.5;
    let gravity = 3.0 / ceiling;
    let builder = trial.builder((particles, domain)).dt(1.0);
    let mut simulation = builder.gravity([0.0, 0.0, -gravity]).build()?;
    simulation.advance(1500.0)?;
    let mut heights = Distribution::heights(&simulation.state()?, 8, Some([floor, ceiling]))?;
    let mut temperature = 0.0;
    for _ in 0..SAMPLES {
        simulation.advance(25.0)?;
        let state = simulation.state()?;
        heights.add(&state)?;
        temperature += state.temperature() / f64::from(SAMPLES);
    }
    let above = |height: f64| (-gravity * height / temperature).exp();
    let bins = heights.bins();
    let total: f64 = bins.iter().map(|bin| bin.value).sum();
    let ratios = bins.into_iter().map(|bin| {
        let law = (above(bin.low) - above(bin.high)) / (above(floor) - above(ceiling));
        bin.value / total / law
    });
    let quantity = "density over the law, worst bin";
    let ratio = worst(ratios, 1.0);
    Ok(vec![Finding::relative(quantity, ratio, 1.0, 0.05)])
}
