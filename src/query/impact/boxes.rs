//! Times of impact for boxes that move and rotate, by conservative advancement.
//!
//! Bisecting the true gap would miss a corner that dips in and out. So each step bisects a lower
//! bound on the gap instead, from a second-order expansion of the rotation. The bound is concave,
//! so it has only one root.

use glam::DVec3;

use super::advancement::{MIN_RELATIVE_TOLERANCE, advance, clamp_duration};
use super::moving::Moving;
use crate::query::contact::{nearest_to_box, separating_axis_within};
use crate::query::shapes::{Ball, OrientedBox, Plane};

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
    let tolerance = attainable(tolerance, &solid.shape, plane.point.abs());
    let duration = clamp_duration(duration);
    advance(duration, |time| {
        let now = solid.at(time);
        let tolerance = attainable(tolerance, &now, DVec3::ZERO);
        let gap = plane.height_of(now.centre) - now.reach(plane.normal);
        let closing = -plane.normal.dot(solid.velocity);
        let rotations = [RotationBound::new(&now, solid.spin, plane.normal)];
        safe_delay(gap, closing, rotations, duration - time, tolerance)
    })
}

/// When a box first touches a sphere, as for [`impact_box_plane`].
pub fn impact_box_sphere(
    solid: &Moving<OrientedBox>,
    ball: &Moving<Ball>,
    duration: f64,
    tolerance: f64,
) -> Option<f64> {
    let extent = ball.shape.centre.abs() + ball.shape.radius;
    let tolerance = attainable(tolerance, &solid.shape, extent);
    let duration = clamp_duration(duration);
    advance(duration, |time| {
        let now = solid.at(time);
        let tolerance = attainable(tolerance, &now, DVec3::ZERO);
        let Ball { centre, radius } = ball.at(time);
        let (distance, normal, _) = nearest_to_box(&now, centre, f64::INFINITY)?;
        let closing = normal.dot(solid.velocity - ball.velocity);
        let rotations = [RotationBound::new(&now, solid.spin, normal)];
        safe_delay(
            distance - radius,
            closing,
            rotations,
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
    let extent = second.shape.centre.abs() + second.shape.half;
    let tolerance = attainable(tolerance, &first.shape, extent);
    let duration = clamp_duration(duration);
    advance(duration, |time| {
        let a = first.at(time);
        let b = second.at(time);
        // The gap along the best separating axis may be only 1/√3 of the true distance.
        let tolerance = attainable(tolerance, &a, DVec3::ZERO) / 3.0_f64.sqrt();
        let axis = separating_axis_within(&a, &b, f64::INFINITY, 4.0 * f64::EPSILON)?;
        let closing = axis.normal.dot(first.velocity - second.velocity);
        let rotations = [(a, first.spin), (b, second.spin)];
        let rotations = rotations.map(|(now, spin)| RotationBound::new(&now, spin, axis.normal));
        safe_delay(axis.gap, closing, rotations, duration - time, tolerance)
    })
}

/// Raises the tolerance to what rounding allows at the coordinates of a box, and of another shape
/// that reaches `other` from the origin. They grow as the shapes travel, so each step checks again.
#[inline]
fn attainable(tolerance: f64, solid: &OrientedBox, other: DVec3) -> f64 {
    let extent = solid.centre.abs() + solid.half + other;
    tolerance.max(MIN_RELATIVE_TOLERANCE * extent.max_element())
}

/// Bounds on how fast a box's extent along a fixed direction can grow as the box rotates.
struct RotationBound {
    /// The projection of each half edge on the direction, and its rate of change.
    projections: DVec3,
    rates: DVec3,
    /// Bounds on any corner's speed and acceleration along the direction, at any time.
    speed: f64,
    acceleration: f64,
    /// The most that the extent can grow, over any angle.
    max_growth: f64,
}

impl RotationBound {
    #[inline]
    fn new(solid: &OrientedBox, spin: DVec3, direction: DVec3) -> Self {
        let sweep = direction.cross(spin);
        let speed = sweep.length() * solid.half.length();
        let projections = solid.along_axes(direction) * solid.half;
        // Seen from the box, the direction circles the axis of spin. Its component along that axis
        // is constant, and the rest rotates.
        let steady = spin * (spin.dot(direction) / spin.length_squared());
        let furthest = solid.reach(steady) + (direction - steady).length() * solid.half.length();
        let max_growth = furthest.min(solid.half.length()) - projections.abs().element_sum();
        Self {
            projections,
            max_growth: if speed > 0.0 {
                max_growth.max(0.0)
            } else {
                0.0
            },
            rates: solid.along_axes(sweep) * solid.half,
            speed,
            acceleration: speed * spin.length(),
        }
    }

    /// An upper bound on how much the extent grows within `delay`.
    #[inline]
    fn growth(&self, delay: f64) -> f64 {
        let straight = (self.projections + self.rates * delay).abs() - self.projections.abs();
        straight.element_sum() + 0.5 * self.acceleration * delay * delay
    }
}

/// A time step after which at least half the tolerance is left of the gap, or `None` if the gap is
/// already within the tolerance. `closing` is the speed at which the centres close the gap.
#[inline]
fn safe_delay<const N: usize>(
    gap: f64,
    closing: f64,
    rotations: [RotationBound; N],
    time_left: f64,
    tolerance: f64,
) -> Option<f64> {
    if gap <= tolerance {
        return None;
    }
    let allowance = gap - 0.5 * tolerance;
    let fastest = closing + rotations.iter().map(|rotation| rotation.speed).sum::<f64>();
    let mut safe = if fastest > 0.0 {
        allowance / fastest
    } else {
        f64::INFINITY
    };
    // If the boxes cannot touch at any angle, only translation limits the step, however fast they
    // spin.
    let clear = allowance
        - rotations
            .iter()
            .map(|rotation| rotation.max_growth)
            .sum::<f64>();
    if clear > 0.0 {
        safe = safe.max(clear / closing.max(0.0).abs());
    }
    let is_safe = |delay: f64| {
        closing * delay
            + rotations
                .iter()
                .map(|rotation| rotation.growth(delay))
                .sum::<f64>()
            < allowance
    };
    let mut beyond = 2.0 * safe;
    while safe <= time_left && beyond > safe && is_safe(beyond) {
        safe = beyond;
        beyond *= 2.0;
    }
    for _ in 0..if safe <= time_left { BISECTIONS } else { 0 } {
        let middle = safe.midpoint(beyond);
        *(if is_safe(middle) {
            &mut safe
        } else {
            &mut beyond
        }) = middle;
    }
    Some(safe)
}
