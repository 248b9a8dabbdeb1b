//! Shapes in motion.

use glam::{DMat3, DQuat, DVec3};

use super::advancement::clamp_duration;
use crate::query::bounds::aabb_around;
use crate::query::shapes::{Ball, OrientedBox, finite};
use crate::{Aabb, Result};

/// A shape at time zero, with its constant velocity and spin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moving<Shape> {
    pub(crate) shape: Shape,
    pub(crate) velocity: DVec3,
    pub(crate) spin: DVec3,
}

impl Ball {
    /// The same sphere, moving at a constant velocity.
    ///
    /// # Errors
    /// If a value is not finite and within ±1e60.
    pub fn moving(self, velocity: [f64; 3]) -> Result<Moving<Self>> {
        Moving::new(self, velocity, [0.0; 3])
    }
}

impl OrientedBox {
    /// The same box, moving at a constant velocity and rotating about its centre. `spin` is the
    /// angular velocity, in radians per unit time.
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
        let halfway = self.velocity * (0.5 * clamp_duration(duration));
        let reach = reach + halfway.abs();
        aabb_around(centre + halfway, reach + (reach + centre.abs()) * 1e-15)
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

    /// A box that contains it from time 0 to `duration`.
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

    /// A box that contains it from time 0 to `duration`.
    pub fn swept(&self, duration: f64) -> Aabb<f64> {
        let OrientedBox { centre, half, axes } = self.shape;
        let arc = self.spin.length() * half.length() * clamp_duration(duration);
        let reach = (axes.abs() * half + arc).min(DVec3::splat(half.length()));
        self.sweep(centre, reach, duration)
    }
}
