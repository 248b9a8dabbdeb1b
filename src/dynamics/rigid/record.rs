//! The impulses of a step, on their way to the ledger.

use glam::DVec3;

use super::body::BodyPair;
use super::manifold::Manifold;
use super::step::Step;
use crate::dynamics::ledger::Ledger;
use crate::dynamics::{Impact, Partner};

/// An impulse between two bodies.
pub(super) struct Record {
    /// From the start of the step.
    pub time: f64,
    pair: BodyPair,
    /// On the second body.
    impulse: DVec3,
    virial: f64,
}

impl Record {
    pub fn new(time: f64, manifold: &Manifold, impulse: DVec3) -> Self {
        Self {
            time,
            pair: manifold.pair,
            impulse,
            virial: impulse.dot(manifold.between),
        }
    }

    /// Enters it in the ledger as an [`Impact`].
    pub fn report(&self, step: &Step, ledger: &mut Ledger) {
        let [body, other] = self.pair;
        let (partner, virial) = match other.checked_sub(step.first_wall) {
            Some(wall) => (Partner::Wall(wall), 0.0),
            None => (Partner::Body(other.max(body)), self.virial),
        };
        let impact = Impact {
            time: ledger.time + self.time,
            body: body.min(other),
            partner,
            impulse: if body < other {
                -self.impulse
            } else {
                self.impulse
            }
            .into(),
        };
        ledger.record(impact, virial);
    }
}
