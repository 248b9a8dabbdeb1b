//! Walls and materials, and the impacts of hard spheres.
//!
//! - A `wall` is a `surface`, such as a `mesh`, with a `motion`, which may have a `servo`. `walls`
//!   holds all those of a simulation, and finds the ones near a point.
//! - `spheres` has the time of impact and the impulse of two spheres, and `parabola` the time at
//!   which a falling sphere hits a wall.
//! - `material` has the constants that users give for contacts.
//! - `stored` lays all these out in a checkpoint.

mod material;
mod materials;
mod mesh;
mod motion;
mod parabola;
mod servo;
mod spheres;
mod stored;
mod surface;
mod wall;
mod walls;

pub(crate) use material::{Coefficient, Damping};
pub use material::{ContactLaw, Interaction, Material};
pub(crate) use materials::{MaterialPair, Materials, SurfaceProperties};
pub(crate) use mesh::{Images, MeshSurface};
#[cfg(feature = "io")]
pub(crate) use motion::Motion;
pub(crate) use motion::{Clearance, Drive, Placed};
#[cfg(test)]
pub(crate) use servo::{IMPEDANCE_UNIT, LARGEST_TERM, LOAD_UNIT};
pub(crate) use servo::{MAX_SERVOS, Servo, ServoState, ServoSums};
pub(crate) use spheres::{Approach, meeting, rebound_impulse};
pub(crate) use surface::{Surface, direction_of};
pub use wall::Wall;
#[cfg(feature = "io")]
pub(crate) use walls::SAME_PLACE;
pub(crate) use walls::Walls;
