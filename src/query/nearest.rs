//! The nearest points of segments and triangles, degenerate ones included.

use glam::DVec3;

use super::Feature;

/// How far along a segment, from 0 to 1, its nearest point to `point` is.
#[inline]
fn share_along([from, to]: [DVec3; 2], point: DVec3) -> f64 {
    let edge = to - from;
    // With no length the quotient is NaN, which `max` ignores.
    1.0_f64.min(0.0_f64.max((point - from).dot(edge) / edge.length_squared()))
}

#[inline]
pub(crate) fn on_segment(segment: [DVec3; 2], point: DVec3) -> DVec3 {
    segment[0].lerp(segment[1], share_along(segment, point))
}

/// The nearest point, and the kind of part that it is on.
#[inline]
pub(crate) fn on_triangle([a, b, c]: [DVec3; 3], point: DVec3) -> (DVec3, Feature) {
    let (edges, normal) = ([[a, b], [b, c], [c, a]], (b - a).cross(c - a));
    let is_within = |&[from, to]: &[DVec3; 2]| (to - from).cross(point - from).dot(normal) > 0.0;
    if edges.iter().all(is_within) {
        return (point - (point - a).project_onto(normal), Feature::Face);
    }
    let [first, second, third] = edges.map(|edge| {
        let share = share_along(edge, point);
        let is_end = share == 0.0 || share == 1.0;
        let feature = if is_end {
            Feature::Vertex
        } else {
            Feature::Edge
        };
        (edge[0].lerp(edge[1], share), feature)
    });
    let nearer = |a: (DVec3, Feature), b: (DVec3, Feature)| match a.0.distance_squared(point)
        <= b.0.distance_squared(point)
    {
        true => a,
        false => b,
    };
    nearer(nearer(first, second), third)
}

/// The nearest point of each segment to the other.
#[inline]
pub(crate) fn between_segments(first: [DVec3; 2], second: [DVec3; 2]) -> [DVec3; 2] {
    let (along, across) = (first[1] - first[0], second[1] - second[0]);
    // Cross products keep their digits as the segments turn parallel, where any share will do.
    let normal = along.cross(across);
    let share = (second[0] - first[0]).cross(across).dot(normal) / normal.length_squared();
    let guess = first[0] + along * 1.0_f64.min(0.0_f64.max(share));
    let on_second = on_segment(second, guess);
    [on_segment(first, on_second), on_second]
}
