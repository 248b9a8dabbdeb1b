//! One thread's pairs: the tests' verdicts are queued, expanded, and handed over in batches.
//!
//! Storing hits as they are found would make each store's address wait on the test before it,
//! and many processors then hold back every later load. So a verdict goes to a place that is
//! known beforehand, and a second loop visits the few that are not empty.

use std::ops::Range;

use fearless_simd::{mask32x8, prelude::*, u8x64, u32x8};

use super::overlap::Probe;
use super::storage::{LANES, Real};
use crate::search::{Search, Sink};
use crate::{Pair, Result};

const QUEUE: usize = 1024;
const BATCH: usize = 4096;

/// Entry `k` says which of the eight bodies from `slots[k]` on touch the body `askers[k]`.
struct Queue {
    askers: [u32; QUEUE],
    slots: [u32; QUEUE],
    yes: [u8; QUEUE],
    yes_or_close: [u8; QUEUE],
}

/// Methods take the queue's length and return the new one, which keeps it in a register.
pub struct Hits<'a, 'p> {
    search: &'a Search<'a>,
    sink: &'a Sink<'p>,
    /// The ids of the bodies that are searched, by slot.
    ids: &'a [u32],
    /// Whether the askers are from the second of two sets.
    is_reversed: bool,
    /// Whether an asker may find a body more than once.
    has_repeats: bool,
    queue: Queue,
    /// The first `len` of these are the hits so far.
    askers: Vec<u32>,
    found: Vec<u32>,
    len: usize,
    pairs: Vec<Pair>,
}

impl<'a, 'p> Hits<'a, 'p> {
    pub fn new(search: &'a Search<'a>, sink: &'a Sink<'p>) -> Self {
        Self {
            search,
            sink,
            ids: &[],
            is_reversed: false,
            has_repeats: false,
            queue: Queue {
                askers: [0; QUEUE],
                slots: [0; QUEUE],
                yes: [0; QUEUE],
                yes_or_close: [0; QUEUE],
            },
            askers: Vec::new(),
            found: Vec::new(),
            len: 0,
            pairs: Vec::new(),
        }
    }

    pub fn start(&mut self, ids: &'a [u32], is_reversed: bool, has_repeats: bool) {
        (self.ids, self.is_reversed, self.has_repeats) = (ids, is_reversed, has_repeats);
        self.len = 0;
    }

    /// Tests the bodies in `slots`.
    #[inline(always)]
    pub fn scan<S: Simd, T: Real, const COLUMNS: usize>(
        &mut self,
        simd: S,
        (asker, probe): (u32, &Probe<S, T>),
        columns: &[&[T]; COLUMNS],
        slots: Range<u32>,
        mut queued: usize,
    ) -> usize {
        let (mut slot, mut left) = (slots.start, slots.end - slots.start);
        loop {
            if queued >= QUEUE {
                std::hint::cold_path();
                self.expand(simd, QUEUE);
                queued = 0;
            }
            let verdict = probe.test(columns, slot as usize);
            self.queue.askers[queued] = asker;
            self.queue.slots[queued] = slot;
            self.queue.yes[queued] = verdict.yes as u8;
            self.queue.yes_or_close[queued] = verdict.yes_or_close as u8;
            queued += 1;
            if left <= LANES as u32 {
                self.queue.yes_or_close[queued - 1] = (verdict.yes_or_close & !(!0 << left)) as u8;
                return queued;
            }
            (slot, left) = (slot + LANES as u32, left - LANES as u32);
        }
    }

    /// Like [`Self::scan`], with the exact test alone.
    pub fn scan_exactly(
        &mut self,
        simd: impl Simd,
        asker: u32,
        slots: Range<u32>,
        queued: usize,
    ) -> usize {
        self.expand(simd, queued);
        self.make_room(slots.len());
        for &id in &self.ids[slots.start as usize..slots.end as usize] {
            (self.askers[self.len], self.found[self.len]) = (asker, id);
            self.len += usize::from(self.is_pair(asker, id));
        }
        0
    }

