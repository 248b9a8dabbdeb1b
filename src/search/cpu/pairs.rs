//! For each querier, finds the runs of sorted bodies that may touch it.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::budget::WORK_PER_QUERIER;
use super::hits::Hits;
use super::images::{images, is_interior};
use super::index::Sorted;
use super::overlap::{Tolerance, read};
use super::plan::Grid;
use super::queue::Queue;
use super::runs::{Columns, MAX_RUNS, Runs};
use super::storage::{LANES, Real, encode};
use super::tree::Tree;
use crate::Result;
use crate::geometry::{Bodies, Domain, Rounded};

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
    pub targets: Columns<'a, T, COLUMNS>,
    pub target_slots: Range<usize>,
    /// The largest half-width of any target, per axis.
    pub target_half: [f64; 3],
    pub scope: Scope,
    pub domain: &'a Domain,
    pub tolerance: Tolerance<T>,
    /// How far apart two bodies can seem and still pair.
    pub pad: f64,
}

/// One periodic image of a querier.
struct Image {
    id: u32,
    body: Rounded,
    /// How far beyond `body.min` and `body.max` the centre of a partner can lie.
    reach: [f64; 3],
    /// The targets that it may pair with.
    slots: Range<u32>,
}

impl<T: Real, const COLUMNS: usize> Traversal<'_, T, COLUMNS> {
    /// The traversal for [`Scope::Neighbours`]: five runs per body, at fixed offsets from its bucket.
    #[inline(always)]
    pub fn neighbours<S: Simd>(
        &self,
        simd: S,
        target: &Sorted<T, COLUMNS>,
        grid: &Grid,
        hits: &mut Hits,
    ) -> Result<()> {
        let cells = &grid.cells;
        let first_bucket = grid.first_bucket as u32;
        let table = &target.table[grid.first_bucket..][..cells.buckets + 1];
        let buckets = cells.buckets as u32;
        let others = cells.half_neighbourhood().into_iter();
        let others = others.map(|offset| (offset as u32, cells.row_width() as u32, false));
        let rows: Vec<_> = [(0, 2, true)].into_iter().chain(others).collect();
        let mut runs = Runs::new();
        let batches = target.keys[self.slots.clone()].chunks(MAX_RUNS);
        for (first, keys) in (self.slots.start as u32..).step_by(MAX_RUNS).zip(batches) {
            hits.progress.queriers += keys.len();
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
                if hits.is_given_up() {
                    return Ok(());
                }
            }
        }
        hits.flush(simd)
    }

    #[inline(always)]
    fn finish<S: Simd>(&self, simd: S, runs: &mut Runs, hits: &mut Hits) -> Result<()> {
        while !runs.is_empty() {
            runs.advance(simd, [&self.queriers, &self.targets], self.tolerance, hits);
            if hits.is_full() {
                hits.flush(simd)?;
                if hits.is_given_up() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The traversal for every other scope: the cells within reach of each image of each body.
    #[inline(always)]
    pub fn through_cells<S: Simd>(
        &self,
        simd: S,
        target: &Sorted<T, COLUMNS>,
        grid: &Grid,
        hits: &mut Hits,
    ) -> Result<()> {
        let table = &target.table[grid.first_bucket..][..grid.cells.buckets + 1];
        self.each_image(
            simd,
            hits,
            #[inline(always)]
            |queue, image| scan_cells(queue, grid, table, image),
        )
    }

    /// The same, with the targets in a tree. `input` gives the queriers' filters.
    #[inline(always)]
    pub fn through_tree<S: Simd>(
        &self,
        simd: S,
        tree: &Tree,
        input: Bodies,
        hits: &mut Hits,
    ) -> Result<()> {
        self.each_image(
            simd,
            hits,
            #[inline(always)]
            |queue, image| {
                let Range { start, end } = image.slots;
                let filter = input.filter(image.id as usize);
                tree.search(
                    simd,
                    &image.body,
                    filter,
                    self.pad,
                    start as usize,
                    #[inline(always)]
                    |leaf| queue.push(start.max(leaf as u32)..end.min((leaf + LANES) as u32)),
                );
            },
        )
    }

    /// Has `scan` queue the candidates of each image of each querier, and tests them.
    #[inline(always)]
    fn each_image<S: Simd>(
        &self,
        simd: S,
        hits: &mut Hits,
        scan: impl Fn(&mut Queue<S, T, COLUMNS>, &Image),
    ) -> Result<()> {
        let domain = self.domain;
        let is_periodic = self.domain.any_periodic();
        let mut shifts = Vec::new();
        let mut queue = Queue::new(simd, self.targets, self.tolerance, hits);
        let pad = self.target_half.map(|half| half + self.pad);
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
                self.target_slots.start
            };
            let slots = first..self.target_slots.end;
            queue.hits.progress.queriers += 1;
            let only_images = self.scope == Scope::Images;
            let shifts = if !is_periodic || is_interior(domain, centre, extent) {
                if only_images {
                    continue;
                }
                &[[0.0; 3]][..]
            } else if images(
                domain,
                centre,
                extent,
                only_images,
                slots.len(),
                &mut shifts,
            ) {
                &shifts[..]
            } else {
                queue.drain();
                queue.hits.add_exactly(id, &self.targets.ids[slots.clone()]);
                &[]
            };
            for shift in shifts {
                let body = Rounded {
                    min: each(|axis| min[axis] + shift[axis]),
                    max: each(|axis| max[axis] + shift[axis]),
                    radius: wide_radius,
                    is_box: false,
                };
                queue.begin_querier(id, encode(&body));
                queue.hits.progress.work += WORK_PER_QUERIER;
                let image = Image {
                    id,
                    body,
                    reach,
                    slots: slots.start as u32..slots.end as u32,
                };
                scan(&mut queue, &image);
            }
            if queue.hits.is_full() {
                queue.flush()?;
                if queue.hits.is_given_up() {
                    return Ok(());
                }
            }
        }
        queue.flush()
    }
}

