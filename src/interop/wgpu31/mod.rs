//! Finds pairs among bodies in a wgpu 31 buffer, and leaves them in another.
//!
//! A [`ResidentFinder`] records a search of a [`BodyBuffer`] into the caller's command encoder, and
//! the caller's shaders read the result from a [`PairBuffer`], or body by body from a
//! [`NeighbourBuffer`]. Nothing here submits, polls or waits.
//! `docs/engines.md` is the guide, and `examples/resident.rs` a whole program.

mod binding;
mod bodies;
mod finder;
mod neighbours;
mod pairs;
#[cfg(feature = "render")]
mod screen;
mod size;

pub use bodies::BodyBuffer;
pub use finder::{ResidentFinder, StaticIndex};
pub use neighbours::NeighbourBuffer;
pub use pairs::PairBuffer;
#[cfg(feature = "render")]
pub use screen::Screen;
pub use size::SizeRequest;
pub use wgpu;
