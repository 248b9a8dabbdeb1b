//! How far a ray, a sphere or a box can travel in a straight line before it touches a body.

use glam::DVec3;

use crate::Domain;
use crate::geometry::Rounded;

/// The places to which a shape can be moved so that it touches a body: their Minkowski difference.
/// That is a box swollen by a radius, and sweeping the shape is casting a ray at it from the origin.
#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    pub low: DVec3,
    pub high: DVec3,
    pub radius: f64,
    is_sphere: bool,
}

impl Obstacle {
    #[inline(always)]
    pub fn new(moving: &Rounded, body: &Rounded, domain: &Domain) -> Self {
        Self {
            low: flattened(body.min, domain) - flattened(moving.max, domain),
            high: flattened(body.max, domain) - flattened(moving.min, domain),
            radius: body.radius + moving.radius,
            is_sphere: !body.is_box && !moving.is_box,
        }
    }

    pub fn shifted(self, shift: DVec3) -> Self {
        Self {
            low: self.low + shift,
            high: self.high + shift,
            ..self
        }
    }

    /// Where a ray from the origin first touches it. `direction` has unit length.
    #[inline]
    pub fn distance_along(&self, direction: DVec3) -> Option<f64> {
        if self.is_sphere {
            to_sphere(self.low, self.radius, direction)
        } else if self.radius == 0.0 {
            self.to_box(direction)
        } else {
            self.to_rounded_box(direction)
        }
    }

    #[inline(always)]
    fn to_box(self, direction: DVec3) -> Option<f64> {
        let mut enter = 0.0;
        let mut leave = f64::INFINITY;
        for axis in 0..3 {
            let [a, b] = [self.low[axis], self.high[axis]].map(|end| end / direction[axis]);
            if direction[axis] != 0.0 {
                enter = if a.min(b) > enter { a.min(b) } else { enter };
                leave = leave.min(a.max(b));
            } else if self.low[axis] > 0.0 || self.high[axis] < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }

    /// The planes of the box's faces cut the ray into stretches. Along each, the nearest part of the
    /// box is one corner, edge or face. Leaving out the axes along that part makes it a point, so
    /// each stretch is a ray against a sphere.
    fn to_rounded_box(self, direction: DVec3) -> Option<f64> {
        let mut start = 0.0;
        loop {
            let mut end = f64::INFINITY;
            let mut nearest = DVec3::ZERO;
            let mut velocity = DVec3::ZERO;
            for axis in 0..3 {
                let speed = direction[axis];
                let [low, high] = [self.low[axis], self.high[axis]];
                if speed == 0.0 {
                    nearest[axis] = low.max(0.0) + high.min(0.0);
                    continue;
                }
                let [front, back] = if speed > 0.0 {
                    [low, high]
                } else {
                    [high, low]
                };
                if start < front / speed {
                    (nearest[axis], velocity[axis]) = (front, speed);
                    end = end.min(front / speed);
                } else if start < back / speed {
                    end = end.min(back / speed);
                } else {
                    (nearest[axis], velocity[axis]) = (back, speed);
                }
            }
            let centre = nearest - velocity * start;
            if centre.length_squared() <= self.radius * self.radius {
                return Some(start);
            }
            let found = velocity.try_normalize().and_then(|way| {
                Some(start + to_sphere(centre, self.radius, way)? / velocity.length())
            });
            if end == f64::INFINITY || found.is_some_and(|distance| distance <= end) {
                return found;
            }
            start = end;
        }
    }
}

#[inline(always)]
fn to_sphere(centre: DVec3, radius: f64, direction: DVec3) -> Option<f64> {
    if centre.length_squared() <= radius * radius {
        return Some(0.0);
    }
    let ahead = centre.dot(direction);
    let half_chord_squared = radius * radius - (centre - direction * ahead).length_squared();
    (ahead > 0.0 && half_chord_squared >= 0.0).then(|| (ahead - half_chord_squared.sqrt()).max(0.0))
}

/// The vector with z set to zero in 2D.
#[inline(always)]
pub(super) fn flattened(vector: [f64; 3], domain: &Domain) -> DVec3 {
    let z = if domain.dim() == 2 { 0.0 } else { vector[2] };
    DVec3::new(vector[0], vector[1], z)
}
