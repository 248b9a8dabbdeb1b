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

pub(crate) mod atomic;
mod checkpoint;
mod columns;
mod csv;
mod data;
mod dump;
mod encoding;
mod extent;
pub(crate) mod fault;
mod format;
mod forms;
mod frame;
mod gsd;
mod gzip;
mod layout;
mod mesh;
mod npy;
mod observations;
mod output;
mod reader;
mod series;
mod table;
mod table_output;
mod text;
mod vtk;
mod xyz;

pub use crate::job::{Job, Labels, SceneFile};
pub use format::Format;
pub use frame::{Frame, Geometry, Types};
pub use mesh::read_mesh;
pub use observations::Observations;
pub use output::Output;
pub use reader::{ReadOptions, Reader};
pub use table_output::TableOutput;
