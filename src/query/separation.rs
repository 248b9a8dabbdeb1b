//! The plane that best separates a flat convex polygon from the origin.
//!
//! Its normal points at the polygon's nearest point. But when the polygon is very close, the
//! direction of that point is mostly rounding error. The normals of the face and of the edges do
//! not suffer from that, so each of them is tried.

use glam::DVec3;

use super::vectors::{direction_of, normal_to, rescaled};

/// How far the polygon lies beyond the origin along a unit vector. It is at most their distance.
#[inline(always)]
pub(super) fn gap_along<const N: usize>(polygon: [DVec3; N], direction: DVec3) -> f64 {
    let heights = polygon.iter().map(|corner| corner.dot(direction));
    heights.fold(f64::INFINITY, f64::min)
}

/// The unit vector with the widest [gap](gap_along), for a triangle or a parallelogram whose
/// corners are in order. The polygon may have no area, and may contain the origin. In a tie, the
/// face's normal wins.
#[cold]
pub(super) fn separating_direction<const N: usize>(polygon: [DVec3; N]) -> DVec3 {
    let face = normal_to(polygon[2] - polygon[0], polygon[1] - polygon[0]);
    let edges = (0..N).map(|index| {
        let edge = polygon[(index + 1) % N] - polygon[index];
        match normal_to(polygon[index], edge).try_normalize() {
            Some(sideways) => normal_to(edge, sideways),
            // The edge's line passes through the origin, so every perpendicular is as good.
            None => rescaled(edge).any_orthogonal_vector(),
        }
    });
    let candidates = [face, -face].into_iter().chain(edges).chain(polygon);
    candidates
        .filter_map(direction_of)
        .map(|direction| (gap_along(polygon, direction), direction))
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map_or(DVec3::Z, |(_, direction)| direction)
}
