//! When moving shapes first touch.
//!
//! `moving` gives a shape its motion. `spheres` solves for the time exactly, while `boxes` and
//! `simplices` approach it by `advancement`.

mod advancement;
mod boxes;
mod moving;
mod simplices;
mod spheres;

pub use boxes::{impact_box_box, impact_box_plane, impact_box_sphere};
pub use moving::Moving;
pub(crate) use simplices::impact_triangle_triangle;
pub use simplices::{impact_edge_edge, impact_point_triangle};
pub use spheres::{impact_sphere_plane, impact_sphere_sphere};
