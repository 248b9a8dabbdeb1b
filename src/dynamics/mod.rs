//! Particles in motion: one [`Simulation`] in front of the solvers.

mod batches;
mod builder;
mod carried;
pub(crate) mod checkpoint;
mod engine;
mod event;
mod form;
mod impulse;
mod ledger;
mod migration;
pub mod observe;
mod particle;
#[cfg(feature = "io")]
mod parts;
mod response;
mod rigid;
mod scales;
#[cfg(feature = "render")]
mod shown;
mod simulation;
pub(crate) mod soft;
mod solver;
mod state;
mod thermostat;

pub use builder::SimulationBuilder;
pub use checkpoint::{Checkpoint, Keepable};
pub use form::Form;
pub use ledger::{Impact, Partner, Totals};
pub use particle::Particle;
pub use response::{Penetration, Response};
pub use simulation::Simulation;
pub use soft::{Bulk, ContactForce, Forces, Inlet, Outlet, WallLoad};
pub use solver::Solver;
pub use state::State;
