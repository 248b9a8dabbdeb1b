//! Inelastic spheres that come to rest under their own weight.

use cellide::scene::{Gas, Preset};
use cellide::{Boundary, Domain, Particle, Solver};

use super::check::{Check, Trial, worst};
use super::table::Finding;
use crate::Result;

pub const CHECKS: &[Check] = &[Check {
    name: "settling",
    solvers: &[Solver::Impulse],
    run: settling,
}];

/// In units of √(d / g). The highest body falls for about 6.5.
const TIME_TO_SETTLE: f64 = 25.0;
const TIME_TO_STAY: f64 = 10.0;

/// Two boxes of the `pile` preset, one above the other, make 10,000 spheres that end 20 deep.
fn tall_start() -> Result<(Vec<Particle>, Domain)> {
    let half = |seed| Preset::Pile.generate(Gas::new(5000).seed(seed));
    let (mut particles, cube) = half(1)?;
    let (mut upper, _) = half(2)?;
    let [x, y, z] = cube.max();
    upper.iter_mut().for_each(|body| body.position[2] += z);
    particles.append(&mut upper);
    let domain = Domain::new([0.0; 3], [x, y, 2.0 * z], [Boundary::Wall; 3])?;
    Ok((particles, domain))
}

fn settling(trial: Trial) -> Result<Vec<Finding>> {
    let (particles, domain) = tall_start()?;
    let count = particles.len() as f64;
    let builder = Preset::Pile.configure(trial.builder((particles, domain)), domain);
    let mut simulation = builder.build()?;
    simulation.advance(TIME_TO_SETTLE)?;
    let mut energies = Vec::new();
    let mut overlaps = Vec::new();
    while simulation.time() < TIME_TO_SETTLE + TIME_TO_STAY {
        simulation.advance(10.0 * simulation.dt())?;
        let state = simulation.state()?;
        energies.push(state.kinetic_energy() / count);
        overlaps.push(state.max_overlap()?);
    }
    let depth = 2.0 * simulation.state()?.potential_energy() / count;
    let energy = worst(energies, 0.0);
    let overlap = worst(overlaps, 0.0);
    Ok(vec![
        Finding::absolute("depth in diameters", depth, 20.0, 1.0),
        Finding::absolute("highest mean energy in mgd", energy, 0.0, 1e-3),
        Finding::absolute("deepest overlap", overlap, 0.0, 0.01),
    ])
}
