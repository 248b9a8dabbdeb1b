//! One thread's pairs: verdicts are expanded, close calls settled, and batches handed over.

use std::mem::take;

use fearless_simd::{mask32x8, prelude::*, u32x8};

use super::overlap::Verdict;
use super::storage::LANES;
use crate::pairs::Sink;
use crate::search::Search;
use crate::{Pair, Result};

const BATCH: usize = 2048;

/// Entry `k` says which of the eight targets from `starts[k]` on touch the asker `askers[k]`.
pub struct Verdicts<'a> {
    pub askers: &'a [u32],
    pub starts: &'a [u32],
    pub lanes: &'a [Verdict],
}

pub struct Hits<'a, 'p> {
    search: &'a Search<'a>,
    sink: &'a Sink<'p>,
    /// Whether the askers are from the second of two sets.
    is_reversed: bool,
    /// Whether an asker may find a body more than once.
    has_repeats: bool,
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
            is_reversed: false,
            has_repeats: false,
            askers: Vec::new(),
            found: Vec::new(),
            len: 0,
            pairs: Vec::new(),
        }
    }

    pub fn start(&mut self, is_reversed: bool, has_repeats: bool) {
        (self.is_reversed, self.has_repeats, self.len) = (is_reversed, has_repeats, 0);
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, verdicts: Verdicts, askers: &[u32], targets: &[u32]) {
        self.make_room(LANES * verdicts.lanes.len());
        let (mut firsts, mut seconds) = (take(&mut self.askers), take(&mut self.found));
        let (first, second) = (&mut firsts[..seconds.len()], &mut seconds[..]);
        let mut len = self.len;
        let runs = verdicts.askers.iter().zip(verdicts.starts);
        for ((&asker, &start), &verdict) in runs.zip(verdicts.lanes) {
            let (asker, ids) = (askers[asker as usize], &targets[start as usize..][..LANES]);
            let mut lanes = !verdict.no;
            let close = lanes & !verdict.yes;
            if close != 0 {
                lanes ^= self.misses(asker, ids, close);
            }
            let mask = mask32x8::from_bitmask(simd, lanes.into());
            let ids = u32x8::from_slice(simd, ids).compress(mask);
            ids.store_slice(&mut second[len..len + LANES]);
            first[len..len + LANES].fill(asker);
            len += lanes.count_ones() as usize;
        }
        (self.askers, self.found, self.len) = (firsts, seconds, len);
    }

    /// Adds those of `targets` that pass the exact test.
    pub fn add_exactly(&mut self, asker: u32, targets: &[u32]) {
        self.make_room(targets.len());
        for &id in targets {
            (self.askers[self.len], self.found[self.len]) = (asker, id);
            self.len += usize::from(self.is_pair(asker, id));
        }
    }

    #[inline(always)]
    pub fn has_repeats(&self) -> bool {
        self.has_repeats
    }

    pub fn is_full(&self) -> bool {
        self.len >= BATCH
    }

    /// Where there may be repeats, each asker's hits must lie together in one batch.
    #[inline(never)]
    pub fn flush(&mut self, simd: impl Simd) -> Result<()> {
        simd.vectorize(
            #[inline(always)]
            || self.make_pairs(),
        );
        self.sink.push(&self.pairs)
    }

    #[inline(always)]
    fn make_pairs(&mut self) {
        let len = take(&mut self.len);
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
