//! A warning about a mesh that seems to be in other units than the scene.

use glam::DVec3;

use super::super::node::{Node, SceneError};
use super::super::parts::{Parts, shaped_walls};
use crate::Ranks;
use crate::{Boundary, Domain, Particle};

/// A mesh is suspect beyond these multiples of the scene's size. Equipment is usually a few times
/// the size of its charge, so a mistake of a thousand falls well outside them.
const PLAUSIBLE: [f64; 2] = [0.01, 300.0];

/// `tables` are the scene and its stages, with their parts.
pub fn of_meshes(
    tables: &[(&Node, &Parts)],
    particles: &[Particle],
    domain: &Domain,
    ranks: &Ranks,
) -> Vec<SceneError> {
    let of_bodies = particles
        .iter()
        .map(|body| (body.position.into(), body.radius));
    let inlets = tables.iter().flat_map(|(_, parts)| &parts.inlets);
    let of_inlets = inlets.flat_map(|(_, inlet)| {
        [inlet.min, inlet.max].map(|corner| (corner, inlet.grains[0].radius))
    });
    let widen = |[low, high]: [DVec3; 2], (at, reach): (DVec3, f64)| {
        [low.min(at - reach), high.max(at + reach)]
    };
    let [low, high] = of_bodies
        .chain(of_inlets)
        .fold([DVec3::MAX, DVec3::MIN], widen);
    let (low, high) = ranks.bounds((low, high));
    let bounded = (0..3).filter(|&axis| domain.boundaries()[axis] != Boundary::Open);
    let scene = bounded
        .map(|axis| domain.length(axis))
        .fold((high - low).max_element(), f64::max);
    let walls = tables
        .iter()
        .flat_map(|(table, parts)| shaped_walls(table).zip(&parts.walls));
    let warning = |(table, (_, wall)): (&Node, &(String, crate::Wall))| {
        let size = 2.0 * wall.surface.mesh()?.tree.scale;
        let is_suspect = scene > 0.0 && !(PLAUSIBLE[0]..=PLAUSIBLE[1]).contains(&(size / scene));
        is_suspect.then(|| {
            table.get("file").unwrap_or(table).error(format!(
                "this mesh is {size:.3e} across, and the bodies with their box and inlets are \
                 {scene:.3e}; if it is in other units, set `scale`, such as 0.001 for millimetres"
            ))
        })
    };
    walls.filter_map(warning).collect()
}
