//! The CPU grid as the finder sees it: its buffers, and the order of its stages.

use fearless_simd::Level;

use super::bounds::Bounds;
use super::fallback::{self, Part};
use super::index::Index;
use super::small::{self, SmallSearch};
use super::source::Source;
use super::storage::{Real, Storage};
use super::{jobs, keys, worlds};
use crate::Result;
use crate::pairs::Sink;
use crate::search::{Search, Settings};
use crate::stopwatch::Stopwatch;

pub(crate) struct CpuGrid {
    pub(super) level: Level,
    pub(super) small: SmallSearch,
    first: Index,
    second: Index,
    scratch: keys::Scratch,
    /// What `second` was built from, if that was a static set.
    kept: Option<StaticIndex>,
    /// What the last search's tree took, if it had one.
    tree_bytes: usize,
}

#[derive(Clone, Copy)]
struct StaticIndex {
    identity: u64,
    settings: Settings,
    bounds: Bounds,
    storage: Storage,
}

impl Default for CpuGrid {
    fn default() -> Self {
        Self {
            level: Level::new(),
            small: SmallSearch::default(),
            first: Index::default(),
            second: Index::default(),
            scratch: keys::Scratch::default(),
            kept: None,
            tree_bytes: 0,
        }
    }
}

impl CpuGrid {
    pub fn find(&mut self, search: &Search, sink: &Sink, watch: &mut Stopwatch) -> Result<()> {
        self.tree_bytes = 0;
        let counts = [search.bodies.len(), search.second().len()];
        if search.bodies.worlds.is_some() {
            worlds::find(self.level, search, sink)?;
        } else if small::suits_static(search)
            || small::suits(
                counts[0],
                search.against.map(|_| counts[1]),
                search.settings,
            )
        {
            self.small.pairs.clear();
            (self.small).find(self.level, search, counts.map(|count| 0..count as u32))?;
            sink.push(&self.small.pairs)?;
        } else {
            return self.find_in_cells(search, sink, watch);
        }
        watch.lap("pairs");
        Ok(())
    }

    pub(super) fn find_in_cells(
        &mut self,
        search: &Search,
        sink: &Sink,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        let settings = search.settings;
        let identity = search.against.and_then(|set| set.identity);
        let is_current =
            |kept: &StaticIndex| Some(kept.identity) == identity && kept.settings == *settings;
        let kept = self.kept.filter(is_current);
        let measure = |bodies| Bounds::measure(self.level, bodies);
        let first = measure(search.bodies);
        let second = kept
            .map(|kept| kept.bounds)
            .or_else(|| search.against.map(measure));
        let both = second.map_or(first, |second| first.merge(second));
        if !both.is_surely_valid(settings) {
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
        // A static set's index serves even if the slack has changed. In a search between two sets the
        // slack only widens each query, and the cells need not allow for it.
        let is_built = kept.is_some_and(|kept| kept.storage.layout() == storage.layout());
        if let Some(bounds) = second {
            let settings = *settings;
            self.kept = identity.map(|identity| StaticIndex {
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
        run(self, search, first, second, sink, watch)
    }

    pub fn bytes(&self) -> usize {
        let indices = self.first.bytes() + self.second.bytes();
        indices + self.scratch.bytes() + self.small.bytes() + self.tree_bytes
    }

    fn run<T: Real, const COLUMNS: usize>(
        &mut self,
        search: &Search,
        first: Source,
        second: Option<Source>,
        sink: &Sink,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        self.first
            .build::<T, COLUMNS>(&first, &mut self.scratch, watch);
        if let Some(second) = &second {
            self.second
                .build::<T, COLUMNS>(second, &mut self.scratch, watch);
        }
        let second = search.against.map(|_| &self.second);
        let slack = first.slack;
        let budget = jobs::run::<T, COLUMNS>(self.level, &self.first, second, search, slack, sink)?;
        watch.lap("pairs");

        let given_up = |index: &Index, first_class: usize| {
            let classes = (first_class..).zip(&index.grids);
            let classes = classes.filter(|&(class, _)| budget.is_given_up(class));
            Part::new::<T, COLUMNS>(index, classes.map(|(_, grid)| grid))
        };
        // Classes are given up in twos, so with two sets there is a part of each or of neither.
        if let Some(first) = given_up(&self.first, 0) {
            let second = second.and_then(|index| given_up(index, self.first.grids.len()));
            self.tree_bytes = fallback::run(self.level, first, second, search, slack, sink)?;
            watch.lap("tree");
        }
        Ok(())
    }
}
