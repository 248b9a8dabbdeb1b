//! The smallest sphere around a set of points.
//!
//! It keeps the smallest sphere around a small core set, and adds the furthest point to that set
//! until no point is outside.

use glam::DVec3;

use super::points::max_by_score;
use crate::query::shapes::Ball;

/// A core set usually ends with about ten points. At this many, the search stops and the sphere is
/// enlarged to contain the rest.
const MAX_CORE: usize = 48;

pub(super) fn around(points: &[DVec3]) -> Ball {
    let mut core = vec![points[0]];
    let mut centre = points[0];
    loop {
        let furthest = max_by_score(points, |point| point.distance_squared(centre));
        let radius = furthest.distance(centre);
        if radius <= max_distance(&core, centre) * (1.0 + 1e-12) || core.len() == MAX_CORE {
            return Ball { centre, radius };
        }
        centre = centre_through(furthest, &core);
        core.push(furthest);
    }
}

/// The distance from `centre` to the furthest point.
fn max_distance(points: &[DVec3], centre: DVec3) -> f64 {
    let squares = points.iter().map(|point| point.distance_squared(centre));
    squares.fold(0.0, f64::max).sqrt()
}

/// The centre of the smallest sphere that contains `core` and has `pivot` on its surface. One, two
/// or three more surface points determine it, so every such choice is tried.
fn centre_through(pivot: DVec3, core: &[DVec3]) -> DVec3 {
    let offsets: Vec<_> = core.iter().map(|&point| point - pivot).collect();
    let mut best = (f64::INFINITY, DVec3::ZERO);
    let mut consider = |centre: DVec3| {
        let radius = max_distance(&offsets, centre).max(centre.length());
        if centre.is_finite() && radius < best.0 {
            best = (radius, centre);
        }
    };
    for (i, &a) in offsets.iter().enumerate() {
        consider(0.5 * a);
        for (j, &b) in offsets[..i].iter().enumerate() {
            let normal = a.cross(b);
            let weighted = b * a.length_squared() - a * b.length_squared();
            let in_plane = weighted.cross(normal) / (2.0 * normal.length_squared());
            consider(in_plane);
            for &c in &offsets[..j] {
                consider(in_plane + normal * ((0.5 * c - in_plane).dot(c) / normal.dot(c)));
            }
        }
    }
    pivot + best.1
}
