use std::f64::consts::TAU;

use cellide::query::Mesh;
use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

#[path = "../grains/common.rs"]
#[allow(dead_code)]
mod grains;
pub use grains::backends;

pub const UP: [f64; 3] = [0.0, 0.0, 1.0];
pub const UPRIGHT: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// The faces of a box, wound outwards. Bit k of a corner says which end of axis k.
pub const FACES: [[u32; 4]; 6] = [
    [0, 2, 3, 1],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 4, 6, 2],
    [1, 3, 7, 5],
];

pub fn cuboid(half: [f64; 3]) -> Mesh {
    let corner = |code: usize| [0, 1, 2].map(|axis| half[axis] * [-1.0, 1.0][code >> axis & 1]);
    let triangles = FACES
        .iter()
        .flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Mesh::new((0..8).map(corner).collect(), triangles.collect()).unwrap()
}

/// About z, with radii of 2 and 0.8.
pub fn torus(pieces: u32) -> Mesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (i, j) in (0..pieces * pieces).map(|index| (index / pieces, index % pieces)) {
        let [around, tube] = [i, j].map(|step| TAU * f64::from(step) / f64::from(pieces));
        let out = 2.0 + 0.8 * tube.cos();
        vertices.push([out * around.cos(), out * around.sin(), 0.8 * tube.sin()]);
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(di, dj)| (i + di) % pieces * pieces + (j + dj) % pieces);
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    Mesh::new(vertices, triangles).unwrap()
}

pub fn points(seed: u64, reach: f64) -> impl Iterator<Item = DVec3> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    std::iter::repeat_with(move || [(); 3].map(|()| random.random_range(-reach..reach)).into())
}

#[track_caller]
pub fn assert_refused<T>(result: cellide::Result<T>, cause: &str) {
    let message = result.err().expect("it is refused").to_string();
    assert!(message.contains(cause), "{message}");
}
