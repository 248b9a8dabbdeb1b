//! One thread's pairs, gathered without branches and handed to the sink in batches.

use std::ops::Range;

use fearless_simd::{mask32x8, prelude::*, u32x8};

use super::index::Sorted;
use super::overlap::Probe;
use super::storage::{LANES, Real};
use crate::search::{Search, Sink};
use crate::{Pair, Result};

const BATCH: usize = 2048;
/// Room past a full batch, for a body's few runs of one vector each.
const SPARE: usize = 16 * LANES;

/// A pair is a body that asked, in `askers`, and one that it found, at the same place in `found`.
pub struct Hits<'a, 'p> {
    search: &'a Search<'a>,
    sink: &'a Sink<'p>,
    /// Whether the askers are from the second of two sets.
    pub is_reversed: bool,
    askers: Vec<u32>,
    found: Vec<u32>,
    pairs: Vec<Pair>,
}

impl<'a, 'p> Hits<'a, 'p> {
    pub fn new(search: &'a Search<'a>, sink: &'a Sink<'p>) -> Self {
        Self {
            search,
            sink,
            is_reversed: false,
            askers: vec![0; BATCH + SPARE],
            found: vec![0; BATCH + SPARE],
            pairs: Vec::new(),
        }
    }

    /// Appends, after `len` hits, the bodies in `slots` that touch, and returns the new length.
    /// There must be room for [`LANES`] more; [`Self::make_room`] and [`Self::close`] leave some.
    #[inline(always)]
    pub fn scan<S: Simd, T: Real, const COLUMNS: usize>(
        &mut self,
        simd: S,
        (asker, probe): (u32, &Probe<S, T>),
        target: &Sorted<T, COLUMNS>,
        slots: Range<usize>,
        mut len: usize,
    ) -> usize {
        let (mut slot, mut left) = (slots.start, slots.end - slots.start);
        loop {
            let in_run = (1 << left.min(LANES)) - 1;
            let verdict = probe.test(&target.columns, slot);
            let ids = &target.ids[slot..slot + LANES];
            let mut yes = verdict.yes & in_run;
            let close = verdict.yes_or_close & in_run & !yes;
            if close != 0 {
                yes |= self.settle(asker, ids, close);
            }
            let lanes = mask32x8::from_bitmask(simd, yes.into());
            let ids = u32x8::from_slice(simd, ids).compress(lanes);
            ids.store_slice(&mut self.found[len..len + LANES]);
            len += yes.count_ones() as usize;
            if left <= LANES {
                return len;
            }
            (slot, left) = (slot + LANES, left - LANES);
            self.make_room(len);
        }
    }

    /// Like [`Self::scan`], with the exact test alone.
    pub fn scan_exactly(&mut self, asker: u32, ids: &[u32], mut len: usize) -> usize {
        for &id in ids {
            self.make_room(len);
            self.found[len] = id;
            len += usize::from(self.is_pair(asker, id));
        }
        len
    }

    #[inline(always)]
    pub fn make_room(&mut self, len: usize) {
        if len + SPARE > self.found.len() {
            self.grow();
        }
    }

    /// Removes repeats from the hits in `range`, which must be the last, and returns the new length.
    pub fn deduplicate(&mut self, range: Range<usize>) -> usize {
        self.found[range.clone()].sort_unstable();
        let mut len = range.start + 1;
        for index in range.skip(1) {
            self.found[len] = self.found[index];
            len += usize::from(self.found[len] != self.found[len - 1]);
        }
        len
    }

    /// Credits the hits in `range` to `asker`, and returns the length to go on from.
    #[inline(always)]
    pub fn close(&mut self, asker: u32, range: Range<usize>) -> Result<usize> {
        self.askers[range.start..range.start + LANES].fill(asker);
        if range.end > range.start + LANES {
            self.askers[range.clone()].fill(asker);
        }
        if range.end < BATCH {
            return Ok(range.end);
        }
        self.flush(range.end).map(|()| 0)
    }

    #[inline(never)]
    pub fn flush(&mut self, len: usize) -> Result<()> {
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
        let (first, second) = (self.search.bodies, self.search.second());
        if first.filters.is_some() || second.filters.is_some() {
            let allowed =
                |i: u32, j: u32| first.filter(i as usize).allows(second.filter(j as usize));
            self.pairs.retain(|pair| allowed(pair.i, pair.j));
        }
        self.sink.push(&self.pairs)
    }

    #[cold]
    fn grow(&mut self) {
        let len = 2 * self.found.len();
        self.found.resize(len, 0);
        self.askers.resize(len, 0);
    }

    #[cold]
    #[inline(never)]
    fn settle(&self, asker: u32, ids: &[u32], close: u32) -> u32 {
        let touches = |&lane: &usize| close >> lane & 1 != 0 && self.is_pair(asker, ids[lane]);
        (0..LANES).filter(touches).map(|lane| 1 << lane).sum()
    }

    fn is_pair(&self, asker: u32, found: u32) -> bool {
        match self.is_reversed {
            true => self.search.is_pair(found, asker),
            false => self.search.is_pair(asker, found),
        }
    }
}
