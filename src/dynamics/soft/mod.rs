//! Soft grains: the discrete element method, in which spheres overlap a little and push back.
//!
//! A *stepper* holds the grains and moves them. `stepper` is the contract, `cpu` and `gpu` fulfil
//! it, and `backend` picks one. `distributed` joins those of many ranks into one. In tests, `conformance` holds both to the plain f64 `reference`.
//!
//! | Files | Job |
//! |---|---|
//! | `law`, `history` | The force at a contact, a file for each term, and what contacts remember |
//! | `halo` | The copies of other ranks' grains |
//! | `granular`, `model` | The user's settings, and the tables and scales derived from them |
//! | `solver`, `checkpoint`, `shown` | Drives the stepper, saves it, and lends its buffers for drawing |
//! | `inlet`, `flow`, `exchange`, `probe` | Inlets and outlets, adding and removing grains at them, and counting those that pass a probe |
//! | `geometry`, `wall_contacts`, `contact_list`, `forces` | Finds and measures the contacts on the host, in f64 |

mod backend;
mod checkpoint;
#[cfg(test)]
mod conformance;
mod contact_list;
mod cpu;
mod distributed;
mod exchange;
mod flow;
mod forces;
mod geometry;
pub(crate) mod gpu;
mod granular;
mod halo;
mod history;
mod inlet;
pub(crate) mod law;
mod model;
mod probe;
#[cfg(test)]
mod reference;
#[cfg(feature = "render")]
mod shown;
mod solver;
pub(crate) mod stepper;
pub(crate) mod wall_contacts;

#[cfg(feature = "io")]
pub(crate) use checkpoint::words_per_item;
#[cfg(feature = "io")]
pub use distributed::Communication;
pub(super) use exchange::is_leaving;
pub use flow::Outlet;
pub use forces::{Bulk, ContactForce, Forces, GrainLoad, TriangleLoad, WallLoad};
pub(super) use granular::Granular;
pub use inlet::Inlet;
pub(super) use probe::ProbeShape;
pub use probe::{Probe, ProbeReading};
pub(super) use solver::SoftSolver;
