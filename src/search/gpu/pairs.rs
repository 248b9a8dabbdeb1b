//! Searches indices for pairs. It only records work, and leaves the pairs on the device.

use std::ops::Range;

use bytemuck::Zeroable;

use super::index::Index;
use super::kernels::{Kernel, Variant};
use super::layout::{BACKWARD, FORWARD, Job, MAX_CLASSES, Space, Tally, WORKGROUP};
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::recorder::{Groups, Recorder};

pub const PAIR_BYTES: u64 = 8;

/// The heavy stage's workgroups take tasks from a shared list until it is empty, so there need only
/// be enough of them to fill a device.
const MOST_HEAVY_GROUPS: u64 = 8192;
/// A body's search is not cut into slices that are smaller than this.
const SLOTS_PER_HEAVY_GROUP: u32 = 4096;

/// One search: within `first`, or between it and `second`. Both were built in `space`.
pub struct Query<'a> {
    pub space: &'a Space,
    pub first: &'a Index,
    pub second: Option<&'a Index>,
    /// The range of slots (positions in cell order) whose bodies do the searching. If a search is
    /// run in several windows that divide up the slots, each pair is found in exactly one.
    pub window: Range<u32>,
    /// The search stops with `TOO_MANY` past this many certain pairs.
    pub max_certain: u32,
    /// The search stops with `SATURATED` past this many close calls.
    pub max_close: u32,
    /// The search stops with `PAUSED` past this many tests. Only the host can resume it, so this
    /// is `None` for a search that leaves its pairs on the device.
    pub max_tests: Option<u32>,
    /// Whether close calls fill the output from its far end, or are written like other pairs.
    pub separates_close: bool,
    /// The buffer for the pairs. Those that do not fit are still counted in the tally.
    pub output: &'a Buffer,
}

pub struct Searcher {
    /// A [`Tally`] of the last search.
    pub tally: Buffer,
}

impl Searcher {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::BufferUsages::empty();
        let tally = Buffer::storage_with(gpu, "tally", usage, size_of::<Tally>() as u64);
        Self { tally }
    }

    pub fn record(&self, recorder: &mut Recorder, query: &Query) {
        recorder.clear(&self.tally);
        if let Some(second) = query.second {
            recorder.stage("pairs");
            let buffers = [&query.first.plan, &second.plan, &self.tally];
            recorder.run(Kernel::Pairing, &buffers, Groups::uncounted(MAX_CLASSES));
        }
        self.record_rest(recorder, query, &Tally::zeroed());
    }

    /// Records the next part of a search that paused with this tally.
    pub fn resume(&self, recorder: &mut Recorder, query: &Query, paused: &Tally) {
        let flags_and_tests = std::mem::offset_of!(Tally, certain) as u64;
        recorder.clear(&self.tally.head(flags_and_tests));
        self.record_rest(recorder, query, paused);
    }

    fn record_rest(&self, recorder: &mut Recorder, query: &Query, so_far: &Tally) {
        let first = query.first;
        let mut directions = vec![(FORWARD, first, query.second.unwrap_or(first))];
        directions.extend(query.second.map(|second| (BACKWARD, second, first)));
        let space = &recorder.uniform(query.space);
        let variant = query.variant(recorder.gpu);
        for (direction, own, other) in directions {
            let job = &recorder.uniform(&query.job(direction));
            let queriers = [space, job, &own.plan, &own.shapes, &own.entries];
            let searched = [&other.plan, &other.shapes, &other.entries, &other.ranges];
            let results = [&self.tally, query.output, &own.spare];
            let buffers = [&queriers[..], &searched, &results].concat();

            let slots = (query.window.end.min(own.slots)).saturating_sub(query.window.start);
            let drawn = so_far.progress[direction as usize].batches;
            let batches = slots.div_ceil(WORKGROUP).saturating_sub(drawn);
            recorder.stage("pairs");
            recorder.run(Kernel::Pairs(variant), &buffers, Groups::uncounted(batches));

            let most_tasks = u64::from(slots) * u64::from(other.slots / SLOTS_PER_HEAVY_GROUP + 1);
            let groups = most_tasks.min(MOST_HEAVY_GROUPS) as u32;
            recorder.stage("heavy pairs");
            recorder.run(Kernel::Heavy(variant), &buffers, Groups::uncounted(groups));
        }
    }
}

impl Query<'_> {
    fn variant(&self, gpu: &Gpu) -> Variant {
        let either = |has: fn(&Index) -> bool| has(self.first) || self.second.is_some_and(has);
        Variant {
            boxes: either(|index| index.has_boxes),
            labels: either(|index| index.has_labels),
            periodic: self.space.period != [0.0; 3],
            tilted: self.space.tilt != [0.0; 3],
            for_host: self.max_tests.is_some(),
            software: gpu.is_software,
        }
    }

    fn job(&self, direction: u32) -> Job {
        Job {
            first_slot: self.window.start,
            end_slot: self.window.end,
            direction,
            is_within: self.second.is_none().into(),
            capacity: (self.output.used() / PAIR_BYTES) as u32,
            max_certain: self.max_certain,
            max_close: self.max_close,
            max_tests: self.max_tests.unwrap_or(0),
            separates_close: self.separates_close.into(),
            zero: 0,
        }
    }
}
