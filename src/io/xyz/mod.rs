//! Plain and extended XYZ. Each frame is a count, a comment line, and a row for each body.
//!
//! `read` and `write` handle a frame. `comment` parses the keys on the comment line, of which
//! `lattice` reads the box and `properties` the columns.

mod comment;
mod lattice;
mod properties;
mod read;
mod write;

pub use read::Xyz;
pub use write::{write_extended, write_plain};
