//! The smallest sphere around points: that of a few, joined by the furthest until none is outside.

use glam::DVec3;

use super::highest;
use crate::query::Ball;

/// About ten are usual. Past this, the sphere is swollen to hold the rest.
const MAX_CORE: usize = 48;

pub(super) fn around(points: &[DVec3]) -> Ball {
    let (mut core, mut centre) = (vec![points[0]], points[0]);
    loop {
        let furthest = highest(points, |point| point.distance_squared(centre));
        let radius = furthest.distance(centre);
        if radius <= reach(&core, centre) * (1.0 + 1e-12) || core.len() == MAX_CORE {
            return Ball { centre, radius };
        }
        centre = centre_through(furthest, &core);
        core.push(furthest);
    }
}

fn reach(points: &[DVec3], centre: DVec3) -> f64 {
    let squares = points.iter().map(|point| point.distance_squared(centre));
    squares.fold(0.0, f64::max).sqrt()
}

/// The centre of the smallest sphere that holds `core` and has `pivot` on its surface. One, two or
/// three more points fix it.
fn centre_through(pivot: DVec3, core: &[DVec3]) -> DVec3 {
    let arms: Vec<_> = core.iter().map(|&point| point - pivot).collect();
    let mut best = (f64::INFINITY, DVec3::ZERO);
    let mut offer = |centre: DVec3| {
        let radius = reach(&arms, centre).max(centre.length());
        if centre.is_finite() && radius < best.0 {
            best = (radius, centre);
        }
    };
    for (i, &a) in arms.iter().enumerate() {
        offer(0.5 * a);
        for (j, &b) in arms[..i].iter().enumerate() {
            let (normal, lean) = (a.cross(b), b * a.length_squared() - a * b.length_squared());
            let in_plane = lean.cross(normal) / (2.0 * normal.length_squared());
            offer(in_plane);
            for &c in &arms[..j] {
                offer(in_plane + normal * ((0.5 * c - in_plane).dot(c) / normal.dot(c)));
            }
        }
    }
    pivot + best.1
}
