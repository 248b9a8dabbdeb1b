//! Gauss–Seidel sweeps over contacts on all cores, with the result of one fixed serial order.
//!
//! A body's *rank* is its index along a Morton curve, and the ranks are cut into blocks. The
//! contacts within each block are taken first, with the blocks in parallel. Adjacent blocks are
//! then joined two by two, as in a binary tree, and each join takes the contacts between its two
//! halves. So no two threads ever touch the same body.

use glam::DVec3;
use rayon::slice::ParallelSliceMut;

use super::scales::bounds;
use crate::geometry::morton_code;
use crate::parallel;

/// The number of ranks in a block. It fixes the order of a sweep, so results depend on it.
pub(super) const RANKS: usize = 512;

/// The per-body values that one task of a sweep may change: those of a run of ranks.
pub(super) struct Span<'a, V> {
    /// The rank of the first value.
    pub first: u32,
    pub values: &'a mut [V],
}

impl<V> Span<'_, V> {
    #[inline(always)]
    pub fn at(&mut self, rank: u32) -> &mut V {
        &mut self.values[(rank - self.first) as usize]
    }

    /// The value of a rank, or `None` for a wall, whose rank is past every body's.
    #[inline(always)]
    pub fn get(&mut self, rank: u32) -> Option<&mut V> {
        self.values.get_mut((rank - self.first) as usize)
    }
}

/// The contacts whose lower rank is in one block. Batch `n` has those that need `n` joins to bring
/// both bodies into one span.
pub(super) type Block<T> = Vec<Vec<T>>;

/// Contacts, or anything made from them, in the order of a sweep.
pub(super) struct Batches<T>(pub Vec<Block<T>>);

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
        Batches(parallel::map(&self.0, |block| {
            block.iter().map(batch).collect()
        }))
    }

    /// Sums a term over all items, in an order that does not depend on the number of threads.
    pub fn sum(&self, term: impl Fn(&T) -> f64 + Sync) -> f64 {
        let of_block = |block: &Block<T>| block.iter().flatten().map(&term).sum();
        let sums: Vec<f64> = parallel::map(&self.0, of_block);
        sums.into_iter().sum()
    }

    /// Visits each item in turn, with the values that it may change. Returns the largest result of
    /// `visit`, or zero.
    pub fn sweep<V: Send>(
        &mut self,
        values: &mut [V],
        visit: impl Fn(&mut T, &mut Span<V>) -> f64 + Sync,
    ) -> f64 {
        sweep_blocks(&mut self.0, Span { first: 0, values }, &visit)
    }
}

fn sweep_blocks<T: Send, V: Send>(
    blocks: &mut [Block<T>],
    mut span: Span<V>,
    visit: &(impl Fn(&mut T, &mut Span<V>) -> f64 + Sync),
) -> f64 {
    let joins = blocks.len().next_power_of_two().ilog2() as usize;
    let mut largest = 0.0;
    if joins > 0 {
        let (low_blocks, high_blocks) = blocks.split_at_mut(1 << (joins - 1));
        let (low, high) = span.values.split_at_mut(low_blocks.len() * RANKS);
        let first = span.first;
        let middle = span.first + low.len() as u32;
        let half = |blocks, first, values| sweep_blocks(blocks, Span { first, values }, visit);
        let (low, high) = parallel::join(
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

/// The indices of the bodies, in order along a Morton curve through their positions. Ties go by id.
pub(super) fn morton_order<B: Sync>(
    bodies: &[B],
    position_and_id: impl Fn(&B) -> (DVec3, u32) + Sync,
) -> Vec<u32> {
    let (low, high) = bounds(bodies.iter().map(|body| position_and_id(body).0));
    let side = (high - low).max_element().max(f64::MIN_POSITIVE);
    let keys = parallel::collect(bodies.len(), 8 * RANKS, |slot| {
        let (position, id) = position_and_id(&bodies[slot]);
        MortonKey {
            code: morton_code(((position - low) / side).into()),
            id,
            slot: slot as u32,
        }
    });
    sorted_slots(keys)
}

struct MortonKey {
    code: u64,
    id: u32,
    slot: u32,
}

/// This is apart from its generic caller so that the parallel sort is compiled only once.
fn sorted_slots(mut keys: Vec<MortonKey>) -> Vec<u32> {
    keys.par_sort_unstable_by_key(|key| u128::from(key.code) << 32 | u128::from(key.id));
    keys.iter().map(|key| key.slot).collect()
}
