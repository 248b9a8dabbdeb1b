//! One set of bodies in cell order. Building it only records work: the shaders plan the grids.

use super::kernels::Kernel;
use super::layout::{
    ABSENT, BODIES_PER_THREAD, BUCKETS_PER_BODY, CENSUS_WORDS, Deferred, MAX_CLASSES, Plan,
    RANGE_BLOCK, SAMPLE_TILE, SORT_TILE, SPARE_BUCKETS, Source, Space, WORKGROUP,
};
use super::sort::{ENTRY_BYTES, Sorter};
use crate::Result;
use crate::device::buffer::{Buffer, bytes_of};
use crate::device::gpu::{Gpu, failure};
use crate::device::recorder::{Groups, Recorder};

const VECTOR_BYTES: u64 = 16;

/// Where bodies lie in a buffer, in words. Each starts with its centre or low corner.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub offset: u32,
    pub stride: u32,
    /// From a body's start to its high corner.
    pub high: Option<u32>,
    pub radius: Option<u32>,
    /// From a body's start to its collision groups. Its mask is the next word.
    pub filter: Option<u32>,
    pub world: Option<u32>,
    /// From a body's start to its exclusion ids, and their number.
    pub exclusions: Option<(u32, u32)>,
}

impl Format {
    fn sorted_bytes(&self) -> u64 {
        let vectors = 1 + u64::from(self.high.is_some()) + u64::from(self.exclusions.is_some());
        let halves = u64::from(self.filter.is_some()) + u64::from(self.world.is_some());
        VECTOR_BYTES * vectors + VECTOR_BYTES / 2 * halves
    }

    /// Whether the bodies have anything but their shapes that decides a pair.
    pub fn has_labels(&self) -> bool {
        self.filter.is_some() || self.world.is_some() || self.exclusions.is_some()
    }

    /// The most bodies whose index fits the device's bindings.
    pub fn max_bodies(&self, gpu: &Gpu) -> usize {
        (gpu.max_binding() / VECTOR_BYTES * VECTOR_BYTES / self.sorted_bytes()) as usize
    }

    /// Refuses a count whose index would not fit the device's bindings.
    pub fn check_fits(&self, gpu: &Gpu, count: usize) -> Result<()> {
        let limit = self.max_bodies(gpu);
        if count > limit {
            return Err(failure(format!(
                "{count} bodies were given, and {} holds {limit} of this kind; use the cpu back end",
                gpu.name
            )));
        }
        Ok(())
    }
}

/// A set of bodies on the device. A body is skipped if it is not finite, if it is an inverted box,
/// or if its radius is negative.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub bodies: &'a Buffer,
    pub format: Format,
    pub count: u32,
    /// Whether it will be searched together with another set.
    pub is_shared: bool,
}

/// Further layout for bodies in the caller's own buffer, which shaders may enable, disable and
/// count. Offsets are in words.
#[derive(Clone, Copy, Default)]
pub struct Live<'a> {
    /// From a body's start to its centre or low corner.
    pub low: u32,
    /// The offset of a flags word within a body, and a mask. A body is skipped unless that word has
    /// one of the mask's bits set.
    pub enabled: Option<(u32, u32)>,
    /// The buffer and the offset that hold the actual number of bodies. `Input::count` caps it.
    pub count: Option<(&'a Buffer, u32)>,
}

impl Input<'_> {
    fn source(&self, live: Live) -> Source {
        let (flags, enabled_bits) = live.enabled.unwrap_or((ABSENT, 0));
        let (exclusions, exclusion_count) = self.format.exclusions.unwrap_or((ABSENT, 0));
        Source {
            count: self.count,
            offset: self.format.offset,
            stride: self.format.stride,
            high: self.format.high.unwrap_or(ABSENT),
            radius: self.format.radius.unwrap_or(ABSENT),
            groups: self.format.filter.unwrap_or(ABSENT),
            is_shared: self.is_shared.into(),
            samples: (4 * self.count.isqrt())
                .max(1)
                .next_multiple_of(SAMPLE_TILE),
            low: live.low,
            flags,
            enabled_bits,
            counter: live.count.map_or(ABSENT, |(_, place)| place),
            world: self.format.world.unwrap_or(ABSENT),
            exclusions,
            exclusion_count,
        }
    }
}

