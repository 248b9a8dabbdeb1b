//! Triangle meshes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;

use super::shapes::{Triangle, finite};
use crate::{Error, Result};

/// Triangles that share vertices. It need not be closed. Clones share their memory.
#[derive(Clone, PartialEq)]
pub struct Mesh {
    vertices: Arc<[[f64; 3]]>,
    triangles: Arc<[[u32; 3]]>,
}

impl Mesh {
    /// The most triangles in a mesh.
    pub const MAX_TRIANGLES: usize = 1 << 24;

    /// Each triangle is three indices into `vertices`, counted from zero.
    ///
    /// # Errors
    /// If there is no triangle or too many, an index names no vertex, or a value is not finite and
    /// within ±1e60.
    pub fn new(vertices: Vec<[f64; 3]>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        check_count(triangles.len())?;
        for &vertex in &vertices {
            finite("vertex", vertex)?;
        }
        let count = vertices.len();
        let is_stray = |corners: &[u32; 3]| corners.iter().any(|&at| at as usize >= count);
        if let Some(index) = triangles.iter().position(is_stray) {
            let reason = format!(
                "triangle {index} has the corners {:?}, but there are {count} vertices, counted \
                 from zero",
                triangles[index]
            );
            return Err(Error::setting("mesh", reason));
        }
        Ok(Self {
            vertices: vertices.into(),
            triangles: triangles.into(),
        })
    }

    /// From separate triangles. Corners that are exactly equal become one vertex.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn welded(triangles: &[[[f64; 3]; 3]]) -> Result<Self> {
        check_count(triangles.len())?;
        let mut vertices = Vec::new();
        let mut known = HashMap::new();
        let mut index_of = |corner: [f64; 3]| {
            // Adding zero turns -0 into 0, so that the two weld.
            let key = corner.map(|part| (part + 0.0).to_bits());
            *known.entry(key).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let triangles = triangles.iter().map(|each| each.map(&mut index_of));
        let triangles = triangles.collect();
        Self::new(vertices, triangles)
    }

    /// The same triangles with every vertex moved: to scale, shift, turn or bend the mesh.
    ///
    /// # Errors
    /// If a new value is not finite and within ±1e60.
    pub fn map(&self, mut moved: impl FnMut([f64; 3]) -> [f64; 3]) -> Result<Self> {
        let each = self.vertices.iter();
        let each = each.map(|&vertex| finite("vertex", moved(vertex)).map(Into::into));
        Ok(Self {
            vertices: each.collect::<Result<_>>()?,
            triangles: self.triangles.clone(),
        })
    }

    /// Its vertices.
    pub fn vertices(&self) -> &[[f64; 3]] {
        &self.vertices
    }

    /// Each triangle's indices into the [vertices](Self::vertices).
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Each triangle as a shape, in the same order.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = Triangle> {
        (0..self.triangles.len()).map(|index| Triangle(self.corners(index)))
    }

    pub(crate) fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|at| self.vertices[at as usize].into())
    }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let vertices = self.vertices.len();
        let triangles = self.triangles.len();
        write!(out, "Mesh({vertices} vertices, {triangles} triangles)")
    }
}

fn check_count(triangles: usize) -> Result<()> {
    if !(1..=Mesh::MAX_TRIANGLES).contains(&triangles) {
        let most = Mesh::MAX_TRIANGLES;
        let reason = format!("has {triangles} triangles, and must have from 1 to {most}");
        return Err(Error::setting("mesh", reason));
    }
    Ok(())
}
