//! The earliest impact of two moving triangle meshes.

use glam::DVec3;

use super::pair_finder::PairFinder;
use crate::parallel;
use crate::query::{Mesh, Triangle, impact_triangle_triangle};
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
    /// are then within `tolerance` of each other, unless they graze for some 100,000 advances.
    ///
    /// # Errors
    /// If a mesh's start and end have different triangles, the tolerance is negative or not finite,
    /// the domain is periodic or 2D, or as for [`find`](Self::find).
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
            let time = impact_triangle_triangle(one, other, tolerance)?;
            Some(MeshImpact { time, triangles })
        };
        let earliest_in = |pairs: &[Pair]| pairs.iter().filter_map(impact_of).min_by(by_time);
        let impacts = parallel::map(pairs.chunks(64), earliest_in);
        Ok(impacts.into_iter().flatten().min_by(by_time))
    }
}

fn by_time(a: &MeshImpact, b: &MeshImpact) -> std::cmp::Ordering {
    (a.time.total_cmp(&b.time)).then(a.triangles.cmp(&b.triangles))
}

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
