//! Shapes as plain data, sets of them, and the space they live in.

mod bodies;
mod branch;
mod domain;
mod limits;
mod morton;
mod periodic;
mod shape;
mod static_set;

pub use bodies::{Bodies, Filter};
pub(crate) use bodies::{Slice, with_slice};
pub(crate) use branch::{Branch, plant};
pub(crate) use domain::MAX_IMAGE_PERIODS;
pub use domain::{Boundary, Domain};
pub use limits::MAX_BODIES;
pub(crate) use limits::{
    MAX_PERIODS_AWAY, REACH_PAD, body_fault, is_valid_body, validate_cell_size,
};
pub(crate) use morton::{morton_code, morton_code_of_cell};
pub(crate) use periodic::Lattice;
pub use shape::{Aabb, Shape, Sphere};
pub(crate) use shape::{Body, MAX_MAGNITUDE, Rounded};
pub use static_set::StaticSet;
