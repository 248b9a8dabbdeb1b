//! What is kept for each body. It is split into two records of one cache line each, so that
//! predicting against a neighbour loads only one.

use glam::DVec3;

use super::neighbour_list::Neighbour;
use crate::dynamics::Particle;

/// A body's free flight since its last event. This is all that a prediction reads of a neighbour.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Flight {
    pub position: DVec3,
    pub velocity: DVec3,
    /// The time at which the body had this position and velocity.
    pub time: f64,
    /// The radius at the start of the epoch. It changes only during growth.
    pub radius: f64,
}

impl Flight {
    pub fn new(body: &Particle) -> Self {
        Self {
            position: body.position.into(),
            velocity: body.velocity.into(),
            time: 0.0,
            radius: body.radius,
        }
    }

    /// The same path, described at another time.
    #[inline(always)]
    pub fn at(&self, time: f64, gravity: DVec3) -> Self {
        let elapsed = time - self.time;
        let gain = gravity * elapsed;
        Self {
            position: self.position + (self.velocity + 0.5 * gain) * elapsed,
            velocity: self.velocity + gain,
            time,
            radius: self.radius,
        }
    }
}

/// What happens to a body next.
#[derive(Clone, Copy)]
pub(super) enum Event {
    /// It may be about to leave its shell.
    Shell,
    Wall(u32),
    /// It hits this neighbour, provided that the neighbour still has this
    /// [version](Record::version).
    Impact {
        neighbour: Neighbour,
        version: u32,
    },
}

/// The rest of a body's state, which only its own events need.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Record {
    /// The centre of its shell.
    pub shell_centre: DVec3,
    pub mass: f64,
    /// The time of its latest impact.
    pub last_impact: f64,
    pub event: Event,
    /// Its index in the user's order.
    pub id: u32,
    /// Goes up whenever its flight changes, which makes other bodies' predictions about it stale.
    pub version: u32,
    /// How many very short flights it has had in a row. See
    /// [`Rules::parting`](super::rules::Rules::parting).
    pub short_flights: u32,
}

impl Record {
    pub fn new(id: u32, mass: f64) -> Self {
        Self {
            shell_centre: DVec3::ZERO,
            mass,
            last_impact: f64::NEG_INFINITY,
            event: Event::Shell,
            id,
            version: 0,
            short_flights: 0,
        }
    }
}
