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

/// A small scene whose settings come from the whole range of every limit, with the edges included.
/// Rounding can take it just past a limit, and then the search must be refused.
pub fn case_at_the_limits(seed: u64) -> Case {
    let rng = &mut rng(seed);
    let unit = pick(rng, &[1.0, 1.0, 1.0, 1e-140, 1e-60, 1e60, 1e135]);
    let sides: [f64; 3] = from_fn(|_| unit * pick(rng, &[1.0, 4.0, 4.0, 10.0, 1e3]));
    let min = sides.map(|side| side * pick(rng, &[0.0, 0.0, 0.0, -1.0, 1e6]));
    let max: [f64; 3] = from_fn(|axis| min[axis] + sides[axis] * (1.0 + 1e-9));
    let kinds =
        from_fn(|_| [Boundary::Open, Boundary::Periodic][usize::from(rng.random_bool(0.8))]);
    let domain = match rng.random_bool(0.25) {
        true => Domain::new([min[0], min[1]], [max[0], max[1]], [kinds[0], kinds[1]]),
        false => Domain::new(min, max, kinds),
    };
    let is_tilted = rng.random_bool(0.7);
    let tilt = [0, 0, 1].map(|along| {
        let any = rng.random_range(-64.0..64.0);
        let share = pick(rng, &[0.0, 0.5, 32.0, 64.0, -64.0, any, any]);
        f64::from(u8::from(is_tilted)) * share * (max[along] - min[along])
    });

    let periods_away = pick(rng, &[1.0, 1.0, 100.0, 1e6, 0.999e12]);
    let shortest = sides.into_iter().fold(f64::MAX, f64::min);
    let widest = match is_tilted {
        true => 64.0 * shortest,
        false => pick(rng, &[64.0 * shortest, 1e150]),
    };
    let margin = pick(
        rng,
        &[0.0, 0.0, 0.0, 0.0, 0.5 * unit, 0.5 * unit, 0.5 * widest],
    );
    let set = |rng: &mut Rng| {
        let boxes = pick(rng, &[0.0, 0.5, 1.0]);
        let body = |_| {
            let centre = from_fn(|axis| {
                let away = pick(rng, &[0.0, 0.0, periods_away, -periods_away]);
                match kinds[axis] == Boundary::Open && rng.random_bool(0.02) {
                    true => pick(rng, &[-1e150, 1e150]),
                    false => min[axis] + away * sides[axis] + 4.0 * unit * rng.random::<f64>(),
                }
            });
            let half = from_fn(|_| match rng.random_bool(0.03) {
                true => 0.5 * (widest - margin) * pick(rng, &[1.0, 0.99, 0.5, 0.1]),
                false => unit * pick(rng, &[0.0, 0.2, 0.45, 0.5]),
            });
            match rng.random_bool(boxes) {
                true => cuboid(centre, half),
                false => sphere(centre, half[0]),
            }
        };
        Set {
            shapes: (0..16).map(body).collect(),
            filters: None,
        }
    };
    Case {
        first: set(rng),
        second: rng.random_bool(0.25).then(|| set(rng)),
        domain: domain.unwrap().with_tilt(tilt).unwrap(),
        margin,
        cell_size: (rng.random_bool(0.2)).then(|| from_fn(|_| pick(rng, &[5e-324, unit, 1e150]))),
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
            let share = pick(rng, &[0.0, 0.5, -0.5, 0.31, -1.7, 40.3, -63.9]);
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
