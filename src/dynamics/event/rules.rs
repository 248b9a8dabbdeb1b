//! How fast bodies part, so that no run takes endless impacts in a finite time.

use glam::DVec3;

use crate::dynamics::Particle;
use crate::dynamics::scales::typical_length;
use crate::dynamics::solver::Physics;

/// The height of a resting body's bounce, in mean diameters.
const REST_HEIGHT: f64 = 1e-5;

/// A flight is short if the gap that it closed is below this many mean diameters.
const SHORT_FLIGHT: f64 = 1e-6;

/// Impacts turn elastic after this many short flights in a row.
const STREAK: u32 = 8;

/// Parting speeds below this share of the bodies' own could be lost in rounding.
pub(super) const ROUNDING: f64 = 8.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub gravity: DVec3,
    /// The mean diameter of the bodies that have one.
    pub length: f64,
    /// The share of its size at time zero that a radius gains in unit time.
    pub swell: f64,
    /// How long a resting body rises, and how fast it sets off. Zero without gravity.
    pub rest_time: f64,
    rest_speed: f64,
}

/// What the rules need to know of an impact.
pub(super) struct Meeting {
    pub closing: f64,
    pub restitution: f64,
    /// The time since the last impact of either body; zero if gravity presses it on a wall.
    pub pause: f64,
    /// The shorter of the bodies' runs of short flights.
    pub streak: u32,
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
            swell: 0.0,
            rest_time: if pull > 0.0 { rest_speed / pull } else { 0.0 },
            rest_speed,
        }
    }

    /// A body's run of short flights, with the one that ends now after `pause`.
    #[inline(always)]
    pub fn streak(&self, before: u32, closing: f64, pause: f64) -> u32 {
        match closing * pause < SHORT_FLIGHT * self.length {
            true => (before + 1).min(STREAK),
            false => 0,
        }
    }

    /// The parting speed, which is never above the closing speed.
    #[inline(always)]
    pub fn parting(&self, meeting: Meeting) -> f64 {
        let usual = meeting.restitution * meeting.closing;
        if self.swell > 0.0 || meeting.streak == STREAK {
            meeting.closing
        } else if meeting.pause < 4.0 * self.rest_time {
            usual.max(self.rest_speed.min(meeting.closing))
        } else {
            usual
        }
    }

    /// How long a body that reaches a wall at `speed` sinks on under `pull`. One laid there at
    /// rest thus gains the speed for a bounce of some length.
    pub fn sinking(&self, speed: f64, pull: f64) -> f64 {
        match pull > 0.0 {
            true => (0.25 * self.rest_time - speed / pull).max(0.0),
            false => 0.0,
        }
    }
}
