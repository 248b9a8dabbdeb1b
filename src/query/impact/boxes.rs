//! Boxes that move and turn.
//!
//! Bisecting the true gap would miss a corner that dips in and out. So each advance bisects a bound
//! on the gap instead, from a second-order expansion of the turn. The bound is concave, so it has
//! one root, and it is never above the gap.

use glam::DVec3;

use super::{FINEST, Moving, advance, horizon};
use crate::query::contact::{nearest_to_box, separating_axis};
use crate::query::{Ball, OrientedBox, Plane};

const BISECTIONS: u32 = 8;

/// When a box first touches a plane, from 0 to `duration`. It is 0 if it already does.
///
/// It never misses, and is never late. It may be early, or report a near miss, but the shapes are
/// then within `tolerance` of each other, unless they graze for some 100,000 advances.
pub fn impact_box_plane(
    solid: &Moving<OrientedBox>,
    plane: &Plane,
    duration: f64,
    tolerance: f64,
) -> Option<f64> {
    let tolerance = attainable(tolerance, solid, plane.point);
    let duration = horizon(duration);
    advance(duration, |time| {
        let now = solid.at(time);
        let gap = plane.height_of(now.centre) - now.reach(plane.normal);
        let closing = -plane.normal.dot(solid.velocity);
        let turns = [Turn::new(&now, solid.spin, plane.normal)];
        safe_delay((gap, closing), turns, duration - time, tolerance)
    })
}

/// When a box first touches a sphere, as for [`impact_box_plane`].
pub fn impact_box_sphere(
    solid: &Moving<OrientedBox>,
    ball: &Moving<Ball>,
    duration: f64,
    tolerance: f64,
) -> Option<f64> {
    let tolerance = attainable(tolerance, solid, ball.shape.centre);
    let duration = horizon(duration);
    advance(duration, |time| {
        let (now, Ball { centre, radius }) = (solid.at(time), ball.at(time));
        let (distance, normal, _) = nearest_to_box(&now, centre, f64::INFINITY)?;
        let closing = normal.dot(solid.velocity - ball.velocity);
        let turns = [Turn::new(&now, solid.spin, normal)];
        safe_delay(
            (distance - radius, closing),
            turns,
            duration - time,
            tolerance,
        )
    })
}

/// When two boxes first touch, as for [`impact_box_plane`].
pub fn impact_box_box(
    first: &Moving<OrientedBox>,
    second: &Moving<OrientedBox>,
    duration: f64,
    tolerance: f64,
) -> Option<f64> {
    // The best axis may show only this share of the distance.
    let tolerance = attainable(tolerance, first, second.shape.centre) / 3.0_f64.sqrt();
    let duration = horizon(duration);
    advance(duration, |time| {
        let (a, b) = (first.at(time), second.at(time));
        let axis = separating_axis(&a, &b, f64::INFINITY)?;
        let closing = axis.normal.dot(first.velocity - second.velocity);
        let turns = [(a, first.spin), (b, second.spin)];
        let turns = turns.map(|(now, spin)| Turn::new(&now, spin, axis.normal));
        safe_delay((axis.gap, closing), turns, duration - time, tolerance)
    })
}

fn attainable(tolerance: f64, solid: &Moving<OrientedBox>, other: DVec3) -> f64 {
    let extent = solid.shape.centre.abs() + solid.shape.half + other.abs();
    tolerance.max(FINEST * extent.max_element())
}

/// How a box's reach along a fixed direction may grow as it turns.
struct Turn {
    /// The part of each half edge along the direction, and its rate of change.
    parts: DVec3,
    rates: DVec3,
    /// Bounds on any corner's speed and acceleration along the direction, at any time.
    speed: f64,
    acceleration: f64,
    /// The most that the reach can ever grow.
    headroom: f64,
}

impl Turn {
    #[inline]
    fn new(solid: &OrientedBox, spin: DVec3, direction: DVec3) -> Self {
        let sweep = direction.cross(spin);
        let speed = sweep.length() * solid.half.length();
        let parts = solid.along_axes(direction) * solid.half;
        // The direction circles the spin's axis: a part along it stays, and the rest goes round.
        let steady = spin * (spin.dot(direction) / spin.length_squared());
        let furthest = solid.reach(steady) + (direction - steady).length() * solid.half.length();
        let headroom = furthest.min(solid.half.length()) - parts.abs().element_sum();
        Self {
            parts,
            headroom: if speed > 0.0 { headroom.max(0.0) } else { 0.0 },
            rates: solid.along_axes(sweep) * solid.half,
            speed,
            acceleration: speed * spin.length(),
        }
    }

    #[inline]
    fn growth(&self, delay: f64) -> f64 {
        let straight = (self.parts + self.rates * delay).abs() - self.parts.abs();
        straight.element_sum() + 0.5 * self.acceleration * delay * delay
    }
}

/// A delay that leaves at least half the tolerance of the gap, unless the gap is already within it.
#[inline]
fn safe_delay<const N: usize>(
    (gap, closing): (f64, f64),
    turns: [Turn; N],
    left: f64,
    tolerance: f64,
) -> Option<f64> {
    if gap <= tolerance {
        return None;
    }
    let room = gap - 0.5 * tolerance;
    let fastest = closing + turns.iter().map(|turn| turn.speed).sum::<f64>();
    let mut safe = if fastest > 0.0 {
        room / fastest
    } else {
        f64::INFINITY
    };
    // Out of reach at any angle, the turns need not be followed one by one.
    let clear = room - turns.iter().map(|turn| turn.headroom).sum::<f64>();
    if clear > 0.0 {
        safe = safe.max(clear / closing.max(0.0).abs());
    }
    let is_safe = |delay: f64| {
        closing * delay + turns.iter().map(|turn| turn.growth(delay)).sum::<f64>() < room
    };
    let mut beyond = 2.0 * safe;
    while safe <= left && beyond > safe && is_safe(beyond) {
        (safe, beyond) = (beyond, 2.0 * beyond);
    }
    for _ in 0..if safe <= left { BISECTIONS } else { 0 } {
        let middle = safe.midpoint(beyond);
        *(if is_safe(middle) {
            &mut safe
        } else {
            &mut beyond
        }) = middle;
    }
    Some(safe)
}
