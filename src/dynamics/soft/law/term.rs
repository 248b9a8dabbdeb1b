//! What a contact term declares, what it is given, and what it adds to.

use super::number::{Number, Vector};
use crate::contact::MaterialPair;

/// A solid sphere's moment of inertia, over its mass times its radius squared.
pub const INERTIA: f64 = 0.4;

/// The most constants that a term may have, which is what one SIMD load brings in.
pub const MAX_CONSTANTS: usize = 4;

/// One part of the contact law, with its constants between two kinds as its fields.
///
/// A term also has a method `apply`, generic over [`Number`], which adds its force
/// to a [`Response`]. Its shader has the same function, named `apply_` and then the term's name.
pub trait Term: Copy {
    /// What the term remembers while a contact lasts: up to three numbers. They are the first
    /// components of the `history` vector that `apply` gets, and start at zero.
    const HISTORY: &'static [Quantity];

    /// Derives the constants from what the user said about the two materials.
    fn between(pair: &MaterialPair) -> Self;

    /// Whether the term exerts any force. One that is off for all kinds is not computed or stored.
    fn is_on(&self) -> bool;

    /// The longest step at which the term is stable in this contact.
    fn longest_step(&self, contact: &DesignContact) -> f64;

    /// The widest gap across which the term acts, for a reduced radius of at most `radius`.
    fn reach(&self, _radius: f64) -> f64 {
        0.0
    }

    /// Converts the constants from the user's units. Ratios need no conversion.
    fn in_units(self, _units: Units, _is_hertz: bool) -> Self {
        self
    }
}

/// Defines a term's struct, whose fields are its constants, and the packing that goes with it.
macro_rules! constants {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name<N = f64> {
            $($(#[$field_doc])* pub $field: N,)*
        }

        impl $name {
            pub const CONSTANTS: &'static [&'static str] = &[$(stringify!($field)),*];

            #[inline(always)]
            pub fn pack(self) -> [f64; super::term::MAX_CONSTANTS] {
                let mut packed = [0.0; super::term::MAX_CONSTANTS];
                packed[..Self::CONSTANTS.len()].copy_from_slice(&[$(self.$field),*]);
                packed
            }
        }

        impl<N: Copy> $name<N> {
            #[inline(always)]
            pub fn unpack([$($field,)* ..]: [N; super::term::MAX_CONSTANTS]) -> Self {
                Self { $($field),* }
            }
        }
    };
}
pub(super) use constants;

/// What a number of a term's history measures, which decides how it is converted to [`Units`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Length,
    /// Or any other pure number.
    Angle,
}

/// The units that the steppers compute forces in: powers of two near a grain's size, mass and
/// contact time. In them any scene fits f32, and converting to them rounds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    pub length: f64,
    pub mass: f64,
    pub time: f64,
}

/// The geometry and motion of a contact, as seen from one of its grains.
#[derive(Clone, Copy, Debug)]
pub struct Contact<N = f64> {
    /// The unit vector from the partner towards the grain.
    pub normal: Vector<N>,
    /// Negative across a gap. A term may be given a gap of any width, and must then exert no
    /// force and clear its history unless the gap is within its reach.
    pub overlap: N,
    /// The reduced radius. A wall counts as flat.
    pub radius: N,
    /// The reduced mass. A wall or a frozen grain counts as infinitely heavy.
    pub mass: N,
    /// The velocity of the grain's surface relative to the partner's, at the contact point.
    pub velocity: Vector<N>,
    /// The grain's angular velocity relative to the partner's.
    pub spin: Vector<N>,
}

/// What is the same for every contact in a step.
#[derive(Clone, Copy)]
pub struct Step<N> {
    /// The time by which histories advance.
    pub dt: N,
    /// Whether the normal spring is Hertz's rather than Hooke's.
    pub is_hertz: bool,
}

/// What the terms have added up to so far. Each term can read what the earlier ones wrote.
#[derive(Clone, Copy)]
pub struct Response<N = f64> {
    /// The force on the grain along the normal. Repulsion is positive.
    pub normal_force: N,
    /// What adhesion adds to the normal force where friction is concerned: twice the pull-off force.
    pub adhesive_load: N,
    /// The force on the grain in the tangent plane, which acts at the contact point.
    pub tangential_force: Vector<N>,
    /// A pure torque on the grain. The partner feels the opposite.
    pub couple: Vector<N>,
    /// The normal spring constant at this overlap. Friction terms scale theirs from it.
    pub spring: N,
    /// The normal damping force per unit of speed.
    pub dashpot: N,
    /// √(mass × spring), which is half the critical damping.
    pub impedance: N,
}

impl<N: Number> Response<N> {
    /// The force that a coefficient of friction multiplies.
    #[inline(always)]
    pub fn friction_load(&self) -> N {
        (self.normal_force + self.adhesive_load).magnitude()
    }
}

/// The contact between two equal grains at a typical overlap, which the time step must resolve.
pub struct DesignContact {
    /// The reduced mass.
    pub mass: f64,
    /// As in [`Response`].
    pub spring: f64,
    pub dashpot: f64,
    pub is_hertz: bool,
}

impl DesignContact {
    /// The stability limit for this mass on a spring and a dashpot. It is half of what a lone pair
    /// would bear, because a packed grain has many contacts.
    pub fn step_limit(&self, spring: f64, dashpot: f64) -> f64 {
        let decay = 0.5 * dashpot / self.mass;
        1.0 / ((spring / self.mass + decay * decay).sqrt() + decay)
    }
}
