//! LAMMPS and LIGGGHTS data files: a header, and then sections in any order.
//!
//! `read` and `write` handle the file, `header` its counts and box, `style` the columns of each
//! atom style, and `ids` the atom ids.

mod header;
mod ids;
mod read;
mod style;
mod write;

pub use read::Data;
pub use write::write;
