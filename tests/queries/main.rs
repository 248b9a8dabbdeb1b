//! The shape queries against parry, exact arithmetic and dense sampling.

mod bounds;
mod common;
