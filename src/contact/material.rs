//! What the user says about grains and their contacts.

use std::ops::RangeInclusive;

use crate::stored::{Stored, Words};
use crate::{Error, Result};

const POSITIVE: RangeInclusive<f64> = 1e-60..=1e60;
const RATIO: RangeInclusive<f64> = 0.0..=1e3;

/// Defines [`Coefficient`], with a setter for each on [`Material`] and on [`Interaction`].
macro_rules! coefficients {
    ($($(#[$doc:meta])* $name:ident {
        key: $key:literal, setter: $setter:ident, default: $default:literal, range: $range:expr,
    })*) => {
        /// A parameter of a contact term. Each material has a value, two materials mix by the
        /// geometric mean, and an [`Interaction`] can replace the result.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Coefficient {
            $($name,)*
        }

        impl Coefficient {
            pub const ALL: &[Self] = &[$(Self::$name),*];
            /// Every [`key`](Self::key), with blanks between.
            pub const KEYS: &str = concat!($($key, " "),*).trim_ascii();
            const DEFAULTS: [f64; COEFFICIENTS] = [$($default),*];

            /// Its name in scene files, errors and checkpoints.
            pub const fn key(self) -> &'static str {
                match self {
                    $(Self::$name => $key,)*
                }
            }

            fn range(self) -> RangeInclusive<f64> {
                match self {
                    $(Self::$name => $range,)*
                }
            }
        }

        impl Material {$(
            $(#[$doc])*
            #[doc = concat!("The default is ", stringify!($default), ".")]
            pub const fn $setter(self, value: f64) -> Self {
                self.with_coefficient(Coefficient::$name, value)
            }
        )*}

        impl Interaction {$(
            #[doc = concat!("As for [`Material::", stringify!($setter), "`].")]
            pub const fn $setter(self, value: f64) -> Self {
                self.with_coefficient(Coefficient::$name, value)
            }
        )*}
    };
}

// Add a new one at the end, since checkpoints store the first two by position.
coefficients! {
    /// Coulomb's coefficient of sliding friction.
    Friction {
        key: "friction", setter: with_friction, default: 0.5, range: RATIO,
    }
    /// The largest torque against rolling, over the normal force times the reduced radius.
    RollingFriction {
        key: "rolling_friction", setter: with_rolling_friction, default: 0.0, range: RATIO,
    }
    /// The largest torque against spin about a contact's normal, over the normal force times the
    /// reduced radius. Only the soft solver has it.
    TwistingFriction {
        key: "twisting_friction", setter: with_twisting_friction, default: 0.0, range: RATIO,
    }
    /// The work of adhesion w of JKR's theory, an energy per area. It takes a force of 3/2 π w R to part
    /// a contact of reduced radius R. It needs the soft solver, with Hertz's law.
    Adhesion {
        key: "adhesion", setter: with_adhesion, default: 0.0, range: 0.0..=1e60,
    }
    /// The energy density of LIGGGHTS's simplified JKR, which pulls with this times the area of the
    /// contact. It needs the soft solver, with Hertz's law.
    Cohesion {
        key: "cohesion", setter: with_cohesion, default: 0.0, range: 0.0..=1e60,
    }
}

const COEFFICIENTS: usize = Coefficient::ALL.len();

impl Coefficient {
    /// Those beyond sliding and rolling friction. Only the soft solver has them, and a checkpoint
    /// stores each in a section of its own.
    pub fn extras() -> impl Iterator<Item = Self> {
        Self::ALL[2..].iter().copied()
    }

    pub fn default_value(self) -> f64 {
        Self::DEFAULTS[self as usize]
    }
}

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
    pub(super) coefficients: [f64; COEFFICIENTS],
    pub(crate) restitution: f64,
}

