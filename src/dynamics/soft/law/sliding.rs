//! Sliding friction: a tangential spring and dashpot that slip at Coulomb's limit.

use super::number::{Number, Vector};
use super::slider::Slider;
use super::term::{Contact, DesignContact, INERTIA, Quantity, Response, Step, Term, constants};
use crate::contact::{Coefficient, MaterialPair};

/// With this ratio of stiffnesses, a contact vibrates at the same frequency along the tangent as
/// along the normal.
const EQUAL_FREQUENCIES: f64 = 2.0 / 7.0;

constants! {
    pub struct Sliding {
        /// The tangential spring over the normal one.
        stiffness_ratio,
        /// The tangential dashpot over the normal one.
        damping_ratio,
        /// Coulomb's coefficient.
        friction,
    }
}

impl Term for Sliding {
    /// The stretch of the spring.
    const HISTORY: &'static [Quantity] = &[Quantity::Length; 3];

    fn between(pair: &MaterialPair) -> Self {
        let given = &pair.interaction;
        let default_ratio = if pair.is_hertz && given.stiffness.is_none() {
            // Mindlin's 8 G* over Hertz's 4/3 E*.
            6.0 * pair.effective_shear_modulus() / pair.effective_modulus()
        } else {
            EQUAL_FREQUENCIES
        };
        Self {
            stiffness_ratio: given.tangential_stiffness.unwrap_or(default_ratio),
            damping_ratio: given.tangential_damping.unwrap_or(0.5),
            friction: pair.coefficient(Coefficient::Friction),
        }
    }

    fn is_on(&self) -> bool {
        self.friction > 0.0
    }

    fn longest_step(&self, contact: &DesignContact) -> f64 {
        // A force at the surface also turns the grain, so the surface accelerates this much faster.
        let gain = 1.0 + 1.0 / INERTIA;
        contact.step_limit(
            gain * self.stiffness_ratio * contact.spring,
            gain * self.damping_ratio * contact.dashpot,
        )
    }
}

impl<N: Number> Sliding<N> {
    #[inline(always)]
    pub fn apply(
        &self,
        contact: &Contact<N>,
        step: Step<N>,
        history: &mut Vector<N>,
        response: &mut Response<N>,
    ) {
        let slider = Slider {
            spring: response.spring * self.stiffness_ratio,
            dashpot: response.dashpot * self.damping_ratio,
            limit: self.friction * response.friction_load(),
        };
        response.tangential_force =
            slider.resist(history, contact.velocity, contact.normal, step.dt);
    }
}
