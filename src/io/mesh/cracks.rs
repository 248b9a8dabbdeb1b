//! Joining the vertices of a mesh that differ only by rounding.
//!
//! An exporter may compute a corner anew for each face, which leaves cracks between the faces. Only
//! vertices on open edges are joined, so a closed mesh never changes, however fine its details are.

use std::collections::HashMap;

use glam::{DVec3, IVec3};

use crate::Result;
use crate::query::Mesh;

/// The tolerance, as a share of the mesh's size. Text files often have only six digits.
const SHARE_OF_SIZE: f64 = 1e-5;
/// The most that a vertex moves, as a share of its longest open edge. This keeps the small holes of
/// a large mesh open.
const SHARE_OF_EDGE: f64 = 0.01;
/// How many vertices of one cell are compared, so that the time stays linear where they crowd.
const MAX_COMPARED: usize = 64;

pub fn close(mesh: Mesh) -> Result<Mesh> {
    let reaches = reaches(&mesh);
    let mut grid = Grid::new(mesh.vertices());
    let mut vertices = Vec::new();
    let mut new_indices: Vec<u32> = Vec::with_capacity(reaches.len());
    for (index, &vertex) in mesh.vertices().iter().enumerate() {
        let twin = (reaches[index] > 0.0).then(|| grid.find_or_add(index, &reaches));
        new_indices.push(match twin.flatten() {
            Some(twin) => new_indices[twin],
            None => {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            }
        });
    }
    if vertices.len() == mesh.vertices().len() {
        return Ok(mesh);
    }
    let renumbered = |corners: &[u32; 3]| corners.map(|at| new_indices[at as usize]);
    Mesh::new(vertices, mesh.triangles().iter().map(renumbered).collect())
}

/// How far each vertex's open edges let it move. An edge is open if an odd number of triangles
/// border it.
fn reaches(mesh: &Mesh) -> Vec<f64> {
    let mut edges = Vec::with_capacity(3 * mesh.triangles().len());
    for &[a, b, c] in mesh.triangles() {
        let key = |[a, b]: [u32; 2]| u64::from(a.min(b)) << 32 | u64::from(a.max(b));
        edges.extend([[a, b], [b, c], [c, a]].map(key));
    }
    edges.sort_unstable();
    let mut reaches = vec![0.0; mesh.vertices().len()];
    for same in edges.chunk_by(u64::eq).filter(|same| same.len() % 2 == 1) {
        let ends = [same[0] >> 32, same[0] & u64::from(u32::MAX)].map(|at| at as usize);
        let [from, to] = ends.map(|at| DVec3::from(mesh.vertices()[at]));
        for end in ends {
            reaches[end] = f64::max(reaches[end], SHARE_OF_EDGE * from.distance(to));
        }
    }
    reaches
}

/// A hash grid of the vertices that others may join.
struct Grid<'a> {
    vertices: &'a [[f64; 3]],
    origin: DVec3,
    tolerance: f64,
    /// The latest vertex of each cell, and for each vertex the one before it in its cell.
    latest: HashMap<IVec3, u32>,
    earlier: Vec<Option<u32>>,
}

impl<'a> Grid<'a> {
    fn new(vertices: &'a [[f64; 3]]) -> Self {
        let points = || vertices.iter().map(|&vertex| DVec3::from(vertex));
        let low = points().fold(DVec3::INFINITY, DVec3::min);
        let high = points().fold(DVec3::NEG_INFINITY, DVec3::max);
        // Far from the origin, two steps of an `f32` are more than the share of the size.
        let rounding = 2.0 * f64::from(f32::EPSILON) * low.abs().max(high.abs()).max_element();
        Self {
            vertices,
            origin: low,
            tolerance: rounding.max(SHARE_OF_SIZE * (high - low).max_element()),
            latest: HashMap::new(),
            earlier: vec![None; vertices.len()],
        }
    }

    /// Cells are several tolerances wide, so that most searches look in only one or two.
    fn cell_of(&self, point: DVec3) -> IVec3 {
        ((point - self.origin) / (8.0 * self.tolerance))
            .round()
            .as_ivec3()
    }

    /// The vertex that this one should join. If there is none, later vertices may join this one.
    fn find_or_add(&mut self, index: usize, reaches: &[f64]) -> Option<usize> {
        let point = DVec3::from(self.vertices[index]);
        let reach = reaches[index].min(self.tolerance);
        let is_twin = |&other: &usize| {
            point.abs_diff_eq(self.vertices[other].into(), reach.min(reaches[other]))
        };
        let low = self.cell_of(point - reach);
        let high = self.cell_of(point + reach);
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    let latest = self.latest.get(&IVec3::new(x, y, z)).copied();
                    let others = std::iter::successors(latest, |&at| self.earlier[at as usize]);
                    let twin = others
                        .take(MAX_COMPARED)
                        .map(|at| at as usize)
                        .find(is_twin);
                    if twin.is_some() {
                        return twin;
                    }
                }
            }
        }
        self.earlier[index] = self.latest.insert(self.cell_of(point), index as u32);
        None
    }
}