/// Queues the targets whose centres may lie within the image's reach.
#[inline(always)]
fn scan_cells<S: Simd, T: Real, const COLUMNS: usize>(
    queue: &mut Queue<S, T, COLUMNS>,
    grid: &Grid,
    table: &[u32],
    image: &Image,
) {
    let Image { reach, slots, .. } = image;
    let Rounded { min, max, .. } = image.body;
    // The last term covers the rounding of these sums and of the target's centres.
    let low = each(|axis| min[axis] - reach[axis] - 1e-15 * min[axis].abs());
    let high = each(|axis| max[axis] + reach[axis] + 1e-15 * max[axis].abs());
    // A position beyond the grid belongs to a cell at its edge, which there is no need to scan.
    let centres = &grid.centres;
    let beyond = each(|axis| (low[axis] > centres[axis].max) | (high[axis] < centres[axis].min));
    if beyond[0] | beyond[1] | beyond[2] {
        return;
    }
    let cells = &grid.cells;
    let first = each(|axis| cells.at(axis, low[axis]));
    let last = each(|axis| cells.at(axis, high[axis]));
    let [along_x, along_y, along_z] = each(|axis| (last[axis] - first[axis] + 1) as f64);
    let too_many_rows = along_y * along_z * LANES as f64 > slots.len() as f64;
    let laps_table = cells.is_hashed && 2.0 * along_x * along_y * along_z > cells.buckets as f64;
    if too_many_rows || laps_table {
        return queue.push(slots.clone());
    }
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

/// `array::from_fn` for three axes, in a form that is always inlined.
#[inline(always)]
fn each<U>(value: impl Fn(usize) -> U) -> [U; 3] {
    [value(0), value(1), value(2)]
}

#[inline(always)]
fn widen<T: Real>(values: [T; 3]) -> [f64; 3] {
    each(|axis| values[axis].into())
}
