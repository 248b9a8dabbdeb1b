//! Particles in motion: one [`Simulation`] in front of four solvers.
//!
//! - `builder` validates the settings, with defaults from `scales`, and makes a `simulation`, which
//!   `changes` edits between steps.
//! - `particle` and `form` describe a body, and `state` is a copy of all the bodies at one moment.
//! - `solver` has what every solver is given and must do, `ledger` what it reports, and `engine`
//!   holds the one that is running.
//! - The solvers are `impulse` and `event` for hard spheres, `soft` for grains that overlap, and
//!   `rigid` for boxes and spheres that tumble. The first and the last share the parallel sweep
//!   over contacts in `batches`.
//! - `travel` refuses a step that is absurdly long.
//! - `thermostat` holds the temperature, and `observe` takes measurements.
//! - `checkpoint` saves and resumes a simulation, and `migration` upgrades older checkpoints.

mod batches;
mod builder;
mod carried;
mod changes;
pub(crate) mod checkpoint;
mod engine;
mod event;
mod form;
mod impulse;
mod ledger;
pub(crate) mod migration;
pub mod observe;
mod particle;
#[cfg(feature = "io")]
mod parts;
mod response;
pub(crate) mod rigid;
mod scales;
#[cfg(feature = "render")]
mod shown;
mod simulation;
pub(crate) mod soft;
mod solver;
mod state;
mod thermostat;
mod travel;

pub use builder::SimulationBuilder;
pub use checkpoint::{Checkpoint, Keepable};
pub use form::Form;
pub use ledger::{Impact, Partner, Totals};
pub use particle::Particle;
#[cfg(feature = "io")]
pub(crate) use parts::Constants;
pub use response::{Penetration, Response};
pub use simulation::Simulation;
#[cfg(feature = "io")]
pub use soft::Communication;
pub use soft::{
    Bulk, ContactForce, Forces, GrainLoad, Inlet, Outlet, Probe, ProbeReading, TriangleLoad,
    WallLoad,
};
pub use solver::Solver;
pub use state::State;
