//! Seeded scenes that mix every option and every hard kind. The library's own tests use them too.

use std::array::from_fn;

use cellide::{Boundary, Domain, Filter};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::case::{Case, Rng, Set, cuboid, rng, sphere};

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    *choices.choose(rng).unwrap()
}

/// Where bodies go. Lengths other than `unit` are in units.
struct World {
    unit: f64,
    origin: [f64; 3],
    side: [f64; 3],
    /// Snaps to a lattice, so that many bodies touch exactly.
    snap: bool,
    tilted: bool,
}

pub fn random_case(seed: u64, most: usize) -> Case {
    case_between(seed, 2, most)
}

/// A scene whose first set has from `least` to `most` bodies.
pub fn case_between(seed: u64, least: usize, most: usize) -> Case {
    let rng = &mut rng(seed);
    let count = rng.random_range(least..=most);
    let dim = pick(rng, &[2, 3, 3]);
    let side = (count as f64).powf(1.0 / f64::from(dim)) * pick(rng, &[0.6, 1.0, 1.0, 2.0]);
    let world = World {
        unit: pick(rng, &[1.0, 1.0, 1.0, 0.1, 1e-9, 1e12, 1e-25, 1e20]),
        origin: from_fn(|_| pick(rng, &[0.0, 0.0, -0.5 * side, -100.0, 1e4])),
        side: from_fn(|_| (side * pick(rng, &[1.0, 1.0, 1.0, 0.1, 3.0])).ceil()),
        snap: rng.random_bool(0.25),
        tilted: rng.random_bool(0.2),
    };
    let filtered = rng.random_bool(0.2);
    let second_count = rng.random_bool(0.25).then(|| rng.random_range(1..=most));
    Case {
        first: world.set(rng, count, filtered),
        second: second_count.map(|count| world.set(rng, count, seed.is_multiple_of(7))),
        domain: world.domain(rng, dim),
        margin: world.unit * pick(rng, &[0.0, 0.0, 0.0, 0.25, 1.0]),
        cell_size: rng
            .random_bool(0.15)
            .then(|| from_fn(|_| world.unit * pick(rng, &[1e-6, 0.5, 1.0, 3.0, 1e6]))),
    }
}

impl World {
    fn domain(&self, rng: &mut Rng, dim: u8) -> Domain {
        let periodic = if self.tilted {
            0.8
        } else {
            pick(rng, &[0.0, 0.0, 0.5, 1.0])
        };
        let kinds: [Boundary; 3] = from_fn(|_| match rng.random_bool(periodic) {
            true => Boundary::Periodic,
            false => pick(rng, &[Boundary::Open, Boundary::Wall]),
        });
        let min = self.origin.map(|x| x * self.unit);
        let max: [f64; 3] = from_fn(|axis| (self.origin[axis] + self.side[axis]) * self.unit);
        let domain = match dim {
            2 => Domain::new([min[0], min[1]], [max[0], max[1]], [kinds[0], kinds[1]]),
            _ => Domain::new(min, max, kinds),
        };
        let tilt = [0, 0, 1].map(|along| {
            let share = pick(rng, &[0.0, 0.5, -0.5, 0.31, -1.7]);
            f64::from(u8::from(self.tilted)) * share * self.side[along] * self.unit
        });
        domain.unwrap().with_tilt(tilt).unwrap()
    }

    fn set(&self, rng: &mut Rng, count: usize, filtered: bool) -> Set {
        let boxes = pick(rng, &[0.0, 0.0, 0.5, 1.0]);
        let sizes = rng.random_range(0..7);
        let places = rng.random_range(0..6);
        let shapes = (0..count).map(|_| {
            let (centre, half) = (self.centre(rng, places), self.half_widths(rng, sizes));
            match rng.random_bool(boxes) {
                true => cuboid(centre, half),
                false => sphere(centre, half[0]),
            }
        });
        let shapes = shapes.collect();
        let mut filter = || Filter::new(rng.random_range(0..8), rng.random_range(0..8));
        let filters = filtered.then(|| (0..count).map(|_| filter()).collect());
        Set { shapes, filters }
    }

    fn centre(&self, rng: &mut Rng, places: u8) -> [f64; 3] {
        let away = match places {
            0 if rng.random_bool(0.02) => 1e10,
            1 => pick(rng, &[0.0, 1e9]),
            2 => pick(rng, &[0.0, -64.0, 128.0, 4096.0]),
            _ => 0.0,
        };
        from_fn(|axis| {
            let share = if places == 3 {
                rng.random_range(-1.5..2.5)
            } else {
                rng.random()
            };
            self.length(share * self.side[axis]) + (self.origin[axis] + away) * self.unit
        })
    }

    fn half_widths(&self, rng: &mut Rng, sizes: u8) -> [f64; 3] {
        let half = match sizes {
            0 => from_fn(|_| rng.random_range(0.3..0.7)),
            1 => [10f64.powf(rng.random_range(-5.0..0.7)); 3],
            2 => from_fn(|_| pick(rng, &[0.0, 0.02, 0.3, 0.3, 4.0])),
            3 => [pick(rng, &[0.0, 0.0, 1.0]); 3],
            4 if rng.random_bool(0.02) => [if self.tilted { 20.0 } else { 1e3 }; 3],
            _ => [0.5; 3],
        };
        half.map(|half| self.length(half))
    }

    fn length(&self, units: f64) -> f64 {
        self.unit
            * if self.snap {
                (2.0 * units).round() / 2.0
            } else {
                units
            }
    }
}
