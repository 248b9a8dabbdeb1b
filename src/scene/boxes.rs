//! The scenes made of boxes.

use std::array::from_fn;

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::Aabb;

/// The side of the level's floor tiles.
const TILE: f64 = 4.0;

/// Long thin boxes along all three axes.
pub fn rods(count: usize, rng: &mut impl Rng) -> Vec<Aabb> {
    // Two rods touch if their centres are within a region whose mean volume is 13,868. So 3,000
    // units of volume for each rod gives about two pairs a rod.
    let side = (3_000.0 * count as f64).cbrt();
    let rod = |_| {
        let along = rng.random_range(0..3);
        let size = from_fn(|axis| if axis == along { 100.0 } else { 1.0 });
        cuboid(point_in([side; 3], rng), size)
    };
    (0..count).map(rod).collect()
}

/// Wide thin boxes in a narrow column.
pub fn plates(count: usize, rng: &mut impl Rng) -> Vec<Aabb> {
    let column = [300.0, 300.0, count as f64 / 64.0];
    (0..count)
        .map(|_| cuboid(point_in(column, rng), [100.0, 100.0, 0.1]))
        .collect()
}

/// Returns the moving boxes, and a static level of floor tiles, walls, props and a few buildings.
pub fn level(count: usize, rng: &mut impl Rng) -> (Vec<Aabb>, Vec<Aabb>) {
    let across = (count / 2).isqrt().max(1);
    let side = TILE * across as f64;
    let mut level = Vec::new();
    for tile in 0..across * across {
        let [x, y] = [tile % across, tile / across].map(|step| TILE * (step as f64 + 0.5));
        level.push(cuboid([x, y, -0.1], [TILE, TILE, 0.2]));
        let size = match rng.random_range(0..1_000) {
            0 => from_fn(|_| rng.random_range(10.0..60.0)),
            1..200 => [rng.random_range(2.0..12.0), 0.3, 3.0],
            200..400 => [0.3, rng.random_range(2.0..12.0), 3.0],
            _ => from_fn(|_| rng.random_range(0.3..2.5)),
        };
        let [x, y, _] = point_in([side; 3], rng);
        level.push(cuboid([x, y, 0.5 * size[2]], size));
    }
    level.shuffle(rng);
    let mover = |_| {
        cuboid(
            point_in([side, side, 0.8], rng),
            from_fn(|_| rng.random_range(0.6..1.8)),
        )
    };
    ((0..count).map(mover).collect(), level)
}

fn point_in(sides: [f64; 3], rng: &mut impl Rng) -> [f64; 3] {
    sides.map(|side| side * rng.random::<f64>())
}

fn cuboid(centre: [f64; 3], size: [f64; 3]) -> Aabb {
    let corner = |side: f64| from_fn(|axis| (centre[axis] + side * size[axis]) as f32);
    Aabb::new(corner(-0.5), corner(0.5))
}
