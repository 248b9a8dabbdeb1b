//! The simplified JKR of LIGGGHTS: a pull in proportion to the area in which two spheres meet.

use std::f64::consts::TAU;

use super::number::{Number, Vector};
use super::term::{Contact, DesignContact, Quantity, Response, Step, Term, Units, constants};
use crate::contact::{Coefficient, MaterialPair};

constants! {
    pub struct Cohesion {
        /// The pull over the area, which is 2 π R δ.
        energy_density,
    }
}

impl Term for Cohesion {
    const HISTORY: &'static [Quantity] = &[];

    fn between(pair: &MaterialPair) -> Self {
        Self {
            energy_density: pair.coefficient(Coefficient::Cohesion),
        }
    }

    fn is_on(&self) -> bool {
        self.energy_density > 0.0
    }

    /// The deeper overlap is already in the contact's spring, and so in the other terms' limits.
    fn longest_step(&self, _: &DesignContact) -> f64 {
        f64::INFINITY
    }

    fn in_units(mut self, units: Units, _: bool) -> Self {
        self.energy_density *= units.length * units.time * units.time / units.mass;
        self
    }
}

impl Cohesion {
    /// The overlap under no load, over the reduced radius, for Hertz's 4/3 E*.
    pub fn resting_overlap(&self, stiffness: f64) -> f64 {
        (TAU * self.energy_density / stiffness).powi(2)
    }
}

impl<N: Number> Cohesion<N> {
    #[inline(always)]
    pub fn apply(
        &self,
        contact: &Contact<N>,
        step: Step<N>,
        _history: &mut Vector<N>,
        response: &mut Response<N>,
    ) {
        let zero = step.dt.constant(0.0);
        let pull = N::product(TAU, [self.energy_density, contact.radius, contact.overlap]);
        response.normal_force =
            response.normal_force - N::choose(contact.overlap.exceeds(zero), pull, zero);
    }
}
