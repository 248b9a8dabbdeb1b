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

use std::path::Path;
use std::sync::Arc;

use super::common::fault::{Fault, Outcome, check_memory};
use super::common::source::Input;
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
    mesh_in(Input { path, bytes: None }).map_err(|fault| fault.in_file(path))
}

/// [`read_mesh`] for a file that is in memory. `name` gives the extension, and appears in messages.
///
/// # Errors
/// As for [`read_mesh`].
pub fn read_mesh_bytes(name: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) -> Result<Mesh> {
    let path = name.as_ref();
    let bytes = Some(&bytes.into());
    mesh_in(Input { path, bytes }).map_err(|fault| fault.in_file(path))
}

fn mesh_in(input: Input) -> Outcome<Mesh> {
    let extension = input
        .path
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase();
    if extension != "stl" && extension != "obj" {
        return Err(Fault::new("the name of a mesh must end in .stl or .obj"));
    }
    let size = input.length()?;
    if size > MAX_BYTES {
        return Err(Fault::new(format!(
            "has {size} bytes, and the limit for a mesh is {MAX_BYTES}; simplify it"
        )));
    }
    // The triangles in `f64`, and the table that welds their corners.
    check_memory(size as usize, "bytes of mesh", 5)?;
    let source = input.stream()?;
    let triangles = match extension == "stl" {
        true => stl::read(source, size)?,
        false => obj::read(source)?,
    };
    let mesh = triangles.welded().and_then(cracks::close);
    mesh.map_err(|error| Fault::new(error.to_string()))
}
