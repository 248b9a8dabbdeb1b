//! Whether, where and when two shapes touch, as pure functions in f64.
//!
//! ```
//! use cellide::query::{OrientedBox, contact_box_box};
//!
//! let upright = [0.0, 0.0, 0.0, 1.0];
//! let table = OrientedBox::new([0.0; 3], [2.0, 2.0, 0.5], upright)?;
//! let cube = OrientedBox::new([0.0, 0.0, 0.75], [0.5; 3], upright)?;
//! let contact = contact_box_box(&table, &cube, 0.0).expect("they overlap");
//! assert_eq!((contact.depth(), contact.points().len()), (0.25, 4));
//! # Ok::<(), cellide::Error>(())
//! ```
//!
//! Shapes are checked when they are made, so no query fails. Every value of a query's other
//! arguments has a meaning:
//!
//! | | negative | NaN |
//! |---|---|---|
//! | `margin` | only overlaps at least that deep | as 0 |
//! | `duration` | as 0 | no limit, so that nothing is missed |
//! | `tolerance` | the finest: 1e-13 of the coordinates | the finest |

// `shapes`, `mesh` and `solid` are the data. `touch` says whether two bodies touch, `contact`
// where, and `impact` when. For those, `nearest` finds closest points and `separation` separating
// planes, with the arithmetic of `vectors`. `bounds` fits bounding volumes, `field` has signed
// distance fields, and `planar` the tests in 2D.

mod bounds;
mod contact;
mod feature;
mod field;
mod impact;
mod mesh;
mod nearest;
pub mod planar;
mod separation;
mod shapes;
mod solid;
mod surface;
mod touch;
mod vectors;

pub use bounds::Bounded;
pub use contact::{
    Contact, ContactPoint, contact_box_box, contact_box_plane, contact_box_sphere,
    contact_sphere_plane, contact_sphere_sphere, contact_sphere_triangle,
};
pub use feature::Feature;
#[cfg(feature = "render")]
pub(crate) use field::Analytic;
pub use field::DistanceField;
pub(crate) use field::Figure;
pub(crate) use impact::impact_triangle_triangle;
pub use impact::{
    Moving, impact_box_box, impact_box_plane, impact_box_sphere, impact_edge_edge,
    impact_point_triangle, impact_sphere_plane, impact_sphere_sphere,
};
pub use mesh::Mesh;
pub(crate) use nearest::between_segments;
#[cfg(feature = "io")]
pub(crate) use shapes::finite;
pub use shapes::{Ball, OrientedBox, Plane, Segment, Triangle};
pub use solid::Solid;
pub(crate) use surface::{PreparedSurface, TriangleTree};
pub(crate) use touch::{shapes_touch, touches};
