//! LAMMPS and LIGGGHTS data files: a header, and then sections in any order.
//!
//! `read` and `write` handle the file, `header` its counts and box, `style` the columns of each
//! atom style, `infer` the style of a file that names none, `types` the labels and masses of atom
//! types, and `ids` the atom ids.

mod header;
mod ids;
mod infer;
mod read;
mod style;
mod types;
mod write;

pub use header::starts_data_file;
pub use read::Data;
pub use write::write;
