//! Tests a list of runs of sorted bodies, each against its querier.
//!
//! Runs are short, and of lengths that no branch predictor can guess. So each step is its own
//! loop over the whole list, with no branch on the data: drop the empty runs, test the first
//! eight bodies of the rest, and pick out the verdicts that hold a hit. What is left of the few
//! longer runs then goes through the same steps again.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x8};

use super::hits::{Hits, Verdicts};
use super::lanes::{power_of_two, store_selected};
use super::overlap::{Querier, Tolerance, Verdict};
use super::storage::{LANES, Real};

pub const MAX_RUNS: usize = 512;

/// Room for a whole vector past the last run.
type Column = [u32; MAX_RUNS + LANES];

/// Bodies as columns, which all have the length of `ids`.
#[derive(Clone, Copy)]
pub struct Columns<'a, T, const COLUMNS: usize> {
    pub values: [&'a [T]; COLUMNS],
    /// Each body's position in the input.
    pub ids: &'a [u32],
}

impl<T, const COLUMNS: usize> Columns<'_, T, COLUMNS> {
    /// The same arrays, cut so that the compiler sees one length and checks it once.
    #[inline(always)]
    fn trimmed(&self) -> [&[T]; COLUMNS] {
        let mut values = self.values;
        for column in &mut values {
            *column = &column[..self.ids.len()];
        }
        values
    }
}

/// Run `k` pairs the querier `queriers[k]` with the targets in `starts[k]..ends[k]`.
#[repr(C, align(64))]
pub struct Runs {
    queriers: Column,
    starts: Column,
    ends: Column,
    verdicts: Column,
    /// The queriers and the starts of the verdicts that hold a hit.
    touching: [Column; 2],
    len: usize,
}

impl Runs {
    pub fn new() -> Self {
        let empty = [0; MAX_RUNS + LANES];
        Self {
            queriers: empty,
            starts: empty,
            ends: empty,
            verdicts: empty,
            touching: [empty; 2],
            len: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn is_full(&self) -> bool {
        self.len >= MAX_RUNS
    }

    #[inline(always)]
    pub fn push(&mut self, querier: u32, run: Range<u32>) {
        let at = self.len;
        (self.queriers[at], self.starts[at], self.ends[at]) = (querier, run.start, run.end);
        self.len = at + 1;
    }

    /// Replaces the list with a run for each of `keys`, whose queriers count up from `first`. It
    /// covers the buckets that `row` gives, as far as `table` goes.
    #[inline(always)]
    pub fn fill(
        &mut self,
        first: u32,
        keys: &[u32],
        table: &[u32],
        row: impl Fn(u32) -> Range<u32>,
    ) {
        let len = keys.len();
        let queriers = &mut self.queriers[..len];
        let starts = &mut self.starts[..len];
        let ends = &mut self.ends[..len];
        let last = table.len() as u32 - 1;
        for index in 0..len {
            let row = row(keys[index]);
            queriers[index] = first + index as u32;
            (starts[index], ends[index]) = (row.start, row.end.min(last));
        }
        for (start, end) in starts.iter_mut().zip(ends) {
            (*start, *end) = (table[*start as usize], table[*end as usize]);
        }
        self.len = len;
    }

    /// Makes each run start just past its querier. Within a cell, that gives each pair once.
    #[inline(always)]
    pub fn start_after_queriers(&mut self) {
        for (start, querier) in self.starts[..self.len].iter_mut().zip(&self.queriers) {
            *start = querier + 1;
        }
    }

    /// Tests the first eight bodies of each run, in order, and keeps what is left of the runs.
    #[inline(never)]
    pub fn advance<S: Simd, T: Real, const COLUMNS: usize>(
        &mut self,
        simd: S,
        [queriers, targets]: [&Columns<T, COLUMNS>; 2],
        tolerance: Tolerance<T>,
        hits: &mut Hits,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                hits.progress.work += self.len;
                self.drop_empty(simd);
                self.test(simd, [queriers, targets], tolerance);
                let len = self.pick_touching(simd);
                let verdicts = Verdicts {
                    queriers: &self.touching[0][..len],
                    starts: &self.touching[1][..len],
                    lanes: bytemuck::cast_slice(&self.verdicts[..len]),
                };
                hits.add(simd, verdicts, queriers.ids, targets.ids);
            },
        );
    }

