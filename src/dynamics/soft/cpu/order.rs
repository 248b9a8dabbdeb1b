//! Splits the grains into compact patches of equal count.

use glam::DVec3;

use crate::dynamics::soft::stepper::Grain;
use crate::parallel;

/// A patch of this many grains fits a core's own cache, and shares about a fifth of its pairs.
const MOST_GRAINS: usize = 2048;

/// With fewer grains, a patch is not worth a thread.
const LEAST_GRAINS: usize = 400;

/// The number of grains in every patch but the last.
pub fn patch_size(grains: usize) -> usize {
    // Small scenes do not even start the threads.
    if grains < 2 * LEAST_GRAINS {
        return grains.max(1);
    }
    let even = grains
        .div_ceil(MOST_GRAINS)
        .next_multiple_of(rayon::current_num_threads());
    grains.div_ceil(even.min(grains / LEAST_GRAINS))
}

/// Moves the grains, and their ids with them, so that each run of `size` is compact.
pub fn arrange(grains: &mut [Grain], ids: &mut [u32], size: usize) {
    let mut sources: Vec<(f32, u32)> = (0..grains.len() as u32).map(|slot| (0.0, slot)).collect();
    halve(&mut sources, grains, ids, size);
    // Following each cycle of the permutation needs no second copy of the grains.
    for start in 0..grains.len() {
        let mut slot = start;
        loop {
            let source = std::mem::replace(&mut sources[slot].1, slot as u32) as usize;
            if source == start || source == slot {
                break;
            }
            grains.swap(slot, source);
            ids.swap(slot, source);
            slot = source;
        }
    }
}

/// Recursive bisection along the axis of widest spread. Each source is a sort key and an old slot.
/// Within a patch, grains are sorted by id, which is the order in which its pairs are listed.
fn halve(sources: &mut [(f32, u32)], grains: &[Grain], ids: &[u32], size: usize) {
    if sources.len() <= size {
        return sources.sort_unstable_by_key(|source| ids[source.1 as usize]);
    }
    let position = |source: &(f32, u32)| grains[source.1 as usize].position;
    let sample: Vec<DVec3> = sources
        .iter()
        .step_by(sources.len() / 251 + 1)
        .map(position)
        .collect();
    let mean = sample.iter().sum::<DVec3>() / sample.len() as f64;
    let spread: DVec3 = sample.iter().map(|&at| (at - mean).abs()).sum();
    let axis = spread.max_position();
    for source in sources.iter_mut() {
        source.0 = ((position(source)[axis] - mean[axis]) / spread[axis]) as f32;
    }
    let middle = sources.len().div_ceil(size) / 2 * size;
    sources.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    let (low, high) = sources.split_at_mut(middle);
    parallel::join(
        || halve(low, grains, ids, size),
        || halve(high, grains, ids, size),
    );
}
