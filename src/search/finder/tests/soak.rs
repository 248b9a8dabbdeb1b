//! The soak: seeded scenes of every hard kind against brute force, far more than CI has time for.
//!
//! `cargo test --lib soak -- --ignored --nocapture` runs both back ends, and `soak::cpu` or
//! `soak::gpu` one. `SOAK_SCENES` sets the number of scenes, and `SOAK_SEED` the first seed.

use std::array::from_fn;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::Instant;

use rand::RngExt;

use super::case::{Case, Rng, cuboid, rng, sphere};
use super::generator::{case_at_the_limits, case_between, pick};
use super::{gpu_finder, was_tiled};
use crate::search::gpu::Caps;
use crate::search::gpu::tests::DEFAULT_LIMITS;
use crate::{Backend, Error, PairFinder, Shape};

#[test]
#[ignore = "takes minutes"]
fn cpu() {
    soak(Backend::Cpu, chosen_seeds(1_000_000));
}

#[test]
#[ignore = "takes minutes"]
fn gpu() {
    soak(Backend::Gpu, chosen_seeds(20_000));
}

#[test]
fn a_sample_on_the_cpu() {
    assert!(soak(Backend::Cpu, 0..400).with_pairs > 300);
}

fn chosen_seeds(scenes: u64) -> Range<u64> {
    let setting = |name| {
        let text = std::env::var(name).ok()?;
        let number = text.parse::<u64>();
        Some(number.unwrap_or_else(|_| panic!("{name} is {text:?}; give a whole number")))
    };
    let first = setting("SOAK_SEED").unwrap_or(0);
    first..first + setting("SOAK_SCENES").unwrap_or(scenes)
}

#[derive(Debug, Default)]
struct Tally {
    scenes: u64,
    with_pairs: u64,
    large: u64,
    cramped: u64,
    tiled: u64,
    /// Past a limit, for brute force and the back end alike. They do not count as `scenes`.
    refused: u64,
    pairs: u64,
}

fn soak(backend: Backend, seeds: Range<u64>) -> Tally {
    let started = Instant::now();
    let tally = Mutex::new(Tally::default());
    let left = Mutex::new(seeds.clone());
    let next = || left.lock().unwrap().next();
    let work = || {
        let mut finders = Finders::new(backend);
        while let Some(seed) = next() {
            if catch_unwind(AssertUnwindSafe(|| finders.check(seed, &tally))).is_err() {
                *left.lock().unwrap() = 0..0;
                panic!(
                    "seed {seed} failed. To run it alone: SOAK_SEED={seed} SOAK_SCENES=1 \
                     cargo test --lib soak::{backend} -- --ignored"
                );
            }
            if seed % 50_000 == 49_999 {
                println!("{backend}: seed {seed} after {:.0?}", started.elapsed());
            }
        }
    };
    let workers = match backend {
        Backend::Cpu => rayon::current_num_threads(),
        _ => 1,
    };
    std::thread::scope(|scope| (0..workers).for_each(|_| drop(scope.spawn(work))));
    let tally = tally.into_inner().unwrap();
    let time = started.elapsed();
    println!("{backend}: seeds {seeds:?} match brute force, in {time:.0?}: {tally:?}");
    tally
}

struct Finders {
    backend: Backend,
    roomy: PairFinder,
    /// For small scenes and for large ones.
    cramped: [Option<PairFinder>; 2],
}

impl Finders {
    fn new(backend: Backend) -> Self {
        Self {
            backend,
            roomy: PairFinder::new(backend).unwrap(),
            cramped: [None, None],
        }
    }

    /// On the GPU, tiles and pair buffers that the scene overflows. The CPU has no such caps, so
    /// there it is a new finder, whose buffers must all grow from nothing.
    fn cramped(&mut self, is_large: bool) -> &mut PairFinder {
        let slot = &mut self.cramped[usize::from(is_large)];
        if self.backend == Backend::Cpu {
            return slot.insert(PairFinder::new(Backend::Cpu).unwrap());
        }
        let (bodies, pairs) = if is_large { (1500, 50_000) } else { (40, 200) };
        let caps = Caps {
            bodies,
            pairs,
            ..DEFAULT_LIMITS
        };
        slot.get_or_insert_with(|| gpu_finder(caps).unwrap())
    }

