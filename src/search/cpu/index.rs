//! A set of bodies sorted by class and cell.

use std::array::from_fn;

use super::classes::Classifier;
use super::keys::{self, Scratch};
use super::plan::{Grid, plan};
use super::runs::Columns;
use super::sort::{self, Output};
use super::source::Source;
use super::storage::{LANES, Real, reuse, view};
use crate::stopwatch::Stopwatch;

#[derive(Default)]
pub struct Index {
    pub grids: Vec<Grid>,
    len: usize,
    buckets: usize,
    columns: Vec<u64>,
    ids: Vec<u64>,
    keys: Vec<u64>,
    table: Vec<u64>,
}

/// An index's arrays. Those per body run [`LANES`] past the last, so any slot starts a full load.
#[derive(Clone, Copy)]
pub struct Sorted<'a, T, const COLUMNS: usize> {
    pub bodies: Columns<'a, T, COLUMNS>,
    /// Each body's bucket.
    pub keys: &'a [u32],
    /// Each bucket's first slot, and then the number of bodies.
    pub table: &'a [u32],
}

impl Index {
    pub fn build<T: Real, const COLUMNS: usize>(
        &mut self,
        source: &Source,
        scratch: &mut Scratch,
        watch: &mut Stopwatch,
    ) {
        let (classifier, classes) = Classifier::new(source);
        self.grids = plan(source, &classifier, &classes);
        self.len = source.bodies.len();
        self.buckets = self.grids.iter().map(|grid| grid.cells.buckets).sum();
        watch.lap("plan");

        let blocks = keys::assign::<T, COLUMNS>(source, &classifier, &self.grids, scratch);
        watch.lap("keys");

        let len = self.len;
        let stride = self.stride();
        let mut columns = reuse::<T>(&mut self.columns, COLUMNS * stride).chunks_mut(stride);
        let table = reuse(&mut self.table, self.buckets + 1);
        table[self.buckets] = len as u32;
        let output = Output {
            columns: from_fn(|_| columns.next().unwrap_or_default()),
            ids: reuse(&mut self.ids, len + LANES),
            keys: reuse(&mut self.keys, len + LANES),
            table: &mut table[..self.buckets],
        };
        sort::sort(&blocks, output);
        watch.lap("sort");
    }

    /// `T` and `COLUMNS` must be those it was built with.
    #[inline(always)]
    pub fn sorted<T: Real, const COLUMNS: usize>(&self) -> Sorted<'_, T, COLUMNS> {
        let padded = self.len + LANES;
        let stride = self.stride();
        let columns = view::<T>(&self.columns, COLUMNS * stride);
        Sorted {
            bodies: Columns {
                values: from_fn(|column| &columns[column * stride..][..padded]),
                ids: view(&self.ids, padded),
            },
            keys: view(&self.keys, padded),
            table: view(&self.table, self.buckets + 1),
        }
    }

    pub fn bytes(&self) -> usize {
        8 * (self.columns.len() + self.ids.len() + self.keys.len() + self.table.len())
    }

    /// An odd number of cache lines, so that the columns do not compete for one cache set.
    fn stride(&self) -> usize {
        16 * ((self.len + LANES).div_ceil(16) | 1)
    }
}
