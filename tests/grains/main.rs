//! The soft solver, through the public API and on both back ends.

mod bad_input;
mod closed_forms;
mod cohesion;
mod common;
mod feeds;
mod flow;
mod machines;
mod meshes;
mod results;
mod walls;
