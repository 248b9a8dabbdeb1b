//! STL files, text and binary. A facet's normal is never read, as it follows from the corners.

use std::io::Read;

use super::text::{coordinates, for_each_line};
use super::triangles::{Point, Triangles, check_vertex};
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::source::Source;

/// A binary file is a title, a 4-byte count of facets, and then the facets.
const TITLE_BYTES: usize = 80;
const HEADER_BYTES: usize = TITLE_BYTES + 4;
const FACET_BYTES: usize = 50;

/// How each line of a facet starts, in a text file.
const FACET_LINES: [&str; 7] = [
    "facet",
    "outer loop",
    "vertex",
    "vertex",
    "vertex",
    "endloop",
    "endfacet",
];

/// Reads a file of `size` bytes.
pub fn read(mut source: Source, size: u64) -> Outcome<Triangles> {
    // Many programs start a binary file's title with "solid" too, so only the file's size tells
    // binary from text. Some add a few bytes after the last facet.
    let head = source.fill_buf()?;
    let count = head.get(TITLE_BYTES..).and_then(<[u8]>::first_chunk);
    let count = count.map(|&count| u64::from(u32::from_le_bytes(count)));
    let room = size.saturating_sub(HEADER_BYTES as u64) / FACET_BYTES as u64;
    if count == Some(room) {
        source.consume(HEADER_BYTES);
        return binary(source, room);
    }
    if head.contains(&0) {
        return Err(Fault::new(format!(
            "is not a text STL file, and its {size} bytes do not fit the count of a binary one; it \
             may be truncated"
        )));
    }
    text(source)
}

fn binary(mut source: Source, count: u64) -> Outcome<Triangles> {
    let mut triangles = Triangles::default();
    let mut bytes = [0; FACET_BYTES];
    for facet in 1..=count {
        source.read_exact(&mut bytes)?;
        let (floats, _) = bytes.as_chunks();
        // The normal comes first.
        let corner = |at: usize| [0, 1, 2].map(|axis| f32::from_le_bytes(floats[at + axis]).into());
        let corners: [Point; 3] = [3, 6, 9].map(corner);
        for corner in corners {
            check_vertex(corner)
                .map_err(|reason| Fault::new(format!("facet {facet}: {reason}")))?;
        }
        triangles.push(corners)?;
    }
    Ok(triangles)
}

fn text(source: Source) -> Outcome<Triangles> {
    let mut triangles = Triangles::default();
    let mut is_in_solid = false;
    // The place in `FACET_LINES` of the line that must come next.
    let mut next = 0;
    let mut corners = [[0.0; 3]; 3];
    let mut last_line = 0;
    for_each_line(source, |line, text| {
        if text.is_empty() {
            return Ok(());
        }
        last_line = line;
        if next == 0 {
            if starts_with(text, "endsolid") {
                is_in_solid = false;
                return Ok(());
            }
            is_in_solid =
                is_in_solid || starts_with(text, "solid") || starts_with(text, "facet normal");
            // Any text outside a solid is a comment.
            if !is_in_solid || starts_with(text, "solid") || starts_with(text, "color") {
                return Ok(());
            }
        }
        let expected = FACET_LINES[next];
        if !starts_with(text, expected) {
            let reason = format!("expected {expected:?}, but found {}", excerpt(text));
            return Err(Fault::at(line, reason));
        }
        if let 2..=4 = next {
            corners[next - 2] = vertex(text).map_err(|reason| Fault::at(line, reason))?;
        }
        next = (next + 1) % FACET_LINES.len();
        match next {
            0 => triangles.push(corners),
            _ => Ok(()),
        }
    })?;
    match is_in_solid {
        true => Err(Fault::at(
            last_line,
            "no \"endsolid\" follows; the file is truncated",
        )),
        false => Ok(triangles),
    }
}

/// A corner, rounded to `f32` as in a binary file.
fn vertex(text: &str) -> Result<Point, String> {
    if text.split_ascii_whitespace().count() > 4 {
        return Err(format!("{} has more than three numbers", excerpt(text)));
    }
    let corner = coordinates(text, |word| word.parse::<f32>().ok().map(f64::from))?;
    check_vertex(corner.map(|part| f64::from(part as f32)))
}

/// Whether a line starts with a keyword, in any case. Programs differ on the blanks in `end loop`.
fn starts_with(text: &str, keyword: &str) -> bool {
    let is_letter = |byte: &u8| !byte.is_ascii_whitespace();
    let mut letters = text.bytes().filter(is_letter);
    (keyword.bytes().filter(is_letter)).all(|wanted| {
        letters
            .next()
            .is_some_and(|found| found.to_ascii_lowercase() == wanted)
    })
}
