//! The pairs of a scene that changes a little in each frame.
//!
//! Each body has a fat box in a tree (`index::FatIndex`), and the `cache` keeps the *candidates*:
//! the pairs whose fat boxes touch. A body that moves within its fat box costs only a test of its
//! candidates. One that leaves it needs new candidates, from the tree, or from a `batch` search if
//! many do. `bodies` has the edits, `update` turns them into events, and `queries` has the rest.

mod batch;
mod bodies;
mod cache;
mod queries;
mod update;

pub use bodies::BroadPhase;
