//! Between the host's f64 and the shaders' quanta and units. What is decoded encodes to the same.

use bytemuck::Zeroable;
use glam::{DVec3, Vec3};

use super::fields;
use super::layout::{self, Body, ID_BITS, Law, Level, MAX_LEVELS, NONE, SKIN, Setup, Wall, Wide};
use crate::contact::{Placed, Surface};
use crate::dynamics::soft::stepper::{Grain, World};

/// The quanta in [`World::range`], and a factor of one. Differences then fit 64 bits.
const ONE: f64 = (1_u64 << 62) as f64;

const BUCKETS_PER_GRAIN: u32 = 2;

pub fn quanta(world: &World, length: f64) -> f64 {
    length / world.range * ONE
}

fn wide(lanes: DVec3, last: f64) -> Wide {
    Wide::new(
        lanes
            .extend(last)
            .round()
            .to_array()
            .map(|lane| lane as i64),
    )
}

fn place(world: &World, point: DVec3, radius: f64) -> Wide {
    wide(point / world.range * ONE, quanta(world, radius))
}

pub fn speed_unit(world: &World) -> f64 {
    world.units.length / world.units.time
}

fn narrow(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().into()
}

fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

/// All but the step and the room in the lists.
pub fn setup(world: &World, grains: &[Grain]) -> Setup {
    let (domain, units) = (&world.domain, world.units);
    let mut setup = Setup {
        gravity: narrow(world.gravity * units.time / speed_unit(world)),
        quantum: (world.range / ONE / units.length) as f32,
        count: grains.len().try_into().unwrap_or(u32::MAX),
        rows: world.rows as u32,
        walls: world.walls.len() as u32,
        movers: movers(world).count() as u32,
        width: match world.laws.iter().any(|law| law.rolling_friction > 0.0) {
            true => 6,
            false => 3,
        },
        dim: domain.dim() as u32,
        is_hertz: world.laws.iter().any(|law| law.is_hertz).into(),
        ..Setup::zeroed()
    };
    setup.buckets = setup.count.saturating_mul(BUCKETS_PER_GRAIN);
    for (level, radius) in setup.levels.iter_mut().zip(level_radii(grains)) {
        // Padded, since the shaders compare radii in f32.
        let radius = quanta(world, radius) * (1.0 + 1e-6);
        let scale = (ONE * 65_536.0 / (2.01 * (1.0 + f64::from(SKIN)) * radius)) as u64;
        *level = Level {
            scale: [scale as u32, (scale >> 32) as u32],
            cells_per_quantum: (scale as f64 / (ONE * 65_536.0)) as f32,
            radius: radius as f32,
        };
        setup.level_count += 1;
    }

    let (mut corner, mut periods) = ([0; 4], [0; 4]);
    for axis in 0..3 {
        let ends = [domain.min(), domain.max()].map(|end| quanta(world, end[axis]).ceil() as i64);
        corner[axis] = ends[0];
        if domain.is_periodic(axis) {
            periods[axis] = ends[1] - ends[0];
            let edge = place(world, domain.edge(axis).into(), 0.0);
            let mut edge = [0, 1, 2, 3].map(|lane| edge.lane(lane));
            edge[axis] = periods[axis];
            setup.edges[axis] = Wide::new(edge);
            setup.inverse_periods[axis] = 1.0 / periods[axis] as f32;
        }
    }
    (setup.corner, setup.periods) = (Wide::new(corner), Wide::new(periods));
    for ((shear, tilt), axis) in setup.shear.iter_mut().zip(domain.tilt()).zip([1, 2, 2]) {
        if tilt != 0.0 {
            *shear = (tilt / domain.length(axis)) as f32;
        }
    }
    setup
}

pub fn set_step(setup: &mut Setup, world: &World, dt: f64) {
    setup.dt = (dt / world.units.time) as f32;
    setup.half_step = quanta(world, 0.5 * dt * speed_unit(world)) as f32;
}

/// The largest radius within each factor of two that has any, descending.
fn level_radii(grains: &[Grain]) -> impl Iterator<Item = f64> {
    let largest = grains.iter().map(|grain| grain.radius).fold(0.0, f64::max);
    let mut radii = [0.0_f64; MAX_LEVELS as usize];
    for grain in grains {
        let level = ((largest / grain.radius) as u64).max(1).ilog2();
        let radius = &mut radii[level.min(MAX_LEVELS - 1) as usize];
        *radius = radius.max(grain.radius);
    }
    radii.into_iter().filter(|&radius| radius > 0.0)
}

