//! Triangle meshes from STL and OBJ files.

use std::io::Cursor;
use std::path::Path;

use glam::{DVec3, Vec3};

use super::fault::{Fault, Outcome, excerpt};
use crate::Result;
use crate::query::Mesh;

const MAX_BYTES: u64 = 1 << 30;

/// A binary STL file is a title, a count of four bytes, and then the facets.
const TITLE_BYTES: usize = 80;
const FACET_BYTES: u64 = 50;

type Corners = [[f64; 3]; 3];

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
        extension if extension == "stl" => stl,
        extension if extension == "obj" => obj,
        _ => return Err(Fault::new("the name of a mesh must end in .stl or .obj")),
    };
    let size = path.metadata()?.len();
    if size > MAX_BYTES {
        return Err(Fault::new(format!(
            "has {size} bytes, and the limit for a mesh is {MAX_BYTES}; simplify it"
        )));
    }
    Mesh::welded(&parse(std::fs::read(path)?)?).map_err(|error| Fault::new(error.to_string()))
}

fn stl(mut bytes: Vec<u8>) -> Outcome<Vec<Corners>> {
    // Many programs begin a binary title with "solid" too, so only the size tells the forms apart.
    let count = bytes.get(TITLE_BYTES..).and_then(<[u8]>::first_chunk);
    let size_for = |count: &[u8; 4]| u64::from(u32::from_le_bytes(*count)) * FACET_BYTES + 84;
    if count.map(size_for) == Some(bytes.len() as u64) {
        bytes[..TITLE_BYTES].fill(0);
        return facets(&bytes);
    }
    let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut all = Vec::new();
    // The parser stops at the end of one solid.
    while let Some(title) = lines.find(|line| !line.is_empty()) {
        if !title.starts_with("solid") || text.contains('\0') {
            return Err(Fault::new(format!(
                "is not a text STL file at {}, and its {} bytes do not fit the count of a binary \
                 one; it may be truncated",
                excerpt(title),
                bytes.len()
            )));
        }
        let mut solid = String::from("solid \n");
        for line in lines.by_ref() {
            solid.extend([line, "\n"]);
            if line.starts_with("endsolid") {
                break;
            }
        }
        all.extend(facets(solid.as_bytes())?);
    }
    Ok(all)
}

fn facets(bytes: &[u8]) -> Outcome<Vec<Corners>> {
    let malformed = |error: std::io::Error| {
        let cause: String = error.to_string().chars().take(160).collect();
        Fault::new(format!("is not a whole STL file: {cause}"))
    };
    let widened = |corner: stl_io::Vertex| Vec3::from(corner.0).as_dvec3().into();
    let mut source = Cursor::new(bytes);
    let each = stl_io::create_stl_reader(&mut source).map_err(malformed)?;
    each.map(|facet| Ok(facet.map_err(malformed)?.vertices.map(widened)))
        .collect()
}

fn obj(bytes: Vec<u8>) -> Outcome<Vec<Corners>> {
    let options = tobj::LoadOptions {
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let text = String::from_utf8_lossy(&bytes);
    let mut source = text.trim_start_matches('\u{feff}').as_bytes();
    let (models, _) = tobj::load_obj_buf(&mut source, &options, |_| Ok(Default::default()))
        .map_err(|error| Fault::new(format!("is not a sound OBJ file: {error}")))?;
    let mut all = Vec::new();
    for tobj::Model { mesh, .. } in models {
        let corner = |&at: &u32| DVec3::from_slice(&mesh.positions[3 * at as usize..]);
        // The parser lists no sizes if every face is a triangle.
        let mut sizes = mesh.face_arities.iter();
        let mut corners = mesh.indices.iter().map(corner).peekable();
        while corners.peek().is_some() {
            let size = sizes.next().map_or(3, |&size| size as usize);
            all.extend(fan(&corners.by_ref().take(size).collect::<Vec<_>>())?);
        }
    }
    Ok(all)
}

/// A face as triangles about one corner, chosen so that none folds back over the others.
fn fan(face: &[DVec3]) -> Outcome<Vec<Corners>> {
    let about = |hub: usize| {
        let at = move |step: usize| face[(hub + step) % face.len()];
        (2..face.len()).map(move |step| [at(0), at(step - 1), at(step)])
    };
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
    let whole: DVec3 = about(0).map(area).sum();
    let folds = |part| area(part).dot(whole) < -1e-9 * whole.length_squared();
    let hub = (0..face.len().min(64)).find(|&hub| !about(hub).any(folds));
    let hub = hub.ok_or_else(|| {
        Fault::new(format!(
            "has a face of {} corners that is far from convex; export the mesh as triangles",
            face.len()
        ))
    })?;
    Ok(about(hub).map(|part| part.map(Into::into)).collect())
}
