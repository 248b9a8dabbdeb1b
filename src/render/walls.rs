//! The box and the walls, as tinted glass with outlines. In 2D only the outlines can be seen.

use glam::DVec3;

use super::camera::{Bounds, edges};
use super::colour::{Rgba, STONE};
use super::field::{creases, normal_of, triangles};
use super::mesh::{Layer, Mesh, arcs};
use crate::contact::Surface;
use crate::{Boundary, Domain};

/// The edges of the box, unless nothing bounds it.
pub fn box_edges(domain: &Domain) -> Vec<[DVec3; 2]> {
    let dim = domain.dim();
    if domain
        .boundaries()
        .iter()
        .all(|&kind| kind == Boundary::Open)
    {
        return Vec::new();
    }
    let corner = |code: usize| {
        let along = (0..dim).filter(|axis| code >> axis & 1 == 1);
        DVec3::from(domain.min())
            + along
                .map(|axis| DVec3::from(domain.edge(axis)))
                .sum::<DVec3>()
    };
    edges(dim).map(|ends| ends.map(corner)).collect()
}

/// The bounds, grown to include the walls that are near them.
pub fn including_walls(bounds: Bounds, surfaces: &[Surface]) -> Bounds {
    let middle = bounds.middle();
    let near = 4.0 * bounds.diagonal();
    surfaces.iter().fold(bounds, |all, surface| {
        let (gap, away) = surface.distance(middle);
        let (point, reach) = match *surface {
            Surface::Sphere { centre, radius } => (centre, DVec3::splat(radius)),
            Surface::Cylinder {
                point,
                axis,
                radius,
                ..
            } => {
                let across = (1.0 - axis * axis).map(|share| share.max(0.0).sqrt());
                (point + axis * axis.dot(middle - point), across * radius)
            }
            _ if let Some((turn, half)) = surface.frame() => {
                (surface.parts().0, glam::DMat3::from_quat(turn).abs() * half)
            }
            _ => (middle - away * gap, DVec3::ZERO),
        };
        if gap.abs().max(reach.max_element()) < near {
            all.with(point, reach)
        } else {
            all
        }
    })
}

/// Draws walls, clipping infinite ones to some bounds.
pub struct WallPainter<'a> {
    mesh: &'a mut Mesh,
    /// The middle of the bounds. Clipping is done relative to it, so that its tolerance holds far
    /// from the origin.
    middle: DVec3,
    half: DVec3,
    is_flat: bool,
    pub is_tinted: bool,
}

impl<'a> WallPainter<'a> {
    pub fn new(mesh: &'a mut Mesh, bounds: Bounds, is_flat: bool) -> Self {
        let mut middle = bounds.middle();
        let pad = 0.01 * bounds.diagonal();
        let mut half = bounds.high - middle + pad;
        if is_flat {
            middle.z = 0.0;
            half.z = 0.01 * pad;
        }
        Self {
            mesh,
            middle,
            half,
            is_flat,
            is_tinted: true,
        }
    }

    /// Draws any surface but a sphere, which is drawn as a ball like the bodies.
    pub fn draw(&mut self, surface: &Surface, colour: Rgba) {
        let triangles = triangles(surface);
        for ends in creases(&triangles, surface.mesh().is_some()) {
            self.outline(ends.map(|end| end - self.middle), colour);
        }
        for corners in triangles {
            self.tint(&corners, normal_of(corners).unwrap_or_default(), colour);
        }
        let (anchor, Some(direction), radius) = surface.parts() else {
            return;
        };
        let anchor = anchor - self.middle;
        let size = 2.0 * self.half.length();
        let (first, second) = direction.any_orthonormal_pair();
        match surface {
            Surface::Cylinder { .. } => {
                let centre = anchor.reject_from_normalized(direction);
                let along = direction * size;
                for [from, to] in arcs(first, second) {
                    let [a, b] = [from, to].map(|out| centre + out * radius);
                    self.pane(
                        vec![a - along, b - along, b + along, a + along],
                        from,
                        colour,
                    );
                }
            }
            Surface::Plate { .. } => {
                let far = radius + anchor.length() + size;
                for ends @ [from, to] in arcs(first, second) {
                    let rim = ends.map(|out| anchor + out * radius);
                    self.pane(
                        vec![rim[0], rim[1], anchor + to * far, anchor + from * far],
                        direction,
                        colour,
                    );
                    if !self.is_flat {
                        self.outline(rim, colour);
                    }
                }
            }
            _ => {
                let centre = anchor.project_onto_normalized(direction);
                let square = [first, second, -first, -second].map(|out| centre + out * size);
                self.pane(square.into(), direction, colour);
            }
        }
    }

    /// Clips a convex polygon to the bounds, tints it, and outlines the sides where it was clipped.
    fn pane(&mut self, mut corners: Vec<DVec3>, normal: DVec3, colour: Rgba) {
        let faces = || (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]);
        let half = self.half;
        let beyond = |(axis, sign): (usize, f64), at: DVec3| sign * at[axis] / half[axis] - 1.0;
        for face in faces() {
            corners = clipped(&corners, |at| beyond(face, at));
        }
        for ends in sides(&corners) {
            if faces().any(|face| ends.iter().all(|&end| beyond(face, end) > -1e-6)) {
                self.outline(ends, colour);
            }
        }
        corners.iter_mut().for_each(|corner| *corner += self.middle);
        self.tint(&corners, normal, colour);
    }

    fn tint(&mut self, corners: &[DVec3], normal: DVec3, colour: Rgba) {
        if !self.is_tinted {
            return;
        }
        // The tint is more opaque at a slant, which shows a cylinder's curvature.
        let slant = 1.0 - self.mesh.space.direction(normal).z.abs();
        let tint = [colour[0], colour[1], colour[2], (14.0 + 40.0 * slant) as u8];
        self.mesh.polygon(Layer::Glass, corners, tint);
    }

    fn outline(&mut self, ends: [DVec3; 2], colour: Rgba) {
        let width = if self.is_flat { 2.5 } else { 1.2 };
        self.mesh.line(
            Layer::Solid,
            ends.map(|end| end + self.middle),
            width,
            colour,
        );
    }
}

pub fn draw_box(mesh: &mut Mesh, domain: &Domain) {
    for ends in box_edges(domain) {
        mesh.line(Layer::Solid, ends, 1.5, STONE);
    }
}

fn sides(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]])
}

/// The part of a convex polygon where a linear function is not positive.
fn clipped(corners: &[DVec3], height: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for [from, to] in sides(corners) {
        let start = height(from);
        let end = height(to);
        if start <= 0.0 {
            kept.push(from);
        }
        if (start <= 0.0) != (end <= 0.0) {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}
