//! A body as the solver holds it.

use glam::DVec3;
use rayon::prelude::*;

use crate::dynamics::solver::Physics;
use crate::dynamics::{Particle, batches};

/// Ends a chain of legs.
pub(super) const NO_ENTRY: u32 = u32::MAX;

/// Light passes over the bodies give a thread at least this many.
pub(super) const GRAIN: usize = 4096;

/// Free flight from one impact to the next. A leg is never moved up to the present within a step,
/// so no rounding depends on where the step was cut into windows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub position: DVec3,
    pub velocity: DVec3,
    /// When it began, from the start of the step.
    pub start: f64,
    /// The depth of the event that began it.
    pub depth: u32,
    /// The body's impacts so far in this step.
    pub rounds: u32,
    /// The log entry of the leg before, while that may still be restored.
    pub previous: u32,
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
            previous: NO_ENTRY,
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

    #[inline(always)]
    pub fn is_stalled(&self, physics: &Physics) -> bool {
        self.rounds >= physics.max_rounds
    }

    /// Like [`at`](Self::at), but a stalled body stays put: flying blind, it would tunnel.
    #[inline]
    pub fn reached(&self, time: f64, physics: &Physics) -> (DVec3, DVec3) {
        let (position, velocity) = self.at(time, physics.gravity);
        match self.is_stalled(physics) {
            true => (self.position, velocity),
            false => (position, velocity),
        }
    }
}

/// Its index among the solver's bodies is its slot, which changes when they are sorted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    /// The latest leg.
    pub leg: Leg,
    pub radius: f64,
    pub mass: f64,
    /// Its position in the user's order.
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
}

/// The kinetic energy between steps. It is summed in integers, so the order does not matter.
pub(super) fn kinetic_energy(bodies: &[Body]) -> f64 {
    let each = bodies.par_iter().with_min_len(GRAIN);
    let energies = each.map(|body| 0.5 * body.mass * body.leg.velocity.length_squared());
    let largest = energies.clone().reduce(|| 0.0, f64::max);
    let unit = (largest / (1u64 << 62) as f64).max(f64::MIN_POSITIVE);
    let units = energies.map(|energy| i128::from((energy / unit) as i64));
    units.sum::<i128>() as f64 * unit
}

/// The slots along a Morton curve through the positions.
pub(super) fn morton_order(bodies: &[Body]) -> Vec<u32> {
    batches::morton_order(bodies, |body| (body.leg.position, body.id))
}

/// Puts the bodies in Morton order, so that any run of slots is a compact region.
pub(super) fn sort_by_cell(bodies: &mut [Body]) {
    let mut order = morton_order(bodies);
    // Following each cycle of the permutation saves a second copy of the bodies.
    for first in 0..bodies.len() {
        let (displaced, mut slot) = (bodies[first], first);
        while order[slot] as usize != slot {
            let source = std::mem::replace(&mut order[slot], slot as u32) as usize;
            bodies[slot] = if source == first {
                displaced
            } else {
                bodies[source]
            };
            slot = source;
        }
    }
}
