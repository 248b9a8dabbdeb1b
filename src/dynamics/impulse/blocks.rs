//! How the slots are cut into blocks, and the order of bodies that makes each block compact.

use glam::Vec3A;

use super::body::{Body, CHUNK};
use super::trace::Frame;
use crate::parallel;

/// The slots in a block. Larger blocks have fewer pairs between them, and smaller ones fit a
/// core's cache.
pub(super) const BLOCK: usize = if cfg!(test) { 32 } else { 4096 };

/// Runs of at most this many slots are left unsorted.
const LEAF: usize = if cfg!(test) { 1 } else { 16 };

/// The index at which a run of several blocks is halved. It is always on a boundary between blocks.
pub(super) fn middle(slots: usize) -> usize {
    slots.div_ceil(BLOCK) / 2 * BLOCK
}

struct Point {
    position: [f32; 3],
    slot: u32,
}

/// Puts the bodies in the order of a k-d tree that is split where runs of blocks are halved. Each
/// block is then a box, and the seam between two halves is flat.
pub(super) fn sort_into_blocks(bodies: &mut [Body], frame: &Frame) {
    let mut points = parallel::collect(bodies.len(), CHUNK, |slot| Point {
        position: frame.place(bodies[slot].leg.position).as_vec3().into(),
        slot: slot as u32,
    });
    split(&mut points);
    permute(bodies, points.iter().map(|point| point.slot).collect());
}

fn split(points: &mut [Point]) {
    if points.len() <= LEAF {
        return;
    }
    let axis = longest_axis(points);
    let has_many_blocks = points.len() > BLOCK;
    let middle = match has_many_blocks {
        true => middle(points.len()),
        false => points.len() / 2,
    };
    points.select_nth_unstable_by(middle, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    let (low, high) = points.split_at_mut(middle);
    if has_many_blocks {
        parallel::join(|| split(low), || split(high));
    } else {
        split(low);
        split(high);
    }
}

fn longest_axis(points: &[Point]) -> usize {
    let mut low = Vec3A::INFINITY;
    let mut high = Vec3A::NEG_INFINITY;
    for point in points {
        low = low.min(point.position.into());
        high = high.max(point.position.into());
    }
    (high - low).max_position()
}

/// Moves the body at `sources[slot]` to each slot. Following the cycles of the permutation saves a
/// second copy of the bodies.
fn permute(bodies: &mut [Body], mut sources: Vec<u32>) {
    for first in 0..bodies.len() {
        let displaced = bodies[first];
        let mut slot = first;
        while sources[slot] as usize != slot {
            let source = std::mem::replace(&mut sources[slot], slot as u32) as usize;
            bodies[slot] = if source == first {
                displaced
            } else {
                bodies[source]
            };
            slot = source;
        }
    }
}
