//! The force at a soft contact, as a sum of terms. `docs/internals/contact-terms.md` shows how to
//! add one.
//!
//! Each term is a file here, with a twin of the same name in `shaders/soft/law/`. `term` says what
//! a term declares, `number` has the scalar and SIMD numbers that it computes with, and `slider`
//! is shared by the friction terms. This file lists the terms, and joins them into one law.

mod adhesion;
mod cohesion;
mod limit_damping;
mod normal;
mod number;
mod rolling;
mod slider;
mod sliding;
mod term;
mod twisting;

use self::term::{DesignContact, Term};
use crate::contact::MaterialPair;
use crate::{Error, Result};

pub use number::{Number, Vector};
pub use term::{Contact, INERTIA, MAX_CONSTANTS, Quantity, Response, Step, Units};

/// The overlap, in radii, at which a Hertzian contact's stiffness sets the longest step.
const DESIGN_OVERLAP: f64 = 0.02;

/// The deepest overlap, in reduced radii, that adhesion or cohesion may cause under no load.
const DEEPEST_ADHESION: f64 = 0.1;
const DEEPEST_COHESION: f64 = 0.25;

/// Defines everything that has a field, a variant or a statement for each term.
macro_rules! terms {
    ($($name:ident: $type:ident,)*) => {
        /// Names a term. As a `usize`, it indexes tables that have an entry for each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TermId {
            $($type,)*
        }

        /// Every term, in the order in which they are applied.
        pub const TERMS: &[Declaration] = &[$(Declaration {
            id: TermId::$type,
            name: stringify!($name),
            constants: $name::$type::CONSTANTS,
            history: <$name::$type as Term>::HISTORY,
            shader: include_str!(concat!(
                "../../../../shaders/soft/law/",
                stringify!($name),
                ".wgsl"
            )),
        },)*];

        /// The constants of every term between two kinds.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct PairLaw {
            /// The same for every law of a simulation.
            pub is_hertz: bool,
            $(pub $name: $name::$type,)*
        }

        impl PairLaw {
            pub fn between(pair: &MaterialPair) -> Self {
                Self { is_hertz: pair.is_hertz, $($name: Term::between(pair),)* }
            }

            pub fn in_units(self, units: Units) -> Self {
                let is_hertz = self.is_hertz;
                Self { is_hertz, $($name: self.$name.in_units(units, is_hertz),)* }
            }

            /// The terms that are on.
            #[inline(always)]
            pub fn terms(&self) -> TermSet {
                TermSet($(u32::from(self.$name.is_on()) << TermId::$type as u32)|*)
            }

            /// One term's constants, in the order of its [`Declaration::constants`].
            #[inline(always)]
            pub fn constants(&self, term: TermId) -> [f64; MAX_CONSTANTS] {
                match term {
                    $(TermId::$type => self.$name.pack(),)*
                }
            }

            /// The widest gap across which any term acts, for a reduced radius of at most `radius`.
            pub fn reach(&self, radius: f64) -> f64 {
                0.0_f64$(.max(self.$name.reach(radius)))*
            }

            fn longest_step_in(&self, contact: &DesignContact) -> f64 {
                let mut longest = f64::INFINITY;
                $(if self.$name.is_on() {
                    longest = longest.min(self.$name.longest_step(contact));
                })*
                longest
            }
        }

        /// Applies the `terms` to a contact, and advances their histories by one step.
        #[inline(always)]
        pub fn respond<N: Number>(
            terms: TermSet,
            contact: &Contact<N>,
            step: Step<N>,
            storage: &mut impl Storage<N>,
        ) -> Response<N> {
            let zero = step.dt.constant(0.0);
            let mut response = no_response(zero);
            $(if terms.contains(TermId::$type) {
                let has_history = !<$name::$type as Term>::HISTORY.is_empty();
                let mut history = Vector::new(zero, zero, zero);
                if has_history {
                    history = storage.history(TermId::$type);
                }
                let term = $name::$type::unpack(storage.constants(TermId::$type));
                term.apply(contact, step, &mut history, &mut response);
                if has_history {
                    storage.set_history(TermId::$type, history);
                }
            })*
            response
        }
    };
}

// Each term's file and struct. Friction reads the normal force of the terms before it, so cohesion does not
// weaken it, as in LIGGGHTS.
terms! {
    normal: Normal,
    limit_damping: LimitDamping,
    adhesion: Adhesion,
    sliding: Sliding,
    rolling: Rolling,
    twisting: Twisting,
    cohesion: Cohesion,
}

