//! One set of bodies in cell order. Building it only records work: the shaders plan the grids.

use super::buffer::{Buffer, bytes_of};
use super::device::{Gpu, failure};
use super::kernels::Kernel;
use super::layout::{
    ABSENT, BODIES_PER_THREAD, BUCKETS_PER_BODY, DISTANCES, HISTOGRAMS, MAX_CLASSES, Plan,
    RANGE_BLOCK, SPARE_BUCKETS, Source, WORKGROUP,
};
use super::recorder::Recorder;
use super::sort::Sorter;
use crate::Result;

const VECTOR_BYTES: u64 = 16;

/// Where bodies lie in a buffer, in words. Each starts with its centre or low corner.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub offset: u32,
    pub stride: u32,
    /// From a body's start to its high corner.
    pub high: Option<u32>,
    pub radius: Option<u32>,
    /// To its groups, which its mask follows.
    pub filter: Option<u32>,
}

impl Format {
    fn sorted_bytes(&self) -> u64 {
        VECTOR_BYTES * (1 + u64::from(self.high.is_some())) + 8 * u64::from(self.filter.is_some())
    }

    /// Refuses a count whose index would not fit the device's bindings.
    pub fn check_fits(&self, gpu: &Gpu, count: usize) -> Result<()> {
        let limit = gpu.max_binding() / VECTOR_BYTES * VECTOR_BYTES / self.sorted_bytes();
        if count as u64 > limit {
            return Err(failure(format!(
                "{count} bodies were given, and {} holds {limit} of this kind; use the cpu back end",
                gpu.name
            )));
        }
        Ok(())
    }
}

/// A set of bodies on the device. Those that are not finite, inverted or of negative radius are
/// skipped.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub bodies: &'a Buffer,
    pub format: Format,
    pub count: u32,
    /// Whether it will be searched together with another set.
    pub is_shared: bool,
}

/// What only bodies that shaders write have. Places are in words.
#[derive(Clone, Copy, Default)]
pub struct Live<'a> {
    /// From a body's start to its centre or low corner.
    pub low: u32,
    /// From a body's start to a word, and the bits of which it needs one to be enabled.
    pub enabled: Option<(u32, u32)>,
    /// Where the number of bodies is. The input's own count bounds it.
    pub count: Option<(&'a Buffer, u32)>,
}

impl Input<'_> {
    fn source(&self, live: Live) -> Source {
        let (flags, enabled_bits) = live.enabled.unwrap_or((ABSENT, 0));
        Source {
            count: self.count,
            offset: self.format.offset,
            stride: self.format.stride,
            high: self.format.high.unwrap_or(ABSENT),
            radius: self.format.radius.unwrap_or(ABSENT),
            groups: self.format.filter.unwrap_or(ABSENT),
            is_shared: self.is_shared.into(),
            samples: (4 * self.count.isqrt()).max(1).next_multiple_of(WORKGROUP),
            low: live.low,
            flags,
            enabled_bits,
            counter: live.count.map_or(ABSENT, |(_, place)| place),
        }
    }
}

pub struct Index {
    pub plan: Buffer,
    pub shapes: Buffer,
    pub marks: Buffer,
    pub ranges: Buffer,
    pub sorter: Sorter,
    pub slots: u32,
    pub has_boxes: bool,
    census: Buffer,
}

impl Index {
    pub fn new(gpu: &Gpu) -> Self {
        let uniform = wgpu::BufferUsages::UNIFORM;
        Self {
            plan: Buffer::storage_with(gpu, "plan", uniform, size_of::<Plan>() as u64),
            shapes: Buffer::storage(gpu, "sorted shapes"),
            marks: Buffer::storage(gpu, "sorted marks"),
            ranges: Buffer::storage(gpu, "cell ranges"),
            sorter: Sorter::new(gpu),
            slots: 0,
            has_boxes: false,
            census: Buffer::storage(gpu, "census"),
        }
    }

    /// Records the build. The input must have passed [`Format::check_fits`].
    pub fn record(&mut self, recorder: &mut Recorder, space: &Buffer, input: Input) {
        self.record_live(recorder, space, input, Live::default());
    }

    /// Records the build of those bodies that are live when it runs.
    pub fn record_live(
        &mut self,
        recorder: &mut Recorder,
        space: &Buffer,
        input: Input,
        live: Live,
    ) {
        self.resize(recorder.gpu, input);
        let source = input.source(live);
        let sample_tiles = source.samples / WORKGROUP;
        let (source, bodies) = (&Buffer::uniform(recorder.gpu, &source), input.bodies);
        let groups = self.slots.div_ceil(WORKGROUP);

        let (census, plan, ranges) = (&self.census, &self.plan, &self.ranges);
        let buffers = [
            space,
            source,
            bodies,
            census,
            &self.sorter.entries,
            plan,
            ranges,
        ];
        recorder.clear(census);
        let tiles = groups.div_ceil(BODIES_PER_THREAD);
        let counters = live.count.map_or(bodies, |(buffer, _)| buffer);
        let counted = [&buffers[..5], &[counters]].concat();
        recorder
            .stage("bounds")
            .run(Kernel::Bounds, &counted, tiles);
        let mut pass = recorder.stage("plan");
        pass.run(Kernel::Classes, &[census, plan], 1);
        pass.run_grid(Kernel::Spacing, &buffers[..6], [sample_tiles; 2]);
        pass.run(Kernel::Grids, &[space, source, census, plan], 1);
        drop(pass);
        recorder.stage("keys").run(Kernel::Keys, &buffers, groups);

        let max_key = self.max_key();
        self.sorter.record(recorder, max_key);

        let (entries, shapes, marks) = (&self.sorter.entries, &self.shapes, &self.marks);
        let buffers = [space, source, bodies, entries, plan, ranges, shapes, marks];
        recorder
            .stage("gather")
            .run(Kernel::Gather, &buffers, groups);
        let groups = (self.slots + 1)
            .max(max_key / RANGE_BLOCK)
            .div_ceil(WORKGROUP);
        recorder
            .stage("ranges")
            .run(Kernel::Ranges, &[plan, entries, ranges], groups);
    }

    fn max_key(&self) -> u32 {
        BUCKETS_PER_BODY * self.slots + SPARE_BUCKETS * MAX_CLASSES
    }

    fn resize(&mut self, gpu: &Gpu, input: Input) {
        // A binding cannot be empty.
        self.slots = input.count.max(1);
        self.has_boxes = input.format.high.is_some();
        let slots = u64::from(self.slots);
        let shape_bytes = slots * input.format.sorted_bytes();
        self.shapes
            .resize(gpu, shape_bytes.next_multiple_of(VECTOR_BYTES));
        self.marks.resize(gpu, slots * VECTOR_BYTES);
        self.ranges.resize(gpu, 4 * u64::from(self.max_key() + 1));
        self.census
            .resize(gpu, 4 * u64::from(HISTOGRAMS + MAX_CLASSES * DISTANCES));
        self.sorter.resize(gpu, self.slots);
    }

    pub fn bytes(&self) -> usize {
        let own = [
            &self.plan,
            &self.shapes,
            &self.marks,
            &self.ranges,
            &self.census,
        ];
        bytes_of(&own) + self.sorter.bytes()
    }
}
