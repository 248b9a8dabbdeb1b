//! A thousand small worlds in one search, against a double loop over each, on one thread.
//!
//! `cargo bench --bench worlds`

use std::time::Instant;

use cellide::{Aabb, Backend, Bodies, Pair, PairFinder};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const WORLDS: usize = 1000;
const ROUNDS: usize = 15;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global()?;
    let mut finder = PairFinder::new(Backend::Cpu)?;
    println!("Milliseconds for {WORLDS} worlds on one thread, best of {ROUNDS} rounds.\n");
    println!("| boxes in a world | pairs | cellide | double loop | double loop / cellide |");
    println!("|{}", "---:|".repeat(5));
    for size in [10, 30, 200, 1000] {
        let boxes = scatter(size);
        let worlds: Vec<u32> = (0..boxes.len()).map(|body| (body / size) as u32).collect();
        let bodies = Bodies::from(&boxes).with_worlds(&worlds);
        let mut pairs = Vec::new();
        let [mut ours, mut theirs] = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            let started = Instant::now();
            let found = finder.find(bodies)?;
            ours = ours.min(1e3 * started.elapsed().as_secs_f64());
            let started = Instant::now();
            double_loop(&boxes, size, &mut pairs);
            theirs = theirs.min(1e3 * started.elapsed().as_secs_f64());
            assert!(found.sort()[..] == pairs, "the pairs differ");
        }
        let (pairs, ratio) = (pairs.len(), theirs / ours);
        println!("| {size} | {pairs} | {ours:.3} | {theirs:.3} | {ratio:.1} |");
    }
    Ok(())
}

/// The boxes of every world, all in the same cube.
fn scatter(size: usize) -> Vec<Aabb> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let side = 1.6 * (size as f32).cbrt();
    let one = |_| {
        let min = [(); 3].map(|()| rng.random_range(0.0..side));
        Aabb::new(min, min.map(|low| low + rng.random_range(0.4..1.6)))
    };
    (0..WORLDS * size).map(one).collect()
}

fn double_loop(boxes: &[Aabb], size: usize, pairs: &mut Vec<Pair>) {
    pairs.clear();
    for (world, first) in boxes.chunks(size).zip((0..).step_by(size)) {
        for (i, a) in world.iter().enumerate() {
            for (j, b) in world.iter().enumerate().skip(i + 1) {
                // With no early exit, there is no branch to mispredict.
                let meets =
                    |axis: usize| (a.min[axis] <= b.max[axis]) & (b.min[axis] <= a.max[axis]);
                if meets(0) & meets(1) & meets(2) {
                    pairs.push(Pair::new(first + i as u32, first + j as u32));
                }
            }
        }
    }
}
