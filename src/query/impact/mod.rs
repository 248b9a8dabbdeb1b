//! When moving shapes first touch.

mod boxes;
mod simplices;
mod spheres;

use glam::{DMat3, DQuat, DVec3};

pub use boxes::{impact_box_box, impact_box_plane, impact_box_sphere};
pub use simplices::{impact_edge_edge, impact_point_triangle};
pub use spheres::{impact_sphere_plane, impact_sphere_sphere};

use super::bounds::about;
use super::shapes::finite;
use super::{Ball, OrientedBox};
use crate::{Aabb, Result};

/// After so many advances, the time reached is reported. That is early, and so misses nothing.
const MAX_ADVANCES: u32 = 100_000;

/// No tolerance is finer than this share of the coordinates, which is near their rounding.
const FINEST: f64 = 1e-13;

/// A shape at time zero, with its steady motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moving<Shape> {
    pub(crate) shape: Shape,
    pub(crate) velocity: DVec3,
    pub(crate) spin: DVec3,
}

impl Ball {
    /// The same sphere at a steady velocity.
    ///
    /// # Errors
    /// If a value is not finite and within ±1e60.
    pub fn moving(self, velocity: [f64; 3]) -> Result<Moving<Self>> {
        Moving::new(self, velocity, [0.0; 3])
    }
}

impl OrientedBox {
    /// The same box at a steady velocity, and turning about its centre. `spin` is along the axis, in
    /// radians per unit time.
    ///
    /// # Errors
    /// If a value is not finite and within ±1e60.
    pub fn moving(self, velocity: [f64; 3], spin: [f64; 3]) -> Result<Moving<Self>> {
        Moving::new(self, velocity, spin)
    }
}

impl<Shape> Moving<Shape> {
    fn new(shape: Shape, velocity: [f64; 3], spin: [f64; 3]) -> Result<Self> {
        Ok(Self {
            shape,
            velocity: finite("velocity", velocity)?,
            spin: finite("spin", spin)?,
        })
    }

    fn sweep(&self, centre: DVec3, reach: DVec3, duration: f64) -> Aabb<f64> {
        let halfway = self.velocity * (0.5 * horizon(duration));
        let reach = reach + halfway.abs();
        about(centre + halfway, reach + (reach + centre.abs()) * 1e-15)
    }
}

impl Moving<Ball> {
    /// Where it is at this time.
    pub fn at(&self, time: f64) -> Ball {
        Ball {
            centre: self.shape.centre + self.velocity * time,
            ..self.shape
        }
    }

    /// A box that holds it from time 0 to `duration`.
    pub fn swept(&self, duration: f64) -> Aabb<f64> {
        self.sweep(self.shape.centre, DVec3::splat(self.shape.radius), duration)
    }
}

impl Moving<OrientedBox> {
    /// Where it is at this time.
    pub fn at(&self, time: f64) -> OrientedBox {
        OrientedBox {
            centre: self.shape.centre + self.velocity * time,
            half: self.shape.half,
            axes: DMat3::from_quat(DQuat::from_scaled_axis(self.spin * time)) * self.shape.axes,
        }
    }

    /// A box that holds it from time 0 to `duration`.
    pub fn swept(&self, duration: f64) -> Aabb<f64> {
        let OrientedBox { centre, half, axes } = self.shape;
        let arc = self.spin.length() * half.length() * horizon(duration);
        let reach = (axes.abs() * half + arc).min(DVec3::splat(half.length()));
        self.sweep(centre, reach, duration)
    }
}

/// The last time that counts. `min` ignores NaN, which so sets no limit.
#[inline(always)]
fn horizon(duration: f64) -> f64 {
    0.0_f64.max(duration.min(f64::MAX))
}

/// Conservative advancement. At each time, `safe_delay` is `None` if the shapes are within the
/// tolerance, and otherwise a delay in which they cannot touch.
#[inline(always)]
fn advance(duration: f64, mut safe_delay: impl FnMut(f64) -> Option<f64>) -> Option<f64> {
    let mut time = 0.0;
    for _ in 0..MAX_ADVANCES {
        let Some(delay) = safe_delay(time) else { break };
        let next = time + delay;
        if next > duration {
            return None;
        } else if next <= time || next.is_nan() {
            break;
        }
        time = next;
    }
    Some(time)
}