/// What storage, shaders and checkpoints need to know about a term.
pub struct Declaration {
    pub id: TermId,
    /// The name of its file, in Rust and in WGSL.
    pub name: &'static str,
    /// The names of its constants.
    pub constants: &'static [&'static str],
    /// What each number of its history measures.
    pub history: &'static [Quantity],
    /// Its WGSL source.
    pub shader: &'static str,
}

/// Some of the terms, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TermSet(u32);

impl TermSet {
    #[cfg(test)]
    pub const ALL: Self = Self((1 << TERMS.len()) - 1);

    /// The terms that are on in any of the `laws`.
    pub fn used_by<'a>(laws: impl IntoIterator<Item = &'a PairLaw>) -> Self {
        Self(laws.into_iter().fold(0, |bits, law| bits | law.terms().0))
    }

    #[inline(always)]
    pub fn contains(self, term: TermId) -> bool {
        // Saying that the normal term is always on lets the compiler drop its branch.
        term == TermId::Normal || self.0 >> term as u32 & 1 == 1
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = &'static Declaration> {
        TERMS.iter().filter(move |term| self.contains(term.id))
    }
}

/// Where [`respond`] finds each term's constants and history.
pub trait Storage<N> {
    fn constants(&self, term: TermId) -> [N; MAX_CONSTANTS];

    fn history(&mut self, term: TermId) -> Vector<N>;

    /// Always follows a call of [`history`](Self::history) for the same term.
    fn set_history(&mut self, term: TermId, history: Vector<N>);
}

#[inline(always)]
fn no_response<N: Number>(zero: N) -> Response<N> {
    Response {
        normal_force: zero,
        adhesive_load: zero,
        tangential_force: Vector::new(zero, zero, zero),
        couple: Vector::new(zero, zero, zero),
        spring: zero,
        dashpot: zero,
        impedance: zero,
    }
}

impl PairLaw {
    /// Refuses adhesion or cohesion that would crush grains of this radius.
    pub fn check_attraction(&self, radius: f64) -> Result<()> {
        let stiffness = self.normal.stiffness_per_size;
        let [of_adhesion, of_cohesion] = self.resting_overlaps(0.5 * radius);
        let (name, limit) = if of_adhesion > DEEPEST_ADHESION {
            (
                "adhesion",
                self.adhesion.work_for(DEEPEST_ADHESION, 0.5 * radius),
            )
        } else if of_cohesion > DEEPEST_COHESION {
            (
                "cohesion",
                DEEPEST_COHESION.sqrt() * stiffness / std::f64::consts::TAU,
            )
        } else {
            return Ok(());
        };
        let reason = format!(
            "is too strong for the stiffness, and would press grains with a radius of {radius:.4e} deep \
             into each other; the limit is {limit:.4e}, and rises with the modulus"
        );
        Err(Error::setting(name, reason))
    }

    /// The overlaps that adhesion and cohesion cause under no load, over this reduced radius.
    fn resting_overlaps(&self, radius: f64) -> [f64; 2] {
        let of_cohesion = self.cohesion.is_on().then(|| {
            self.cohesion
                .resting_overlap(self.normal.stiffness_per_size)
        });
        [
            self.adhesion.resting_overlap(radius),
            of_cohesion.unwrap_or(0.0),
        ]
    }

    /// The stability limit for a grain of this radius and mass, packed among its like.
    pub fn longest_step(&self, radius: f64, mass: f64) -> f64 {
        let mut zero = Vector::new(0.0, 0.0, 0.0);
        // Grains that snap together overshoot their resting overlap, by less than itself.
        let attracted: f64 = self.resting_overlaps(0.5 * radius).iter().sum();
        let at_rest = Contact {
            normal: Vector::new(0.0, 0.0, 1.0),
            overlap: DESIGN_OVERLAP.max(attracted) * radius,
            radius: 0.5 * radius,
            mass: 0.5 * mass,
            velocity: zero,
            spin: zero,
        };
        let is_hertz = self.is_hertz;
        let mut response = no_response(0.0);
        let step = Step { dt: 0.0, is_hertz };
        self.normal.apply(&at_rest, step, &mut zero, &mut response);
        self.adhesion
            .apply(&at_rest, step, &mut zero, &mut response);
        self.longest_step_in(&DesignContact {
            mass: at_rest.mass,
            spring: response.spring,
            dashpot: response.dashpot,
            is_hertz,
        })
    }
}
