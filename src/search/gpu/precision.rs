//! Notices a tile that f32 cannot resolve from one origin, such as two clouds far apart.

use super::frame::{Encoded, Frame};
use super::layout::TINY;
use crate::search::Tile;

/// What the shaders add to a body's width, relative to its coordinates.
const ROUNDING: f64 = 1.0 / (1 << 19) as f64;

/// The cost of splitting a tile, counted in close calls: this many for the extra submission, and
/// `CALLS_PER_BODY` for each body that must be assigned to a side.
const CALLS_PER_SUBMISSION: f64 = 2e5;
const CALLS_PER_BODY: f64 = 4.0;

/// Whether rounding adds so many candidates in `frame` that two smaller tiles would be quicker.
///
/// It samples 4√n bodies, and counts the pairs of them that share a cell twice: with cells as wide
/// as the bodies, and with cells widened to the rounding error. The difference is the false
/// candidates. Each sampled pair stands for n/16 pairs of bodies.
pub fn is_too_coarse(tile: &Tile, frame: &Frame) -> bool {
    let affordable = CALLS_PER_SUBMISSION + CALLS_PER_BODY * tile.total() as f64;
    let ends = [0, tile.sets().end - 1];
    let steps = ends.map(|set| tile.count(set).isqrt() / 4 + 1);
    let mut encoded = Encoded::default();
    let mut samples = Vec::new();
    for set in tile.sets() {
        let bodies = tile.sample(set, steps[set]);
        samples.extend(bodies.map(|body| (set, frame.extent(&body, &mut encoded))));
    }
    // A grid has a limited number of cells across a period, which sets a least cell width.
    let floors = frame.space(encoded).period;
    let floors = floors.map(|period| f64::from(TINY) + ROUNDING / 4.0 * f64::from(period));
    let is_resolved = |&(_, extent): &(usize, [(f64, f64); 3])| {
        (0..3).all(|axis| extent[axis].1 >= floors[axis].max(ROUNDING * extent[axis].0.abs()))
    };
    if samples.iter().all(is_resolved) {
        return false;
    }
    let pairs_sharing_cells = |rounding: f64, floors: [f64; 3]| {
        let cells = samples.iter().map(|(set, extent)| {
            let cell = [0, 1, 2].map(|axis| {
                let (centre, width) = extent[axis];
                round_down(centre, width.max(rounding * centre.abs()).max(floors[axis]))
            });
            (cell, *set)
        });
        count_pairs(cells.collect(), ends[1] == 1)
    };
    let wasted = pairs_sharing_cells(ROUNDING, floors) - pairs_sharing_cells(0.0, [0.0; 3]);
    wasted * steps[0] as f64 * steps[1] as f64 > affordable
}

/// Rounds `x` down to a multiple of the power of two at or below `width`. The bits of the result
/// identify its cell.
fn round_down(x: f64, width: f64) -> u64 {
    let step = f64::from_bits(width.to_bits() & f64::INFINITY.to_bits());
    let rounded = (x / step).floor() * step;
    if rounded.is_finite() { rounded } else { x }.to_bits()
}

fn count_pairs(mut cells: Vec<([u64; 3], usize)>, is_between_sets: bool) -> f64 {
    cells.sort_unstable();
    let pairs = cells.chunk_by(|a, b| a.0 == b.0).map(|cell| {
        let first = cell.partition_point(|entry| entry.1 == 0);
        match is_between_sets {
            true => first * (cell.len() - first),
            false => first * (first - 1) / 2,
        }
    });
    pairs.sum::<usize>() as f64
}
