//! The nearest points of segments and triangles, degenerate ones included.
//!
//! Whatever the shape, the distance between the points is right to a few roundings of the
//! coordinates.

use glam::DVec3;

use super::feature::Feature;
use super::vectors::{normal_to, rescaled};

/// The parameter, from 0 to 1, of the segment's nearest point to `point`.
#[inline]
fn fraction_along([from, to]: [DVec3; 2], point: DVec3) -> f64 {
    let edge = to - from;
    // For a segment of no length the quotient is NaN, which `max` ignores.
    1.0_f64.min(0.0_f64.max((point - from).dot(edge) / edge.length_squared()))
}

#[inline]
pub(crate) fn on_segment(segment: [DVec3; 2], point: DVec3) -> DVec3 {
    segment[0].lerp(segment[1], fraction_along(segment, point))
}

/// The nearest point of an edge, and the feature that it is on.
#[inline(always)]
fn on_edge(edge: [DVec3; 2], point: DVec3) -> (DVec3, Feature) {
    let fraction = fraction_along(edge, point);
    let is_end = fraction == 0.0 || fraction == 1.0;
    let feature = if is_end {
        Feature::Vertex
    } else {
        Feature::Edge
    };
    (edge[0].lerp(edge[1], fraction), feature)
}

/// The nearest point of a triangle, and the feature that it is on.
#[inline(always)]
pub(crate) fn on_triangle([a, b, c]: [DVec3; 3], point: DVec3) -> (DVec3, Feature) {
    let edges = [[a, b], [b, c], [c, a]];
    let normal = normal_to(b - a, c - a);
    let is_within = |&[from, to]: &[DVec3; 2]| (to - from).cross(point - from).dot(normal) > 0.0;
    if edges.iter().all(is_within) && is_beside_longest(edges, point) {
        return (point - (point - a).project_onto(normal), Feature::Face);
    }
    let first = on_edge([a, b], point);
    let second = on_edge([b, c], point);
    let third = on_edge([c, a], point);
    let nearer = |a: (DVec3, Feature), b: (DVec3, Feature)| match a.0.distance_squared(point)
        <= b.0.distance_squared(point)
    {
        true => a,
        false => b,
    };
    nearer(nearer(first, second), third)
}

/// Whether a point lies between the ends of a triangle's longest edge, as all of the face does.
/// Past a needle's tip, two edges are so close that rounding can put a point inside both.
#[inline]
fn is_beside_longest(edges: [[DVec3; 2]; 3], point: DVec3) -> bool {
    let lengths = DVec3::from(edges.map(|[from, to]| from.distance_squared(to)));
    let [from, to] = edges[lengths.max_position()];
    (point - from).dot(to - from) > 0.0 && (point - to).dot(to - from) < 0.0
}

/// The nearest point of each segment to the other.
#[inline]
pub(crate) fn between_segments(first: [DVec3; 2], second: [DVec3; 2]) -> [DVec3; 2] {
    let along = first[1] - first[0];
    let across = second[1] - second[0];
    // Cross products stay accurate as the segments become parallel. When they are exactly so, any
    // starting guess gives the right distance.
    let normal = along.cross(across);
    let direction = rescaled(normal);
    let fraction = (second[0] - first[0]).cross(across).dot(direction) / normal.dot(direction);
    let guess = first[0] + along * 1.0_f64.min(0.0_f64.max(fraction));
    let on_second = on_segment(second, guess);
    [on_segment(first, on_second), on_second]
}
