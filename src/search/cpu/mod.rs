//! The CPU grid. Its stages have the same names as the GPU's, and `grid` runs them in order.
//!
//! | Stage | Files |
//! |---|---|
//! | bounds | `bounds` measures the input, and `storage` picks f32 or f64 for the sorted copy |
//! | plan | `classes` groups the bodies by size, and `plan` gives each class its `cells` |
//! | keys | `keys` finds each body's cell |
//! | sort | `sort` orders the bodies by cell, which completes an `index` |
//! | pairs | `jobs` shares out the work, and `pairs` finds the `runs` of sorted bodies near each body. `overlap` tests them, and `hits` turns the results into pairs |
//! | tree | `budget` notices classes on which the grid is going badly, and `fallback` finds their pairs with a `tree` |
//!
//! A `small` search skips all that, and one with `worlds` is a search for each world. `lanes` has
//! vector operations that several stages share.
//!
//! The body whose neighbours are sought is a *querier*, and those that it is tested against are
//! *targets*. A body's *slot* is its place in sorted order.

mod batch;
mod bounds;
mod budget;
mod cells;
mod classes;
mod fallback;
mod grid;
mod hits;
mod images;
mod index;
mod jobs;
mod keys;
mod lanes;
mod overlap;
mod pairs;
mod plan;
mod queue;
mod runs;
mod small;
mod sort;
mod source;
mod storage;
#[cfg(test)]
mod tests;
mod tree;
mod worlds;

pub(crate) use grid::CpuGrid;
