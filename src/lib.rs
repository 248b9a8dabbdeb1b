//! Finds every touching pair among millions of bodies, on any GPU or on the CPU, and simulates
//! particles on top of that.
//!
//! | To | Start at |
//! |---|---|
//! | Find all the pairs | [`PairFinder`] |
//! | Visit or list each point's neighbours, with every periodic image | [`NeighbourFinder`] |
//! | Learn which pairs began and ended in each frame | [`BroadPhase`] |
//! | Keep bodies and pairs in your own GPU buffers | [`interop`] |
//! | Use a GPU without blocking, as a browser must | [`PairFinder::find_async`] and [`request_adapter`] |
//! | Share a search or a job among many processes | [`Ranks`] |
//! | Edit and query a standing set | [`index`] |
//! | Learn where and when two shapes touch | [`query`] |
//! | Move particles, and measure them | [`Simulation`], [`scene`] and [`observe`] |
//! | Run a scene file with its outputs | `job`, behind the feature `io` |
//! | Read and write files, and draw | `io` and `render`, behind the features of those names |

#![warn(missing_docs)]

// The helpers in `tests/` that unit tests share name the crate as users do.
#[cfg(test)]
extern crate self as cellide;

mod broad_phase;
mod contact;
mod device;
mod dynamics;
mod error;
mod geometry;
pub mod index;
pub mod interop;
mod interrupt;
#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "io")]
pub mod job;
mod memory;
mod neighbours;
mod pairs;
mod parallel;
mod prefetch;
pub mod query;
mod ranks;
#[cfg(feature = "render")]
pub mod render;
pub mod scene;
mod search;
#[cfg(test)]
mod shader_tests;
mod stopwatch;
mod stored;

pub use broad_phase::BroadPhase;
pub use contact::{ContactLaw, Interaction, Material, Wall};
pub use device::adapters::{Adapter, adapters, request_adapter};
pub use dynamics::observe;
pub use dynamics::{
    Bulk, Checkpoint, ContactForce, Forces, Form, GrainLoad, Impact, Inlet, Keepable, Outlet,
    Particle, Partner, Penetration, Probe, ProbeReading, Response, Simulation, SimulationBuilder,
    Solver, State, Totals, TriangleLoad, WallLoad,
};
pub use error::{Error, Result};
pub use geometry::{
    Aabb, Bodies, Boundary, Domain, Filter, MAX_BODIES, Shape, Sphere, StaticSet, UnitCell,
};
pub use interrupt::interruptible;
pub use memory::check_memory;
pub use neighbours::{Cutoff, Neighbour, NeighbourFinder, Neighbours};
pub use pairs::{Clusters, DEFAULT_MAX_PAIRS, NeighbourLists, Pair, PairList, PairTracker};
pub use ranks::Ranks;
pub use search::finder::{
    Backend, DistributedPairs, Keep, MeshImpact, Method, PairContact, PairFinder, PairImpact,
    Report,
};
pub use stopwatch::Stage;

/// Runs the manual's code as tests.
#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/broad-phase.md")]
#[doc = include_str!("../docs/browser.md")]
#[doc = include_str!("../docs/checkpoints.md")]
#[doc = include_str!("../docs/engines.md")]
#[doc = include_str!("../docs/jobs.md")]
#[doc = include_str!("../docs/meshes.md")]
#[doc = include_str!("../docs/neighbours.md")]
#[doc = include_str!("../docs/pairs.md")]
#[doc = include_str!("../docs/queries.md")]
#[doc = include_str!("../docs/rigid.md")]
#[doc = include_str!("../docs/scenes.md")]
#[doc = include_str!("../docs/simulation.md")]
#[doc = include_str!("../docs/soft.md")]
#[doc = include_str!("../docs/structures.md")]
#[doc = include_str!("../docs/viewer.md")]
struct Manual;
