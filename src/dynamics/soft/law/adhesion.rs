//! The adhesion of Johnson, Kendall and Roberts (JKR), which replaces Hertz's force where it acts.
//!
//! With a the radius of the contact's patch and s = √a, the overlap is δ = s⁴ / R − c s, and the force
//! is K s³ (s³ / R − 3 c / 2). K is Hertz's 4/3 E*, and c is √(2 π w / E*) for a work of adhesion w.

use std::f64::consts::TAU;

use super::normal::Normal;
use super::number::{Number, Vector};
use super::term::{Contact, DesignContact, Quantity, Response, Step, Term, Units, constants};
use crate::contact::{Coefficient, MaterialPair};

constants! {
    /// The last three are those of [`Normal`].
    pub struct Adhesion {
        /// The c above.
        strength,
        stiffness,
        damping_rate,
        damping_ratio,
    }
}

impl Term for Adhesion {
    /// One from when the two touch until the neck between them breaks, and otherwise zero.
    const HISTORY: &'static [Quantity] = &[Quantity::Angle];

    fn between(pair: &MaterialPair) -> Self {
        let work = pair.coefficient(Coefficient::Adhesion);
        if work == 0.0 {
            return Self::default();
        }
        let normal = Normal::between(pair);
        Self {
            strength: (TAU * work / (0.75 * normal.stiffness_per_size)).sqrt(),
            stiffness: normal.stiffness_per_size,
            damping_rate: normal.damping_rate,
            damping_ratio: normal.damping_ratio,
        }
    }

    fn is_on(&self) -> bool {
        self.strength > 0.0
    }

    /// The wider patch is already in the contact's spring, and so in the other terms' limits.
    fn longest_step(&self, _: &DesignContact) -> f64 {
        f64::INFINITY
    }

    /// The neck breaks where δ is least. The margin lets the term see that before the pair is dropped.
    fn reach(&self, radius: f64) -> f64 {
        1.01 * 0.75 * self.strength * (0.25 * self.strength * radius).cbrt()
    }

    fn in_units(mut self, units: Units, _: bool) -> Self {
        self.strength /= units.length.sqrt();
        self.stiffness *= units.length * units.time * units.time / units.mass;
        self.damping_rate *= units.time * units.length;
        self
    }
}

impl Adhesion {
    /// The overlap under no load, over the reduced radius.
    pub fn resting_overlap(&self, radius: f64) -> f64 {
        (1.5 * self.strength / radius.sqrt()).powf(4.0 / 3.0) / 3.0
    }

    /// The work of adhesion at which that would be `overlap`.
    pub fn work_for(&self, overlap: f64, radius: f64) -> f64 {
        (3.0 * overlap).powf(1.5) * radius * self.stiffness / (3.0 * TAU)
    }
}

impl<N: Number> Adhesion<N> {
    #[inline(always)]
    pub fn apply(
        &self,
        contact: &Contact<N>,
        step: Step<N>,
        history: &mut Vector<N>,
        response: &mut Response<N>,
    ) {
        let zero = step.dt.constant(0.0);
        let Contact {
            overlap, radius, ..
        } = *contact;
        let strength = self.strength;
        let squared = strength * strength;
        let is_touching = overlap.exceeds(zero);
        let is_unbroken = (overlap * overlap * overlap)
            .exceeds(squared * squared * radius * zero.constant(-27.0 / 256.0));
        let neck = N::choose(is_touching, zero.constant(1.0), history.x);
        history.x = N::choose(
            strength.exceeds(zero),
            N::choose(is_unbroken, neck, zero),
            zero,
        );

        // From a patch as wide as the grain, each of these rounds takes the fourth root of the
        // relative error. Newton's method then closes in from above, on the stable branch.
        let pressed = N::choose(is_touching, overlap, zero);
        let mut root = radius.square_root();
        for _ in 0..3 {
            root = (radius * (pressed + strength * root))
                .square_root()
                .square_root();
        }
        for _ in 0..6 {
            let cube = root * root * root;
            root = (zero.constant(3.0) * cube * root + radius * overlap)
                / (zero.constant(4.0) * cube - radius * strength);
        }

        let size = root * root;
        let cube = size * root;
        let spring = self.stiffness * size;
        let impedance = (contact.mass * spring).square_root();
        let dashpot = self.damping_rate * contact.mass * size + self.damping_ratio * impedance;
        let elastic = self.stiffness * cube * (cube / radius - zero.constant(1.5) * strength);
        let force = elastic - dashpot * contact.normal.dot(contact.velocity);
        let twice_pull_off = zero.constant(1.125) * squared * self.stiffness * radius;
        let holds = history.x.exceeds(zero);
        response.normal_force = N::choose(holds, force, response.normal_force);
        response.adhesive_load = N::choose(holds, twice_pull_off, zero);
        response.spring = N::choose(holds, spring, response.spring);
        response.dashpot = N::choose(holds, dashpot, response.dashpot);
        response.impedance = N::choose(holds, impedance, response.impedance);
    }
}
