//! Rolling friction: a torque against the relative spin about axes in the tangent plane.

use super::number::{Number, Vector};
use super::slider::{Slider, longest_angular_step};
use super::term::{Contact, DesignContact, Quantity, Response, Step, Term, constants};
use crate::contact::{Coefficient, MaterialPair};

constants! {
    pub struct Rolling {
        /// The largest torque, over the normal force times the reduced radius.
        friction,
    }
}

impl Term for Rolling {
    /// The angle through which the spring is wound, as a vector along its axis.
    const HISTORY: &'static [Quantity] = &[Quantity::Angle; 3];

    fn between(pair: &MaterialPair) -> Self {
        Self {
            friction: pair.coefficient(Coefficient::RollingFriction),
        }
    }

    fn is_on(&self) -> bool {
        self.friction > 0.0
    }

    fn longest_step(&self, contact: &DesignContact) -> f64 {
        longest_angular_step(self.friction, contact)
    }
}

impl<N: Number> Rolling<N> {
    #[inline(always)]
    pub fn apply(
        &self,
        contact: &Contact<N>,
        step: Step<N>,
        history: &mut Vector<N>,
        response: &mut Response<N>,
    ) {
        let slider = Slider::angular(self.friction, contact, response);
        let torque = slider.resist(history, contact.spin, contact.normal, step.dt);
        response.couple = response.couple + torque;
    }
}
