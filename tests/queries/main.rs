//! The shape queries against parry, exact arithmetic and dense sampling.

mod bounds;
mod common;
mod contacts;
mod impacts;
mod planar;
mod sets;
