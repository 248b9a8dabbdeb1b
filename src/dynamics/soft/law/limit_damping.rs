//! Keeps the normal damping from pulling on grains that are parting.

use super::number::{Number, Vector};
use super::term::{Contact, DesignContact, Quantity, Response, Step, Term, constants};
use crate::contact::MaterialPair;

constants! {
    pub struct LimitDamping {
        /// One or zero.
        is_limited,
    }
}

impl Term for LimitDamping {
    const HISTORY: &'static [Quantity] = &[];

    fn between(pair: &MaterialPair) -> Self {
        Self {
            is_limited: pair.limits_damping.into(),
        }
    }

    fn is_on(&self) -> bool {
        self.is_limited > 0.0
    }

    fn longest_step(&self, _: &DesignContact) -> f64 {
        f64::INFINITY
    }
}

impl<N: Number> LimitDamping<N> {
    #[inline(always)]
    pub fn apply(
        &self,
        _contact: &Contact<N>,
        step: Step<N>,
        _history: &mut Vector<N>,
        response: &mut Response<N>,
    ) {
        let zero = step.dt.constant(0.0);
        let pulls = zero.exceeds(response.normal_force * self.is_limited);
        response.normal_force = N::choose(pulls, zero, response.normal_force);
    }
}
