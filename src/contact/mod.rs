//! When hard bodies meet each other or a wall, and how they rebound.

mod parabola;
mod spheres;
mod wall;
mod walls;

pub(crate) use spheres::{Approach, meeting, rebound_impulse};
pub use wall::Wall;
pub(crate) use walls::Walls;
