//! The force at one soft contact, in f64. The back ends' kernels are tested against it.

use glam::DVec3;

use super::touch::Touch;

/// A solid sphere's moment of inertia, over its mass times its radius squared.
pub(crate) const INERTIA: f64 = 0.4;

/// The overlap, in radii, at which a Hertzian contact's stiffness sets the longest step.
const DESIGN_OVERLAP: f64 = 0.02;

/// The constants between two kinds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PairLaw {
    /// The same for every law of a simulation.
    pub is_hertz: bool,
    /// The normal spring is this, plus `sized_stiffness` times the contact's size. That is the
    /// radius of the contact patch under Hertz's law, and the reduced radius under Hooke's.
    pub stiffness: f64,
    pub sized_stiffness: f64,
    /// Over the normal spring.
    pub tangential_stiffness: f64,
    /// The normal dashpot is this times the mass, and under Hertz's law times the size,
    pub damping_rate: f64,
    /// plus this times the root of the mass times the spring.
    pub damping_ratio: f64,
    /// Over the normal dashpot.
    pub tangential_damping: f64,
    pub friction: f64,
    pub rolling_friction: f64,
}

/// A contact's history, which ends when it opens. The partner sees both with the opposite sign.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Springs {
    /// A length.
    pub slide: DVec3,
    /// An angle.
    pub roll: DVec3,
}

/// Powers of two near a grain's size, mass and contact time. In them any scene fits f32, and
/// converting to them rounds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Units {
    pub length: f64,
    pub mass: f64,
    pub time: f64,
}

impl PairLaw {
    /// Winds the springs on by `dt`. Returns the force on the grain, which acts at the middle of
    /// the overlap, and the couple of rolling friction.
    ///
    /// Damping may pull as the grains part. That makes the restitution exact, as in LAMMPS.
    pub fn push(&self, touch: &Touch, springs: &mut Springs, dt: f64) -> (DVec3, DVec3) {
        let (spring, dashpot) = self.normal(touch.radius, touch.overlap, touch.mass);
        let load = spring * touch.overlap - dashpot * touch.normal.dot(touch.velocity);
        let sliding = Slider {
            spring: spring * self.tangential_stiffness,
            dashpot: dashpot * self.tangential_damping,
            limit: self.friction * load.abs(),
        };
        // Model C of Ai, Chen, Rotter and Ooi (2011).
        let arm = self.rolling_friction * touch.radius;
        let rolling = Slider {
            spring: 2.25 * arm * arm * spring,
            dashpot: arm * touch.radius * (touch.mass * spring).sqrt(),
            limit: arm * load.abs(),
        };
        let friction = sliding.resist(&mut springs.slide, touch.velocity, touch.normal, dt);
        let couple = rolling.resist(&mut springs.roll, touch.spin, touch.normal, dt);
        (touch.normal * load + friction, couple)
    }

    fn normal(&self, radius: f64, overlap: f64, mass: f64) -> (f64, f64) {
        let patch = (radius * overlap).sqrt();
        let (size, damped) = match self.is_hertz {
            true => (patch, patch),
            false => (radius, 1.0),
        };
        let spring = self.stiffness + self.sized_stiffness * size;
        let dashpot = self.damping_rate * mass * damped;
        let dashpot = dashpot + self.damping_ratio * (mass * spring).sqrt();
        (spring, dashpot)
    }

    /// The stability limit for a grain packed among its like. A lone pair would bear twice this.
    pub fn longest_step(&self, radius: f64, mass: f64) -> f64 {
        let (overlap, radius, mass) = (DESIGN_OVERLAP * radius, 0.5 * radius, 0.5 * mass);
        let (spring, dashpot) = self.normal(radius, overlap, mass);
        let limit = |spring: f64, dashpot: f64| {
            let decay = 0.5 * dashpot / mass;
            1.0 / ((spring / mass + decay * decay).sqrt() + decay)
        };
        // A force at the surface also turns the grain, so it meets less inertia.
        let sideways = f64::from(self.friction > 0.0) * (1.0 + 1.0 / INERTIA);
        let arm = self.rolling_friction;
        let turning = 0.25 * arm / INERTIA;
        let head_on = limit(spring * if self.is_hertz { 1.5 } else { 1.0 }, dashpot);
        let sliding = limit(
            sideways * self.tangential_stiffness * spring,
            sideways * self.tangential_damping * dashpot,
        );
        let rolling = limit(
            turning * 2.25 * arm * spring,
            turning * (mass * spring).sqrt(),
        );
        head_on.min(sliding).min(rolling)
    }

    pub fn in_units(mut self, units: Units) -> Self {
        let spring = units.mass / (units.time * units.time);
        self.stiffness /= spring;
        self.sized_stiffness *= units.length / spring;
        self.damping_rate *= units.time * if self.is_hertz { units.length } else { 1.0 };
        self
    }
}

/// A spring and a dashpot in the tangent plane, which slip past a limit.
struct Slider {
    spring: f64,
    dashpot: f64,
    limit: f64,
}

impl Slider {
    fn resist(&self, stretch: &mut DVec3, rate: DVec3, normal: DVec3, dt: f64) -> DVec3 {
        if self.limit == 0.0 {
            *stretch = DVec3::ZERO;
            return DVec3::ZERO;
        }
        let rate = rate.reject_from_normalized(normal);
        *stretch = stretch.reject_from_normalized(normal) + rate * dt;
        let mut pull = *stretch * self.spring + rate * self.dashpot;
        let size = pull.length();
        if size > self.limit {
            pull *= self.limit / size;
            *stretch = (pull - rate * self.dashpot) / self.spring;
        }
        -pull
    }
}
