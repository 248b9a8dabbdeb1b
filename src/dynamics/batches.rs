//! Sweeps over contacts on all cores, with the result of one fixed serial order.
//!
//! Bodies are ranked along a Morton curve and cut into blocks. The contacts within each block are
//! taken first, and then those across each seam as blocks are joined two by two.

use glam::DVec3;
use rayon::prelude::*;

use super::scales::bounds;
use crate::geometry::morton_code;

/// Ranks in a block. It fixes the order of a sweep, so results depend on it.
pub(super) const RANKS: usize = 512;

/// The values of a run of ranks.
pub(super) struct Span<'a, V> {
    pub first: u32,
    pub values: &'a mut [V],
}

impl<V> Span<'_, V> {
    #[inline(always)]
    pub fn at(&mut self, rank: u32) -> &mut V {
        &mut self.values[(rank - self.first) as usize]
    }

    /// A wall has none.
    #[inline(always)]
    pub fn get(&mut self, rank: u32) -> Option<&mut V> {
        self.values.get_mut((rank - self.first) as usize)
    }
}

/// Items by the block of their lower rank, and then by the joins it takes to reach the other.
pub(super) struct Batches<T>(pub Vec<Vec<Vec<T>>>);

/// How many joins bring two ranks into one span.
pub(super) fn joins_between(a: u32, b: u32) -> usize {
    (u32::BITS - ((a ^ b) / RANKS as u32).leading_zeros()) as usize
}

impl<T: Send + Sync> Batches<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten().flatten()
    }

    pub fn filter_map<'a, U: Send>(
        &'a self,
        map: impl Fn(&'a T) -> Option<U> + Sync,
    ) -> Batches<U> {
        let batch = |items: &'a Vec<T>| {
            let mut kept = Vec::with_capacity(items.len());
            kept.extend(items.iter().filter_map(&map));
            kept
        };
        let blocks = self.0.par_iter();
        Batches(
            blocks
                .map(|block| block.iter().map(batch).collect())
                .collect(),
        )
    }

    /// The order of the additions does not depend on the threads.
    pub fn sum(&self, term: impl Fn(&T) -> f64 + Sync) -> f64 {
        let of_block = |block: &Vec<Vec<T>>| block.iter().flatten().map(&term).sum();
        let sums: Vec<f64> = self.0.par_iter().map(of_block).collect();
        sums.into_iter().sum()
    }

    /// Lets each item in turn change the values of its ranks. Returns the most that one returned.
    pub fn sweep<V: Send>(
        &mut self,
        values: &mut [V],
        visit: impl Fn(&mut T, &mut Span<V>) -> f64 + Sync,
    ) -> f64 {
        sweep_blocks(&mut self.0, Span { first: 0, values }, &visit)
    }
}

fn sweep_blocks<T: Send, V: Send>(
    blocks: &mut [Vec<Vec<T>>],
    mut span: Span<V>,
    visit: &(impl Fn(&mut T, &mut Span<V>) -> f64 + Sync),
) -> f64 {
    let joins = blocks.len().next_power_of_two().ilog2() as usize;
    let mut largest = 0.0;
    if joins > 0 {
        let (low_blocks, high_blocks) = blocks.split_at_mut(1 << (joins - 1));
        let (low, high) = span.values.split_at_mut(low_blocks.len() * RANKS);
        let (first, middle) = (span.first, span.first + low.len() as u32);
        let half = |blocks, first, values| sweep_blocks(blocks, Span { first, values }, visit);
        let (low, high) = rayon::join(
            || half(low_blocks, first, low),
            || half(high_blocks, middle, high),
        );
        largest = low.max(high);
    }
    for batch in blocks.iter_mut().filter_map(|block| block.get_mut(joins)) {
        for item in batch {
            let result = visit(item, &mut span);
            if result > largest {
                largest = result;
            }
        }
    }
    largest
}

/// The slots along a Morton curve through the positions, with ties in order of id.
pub(super) fn morton_order<B: Sync>(
    bodies: &[B],
    place_and_id: impl Fn(&B) -> (DVec3, u32) + Sync,
) -> Vec<u32> {
    let (low, high) = bounds(bodies.iter().map(|body| place_and_id(body).0));
    let side = (high - low).max_element().max(f64::MIN_POSITIVE);
    let key = |(slot, body): (usize, &B)| {
        let (position, id) = place_and_id(body);
        (
            morton_code(((position - low) / side).into()),
            id,
            slot as u32,
        )
    };
    let mut keys: Vec<_> = bodies
        .par_iter()
        .enumerate()
        .with_min_len(8 * RANKS)
        .map(key)
        .collect();
    keys.par_sort_unstable_by_key(|&(cell, id, _)| u128::from(cell) << 32 | u128::from(id));
    keys.iter().map(|&(.., slot)| slot).collect()
}
