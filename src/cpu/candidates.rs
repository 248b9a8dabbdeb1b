//! Walks the runs of sorted bodies that may touch each body.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::hits::Hits;
use super::images::{images, is_interior};
use super::index::Sorted;
use super::overlap::{Probe, Tolerance, read};
use super::plan::Grid;
use super::storage::{LANES, Real};
use crate::Result;
use crate::geometry::Domain;

/// Which of a target's bodies a walk pairs with each asker.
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

pub struct Walk<'a, T, const COLUMNS: usize> {
    pub askers: Sorted<'a, T, COLUMNS>,
    pub slots: Range<usize>,
    pub target: Sorted<'a, T, COLUMNS>,
    pub grid: &'a Grid,
    pub scope: Scope,
    pub domain: &'a Domain,
    pub tolerance: Tolerance<T>,
    /// How far apart two bodies can seem and still pair.
    pub pad: f64,
}

impl<T: Real, const COLUMNS: usize> Walk<'_, T, COLUMNS> {
    /// The walk for [`Scope::Neighbours`]: five runs per body, at fixed offsets from its bucket.
    #[inline(always)]
    pub fn neighbours<S: Simd>(&self, simd: S, hits: &mut Hits) -> Result<()> {
        let (grid, sorted, tolerance) = (self.grid, self.target.trimmed(), self.tolerance);
        let (buckets, width) = (grid.cells.buckets, grid.cells.row_width());
        let table = &sorted.table[grid.first_bucket..][..buckets + 1];
        let (rows, columns) = (grid.cells.half_neighbourhood(), &sorted.columns);
        let furthest = rows.iter().max().map_or(2, |offset| offset + width);
        let mut queued = 0;
        for slot in self.slots.clone() {
            let bucket = sorted.keys[slot] as usize - grid.first_bucket;
            let probe = Probe::of_slot(simd, columns, slot, &tolerance);
            let asker = (sorted.ids[slot], &probe);
            let own_row = slot as u32 + 1..table[buckets.min(bucket + 2)];
            queued = hits.scan(simd, asker, columns, own_row, queued);
            if let ([a, b, c, d], Some(near)) = (&rows[..], table.get(bucket..=bucket + furthest)) {
                queued = hits.scan(simd, asker, columns, near[*a]..near[a + width], queued);
                queued = hits.scan(simd, asker, columns, near[*b]..near[b + width], queued);
                queued = hits.scan(simd, asker, columns, near[*c]..near[c + width], queued);
                queued = hits.scan(simd, asker, columns, near[*d]..near[d + width], queued);
            } else {
                // Runs may pass the end of the table, and go on from its start.
                if bucket + 2 > buckets {
                    queued = hits.scan(simd, asker, columns, table[0]..table[1], queued);
                }
                for offset in &rows {
                    let first = (bucket + offset).min((bucket + offset).wrapping_sub(buckets));
                    let run = table[first]..table[buckets.min(first + width)];
                    queued = hits.scan(simd, asker, columns, run, queued);
                    if first + width > buckets {
                        std::hint::cold_path();
                        let run = table[0]..table[first + width - buckets];
                        queued = hits.scan(simd, asker, columns, run, queued);
                    }
                }
            }
            queued = hits.flush_if_full(simd, queued)?;
        }
        hits.flush(simd, queued)
    }

    /// The walk for every other scope: the cells within reach of each image of each body.
    #[inline(always)]
    pub fn ranges<S: Simd>(&self, simd: S, hits: &mut Hits) -> Result<()> {
        let (domain, is_periodic) = (self.domain, self.domain.any_periodic());
        let (mut shifts, mut queued) = (Vec::new(), 0);
        let pad = self.grid.half.map(|half| half + self.pad);
        for slot in self.slots.clone() {
            let (min, max, radius) = read(&self.askers.columns, slot);
            let (min, max, wide_radius) = (widen(min), widen(max), radius.into());
            let reach = each(|axis| (wide_radius + pad[axis]) * (1.0 + 16.0 * T::EPSILON));
            let centre = each(|axis| 0.5 * (min[axis] + max[axis]));
            let extent = each(|axis| 0.5 * (max[axis] - min[axis]) + reach[axis]);
            let id = self.askers.ids[slot];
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
                queued = hits.scan_exactly(simd, id, slots.clone(), queued);
                &[]
            };
            for shift in shifts {
                let (min, max) = (each(|a| min[a] + shift[a]), each(|a| max[a] + shift[a]));
                let probe = Probe::new(simd, narrow(min), narrow(max), radius, &self.tolerance);
                // The last term covers the rounding of these sums and of the target's centres.
                let low = each(|axis| min[axis] - reach[axis] - 1e-15 * min[axis].abs());
                let high = each(|axis| max[axis] + reach[axis] + 1e-15 * max[axis].abs());
                queued = self.scan_cells(simd, hits, (id, &probe), (low, high), &slots, queued);
            }
            queued = hits.flush_if_full(simd, queued)?;
        }
        hits.flush(simd, queued)
    }

    /// Scans those of `slots` whose centres may lie between `low` and `high`.
    #[inline(always)]
    fn scan_cells<S: Simd>(
        &self,
        simd: S,
        hits: &mut Hits,
        asker: (u32, &Probe<S, T>),
        (low, high): ([f64; 3], [f64; 3]),
        slots: &Range<u32>,
        mut queued: usize,
    ) -> usize {
        let (cells, target) = (self.grid.cells, self.target.trimmed());
        let first = each(|axis| cells.at(axis, low[axis]));
        let last = each(|axis| cells.at(axis, high[axis]));
        let [across, up, deep] = each(|axis| (last[axis] - first[axis] + 1) as f64);
        let too_many_rows = up * deep * LANES as f64 > slots.len() as f64;
        let laps_table = cells.is_hashed && 2.0 * across * up * deep > cells.buckets as f64;
        let columns = &target.columns;
        if too_many_rows || laps_table {
            return hits.scan(simd, asker, columns, slots.clone(), queued);
        }
        let table = &target.table[self.grid.first_bucket..][..cells.buckets + 1];
        let slot = |bucket: usize| slots.start.max(table[bucket]);
        for z in first[2]..last[2] + 1 {
            for y in first[1]..last[1] + 1 {
                let mut start = cells.bucket([first[0], y, z]);
                let end = cells.bucket([last[0], y, z]) + 1;
                if end <= start {
                    std::hint::cold_path();
                    queued = hits.scan(simd, asker, columns, slot(start)..slots.end, queued);
                    start = 0;
                }
                queued = hits.scan(simd, asker, columns, slot(start)..slot(end), queued);
            }
        }
        queued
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

#[inline(always)]
fn narrow<T: Real>(values: [f64; 3]) -> [T; 3] {
    each(|axis| T::nearest(values[axis]))
}
