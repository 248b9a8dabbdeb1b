//! Collects runs for askers that come one at a time, each perhaps moved to an image.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::hits::Hits;
use super::overlap::Tolerance;
use super::runs::{Columns, Runs};
use super::storage::{LANES, Real};
use crate::Result;

const MAX_ASKERS: usize = 128;

pub struct Queue<'q, 'a, 'p, S, T, const COLUMNS: usize> {
    simd: S,
    targets: Columns<'q, T, COLUMNS>,
    tolerance: Tolerance<T>,
    pub hits: &'q mut Hits<'a, 'p>,
    runs: Runs,
    values: [[T; MAX_ASKERS]; COLUMNS],
    ids: [u32; MAX_ASKERS],
    /// The place of the latest asker.
    asker: usize,
    /// Longer runs are cut up, which bounds the hits of one list.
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
        // Runs that went round again would part an asker's hits, and so hide its repeats.
        let vectors = if hits.has_repeats() { 1 } else { 8 };
        Self {
            longest: vectors * LANES as u32,
            simd,
            targets,
            tolerance,
            hits,
            runs: Runs::new(),
            values: [[T::default(); MAX_ASKERS]; COLUMNS],
            ids: [0; MAX_ASKERS],
            asker: 0,
        }
    }

    /// Makes this body the asker of the runs that follow.
    #[inline(always)]
    pub fn ask(&mut self, id: u32, values: [T; COLUMNS]) {
        let asker = (self.asker + 1) % MAX_ASKERS;
        if asker == 0 {
            self.drain();
        }
        for (column, value) in self.values.iter_mut().zip(values) {
            column[asker] = value;
        }
        (self.ids[asker], self.asker) = (id, asker);
    }

    #[inline(always)]
    pub fn push(&mut self, mut run: Range<u32>) {
        loop {
            if self.runs.is_full() {
                self.drain();
            }
            let cut = run.end.min(run.start + self.longest);
            self.runs.push(self.asker as u32, run.start..cut);
            if cut == run.end {
                return;
            }
            run.start = cut;
        }
    }

    #[inline(never)]
    pub fn drain(&mut self) {
        let askers = Columns {
            values: from_fn(|column| &self.values[column][..]),
            ids: &self.ids,
        };
        while !self.runs.is_empty() {
            self.runs.advance(
                self.simd,
                [&askers, &self.targets],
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
