//! How the result of the probe's query is drawn.

use glam::DVec3;

use super::camera::{Bounds, Space};
use super::colour::{HIT, Rgba, TESTED, UNTESTED};
use super::mesh::{Layer, Mesh};

/// In 3D, untested bodies between the eye and the probe are hidden, within this many of the probe's
/// radii.
const CLEARED_RADII: f64 = 2.5;

const RING: Rgba = [255, 255, 255, 255];
const CELL: Rgba = [70, 170, 120, 130];
const TOUCHED_CELL: Rgba = [120, 245, 170, 255];

/// What a probe adds to one picture.
#[derive(Clone, Debug)]
pub struct Marks {
    /// The probe's centre and radius.
    pub sphere: Option<(DVec3, f64)>,
    /// For each body, whether it was hit, or `None` if it was not tested.
    pub outcomes: Vec<Option<bool>>,
    /// The cells to draw, each with whether the probe touches it.
    pub cells: Vec<(Bounds, bool)>,
}

impl Marks {
    /// A body's colour, which is transparent if the body would hide the probe.
    pub fn colour(&self, index: usize, centre: DVec3, space: &Space) -> Rgba {
        let (colour, cleared_radii) = match self.outcomes[index] {
            Some(true) => return HIT,
            Some(false) => (TESTED, 1.0),
            None => (UNTESTED, CLEARED_RADII),
        };
        let hides = |(probe, radius): (DVec3, f64)| {
            let offset = space.direction(centre - probe);
            let out = space.towards_eye(space.point(probe));
            offset.dot(out) > 0.0 && offset.reject_from(out).length() < cleared_radii * radius
        };
        let is_hidden = space.perspective > 0.0 && self.sphere.is_some_and(hides);
        if is_hidden { [0; 4] } else { colour }
    }

    pub fn draw(&self, mesh: &mut Mesh, dim: usize) {
        for is_touched in [false, true] {
            let (layer, colour) = match (is_touched, dim) {
                (true, _) => (Layer::Front, TOUCHED_CELL),
                (false, 2) => (Layer::Front, CELL),
                (false, _) => (Layer::Glass, CELL),
            };
            for (cell, _) in self.cells.iter().filter(|cell| cell.1 == is_touched) {
                (cell.edges(dim)).for_each(|edge| mesh.line(layer, edge, 1.0, colour));
            }
        }
        if let Some((centre, radius)) = self.sphere {
            mesh.ring(centre, radius, RING);
        }
    }
}
