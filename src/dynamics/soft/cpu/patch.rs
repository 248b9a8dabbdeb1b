//! A compact run of grains that one thread works on, with every pair that any of them is in.
//!
//! Pairs are listed in order of their ids, so adding their forces in turn gives each grain its
//! contacts in the order of its partners. A pair that spans two patches is in both, and both
//! compute the same bits.

use std::ops::Range;

use super::lanes::LANES;
use crate::dynamics::soft::history::{PackedHistory, columns};
use crate::dynamics::soft::law::{TERMS, TermId, TermSet};
use crate::dynamics::soft::wall_contacts::WallContact;

/// Nearly every scene has this term, so its history is kept in each pair's own record, where it
/// costs no further cache line.
pub const INLINE_TERM: TermId = TermId::Sliding;

/// The force on a grain in 0 to 2, the torque in 4 to 6, and the number of contacts that crush it
/// in 7. Number 3 stays zero.
pub type Load = [f32; 8];

/// The ids of two grains, the lower in the high half.
pub type Key = u64;

pub fn key(first: u32, second: u32) -> Key {
    Key::from(first) << 32 | Key::from(second)
}

pub fn ids_of(key: Key) -> [u32; 2] {
    [(key >> 32) as u32, key as u32]
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ListedPair {
    /// That of [`INLINE_TERM`].
    pub history: [f32; 3],
    /// The slots of the two grains, with the grain of lower id first.
    pub slots: [u32; 2],
}

/// A pair's history while it is in no list.
#[derive(Clone, Copy)]
pub struct PairHistory {
    pub key: Key,
    pub numbers: PackedHistory,
}

#[derive(Default)]
pub struct Patch {
    pub slots: Range<usize>,
    /// Sorted by id. The last is padding, which pairs slot 0 with itself and fills up SIMD vectors.
    pub pairs: Vec<ListedPair>,
    /// For each other term that is on and has a history, a padded row for each pair.
    pub histories: [Vec<[f32; 4]>; TERMS.len()],
    /// For each pair, the distance by which gaps must have closed since the rebuild before it can
    /// touch. Until then the pair is skipped. Padded to whole SIMD vectors.
    pub thresholds: Vec<f32>,
    /// One for each slot, and a last that takes the forces on other patches' grains.
    pub loads: Vec<Load>,
    /// Sorted by slot and part.
    pub wall_contacts: Vec<WallContact>,
    /// Histories for the next list to pick up, in any order, after grains have changed patches.
    pub inherited: Vec<PairHistory>,
}

impl Patch {
    /// The pairs as rows of words, which begin with the history of [`INLINE_TERM`].
    #[inline(always)]
    pub fn pairs_as_rows(&mut self) -> &mut [[f32; 5]] {
        bytemuck::cast_slice_mut(&mut self.pairs)
    }

    /// The pairs whose history is not all zero: those of the list in order, and then the inherited.
    pub fn saved_histories(&self, ids: &[u32]) -> Vec<PairHistory> {
        let mut histories = Vec::with_capacity(self.pairs.len());
        for (index, pair) in self.pairs.iter().enumerate() {
            let mut numbers = PackedHistory::default();
            numbers[columns(INLINE_TERM)].copy_from_slice(&pair.history);
            for term in TERMS {
                if let Some(row) = self.histories[term.id as usize].get(index) {
                    numbers[columns(term.id)].copy_from_slice(&row[..term.history.len()]);
                }
            }
            if numbers != PackedHistory::default() {
                let [first, second] = pair.slots.map(|slot| ids[slot as usize]);
                histories.push(PairHistory {
                    key: key(first, second),
                    numbers,
                });
            }
        }
        histories.extend(&self.inherited);
        histories
    }

    /// Replaces the list of pairs. Those that were in the old list keep their history.
    pub fn relist(&mut self, mut keys: Vec<Key>, ids: &[u32], slots: &[u32], terms: TermSet) {
        self.inherited.sort_unstable_by_key(|history| history.key);
        let mut histories = self.saved_histories(ids).into_iter().peekable();
        self.inherited = Vec::new();
        keys.sort_unstable();
        let count = keys.len() + 1;
        refill(&mut self.pairs, count);
        for (term, table) in TERMS.iter().zip(&mut self.histories) {
            let has_table =
                terms.contains(term.id) && term.id != INLINE_TERM && !term.history.is_empty();
            refill(table, if has_table { count } else { 0 });
        }
        refill(&mut self.thresholds, count.next_multiple_of(LANES));
        self.thresholds[keys.len()..].fill(f32::INFINITY);
        for (index, (pair, key)) in self.pairs.iter_mut().zip(keys).enumerate() {
            pair.slots = ids_of(key).map(|id| slots[id as usize]);
            while histories.next_if(|history| history.key < key).is_some() {}
            if let Some(history) = histories.next_if(|history| history.key == key) {
                if terms.contains(INLINE_TERM) {
                    pair.history
                        .copy_from_slice(&history.numbers[columns(INLINE_TERM)]);
                }
                for term in TERMS {
                    if let Some(row) = self.histories[term.id as usize].get_mut(index) {
                        row[..term.history.len()]
                            .copy_from_slice(&history.numbers[columns(term.id)]);
                    }
                }
            }
        }
    }

    /// Empties the patch, and gives it these slots.
    pub fn reset(&mut self, slots: Range<usize>) {
        self.pairs.clear();
        self.histories.iter_mut().for_each(Vec::clear);
        self.wall_contacts.clear();
        self.inherited.clear();
        refill(&mut self.loads, slots.len() + 1);
        self.slots = slots;
    }

    pub fn bytes(&self) -> usize {
        let lists = bytes(&self.pairs)
            + self.histories.iter().map(bytes).sum::<usize>()
            + bytes(&self.thresholds);
        lists + bytes(&self.wall_contacts) + bytes(&self.loads) + bytes(&self.inherited)
    }
}

pub fn bytes<T>(buffer: &Vec<T>) -> usize {
    buffer.capacity() * size_of::<T>()
}

/// Fills a buffer with defaults. Unlike `resize`, it never doubles the allocation.
pub fn refill<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    buffer.clear();
    if !(len..=2 * len).contains(&buffer.capacity()) {
        *buffer = Vec::with_capacity(len + len / 32);
    }
    buffer.resize(len, T::default());
}
