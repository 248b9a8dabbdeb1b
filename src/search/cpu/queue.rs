//! Collects the runs of queriers that come one at a time, until there are enough to test in bulk. It
//! keeps its own copy of each querier, since that may have been moved to a periodic image.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::hits::Hits;
use super::overlap::Tolerance;
use super::runs::{Columns, Runs};
use super::storage::{LANES, Real};
use crate::Result;

const MAX_QUERIERS: usize = 128;

pub struct Queue<'q, 'a, 'p, S, T, const COLUMNS: usize> {
    simd: S,
    targets: Columns<'q, T, COLUMNS>,
    tolerance: Tolerance<T>,
    pub hits: &'q mut Hits<'a, 'p>,
    runs: Runs,
    values: [[T; MAX_QUERIERS]; COLUMNS],
    ids: [u32; MAX_QUERIERS],
    /// The place of the latest querier.
    querier: usize,
    /// Longer runs are cut into pieces, so that one list of runs gives a bounded number of hits.
    longest: u32,
}

impl<'q, 'a, 'p, S: Simd, T: Real, const COLUMNS: usize> Queue<'q, 'a, 'p, S, T, COLUMNS> {
    #[inline(always)]
    pub fn new(
        simd: S,
        targets: Columns<'q, T, COLUMNS>,
        tolerance: Tolerance<T>,
        hits: &'q mut Hits<'a, 'p>,
    ) -> Self {
        // A run longer than one vector is finished in a later pass, after other queriers' runs. Repeats
        // are only removed among hits that lie together, so where there may be any, no run is longer.
        let vectors = if hits.has_repeats() { 1 } else { 8 };
        Self {
            longest: vectors * LANES as u32,
            simd,
            targets,
            tolerance,
            hits,
            runs: Runs::new(),
            values: [[T::default(); MAX_QUERIERS]; COLUMNS],
            ids: [0; MAX_QUERIERS],
            querier: 0,
        }
    }

    /// Makes this body the querier of the runs that follow.
    #[inline(always)]
    pub fn begin_querier(&mut self, id: u32, values: [T; COLUMNS]) {
        let querier = (self.querier + 1) % MAX_QUERIERS;
        if querier == 0 {
            self.drain();
        }
        for (column, value) in self.values.iter_mut().zip(values) {
            column[querier] = value;
        }
        (self.ids[querier], self.querier) = (id, querier);
    }

    #[inline(always)]
    pub fn push(&mut self, mut run: Range<u32>) {
        loop {
            if self.runs.is_full() {
                self.drain();
            }
            let cut = run.end.min(run.start + self.longest);
            self.runs.push(self.querier as u32, run.start..cut);
            if cut == run.end {
                return;
            }
            run.start = cut;
        }
    }

    #[inline(never)]
    pub fn drain(&mut self) {
        let queriers = Columns {
            values: from_fn(|column| &self.values[column][..]),
            ids: &self.ids,
        };
        while !self.runs.is_empty() {
            self.runs.advance(
                self.simd,
                [&queriers, &self.targets],
                self.tolerance,
                self.hits,
            );
        }
    }

    /// Call between bodies, so that all the hits of one are in one batch.
    pub fn flush(&mut self) -> Result<()> {
        self.drain();
        self.hits.flush(self.simd)
    }
}