impl Material {
    /// A material of this Young's modulus.
    pub const fn new(youngs_modulus: f64) -> Self {
        Self {
            youngs_modulus,
            poissons_ratio: 0.3,
            density: None,
            coefficients: Coefficient::DEFAULTS,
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

    /// The keys, such as `"friction"`, that a scene file takes both for a material and for an
    /// interaction, and that two materials mix by the geometric mean. Later releases may add some.
    pub fn coefficient_keys() -> impl Iterator<Item = &'static str> {
        Coefficient::KEYS.split(' ')
    }

    pub(crate) const fn with_coefficient(mut self, coefficient: Coefficient, value: f64) -> Self {
        self.coefficients[coefficient as usize] = value;
        self
    }

    /// The parting speed over the closing speed in a head-on impact, from 0 to 1. The default is 0.5.
    pub const fn with_restitution(mut self, restitution: f64) -> Self {
        self.restitution = restitution;
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        check("youngs_modulus", Some(self.youngs_modulus), POSITIVE)?;
        check("poissons_ratio", Some(self.poissons_ratio), -0.99..=0.5)?;
        check("density", self.density, POSITIVE)?;
        check_coefficients(self.coefficients.map(Some))?;
        check("restitution", Some(self.restitution), 0.0..=1.0)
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
    pub(super) coefficients: [Option<f64>; COEFFICIENTS],
}

/// The two ways to give the normal damping.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Damping {
    Rate(f64),
    Restitution(f64),
}

impl Interaction {
    /// An interaction that replaces no constant.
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

    pub(crate) const fn with_coefficient(mut self, coefficient: Coefficient, value: f64) -> Self {
        self.coefficients[coefficient as usize] = Some(value);
        self
    }

    /// Takes each constant from `self` if it is set there, and otherwise from `below`.
    pub(crate) fn over(self, below: Self) -> Self {
        Self {
            stiffness: self.stiffness.or(below.stiffness),
            tangential_stiffness: self.tangential_stiffness.or(below.tangential_stiffness),
            damping: self.damping.or(below.damping),
            tangential_damping: self.tangential_damping.or(below.tangential_damping),
            coefficients: std::array::from_fn(|at| {
                self.coefficients[at].or(below.coefficients[at])
            }),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check("stiffness", self.stiffness, POSITIVE)?;
        check(
            "tangential_stiffness",
            self.tangential_stiffness,
            1e-3..=1e3,
        )?;
        match self.damping {
            Some(Damping::Rate(rate)) => check("damping", Some(rate), 0.0..=1e60)?,
            Some(Damping::Restitution(value)) => check("restitution", Some(value), 0.0..=1.0)?,
            None => {}
        }
        check("tangential_damping", self.tangential_damping, RATIO)?;
        check_coefficients(self.coefficients)
    }
}

fn check_coefficients(values: [Option<f64>; COEFFICIENTS]) -> Result<()> {
    let mut each = Coefficient::ALL.iter().zip(values);
    each.try_for_each(|(coefficient, value)| check(coefficient.key(), value, coefficient.range()))
}

fn check(name: &'static str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<()> {
    let Some(value) = value.filter(|value| !range.contains(value)) else {
        return Ok(());
    };
    let (low, high) = range.into_inner();
    let reason = format!("is {value:?}, and must be from {low:?} to {high:?}");
    Err(Error::setting(name, reason))
}

/// Leaves out the [extra coefficients](Coefficient::extras).
impl Stored for Material {
    fn put(&self, words: &mut Vec<u64>) {
        (self.youngs_modulus, self.poissons_ratio, self.density).put(words);
        (self.coefficients[0], self.coefficients[1], self.restitution).put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let mut all = Self::new(Stored::take(words)?);
        (all.poissons_ratio, all.density) = Stored::take(words)?;
        (all.coefficients[0], all.coefficients[1], all.restitution) = Stored::take(words)?;
        Some(all)
    }
}

/// Leaves out the [extra coefficients](Coefficient::extras).
impl Stored for Interaction {
    fn put(&self, words: &mut Vec<u64>) {
        (self.stiffness, self.tangential_stiffness, self.damping).put(words);
        (
            self.tangential_damping,
            self.coefficients[0],
            self.coefficients[1],
        )
            .put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let mut all = Self::new();
        (all.stiffness, all.tangential_stiffness, all.damping) = Stored::take(words)?;
        (
            all.tangential_damping,
            all.coefficients[0],
            all.coefficients[1],
        ) = Stored::take(words)?;
        Some(all)
    }
}
