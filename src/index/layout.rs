//! What every structure does with bounds, and the choice among them.

use super::Structure;
use super::bounds::{Bounds, Entry};
use super::chart::Chart;
use super::grid::Grid;
use super::naive::Naive;
use super::orthtree::Orthtree;
use super::sweep::Sweep;
use super::tree::Tree;

/// Is told what a search looks at. The calls that only count compile to nothing when unused.
pub(super) trait Probe {
    const COUNTS: bool = false;

    /// A body whose bounds meet the probe's.
    fn candidate(&mut self, slot: u32);

    /// A body whose bounds were tested, and do not.
    #[inline(always)]
    fn miss(&mut self, _slot: u32) {}

    #[inline(always)]
    fn node(&mut self) {}

    #[inline(always)]
    fn test(&mut self, entry: &Entry, bounds: &Bounds) {
        match entry.bounds.meets(bounds) {
            true => self.candidate(entry.slot),
            false => self.miss(entry.slot),
        }
    }
}

/// Edits name entries as they were given, and slots are dense.
pub(super) trait Layout {
    fn insert(&mut self, entry: Entry);

    fn remove(&mut self, entry: Entry);

    fn shift(&mut self, entry: Entry, bounds: Bounds) {
        self.remove(entry);
        self.insert(Entry { bounds, ..entry });
    }

    /// Gives every body the bounds of its slot.
    fn shift_all(&mut self, bounds: &[Bounds]) {
        for entry in self.entries() {
            self.shift(entry, bounds[entry.slot as usize]);
        }
    }

    /// Shows the probe each body that meets `bounds`, once.
    fn search(&self, bounds: &Bounds, probe: &mut impl Probe);

    /// In an order that keeps neighbours together, if it knows one.
    fn entries(&self) -> Vec<Entry>;

    /// Whether the bodies have outgrown the choices that it made for the first ones.
    fn is_stale(&self) -> bool {
        false
    }

    /// Each node or cell, with its depth.
    fn for_each_node(&self, _visit: &mut dyn FnMut(Bounds, u32)) {}

    /// The levels and the number of nodes.
    fn size(&self) -> (u32, usize) {
        let (mut levels, mut nodes) = (0, 0);
        self.for_each_node(&mut |_, depth| (levels, nodes) = (levels.max(depth + 1), nodes + 1));
        (levels, nodes)
    }

    fn bytes(&self) -> usize;

    /// Panics if an invariant is broken.
    #[cfg(test)]
    fn check(&self) {}
}

pub(super) enum Any {
    Naive(Naive),
    Sweep(Sweep),
    Tree(Tree),
    Orthtree(Orthtree),
    Grid(Grid),
}

/// Evaluates `$body` with `$name` bound to the structure, so that a search is compiled for each.
macro_rules! with_layout {
    ($any:expr, $name:ident => $body:expr) => {
        match $any {
            $crate::index::layout::Any::Naive($name) => $body,
            $crate::index::layout::Any::Sweep($name) => $body,
            $crate::index::layout::Any::Tree($name) => $body,
            $crate::index::layout::Any::Orthtree($name) => $body,
            $crate::index::layout::Any::Grid($name) => $body,
        }
    };
}
pub(super) use with_layout;

impl Any {
    pub fn new(structure: Structure, chart: &Chart, entries: Vec<Entry>) -> Self {
        let dim = chart.domain.dim();
        match structure {
            Structure::Naive => Self::Naive(Naive::new(entries)),
            Structure::Sweep => Self::Sweep(Sweep::new(entries)),
            Structure::Tree(build) => Self::Tree(Tree::new(build, entries)),
            Structure::Orthtree {
                max_depth,
                subdivision,
            } => Self::Orthtree(Orthtree::new(dim, max_depth, subdivision, entries)),
            Structure::Grid { cell_size } => {
                let cell_size = cell_size.map(|sizes| sizes.map(|size| size * chart.scale));
                Self::Grid(Grid::new(dim, cell_size, entries))
            }
        }
    }
}

/// Sets a slot's value in a list that grows to hold it.
pub(super) fn set_at<T: Copy>(list: &mut Vec<T>, slot: u32, value: T, vacant: T) {
    if list.len() <= slot as usize {
        list.resize(slot as usize + 1, vacant);
    }
    list[slot as usize] = value;
}

/// Takes one item out of a list whose order does not matter.
pub(super) fn discard<T>(list: &mut Vec<T>, is_it: impl Fn(&T) -> bool) {
    if let Some(place) = list.iter().position(is_it) {
        list.swap_remove(place);
    }
}

pub(super) fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
