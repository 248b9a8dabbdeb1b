//! LAMMPS and LIGGGHTS text dumps, in which each frame has its own count, box and columns.
//!
//! `read` and `write` handle a frame, `bounds` its box, and `positions` the forms of a coordinate.

mod bounds;
mod positions;
mod read;
mod write;

pub use positions::names_scaled_column;
pub use read::Dump;
pub use write::write;
