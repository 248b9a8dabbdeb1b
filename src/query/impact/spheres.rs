//! Spheres in straight lines, in closed form.

use glam::DVec3;

use super::advancement::clamp_duration;
use super::moving::Moving;
use crate::query::shapes::{Ball, Plane};
use crate::query::vectors::unit_scale;

/// When two spheres first touch, from 0 to `duration`. It is 0 if they already do.
pub fn impact_sphere_sphere(
    first: &Moving<Ball>,
    second: &Moving<Ball>,
    duration: f64,
) -> Option<f64> {
    let offset = second.shape.centre - first.shape.centre;
    let velocity = second.velocity - first.velocity;
    let reach = first.shape.radius + second.shape.radius;
    let time = if offset.length_squared().min(velocity.length_squared()) > 1e-100 {
        time_to_reach(offset, velocity, reach)?
    } else {
        // Products of such small values would underflow, so the units are changed.
        let length = unit_scale(offset.abs().max_element().max(reach));
        let speed = unit_scale(velocity.abs().max_element());
        time_to_reach(offset * length, velocity * speed, reach * length)? * speed / length
    };
    (time <= clamp_duration(duration)).then_some(time)
}

/// When a point that starts at `offset` first comes within `reach` of the origin.
#[inline(always)]
fn time_to_reach(offset: DVec3, velocity: DVec3, reach: f64) -> Option<f64> {
    let clearance = offset.length_squared() - reach * reach;
    let closing = -offset.dot(velocity);
    if clearance <= 0.0 {
        return Some(0.0);
    } else if closing <= 0.0 {
        return None;
    }
    // This is the quadratic's discriminant. Written with a cross product, it stays accurate for
    // small spheres that are far apart.
    let discriminant =
        velocity.length_squared() * reach * reach - offset.cross(velocity).length_squared();
    // Rounding can push the discriminant of a graze below zero. So a path counts as a graze if it
    // would hit a sphere that is larger by the rounding error of the offset.
    let error = 4.0 * f64::EPSILON * offset.abs().element_sum();
    let slack = velocity.length_squared() * error * (2.0 * reach + error);
    (discriminant >= -slack).then(|| {
        let root = clearance / (closing + discriminant.max(0.0).sqrt());
        // For a graze from very close, the root divides one rounding error by another.
        let closest_approach = closing / velocity.length_squared();
        root.min(closest_approach)
    })
}

/// When a sphere first touches a plane, from 0 to `duration`. It is 0 if it already does.
pub fn impact_sphere_plane(ball: &Moving<Ball>, plane: &Plane, duration: f64) -> Option<f64> {
    let gap = plane.height_of(ball.shape.centre) - ball.shape.radius;
    let closing = -plane.normal.dot(ball.velocity);
    if gap <= 0.0 {
        return Some(0.0);
    }
    (closing > 0.0 && gap / closing <= clamp_duration(duration)).then(|| gap / closing)
}
