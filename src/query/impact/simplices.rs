//! Points, edges and triangles whose corners each move in a straight line.

use glam::DVec3;

use super::advancement::{MIN_RELATIVE_TOLERANCE, advance};
use crate::query::feature::Feature;
use crate::query::nearest::{between_segments, on_triangle};
use crate::query::separation::{gap_along, separating_direction};
use crate::query::shapes::{Segment, Triangle};
use crate::query::vectors::{normal_to, unit_scale};

/// The gap along the line between the nearest points should equal their distance. If it is below
/// this fraction, rounding has turned that line, and a better direction is sought.
const MIN_GAP_FRACTION: f64 = 0.99;

/// When a point first touches a triangle, as a fraction of the motion from 0 to 1. The point moves
/// along `path`, while each corner moves from `triangle[0]` to `triangle[1]`.
///
/// It never misses, and is never late. It may be early, or report a near miss, but the shapes are
/// then within `tolerance` of each other, unless they graze for some 100,000 advances.
pub fn impact_point_triangle(
    path: &Segment,
    triangle: &[Triangle; 2],
    tolerance: f64,
) -> Option<f64> {
    let poses = [0, 1].map(|end| {
        let [a, b, c] = triangle[end].0;
        [path.0[end], a, b, c]
    });
    first_touch(
        poses,
        tolerance,
        |[point, a, b, c]| on_triangle([a, b, c], point).0 - point,
        |[point, a, b, c]| [a - point, b - point, c - point],
    )
}

/// When two edges first touch, as a fraction of the motion from 0 to 1. Each is given at the start
/// and at the end. `tolerance` is as for [`impact_point_triangle`].
pub fn impact_edge_edge(
    first: &[Segment; 2],
    second: &[Segment; 2],
    tolerance: f64,
) -> Option<f64> {
    let poses = [0, 1].map(|end| {
        let [a, b] = first[end].0;
        let [c, d] = second[end].0;
        [a, b, c, d]
    });
    first_touch(
        poses,
        tolerance,
        |[a, b, c, d]| {
            let [near, far] = between_segments([a, b], [c, d]);
            far - near
        },
        |[a, b, c, d]| [c - a, d - a, d - b, c - b],
    )
}

/// When two triangles first touch, as for [`impact_edge_edge`]. Unless they start crossed, that is
/// when a corner meets a face or an edge meets an edge.
pub(crate) fn impact_triangle_triangle(
    first: [[DVec3; 3]; 2],
    second: [[DVec3; 3]; 2],
    tolerance: f64,
) -> Option<f64> {
    // Where rounding hides a crossing from `pierces`, a corner or an edge is within this tolerance.
    let size = largest_coordinate([first, second].as_flattened().as_flattened());
    let tolerance = tolerance.max(MIN_RELATIVE_TOLERANCE * size);
    let edge = |corners: [DVec3; 3], side: usize| [corners[side], corners[(side + 1) % 3]];
    let [one, other] = [first[0], second[0]].map(|pose| pose.map(|at| at * unit_scale(size)));
    if (0..3).any(|side| pierces(edge(one, side), other) || pierces(edge(other, side), one)) {
        return Some(0.0);
    }
    let corner_times = (0..6).filter_map(|index| {
        let [corners, face] = [[first, second], [second, first]][index / 3];
        let path = Segment(corners.map(|pose| pose[index % 3]));
        impact_point_triangle(&path, &face.map(Triangle), tolerance)
    });
    let edge_times = (0..9).filter_map(|index| {
        let one = first.map(|pose| Segment(edge(pose, index / 3)));
        let other = second.map(|pose| Segment(edge(pose, index % 3)));
        impact_edge_edge(&one, &other, tolerance)
    });
    corner_times.chain(edge_times).reduce(f64::min)
}

/// Whether a segment's ends are on opposite sides of a triangle, and it crosses within the face.
fn pierces([from, to]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    let normal = normal_to(b - a, c - a);
    let start = normal.dot(from - a);
    let end = normal.dot(to - a);
    start.min(end) < 0.0
        && start.max(end) > 0.0
        && on_triangle([a, b, c], from.lerp(to, start / (start - end))).1 == Feature::Face
}

#[inline(always)]
fn largest_coordinate(points: &[DVec3]) -> f64 {
    let largest = |so_far: DVec3, point: &DVec3| so_far.max(point.abs());
    points.iter().fold(DVec3::ZERO, largest).max_element()
}

/// Conservative advancement for two shapes that have four corners between them.
///
/// `shortest_way` gives the vector between the shapes' nearest points. `differences` gives the
/// vectors from each corner of the first shape to each corner of the second. These outline a flat
/// polygon, the Minkowski difference, which contains the origin when the shapes touch.
///
/// Each step lasts while one plane keeps every corner of that polygon away from the origin. This is
/// safe for any plane, so an error in the nearest points can shorten a step but never skip an
/// impact.
#[inline(always)]
fn first_touch<const N: usize>(
    poses: [[DVec3; 4]; 2],
    tolerance: f64,
    shortest_way: impl Fn([DVec3; 4]) -> DVec3,
    differences: impl Fn([DVec3; 4]) -> [DVec3; N],
) -> Option<f64> {
    let size = largest_coordinate(poses.as_flattened());
    let scale = unit_scale(size);
    let tolerance = (tolerance * scale).max(MIN_RELATIVE_TOLERANCE * (size * scale));
    let start = poses[0].map(|corner| corner * scale);
    let moves = std::array::from_fn(|corner| poses[1][corner] * scale - start[corner]);
    let velocities = differences(moves);
    advance(1.0, |time| {
        let now = std::array::from_fn(|corner| start[corner] + moves[corner] * time);
        let (mut direction, distance) = shortest_way(now).normalize_and_length();
        (distance > tolerance).then(|| {
            let polygon = differences(now);
            if gap_along(polygon, direction) < MIN_GAP_FRACTION * distance {
                direction = separating_direction(polygon);
            }
            let delays = polygon.iter().zip(&velocities).map(|(&corner, &velocity)| {
                let room = direction.dot(corner) - 0.5 * tolerance;
                let closing = -direction.dot(velocity);
                if room > 0.0 {
                    room / closing.max(0.0).abs()
                } else {
                    0.0
                }
            });
            delays.fold(f64::INFINITY, f64::min)
        })
    })
}
