//! The list that a search returns, and what is made from it.
//!
//! A search's threads fill a `list` through a `sink`. From the list come each body's `neighbours` (or
//! for a solver, `rows`), the `clusters` of touching bodies, and the events of a `tracker`.
//! `images` warns when a list is likely to be mistaken for one with every periodic image.

mod clusters;
mod images;
mod list;
mod neighbours;
mod rows;
mod sink;
mod tracker;

pub use clusters::Clusters;
pub(crate) use images::{half_period, largest_radii, warn_of_images};
pub(crate) use list::{Origin, sort_pairs};
pub use list::{Pair, PairList};
pub use neighbours::NeighbourLists;
pub(crate) use rows::Rows;
pub use sink::DEFAULT_MAX_PAIRS;
pub(crate) use sink::Sink;
pub use tracker::PairTracker;
