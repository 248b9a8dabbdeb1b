//! Soft contacts: what grains are made of, the force laws, and what a back end must do with them.

#[cfg(test)]
pub(crate) mod conformance;
mod law;
mod material;
mod mixing;
#[cfg(test)]
pub(crate) mod reference;
mod stepper;
mod touch;

pub(crate) use law::{INERTIA, PairLaw, Springs, Units};
pub(crate) use material::Damping;
pub use material::{ContactLaw, Interaction, Material};
pub(crate) use mixing::{Finish, Materials};
pub(crate) use stepper::{
    Cause, Grain, Halt, Link, MAX_OVERLAP, MAX_TRAVEL, Progress, Snapshot, Stepper, World,
};
pub(crate) use touch::Touch;
