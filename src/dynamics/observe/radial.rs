//! Counting the pairs at each distance, for g(r).

use std::f64::consts::PI;

use glam::DVec3;
use rayon::prelude::*;

use super::space::free_lengths;
use crate::{Backend, Boundary, Error, Pair, PairFinder, Result, Sphere, State};

/// The most pairs held at once, at 8 bytes each, unless one body alone has more.
const PAIRS_AT_ONCE: usize = 1 << 23;

/// Weights are summed as whole multiples of this, so their order does not matter.
const WEIGHT_UNIT: f64 = 1.0 / (1u64 << 32) as f64;

/// Half the least width of the box. Within it a pair has one image.
pub(super) fn longest_range(state: &State) -> Result<f64> {
    let (domain, lengths) = (&state.domain, lengths(state)?);
    let edges = [0, 1, 2].map(|axis| match domain.is_periodic(axis) {
        true => DVec3::from(domain.edge(axis)),
        false => DVec3::AXES[axis] * lengths[axis],
    });
    let width = |axis: usize| {
        let normal = edges[(axis + 1) % 3]
            .normalize()
            .cross(edges[(axis + 2) % 3].normalize());
        edges[axis].dot(normal.normalize()).abs()
    };
    Ok(0.5 * (0..domain.dim()).map(width).fold(f64::INFINITY, f64::min))
}

/// The volume, or in 2D the area, between two distances.
pub(super) fn shell(dim: usize, inner: f64, outer: f64) -> f64 {
    let unit_ball = if dim == 2 { PI } else { 4.0 * PI / 3.0 };
    unit_ball * (outer.powi(dim as i32) - inner.powi(dim as i32))
}

/// The pairs in each bin, over the pairs per volume that an ideal gas would have.
pub(super) fn pair_volumes(state: &State, range: f64, bins: usize) -> Result<Vec<f64>> {
    let (domain, lengths) = (&state.domain, lengths(state)?);
    let points: Vec<_> = (state.particles.iter())
        .map(|body| Sphere::new(body.position, 0.0))
        .collect();
    let (count, volume) = (points.len() as f64, lengths.iter().product::<f64>());
    let weigh = |a: &Sphere<f64>, b: &Sphere<f64>| {
        let apart = DVec3::from(domain.separation(a.centre, b.centre));
        // Between walls, only this share of the places for one body leaves room for the other.
        let walled = (0..3).filter(|&axis| domain.boundaries()[axis] == Boundary::Wall);
        let share: f64 = walled
            .map(|axis| 1.0 - apart[axis].abs() / lengths[axis])
            .product();
        let bin = (apart.length() / range * bins as f64) as usize;
        (bin, u128::from((1.0 / (share * WEIGHT_UNIT)) as u64))
    };
    let mut finder = PairFinder::new(Backend::Cpu)?;
    finder.set_domain(*domain).set_margin(range);
    finder.set_max_pairs(PAIRS_AT_ONCE.max(points.len()));
    let neighbours = count * shell(domain.dim(), 0.0, range) / volume;
    let mut batch = (0.8 * PAIRS_AT_ONCE as f64 / (neighbours + 1.0)).ceil() as usize;
    let (mut rest, mut sums) = (&points[..], vec![0; bins]);
    while !rest.is_empty() {
        batch = batch.min(rest.len());
        match finder.find_between(&rest[..batch], rest) {
            Err(Error::TooManyPairs { .. }) if batch > 1 => batch /= 2,
            found => {
                let each = found?.par_iter().filter(|pair| pair.i < pair.j);
                let weigh = |pair: &Pair| weigh(&rest[pair.i as usize], &rest[pair.j as usize]);
                sums = added(sums, histogram(each.map(weigh), bins));
                rest = &rest[batch..];
            }
        }
    }
    let per_unit = WEIGHT_UNIT * volume / (0.5 * count * (count - 1.0)).max(1.0);
    Ok(sums.into_iter().map(|sum| sum as f64 * per_unit).collect())
}

fn histogram(weights: impl ParallelIterator<Item = (usize, u128)>, bins: usize) -> Vec<u128> {
    let add = |mut sums: Vec<u128>, (bin, weight): (usize, u128)| {
        if let Some(sum) = sums.get_mut(bin) {
            *sum += weight;
        }
        sums
    };
    weights
        .fold(|| vec![0; bins], add)
        .reduce(|| vec![0; bins], added)
}

fn added(ours: Vec<u128>, theirs: Vec<u128>) -> Vec<u128> {
    ours.into_iter().zip(theirs).map(|(a, b)| a + b).collect()
}

fn lengths(state: &State) -> Result<[f64; 3]> {
    let reason = "needs a density, so every axis must be periodic, or walled with room to move; \
                  give a box (`domain`)";
    free_lengths(state).ok_or_else(|| Error::setting("g(r)", reason))
}
