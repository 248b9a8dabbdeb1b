//! Whether a mesh is closed, and which samples it encloses.

use glam::{DVec3, I64Vec2, Vec3Swizzles};

use crate::query::Mesh;
use crate::{Error, Result};

/// Across the rays, corners are rounded to this many parts of a cell. The crossings are then
/// exact, so that a ray through an edge or a vertex counts once.
const PARTS: i64 = 1 << 20;

/// Refuses an open mesh, and tells whether neighbouring triangles are all wound alike.
pub(super) fn check_closed(mesh: &Mesh) -> Result<bool> {
    let mut edges: Vec<([u32; 2], i32)> = Vec::new();
    for &[a, b, c] in mesh.triangles() {
        let sides = [[a, b], [b, c], [c, a]].into_iter().filter(|[a, b]| a != b);
        edges.extend(sides.map(|[a, b]| ([a.min(b), a.max(b)], if a < b { 1 } else { -1 })));
    }
    edges.sort_unstable();
    let shared = || edges.chunk_by(|a, b| a.0 == b.0);
    let mut open = shared().filter(|sides| sides.len() % 2 == 1);
    if let Some(sides) = open.next() {
        let [from, to] = sides[0].0.map(|at| mesh.vertices()[at as usize]);
        let reason = format!(
            "is not closed: {} of its edges border an odd number of triangles, such as that from \
             {from:?} to {to:?}, which borders {}; fill the holes, and merge doubled vertices and \
             faces",
            1 + open.count(),
            sides.len()
        );
        return Err(Error::setting("mesh", reason));
    }
    Ok(shared().all(|sides| sides.iter().map(|side| side.1).sum::<i32>() == 0))
}

/// For each row of samples along x, where it passes through the surface, in order, and whether in
/// or out. The triangles are in cells from the first sample.
pub(super) fn crossings(
    triangles: impl Iterator<Item = [DVec3; 3]>,
    [_, ny, nz]: [usize; 3],
) -> Vec<Vec<(f64, i32)>> {
    let mut rows = vec![Vec::new(); ny * nz];
    for corners in triangles {
        let [a, b, c] = corners.map(|at| (at.yz() * PARTS as f64).round().as_i64vec2());
        let (low, high) = (a.min(b).min(c) / PARTS, a.max(b).max(c) / PARTS);
        for z in low.y.max(0)..=high.y.min(nz as i64 - 1) {
            for y in low.x.max(0)..=high.x.min(ny as i64 - 1) {
                let ray = I64Vec2::new(y, z) * PARTS;
                let sides = [[b, c], [c, a], [a, b]].map(|edge| side_of(edge, ray));
                let way = sides[0].1;
                if way != 0 && sides.iter().all(|side| side.1 == way) {
                    let weights = DVec3::from(sides.map(|side| side.0 as f64));
                    let x = weights.dot(corners.map(|at| at.x).into()) / weights.element_sum();
                    rows[z as usize * ny + y as usize].push((x, way));
                }
            }
        }
    }
    for row in &mut rows {
        row.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    }
    rows
}

/// Twice the area that a point makes with an edge, and its sign. A point on the line is taken to be
/// a little further along x, and much less further along y.
fn side_of([from, to]: [I64Vec2; 2], point: I64Vec2) -> (i64, i32) {
    let edge = to - from;
    let area = edge.perp_dot(point - from);
    let first = [area, -edge.y, edge.x].into_iter().find(|&term| term != 0);
    (area, first.unwrap_or(0).signum() as i32)
}
