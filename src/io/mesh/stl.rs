//! STL files, text and binary.

use std::io::Cursor;

use glam::Vec3;

use crate::io::common::fault::{Fault, Outcome, excerpt};

/// A binary STL file is a title, a 4-byte count of facets, and then the facets.
const TITLE_BYTES: usize = 80;
const FACET_BYTES: u64 = 50;

/// The corners of every triangle in the file.
pub fn parse(mut bytes: Vec<u8>) -> Outcome<Vec<[[f64; 3]; 3]>> {
    // Many programs start a binary file's title with "solid" too, so only the file's size tells
    // binary from text.
    let count = bytes.get(TITLE_BYTES..).and_then(<[u8]>::first_chunk);
    let size_for = |count: &[u8; 4]| u64::from(u32::from_le_bytes(*count)) * FACET_BYTES + 84;
    if count.map(size_for) == Some(bytes.len() as u64) {
        bytes[..TITLE_BYTES].fill(0);
        return facets(&bytes);
    }
    let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut all = Vec::new();
    // `stl_io` stops at the end of one solid, so each is parsed separately.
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

fn facets(bytes: &[u8]) -> Outcome<Vec<[[f64; 3]; 3]>> {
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
