//! Twisting friction: a torque against the relative spin about the normal.

use super::number::{Number, Vector};
use super::slider::{Slider, longest_angular_step};
use super::term::{Contact, DesignContact, Quantity, Response, Step, Term, constants};
use crate::contact::{Coefficient, MaterialPair};

constants! {
    pub struct Twisting {
        /// The largest torque, over the normal force times the reduced radius.
        friction,
    }
}

impl Term for Twisting {
    /// The angle through which the spring is wound about the normal.
    const HISTORY: &'static [Quantity] = &[Quantity::Angle];

    fn between(pair: &MaterialPair) -> Self {
        Self {
            friction: pair.coefficient(Coefficient::TwistingFriction),
        }
    }

    fn is_on(&self) -> bool {
        self.friction > 0.0
    }

    fn longest_step(&self, contact: &DesignContact) -> f64 {
        longest_angular_step(self.friction, contact)
    }
}

impl<N: Number> Twisting<N> {
    #[inline(always)]
    pub fn apply(
        &self,
        contact: &Contact<N>,
        step: Step<N>,
        history: &mut Vector<N>,
        response: &mut Response<N>,
    ) {
        let slider = Slider::angular(self.friction, contact, response);
        let rate = contact.spin.dot(contact.normal);
        let stuck = history.x + rate * step.dt;
        let damping = rate * slider.dashpot;
        let trial = stuck * slider.spring + damping;
        let slips = trial.magnitude().exceeds(slider.limit);
        let torque = N::choose(slips, trial * (slider.limit / trial.magnitude()), trial);
        let angle = N::choose(slips, (torque - damping) / slider.spring, stuck);
        let zero = step.dt.constant(0.0);
        let is_loaded = slider.limit.exceeds(zero);
        history.x = N::choose(is_loaded, angle, zero);
        response.couple = response.couple - contact.normal * N::choose(is_loaded, torque, zero);
    }
}
