//! Spheres in straight lines, in closed form.

use super::advancement::clamp_duration;
use super::moving::Moving;
use crate::query::shapes::{Ball, Plane};

/// When two spheres first touch, from 0 to `duration`. It is 0 if they already do.
pub fn impact_sphere_sphere(
    first: &Moving<Ball>,
    second: &Moving<Ball>,
    duration: f64,
) -> Option<f64> {
    let offset = second.shape.centre - first.shape.centre;
    let velocity = second.velocity - first.velocity;
    let reach = first.shape.radius + second.shape.radius;
    let clearance = offset.length_squared() - reach * reach;
    let closing = -offset.dot(velocity);
    if clearance <= 0.0 {
        return Some(0.0);
    }
    // This is the quadratic's discriminant. Written with a cross product, it stays accurate for
    // small spheres that are far apart.
    let discriminant =
        velocity.length_squared() * reach * reach - offset.cross(velocity).length_squared();
    let time = clearance / (closing + discriminant.sqrt());
    (closing > 0.0 && time <= clamp_duration(duration)).then_some(time)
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
