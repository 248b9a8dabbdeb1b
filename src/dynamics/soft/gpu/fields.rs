//! The walls' distance fields. They follow the walls in the `board` buffer, and are written once
//! for each load.

use super::layout::{BATCH, CUBOID, Field, ROW, SAMPLED, TURNED, Wall, quanta};
use crate::dynamics::soft::stepper::World;
use crate::query::{DistanceField, Figure};

/// The numbers of the walls that move.
pub fn moving_walls(world: &World) -> impl Iterator<Item = usize> {
    (0..world.walls.len()).filter(|&number| !world.walls[number].motion.is_still())
}

/// For each wall that is a distance field, the field and its first row in the board. Also returns
/// the number of rows in all.
pub fn laid_out(world: &World) -> (Vec<Option<(&DistanceField, usize)>>, usize) {
    let walls = world.walls.len() + BATCH * moving_walls(world).count();
    let mut row = walls * size_of::<Wall>() / ROW;
    let each = world.walls.iter().map(|wall| {
        let field = wall.surface.field()?;
        let start = row;
        row += (size_of::<Field>() + size_of_val(samples(field))).div_ceil(ROW);
        Some((field, start))
    });
    (each.collect(), row)
}

pub fn samples(field: &DistanceField) -> &[f32] {
    match &field.figure {
        Figure::Sampled(grid) => &grid.samples,
        _ => &[],
    }
}

pub fn head(world: &World, field: &DistanceField) -> Field {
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
