//! The structs and constants that the host shares with `shaders/soft/`, which describes them.

use bytemuck::{Pod, Zeroable};

use crate::device::layout::shared_structs;

pub const MAX_LEVELS: u32 = 24;
pub const SKIN: f32 = 0.125;
pub const NONE: u32 = u32::MAX;
pub const ID_BITS: u32 = 24;
pub const TOUCHING: u32 = 1 << 31;

pub const FULL_STASH: u32 = 1;
pub const FULL_LISTS: u32 = 2;
pub const LOOP_ENDED: u32 = 4;

pub const PLANE: u32 = 0;
pub const BALL: u32 = 1;
pub const ROD: u32 = 2;
pub const DRUM: u32 = 3;
pub const PLATE: u32 = 4;
pub const FIRST_FIELD: u32 = 5;

pub const CUBOID: u32 = 0;
pub const TURNED: u32 = 1;
pub const SAMPLED: u32 = 2;

shared_structs! {
    Wide { low: [u32; 4], high: [u32; 4] }
    Level { scale: [u32; 2], cells_per_quantum: f32, radius: f32 }
    Setup {
        corner: Wide, periods: Wide, edges: [Wide; 3], levels: [Level; MAX_LEVELS as usize],
        gravity: [f32; 3], dt: f32,
        inverse_periods: [f32; 3], quantum: f32,
        shear: [f32; 3], half_step: f32,
        count: u32, rows: u32, walls: u32, movers: u32,
        level_count: u32, buckets: u32, width: u32, dim: u32,
        list_room: u32, stash_room: u32, is_hertz: u32, zero: u32
    }
    Control {
        steps: u32, done: u32, current: u32, is_due: u32,
        is_stale: u32, is_stashed: u32, stop: u32, halt: u32,
        binned: u32, listed: u32, stashed: u32, rebuilds: u32
    }
    Wall { place: Wide, direction: Wide, velocity: [f32; 3], shape: u32, spin: [f32; 3], twin: u32 }
    Field { size: [f32; 3], figure: u32, per_quantum: f32, reach: f32, rounding: f32, side: f32 }
    Body { place: Wide, velocity: [f32; 3], lightness: f32, spin: [f32; 3], tag: u32 }
    Track { first: u32, count: u32, fine: [f32; 3], anchor: [u32; 3] }
    Home { first: u32, count: u32, fine: [f32; 3], image: [i32; 3] }
    Bucket { first: u32, count: u32 }
    Law {
        stiffness: f32, sized_stiffness: f32, tangential_stiffness: f32, damping_rate: f32,
        damping_ratio: f32, tangential_damping: f32, friction: f32, rolling_friction: f32
    }
}

// `claim.wgsl` steps through both, and the walls follow the control with no gap.
const _: () = assert!(size_of::<Track>() == 4 * size_of::<Bucket>());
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
