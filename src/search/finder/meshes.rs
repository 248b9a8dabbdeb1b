//! The earliest impact of two moving triangle meshes.

use glam::DVec3;

use super::pair_finder::PairFinder;
use crate::parallel;
use crate::query::{Mesh, Segment, Triangle, impact_edge_edge, impact_point_triangle};
use crate::{Aabb, Error, Pair, Result};

/// When and where two meshes first touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshImpact {
    /// A share of the way, from 0 to 1.
    pub time: f64,
    /// The triangle `i` of the first mesh and `j` of the second. Of several that tie, the least.
    pub triangles: Pair,
}

impl PairFinder {
    /// When the surfaces of two meshes first touch. Each is given at the start and at the end, and
    /// every vertex moves in a straight line between. Surfaces that already cross touch at 0.
    ///
    /// It never misses, and is never late. It may be early, or report a near miss, but the meshes
    /// are then within `tolerance` of each other.
    ///
    /// # Errors
    /// If a mesh's start and end have different triangles, the tolerance is negative or not finite, the
    /// domain is periodic or 2D, or as for [`find`](Self::find).
    pub fn find_mesh_impact(
        &mut self,
        first: [&Mesh; 2],
        second: [&Mesh; 2],
        tolerance: f64,
    ) -> Result<Option<MeshImpact>> {
        let domain = self.settings.domain;
        if domain.dim() == 2 || (0..3).any(|axis| domain.is_periodic(axis)) {
            let reason = "is periodic or 2D, and meshes need a 3D one with no periodic axis";
            return Err(Error::setting("domain", reason));
        }
        if !(0.0..=1e60).contains(&tolerance) {
            let reason = format!("is {tolerance:?}, and must be from 0 to 1e60");
            return Err(Error::setting("tolerance", reason));
        }
        let boxes = [
            swept_boxes(first, tolerance)?,
            swept_boxes(second, tolerance)?,
        ];
        let pairs: &[Pair] = self.find_between(&boxes[0][..], &boxes[1][..])?;
        let impact_of = |&triangles: &Pair| {
            let poses = |meshes: [&Mesh; 2], at: u32| meshes.map(|mesh| mesh.corners(at as usize));
            let one = poses(first, triangles.i);
            let other = poses(second, triangles.j);
            let time =
                corner_impact(one, other, tolerance).min(corner_impact(other, one, tolerance));
            let time = time.min(edge_impact(one, other, tolerance));
            time.is_finite().then_some(MeshImpact { time, triangles })
        };
        let earliest_in = |pairs: &[Pair]| pairs.iter().filter_map(impact_of).min_by(by_time);
        let impacts = parallel::map(pairs.chunks(64), earliest_in);
        Ok(impacts.into_iter().flatten().min_by(by_time))
    }
}

fn by_time(a: &MeshImpact, b: &MeshImpact) -> std::cmp::Ordering {
    (a.time.total_cmp(&b.time)).then(a.triangles.cmp(&b.triangles))
}

/// A triangle at the start and at the end.
type MovingTriangle = [[DVec3; 3]; 2];

fn swept_boxes([start, end]: [&Mesh; 2], tolerance: f64) -> Result<Vec<Aabb<f64>>> {
    if start.triangles() != end.triangles() {
        let reason = "has other triangles at the end than at the start; move it with `Mesh::map`";
        return Err(Error::setting("mesh", reason));
    }
    let around = |(from, to): (Triangle, Triangle)| {
        let corners = || from.0.into_iter().chain(to.0);
        let low = corners().fold(DVec3::MAX, DVec3::min) - tolerance;
        let high = corners().fold(DVec3::MIN, DVec3::max) + tolerance;
        Aabb::new(low.into(), high.into())
    };
    Ok(start.faces().zip(end.faces()).map(around).collect())
}

/// When a corner of `one` meets `other`, or 0 if an edge starts through it. Infinite if never.
fn corner_impact(one: MovingTriangle, other: MovingTriangle, tolerance: f64) -> f64 {
    if (0..3).any(|side| pierces(edge(one[0], side), other[0])) {
        return 0.0;
    }
    let paths = (0..3).map(|corner| Segment(one.map(|pose| pose[corner])));
    let times =
        paths.filter_map(|path| impact_point_triangle(&path, &other.map(Triangle), tolerance));
    times.fold(f64::INFINITY, f64::min)
}

/// When an edge of `one` first meets an edge of `other`. Infinite if never.
fn edge_impact(one: MovingTriangle, other: MovingTriangle, tolerance: f64) -> f64 {
    let moving = |poses: MovingTriangle, side: usize| poses.map(|pose| edge(pose, side));
    let each = (0..9).map(|sides| (moving(one, sides / 3), moving(other, sides % 3)));
    let times = each.filter_map(|(a, b)| impact_edge_edge(&a, &b, tolerance));
    times.fold(f64::INFINITY, f64::min)
}

fn edge(corners: [DVec3; 3], side: usize) -> Segment {
    Segment([corners[side], corners[(side + 1) % 3]])
}

/// Whether the ends are on opposite sides of the triangle, and the crossing is within it.
fn pierces(Segment([from, to]): Segment, [a, b, c]: [DVec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    let start = normal.dot(from - a);
    let end = normal.dot(to - a);
    let crossing = from.lerp(to, start / (start - end));
    let is_within = |[from, to]: [DVec3; 2]| (to - from).cross(crossing - from).dot(normal) > 0.0;
    start.min(end) < 0.0
        && start.max(end) > 0.0
        && [[a, b], [b, c], [c, a]].into_iter().all(is_within)
}