    /// The seed alone decides the scene and how it is searched.
    fn check(&mut self, seed: u64, tally: &Mutex<Tally>) {
        let is_large = seed % 1000 == 999;
        // Shifts every thousand, so that a tenth of the large scenes are cramped too.
        let is_cramped = seed % 10 == seed / 1000 % 10;
        let rng = &mut rng(!seed);
        let is_at_limits = !is_large && seed % 7 == 6;
        let single = rng.random() && !is_at_limits;
        let mut case = match (is_large, is_at_limits) {
            (true, _) => case_between(seed, 5000, 5000),
            (_, true) => case_at_the_limits(seed),
            _ => case_between(seed, 2, 200),
        };
        if !is_at_limits {
            degenerate(&mut case, rng, single);
        }
        let finder = match is_cramped {
            true => self.cramped(is_large),
            false => &mut self.roomy,
        };
        let expected = match case.brute_force(single) {
            // Rounding to f32 can widen a far box past the limit for a tilted domain.
            Err(error @ Error::Body { .. }) => {
                let refusal = case.pairs(finder, single).unwrap_err();
                assert_eq!(refusal.to_string(), error.to_string());
                tally.lock().unwrap().refused += 1;
                return;
            }
            expected => expected.unwrap(),
        };
        if is_cramped {
            finder.set_max_pairs(expected.len());
        }
        let pairs = case.check_against(&expected, finder, single, &format!("seed {seed}"));
        let tally = &mut *tally.lock().unwrap();
        tally.scenes += 1;
        tally.with_pairs += u64::from(pairs > 0);
        tally.large += u64::from(is_large);
        tally.cramped += u64::from(is_cramped);
        tally.tiled += u64::from(was_tiled(finder));
        tally.pairs += pairs as u64;
    }
}

/// Gives half of the scenes one of the arrangements that chance never makes.
fn degenerate(case: &mut Case, rng: &mut Rng, single: bool) {
    // A tilted domain limits how wide a body may be.
    let is_upright = case.domain.tilt() == [0.0; 3];
    let shapes = &mut case.first.shapes;
    let count = shapes.len();
    let axis = rng.random_range(0..3);
    let (anchor, _) = centre_and_half(&shapes[0]);
    let mut flatten = |is_flat: &dyn Fn(usize) -> bool| {
        for shape in shapes.iter_mut() {
            let (centre, half) = centre_and_half(shape);
            let centre = from_fn(|k| if is_flat(k) { anchor[k] } else { centre[k] });
            *shape = resized(shape, centre, half);
        }
    };
    match rng.random_range(0..14) {
        // A plane, and a line.
        0 => flatten(&|k| k == axis),
        1 => flatten(&|k| k != axis),
        // Coincident bodies.
        2 => {
            let copy = shapes[0];
            shapes[..rng.random_range(2..=count)].fill(copy);
        }
        // A box around everything.
        3 if is_upright => shapes[rng.random_range(0..count)] = cuboid([0.0; 3], [1e32; 3]),
        // Rods along mixed axes, or plates.
        4 => {
            let [along, across] = pick(rng, &[[1.0, 0.01], [0.002, 1.0]]);
            let scale = if is_upright { 8.0 } else { 1.0 };
            for (index, shape) in shapes.iter_mut().enumerate() {
                let (centre, half) = centre_and_half(shape);
                let stretch = |k| scale * if k == index % 3 { along } else { across };
                *shape = cuboid(centre, from_fn(|k| half[k] * stretch(k)));
            }
        }
        // Twins whose gap is within a few roundings of the margin.
        5 | 6 => {
            let step = match single {
                true => f64::from(f32::EPSILON),
                false => pick(rng, &[f64::EPSILON, 1e-10]),
            };
            for twins in shapes.chunks_exact_mut(2) {
                let (centre, half) = centre_and_half(&twins[0]);
                let direction = match twins[0] {
                    Shape::Sphere(_) => pick(rng, &[[1.0, 0.0, 0.0], [0.6, -0.8, 0.0]]),
                    Shape::Aabb(_) => [1.0, 0.0, 0.0],
                };
                let nudge = 1.0 + step * f64::from(rng.random_range(-2..=2));
                let distance = (2.0 * half[0] + case.margin) * nudge;
                let beside = from_fn(|k| centre[k] + direction[k] * distance);
                twins[1] = resized(&twins[0], beside, half);
            }
        }
        _ => {}
    }
}

fn centre_and_half(shape: &Shape<f64>) -> ([f64; 3], [f64; 3]) {
    match shape {
        Shape::Sphere(ball) => (ball.centre, [ball.radius; 3]),
        Shape::Aabb(aabb) => (
            from_fn(|k| 0.5 * (aabb.max[k] + aabb.min[k])),
            from_fn(|k| 0.5 * (aabb.max[k] - aabb.min[k])),
        ),
    }
}

/// A body of the same kind as `shape`.
fn resized(shape: &Shape<f64>, centre: [f64; 3], half: [f64; 3]) -> Shape<f64> {
    match shape {
        Shape::Sphere(_) => sphere(centre, half[0]),
        Shape::Aabb(_) => cuboid(centre, half),
    }
}
