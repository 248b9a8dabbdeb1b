//! Scene files: a whole job in TOML. `docs/scenes.md` describes the keys.
//!
//! `node/` parses the TOML into values that know their lines, and checks the keys against the
//! list in `keys.rs`. `file.rs` is [`SceneFile`], which builds a simulation from those values. Each
//! other file reads one part of a scene:
//!
//! | File | Reads |
//! |---|---|
//! | `bodies.rs`, `shape.rs` | `[[bodies]]` |
//! | `domain.rs` | `[domain]` |
//! | `physics.rs` | `[solver]`, `[[material]]`, `[[interaction]]`, gravity and the like |
//! | `parts.rs`, `solid_walls.rs`, `inlet.rs` | `[[wall]]`, `[[inlet]]` and `[[outlet]]`, together called parts, and `[[probe]]` |
//! | `stage.rs`, `contact_changes.rs` | `[[stage]]`, and the length of a run |
//! | `outputs.rs` | `[output]` |
//!
//! `warnings/` then looks at the scene as a whole, for keys that have no effect. For a branch,
//! `merge.rs` joins the changes to a checkpoint's scene, and `branch.rs` makes them in its simulation.

mod bodies;
mod branch;
mod contact_changes;
mod domain;
mod file;
mod inlet;
mod keys;
mod merge;
mod node;
mod outputs;
mod parts;
mod physics;
mod shape;
mod solid_walls;
mod stage;
mod warnings;

pub use file::SceneFile;
pub(super) use file::{Built, unreadable};
pub(super) use stage::{PartNames, Span, Stage};
