//! The total kinetic energy and its integral over time, updated without visiting the bodies.

use glam::DVec3;

use crate::stored::stored;

/// Between impacts the kinetic energy is a quadratic in time, and these are its coefficients.
#[derive(Clone, Copy, Default)]
pub(super) struct Energy {
    pub kinetic: f64,
    /// The rate at which gravity adds to the kinetic energy.
    pub power: f64,
    /// The rate at which `power` grows, which is constant.
    power_rate: f64,
    /// When `kinetic` and `power` had these values.
    time: f64,
}

stored! { Energy { kinetic, power, power_rate, time } }

impl Energy {
    /// From each body's mass and its velocity at `time`.
    pub fn new(bodies: impl Iterator<Item = (f64, DVec3)>, gravity: DVec3, time: f64) -> Self {
        let mut energy = Self {
            time,
            ..Self::default()
        };
        for (mass, velocity) in bodies {
            energy.kinetic += 0.5 * mass * velocity.length_squared();
            energy.power += mass * velocity.dot(gravity);
            energy.power_rate += mass * gravity.length_squared();
        }
        energy
    }

    /// Moves on to `time` in free flight, and returns the integral over the way.
    #[inline]
    pub fn advance(&mut self, time: f64) -> f64 {
        let span = time - std::mem::replace(&mut self.time, time);
        let mean = self.kinetic + span * (0.5 * self.power + span * self.power_rate * (1.0 / 6.0));
        self.kinetic += span * (self.power + 0.5 * span * self.power_rate);
        self.power += span * self.power_rate;
        mean.max(0.0) * span
    }
}
