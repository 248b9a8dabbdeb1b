//! Spheres in straight lines, in closed form.

use super::{Moving, horizon};
use crate::query::{Ball, Plane};

/// When two spheres first touch, from 0 to `duration`. It is 0 if they already do.
pub fn impact_sphere_sphere(
    first: &Moving<Ball>,
    second: &Moving<Ball>,
    duration: f64,
) -> Option<f64> {
    let offset = second.shape.centre - first.shape.centre;
    let (velocity, reach) = (
        second.velocity - first.velocity,
        first.shape.radius + second.shape.radius,
    );
    let (clearance, closing) = (
        offset.length_squared() - reach * reach,
        -offset.dot(velocity),
    );
    if clearance <= 0.0 {
        return Some(0.0);
    }
    // The cross product keeps the digits that small spheres far apart would lose.
    let room = velocity.length_squared() * reach * reach - offset.cross(velocity).length_squared();
    let time = clearance / (closing + room.sqrt());
    (closing > 0.0 && time <= horizon(duration)).then_some(time)
}

/// When a sphere first touches a plane, from 0 to `duration`. It is 0 if it already does.
pub fn impact_sphere_plane(ball: &Moving<Ball>, plane: &Plane, duration: f64) -> Option<f64> {
    let gap = plane.height_of(ball.shape.centre) - ball.shape.radius;
    let closing = -plane.normal.dot(ball.velocity);
    if gap <= 0.0 {
        return Some(0.0);
    }
    (closing > 0.0 && gap / closing <= horizon(duration)).then(|| gap / closing)
}
