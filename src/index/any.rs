//! The choice among the structures, made at run time.

use super::bounds::Entry;
use super::grid::Grid;
use super::local_frame::LocalFrame;
use super::naive::Naive;
use super::orthtree::Orthtree;
use super::structure::Structure;
use super::sweep::Sweep;
use super::tree::Tree;

/// One of the structures. It is an enum because `search` is generic, which rules out `dyn`.
pub(super) enum AnyStructure {
    Naive(Naive),
    Sweep(Sweep),
    Tree(Tree),
    Orthtree(Orthtree),
    Grid(Grid),
}

/// Evaluates `$body` with `$name` bound to the structure, so that a search is compiled for each.
macro_rules! with_structure {
    ($any:expr, $name:ident => $body:expr) => {
        match $any {
            $crate::index::any::AnyStructure::Naive($name) => $body,
            $crate::index::any::AnyStructure::Sweep($name) => $body,
            $crate::index::any::AnyStructure::Tree($name) => $body,
            $crate::index::any::AnyStructure::Orthtree($name) => $body,
            $crate::index::any::AnyStructure::Grid($name) => $body,
        }
    };
}
pub(super) use with_structure;

impl AnyStructure {
    pub fn new(structure: Structure, frame: &LocalFrame, entries: Vec<Entry>) -> Self {
        let dim = frame.domain.dim();
        match structure {
            Structure::Naive => Self::Naive(Naive::new(entries)),
            Structure::Sweep => Self::Sweep(Sweep::new(entries)),
            Structure::Tree(build) => Self::Tree(Tree::new(build, entries)),
            Structure::Orthtree {
                max_depth,
                subdivision,
            } => Self::Orthtree(Orthtree::new(dim, max_depth, subdivision, entries)),
            Structure::Grid { cell_size } => {
                let cell_size = cell_size.map(|sizes| sizes.map(|size| size * frame.scale));
                Self::Grid(Grid::new(dim, cell_size, entries))
            }
        }
    }
}
