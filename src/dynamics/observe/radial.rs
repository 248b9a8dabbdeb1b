//! Counting the pairs at each distance, for g(r).

use std::f64::consts::PI;

use glam::DVec3;

use super::space::free_lengths;
use crate::{Backend, Boundary, Error, Pair, PairFinder, Result, Sphere, State, parallel};

/// The most pairs held at once, at 8 bytes each, unless one body alone has more.
const PAIRS_AT_ONCE: usize = 1 << 23;

/// Weights are summed as whole multiples of this, so their order does not matter.
const WEIGHT_UNIT: f64 = 1.0 / (1u64 << 32) as f64;

/// Half the least width of the box. Within it a pair has one image.
pub(super) fn longest_range(state: &State) -> Result<f64> {
    let domain = &state.domain;
    let lengths = lengths(state)?;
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

/// The number of pairs in each bin, divided by the pairs per unit volume of an ideal gas. Dividing
/// that by the bin's [`shell`] volume gives g(r).
pub(super) fn pair_volumes(state: &State, range: f64, bins: usize) -> Result<Vec<f64>> {
    let domain = &state.domain;
    let lengths = lengths(state)?;
    let points: Vec<_> = (state.particles.iter())
        .map(|body| Sphere::new(body.position, 0.0))
        .collect();
    let count = points.len() as f64;
    let volume = lengths.iter().product::<f64>();
    let weigh = |a: &Sphere<f64>, b: &Sphere<f64>| {
        let apart = DVec3::from(domain.separation(a.centre, b.centre));
        // Between walls, a pair with this separation fits in only this share of the box. Dividing
        // by it keeps g(r) at 1 for an ideal gas.
        let walled = (0..3).filter(|&axis| domain.boundaries()[axis] == Boundary::Wall);
        let share: f64 = walled
            .map(|axis| 1.0 - apart[axis].abs() / lengths[axis])
            .product();
        let bin = (apart.length() / range * bins as f64) as usize;
        (bin, u128::from((1.0 / (share * WEIGHT_UNIT)) as u64))
    };
    let mut finder = PairFinder::internal(Backend::Cpu)?;
    finder.set_domain(*domain).set_margin(range);
    finder.set_interrupt(crate::interrupt::flag());
    finder.set_max_pairs(PAIRS_AT_ONCE.max(points.len()));
    let neighbours = count * shell(domain.dim(), 0.0, range) / volume;
    let mut batch = (0.8 * PAIRS_AT_ONCE as f64 / (neighbours + 1.0)).ceil() as usize;
    let mut rest = &points[..];
    let mut sums = vec![0; bins];
    while !rest.is_empty() {
        crate::interrupt::check()?;
        batch = batch.min(rest.len());
        match finder.find_between(&rest[..batch], rest) {
            Err(Error::TooManyPairs { .. }) if batch > 1 => batch /= 2,
            found => {
                let weigh = |pair: &Pair| weigh(&rest[pair.i as usize], &rest[pair.j as usize]);
                sums = added(sums, histogram(found?, weigh, bins));
                rest = &rest[batch..];
            }
        }
    }
    let per_unit = WEIGHT_UNIT * volume / (0.5 * count * (count - 1.0)).max(1.0);
    Ok(sums.into_iter().map(|sum| sum as f64 * per_unit).collect())
}

/// Sums the weights in each bin. `weigh` gives a pair's bin and weight. A pair within a batch was
/// found both ways round, so only those with `i < j` count.
fn histogram(
    pairs: &[Pair],
    weigh: impl Fn(&Pair) -> (usize, u128) + Sync,
    bins: usize,
) -> Vec<u128> {
    // Each chunk fills a histogram of its own, so there should be few of them.
    let chunk = pairs
        .len()
        .div_ceil(4 * rayon::current_num_threads())
        .max(4096);
    let partial = parallel::map(pairs.chunks(chunk), |pairs| {
        let mut sums = vec![0; bins];
        for (bin, weight) in pairs.iter().filter(|pair| pair.i < pair.j).map(&weigh) {
            if let Some(sum) = sums.get_mut(bin) {
                *sum += weight;
            }
        }
        sums
    });
    partial.into_iter().fold(vec![0; bins], added)
}

fn added(ours: Vec<u128>, theirs: Vec<u128>) -> Vec<u128> {
    ours.into_iter().zip(theirs).map(|(a, b)| a + b).collect()
}

fn lengths(state: &State) -> Result<[f64; 3]> {
    let reason = "needs a density, so every axis must be periodic, or walled with room to move; \
                  give a box (`domain`)";
    free_lengths(state).ok_or_else(|| Error::setting("g(r)", reason))
}
