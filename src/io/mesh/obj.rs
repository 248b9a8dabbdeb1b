//! Wavefront OBJ files. Only vertices (`v`) and faces (`f`) make the surface, so every other
//! statement is skipped unread.

use std::collections::HashMap;

use glam::DVec3;

use super::polygon;
use super::text::{coordinates, for_each_line};
use super::triangles::{Point, Triangles, check_vertex};
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::source::Source;

/// The statements that have been read. A face may come before its vertices.
#[derive(Default)]
struct Obj {
    vertices: Vec<Point>,
    /// The errors of vertices that are not finite. They matter only if a face uses them.
    unusable: HashMap<usize, Fault>,
    /// The corners of all the faces, as indices from zero.
    corners: Vec<u32>,
    faces: Vec<Face>,
}

struct Face {
    line: u32,
    corner_count: u32,
}

pub fn read(source: Source) -> Outcome<Triangles> {
    let mut obj = Obj::default();
    // A backslash at the end of a line continues its statement on the next.
    let mut continued: Option<(u64, String)> = None;
    for_each_line(source, |line, text| {
        let unfinished = text
            .strip_suffix('\\')
            .filter(|_| continued.is_some() || is_read(text));
        if let Some(part) = unfinished {
            continued
                .get_or_insert((line, String::new()))
                .1
                .extend([part, " "]);
            return Ok(());
        }
        match continued.take() {
            Some((line, start)) => obj.add(line, &(start + text)),
            None => obj.add(line, text),
        }
    })?;
    if let Some((line, text)) = continued {
        obj.add(line, &text)?;
    }
    obj.triangulate()
}

/// Whether a line starts a vertex or a face. Another line may end with a backslash of a path.
fn is_read(text: &str) -> bool {
    matches!(
        text.split_ascii_whitespace().next(),
        Some("v" | "V" | "f" | "F")
    )
}

impl Obj {
    fn add(&mut self, line: u64, text: &str) -> Outcome<()> {
        let at_line = |reason| Fault::at(line, reason);
        let mut words = text.split_ascii_whitespace();
        match words.next() {
            Some("v" | "V") => {
                // A colour may follow, or a weight, which only curves and free-form surfaces use.
                let vertex = coordinates(text, |word| word.parse().ok()).map_err(at_line)?;
                if let Err(reason) = check_vertex(vertex) {
                    self.unusable.insert(self.vertices.len(), at_line(reason));
                }
                self.vertices.push(vertex);
            }
            Some("f" | "F") => {
                let start = self.corners.len();
                for word in words {
                    self.corners.push(self.index_of(word).map_err(at_line)?);
                }
                // The limit on a file's size keeps both below 2³².
                self.faces.push(Face {
                    line: line as u32,
                    corner_count: (self.corners.len() - start) as u32,
                });
            }
            _ => {}
        }
        Ok(())
    }

    /// The vertex of a corner such as `7`, `7/2/3` or `-1`, which is the latest vertex.
    fn index_of(&self, corner: &str) -> Result<u32, String> {
        let count = self.vertices.len() as i64;
        let digits = corner.bytes().take_while(|&byte| byte != b'/').count();
        let index = corner[..digits].parse::<i64>().ok().and_then(|number| {
            u32::try_from(if number < 0 {
                count + number
            } else {
                number - 1
            })
            .ok()
        });
        index.ok_or_else(|| {
            format!(
                "the corner {} names no vertex; {count} come before it, counted from 1",
                excerpt(corner)
            )
        })
    }

    fn triangulate(mut self) -> Outcome<Triangles> {
        let mut triangles = Triangles::default();
        let mut corners = self.corners.iter().map(|&index| index as usize);
        let mut outline: Vec<DVec3> = Vec::new();
        let mut parts = Vec::new();
        let mut crossed_lines = Vec::new();
        for face in &self.faces {
            let line = face.line.into();
            outline.clear();
            for index in corners.by_ref().take(face.corner_count as usize) {
                let Some(&vertex) = self.vertices.get(index) else {
                    let count = self.vertices.len();
                    let reason =
                        format!("the face names vertex {}, but there are {count}", index + 1);
                    return Err(Fault::at(line, reason));
                };
                if !self.unusable.is_empty()
                    && let Some(fault) = self.unusable.remove(&index)
                {
                    return Err(fault);
                }
                outline.push(vertex.into());
            }
            if !polygon::triangulate(&outline, line, &mut parts)? {
                crossed_lines.push(line);
            }
            for part in &parts {
                triangles.push(part.map(|at| outline[at].into()))?;
            }
        }
        if let Some(line) = crossed_lines.first() {
            log::warn!(
                "the outline of the face on line {line} crosses itself, so its triangles overlap \
                 (such faces: {}); export the mesh as triangles",
                crossed_lines.len()
            );
        }
        Ok(triangles)
    }
}
