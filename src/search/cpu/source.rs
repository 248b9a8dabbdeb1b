//! What the stages that build an index are given.

use fearless_simd::Level;

use super::bounds::Bounds;
use crate::geometry::{Bodies, REACH_PAD};
use crate::search::Settings;

/// A valid, non-empty set, and what is known of it.
pub struct Source<'a> {
    pub level: Level,
    pub bodies: Bodies<'a>,
    pub bounds: Bounds,
    pub settings: &'a Settings,
    /// The most that wrapping and rounding can change the gap between two bodies.
    pub slack: f64,
    /// Whether the search is within this set.
    pub is_alone: bool,
}

impl Source<'_> {
    /// The largest gap between two stored bodies that may yet be a pair.
    pub fn pad(&self) -> f64 {
        self.settings.margin + self.slack + REACH_PAD
    }
}
