//! The densities of smoothed particle hydrodynamics, and neighbour lists, against a bare search for the
//! same pairs on one thread.
//!
//! `cargo bench --bench neighbours`

use std::f64::consts::PI;
use std::time::Instant;

use cellide::{Backend, Boundary, Domain, NeighbourFinder, PairFinder, Result};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const POINTS: usize = 200_000;
/// With a cut-off of one, this gives 4.3 million pairs in open space.
const SIDE: f64 = 26.5;
const ROUNDS: usize = 9;

/// Returns a count or a sum to check.
type Task<'a> = Box<dyn FnMut() -> Result<f64> + 'a>;

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global()?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let point = |_| [(); 3].map(|()| rng.random_range(0.0..SIDE));
    let points: Vec<[f64; 3]> = (0..POINTS).map(point).collect();
    let periodic = Domain::new([0.0; 3], [SIDE; 3], [Boundary::Periodic; 3])?;
    for (name, domain) in [("open", Domain::OPEN), ("periodic", periodic)] {
        let mut finder = PairFinder::new(Backend::Cpu)?;
        let list = finder.set_domain(domain).set_margin(1.0).find(&points)?;
        let pairs = list.len() as f64;
        let squares = list
            .separations(&points, &points)?
            .into_iter()
            .map(|[x, y, z]| x * x + y * y + z * z);
        let mass = 2.0 * squares.map(kernel).sum::<f64>();
        let bare: Task = Box::new(|| Ok(finder.find(&points)?.len() as f64));
        let mut tasks = [
            ("`PairFinder::find`", bare, pairs),
            (
                "densities by `for_each_pair`",
                by_pairs(&points, domain)?,
                mass,
            ),
            (
                "densities by `map_bodies`",
                by_bodies(&points, domain, 0.0)?,
                mass,
            ),
            (
                "the same, while a Verlet list holds",
                by_bodies(&points, domain, 0.1)?,
                mass,
            ),
            (
                "full `lists`, unsorted",
                lists(&points, domain, false)?,
                2.0 * pairs,
            ),
            (
                "full `lists`, sorted",
                lists(&points, domain, true)?,
                2.0 * pairs,
            ),
        ];
        let mut best = [f64::INFINITY; 6];
        for _ in 0..ROUNDS {
            for ((name, task, expected), best) in tasks.iter_mut().zip(&mut best) {
                let started = Instant::now();
                let found = task()?;
                *best = best.min(1e3 * started.elapsed().as_secs_f64());
                assert!((found / *expected - 1.0).abs() < 1e-9, "{name} is wrong");
            }
        }
        println!("\n| {name}, {pairs} pairs | ms | over the bare search |\n|---|---:|---:|");
        for ((name, ..), time) in tasks.iter().zip(best) {
            println!("| {name} | {time:.1} | {:.2} |", time / best[0]);
        }
    }
    Ok(())
}

/// Müller's poly6 kernel, for a support of one.
fn kernel(distance_squared: f64) -> f64 {
    315.0 / (64.0 * PI) * (1.0 - distance_squared).powi(3)
}

fn by_pairs(points: &[[f64; 3]], domain: Domain) -> Result<Task<'_>> {
    let mut finder = NeighbourFinder::new(Backend::Cpu)?;
    Ok(Box::new(move || {
        let mut densities = vec![0.0; points.len()];
        finder.update(points, domain, 1.0)?;
        finder.for_each_pair(|i, neighbour| {
            let weight = kernel(neighbour.distance_squared);
            densities[i] += weight;
            densities[neighbour.index as usize] += weight;
        })?;
        Ok(densities.iter().sum())
    }))
}

fn by_bodies(points: &[[f64; 3]], domain: Domain, skin: f64) -> Result<Task<'_>> {
    let mut finder = NeighbourFinder::new(Backend::Cpu)?;
    Ok(Box::new(move || {
        finder.set_skin(skin).update(points, domain, 1.0)?;
        let densities: Vec<f64> = finder.map_bodies(|_, neighbours| {
            neighbours.map(|each| kernel(each.distance_squared)).sum()
        })?;
        Ok(densities.iter().sum())
    }))
}

fn lists(points: &[[f64; 3]], domain: Domain, is_sorted: bool) -> Result<Task<'_>> {
    let mut finder = NeighbourFinder::new(Backend::Cpu)?;
    Ok(Box::new(move || {
        finder.set_sorted(is_sorted).update(points, domain, 1.0)?;
        Ok(finder.lists()?.indices().len() as f64)
    }))
}
