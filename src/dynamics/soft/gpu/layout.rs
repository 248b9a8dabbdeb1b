//! The structs and constants that the host shares with `shaders/soft/`, which describes them.

use bytemuck::{Pod, Zeroable};

use crate::contact::MAX_SERVOS;
use crate::device::layout::shared_structs;
use crate::dynamics::soft::stepper::World;

pub const MAX_LEVELS: u32 = 24;
pub const SKIN: f32 = 0.125;
/// The most steps that are recorded before the host looks at the result.
pub const BATCH: usize = 256;
/// The shaders read the walls and their fields and meshes in rows of this many bytes.
pub const ROW: usize = 16;
/// A rebuild borrows this many words of each entry's history, so there are never fewer.
pub const LEAST_WIDTH: u32 = 3;
pub const NONE: u32 = u32::MAX;
pub const ID_BITS: u32 = 24;
pub const TOUCHING: u32 = 1 << 31;
pub const TRAVEL_SHIFT: i32 = 10;

pub const FULL_STASH: u32 = 1;
pub const FULL_LISTS: u32 = 2;
pub const LOOP_ENDED: u32 = 4;

pub const PLANE: u32 = 0;
pub const BALL: u32 = 1;
pub const ROD: u32 = 2;
pub const DRUM: u32 = 3;
pub const PLATE: u32 = 4;
pub const FIELD: u32 = 5;
pub const MESH: u32 = 6;

pub const CUBOID: u32 = 0;
pub const TURNED: u32 = 1;
pub const SAMPLED: u32 = 2;

shared_structs! {
    Wide { low: [u32; 4], high: [u32; 4] }
    Level { scale: [u32; 2], cells_per_quantum: f32, radius: f32 }
    Servo { direction: Wide, max_speed: f32, per_force: f32; padding: 2 }
    ServoState { sums: [u32; 4], travel: [u32; 2], speed: f32; padding: 1 }
    Setup {
        corner: Wide, periods: Wide, edges: [Wide; 3], levels: [Level; MAX_LEVELS as usize],
        servos: [Servo; MAX_SERVOS],
        gravity: [f32; 3], dt: f32,
        inverse_periods: [f32; 3], quantum: f32,
        shear: [f32; 3], half_step: f32,
        count: u32, rows: u32, walls: u32, moving_walls: u32,
        level_count: u32, buckets: u32, width: u32, dim: u32,
        list_room: u32, stash_room: u32, parity: u32, zero: u32,
        reach: f32, mesh_step: f32; padding: 2
    }
    Control {
        steps: u32, done: [u32; 2], stale_at: u32,
        is_stashed: u32, stop: u32, halt: u32, binned: u32,
        listed: u32, stashed: u32, rebuilds: u32, selected: u32,
        servos: [ServoState; MAX_SERVOS], mesh_travel: f32; padding: 3
    }
    Wall {
        place: Wide, direction: Wide, velocity: [f32; 3], shape: u32, spin: [f32; 3], moving_index: u32,
        surface_velocity: [f32; 3], servo: u32, first_part: u32, parts: u32, row: u32; padding: 1
    }
    Mesh { nodes: u32, shift: i32, per_quantum: f32 }
    Field { size: [f32; 3], figure: u32, per_quantum: f32, reach: f32, rounding: f32, side: f32 }
    Body { place: Wide, velocity: [f32; 3], inverse_mass: f32, spin: [f32; 3], tag: u32 }
    SlotData { first: u32, count: u32, velocity_low: [f32; 3], anchor: [u32; 3] }
    IdData { first: u32, count: u32, velocity_low: [f32; 3], image: [i32; 3] }
    Region { centre: Wide, vector: [f32; 3], is_plane: u32, height: f32; padding: 3 }
    Bucket { first: u32, count: u32 }
}

// `claim.wgsl` indexes both of these as arrays of buckets, and the walls follow the control with no
// gap.
const _: () = assert!(size_of::<SlotData>() == 4 * size_of::<Bucket>());
// `compact.wgsl` borrows the buffer of one for the other.
const _: () = assert!(size_of::<SlotData>() == size_of::<IdData>());
const _: () = assert!(size_of::<Control>().is_multiple_of(16));

impl Wide {
    pub fn new(lanes: [i64; 4]) -> Self {
        Self {
            low: lanes.map(|lane| lane as u32),
            high: lanes.map(|lane| (lane >> 32) as u32),
        }
    }

    pub fn lane(&self, lane: usize) -> i64 {
        i64::from(self.high[lane]) << 32 | i64::from(self.low[lane])
    }
}

impl Body {
    pub fn id(&self) -> u32 {
        self.tag % (1 << ID_BITS)
    }
}

/// Positions are 64-bit integers, whose unit is called a quantum. This is the number of quanta in
/// [`World::range`], which leaves room for differences. It also stands for a factor of one.
pub const ONE: f64 = (1_u64 << 62) as f64;

/// Converts a length to quanta.
pub fn quanta(world: &World, length: f64) -> f64 {
    length / world.range * ONE
}