    /// Call between askers, so that all of one asker's hits are in one batch.
    #[inline(always)]
    pub fn flush_if_full(&mut self, simd: impl Simd, queued: usize) -> Result<usize> {
        if self.len < BATCH {
            return Ok(queued);
        }
        self.flush(simd, queued).map(|()| 0)
    }

    #[inline(always)]
    pub fn flush(&mut self, simd: impl Simd, queued: usize) -> Result<()> {
        self.expand(simd, queued);
        simd.vectorize(
            #[inline(always)]
            || self.make_pairs(),
        );
        self.sink.push(&self.pairs)
    }

    /// Turns the first `queued` verdicts into hits.
    #[inline(never)]
    fn expand<S: Simd>(&mut self, simd: S, queued: usize) {
        self.make_room(LANES * queued);
        self.queue.yes_or_close[queued..queued.next_multiple_of(64)].fill(0);
        simd.vectorize(
            #[inline(always)]
            || {
                let mut len = self.len;
                for first in (0..queued).step_by(64) {
                    let verdicts =
                        u8x64::from_slice(simd, &self.queue.yes_or_close[first..first + 64]);
                    let mut occupied = !verdicts.simd_eq(0).to_bitmask();
                    while occupied != 0 {
                        let entry = (first + occupied.trailing_zeros() as usize) % QUEUE;
                        occupied &= occupied - 1;
                        let (asker, slot) =
                            (self.queue.askers[entry], self.queue.slots[entry] as usize);
                        let ids = &self.ids[slot..slot + LANES];
                        let mut lanes = self.queue.yes_or_close[entry];
                        let close = lanes & !self.queue.yes[entry];
                        if close != 0 {
                            lanes ^= self.misses(asker, ids, close);
                        }
                        let ids = u32x8::from_slice(simd, ids)
                            .compress(mask32x8::from_bitmask(simd, lanes.into()));
                        ids.store_slice(&mut self.found[len..len + LANES]);
                        self.askers[len..len + LANES].fill(asker);
                        len += lanes.count_ones() as usize;
                    }
                }
                self.len = len;
            },
        );
    }

    #[inline(always)]
    fn make_pairs(&mut self) {
        let len = std::mem::take(&mut self.len);
        if self.has_repeats {
            let mut rest = &mut self.found[..len];
            for group in self.askers[..len].chunk_by(|a, b| a == b) {
                rest.split_off_mut(..group.len())
                    .unwrap_or_default()
                    .sort_unstable();
            }
        }
        let (mut first, mut second) = (&self.askers[..len], &self.found[..len]);
        if self.is_reversed {
            (first, second) = (second, first);
        }
        let both = first.iter().zip(second);
        self.pairs.clear();
        match self.search.against {
            Some(_) => self.pairs.extend(both.map(|(&i, &j)| Pair::new(i, j))),
            None => self
                .pairs
                .extend(both.map(|(&a, &b)| Pair::new(a.min(b), a.max(b)))),
        }
        if self.has_repeats {
            self.pairs.dedup();
        }
        let (first, second) = (self.search.bodies, self.search.second());
        if first.filters.is_some() || second.filters.is_some() {
            let allowed =
                |i: u32, j: u32| first.filter(i as usize).allows(second.filter(j as usize));
            self.pairs.retain(|pair| allowed(pair.i, pair.j));
        }
    }

    fn make_room(&mut self, hits: usize) {
        if self.found.len() < self.len + hits {
            self.found.resize(self.len + hits, 0);
            self.askers.resize(self.len + hits, 0);
        }
    }

    /// The lanes among `close` that the exact test rejects.
    #[cold]
    #[inline(never)]
    fn misses(&self, asker: u32, ids: &[u32], close: u8) -> u8 {
        let misses = |&lane: &usize| close >> lane & 1 != 0 && !self.is_pair(asker, ids[lane]);
        (0..LANES).filter(misses).map(|lane| 1 << lane).sum()
    }

    fn is_pair(&self, asker: u32, found: u32) -> bool {
        match self.is_reversed {
            true => self.search.is_pair(found, asker),
            false => self.search.is_pair(asker, found),
        }
    }
}
