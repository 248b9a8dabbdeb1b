//! Maps positions to cells, and cells to buckets in a table.
//!
//! A cell's hash is `a x + b y + c z` modulo 2^64, and its bucket is that hash scaled to the table's
//! length. If the bodies' bounds hold few cells, the factors are chosen to number them in order, so
//! that each has a bucket to itself. Otherwise the factors scatter the rows over the table, and empty
//! space costs no memory. Because the hash is linear, either way a row of cells along x is one run
//! of buckets, and a cell's neighbours lie at fixed offsets from it.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::ops::Range;

use super::bounds::Span;

/// Cells are this much wider than bodies, to absorb the rounding in [`cell`].
pub const CELL_PAD: f64 = 1.0 + 1.0 / 256.0;

/// 2^64 over the plastic number and its square. No small combination of the two is near zero, so
/// the rows of any compact cluster spread evenly over the table.
const ROW_STEPS: [u64; 2] = [0xC13F_A9A9_02A6_328F, 0x91E1_0DA5_C79E_7B1D];

/// Enough to keep the nine rows around a cell apart.
const MIN_HASHED_BUCKETS: usize = 128;

/// How many cells from zero have the same width.
const UNIFORM_CELLS: f64 = (1_u64 << 42) as f64;

/// Rounds to the nearest integer by adding a number so large that no fraction is left. Unlike
/// `f64::round`, that vectorises on any processor.
#[inline(always)]
fn nearest(t: f64) -> i64 {
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    (t + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64
}

/// The cell at `t` cell widths from zero. Past 2^42, where f64 can no longer place a body within
/// a cell, cells widen with the spacing of the floats. It never decreases as `t` grows.
#[inline(always)]
pub fn cell(t: f64) -> i64 {
    if t.abs() < UNIFORM_CELLS {
        return nearest(t);
    }
    std::hint::cold_path();
    let away = (1 << 42) + ((t.abs().to_bits() - UNIFORM_CELLS.to_bits()) >> 10) as i64;
    if t < 0.0 { -away } else { away }
}

#[derive(Clone, Copy, Debug)]
pub struct Cells {
    /// Cells per unit length.
    pub inverse: [f64; 3],
    /// The lowest and highest cells in use. Centres beyond them go to the nearest.
    pub first: [i64; 3],
    pub last: [i64; 3],
    pub is_hashed: bool,
    pub buckets: usize,
    /// The factors of the hash, and the hash of the lowest cell.
    steps: [u64; 3],
    origin: u64,
}

impl Cells {
    /// Numbers the cells in order if that takes at most three buckets per body.
    pub fn new(size: [f64; 3], centres: &[Span; 3], bodies: usize) -> Self {
        let inverse = size.map(f64::recip);
        let first: [i64; 3] = from_fn(|axis| cell(centres[axis].min * inverse[axis]));
        let last: [i64; 3] = from_fn(|axis| cell(centres[axis].max * inverse[axis]));
        // Each axis gets an empty cell at its end. Otherwise the neighbour of a row's last cell would
        // be the first cell of the next row.
        let counts: [u64; 3] = from_fn(|axis| match (last[axis] - first[axis]) as u64 {
            0 if axis > 0 => 1,
            span => span + 2,
        });
        let total = counts.into_iter().fold(1, u64::saturating_mul);
        let is_hashed = total > 3 * bodies as u64 + 32;
        let buckets = if is_hashed {
            2 * bodies + MIN_HASHED_BUCKETS
        } else {
            total as usize
        };
        let bucket = u64::MAX / buckets as u64 + 1;
        let steps = match is_hashed {
            // A step along x is a little under one bucket. If it were exactly one, a lattice with a
            // regular spacing could use only some of the buckets.
            true => [
                (bucket as f64 * 0.985_171_431) as u64 | 1,
                ROW_STEPS[0],
                ROW_STEPS[1],
            ],
            false => {
                [1, counts[0], counts[0] * counts[1]].map(|stride| stride.wrapping_mul(bucket))
            }
        };
        let mut cells = Self {
            inverse,
            first,
            last,
            is_hashed,
            buckets,
            steps,
            origin: 0,
        };
        cells.origin = cells.hash(first);
        cells
    }

    /// The cell that holds `position` on `axis`, or the nearest in use.
    #[inline(always)]
    pub fn at(&self, axis: usize, position: f64) -> i64 {
        cell(position * self.inverse[axis])
            .max(self.first[axis])
            .min(self.last[axis])
    }

    #[inline(always)]
    pub fn bucket(&self, cell: [i64; 3]) -> usize {
        self.scale(self.hash(cell).wrapping_sub(self.origin))
    }

    #[inline(always)]
    pub fn bucket_at(&self, [x, y, z]: [f64; 3]) -> u32 {
        self.bucket([self.at(0, x), self.at(1, y), self.at(2, z)]) as u32
    }

    /// [`Self::bucket_at`] for each row, in a form that vectorises.
    #[inline(always)]
    pub fn buckets_at<const ROWS: usize>(&self, centres: &[[f64; ROWS]; 3]) -> [u32; ROWS] {
        let mut buckets = [0; ROWS];
        let (first, last) = (self.first.map(|c| c as f64), self.last.map(|c| c as f64));
        if (0..3).any(|axis| last[axis].max(-first[axis]) >= UNIFORM_CELLS) {
            for (row, bucket) in buckets.iter_mut().enumerate() {
                *bucket = self.bucket_at([centres[0][row], centres[1][row], centres[2][row]]);
            }
            return buckets;
        }
        let count = u64::from(self.buckets as u32);
        for (row, bucket) in buckets.iter_mut().enumerate() {
            let at = |axis: usize| {
                let t = centres[axis][row] * self.inverse[axis];
                let t = if t > first[axis] { t } else { first[axis] };
                nearest(if t < last[axis] { t } else { last[axis] })
            };
            let hash = self.hash([at(0), at(1), at(2)]).wrapping_sub(self.origin);
            // The same as `scale`, but from 32-bit products, which vector units have.
            let low = (hash & u64::from(u32::MAX)) * count;
            *bucket = (((hash >> 32) * count + (low >> 32)) >> 32) as u32;
        }
        buckets
    }

    /// The buckets of each row in a block of cells. A row that wraps past the end of the table comes
    /// as a range whose end is not above its start. The rows are one flat loop, and not one for y
    /// within one for z, because the processor often mispredicts the end of a short loop.
    #[inline(always)]
    pub fn rows(&self, first: [i64; 3], last: [i64; 3]) -> impl Iterator<Item = Range<usize>> {
        let span = |axis: usize| (last[axis] - first[axis]) as u64;
        let across = span(0).wrapping_mul(self.steps[0]);
        let top = span(1);
        let next_layer = self.steps[2].wrapping_sub(top.wrapping_mul(self.steps[1]));
        let mut hash = self.hash(first).wrapping_sub(self.origin);
        let mut y = 0;
        (0..(top + 1) * (span(2) + 1)).map(move |_| {
            let row = self.scale(hash)..self.scale(hash.wrapping_add(across)) + 1;
            let step = select_unpredictable(y == top, next_layer, self.steps[1]);
            (hash, y) = (
                hash.wrapping_add(step),
                select_unpredictable(y == top, 0, y + 1),
            );
            row
        })
    }

    /// How many buckets a run of three cells may span.
    pub fn row_width(&self) -> usize {
        3 + usize::from(self.is_hashed)
    }

    /// Four of the eight rows around a cell, each as the offset from the cell's bucket to the row's
    /// first. The other four need no visit, since their bodies find these pairs from the other side.
    pub fn half_neighbourhood(&self) -> Vec<usize> {
        let has_depth = |axis: usize, step: i64| step == 0 || self.last[axis] > self.first[axis];
        let rows = [[1, 0], [-1, 1], [0, 1], [1, 1]].into_iter();
        let rows = rows.filter(|&[y, z]| has_depth(1, y) && has_depth(2, z));
        rows.map(|[y, z]| self.scale(self.hash([-1, y, z])))
            .collect()
    }

    #[inline(always)]
    fn hash(&self, cell: [i64; 3]) -> u64 {
        let term = |axis: usize| (cell[axis] as u64).wrapping_mul(self.steps[axis]);
        term(0).wrapping_add(term(1)).wrapping_add(term(2))
    }

    #[inline(always)]
    fn scale(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.buckets as u128) >> 64) as usize
    }
}
