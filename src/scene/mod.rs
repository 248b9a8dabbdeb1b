//! Seeded scenes, shared by the tests, the benchmarks and the command line.
//!
//! ```
//! use cellide::{Backend, PairFinder, scene::Scene};
//!
//! let sample = Scene::Uniform.generate(1_000, 7)?;
//! let mut finder = PairFinder::new(Backend::Cpu)?;
//! assert!(sample.search(&mut finder)?.len() > 900);
//! # Ok::<(), cellide::Error>(())
//! ```

// For pair finding, `samples` has the scenes, which `spheres` and `boxes` generate. For simulation,
// `preset` has the starting states and `setup` their walls and physics. Their bodies come from
// `gas`, `grains` or `scatter`, with diameters from `sizes` and positions from `sites` or
// `lattice`. `proxy` fits a body to a mesh, and `body_mesh` keeps that mesh for drawing.

#[cfg(feature = "io")]
mod body_mesh;
mod boxes;
mod gas;
mod grains;
mod lattice;
mod preset;
mod proxy;
mod samples;
#[cfg(feature = "io")]
mod scatter;
mod setup;
mod sites;
mod sizes;
mod spheres;

#[cfg(feature = "io")]
pub(crate) use body_mesh::BodyMesh;
pub use gas::Gas;
pub use lattice::Lattice;
pub use preset::Preset;
pub use proxy::Proxy;
pub use samples::{BodySet, Sample, Scene};
pub use setup::Setup;
pub use sizes::Sizes;
#[cfg(feature = "io")]
pub(crate) use {scatter::Scatter, setup::upright};
