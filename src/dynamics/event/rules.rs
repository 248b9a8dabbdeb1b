//! How fast bodies part after an impact.
//!
//! With a restitution below 1, a cluster or a body on a floor would take infinitely many impacts in
//! a finite time, which is called inelastic collapse. Two rules prevent it. An impact is elastic
//! after several very short flights in a row, and under gravity a body at rest keeps a tiny bounce.

use glam::DVec3;

use crate::dynamics::Particle;
use crate::dynamics::scales::typical_length;
use crate::dynamics::solver::Physics;

/// The height of a resting body's bounce, in mean diameters.
const REST_HEIGHT: f64 = 1e-5;

/// A flight is short if the gap that it closed is below this many mean diameters.
const SHORT_FLIGHT: f64 = 1e-6;

/// Impacts turn elastic after this many short flights in a row.
const MAX_SHORT_FLIGHTS: u32 = 8;

/// A wall is a floor if it slopes by no more than about 45 degrees, whose cosine this is.
const FLOOR_COSINE: f64 = 0.7;

/// Parting speeds below this share of the bodies' own could be lost in rounding.
pub(super) const ROUNDING: f64 = 8.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub gravity: DVec3,
    /// The mean diameter of the bodies that have one.
    pub length: f64,
    /// The growth of each radius per unit time, as a share of the radius at the start of the epoch.
    pub growth_rate: f64,
    /// How long a resting body rises in each bounce. Zero without gravity.
    pub rest_time: f64,
    /// The speed at which it starts that bounce.
    rest_speed: f64,
}

/// What the rules need to know of an impact.
pub(super) struct Collision {
    /// The closing speed along the normal.
    pub closing: f64,
    pub restitution: f64,
    /// The time since the last impact of either body, not counting bounces on a floor.
    pub flight_time: f64,
    /// The acceleration with which gravity presses the body against a wall. Zero for two bodies.
    pub pull: f64,
    /// The number of very short flights in a row, for the body that has had fewer.
    pub short_flights: u32,
}

impl Rules {
    pub fn new(particles: &[Particle], physics: &Physics) -> Self {
        let sized = particles.iter().filter(|body| body.radius > 0.0).count();
        let mut length = typical_length(particles);
        if sized > 0 {
            length *= particles.len() as f64 / sized as f64;
        }
        let pull = physics.gravity.length();
        let rest_speed = (2.0 * pull * REST_HEIGHT * length).sqrt();
        Self {
            gravity: physics.gravity,
            length,
            growth_rate: 0.0,
            rest_time: if pull > 0.0 { rest_speed / pull } else { 0.0 },
            rest_speed,
        }
    }

    /// Updates a body's count of very short flights in a row, for one that has just ended.
    #[inline(always)]
    pub fn short_flights(&self, before: u32, closing: f64, flight_time: f64) -> u32 {
        match closing * flight_time < SHORT_FLIGHT * self.length {
            true => (before + 1).min(MAX_SHORT_FLIGHTS),
            false => 0,
        }
    }

    /// The parting speed, which is never above the closing speed.
    #[inline(always)]
    pub fn parting(&self, collision: Collision) -> f64 {
        let usual = collision.restitution * collision.closing;
        if self.growth_rate > 0.0 || collision.short_flights == MAX_SHORT_FLIGHTS {
            return collision.closing;
        }
        // A contact that other bodies press closed shows it by impacts in quick succession.
        let resting = match collision.flight_time < 4.0 * self.rest_time {
            true => self.rest_speed,
            false => collision.pull * self.rest_time,
        };
        usual.max(resting.min(collision.closing))
    }

    /// Whether a wall that gravity presses a body against with this `pull` is a floor. A resting
    /// body bounces on its floor all the time, which is no sign that anything else presses on it.
    pub fn is_floor(&self, pull: f64) -> bool {
        pull > FLOOR_COSINE * self.gravity.length()
    }

    /// How long to let a body sink into a wall that it reaches at `speed`, under the acceleration
    /// `pull`, before the impact. A body that is laid on a floor at rest gains some speed that way,
    /// and so its bounces take a finite time.
    pub fn sinking_time(&self, speed: f64, pull: f64) -> f64 {
        match pull > 0.0 {
            true => (0.25 * self.rest_time - speed / pull).max(0.0),
            false => 0.0,
        }
    }
}
