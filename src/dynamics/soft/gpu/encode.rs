//! Converts between the host's f64 values and the shaders' fixed-point positions and f32 units.
//! Decoding a grain and encoding it again gives the same bits.

use bytemuck::Zeroable;
use glam::{DVec3, Vec3};

use super::board::{first_rows, moving_walls};
use super::layout::{
    self, Body, ID_BITS, IdData, LEAST_WIDTH, Level, MAX_LEVELS, NONE, ONE, SKIN, Setup,
    TRAVEL_SHIFT, Wall, Wide, quanta,
};
use crate::contact::{ServoState, Surface};
use crate::dynamics::soft::flow::{Region, around};
use crate::dynamics::soft::history::used_columns;
use crate::dynamics::soft::stepper::{Grain, World};

const BUCKETS_PER_GRAIN: u32 = 2;

/// A grain's exact radius and mass, which the shaders only have rounded.
#[derive(Clone, Copy)]
pub struct Size {
    pub radius: f64,
    pub mass: f64,
}

impl Size {
    pub fn of(&Grain { radius, mass, .. }: &Grain) -> Self {
        Self { radius, mass }
    }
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

/// The shaders' settings, other than the time step and the capacities of the lists and the stash.
pub fn setup(world: &World, sizes: &[Size]) -> Setup {
    let domain = &world.domain;
    let units = world.units;
    let mut setup = Setup {
        gravity: narrow(world.gravity * units.time / speed_unit(world)),
        quantum: (world.range / ONE / units.length) as f32,
        count: sizes.len().try_into().unwrap_or(u32::MAX),
        rows: world.rows as u32,
        walls: world.walls.len() as u32,
        moving_walls: moving_walls(world).count() as u32,
        width: (used_columns(world.terms()).len() as u32).max(LEAST_WIDTH),
        reach: (world.reach / units.length) as f32,
        dim: domain.dim() as u32,
        ..Setup::zeroed()
    };
    setup.buckets = setup.count.saturating_mul(BUCKETS_PER_GRAIN);
    for (level, radius) in setup.levels.iter_mut().zip(level_radii(sizes)) {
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

    let force_unit = units.mass * speed_unit(world) / units.time;
    for (encoded, (_, servo)) in setup.servos.iter_mut().zip(world.walls.servos()) {
        encoded.direction = wide(servo.direction() * ONE, 0.0);
        encoded.max_speed = (servo.max_speed / speed_unit(world)) as f32;
        encoded.per_force = (force_unit / servo.force.length()).min(1e30) as f32;
    }

    let mut corner = [0; 4];
    let mut periods = [0; 4];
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
    setup.corner = Wide::new(corner);
    setup.periods = Wide::new(periods);
    for ((shear, tilt), axis) in setup.shear.iter_mut().zip(domain.tilt()).zip([1, 2, 2]) {
        if tilt != 0.0 {
            *shear = (tilt / domain.length(axis)) as f32;
        }
    }
    setup
}

pub fn set_step(setup: &mut Setup, world: &World, dt: f64, least_radius: f64) {
    setup.mesh_step = (world.mesh_speed() * dt / least_radius) as f32;
    setup.dt = (dt / world.units.time) as f32;
    setup.half_step = quanta(world, 0.5 * dt * speed_unit(world)) as f32;
}

/// The grains fall into levels, each a factor of two in radius. This gives the largest radius of
/// each level that is not empty, in descending order.
fn level_radii(sizes: &[Size]) -> impl Iterator<Item = f64> {
    let largest = sizes.iter().map(|size| size.radius).fold(0.0, f64::max);
    let mut radii = [0.0_f64; MAX_LEVELS as usize];
    for size in sizes {
        let level = ((largest / size.radius) as u64).max(1).ilog2();
        let radius = &mut radii[level.min(MAX_LEVELS - 1) as usize];
        *radius = radius.max(size.radius);
    }
    radii.into_iter().filter(|&radius| radius > 0.0)
}

/// Every wall as it stands in the first step, and then the moving walls at each of the `mid_times`.
pub fn walls(world: &World, mid_times: &[f64]) -> Vec<Wall> {
    let rows = first_rows(world);
    let encoded = |number: usize, age: f64| wall(world, number, age, rows[number] as u32);
    let mut table: Vec<Wall> = (0..world.walls.len())
        .map(|number| encoded(number, mid_times[0]))
        .collect();
    let moving_walls: Vec<usize> = moving_walls(world).collect();
    for (&number, moving_wall) in moving_walls.iter().zip(0..) {
        table[number].moving_index = moving_wall;
    }
    for &age in mid_times {
        table.extend(moving_walls.iter().map(|&number| encoded(number, age)));
    }
    table
}

pub fn servo_state(world: &World, state: ServoState) -> layout::ServoState {
    let travel = (quanta(world, state.travel) / 2_f64.powi(TRAVEL_SHIFT)).round() as i64;
    layout::ServoState {
        travel: [travel as u32, (travel >> 32) as u32],
        speed: (state.speed / speed_unit(world)) as f32,
        ..Zeroable::zeroed()
    }
}

/// The inverse of [`servo_state`].
pub fn decoded_servo_state(world: &World, state: layout::ServoState) -> ServoState {
    let travel = i64::from(state.travel[1]) << 32 | i64::from(state.travel[0]);
    ServoState {
        travel: travel as f64 * 2_f64.powi(TRAVEL_SHIFT) / ONE * world.range,
        speed: f64::from(state.speed) * speed_unit(world) + 0.0,
    }
}

fn wall(world: &World, number: usize, age: f64, row: u32) -> Wall {
    let placed = world.walls.place(number, age, ServoState::default());
    let parts = world.walls.parts(number);
    let servo = world.walls.servos().position(|(wall, _)| wall == number);
    let (anchor, direction, radius) = placed.surface.parts();
    // Further out, a wall meets no grain, and its sums would overflow.
    let bound = DVec3::splat(world.range);
    let radius = radius.min(1.75 * world.range);
    Wall {
        place: place(world, anchor.clamp(-bound, bound), radius),
        direction: match placed.surface.frame() {
            Some((turn, _)) => wide(turn.xyz() * ONE, turn.w * ONE),
            None => wide(direction.unwrap_or_default() * ONE, 0.0),
        },
        velocity: narrow(placed.velocity / speed_unit(world)),
        shape: shape_of(&placed.surface),
        spin: narrow(placed.spin * world.units.time),
        moving_index: NONE,
        surface_velocity: narrow(placed.surface_velocity / speed_unit(world)),
        servo: servo.map_or(NONE, |index| index as u32),
        first_part: parts.start,
        parts: parts.len() as u32,
        row,
        padding: [0],
    }
}

pub fn shape_of(surface: &Surface) -> u32 {
    match *surface {
        Surface::Plane { .. } => layout::PLANE,
        Surface::Sphere { .. } => layout::BALL,
        Surface::Cylinder { holds_inside, .. } if holds_inside => layout::DRUM,
        Surface::Cylinder { .. } => layout::ROD,
        Surface::Plate { .. } => layout::PLATE,
        Surface::Field(_) => layout::FIELD,
        Surface::Mesh(_) => layout::MESH,
    }
}

/// Nothing is beyond the world's range, so a region that reaches further is cut off there.
pub fn region(world: &World, region: &Region) -> layout::Region {
    let bound = DVec3::splat(world.range);
    match *region {
        Region::Beyond { point, normal } => layout::Region {
            vector: narrow(normal),
            is_plane: 1,
            height: quanta(
                world,
                normal
                    .dot(point)
                    .clamp(-2.0 * world.range, 2.0 * world.range),
            ) as f32,
            ..Zeroable::zeroed()
        },
        Region::Within { min, max } => {
            let (centre, half) = around(
                [min, max].map(|corner| corner.clamp(-bound, bound)),
                &world.domain,
            );
            layout::Region {
                centre: place(world, centre, 0.0),
                vector: narrow(half.min(2.0 * bound) / world.range * ONE),
                ..Zeroable::zeroed()
            }
        }
    }
}

/// The grain has no contacts yet.
pub fn body(world: &World, grain: &Grain, id: u32) -> (Body, IdData) {
    let rounded = place(world, grain.position, grain.radius);
    let residue = wide(widen(grain.residue) * ONE, 0.0);
    let lanes = [0, 1, 2, 3].map(|lane| rounded.lane(lane).saturating_add(residue.lane(lane)));
    let velocity = grain.velocity / speed_unit(world);
    let body = Body {
        place: Wide::new(lanes),
        velocity: narrow(velocity),
        inverse_mass: (f64::from(!grain.is_frozen) * world.units.mass / grain.mass) as f32,
        spin: narrow(grain.spin * world.units.time),
        tag: id | u32::from(grain.row) << ID_BITS,
    };
    let data = IdData {
        velocity_low: narrow(velocity - widen(body.velocity)),
        image: grain.image,
        ..IdData::zeroed()
    };
    (body, data)
}

/// The inverse of [`body`].
pub fn grain(
    world: &World,
    body: &Body,
    velocity_low: [f32; 3],
    image: [i32; 3],
    Size { radius, mass }: Size,
) -> Grain {
    let mut position = DVec3::ZERO;
    let mut residue = [0.0; 3];
    let domain = &world.domain;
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
        velocity: (widen(body.velocity) + widen(velocity_low)) * speed_unit(world) + 0.0,
        spin: widen(body.spin) / world.units.time + 0.0,
        radius,
        mass,
        row: (body.tag >> ID_BITS) as u8,
        is_frozen: body.inverse_mass == 0.0,
    }
}