    #[inline(always)]
    fn test<S: Simd, T: Real, const COLUMNS: usize>(
        &mut self,
        simd: S,
        [queriers, targets]: [&Columns<T, COLUMNS>; 2],
        tolerance: Tolerance<T>,
    ) {
        let own_columns = queriers.trimmed();
        let columns = targets.trimmed();
        let runs = self.queriers[..self.len].iter().zip(&self.starts);
        let verdicts: &mut [Verdict] = bytemuck::cast_slice_mut(&mut self.verdicts);
        for ((&querier, &start), verdict) in runs.zip(verdicts) {
            let querier = querier as usize;
            let start = start as usize;
            // One check before any load, so that each value is loaded straight into all lanes.
            assert!(querier < own_columns[0].len() && start + LANES <= columns[0].len());
            let Verdict { yes, no, .. } =
                Querier::of_slot(simd, &own_columns, querier, &tolerance).test(&columns, start);
            (verdict.yes, verdict.no) = (yes, no);
        }
    }

    #[inline(always)]
    fn drop_empty<S: Simd>(&mut self, simd: S) {
        self.ends[self.len..][..LANES].fill(0);
        let mut kept = 0;
        for at in (0..self.len.min(MAX_RUNS)).step_by(LANES) {
            let queriers = load(simd, &self.queriers, at);
            let starts = load(simd, &self.starts, at);
            let ends = load(simd, &self.ends, at);
            let keep = starts.simd_lt(ends);
            store_selected(simd, queriers, keep, &mut self.queriers[kept..]);
            store_selected(simd, starts, keep, &mut self.starts[kept..]);
            store_selected(simd, ends, keep, &mut self.ends[kept..]);
            kept += keep.to_bitmask().count_ones() as usize;
        }
        self.len = kept;
    }

    /// Moves the verdicts with a hit inside their run to the front, and returns their number.
    #[inline(always)]
    fn pick_touching<S: Simd>(&mut self, simd: S) -> usize {
        self.ends[self.len..][..LANES].fill(0);
        let mut kept = 0;
        let mut longest = u32x8::splat(simd, 0);
        let all = u32x8::splat(simd, 0xFF);
        let lanes = u32x8::splat(simd, LANES as u32);
        // Multiplying by this moves a byte to `no`, whatever the byte order.
        let no: u32 = bytemuck::cast(Verdict {
            yes: 0,
            no: 1,
            unused: 0,
        });
        for at in (0..self.len.min(MAX_RUNS)).step_by(LANES) {
            let queriers = load(simd, &self.queriers, at);
            let starts = load(simd, &self.starts, at);
            let left = load(simd, &self.ends, at).max(starts) - starts;
            let outside = all + 1 - power_of_two(left.min(lanes));
            let verdicts = load(simd, &self.verdicts, at) | (outside * no);
            let keep = (verdicts & (all * no)).simd_lt(all * no);
            store(starts + lanes, &mut self.starts, at);
            store_selected(simd, queriers, keep, &mut self.touching[0][kept..]);
            store_selected(simd, starts, keep, &mut self.touching[1][kept..]);
            store_selected(simd, verdicts, keep, &mut self.verdicts[kept..]);
            kept += keep.to_bitmask().count_ones() as usize;
            longest = longest.max(left);
        }
        if longest.simd_le(lanes).all_true() {
            self.len = 0;
        }
        kept
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column, at: usize) -> u32x8<S> {
    u32x8::from_slice(simd, &column[at..at + LANES])
}

#[inline(always)]
fn store<S: Simd>(values: u32x8<S>, column: &mut Column, at: usize) {
    values.store_slice(&mut column[at..at + LANES]);
}
