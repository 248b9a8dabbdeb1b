//! Triangulates the surface of a distance field or a mesh for drawing, and finds its sharp edges.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3};

use super::mesh::arcs;
use crate::contact::Surface;
use crate::query::{Analytic, DistanceField, Figure};

/// An edge is outlined where the cosine between its faces is below this.
const SHARP: f64 = 0.85;

const PIECES_PER_QUARTER: u32 = 8;

/// Other surfaces have none.
pub fn triangles(surface: &Surface) -> Vec<[DVec3; 3]> {
    let Some(mesh) = surface.mesh() else {
        return surface.field().map_or(Vec::new(), of_field);
    };
    let placed = |triangle| {
        mesh.tree
            .corners(triangle)
            .map(|corner| mesh.in_world(corner))
    };
    (0..mesh.tree.len() as u32).map(placed).collect()
}

fn of_field(field: &DistanceField) -> Vec<[DVec3; 3]> {
    let local: Vec<[DVec3; 3]> = match &field.figure {
        Figure::HalfSpace => Vec::new(),
        Figure::Sampled(grid) => {
            let centred = |face: crate::query::Triangle| face.0.map(|at| at - grid.centre);
            grid.mesh.faces().map(centred).collect()
        }
        Figure::Analytic(analytic) => (quadrilaterals(analytic).into_iter())
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
            .collect(),
    };
    let placed = |corners: [DVec3; 3]| corners.map(|corner| field.in_world(corner));
    local.into_iter().map(placed).collect()
}

pub fn normal_of([a, b, c]: [DVec3; 3]) -> Option<DVec3> {
    (b - a).cross(c - a).try_normalize()
}

/// One side of one triangle.
struct Side {
    /// The bits of its ends, sorted, which are equal for the sides that share an edge.
    key: [[u64; 3]; 2],
    ends: [DVec3; 2],
    normal: DVec3,
}

/// The edges at which two triangles meet at a sharp angle, and `with_rims` those where a surface ends.
pub fn creases(triangles: &[[DVec3; 3]], with_rims: bool) -> Vec<[DVec3; 2]> {
    let mut sides = Vec::new();
    for &corners @ [a, b, c] in triangles {
        let Some(normal) = normal_of(corners) else {
            continue;
        };
        for ends in [[a, b], [b, c], [c, a]] {
            let mut key = ends.map(|end| (end + 0.0).to_array().map(f64::to_bits));
            key.sort_unstable();
            sides.push(Side { key, ends, normal });
        }
    }
    sides.sort_unstable_by_key(|side| side.key);
    let edges = sides.chunk_by(|a, b| a.key == b.key);
    let sharp = edges.filter(|sides| {
        sides.get(1).map_or(with_rims, |second| {
            sides[0].normal.dot(second.normal).abs() < SHARP
        })
    });
    sharp.map(|sides| sides[0].ends).collect()
}

fn quadrilaterals(analytic: &Analytic) -> Vec<[DVec3; 4]> {
    let quarters = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
    let Some(ring) = analytic.ring else {
        let face = |index: usize| {
            quarters.map(|[u, v]| {
                let mut signs = [[-1.0, 1.0][index / 3], u, v];
                signs.rotate_right(index % 3);
                DVec3::from(signs) * analytic.half
            })
        };
        return (0..6).map(face).collect();
    };
    let mut section = Vec::new();
    for (signs, quarter) in quarters.into_iter().zip(0..) {
        let corner = DVec2::new(analytic.half.x, analytic.half.z) * DVec2::from(signs);
        for piece in 0..=PIECES_PER_QUARTER {
            let turns = f64::from(quarter) + f64::from(piece) / f64::from(PIECES_PER_QUARTER);
            let at = corner + DVec2::from_angle(turns * FRAC_PI_2) * analytic.rounding;
            // The profile is clamped at the axis, since revolving it draws the other side.
            section.push(at.with_x((at.x + ring).max(0.0)));
        }
    }
    // Neighbouring arcs meet only to within rounding. Merge their ends, or the sliver between them
    // would be outlined.
    let start = section[0];
    let rounding = 1e-9 * (ring + analytic.rounding);
    section.dedup_by(|a, b| a.distance(*b) <= rounding);
    section.pop_if(|end| end.distance(start) <= rounding);
    section.push(start);
    let mut all = Vec::new();
    for [from, to] in arcs(DVec3::X, DVec3::Y) {
        let at = |out: DVec3, point: DVec2| (out * point.x).with_z(point.y);
        let band = |ends: &[DVec2]| {
            [
                at(from, ends[0]),
                at(to, ends[0]),
                at(to, ends[1]),
                at(from, ends[1]),
            ]
        };
        all.extend(section.windows(2).map(band));
    }
    all
}
