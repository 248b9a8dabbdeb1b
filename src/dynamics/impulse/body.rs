//! A body as the solver holds it.

use glam::DVec3;

use crate::dynamics::solver::Physics;
use crate::dynamics::{Particle, batches};

/// In place of a log entry: the leg began before this window.
pub(super) const NO_ENTRY: u32 = u32::MAX;

/// The bodies that a thread takes at a time, in passes that do little with each.
pub(super) const CHUNK: usize = 4096;

/// Free flight from one impact to the next. A leg is never moved up to the present within a step,
/// so no rounding depends on where the step was cut into windows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub position: DVec3,
    pub velocity: DVec3,
    /// When it began, from the start of the step.
    pub start: f64,
    /// The [depth](super::event::Event::depth) of the impact that began it.
    pub depth: u32,
    /// The body's impacts so far in this step.
    pub rounds: u32,
    /// The log entry of the impact that began it, while that may still be undone.
    pub entry: u32,
}

impl Leg {
    /// The first leg of a step.
    pub fn first(position: DVec3, velocity: DVec3) -> Self {
        Self {
            position,
            velocity,
            start: 0.0,
            depth: 0,
            rounds: 0,
            entry: NO_ENTRY,
        }
    }

    /// The position and the velocity at `time`, in free flight.
    #[inline(always)]
    pub fn at(&self, time: f64, gravity: DVec3) -> (DVec3, DVec3) {
        let elapsed = time - self.start;
        let gained = gravity * elapsed;
        let position = self.position + (self.velocity + gained * 0.5) * elapsed;
        (position, self.velocity + gained)
    }

    /// Whether the body has had all the impacts that a step allows it.
    #[inline(always)]
    pub fn is_stalled(&self, physics: &Physics) -> bool {
        self.rounds >= physics.max_rounds
    }

    /// Like [`at`](Self::at), but a stalled body stays where it is. It takes no more impacts, so it
    /// would pass through others if it moved.
    #[inline]
    pub fn reached(&self, time: f64, physics: &Physics) -> (DVec3, DVec3) {
        let (position, velocity) = self.at(time, physics.gravity);
        match self.is_stalled(physics) {
            true => (self.position, velocity),
            false => (position, velocity),
        }
    }
}

/// A body. Its index in the solver's list is its slot, which changes when the list is sorted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    /// The latest leg.
    pub leg: Leg,
    pub radius: f64,
    pub mass: f64,
    /// Its index in the user's order.
    pub id: u32,
    pub image: [i32; 3],
}

impl Body {
    pub fn new(id: usize, particle: &Particle) -> Self {
        Self {
            leg: Leg::first(particle.position.into(), particle.velocity.into()),
            radius: particle.radius,
            mass: particle.mass,
            id: id as u32,
            image: [0; 3],
        }
    }

    /// Between steps, the body as the user sees it.
    pub fn particle(&self) -> Particle {
        Particle::new(self.leg.position.into(), self.radius)
            .with_velocity(self.leg.velocity.into())
            .with_mass(self.mass)
    }

    /// The kinetic energy. It is valid only between steps.
    #[inline(always)]
    pub fn kinetic_energy(&self) -> f64 {
        0.5 * self.mass * self.leg.velocity.length_squared()
    }
}

/// The slots along a Morton curve through the positions.
pub(super) fn morton_order(bodies: &[Body]) -> Vec<u32> {
    batches::morton_order(bodies, |body| (body.leg.position, body.id))
}
