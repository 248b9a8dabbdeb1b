//! Searches indices for pairs. It only records work, and leaves the pairs on the device.

use std::ops::Range;

use super::buffer::Buffer;
use super::device::Gpu;
use super::index::Index;
use super::kernels::{Kernel, Variant};
use super::layout::{
    BACKWARD, CLOSE_CALL, FORWARD, Job, MAX_CLASSES, Space, Tally, WITHIN, WORKGROUP,
};
use super::recorder::Recorder;

pub const PAIR_BYTES: u64 = 8;

/// One search: within `first`, or between it and `second`. Both were built in `space`.
pub struct Query<'a> {
    pub space: &'a Space,
    pub first: &'a Index,
    pub second: Option<&'a Index>,
    /// The slots that query. Windows that cover all slots give each pair once between them.
    pub window: Range<u32>,
    /// The search stops with `TOO_MANY` past this many certain pairs.
    pub max_certain: u32,
    /// The search stops with `SATURATED` past this many close calls.
    pub max_close: u32,
}

pub struct Searcher {
    /// A [`Tally`] of the last search.
    pub tally: Buffer,
    heavy_groups: Buffer,
    close_mark: u32,
}

impl Searcher {
    pub fn new(gpu: &Gpu) -> Self {
        let (plain, indirect) = (wgpu::BufferUsages::empty(), wgpu::BufferUsages::INDIRECT);
        Self {
            tally: Buffer::storage_with(gpu, "tally", plain, size_of::<Tally>() as u64),
            heavy_groups: Buffer::storage_with(gpu, "heavy dispatch", indirect, 12),
            close_mark: CLOSE_CALL,
        }
    }

    /// A searcher that writes close calls like any other pair, for shaders to read.
    pub fn unmarked(gpu: &Gpu) -> Self {
        Self {
            close_mark: 0,
            ..Self::new(gpu)
        }
    }

    /// Records a search that writes as many pairs as fit to `output`, and counts them all.
    pub fn record(&self, recorder: &mut Recorder, query: &Query, output: &Buffer) {
        let (gpu, first, tally) = (recorder.gpu, query.first, &self.tally);
        let directions = match query.second {
            None => vec![(WITHIN, first, first)],
            Some(second) => vec![(FORWARD, first, second), (BACKWARD, second, first)],
        };
        let space = &Buffer::uniform(gpu, query.space);
        let variant = query.variant();
        recorder.clear(tally);
        for (direction, own, other) in directions {
            let job = &Buffer::uniform(gpu, &query.job(direction, output, self.close_mark));
            let mut pass = recorder.stage("pairs");
            if direction != BACKWARD {
                pass.run(
                    Kernel::Pairing,
                    &[job, &own.plan, &other.plan, tally],
                    MAX_CLASSES,
                );
            }
            let queriers = [space, job, &own.plan, &own.shapes, &own.marks];
            let searched = [&other.plan, &other.shapes, &other.marks, &other.ranges];
            let results = [tally, output, &own.sorter.spare];
            let buffers = [&queriers[..], &searched, &results].concat();
            let slots = query
                .window
                .end
                .min(own.slots)
                .saturating_sub(query.window.start);
            pass.run(Kernel::Pairs(variant), &buffers, slots.div_ceil(WORKGROUP));
            drop(pass);

            let mut pass = recorder.stage("heavy pairs");
            pass.run(
                Kernel::HeavyPlan,
                &[job, &other.plan, tally, &self.heavy_groups],
                1,
            );
            pass.run_indirect(Kernel::Heavy(variant), &buffers, &self.heavy_groups);
        }
    }
}

impl Query<'_> {
    fn variant(&self) -> Variant {
        Variant {
            boxes: self.first.has_boxes || self.second.is_some_and(|index| index.has_boxes),
            periodic: self.space.period != [0.0; 3],
            tilted: self.space.tilt != [0.0; 3],
        }
    }

    fn job(&self, direction: u32, output: &Buffer, close_mark: u32) -> Job {
        Job {
            first_slot: self.window.start,
            end_slot: self.window.end,
            direction,
            capacity: (output.used() / PAIR_BYTES) as u32,
            max_certain: self.max_certain,
            max_close: self.max_close,
            two: 2,
            close_mark,
        }
    }
}
