//! A persistent set of bodies, which can be edited one at a time and queried.
//!
//! ```
//! use cellide::index::{Index, Structure};
//! use cellide::{Aabb, Domain, Sphere};
//!
//! let mut index = Index::new(Structure::TREE, Domain::OPEN)?;
//! let ball = index.insert(Sphere::new([0.0_f32, 0.0, 5.0], 1.0))?;
//! let floor = index.insert(Aabb::new([-9.0, -9.0, -1.0], [9.0, 9.0, 0.0]))?;
//! index.move_to(ball, Sphere::new([0.0, 0.0, 1.0], 1.0))?;
//! assert_eq!(index.pairs()?.len(), 1);
//!
//! let mut found = Vec::new();
//! index.query_point([3.0, 0.0, -0.5], |handle| found.push(handle))?;
//! assert_eq!(found, [floor]);
//! let hit = index.cast_ray([0.0, 0.0, 9.0], [0.0, 0.0, -1.0], f64::INFINITY)?.unwrap();
//! assert_eq!((hit.handle, hit.distance), (ball, 7.0));
//! # Ok::<(), cellide::Error>(())
//! ```

// `bodies` has the `Index` and its edits, and `queries`, `cast` and `nearest` have its queries. They
// use an `accelerator`, which converts bodies to f32 `bounds` in a `local_frame`, and keeps those in
// one of five structures: `naive`, `sweep`, `tree`, `orthtree` or `grid`. Each implements the trait
// in `spatial`, and `any` chooses among them. `fat` adapts an index for a `BroadPhase`.
// `proximity` and `edges` are a separate tool, for meshes.

mod accelerator;
mod any;
mod bodies;
mod bounds;
mod cast;
mod cast_distance;
mod counters;
mod edges;
mod fat;
mod grid;
mod handle;
mod hit;
mod local_frame;
mod naive;
mod nearest;
mod orthtree;
mod proximity;
mod queries;
mod real;
mod spatial;
mod structure;
mod sweep;
#[cfg(test)]
mod tests;
mod tree;
mod validate;

pub(crate) use self::accelerator::Accelerator;
pub use self::bodies::Index;
pub use self::cast::{Cast, CastAction};
pub use self::counters::{Census, Counters};
pub(crate) use self::fat::FatIndex;
pub use self::handle::Handle;
pub use self::hit::Hit;
pub use self::proximity::{EdgePair, Proximity};
pub use self::real::Real;
pub use self::structure::{Build, Structure, Subdivision};
