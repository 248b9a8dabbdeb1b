//! The force along the normal: Hertz's or Hooke's spring, with a dashpot.

use std::f64::consts::PI;

use super::number::{Number, Vector};
use super::term::{Contact, DesignContact, Quantity, Response, Step, Term, Units, constants};
use crate::contact::{Damping, MaterialPair};

constants! {
    /// The "size" of a contact is the radius of its patch, √(R δ), under Hertz's law, and the
    /// reduced radius R under Hooke's.
    pub struct Normal {
        /// The part of the spring constant that is fixed.
        stiffness,
        /// The part of the spring constant that is proportional to the size, per unit of size.
        stiffness_per_size,
        /// The dashpot is this times the mass, and under Hertz's law also times the size.
        damping_rate,
        /// The dashpot also has this times √(mass × spring), which gives a fixed restitution.
        damping_ratio,
    }
}

impl Term for Normal {
    const HISTORY: &'static [Quantity] = &[];

    fn between(pair: &MaterialPair) -> Self {
        let mut term = Self::default();
        match (pair.interaction.stiffness, pair.is_hertz) {
            (Some(stiffness), true) => term.stiffness_per_size = stiffness,
            (Some(stiffness), false) => term.stiffness = stiffness,
            (None, true) => term.stiffness_per_size = 4.0 / 3.0 * pair.effective_modulus(),
            (None, false) => term.stiffness_per_size = 4.0 * pair.effective_modulus(),
        }
        match pair.damping() {
            Damping::Rate(rate) => term.damping_rate = rate,
            Damping::Restitution(value) => term.damping_ratio = damping_ratio(value, pair.is_hertz),
        }
        term
    }

    fn is_on(&self) -> bool {
        true
    }

    fn longest_step(&self, contact: &DesignContact) -> f64 {
        // Hertz's force grows as δ^1.5, so its slope is 1.5 times the force over the overlap.
        let slope = if contact.is_hertz { 1.5 } else { 1.0 };
        contact.step_limit(contact.spring * slope, contact.dashpot)
    }

    fn in_units(mut self, units: Units, is_hertz: bool) -> Self {
        let spring = units.mass / (units.time * units.time);
        self.stiffness /= spring;
        self.stiffness_per_size *= units.length / spring;
        self.damping_rate *= units.time * if is_hertz { units.length } else { 1.0 };
        self
    }
}

impl<N: Number> Normal<N> {
    /// Damping may pull as the grains part. That makes the restitution exact, as in LAMMPS.
    #[inline(always)]
    pub fn apply(
        &self,
        contact: &Contact<N>,
        step: Step<N>,
        _history: &mut Vector<N>,
        response: &mut Response<N>,
    ) {
        let zero = step.dt.constant(0.0);
        let is_touching = contact.overlap.exceeds(zero);
        let overlap = N::choose(is_touching, contact.overlap, zero);
        let mut size = contact.radius;
        let mut damping = self.damping_rate * contact.mass;
        if step.is_hertz {
            size = (contact.radius * overlap).square_root();
            damping = damping * size;
        }
        response.spring = self.stiffness + self.stiffness_per_size * size;
        response.impedance = (contact.mass * response.spring).square_root();
        response.dashpot = damping + self.damping_ratio * response.impedance;
        let parting_speed = contact.normal.dot(contact.velocity);
        let force = response.spring * overlap - response.dashpot * parting_speed;
        response.normal_force = N::choose(is_touching, force, zero);
    }
}

/// The damping that gives this restitution at any speed. The factor for Hertz's law is from
/// Antypov and Elliott (2011).
fn damping_ratio(restitution: f64, is_hertz: bool) -> f64 {
    let share_of_critical = 1.0 / (PI / restitution.ln()).hypot(1.0);
    share_of_critical * if is_hertz { 5.0_f64.sqrt() } else { 2.0 }
}
