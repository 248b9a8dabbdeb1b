//! Reading and writing particle files: tables, NumPy arrays, LAMMPS dumps and data files, XYZ,
//! GSD and VTP. Meshes are read from STL and OBJ.
//!
//! ```no_run
//! use cellide::io::{Output, ReadOptions};
//! use cellide::{Backend, PairFinder};
//!
//! let frame = ReadOptions::new().open("grains.dump")?.read_frame(0)?;
//! let spheres = frame.geometry.spheres().expect("the dump has radii");
//! let mut finder = PairFinder::new(Backend::Auto)?;
//! let pairs = finder.set_domain(frame.domain).find(spheres)?;
//! Output::new("contacts.csv")?.write_pairs(pairs.sort())?;
//! # Ok::<(), cellide::Error>(())
//! ```

// Each format has a file or a folder: `csv` and `table`, `data`, `dump`, `gsd`, `npy`, `vtk`,
// `xyz`, `mesh` and `checkpoint`. They convert to and from a `frame`, using what is in `common`.
// `reader` picks among them by a `format`, and `output` by an `encoding`. `observations` and
// `table_output` write results as CSV, and `labels` turns a simulation's state into a frame.
// `blocks` and `checkpoint_blocks` read and write for many ranks.

mod blocks;
mod checkpoint;
mod checkpoint_blocks;
mod common;
mod csv;
mod data;
mod dump;
mod encoding;
mod format;
mod frame;
mod gsd;
mod labels;
mod mesh;
mod npy;
mod observations;
mod output;
pub(crate) mod polydata;
mod reader;
mod table;
mod table_output;
mod vtk;
mod xyz;

pub use crate::job::{Job, SceneFile};
#[cfg(feature = "render")]
pub(crate) use common::cut;
pub(crate) use common::source::Input;
pub use common::temporary::remove_temporary_files;
pub(crate) use common::{atomic, fault, lock};
pub use format::Format;
pub use frame::{Frame, Geometry, Types};
pub use labels::Labels;
pub use mesh::{read_mesh, read_mesh_bytes};
pub use observations::Observations;
pub use output::Output;
pub use reader::{ReadOptions, Reader};
pub use table_output::TableOutput;
