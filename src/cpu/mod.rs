//! The CPU grid: `bounds`, `classes`, `plan`, `keys`, `sort`, then `candidates` and `overlap`.
//!
//! A set is sorted into an [`Index`], with a grid per size class. A search is a list of `jobs`,
//! each of which runs some bodies of one class through the grid of another.

mod bounds;
mod candidates;
mod cells;
mod classes;
mod hits;
mod images;
mod index;
mod jobs;
mod keys;
mod overlap;
mod plan;
mod sort;
mod storage;
#[cfg(test)]
mod tests;
mod tile;

use fearless_simd::Level;

use crate::Result;
use crate::search::{Search, Sink, Stopwatch};
use bounds::Bounds;
use index::{Index, Source};
use storage::{Real, Storage};

pub(crate) struct CpuGrid {
    level: Level,
    first: Index,
    second: Index,
    scratch: keys::Scratch,
}

impl Default for CpuGrid {
    fn default() -> Self {
        Self {
            level: Level::new(),
            first: Index::default(),
            second: Index::default(),
            scratch: keys::Scratch::default(),
        }
    }
}

impl CpuGrid {
    pub fn find(&mut self, search: &Search, sink: &Sink, watch: &mut Stopwatch) -> Result<()> {
        let settings = search.settings;
        let measure = |bodies| Bounds::measure(self.level, bodies);
        let first = measure(search.bodies);
        let second = search.against.map(measure);
        let both = second.map_or(first, |second| first.merge(second));
        if !both.is_plainly_valid(settings) {
            search.validate_bodies()?;
        }
        watch.lap("bounds");
        if search.bodies.is_empty() || search.second().is_empty() {
            return Ok(());
        }

        let storage = Storage::choose(search, &both);
        let source = |bodies, bounds| Source {
            level: self.level,
            bodies,
            bounds,
            settings,
            slack: storage.slack,
            is_alone: search.against.is_none(),
        };
        let first = source(search.bodies, first);
        let second = second.map(|bounds| source(search.second(), bounds));
        let run = match (storage.is_f32, storage.has_boxes) {
            (true, false) => Self::run::<f32, 4>,
            (true, true) => Self::run::<f32, 6>,
            (false, false) => Self::run::<f64, 4>,
            (false, true) => Self::run::<f64, 6>,
        };
        run(self, search, (first, second), sink, watch)
    }

    pub fn bytes(&self) -> usize {
        self.first.bytes() + self.second.bytes() + self.scratch.bytes()
    }

    fn run<T: Real, const COLUMNS: usize>(
        &mut self,
        search: &Search,
        (first, second): (Source, Option<Source>),
        sink: &Sink,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        self.first
            .build::<T, COLUMNS>(&first, &mut self.scratch, watch);
        if let Some(second) = &second {
            self.second
                .build::<T, COLUMNS>(second, &mut self.scratch, watch);
        }
        let indexes = (&self.first, second.is_some().then_some(&self.second));
        jobs::run::<T, COLUMNS>(self.level, indexes, search, first.slack, sink)?;
        watch.lap("pairs");
        Ok(())
    }
}
