//! The shape queries against parry, exact arithmetic and dense sampling.

mod bounds;
mod common;
mod contacts;
mod exact;
mod impacts;
mod planar;
mod sets;
mod slivers;
