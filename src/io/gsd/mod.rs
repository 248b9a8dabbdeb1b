//! GSD files in the `hoomd` schema: named arrays, listed frame by frame in an index.
//!
//! `read` and `write` convert between a frame and arrays. `container` reads the arrays from the
//! file, and `store` writes them to it. `schema` has the names and constants, and `shapes` reads
//! the shapes of the types. `write_types` makes the arrays of types and shapes, and each written
//! array is a `chunk`.

mod chunk;
mod container;
mod read;
mod schema;
mod shapes;
mod store;
mod write;
mod write_types;

pub use read::Gsd;
pub use schema::MAGIC;
pub use store::{append, keep_tail, rewind, start};
pub use write::{chunks, mask};
