//! Points, edges and triangles whose corners each move in a straight line.

use glam::DVec3;

use super::advancement::{MIN_RELATIVE_TOLERANCE, advance};
use crate::query::nearest::{between_segments, on_triangle};
use crate::query::shapes::{Segment, Triangle};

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
    first_touch::<1>(poses, tolerance, |[point, a, b, c]| {
        on_triangle([a, b, c], point).0 - point
    })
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
    first_touch::<2>(poses, tolerance, |[a, b, c, d]| {
        let [near, far] = between_segments([a, b], [c, d]);
        far - near
    })
}

/// Conservative advancement for four corners, of which the first `SPLIT` make one shape and the
/// rest the other. The shapes cannot touch while a plane separates their corners. `shortest_way`
/// gives the vector between their nearest points, which is that plane's normal.
#[inline(always)]
fn first_touch<const SPLIT: usize>(
    [start, end]: [[DVec3; 4]; 2],
    tolerance: f64,
    shortest_way: impl Fn([DVec3; 4]) -> DVec3,
) -> Option<f64> {
    let sizes = start
        .iter()
        .chain(&end)
        .map(|corner| corner.abs().max_element());
    let tolerance = tolerance.max(MIN_RELATIVE_TOLERANCE * sizes.fold(0.0, f64::max));
    let moves: [DVec3; 4] = std::array::from_fn(|corner| end[corner] - start[corner]);
    advance(1.0, |time| {
        let now = std::array::from_fn(|corner| start[corner] + moves[corner] * time);
        let (direction, distance) = shortest_way(now).normalize_and_length();
        (distance > tolerance).then(|| {
            let mut along = f64::INFINITY;
            let mut fastest = 0.0_f64;
            for (low, high) in (0..SPLIT).flat_map(|low| (SPLIT..4).map(move |high| (low, high))) {
                let room = direction.dot(now[high] - now[low]) - 0.5 * tolerance;
                let closing = direction.dot(moves[low] - moves[high]);
                along = along.min(if room > 0.0 {
                    room / closing.max(0.0).abs()
                } else {
                    0.0
                });
                fastest = fastest.max(moves[low].distance(moves[high]));
            }
            // When the shapes are very close the direction is mostly rounding error. The distance
            // over the fastest speed is still a safe step.
            along.max((distance - 0.5 * tolerance) / fastest)
        })
    })
}
