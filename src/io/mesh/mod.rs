//! Triangle meshes from files.
//!
//! `stl` and `obj` each give separate triangles, which they read with `text` and collect in
//! `triangles`. `polygon` cuts up larger faces. Equal corners are then welded, and `cracks` joins
//! those that differ by rounding.

mod cracks;
mod obj;
mod polygon;
mod stl;
mod text;
mod triangles;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use super::common::fault::{Fault, Outcome, check_memory};
use super::common::source::InterruptibleFile;
use crate::Result;
use crate::query::Mesh;

const MAX_BYTES: u64 = 1 << 30;

/// Reads an `.stl` file, text or binary, or an `.obj` file, of up to 1 GiB. All its solids or objects
/// make one mesh, [welded](Mesh::welded). Corners along a crack are joined too, if they differ only
/// by rounding. Normals, textures and materials are ignored.
///
/// # Errors
/// If the file cannot be read, has another extension, is malformed or has no triangle.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<Mesh> {
    let path = path.as_ref();
    mesh_in(path).map_err(|fault| fault.in_file(path))
}

fn mesh_in(path: &Path) -> Outcome<Mesh> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "stl" && extension != "obj" {
        return Err(Fault::new("the name of a mesh must end in .stl or .obj"));
    }
    let size = path.metadata()?.len();
    if size > MAX_BYTES {
        return Err(Fault::new(format!(
            "has {size} bytes, and the limit for a mesh is {MAX_BYTES}; simplify it"
        )));
    }
    // The triangles in `f64`, and the table that welds their corners.
    check_memory(size as usize, "bytes of mesh", 5)?;
    let source = Box::new(BufReader::new(InterruptibleFile(File::open(path)?)));
    let triangles = match extension == "stl" {
        true => stl::read(source, size)?,
        false => obj::read(source)?,
    };
    let mesh = triangles.welded().and_then(cracks::close);
    mesh.map_err(|error| Fault::new(error.to_string()))
}
