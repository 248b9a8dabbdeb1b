//! Wavefront OBJ files.

use glam::DVec3;

use crate::io::common::fault::{Fault, Outcome};

/// The corners of every triangle in the file. Larger faces are triangulated.
pub fn parse(bytes: Vec<u8>) -> Outcome<Vec<[[f64; 3]; 3]>> {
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
        // `tobj` leaves `face_arities` empty if every face is a triangle.
        let mut sizes = mesh.face_arities.iter();
        let mut corners = mesh.indices.iter().map(corner).peekable();
        while corners.peek().is_some() {
            let size = sizes.next().map_or(3, |&size| size as usize);
            all.extend(fan(&corners.by_ref().take(size).collect::<Vec<_>>())?);
        }
    }
    Ok(all)
}

/// Triangulates a face as a fan, from a corner at which no triangle folds back over the others.
fn fan(face: &[DVec3]) -> Outcome<Vec<[[f64; 3]; 3]>> {
    let about = |apex: usize| {
        let at = move |step: usize| face[(apex + step) % face.len()];
        (2..face.len()).map(move |step| [at(0), at(step - 1), at(step)])
    };
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a);
    let whole: DVec3 = about(0).map(area).sum();
    let folds = |part| area(part).dot(whole) < -1e-9 * whole.length_squared();
    let apex = (0..face.len().min(64)).find(|&apex| !about(apex).any(folds));
    let apex = apex.ok_or_else(|| {
        Fault::new(format!(
            "has a face of {} corners that is far from convex; export the mesh as triangles",
            face.len()
        ))
    })?;
    Ok(about(apex).map(|part| part.map(Into::into)).collect())
}
