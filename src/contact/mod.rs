//! Walls, when hard bodies meet and how they rebound, and the forces between soft ones.

mod material;
mod motion;
mod parabola;
mod spheres;
mod stored;
mod surface;
mod wall;
mod walls;

pub(crate) use material::Damping;
pub use material::{ContactLaw, Interaction, Material};
pub(crate) use motion::Placed;
pub(crate) use spheres::{Approach, meeting, rebound_impulse};
pub(crate) use surface::{Surface, direction_of};
pub use wall::Wall;
pub(crate) use walls::Walls;
