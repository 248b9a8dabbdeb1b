//! A close box around points.
//!
//! Principal axes say nothing about a cube. So a large tetrahedron of the points suggests axes, and
//! the box is turned about each to the smallest rectangle around the points' outline.

use glam::{DMat3, DVec2, DVec3};

use super::{highest, span};
use crate::query::OrientedBox;

/// The rectangle is tried against this many of the outline's longest sides.
const MAX_SIDES: usize = 64;

/// How often the best box is turned about each of its own axes, at most.
const MAX_ROUNDS: usize = 4;

pub(super) fn around(points: &[DVec3]) -> OrientedBox {
    let origin = points[0];
    let points: Vec<_> = points.iter().map(|&point| point - origin).collect();
    let mut best = along(&points, DMat3::IDENTITY);
    // With a skin, flat boxes compare by area and thin ones by length.
    let skin = 1e-9 * best.half.max_element();
    let volume = |solid: &OrientedBox| (solid.half + skin).element_product();
    let improve = |best: &mut OrientedBox, axes: &[DVec3]| {
        let before = volume(best);
        for axis in axes.iter().filter_map(|axis| axis.try_normalize()) {
            let turned = along(&points, turned_about(&points, axis));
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

fn along(points: &[DVec3], axes: DMat3) -> OrientedBox {
    let inverse = axes.transpose();
    let (min, max) = span(points.iter().map(|&point| inverse * point));
    let (centre, half) = (axes * min.midpoint(max), 0.5 * (max - min));
    OrientedBox { centre, half, axes }
}

/// The edges and normals of a large tetrahedron. In a box, one of them is an edge of the box.
fn suggested_axes(points: &[DVec3]) -> [DVec3; 10] {
    let a = highest(points, DVec3::length_squared);
    let b = highest(points, |point| point.distance_squared(a)) - a;
    let c = highest(points, |point| (point - a).cross(b).length_squared()) - a;
    let d = highest(points, |point| (point - a).dot(b.cross(c)).abs()) - a;
    let (bc, cd, db) = (b.cross(c), c.cross(d), d.cross(b));
    [b, c, d, c - b, d - c, b - d, bc, cd, db, bc + cd + db]
}

/// Axes that include `axis`, and give the least area across it.
fn turned_about(points: &[DVec3], axis: DVec3) -> DMat3 {
    let (u, v) = axis.any_orthonormal_pair();
    let flat = |point: &DVec3| DVec2::new(u.dot(*point), v.dot(*point));
    let outline = outline(points.iter().map(flat).collect());
    let mut sides: Vec<_> = outline.windows(2).map(|ends| ends[1] - ends[0]).collect();
    sides.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let with_area = |side: DVec2| {
        let turned = |point: &DVec2| DVec3::new(side.dot(*point), side.perp_dot(*point), 0.0);
        let (min, max) = span(outline.iter().map(turned));
        ((max.x - min.x) * (max.y - min.y), side)
    };
    let sides = sides.iter().filter_map(|side| side.try_normalize());
    let best = (sides.take(MAX_SIDES).map(with_area)).min_by(|a, b| a.0.total_cmp(&b.0));
    let first = best.map_or(u, |(_, side)| u * side.x + v * side.y);
    DMat3::from_cols(first, axis.cross(first), axis)
}

/// The convex hull as a closed loop, by Andrew's monotone chain.
fn outline(mut points: Vec<DVec2>) -> Vec<DVec2> {
    // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
    points.sort_unstable_by(|a, b| {
        (a.x + 0.0)
            .total_cmp(&(b.x + 0.0))
            .then(a.y.total_cmp(&b.y))
    });
    let mut hull: Vec<DVec2> = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && (b - a).perp_dot(point - b) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        points.reverse();
    }
    hull
}
