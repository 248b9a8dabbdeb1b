//! Extremes of a set of points.

use glam::DVec3;

/// The lowest and highest corners of the axis-aligned box around the points.
pub(super) fn span(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    points.fold(empty, |(min, max), point| (min.min(point), max.max(point)))
}

/// The point with the highest score. There must be at least one point.
pub(super) fn max_by_score(points: &[DVec3], score: impl Fn(DVec3) -> f64) -> DVec3 {
    let scored = points.iter().map(|&point| (score(point), point));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(DVec3::ZERO, |(_, point)| point)
}