pub fn laws(world: &World) -> Vec<Law> {
    let each = world.laws.iter().map(|law| law.in_units(world.units));
    each.map(|law| Law {
        stiffness: law.stiffness as f32,
        sized_stiffness: law.sized_stiffness as f32,
        tangential_stiffness: law.tangential_stiffness as f32,
        damping_rate: law.damping_rate as f32,
        damping_ratio: law.damping_ratio as f32,
        tangential_damping: law.tangential_damping as f32,
        friction: law.friction as f32,
        rolling_friction: law.rolling_friction as f32,
    })
    .collect()
}

pub fn movers(world: &World) -> impl Iterator<Item = usize> {
    (0..world.walls.len()).filter(|&number| !world.walls[number].motion.is_still())
}

/// A row of all the walls, and then a row of the moving ones for each of the `middles`.
pub fn walls(world: &World, middles: &[f64]) -> Vec<Wall> {
    let (all, fields) = (world.walls.placed(middles[0]), fields::laid_out(world).0);
    let encoded = |number: usize, placed: &Placed, twin: u32| {
        wall(
            world,
            placed,
            fields[number].map_or(0, |(_, row)| row as u32),
            twin,
        )
    };
    let mut table: Vec<Wall> = (all.enumerate())
        .map(|(at, placed)| encoded(at, &placed, NONE))
        .collect();
    let movers: Vec<usize> = movers(world).collect();
    for (&number, mover) in movers.iter().zip(0..) {
        table[number].twin = mover;
    }
    for &age in middles.iter().filter(|_| !movers.is_empty()) {
        let placed: Vec<Placed> = world.walls.placed(age).collect();
        table.extend(movers.iter().map(|&at| encoded(at, &placed[at], at as u32)));
    }
    table
}

fn wall(world: &World, placed: &Placed, field_row: u32, twin: u32) -> Wall {
    let (anchor, direction, radius) = placed.surface.parts();
    // Further out, a wall meets no grain, and its sums would overflow.
    let bound = DVec3::splat(world.range);
    let radius = radius.min(1.75 * world.range);
    Wall {
        place: place(world, anchor.clamp(-bound, bound), radius),
        direction: match placed.surface.field() {
            Some(field) => wide(field.turn.xyz() * ONE, field.turn.w * ONE),
            None => wide(direction.unwrap_or_default() * ONE, 0.0),
        },
        velocity: narrow(placed.velocity / speed_unit(world)),
        shape: match placed.surface {
            Surface::Plane { .. } => layout::PLANE,
            Surface::Sphere { .. } => layout::BALL,
            Surface::Cylinder { holds_inside, .. } if holds_inside => layout::DRUM,
            Surface::Cylinder { .. } => layout::ROD,
            Surface::Plate { .. } => layout::PLATE,
            Surface::Field(_) => layout::FIRST_FIELD + field_row,
        },
        spin: narrow(placed.spin * world.units.time),
        twin,
    }
}

/// Also gives the lower bits of the velocity.
pub fn body(world: &World, grain: &Grain, id: u32) -> (Body, [f32; 3]) {
    let rounded = place(world, grain.position, grain.radius);
    let residue = wide(widen(grain.residue) * ONE, 0.0);
    let lanes = [0, 1, 2, 3].map(|lane| rounded.lane(lane).saturating_add(residue.lane(lane)));
    let velocity = grain.velocity / speed_unit(world);
    let body = Body {
        place: Wide::new(lanes),
        velocity: narrow(velocity),
        lightness: (f64::from(!grain.is_frozen) * world.units.mass / grain.mass) as f32,
        spin: narrow(grain.spin * world.units.time),
        tag: id | u32::from(grain.row) << ID_BITS,
    };
    (body, narrow(velocity - widen(body.velocity)))
}

/// The inverse of [`body`], given what the shaders only have rounded.
pub fn grain(
    world: &World,
    (body, fine): (&Body, [f32; 3]),
    image: [i32; 3],
    [radius, mass]: [f64; 2],
) -> Grain {
    let (mut position, mut residue, domain) = (DVec3::ZERO, [0.0; 3], &world.domain);
    for axis in 0..3 {
        let exact = body.place.lane(axis);
        position[axis] = exact as f64 / ONE * world.range;
        // Rounding must not put it on the far side of the box.
        if domain.is_periodic(axis) && position[axis] == domain.max()[axis] {
            position[axis] = position[axis].next_down();
        }
        let rounded = quanta(world, position[axis]).round() as i64;
        residue[axis] = (exact.wrapping_sub(rounded) as f64 / ONE) as f32;
    }
    Grain {
        position,
        residue,
        image,
        // Adding zero clears the sign of a zero, which the shaders may or may not keep.
        velocity: (widen(body.velocity) + widen(fine)) * speed_unit(world) + 0.0,
        spin: widen(body.spin) / world.units.time + 0.0,
        radius,
        mass,
        row: (body.tag >> ID_BITS) as u8,
        is_frozen: body.lightness == 0.0,
    }
}
