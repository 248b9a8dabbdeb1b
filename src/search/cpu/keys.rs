//! Gives each body its key, and does the sort's first pass while the body is still in cache.
//!
//! The keys' top bits name a *block*, small enough to sort in cache. Each chunk of the input is
//! ordered by block where it lies, so threads share nothing.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*, u8x64};

use super::batch::{BATCH_ROWS, Batch, chunks};
use super::classes::Classifier;
use super::plan::Grid;
use super::source::Source;
use super::storage::{Real, encode, reuse};
use crate::parallel;

const BODIES_PER_BLOCK: usize = 6_000;
const MAX_BLOCKS: usize = 1024;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Record<T, const COLUMNS: usize> {
    pub values: [T; COLUMNS],
    pub id: u32,
    pub key: u32,
}

// SAFETY: `repr(C)` with `Pod` fields. `T` is f32 or f64, which leaves no padding around two u32.
unsafe impl<T: Real, const COLUMNS: usize> Zeroable for Record<T, COLUMNS> {}
unsafe impl<T: Real, const COLUMNS: usize> Pod for Record<T, COLUMNS> {}

#[derive(Default)]
pub struct Scratch {
    records: Vec<u64>,
    starts: Vec<u64>,
}

impl Scratch {
    pub fn bytes(&self) -> usize {
        8 * (self.records.len() + self.starts.len())
    }
}

pub struct Blocks<'a, T, const COLUMNS: usize> {
    pub records: &'a [Record<T, COLUMNS>],
    pub count: usize,
    /// A key's block is `key >> shift`.
    pub shift: u32,
    /// Per chunk, where each block starts in `records`, and then where the chunk ends.
    starts: &'a [u32],
}

impl<T, const COLUMNS: usize> Blocks<'_, T, COLUMNS> {
    /// The stretches of `records` that make up a block, in input order.
    pub fn pieces(&self, block: usize) -> impl Iterator<Item = Range<usize>> {
        let chunks = self.starts.chunks(self.count + 1);
        chunks.map(move |starts| starts[block] as usize..starts[block + 1] as usize)
    }
}

pub fn assign<'a, T: Real, const COLUMNS: usize>(
    source: &Source,
    classifier: &Classifier,
    grids: &[Grid],
    scratch: &'a mut Scratch,
) -> Blocks<'a, T, COLUMNS> {
    let len = source.bodies.len();
    let buckets: usize = grids.iter().map(|grid| grid.cells.buckets).sum();
    let wanted = (len / BODIES_PER_BLOCK).clamp(1, MAX_BLOCKS);
    let shift = buckets.div_ceil(wanted).next_power_of_two().ilog2();
    let count = buckets.div_ceil(1 << shift);

    let chunks = chunks(len);
    let records = reuse(&mut scratch.records, len);
    let starts = reuse(&mut scratch.starts, chunks.len() * (count + 1));
    let outputs = (records.chunks_mut(chunks[0].len())).zip(starts.chunks_mut(count + 1));
    parallel::for_each_with(
        outputs.zip(chunks),
        Vec::new,
        |local, ((records, starts), range)| {
            let first = range.start as u32;
            let keyed = reuse(local, range.len());
            dispatch!(source.level, simd => key(simd, source, classifier, grids, range, keyed));
            partition(keyed, shift, records, starts);
            starts.iter_mut().for_each(|start| *start += first);
        },
    );
    Blocks {
        records,
        count,
        shift,
        starts,
    }
}

#[inline(always)]
fn key<S: Simd, T: Real, const COLUMNS: usize>(
    simd: S,
    source: &Source,
    classifier: &Classifier,
    grids: &[Grid],
    range: Range<usize>,
    records: &mut [Record<T, COLUMNS>],
) {
    let domain = &source.settings.domain;
    let wraps = source.bounds.needs_wrapping(domain);
    let largest = (0..grids.len()).max_by_key(|&class| grids[class].slots.len());
    let largest = largest.unwrap_or_default();
    let (mut batch, mut classes) = (Batch::new(), [0; BATCH_ROWS]);
    for (start, records) in range
        .clone()
        .step_by(BATCH_ROWS)
        .zip(records.chunks_mut(BATCH_ROWS))
    {
        batch.load(source.bodies, start..range.end);
        batch.flatten(domain);
        // This comes before wrapping. That rounds the corners, which could change a body's size enough
        // to put it in a bin that has no class.
        classifier.classify(&batch, &mut classes);
        if wraps {
            batch.wrap(domain);
        }
        let centres = if COLUMNS == 4 {
            &batch.min
        } else {
            &batch.centres()
        };
        // It is quickest to key every row in vectors, as if it were of the most populous class, and
        // then to key the rows of other classes again one by one.
        let mut keys = grids[largest].cells.buckets_at(centres);
        keys.iter_mut()
            .for_each(|key| *key += grids[largest].first_bucket as u32);
        if grids.len() > 1 {
            for (first, classes) in (0..).step_by(64).zip(classes.as_chunks().0) {
                let is_largest = u8x64::load_array_ref(simd, classes).simd_eq(largest as u8);
                let mut others = !is_largest.to_bitmask();
                while others != 0 {
                    let lane = others.trailing_zeros() as usize;
                    others &= others - 1;
                    let row = first + lane;
                    let grid = &grids[usize::from(classes[lane])];
                    let centre = [centres[0][row], centres[1][row], centres[2][row]];
                    keys[row] = grid.first_bucket as u32 + grid.cells.bucket_at(centre);
                }
            }
        }
        for (row, record) in (0..BATCH_ROWS).zip(records) {
            *record = Record {
                values: encode(&batch.body(row)),
                id: (start + row) as u32,
                key: keys[row],
            };
        }
    }
}

/// A counting sort of one chunk by block. It leaves in `starts` where each block begins.
fn partition<T: Real, const COLUMNS: usize>(
    from: &[Record<T, COLUMNS>],
    shift: u32,
    to: &mut [Record<T, COLUMNS>],
    starts: &mut [u32],
) {
    starts.fill(0);
    // Each cursor ends up as the start of the next block.
    let cursors = &mut starts[1..];
    from.iter()
        .for_each(|record| cursors[(record.key >> shift) as usize] += 1);
    counts_to_starts(cursors, 0);
    // The zeros are never read. Writing them in order brings `to` into the cache far sooner than the
    // scattered writes below would.
    to.fill(Record::zeroed());
    for record in from {
        let cursor = &mut cursors[(record.key >> shift) as usize];
        to[*cursor as usize] = *record;
        *cursor += 1;
    }
}

/// An exclusive prefix sum, from `start`.
pub fn counts_to_starts(counts: &mut [u32], mut start: u32) {
    for count in counts {
        start += std::mem::replace(count, start);
    }
}
