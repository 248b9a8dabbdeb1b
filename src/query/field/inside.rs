//! Whether a mesh is closed, and which samples it encloses.

use glam::{DVec3, I64Vec2, Vec3Swizzles};

use crate::query::mesh::Mesh;
use crate::{Error, Result};

/// In y and z, corners are rounded to this many steps per cell. The tests for crossing are then
/// exact in integers, so a ray through an edge or a vertex counts once.
const STEPS_PER_CELL: i64 = 1 << 20;

/// Refuses an open mesh. Returns whether all neighbouring triangles are wound consistently.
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

/// Where a ray along x passes through the surface.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub x: f64,
    /// 1 or -1, by which way the triangle faces.
    pub direction: i32,
}

/// The crossings of each row of samples along x, in order. The triangles are given in cells from
/// the first sample.
pub(super) fn crossings(
    triangles: impl Iterator<Item = [DVec3; 3]>,
    [_, ny, nz]: [usize; 3],
) -> Vec<Vec<Crossing>> {
    let mut rows = vec![Vec::new(); ny * nz];
    for corners in triangles {
        let [a, b, c] = corners.map(|at| (at.yz() * STEPS_PER_CELL as f64).round().as_i64vec2());
        let low = a.min(b).min(c) / STEPS_PER_CELL;
        let high = a.max(b).max(c) / STEPS_PER_CELL;
        for z in low.y.max(0)..=high.y.min(nz as i64 - 1) {
            for y in low.x.max(0)..=high.x.min(ny as i64 - 1) {
                let ray = I64Vec2::new(y, z) * STEPS_PER_CELL;
                let sides = [[b, c], [c, a], [a, b]].map(|edge| side_of(edge, ray));
                let direction = sides[0].1;
                if direction != 0 && sides.iter().all(|side| side.1 == direction) {
                    let weights = DVec3::from(sides.map(|side| side.0 as f64));
                    let x = weights.dot(corners.map(|at| at.x).into()) / weights.element_sum();
                    rows[z as usize * ny + y as usize].push(Crossing { x, direction });
                }
            }
        }
    }
    for row in &mut rows {
        row.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
    }
    rows
}

/// Twice the signed area of the triangle that a point makes with an edge, and the point's side. A
/// point on the line is treated as moved slightly along x, and far less along y, so that it has a
/// side.
fn side_of([from, to]: [I64Vec2; 2], point: I64Vec2) -> (i64, i32) {
    let edge = to - from;
    let area = edge.perp_dot(point - from);
    let first = [area, -edge.y, edge.x].into_iter().find(|&term| term != 0);
    (area, first.unwrap_or(0).signum() as i32)
}
