//! Turns one thread's test results into pairs. It gives close calls the exact test, drops repeats and
//! filtered or excluded pairs, and hands the rest to the sink in batches.

use std::mem::take;

use fearless_simd::{mask32x8, prelude::*, u32x8};

use super::budget::{Account, Progress};
use super::lanes::store_selected;
use super::overlap::Verdict;
use super::storage::LANES;
use crate::pairs::Sink;
use crate::search::Search;
use crate::{Pair, Result};

const BATCH: usize = 2048;

/// A job that finds few pairs still flushes after this much work, so that it can be stopped.
const WORK_PER_BATCH: usize = 16_384;

/// Entry `k` says which of the eight targets from `starts[k]` on touch the querier `queriers[k]`.
pub struct Verdicts<'a> {
    pub queriers: &'a [u32],
    pub starts: &'a [u32],
    pub lanes: &'a [Verdict],
}

pub struct Hits<'a, 'p> {
    search: &'a Search<'a>,
    sink: &'a Sink<'p>,
    /// Whether the queriers are from the second of two sets.
    is_reversed: bool,
    /// Whether a querier may find a body more than once.
    has_repeats: bool,
    /// The first `len` of these are the hits so far.
    queriers: Vec<u32>,
    found: Vec<u32>,
    len: usize,
    pairs: Vec<Pair>,
    /// Since the last flush.
    pub progress: Progress,
    /// `None` in the tree, which has nothing to fall back on.
    account: Option<Account<'a>>,
}

impl<'a, 'p> Hits<'a, 'p> {
    pub fn new(search: &'a Search<'a>, sink: &'a Sink<'p>) -> Self {
        Self {
            search,
            sink,
            is_reversed: false,
            has_repeats: false,
            queriers: Vec::new(),
            found: Vec::new(),
            len: 0,
            pairs: Vec::new(),
            progress: Progress::default(),
            account: None,
        }
    }

    pub fn start(&mut self, is_reversed: bool, has_repeats: bool, account: Option<Account<'a>>) {
        self.is_reversed = is_reversed;
        self.has_repeats = has_repeats;
        self.account = account;
        self.len = 0;
        self.progress = Progress::default();
    }

    /// Whether the job's pairs are left to the tree, so that it may stop where it is.
    pub fn is_given_up(&self) -> bool {
        self.account.is_some_and(|account| account.is_given_up())
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, verdicts: Verdicts, queriers: &[u32], targets: &[u32]) {
        self.make_room(LANES * verdicts.lanes.len());
        let mut firsts = take(&mut self.queriers);
        let mut seconds = take(&mut self.found);
        let first = &mut firsts[..seconds.len()];
        let second = &mut seconds[..];
        let mut len = self.len;
        let runs = verdicts.queriers.iter().zip(verdicts.starts);
        for ((&querier, &start), &verdict) in runs.zip(verdicts.lanes) {
            let querier = queriers[querier as usize];
            let ids = &targets[start as usize..][..LANES];
            let mut lanes = !verdict.no;
            let close = lanes & !verdict.yes;
            if close != 0 {
                lanes ^= self.misses(querier, ids, close);
            }
            let mask = mask32x8::from_bitmask(simd, lanes.into());
            store_selected(simd, u32x8::from_slice(simd, ids), mask, &mut second[len..]);
            first[len..len + LANES].fill(querier);
            len += lanes.count_ones() as usize;
        }
        (self.queriers, self.found, self.len) = (firsts, seconds, len);
    }

    /// Adds those of `targets` that pass the exact test.
    pub fn add_exactly(&mut self, querier: u32, targets: &[u32]) {
        self.make_room(targets.len());
        for &id in targets {
            (self.queriers[self.len], self.found[self.len]) = (querier, id);
            self.len += usize::from(self.is_pair(querier, id));
        }
    }

    #[inline(always)]
    pub fn has_repeats(&self) -> bool {
        self.has_repeats
    }

    pub fn is_full(&self) -> bool {
        self.len >= BATCH || self.progress.work >= WORK_PER_BATCH
    }

    /// Where there may be repeats, each querier's hits must lie together in one batch.
    #[inline(never)]
    pub fn flush(&mut self, simd: impl Simd) -> Result<()> {
        simd.vectorize(
            #[inline(always)]
            || self.make_pairs(),
        );
        let progress = take(&mut self.progress);
        if let Some(account) = &self.account {
            account.settle(progress);
        }
        self.sink.push(&self.pairs)
    }

    #[inline(always)]
    fn make_pairs(&mut self) {
        let len = take(&mut self.len);
        if self.has_repeats {
            let mut rest = &mut self.found[..len];
            for group in self.queriers[..len].chunk_by(|a, b| a == b) {
                rest.split_off_mut(..group.len())
                    .unwrap_or_default()
                    .sort_unstable();
            }
        }
        let mut first = &self.queriers[..len];
        let mut second = &self.found[..len];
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
        let first = self.search.bodies;
        let second = self.search.second();
        if first.filters.is_some() || second.filters.is_some() {
            let allowed =
                |i: u32, j: u32| first.filter(i as usize).allows(second.filter(j as usize));
            let touching = self.pairs.len();
            self.pairs.retain(|pair| allowed(pair.i, pair.j));
            // The tree can skip whole groups that the filters exclude.
            self.progress.work += touching - self.pairs.len();
        }
        // The tree would find these too, so they count as pairs and not as wasted work.
        self.progress.pairs = self.pairs.len();
        if first.exclusions.is_some() && second.exclusions.is_some() {
            let search = self.search;
            (self.pairs).retain(|pair| !search.share_an_id(pair.i as usize, pair.j as usize));
        }
    }

    fn make_room(&mut self, hits: usize) {
        if self.found.len() < self.len + hits {
            self.found.resize(self.len + hits, 0);
            self.queriers.resize(self.len + hits, 0);
        }
    }

    /// The lanes among `close` that the exact test rejects.
    #[cold]
    #[inline(never)]
    fn misses(&self, querier: u32, ids: &[u32], close: u8) -> u8 {
        let misses = |&lane: &usize| close >> lane & 1 != 0 && !self.is_pair(querier, ids[lane]);
        (0..LANES).filter(misses).map(|lane| 1 << lane).sum()
    }

    fn is_pair(&self, querier: u32, found: u32) -> bool {
        match self.is_reversed {
            true => self.search.is_pair(found, querier),
            false => self.search.is_pair(querier, found),
        }
    }
}
