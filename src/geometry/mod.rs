//! Shapes as plain data, sets of them, and the space they live in.
//!
//! `shape` has spheres and boxes, `bodies` and `static_set` the sets that a search takes, and `limits`
//! says which bodies are valid. `domain` is the user's box, and `periodic` its images in the form that
//! inner loops need. `unit_cell` is a box with any three edges. `morton` and `box_tree` are small
//! spatial orders that several modules share.

mod bodies;
mod box_tree;
mod domain;
mod limits;
mod morton;
mod periodic;
mod shape;
mod static_set;
mod unit_cell;

pub use bodies::{Bodies, Filter};
pub(crate) use bodies::{MAX_EXCLUSIONS, NO_ID};
pub(crate) use bodies::{Slice, with_slice};
pub(crate) use box_tree::{BoxTreeNode, build_box_tree};
pub(crate) use domain::MAX_IMAGE_PERIODS;
pub use domain::{Boundary, Domain};
pub use limits::MAX_BODIES;
pub(crate) use limits::{
    MAX_PERIODS_AWAY, REACH_PAD, body_fault, is_valid_body, is_well_formed, validate_cell_size,
};
pub(crate) use morton::{morton_code, morton_code_of_cell};
pub(crate) use periodic::Lattice;
pub use shape::{Aabb, Shape, Sphere};
pub(crate) use shape::{Body, MAX_MAGNITUDE, Rounded};
pub use static_set::StaticSet;
#[cfg(feature = "io")]
pub(crate) use unit_cell::Basis;
pub use unit_cell::UnitCell;
