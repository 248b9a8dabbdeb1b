//! Sums the densities of smoothed particle hydrodynamics on the CPU, with no list of neighbours. It is
//! the twin of `sph.rs`, and prints the same numbers.

use std::f64::consts::PI;

use cellide::{Backend, NeighbourFinder, UnitCell};

/// A block of water, in SI units.
const SIDE: usize = 20;
const SPACING: f64 = 0.01;
const REST_DENSITY: f64 = 1000.0;
/// The distance at which the smoothing kernel falls to zero.
const SUPPORT: f64 = 2.4 * SPACING;

/// Monaghan's cubic spline.
fn weight(separation: f64) -> f64 {
    let q = separation / SUPPORT;
    let shape = (1.0 - q).max(0.0).powi(3) - 4.0 * (0.5 - q).max(0.0).powi(3);
    16.0 / (PI * SUPPORT.powi(3)) * shape
}

fn main() -> cellide::Result<()> {
    let position = |index: usize| {
        let site = [index % SIDE, index / SIDE % SIDE, index / (SIDE * SIDE)];
        site.map(|place| place as f64 * SPACING)
    };
    let positions: Vec<[f64; 3]> = (0..SIDE.pow(3)).map(position).collect();
    let masses = vec![REST_DENSITY * SPACING.powi(3); positions.len()];

    // A solver would keep the finder, and update it in each step.
    let mut finder = NeighbourFinder::new(Backend::Auto)?;
    finder.update(&positions, UnitCell::OPEN, SUPPORT)?;
    // A call takes one particle and only reads its neighbours, so the threads need no atomics.
    let sums = finder.map_bodies(|index, neighbours| {
        let count = neighbours.len();
        let mut density = masses[index] * weight(0.0);
        for other in neighbours {
            density += masses[other.index as usize] * weight(other.distance_squared.sqrt());
        }
        (density, count)
    })?;

    let neighbours: usize = sums.iter().map(|&(_, count)| count).sum();
    let middle = SIDE / 2 * (1 + SIDE + SIDE * SIDE);
    println!(
        "{neighbours} neighbours; the density is {:.0} kg/m³ in the middle, and {:.0} at a corner",
        sums[middle].0, sums[0].0
    );
    Ok(())
}
