//! For each querier, finds the runs of sorted bodies that may touch it.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::hits::Hits;
use super::images::{images, is_interior};
use super::index::Sorted;
use super::overlap::{Tolerance, read};
use super::plan::Grid;
use super::queue::Queue;
use super::runs::{Columns, MAX_RUNS, Runs};
use super::storage::{LANES, Real, encode};
use crate::Result;
use crate::geometry::{Domain, Rounded};

/// Which of a target's bodies a traversal pairs with each querier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those of another class.
    All,
    /// Those of its own class that it touches directly, through half the cells around it.
    Neighbours,
    /// Those of its own class that it touches through a periodic boundary.
    Images,
    /// Those of its own class that come later, where the box is too small to tell images apart.
    Later,
}

pub struct Traversal<'a, T, const COLUMNS: usize> {
    pub queriers: Columns<'a, T, COLUMNS>,
    pub slots: Range<usize>,
    pub target: Sorted<'a, T, COLUMNS>,
    pub grid: &'a Grid,
    pub scope: Scope,
    pub domain: &'a Domain,
    pub tolerance: Tolerance<T>,
    /// How far apart two bodies can seem and still pair.
    pub pad: f64,
}

impl<T: Real, const COLUMNS: usize> Traversal<'_, T, COLUMNS> {
    /// The traversal for [`Scope::Neighbours`]: five runs per body, at fixed offsets from its bucket.
    #[inline(always)]
    pub fn neighbours<S: Simd>(&self, simd: S, hits: &mut Hits) -> Result<()> {
        let cells = &self.grid.cells;
        let first_bucket = self.grid.first_bucket as u32;
        let table = &self.target.table[self.grid.first_bucket..][..cells.buckets + 1];
        let buckets = cells.buckets as u32;
        let others = cells.half_neighbourhood().into_iter();
        let others = others.map(|offset| (offset as u32, cells.row_width() as u32, false));
        let rows: Vec<_> = [(0, 2, true)].into_iter().chain(others).collect();
        let mut runs = Runs::new();
        let batches = self.target.keys[self.slots.clone()].chunks(MAX_RUNS);
        for (first, keys) in (self.slots.start as u32..).step_by(MAX_RUNS).zip(batches) {
            for &(offset, width, is_own) in &rows {
                let row = |key: u32| {
                    let bucket = key - first_bucket + offset;
                    bucket.min(bucket.wrapping_sub(buckets))
                };
                runs.fill(first, keys, table, |key| row(key)..row(key) + width);
                if is_own {
                    runs.start_after_queriers();
                }
                self.finish(simd, &mut runs, hits)?;
                // Runs may pass the end of the table, and go on from its start.
                let beyond = |key: u32| (row(key) + width).saturating_sub(buckets);
                if keys.iter().fold(0, |any, &key| any | beyond(key)) != 0 {
                    runs.fill(first, keys, table, |key| 0..beyond(key));
                    self.finish(simd, &mut runs, hits)?;
                }
            }
        }
        hits.flush(simd)
    }

    #[inline(always)]
    fn finish<S: Simd>(&self, simd: S, runs: &mut Runs, hits: &mut Hits) -> Result<()> {
        while !runs.is_empty() {
            runs.advance(
                simd,
                [&self.queriers, &self.target.bodies],
                self.tolerance,
                hits,
            );
            if hits.is_full() {
                hits.flush(simd)?;
            }
        }
        Ok(())
    }

    /// The traversal for every other scope: the cells within reach of each image of each body.
    #[inline(always)]
    pub fn ranges<S: Simd>(&self, simd: S, hits: &mut Hits) -> Result<()> {
        let domain = self.domain;
        let is_periodic = self.domain.any_periodic();
        let mut shifts = Vec::new();
        let mut queue = Queue::new(simd, self.target.bodies, self.tolerance, hits);
        let pad = self.grid.half.map(|half| half + self.pad);
        for slot in self.slots.clone() {
            let (min, max, radius) = read(&self.queriers.values, slot);
            let min = widen(min);
            let max = widen(max);
            let wide_radius = radius.into();
            let reach = each(|axis| (wide_radius + pad[axis]) * (1.0 + 16.0 * T::EPSILON));
            let centre = each(|axis| 0.5 * (min[axis] + max[axis]));
            let extent = each(|axis| 0.5 * (max[axis] - min[axis]) + reach[axis]);
            let id = self.queriers.ids[slot];
            let first = if self.scope == Scope::Later {
                slot + 1
            } else {
                self.grid.slots.start
            };
            let slots = first as u32..self.grid.slots.end as u32;
            let only_images = self.scope == Scope::Images;
            let shifts = if !is_periodic || is_interior(domain, centre, extent) {
                if only_images {
                    continue;
                }
                &[[0.0; 3]][..]
            } else if images(domain, centre, extent, only_images, &mut shifts) {
                &shifts[..]
            } else {
                queue.drain();
                let targets = &self.target.bodies.ids[first..self.grid.slots.end];
                queue.hits.add_exactly(id, targets);
                &[]
            };
            for shift in shifts {
                let (min, max) = (each(|a| min[a] + shift[a]), each(|a| max[a] + shift[a]));
                let image = Rounded {
                    min,
                    max,
                    radius: wide_radius,
                    is_box: false,
                };
                queue.begin_querier(id, encode(&image));
                // The last term covers the rounding of these sums and of the target's centres.
                let low = each(|axis| min[axis] - reach[axis] - 1e-15 * min[axis].abs());
                let high = each(|axis| max[axis] + reach[axis] + 1e-15 * max[axis].abs());
                self.scan_cells(&mut queue, (low, high), &slots);
            }
            if queue.hits.is_full() {
                queue.flush()?;
            }
        }
        queue.flush()
    }

    /// Queues those of `slots` whose centres may lie between `low` and `high`.
    #[inline(always)]
    fn scan_cells<S: Simd>(
        &self,
        queue: &mut Queue<S, T, COLUMNS>,
        (low, high): ([f64; 3], [f64; 3]),
        slots: &Range<u32>,
    ) {
        let cells = &self.grid.cells;
        let target = &self.target;
        let first = each(|axis| cells.at(axis, low[axis]));
        let last = each(|axis| cells.at(axis, high[axis]));
        let [along_x, along_y, along_z] = each(|axis| (last[axis] - first[axis] + 1) as f64);
        let too_many_rows = along_y * along_z * LANES as f64 > slots.len() as f64;
        let laps_table =
            cells.is_hashed && 2.0 * along_x * along_y * along_z > cells.buckets as f64;
        if too_many_rows || laps_table {
            return queue.push(slots.clone());
        }
        let table = &target.table[self.grid.first_bucket..][..cells.buckets + 1];
        let slot = |bucket: usize| slots.start.max(table[bucket]);
        for Range { mut start, end } in cells.rows(first, last) {
            if end <= start {
                std::hint::cold_path();
                queue.push(slot(start)..slots.end);
                start = 0;
            }
            queue.push(slot(start)..slot(end));
        }
    }
}

/// `array::from_fn` for three axes, in a form that is always inlined.
#[inline(always)]
fn each<U>(value: impl Fn(usize) -> U) -> [U; 3] {
    [value(0), value(1), value(2)]
}

#[inline(always)]
fn widen<T: Real>(values: [T; 3]) -> [f64; 3] {
    each(|axis| values[axis].into())
}
