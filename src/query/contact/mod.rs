//! Where two shapes touch. `manifold` has the result, and the other files a function for each pair
//! of shapes.

mod box_box;
mod boxes;
mod manifold;
mod spheres;

pub use box_box::contact_box_box;
pub(crate) use box_box::{separating_axis, separating_axis_within};
pub(crate) use boxes::nearest_to_box;
pub use boxes::{contact_box_plane, contact_box_sphere};
pub use manifold::{Contact, ContactPoint};
pub use spheres::{contact_sphere_plane, contact_sphere_sphere, contact_sphere_triangle};
