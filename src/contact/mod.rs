//! When hard bodies meet each other or a wall, and how they rebound.

mod spheres;
mod wall;

pub(crate) use spheres::{Approach, meeting, rebound_impulse};
pub(crate) use wall::Wall;
