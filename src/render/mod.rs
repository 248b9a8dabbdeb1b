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

// `subject.rs` gathers what is drawn, and `view.rs` says how, with `camera.rs`, `colour.rs` and
// `options.rs`. `renderer.rs` draws it from the layers in `balls.rs`, `solids.rs`, `walls.rs` and
// `overlay.rs`, onto a `canvas.rs`. `viewer.rs` adds the keys and the mouse, with `probe.rs`,
// `obstacle.rs` and `readout.rs`.
mod balls;
mod camera;
mod canvas;
mod chains;
mod colour;
mod field;
pub(crate) mod layout;
mod marks;
mod mesh;
mod obstacle;
mod options;
mod overlay;
mod picture;
mod playback;
mod probe;
mod readout;
mod renderer;
mod resources;
mod solids;
mod subject;
#[cfg(test)]
mod tests;
mod view;
mod viewer;
mod walls;

pub use crate::job::source::Source;
pub use colour::Colouring;
pub use options::PictureOptions;
pub use picture::Picture;
pub(crate) use playback::Playback;
pub use renderer::Renderer;
pub(crate) use subject::Annotations;
pub use subject::Subject;
pub use view::View;
pub use viewer::Viewer;
