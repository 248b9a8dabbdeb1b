//! The scenes made of spheres.

use std::f64::consts::PI;

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::Sphere;

const VOLUME_FRACTION: f64 = 0.30;
const RADIUS: f64 = 0.5;
const LARGEST_RADIUS: f64 = 50.0;
const BLOBS: usize = 64;

pub fn uniform(count: usize, rng: &mut impl Rng) -> Vec<Sphere> {
    let side = cube_side(count as f64 * volume(RADIUS));
    let spheres = (0..count).map(|_| sphere(point_in_cube(side, rng), RADIUS));
    spheres.collect()
}

pub fn clustered(count: usize, rng: &mut impl Rng) -> Vec<Sphere> {
    let side = cube_side(count as f64 * volume(RADIUS));
    // This width gives a body as many neighbours, on average, as it has in `uniform`.
    let sigma = side / (4.0 * (4.0 * PI).sqrt());
    let blobs = [(); BLOBS].map(|()| point_in_cube(20.0 * side, rng));
    let spheres = (0..count).map(|_| {
        let blob = blobs[rng.random_range(0..BLOBS)];
        let centre = blob.map(|mean| mean + sigma * rng.sample::<f64, _>(StandardNormal));
        sphere(centre, RADIUS)
    });
    spheres.collect()
}

pub fn poly(count: usize, rng: &mut impl Rng) -> Vec<Sphere> {
    let first = volume(RADIUS).recip();
    let last = volume(LARGEST_RADIUS).recip();
    // Under p(r) ∝ r⁻⁴ the reciprocal of the volume is uniformly distributed, so evenly spaced
    // reciprocals give that distribution.
    let volume_at =
        |rank: usize| (first + (last - first) * (rank as f64 + 0.5) / count as f64).recip();
    let mut volumes: Vec<f64> = (0..count).map(volume_at).collect();
    let side = cube_side(volumes.iter().sum());
    volumes.shuffle(rng);
    let place = |own: &f64| sphere(point_in_cube(side, rng), (own / volume(1.0)).cbrt());
    volumes.iter().map(place).collect()
}

fn volume(radius: f64) -> f64 {
    4.0 / 3.0 * PI * radius * radius * radius
}

fn cube_side(solid_volume: f64) -> f64 {
    (solid_volume / VOLUME_FRACTION).cbrt()
}

fn point_in_cube(side: f64, rng: &mut impl Rng) -> [f64; 3] {
    [(); 3].map(|()| side * rng.random::<f64>())
}

fn sphere(centre: [f64; 3], radius: f64) -> Sphere {
    Sphere::new(centre.map(|value| value as f32), radius as f32)
}
