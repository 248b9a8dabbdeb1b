//! Triangle meshes from files. `stl` and `obj` each give separate triangles, which are welded here.

mod obj;
mod stl;

use std::path::Path;

use super::common::fault::{Fault, Outcome, check_memory};
use crate::Result;
use crate::query::Mesh;

const MAX_BYTES: u64 = 1 << 30;

/// Reads an `.stl` file, text or binary, or an `.obj` file, of up to 1 GiB. All its solids or objects
/// make one mesh, [welded](Mesh::welded). Normals, textures and materials are ignored.
///
/// # Errors
/// If the file cannot be read, has another extension, is malformed or has no triangle.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<Mesh> {
    let path = path.as_ref();
    mesh_in(path).map_err(|fault| fault.in_file(path))
}

fn mesh_in(path: &Path) -> Outcome<Mesh> {
    let parse = match path.extension().unwrap_or_default().to_ascii_lowercase() {
        extension if extension == "stl" => stl::parse,
        extension if extension == "obj" => obj::parse,
        _ => return Err(Fault::new("the name of a mesh must end in .stl or .obj")),
    };
    let size = path.metadata()?.len();
    if size > MAX_BYTES {
        return Err(Fault::new(format!(
            "has {size} bytes, and the limit for a mesh is {MAX_BYTES}; simplify it"
        )));
    }
    // The file, its triangles in `f64`, and the table that welds their corners.
    check_memory(size as usize, "bytes of mesh", 5)?;
    Mesh::welded(&parse(std::fs::read(path)?)?).map_err(|error| Fault::new(error.to_string()))
}
