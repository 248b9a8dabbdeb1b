//! A tight oriented box around a set of points.
//!
//! Principal component analysis cannot find a cube's axes, since a cube's variance is the same in
//! every direction. So candidate axes come from a large tetrahedron of the points. For each, the
//! points are projected along it, and the smallest rectangle around them gives the other two axes.

use glam::{DMat3, DVec2, DVec3};

use super::points::{max_by_score, span};
use crate::query::planar::convex_hull;
use crate::query::shapes::OrientedBox;
use crate::query::vectors::direction_of;

/// The rectangle is aligned in turn with at most this many of the convex hull's longest sides.
const MAX_SIDES: usize = 64;

/// The most rounds of refinement, each of which tries the best box's own three axes as candidates.
const MAX_ROUNDS: usize = 4;

pub(super) fn around(points: &[DVec3]) -> OrientedBox {
    let origin = points[0];
    let points: Vec<_> = points.iter().map(|&point| point - origin).collect();
    let mut best = fit_to_axes(&points, DMat3::IDENTITY);
    // Flat boxes all have zero volume. With a little padding they compare by area, and thin ones by
    // length.
    let padding = 1e-9 * best.half.max_element();
    let volume = |solid: &OrientedBox| (solid.half + padding).element_product();
    let improve = |best: &mut OrientedBox, axes: &[DVec3]| {
        let before = volume(best);
        for axis in axes.iter().copied().filter_map(direction_of) {
            let turned = fit_to_axes(&points, best_axes_around(&points, axis));
            if volume(&turned) < volume(best) * (1.0 - 1e-12) {
                *best = turned;
            }
        }
        volume(best) < before
    };
    improve(&mut best, &suggested_axes(&points));
    for _ in 0..MAX_ROUNDS {
        let own = [0, 1, 2].map(|axis| best.axes.col(axis));
        if !improve(&mut best, &own) {
            break;
        }
    }
    best.centre += origin;
    best
}

/// The smallest box with these axes around the points.
fn fit_to_axes(points: &[DVec3], axes: DMat3) -> OrientedBox {
    let inverse = axes.transpose();
    let (min, max) = span(points.iter().map(|&point| inverse * point));
    let centre = axes * min.midpoint(max);
    let half = 0.5 * (max - min);
    OrientedBox { centre, half, axes }
}

/// The edges and face normals of a large tetrahedron of the points. If the points are a box's
/// corners, one of these is parallel to an edge of the box.
fn suggested_axes(points: &[DVec3]) -> [DVec3; 10] {
    let a = max_by_score(points, DVec3::length_squared);
    let b = max_by_score(points, |point| point.distance_squared(a)) - a;
    let c = max_by_score(points, |point| (point - a).cross(b).length_squared()) - a;
    let d = max_by_score(points, |point| (point - a).dot(b.cross(c)).abs()) - a;
    let bc = b.cross(c);
    let cd = c.cross(d);
    let db = d.cross(b);
    [b, c, d, c - b, d - c, b - d, bc, cd, db, bc + cd + db]
}

/// Three axes, the last of which is `axis`, that give the smallest cross-section across it.
fn best_axes_around(points: &[DVec3], axis: DVec3) -> DMat3 {
    let (u, v) = axis.any_orthonormal_pair();
    let flat = |point: &DVec3| [u.dot(*point), v.dot(*point)];
    let hull = convex_hull(points.iter().map(flat).collect());
    let hull: Vec<DVec2> = hull.into_iter().map(DVec2::from).collect();
    let mut sides: Vec<_> = hull.windows(2).map(|ends| ends[1] - ends[0]).collect();
    sides.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let with_area = |side: DVec2| {
        let turned = |point: &DVec2| DVec3::new(side.dot(*point), side.perp_dot(*point), 0.0);
        let (min, max) = span(hull.iter().map(turned));
        ((max.x - min.x) * (max.y - min.y), side)
    };
    let sides = sides
        .iter()
        .filter_map(|side| direction_of(side.extend(0.0)));
    let sides = sides.map(DVec3::truncate);
    let best = (sides.take(MAX_SIDES).map(with_area)).min_by(|a, b| a.0.total_cmp(&b.0));
    let first = best.map_or(u, |(_, side)| u * side.x + v * side.y);
    DMat3::from_cols(first, axis.cross(first), axis)
}
