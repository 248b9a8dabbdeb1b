//! The surface that a mesh describes, ready for contacts.
//!
//! `clean` drops the triangles that add nothing, and finds out how the rest are joined. If they are
//! closed, `union` cuts away what is buried in another solid. `tree` then indexes what is left.

mod clean;
mod tree;
mod union;

use glam::DVec3;

pub(crate) use self::tree::TriangleTree;
use super::Mesh;
use crate::{Error, Result, check_memory};

/// About the most memory that preparing a triangle takes.
const BYTES_PER_TRIANGLE: usize = 200;

/// What was left out of a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Dropped {
    pub degenerate: usize,
    pub doubled: usize,
    /// The triangles that are wholly or partly inside another solid.
    pub buried: usize,
    /// The solids that are wholly inside another.
    pub solids: usize,
}

pub(crate) struct PreparedSurface {
    /// If it is closed, each triangle faces out of its solid.
    pub tree: TriangleTree,
    pub is_closed: bool,
    pub dropped: Dropped,
}

impl PreparedSurface {
    pub fn of(mesh: &Mesh) -> Result<Self> {
        check_memory(mesh.triangles().len(), "triangles", BYTES_PER_TRIANGLE)?;
        let mut dropped = Dropped::default();
        let (mut vertices, mut triangles) = clean::weld(mesh, &mut dropped);
        // Where two solids meet face to face, both copies of the face count towards closing them.
        dropped.doubled += clean::drop_doubles(&mut triangles, clean::with_winding);
        let patches = clean::closed_patches(&mut triangles);
        let is_closed = patches.is_some();
        if let Some(patches) = patches.filter(|_| !triangles.is_empty()) {
            union::outer_surface(&mut vertices, &mut triangles, &patches, &mut dropped)?;
        }
        dropped.doubled += clean::drop_doubles(&mut triangles, clean::without_winding);
        let before = triangles.len();
        triangles.retain(|corners| has_area(corners.map(|at| vertices[at as usize].into())));
        dropped.degenerate += before - triangles.len();
        if triangles.is_empty() {
            return Err(Error::setting("mesh", "has no triangle with any area"));
        }
        tree::sort(&vertices, &mut triangles, |&corners| corners);
        Ok(Self {
            tree: TriangleTree::new(Mesh::new(vertices, triangles)?),
            is_closed,
            dropped,
        })
    }
}

/// Whether a triangle is wider than the rounding of its corners, and so has a normal.
fn has_area([a, b, c]: [DVec3; 3]) -> bool {
    let edges = [b - a, c - b, a - c];
    let longest = edges.map(DVec3::length).into_iter().fold(0.0, f64::max);
    let width = (edges[0] / longest).cross(edges[1]).length();
    width > 64.0 * f64::EPSILON * a.abs().max(b.abs()).max(c.abs()).max_element()
}
