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
mod queue;
mod runs;
mod sort;
mod storage;
#[cfg(test)]
mod tests;
mod tile;

use fearless_simd::Level;

use crate::Result;
use crate::pairs::Sink;
use crate::search::{Search, Settings};
use crate::stopwatch::Stopwatch;
use bounds::Bounds;
use index::{Index, Source};
use storage::{Real, Storage};

pub(crate) struct CpuGrid {
    level: Level,
    first: Index,
    second: Index,
    scratch: keys::Scratch,
    /// What `second` was built from, if that was a static set.
    kept: Option<Kept>,
}

#[derive(Clone, Copy)]
struct Kept {
    identity: u64,
    settings: Settings,
    bounds: Bounds,
    storage: Storage,
}

impl Default for CpuGrid {
    fn default() -> Self {
        Self {
            level: Level::new(),
            first: Index::default(),
            second: Index::default(),
            scratch: keys::Scratch::default(),
            kept: None,
        }
    }
}

impl CpuGrid {
    pub fn find(&mut self, search: &Search, sink: &Sink, watch: &mut Stopwatch) -> Result<()> {
        let settings = search.settings;
        let identity = search.against.and_then(|set| set.identity);
        let is_current =
            |kept: &Kept| Some(kept.identity) == identity && kept.settings == *settings;
        let kept = self.kept.filter(is_current);
        let measure = |bodies| Bounds::measure(self.level, bodies);
        let first = measure(search.bodies);
        let second = kept
            .map(|kept| kept.bounds)
            .or_else(|| search.against.map(measure));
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
        // The slack may differ: between sets it widens each query, and cells need not fit it.
        let is_built = kept.is_some_and(|kept| kept.storage.layout() == storage.layout());
        if let Some(bounds) = second {
            let settings = *settings;
            self.kept = identity.map(|identity| Kept {
                identity,
                settings,
                bounds,
                storage,
            });
        }
        let second = second
            .filter(|_| !is_built)
            .map(|bounds| source(search.second(), bounds));
        let run = match storage.layout() {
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
        let indexes = (&self.first, search.against.map(|_| &self.second));
        jobs::run::<T, COLUMNS>(self.level, indexes, search, first.slack, sink)?;
        watch.lap("pairs");
        Ok(())
    }
}
