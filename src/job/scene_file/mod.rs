//! Scene files: a whole job in TOML. `docs/scenes.md` describes the keys.
//!
//! `node.rs` parses the TOML into values that know their lines, and checks the keys against the
//! list in `keys.rs`. `file.rs` is [`SceneFile`], which builds a simulation from those values. Each
//! other file reads one part of a scene:
//!
//! | File | Reads |
//! |---|---|
//! | `bodies.rs`, `shape.rs` | `[[bodies]]` |
//! | `domain.rs` | `[domain]` |
//! | `physics.rs` | `[solver]`, `[[material]]`, `[[interaction]]`, gravity and the like |
//! | `parts.rs`, `solid_walls.rs` | `[[wall]]`, `[[inlet]]` and `[[outlet]]`, together called parts, and `[[probe]]` |
//! | `stage.rs` | `[[stage]]`, and the length of a run |
//! | `outputs.rs` | `[output]` |
//!
//! `warnings/` then looks at the scene as a whole, for keys that have no effect.

mod bodies;
mod domain;
mod file;
mod keys;
mod node;
mod outputs;
mod parts;
mod physics;
mod shape;
mod solid_walls;
mod stage;
mod warnings;

pub(super) use bodies::register_kinds;
pub use file::SceneFile;
pub(super) use file::{Built, unreadable};
pub(super) use stage::{PartNames, Span, Stage};
