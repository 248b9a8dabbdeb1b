//! The structs and constants that the host shares with the shaders. A test compares the two.

use bytemuck::{Pod, Zeroable};

pub use crate::device::layout::WORKGROUP;
use crate::device::layout::shared_structs;

pub const BODIES_PER_THREAD: u32 = 16;
pub const DIGITS: u32 = 256;
pub const SORT_TILE: u32 = 2048;
pub const RANGE_BLOCK: u32 = 32;
pub const MAX_CLASSES: u32 = 32;
pub const BUCKETS_PER_BODY: u32 = 3;
pub const SPARE_BUCKETS: u32 = 16;
pub const CENSUS_WORDS: u32 = 160 * (27 * 12 + 1) + MAX_CLASSES * (12 + 64);
pub const SAMPLE_TILE: u32 = 160;
pub const DEGREE_TILE: u32 = 2048;
pub const ABSENT: u32 = u32::MAX;
pub const MAX_FOUND: u32 = 1 << 31;

pub const TOO_MANY: u32 = 1;
pub const SATURATED: u32 = 2;
pub const CUT_SHORT: u32 = 4;
pub const PAUSED: u32 = 8;

pub const FAILED: u32 = 2;

pub const FORWARD: u32 = 0;
pub const BACKWARD: u32 = 1;

pub const FAR: f32 = (1u128 << 100) as f32;
pub const TINY: f32 = 1.0 / (1u64 << 50) as f32;

shared_structs! {
    Space {
        period: [f32; 3], margin: f32,
        inverse_period: [f32; 3], slack: f32,
        tilt: [f32; 3], rounding: f32,
        shear: [f32; 3], dim: u32,
        cell_wish: [f32; 3], corners_decide: u32,
        shear_limit: [f32; 3];
        _padding: 1
    }
    Source {
        count: u32, offset: u32, stride: u32,
        high: u32, radius: u32, groups: u32,
        is_shared: u32, samples: u32,
        low: u32, flags: u32, enabled_bits: u32, counter: u32,
        world: u32, exclusions: u32, exclusion_count: u32
    }
    Class {
        half: [f32; 3], count: u32,
        low: [f32; 3], first_bucket: u32,
        high: [f32; 3], buckets: u32,
        cells_per_length: [f32; 3], row_starts: u32,
        origin: [i32; 3], searched: u32,
        cells: [u32; 3];
        _padding: 1
    }
    Plan {
        classes: [Class; MAX_CLASSES as usize],
        class_count: u32, buckets: u32, count: u32, slots: u32,
        stride: u32, has_corners: u32, has_filters: u32, has_worlds: u32,
        has_exclusions: u32;
        _padding: 3
    }
    SortPass { count: u32, shift: u32 }
    Job {
        first_slot: u32, end_slot: u32, direction: u32, is_within: u32,
        capacity: u32, max_certain: u32, max_close: u32, max_tests: u32,
        separates_close: u32, zero: u32
    }
    Progress { batches: u32, deferred: u32, tasks: u32 }
    Tally {
        flags: u32, tests: u32, certain: u32, close: u32,
        progress: [Progress; 2], searched: [u32; 2 * MAX_CLASSES as usize]
    }
    Deferred { slot: u32, classes: u32, cell: [u32; 2] }
    Delivery { capacity: u32, workgroup_size: u32, is_sorted: u32 }
    Status { workgroups: [u32; 3], count: u32, overflow: u32, needed: u32 }
    Listing { bodies: u32, links_per_pair: u32, capacity: u32, workgroup_size: u32, is_sorted: u32 }
    NeighbourStatus { status: Status, bodies: u32 }
    Periods {
        edge_x: [f32; 3], inverse_x: f32,
        edge_y: [f32; 3], inverse_y: f32,
        edge_z: [f32; 3], inverse_z: f32,
        one_image_limit: f32;
        _padding: 3
    }
    PairRange { first: u32, end: u32 }
}
