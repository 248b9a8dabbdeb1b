//! The element that friction terms are built from: a spring and a dashpot that slip at a limit.

use super::number::{Number, Vector};
use super::term::{Contact, DesignContact, INERTIA, Response};

/// The angular spring over (coefficient × radius)² times the normal spring, in model C of Ai,
/// Chen, Rotter and Ooi (2011).
const ANGULAR_STIFFNESS: f64 = 2.25;

pub struct Slider<N> {
    pub spring: N,
    pub dashpot: N,
    /// The largest force or torque that the two exert together.
    pub limit: N,
}

impl<N: Number> Slider<N> {
    /// The slider that resists a relative rotation, with a torque of up to `friction` times the
    /// reduced radius times the normal force.
    #[inline(always)]
    pub fn angular(friction: N, contact: &Contact<N>, response: &Response<N>) -> Self {
        let arm = friction * contact.radius;
        Self {
            spring: N::product(ANGULAR_STIFFNESS, [arm, arm, response.spring]),
            dashpot: arm * contact.radius * response.impedance,
            limit: arm * response.friction_load(),
        }
    }

    /// Stretches the spring by the tangential part of `motion` for `dt`, and returns the force or
    /// torque that opposes it. While it slips, the spring is shortened to what the limit can hold.
    #[inline(always)]
    pub fn resist(
        &self,
        stretch: &mut Vector<N>,
        motion: Vector<N>,
        normal: Vector<N>,
        dt: N,
    ) -> Vector<N> {
        let rate = motion.tangential(normal);
        // The normal has turned since the last step, so the old stretch is projected too.
        let stuck = stretch.tangential(normal) + rate * dt;
        let damping = rate * self.dashpot;
        let trial = stuck * self.spring + damping;
        let size = trial.dot(trial).square_root();
        let slips = size.exceeds(self.limit);
        let pull = Vector::choose(slips, trial * (self.limit / size), trial);
        let slipped = N::divide(pull - damping, self.spring);
        let is_loaded = self.limit.exceeds(dt.constant(0.0));
        *stretch = Vector::choose(slips, slipped, stuck).only_where(is_loaded);
        (-pull).only_where(is_loaded)
    }
}

/// The stability limit of [`Slider::angular`].
pub fn longest_angular_step(friction: f64, contact: &DesignContact) -> f64 {
    // Two equal grains have a reduced moment of inertia of 4 × INERTIA × mass × radius², in terms
    // of their reduced mass and radius. Dividing by it leaves an equivalent linear oscillator.
    let gain = 0.25 * friction / INERTIA;
    contact.step_limit(
        gain * ANGULAR_STIFFNESS * friction * contact.spring,
        gain * (contact.mass * contact.spring).sqrt(),
    )
}
