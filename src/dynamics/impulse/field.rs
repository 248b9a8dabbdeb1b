//! When a body runs into a wall that is a distance field or a mesh.

use super::body::{Body, CHUNK};
use super::rules::{Flight, Rules};
use crate::contact::Surface;
use crate::dynamics::solver::Physics;
use crate::parallel;

/// Near the surface, a path is sampled at intervals of this share of the body's radius. A graze
/// that falls between two samples is less than a thousandth of the radius deep.
const STRIDE: f64 = 0.05;

/// A body smaller than this share of the field is sampled as if it had that size.
const LEAST_SIZE: f64 = 1e-4;

/// A body that slides along a concave surface would bounce without end. So a contact counts as an
/// impact only if the body closes at this share of its speed, or has sunk in by [`SUNK`] of its
/// radius.
const LEAST_ANGLE: f64 = 1e-3;
const SUNK: f64 = 1e-2;

impl Rules<'_> {
    /// The first time at which the flight touches the wall and closes too fast to rest. The search
    /// stops soon after `until`. It goes on past resting contacts, since a body that slides along a
    /// floor may still hit a slope of the same wall.
    pub(super) fn field_impact(
        &self,
        flight: Flight,
        index: u32,
        surface: &Surface,
        until: f64,
    ) -> Option<f64> {
        let physics = self.physics;
        let radius = flight.body.radius;
        let probe = |time: f64| {
            let (position, velocity) = flight.leg.at(time, physics.gravity);
            let (gap, normal) = physics.walls.touch(index, position, radius);
            let closing = -normal.dot(velocity);
            let speed = velocity.length();
            let is_impact = gap <= 0.0
                && closing > self.least_closing(flight, index, normal, velocity)
                && (closing > LEAST_ANGLE * speed || gap < -SUNK * radius);
            (is_impact, gap, position, speed)
        };
        let size = surface.frame().map_or(0.0, |(_, half)| half.max_element());
        let stride = STRIDE * radius.max(LEAST_SIZE * size);
        // A mesh may reach the end of its period, where the body meets the next image too.
        let seam = surface.mesh().map_or(0.0, |_| radius);
        let mut before = flight.leg.start;
        let mut time = flight.leg.start;
        loop {
            let (is_impact, gap, position, speed) = probe(time);
            if is_impact {
                break;
            }
            let to_next_image = room_in_image(position - surface.parts().0, physics) - seam;
            let room = (gap / surface.steepness()).min(to_next_image);
            let distance = room.max(stride);
            let gain_in_speed_squared = 2.0 * physics.gravity.length() * distance;
            let delay = 2.0 * distance / (speed + (speed * speed + gain_in_speed_squared).sqrt());
            if time >= until || !delay.is_finite() {
                return None;
            }
            // The last sample is at the end of the step, not of the window, so that the samples do
            // not depend on where windows are cut.
            before = time;
            time = (time + delay).min(self.dt).max(time.next_up());
        }
        // Bisect between the last two samples.
        for _ in 0..60 {
            let middle = 0.5 * (before + time);
            if middle <= before || middle >= time {
                break;
            }
            *(if probe(middle).0 {
                &mut time
            } else {
                &mut before
            }) = middle;
        }
        Some(time)
    }
}

/// Under a response that looks only at the end of a step, a body could jump across a mesh. So its flight
/// is moved back, to end where it is half a radius deep in the first one.
pub(super) fn hold_at_meshes(bodies: &mut [Body], dt: f64, physics: &Physics) {
    for (wall, index) in physics.walls.iter().zip(0..) {
        let Some(mesh) = wall.surface.mesh() else {
            continue;
        };
        parallel::for_each(bodies.chunks_mut(CHUNK), |chunk| {
            for Body { leg, radius, .. } in chunk {
                let radius = mesh.least_radius().max(*radius);
                let (direction, length) =
                    (leg.at(dt, physics.gravity).0 - leg.position).normalize_and_length();
                let mut covered = 0.0;
                while covered < length {
                    let position = leg.position + direction * covered;
                    let (gap, normal) = physics.walls.touch(index, position, radius);
                    if gap < -0.5 * radius && normal.dot(direction) < 0.0 {
                        leg.position -= direction * (length - covered);
                        break;
                    }
                    let room = gap.min(room_in_image(position - mesh.centre, physics) - radius);
                    covered = (covered + room.max(0.25 * radius)).next_up();
                }
            }
        });
    }
}

/// How far a point can go from this offset before another image of the wall is the nearest.
fn room_in_image(offset: glam::DVec3, physics: &Physics) -> f64 {
    let domain = &physics.domain;
    let offset = offset - physics.lattice.nearest(offset);
    let periodic = (0..3).filter(|&axis| domain.is_periodic(axis));
    let each = periodic.map(|axis| 0.5 * domain.length(axis) - offset[axis].abs());
    each.fold(f64::INFINITY, f64::min)
}
