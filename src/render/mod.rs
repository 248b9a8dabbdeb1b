//! Drawing bodies, their walls and their box. `docs/viewer.md` is the guide.
//!
//! A [`View`] holds the camera and the colours, and a [`Renderer`] draws a [`Subject`] with it.
//!
//! ```no_run
//! use cellide::render::{Renderer, View};
//! use cellide::{Particle, Simulation};
//!
//! let mut simulation = Simulation::builder([Particle::new([0.0; 3], 0.5)]).build()?;
//! let (mut renderer, view) = (Renderer::new()?, View::fit(&simulation)?);
//! for frame in 0..10 {
//!     simulation.advance(0.1)?;
//!     renderer.render(&simulation, &view, [1280, 720])?.save(format!("{frame}.png"))?;
//! }
//! # Ok::<(), cellide::Error>(())
//! ```

mod balls;
mod camera;
mod canvas;
mod colour;
mod field;
pub(crate) mod layout;
mod mesh;
mod obstacle;
mod overlay;
mod picture;
mod probe;
mod readout;
mod reel;
mod renderer;
mod solids;
mod source;
mod subject;
#[cfg(test)]
mod tests;
mod view;
mod viewer;
mod walls;

pub use colour::Colouring;
pub use picture::Picture;
pub use renderer::Renderer;
pub use source::Source;
pub use subject::Subject;
pub use view::View;
pub use viewer::Viewer;
