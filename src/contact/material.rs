//! What the user says about grains and their contacts.

use std::ops::RangeInclusive;

use crate::{Error, Result};

const POSITIVE: RangeInclusive<f64> = 1e-60..=1e60;
const RATIO: RangeInclusive<f64> = 0.0..=1e3;

/// How the force between soft grains grows with their overlap δ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContactLaw {
    /// Hertz and Mindlin's elastic spheres: the force grows as δ^1.5.
    #[default]
    Hertz,
    /// A linear spring.
    Hooke,
}

/// What grains or walls of one kind are made of, for the soft solver.
///
/// ```
/// use cellide::Material;
///
/// let glass = Material::new(63e9).with_density(2500.0).with_poissons_ratio(0.24);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Material {
    pub(crate) youngs_modulus: f64,
    pub(crate) poissons_ratio: f64,
    pub(crate) density: Option<f64>,
    pub(crate) friction: f64,
    pub(crate) rolling_friction: f64,
    pub(crate) restitution: f64,
}

impl Material {
    /// A material of this Young's modulus.
    pub const fn new(youngs_modulus: f64) -> Self {
        Self {
            youngs_modulus,
            poissons_ratio: 0.3,
            density: None,
            friction: 0.5,
            rolling_friction: 0.0,
            restitution: 0.5,
        }
    }

    /// From −0.99 to 0.5. The default is 0.3.
    pub const fn with_poissons_ratio(mut self, ratio: f64) -> Self {
        self.poissons_ratio = ratio;
        self
    }

    /// Gives each grain the mass of a sphere of this density, in 2D too. By default grains keep
    /// their own masses.
    pub const fn with_density(mut self, density: f64) -> Self {
        self.density = Some(density);
        self
    }

    /// Coulomb's coefficient of sliding friction. The default is 0.5.
    pub const fn with_friction(mut self, friction: f64) -> Self {
        self.friction = friction;
        self
    }

    /// The largest torque against rolling, over the normal force times the reduced radius. The
    /// default is 0.
    pub const fn with_rolling_friction(mut self, friction: f64) -> Self {
        self.rolling_friction = friction;
        self
    }

    /// Parting over closing speed in a head-on impact, from 0 to 1. The default is 0.5.
    pub const fn with_restitution(mut self, restitution: f64) -> Self {
        self.restitution = restitution;
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        check([
            ("youngs_modulus", Some(self.youngs_modulus), POSITIVE),
            ("poissons_ratio", Some(self.poissons_ratio), -0.99..=0.5),
            ("density", self.density, POSITIVE),
            ("friction", Some(self.friction), RATIO),
            ("rolling_friction", Some(self.rolling_friction), RATIO),
            ("restitution", Some(self.restitution), 0.0..=1.0),
        ])
    }
}

/// Constants of a soft contact that replace those mixed from its two materials. What is not set
/// stays as it was.
///
/// ```
/// use cellide::Interaction;
///
/// // LAMMPS's `pair_style gran/hooke/history 2e5 NULL 50 NULL 0.5 1`.
/// let contact = Interaction::new().with_stiffness(2e5).with_damping(50.0).with_friction(0.5);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Interaction {
    pub(crate) stiffness: Option<f64>,
    pub(crate) tangential_stiffness: Option<f64>,
    pub(crate) damping: Option<Damping>,
    pub(crate) tangential_damping: Option<f64>,
    pub(crate) friction: Option<f64>,
    pub(crate) rolling_friction: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Damping {
    Rate(f64),
    Restitution(f64),
}

impl Interaction {
    /// One that replaces nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The k of Hooke's force k δ, or of Hertz's k δ √(R δ) with R the reduced radius.
    pub const fn with_stiffness(mut self, stiffness: f64) -> Self {
        self.stiffness = Some(stiffness);
        self
    }

    /// The tangential stiffness over the normal one. The default is Mindlin's under Hertz's law
    /// with the materials' stiffness, and otherwise 2/7.
    pub const fn with_tangential_stiffness(mut self, ratio: f64) -> Self {
        self.tangential_stiffness = Some(ratio);
        self
    }

    /// The γ of the normal damping force γ m v, with m the reduced mass, in place of a
    /// restitution. Under Hertz's law the force is also multiplied by √(R δ).
    pub const fn with_damping(mut self, rate: f64) -> Self {
        self.damping = Some(Damping::Rate(rate));
        self
    }

    /// The damping that gives this restitution, in place of a rate.
    pub const fn with_restitution(mut self, restitution: f64) -> Self {
        self.damping = Some(Damping::Restitution(restitution));
        self
    }

    /// The tangential damping over the normal one. The default is 0.5.
    pub const fn with_tangential_damping(mut self, ratio: f64) -> Self {
        self.tangential_damping = Some(ratio);
        self
    }

    /// As for [`Material::with_friction`].
    pub const fn with_friction(mut self, friction: f64) -> Self {
        self.friction = Some(friction);
        self
    }

    /// As for [`Material::with_rolling_friction`].
    pub const fn with_rolling_friction(mut self, friction: f64) -> Self {
        self.rolling_friction = Some(friction);
        self
    }

    /// What it sets, and otherwise what `below` does.
    pub(crate) fn over(self, below: Self) -> Self {
        Self {
            stiffness: self.stiffness.or(below.stiffness),
            tangential_stiffness: self.tangential_stiffness.or(below.tangential_stiffness),
            damping: self.damping.or(below.damping),
            tangential_damping: self.tangential_damping.or(below.tangential_damping),
            friction: self.friction.or(below.friction),
            rolling_friction: self.rolling_friction.or(below.rolling_friction),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let damping = match self.damping {
            Some(Damping::Rate(rate)) => ("damping", Some(rate), 0.0..=1e60),
            Some(Damping::Restitution(value)) => ("restitution", Some(value), 0.0..=1.0),
            None => ("damping", None, RATIO),
        };
        let tangential = self.tangential_stiffness;
        check([
            ("stiffness", self.stiffness, POSITIVE),
            ("tangential_stiffness", tangential, 1e-3..=1e3),
            damping,
            ("tangential_damping", self.tangential_damping, RATIO),
            ("friction", self.friction, RATIO),
            ("rolling_friction", self.rolling_friction, RATIO),
        ])
    }
}

fn check(values: [(&'static str, Option<f64>, RangeInclusive<f64>); 6]) -> Result<()> {
    for (name, value, range) in values {
        if let Some(value) = value.filter(|value| !range.contains(value)) {
            let (low, high) = range.into_inner();
            let reason = format!("is {value:?}, and must be from {low:?} to {high:?}");
            return Err(Error::setting(name, reason));
        }
    }
    Ok(())
}
