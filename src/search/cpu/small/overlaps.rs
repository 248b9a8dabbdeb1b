//! Tests each box against all the others, eight at a time.

use fearless_simd::{f32x8, prelude::*};

use super::boxes::{Block, Boxes};
use crate::Pair;
use crate::search::cpu::storage::LANES;

/// The hits of this many blocks share one word, so that few of them cost a branch.
const BLOCKS_PER_WORD: usize = 64 / LANES;

/// Adds the pairs of boxes that overlap. An axis that is not periodic has NaN in `periods`.
#[inline(always)]
pub fn overlaps<S: Simd>(
    simd: S,
    first: &Boxes,
    second: &Boxes,
    is_within: bool,
    periods: Option<[f32; 3]>,
    pairs: &mut Vec<Pair>,
) {
    for (row, &i) in first.ids.iter().enumerate() {
        let own = &first.blocks[row / LANES];
        let mut ends = [f32x8::splat(simd, 0.0); 6];
        for (end, column) in ends.iter_mut().zip(own) {
            *end = f32x8::splat(simd, column[row % LANES]);
        }
        if second.groups.is_empty() {
            let later = if is_within { row + 1 } else { 0 };
            let mut start = later / LANES * LANES;
            let mut wanted = u64::MAX << (later % LANES);
            for blocks in second.blocks[later / LANES..].chunks(BLOCKS_PER_WORD) {
                let hits = hits_in(simd, &ends, blocks, periods) & wanted;
                add(i, &second.ids, start, hits, pairs);
                start += 64;
                wanted = u64::MAX;
            }
            continue;
        }
        for (word, groups) in second.groups.chunks(BLOCKS_PER_WORD).enumerate() {
            let mut near = hits_in(simd, &ends, groups, periods);
            while near != 0 {
                let block = 64 * word + near.trailing_zeros() as usize;
                let hits = hits_in(simd, &ends, &second.blocks[block..=block], periods);
                add(i, &second.ids, LANES * block, hits, pairs);
                near &= near - 1;
            }
        }
    }
}

/// Pairs `i` with each of the `ids` from `start` on whose bit is set.
#[inline(always)]
fn add(i: u32, ids: &[u32], start: usize, mut hits: u64, pairs: &mut Vec<Pair>) {
    while hits != 0 {
        pairs.push(Pair::new(i, ids[start + hits.trailing_zeros() as usize]));
        hits &= hits - 1;
    }
}

/// A bit for each box of these blocks that overlaps one box.
#[inline(always)]
fn hits_in<S: Simd>(
    simd: S,
    own: &[f32x8<S>; 6],
    blocks: &[Block],
    periods: Option<[f32; 3]>,
) -> u64 {
    let mut hits = 0;
    for (number, block) in blocks.iter().enumerate() {
        let meets = meet(simd, own, block, 0, periods)
            & meet(simd, own, block, 1, periods)
            & meet(simd, own, block, 2, periods);
        hits |= meets.to_bitmask() << (number * LANES);
    }
    hits
}

/// Which of a block's boxes overlap one box along an axis.
#[inline(always)]
fn meet<S: Simd>(
    simd: S,
    own: &[f32x8<S>; 6],
    block: &Block,
    axis: usize,
    periods: Option<[f32; 3]>,
) -> fearless_simd::mask32x8<S> {
    let low = f32x8::load_array_ref(simd, &block[axis]);
    let high = f32x8::load_array_ref(simd, &block[3 + axis]);
    let directly = low.simd_le(own[3 + axis]) & own[axis].simd_le(high);
    let Some(periods) = periods else {
        return directly;
    };
    let period = periods[axis];
    directly | (low + period).simd_le(own[3 + axis]) | (own[axis] + period).simd_le(high)
}
