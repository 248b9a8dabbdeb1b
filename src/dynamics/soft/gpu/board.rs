//! The walls' distance fields and meshes. They follow the walls in the `board` buffer, and are
//! written when the walls change.

use bytemuck::{bytes_of, cast_slice};

use super::layout::{BATCH, CUBOID, Field, Mesh, ROW, SAMPLED, TURNED, Wall, quanta};
use crate::contact::Surface;
use crate::dynamics::soft::stepper::World;
use crate::query::{DistanceField, Figure, TriangleTree};

/// The corners and normals of triangles are integers of up to this many bits, and a sign.
const TRIANGLE_BITS: i32 = 30;

/// The numbers of the walls that move.
pub fn moving_walls(world: &World) -> impl Iterator<Item = usize> {
    (0..world.walls.len()).filter(|&number| !world.walls[number].motion.is_still())
}

/// For each wall, the first row of its field or mesh, and then the number of rows in all.
pub fn first_rows(world: &World) -> Vec<usize> {
    let walls = world.walls.len() + BATCH * moving_walls(world).count();
    let mut rows = vec![walls * size_of::<Wall>() / ROW];
    for wall in world.walls.iter() {
        let own = match &wall.surface {
            Surface::Field(field) => {
                (size_of::<Field>() + size_of_val(samples(field))).div_ceil(ROW)
            }
            Surface::Mesh(mesh) => 1 + 2 * mesh.tree.nodes.len() + 3 * mesh.tree.len(),
            _ => 0,
        };
        rows.push(rows[rows.len() - 1] + own);
    }
    rows
}

pub fn row_count(world: &World) -> usize {
    first_rows(world)[world.walls.len()]
}

/// Whether two worlds have the same fields and meshes in the same rows.
pub fn is_same(one: &World, other: &World) -> bool {
    (one.range, one.units.length) == (other.range, other.units.length)
        && one.walls[..] == other.walls[..]
}

/// What a wall has in its own rows.
pub fn contents(world: &World, surface: &Surface) -> Vec<u8> {
    match surface {
        Surface::Field(field) => {
            [bytes_of(&head(world, field)), cast_slice(samples(field))].concat()
        }
        Surface::Mesh(mesh) => mesh_contents(world, &mesh.tree),
        _ => Vec::new(),
    }
}

fn mesh_contents(world: &World, tree: &TriangleTree) -> Vec<u8> {
    let scale = quanta(world, tree.scale);
    let head = Mesh {
        nodes: tree.nodes.len() as u32,
        shift: (scale.log2().ceil() as i32 - TRIANGLE_BITS).max(0),
        per_quantum: scale.recip() as f32,
    };
    let mut bytes = bytes_of(&head).to_vec();
    bytes.resize(ROW, 0);
    bytes.extend_from_slice(cast_slice(&tree.nodes));
    let per_length = quanta(world, 1.0) / 2_f64.powi(head.shift);
    for triangle in 0..tree.len() as u32 {
        let corners = tree
            .corners(triangle)
            .map(|corner| (corner * per_length).round());
        let [a, b, c] = corners;
        // Rounding may flatten a sliver. With no normal, the shader measures to its edges.
        let normal = (b - a).cross(c - a).normalize_or_zero() * 2_f64.powi(TRIANGLE_BITS);
        for (corner, component) in corners.into_iter().zip(normal.round().to_array()) {
            bytes.extend_from_slice(cast_slice(&corner.extend(component).as_ivec4().to_array()));
        }
    }
    bytes
}

fn samples(field: &DistanceField) -> &[f32] {
    match &field.figure {
        Figure::Sampled(grid) => &grid.samples,
        _ => &[],
    }
}

fn head(world: &World, field: &DistanceField) -> Field {
    let side = if field.is_inverted { -1.0 } else { 1.0 };
    let per_quantum = |unit: f64| quanta(world, unit).recip() as f32;
    let unit = world.units.length;
    match &field.figure {
        Figure::Sampled(grid) => Field {
            size: grid.counts.map(|count| count as f32),
            figure: SAMPLED,
            per_quantum: per_quantum(grid.cell),
            reach: grid.margin as f32,
            rounding: 0.0,
            side,
        },
        Figure::Analytic(analytic) => Field {
            size: (analytic.half / unit).as_vec3().into(),
            figure: analytic.ring.map_or(CUBOID, |_| TURNED),
            per_quantum: per_quantum(unit),
            reach: (analytic.ring.unwrap_or(0.0) / unit) as f32,
            rounding: (analytic.rounding / unit) as f32,
            side,
        },
        Figure::HalfSpace => unreachable!("`Wall::field` makes a plane of it"),
    }
}
