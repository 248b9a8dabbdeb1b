//! Meshes, distance fields, and the walls made of them.

mod common;
mod distances;
#[cfg(feature = "io")]
mod files;
mod impacts;
mod walls;
