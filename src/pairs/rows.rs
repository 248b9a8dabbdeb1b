//! Each body's neighbours as compressed sparse rows, in the form that a solver reuses.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::list::Pair;
use crate::parallel;

/// A thread is given at least this many pairs.
const LEAST_SHARE: usize = 1 << 14;
/// Each share costs four bytes a body, and time to add them up.
const MOST_SHARES: usize = 8;
const PAIRS_PER_PASS: usize = 512;

/// Each pair is in the rows of both its slots. The order within a row means nothing.
#[derive(Default)]
pub(crate) struct Rows {
    /// Where each row begins in `slots`, and then where the last one ends.
    pub starts: Vec<u32>,
    pub slots: Vec<u32>,
    /// Scratch space: for each share of the pairs, where it writes next in each row.
    cursors: Vec<Vec<u32>>,
}

impl Rows {
    /// Where a slot's row lies in `slots`.
    #[inline(always)]
    pub fn range(&self, slot: u32) -> Range<usize> {
        self.starts[slot as usize] as usize..self.starts[slot as usize + 1] as usize
    }

    #[inline(always)]
    pub fn of(&self, slot: u32) -> &[u32] {
        &self.slots[self.range(slot)]
    }

    /// The rows of a run of slots, end to end.
    pub fn of_all(&self, slots: Range<u32>) -> &[u32] {
        let [start, end] = [slots.start, slots.end].map(|slot| self.starts[slot as usize]);
        &self.slots[start as usize..end as usize]
    }

    /// A counting sort, in which each thread takes a share of the pairs and has cursors of its own.
    pub fn fill(&mut self, count: usize, pairs: &[Pair]) {
        let threads = rayon::current_num_threads().min(MOST_SHARES);
        let shares = pairs.chunks(pairs.len().div_ceil(threads).max(LEAST_SHARE));
        self.cursors.resize_with(shares.len(), Vec::new);
        parallel::for_each(shares.clone().zip(&mut self.cursors), |(pairs, lengths)| {
            lengths.clear();
            lengths.resize(count, 0);
            for &slot in bytemuck::cast_slice::<Pair, u32>(pairs) {
                lengths[slot as usize] += 1;
            }
        });

        self.starts.resize(count + 1, 0);
        let mut total = 0;
        for (row, start) in self.starts[..count].iter_mut().enumerate() {
            *start = total;
            for cursors in &mut self.cursors {
                total += std::mem::replace(&mut cursors[row], total);
            }
        }
        self.starts[count] = total;

        self.slots.resize(total as usize, 0);
        // SAFETY: `AtomicU32` has the size and alignment of `u32`, and the borrow is exclusive.
        let slots = unsafe { &*(&raw mut self.slots[..] as *const [AtomicU32]) };
        parallel::for_each(shares.zip(&mut self.cursors), |(pairs, cursors)| {
            // With the two loops apart, no cursor waits for an earlier write to find its place.
            let mut places = [0; 2 * PAIRS_PER_PASS];
            for pairs in pairs.chunks(PAIRS_PER_PASS) {
                for (place, &slot) in places
                    .iter_mut()
                    .zip(bytemuck::cast_slice::<Pair, u32>(pairs))
                {
                    *place = cursors[slot as usize];
                    cursors[slot as usize] += 1;
                }
                for (&[first, second], pair) in places.as_chunks().0.iter().zip(pairs) {
                    slots[first as usize].store(pair.j, Relaxed);
                    slots[second as usize].store(pair.i, Relaxed);
                }
            }
        });
    }
}
