//! Soft grains in the bulk. Diameter, mass and gravity are 1.

use std::f64::consts::PI;

use cellide::scene::{Gas, Preset, Setup};
use cellide::{Interaction, Solver};

use super::check::{Check, Trial, worst};
use super::table::Finding;
use crate::Result;

pub const CHECKS: &[Check] = &[
    Check {
        name: "weight",
        solvers: &[Solver::Soft],
        run: weight,
    },
    Check {
        name: "beverloo",
        solvers: &[Solver::Soft],
        run: beverloo,
    },
    Check {
        name: "repose",
        solvers: &[Solver::Soft],
        run: repose,
    },
    Check {
        name: "powder",
        solvers: &[Solver::Soft],
        run: powder,
    },
];

/// Beverloo's law gives the mass flow through an opening D as C ρ √g (D - k d)^2.5. These are the C of
/// Beverloo, Leniger and van de Velde, and the k that Nedderman (1992) gives for spheres.
const DISCHARGE: f64 = 0.58;
const EMPTY_RING: f64 = 1.5;

/// The packing fraction of frictional spheres that have been poured, or are flowing slowly.
const POURED_PACKING: f64 = 0.58;
const GRAIN_VOLUME: f64 = PI / 6.0;

/// The time step of the hopper and the heap. It is about three times the default, which keeps the checks short.
const DT: f64 = 0.002;

fn weight(trial: Trial) -> Result<Vec<Finding>> {
    const GRAINS: usize = 1200;
    let (grains, domain) = Preset::Bed.generate(Gas::new(GRAINS))?;
    let mut simulation = Preset::Bed
        .configure(trial.builder((grains, domain)), domain)
        .build()?;
    simulation.advance(40.0)?;
    let mut loads = Vec::new();
    for _ in 0..20 {
        simulation.advance(0.05)?;
        loads.push(-simulation.forces()?.walls()[0].force[2] / GRAINS as f64);
    }
    Ok(vec![Finding::relative(
        "floor's load over the weight, worst",
        worst(loads, 1.0),
        1.0,
        0.005,
    )])
}

fn beverloo(trial: Trial) -> Result<Vec<Finding>> {
    const TIME_TO_STEADY: f64 = 10.0;
    const TIME_TO_MEASURE: f64 = 25.0;
    let mut findings = Vec::new();
    let mut points = Vec::new();
    for opening in [5.0, 6.5, 8.0] {
        let (grains, domain) = Preset::Hopper.generate(Gas::new(6000))?;
        let setup = Setup::new(Preset::Hopper).opening(opening);
        let mut simulation = setup
            .configure(trial.builder((grains, domain)), domain)
            .dt(DT)
            .build()?;
        simulation.advance(TIME_TO_STEADY)?;
        simulation.reset_clock();
        simulation.advance(TIME_TO_MEASURE)?;
        let flow = simulation.totals().removed_mass / TIME_TO_MEASURE;
        let clear: f64 = opening - EMPTY_RING;
        let law = DISCHARGE * POURED_PACKING / GRAIN_VOLUME * clear.powf(2.5);
        findings.push(Finding::relative(
            format!("flow through {opening}"),
            flow,
            law,
            0.15,
        ));
        points.push((clear.ln(), flow.ln()));
    }
    findings.push(Finding::absolute(
        "power of D - kd",
        slope(&points),
        2.5,
        0.25,
    ));
    Ok(findings)
}

/// The slope of the least-squares line.
fn slope(points: &[(f64, f64)]) -> f64 {
    let middle = points.iter().map(|point| point.0).sum::<f64>() / points.len() as f64;
    let rise: f64 = points.iter().map(|(x, y)| (x - middle) * y).sum();
    rise / points
        .iter()
        .map(|(x, _)| (x - middle).powi(2))
        .sum::<f64>()
}

fn repose(trial: Trial) -> Result<Vec<Finding>> {
    /// In degrees. A single layer would measure 5.5.
    const LEAST_ANGLE: f64 = 10.0;
    const LEAST_GAIN: f64 = 2.0;
    let mut findings = Vec::new();
    let mut least = LEAST_ANGLE;
    for friction in [0.03, 0.1, 0.3] {
        let angle = heap_angle(trial, Interaction::new().with_rolling_friction(friction))?;
        findings.push(Finding::at_least(
            format!("degrees at rolling friction {friction}"),
            angle,
            least,
        ));
        least = angle + LEAST_GAIN;
    }
    Ok(findings)
}

fn powder(trial: Trial) -> Result<Vec<Finding>> {
    // The Bond number is the force that parts two grains, over the weight of one.
    let sticky = |bond: f64| {
        Interaction::new()
            .with_rolling_friction(0.1)
            .with_adhesion(bond / (1.5 * PI * 0.25))
    };
    let dry_angle = heap_angle(trial, sticky(0.0))?;
    let flow = |bond: f64| -> Result<f64> {
        let (grains, domain) = Preset::Hopper.generate(Gas::new(2000))?;
        let setup = Setup::new(Preset::Hopper).opening(5.0);
        let builder = setup.configure(trial.builder((grains, domain)), domain);
        let mut simulation = builder.interaction(sticky(bond)).dt(0.5 * DT).build()?;
        simulation.advance(20.0)?;
        simulation.reset_clock();
        simulation.advance(10.0)?;
        Ok(simulation.totals().removed_mass / 10.0)
    };
    Ok(vec![
        Finding::at_least(
            "degrees at Bond number 1",
            heap_angle(trial, sticky(1.0))?,
            dry_angle + 2.0,
        ),
        Finding::at_least("dry flow through 5", flow(0.0)?, 5.0),
        Finding::absolute("flow through 5 at Bond number 30", flow(30.0)?, 0.0, 0.1),
    ])
}

/// The slope of the cone that has the heap's volume and the height of its centre of mass.
fn heap_angle(trial: Trial, contact: Interaction) -> Result<f64> {
    const GRAINS: usize = 1000;
    const LONGEST_POUR: f64 = 1000.0;
    let (grains, domain) = Preset::Heap.generate(Gas::new(GRAINS))?;
    let inlet = Preset::Heap
        .inlet(&grains, domain)
        .ok_or("the heap has no inlet")?;
    let builder = Preset::Heap.configure(trial.builder((Vec::new(), domain)), domain);
    let mut simulation = builder.inlet(inlet).interaction(contact).dt(DT).build()?;
    while simulation.totals().inserted < GRAINS as u64 {
        if simulation.time() > LONGEST_POUR {
            return Err("the heap has blocked its inlet".into());
        }
        simulation.advance(5.0)?;
    }
    simulation.advance(20.0)?;
    let height = 4.0 * simulation.state()?.potential_energy() / GRAINS as f64;
    let volume = GRAINS as f64 * GRAIN_VOLUME / POURED_PACKING;
    Ok(height
        .atan2((3.0 * volume / (PI * height)).sqrt())
        .to_degrees())
}