pub struct Index {
    pub plan: Buffer,
    pub shapes: Buffer,
    /// Each slot's key and body, and then the row of each body whose class is hashed.
    pub entries: Buffer,
    /// The first slot of each bucket. Before the sort it holds each body's bin, and then its key.
    pub ranges: Buffer,
    /// Scratch space: first for the sort, and then for the searches that are deferred to `heavy`.
    pub spare: Buffer,
    pub slots: u32,
    pub has_boxes: bool,
    pub has_labels: bool,
    pub has_worlds: bool,
    census: Buffer,
    sorter: Sorter,
}

impl Index {
    pub fn new(gpu: &Gpu) -> Self {
        let uniform = wgpu::BufferUsages::UNIFORM;
        Self {
            plan: Buffer::storage_with(gpu, "plan", uniform, size_of::<Plan>() as u64),
            shapes: Buffer::storage(gpu, "sorted shapes"),
            entries: Buffer::storage(gpu, "sort entries"),
            ranges: Buffer::storage(gpu, "cell ranges"),
            spare: Buffer::storage(gpu, "spare entries"),
            slots: 0,
            has_boxes: false,
            has_labels: false,
            has_worlds: false,
            census: Buffer::storage(gpu, "census"),
            sorter: Sorter::new(gpu),
        }
    }

    /// Records the build. The input must have passed [`Format::check_fits`].
    pub fn record(&mut self, recorder: &mut Recorder, space: &Space, input: Input) {
        self.record_live(recorder, space, input, Live::default());
    }

    /// Records the build of an index of only the bodies that `live` selects when the commands run.
    pub fn record_live(
        &mut self,
        recorder: &mut Recorder,
        space: &Space,
        input: Input,
        live: Live,
    ) {
        self.resize(recorder.gpu, input);
        let source = input.source(live);
        let uniforms = [recorder.uniform(space), recorder.uniform(&source)];
        let given = [&uniforms[0], &uniforms[1], input.bodies];
        let Self {
            census,
            plan,
            entries,
            ranges,
            ..
        } = &*self;

        recorder.clear(census);
        recorder.stage("bounds");
        let counters = live.count.map_or(input.bodies, |(buffer, _)| buffer);
        let buffers = [given, [census, ranges, counters]].concat();
        let groups = Groups::over(self.slots, WORKGROUP * BODIES_PER_THREAD);
        recorder.run(Kernel::Bounds, &buffers, groups);

        recorder.stage("plan");
        let groups = Groups {
            grid: [source.samples / SAMPLE_TILE; 2],
            cost: u64::from(source.samples).pow(2) / 16,
        };
        recorder.run(
            Kernel::Plan,
            &[&given[..], &[census, ranges]].concat(),
            groups,
        );

        recorder.stage("keys");
        let buffers = [
            &given[..],
            &[census, ranges, plan, entries, &self.sorter.counts],
        ]
        .concat();
        recorder.run(Kernel::Keys, &buffers, Groups::over(self.slots, SORT_TILE));

        (self.sorter).sort_counted_keys(recorder, ranges, [entries, &self.spare], self.max_key());

        recorder.stage("gather");
        let buffers = [&given[..], &[entries, plan, ranges, &self.shapes]].concat();
        let threads = (self.slots + 1).max(self.max_key() / RANGE_BLOCK);
        recorder.run(Kernel::Gather, &buffers, Groups::over(threads, WORKGROUP));
    }

    fn max_key(&self) -> u32 {
        BUCKETS_PER_BODY * self.slots + SPARE_BUCKETS * MAX_CLASSES
    }

    fn resize(&mut self, gpu: &Gpu, input: Input) {
        // A binding cannot be empty.
        self.slots = input.count.max(1);
        self.has_boxes = input.format.high.is_some();
        self.has_labels = input.format.has_labels();
        self.has_worlds = input.format.world.is_some();
        let slots = u64::from(self.slots);
        let shape_bytes = slots * input.format.sorted_bytes();
        self.shapes
            .resize(gpu, shape_bytes.next_multiple_of(VECTOR_BYTES));
        self.entries.resize(gpu, 2 * slots * ENTRY_BYTES);
        self.spare.resize(gpu, slots * size_of::<Deferred>() as u64);
        self.ranges.resize(gpu, 4 * u64::from(self.max_key() + 1));
        self.census.resize(gpu, 4 * u64::from(CENSUS_WORDS));
        self.sorter.resize(gpu, self.slots);
    }

    pub fn bytes(&self) -> usize {
        let per_body = [&self.shapes, &self.entries, &self.spare, &self.ranges];
        bytes_of(&per_body) + bytes_of(&[&self.plan, &self.census, &self.sorter.counts])
    }
}
