//! When a body runs into a wall that is a distance field.

use super::rules::{Flight, Rules};
use crate::query::DistanceField;

/// Near the surface, a path is tried at steps of this share of the body's radius. A graze between
/// two of them is less than a thousandth of the radius deep.
const STRIDE: f64 = 0.05;

/// A smaller body takes the strides of one with this share of the field's size.
const LEAST_SIZE: f64 = 1e-4;

/// A body that slides round a hollow would bounce without end. So until it has sunk by [`SUNK`] of
/// its radius, it must close at this share of its speed.
const LEAST_ANGLE: f64 = 1e-3;
const SUNK: f64 = 1e-2;

impl Rules<'_> {
    /// The first time, if there is one by about `until`, when the flight touches the wall and closes
    /// too fast to rest. It goes on past resting contacts, since a floor may lead to a cliff.
    pub(super) fn field_impact(
        &self,
        flight: Flight,
        (index, field): (u32, &DistanceField),
        until: f64,
    ) -> Option<f64> {
        let (physics, radius) = (self.physics, flight.body.radius);
        let probe = |time: f64| {
            let (position, velocity) = flight.leg.at(time, physics.gravity);
            let (gap, normal) = physics.walls.touch(index, position, radius);
            let (closing, speed) = (-normal.dot(velocity), velocity.length());
            let is_impact = gap <= 0.0
                && closing > self.least_closing(index, normal, velocity)
                && (closing > LEAST_ANGLE * speed || gap < -SUNK * radius);
            (is_impact, gap, position, speed)
        };
        let stride = STRIDE * radius.max(LEAST_SIZE * field.half_extents().max_element());
        let (mut before, mut time) = (flight.leg.start, flight.leg.start);
        loop {
            let (is_impact, gap, position, speed) = probe(time);
            if is_impact {
                break;
            }
            let room =
                (gap / DistanceField::STEEPEST).min(self.room_in_image(position - field.centre));
            let way = room.max(stride);
            let fall = 2.0 * physics.gravity.length() * way;
            let delay = 2.0 * way / (speed + (speed * speed + fall).sqrt());
            if time >= until || !delay.is_finite() {
                return None;
            }
            // The last step ends with the step of time, which is the same for every window.
            (before, time) = (time, (time + delay).min(self.dt).max(time.next_up()));
        }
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

    /// How far a point can go from this offset before another image of the wall is the nearest.
    fn room_in_image(&self, offset: glam::DVec3) -> f64 {
        let (domain, offset) = (
            &self.physics.domain,
            offset - self.physics.lattice.nearest(offset),
        );
        let periodic = (0..3).filter(|&axis| domain.is_periodic(axis));
        let each = periodic.map(|axis| 0.5 * domain.length(axis) - offset[axis].abs());
        each.fold(f64::INFINITY, f64::min)
    }
}
