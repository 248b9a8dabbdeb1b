//! Records dispatches as named stages, and keeps each submission within a budget.

use bytemuck::Pod;

use super::buffer::Buffer;
use super::gpu::Gpu;
use super::pipelines::Shader;
use super::timer::Timer;

const MAX_GROUPS_PER_AXIS: u32 = 65_535;

/// The most work in one submission, counted in pair tests. Windows and amdgpu reset a device that
/// spends two seconds on one submission. The budget applies twice: once to the dispatches whose
/// cost the host knows, and once to the pair kernels, which count their own tests.
pub const BUDGET: u64 = 1 << 26;

/// What it costs to take one body or pair through a simple kernel, in pair tests.
pub const COST_PER_ITEM: u64 = 4;

/// The size of a dispatch.
#[derive(Clone, Copy)]
pub struct Groups {
    pub grid: [u32; 2],
    /// The estimated work, in pair tests.
    pub cost: u64,
}

impl Groups {
    /// At least `count` workgroups, numbered by `group_index`, that cost too little to matter or
    /// count their own tests.
    pub fn uncounted(count: u32) -> Self {
        let rows = count.div_ceil(MAX_GROUPS_PER_AXIS).max(1);
        Self {
            grid: [count.div_ceil(rows), rows],
            cost: 0,
        }
    }

    /// Enough workgroups for a simple kernel to take `items`.
    pub fn over(items: u32, items_per_group: u32) -> Self {
        Self {
            cost: COST_PER_ITEM * u64::from(items),
            ..Self::uncounted(items.div_ceil(items_per_group))
        }
    }
}

/// Adds work to an encoder. It never polls or reads back.
pub struct Recorder<'a> {
    pub gpu: &'a Gpu,
    encoder: &'a mut wgpu::CommandEncoder,
    timer: Option<&'a mut Timer>,
    /// The most work in one submission. `None` if the recorder must not submit, as when the encoder
    /// belongs to the caller.
    budget: Option<u64>,
    /// The cost of what is in the encoder.
    spent: u64,
    stage: &'static str,
    /// The current compute pass. While it is open, the encoder accepts no other command.
    pass: Option<wgpu::ComputePass<'static>>,
}

impl<'a> Recorder<'a> {
    /// A recorder that never submits.
    pub fn new(gpu: &'a Gpu, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self {
            gpu,
            encoder,
            timer: None,
            budget: None,
            spent: 0,
            stage: "cellide",
            pass: None,
        }
    }

    /// Makes the recorder submit its commands so far, without waiting for them, before any dispatch
    /// that would take their cost past `budget`.
    pub fn with_budget(mut self, budget: u64) -> Self {
        self.budget = Some(budget);
        self
    }

    pub fn with_timer(mut self, timer: Option<&'a mut Timer>) -> Self {
        self.timer = timer;
        self
    }

    /// Names the dispatches that follow. Only timing needs a compute pass for each stage.
    pub fn stage(&mut self, name: &'static str) {
        if self.timer.is_some() {
            self.stage = name;
            self.pass = None;
        }
    }

    /// The encoder, for a command that is not a dispatch.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder
    }

    pub fn clear(&mut self, buffer: &Buffer) {
        self.encoder()
            .clear_buffer(&buffer.raw, 0, Some(buffer.used()));
    }

    pub fn uniform<T: Pod>(&self, value: &T) -> Buffer {
        let key = bytemuck::bytes_of(value).to_vec();
        let raw = (self.gpu.cache.uniforms).get(key, || Buffer::uniform(self.gpu, value).raw);
        Buffer::borrowed(&raw, 0, raw.size())
    }

    /// Runs a kernel on `buffers`, which are in the order of the shader's bindings.
    pub fn run(&mut self, kernel: impl Shader, buffers: &[&Buffer], groups: Groups) {
        let gpu = self.gpu;
        let pipeline = gpu.pipelines.get(&gpu.device, &kernel);
        let key = (
            pipeline.clone(),
            buffers.iter().map(|it| it.key()).collect(),
        );
        let bind_group = (gpu.cache.bind_groups).get(key, || bind(gpu, &pipeline, buffers));
        self.dispatch(&Dispatch {
            pipeline,
            bind_group,
            groups,
        });
    }

    pub fn dispatch(&mut self, dispatch: &Dispatch) {
        let Groups { grid, cost } = dispatch.groups;
        if self.spent > 0 && self.budget.is_some_and(|budget| self.spent + cost > budget) {
            self.submit();
        }
        self.spent += cost;
        let pass = self.pass.get_or_insert_with(|| {
            let timer = self.timer.as_deref_mut();
            let descriptor = wgpu::ComputePassDescriptor {
                label: Some(self.stage),
                timestamp_writes: timer.and_then(|timer| timer.around(self.stage)),
            };
            self.encoder
                .begin_compute_pass(&descriptor)
                .forget_lifetime()
        });
        pass.set_pipeline(&dispatch.pipeline);
        pass.set_bind_group(0, &dispatch.bind_group, &[]);
        pass.dispatch_workgroups(grid[0], grid[1], 1);
        #[cfg(test)]
        super::testing::note_dispatch(cost, self.spent);
    }

    fn submit(&mut self) {
        let empty = self.gpu.encoder();
        let full = std::mem::replace(self.encoder(), empty);
        self.gpu.submit(full);
        self.spent = 0;
    }
}

/// This `Drop` exists for the borrow checker. It keeps the encoder borrowed until the recorder is
/// dropped, so that nobody can use the encoder while a pass is still open.
impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.pass = None;
    }
}

/// A kernel with its buffers bound, which can be recorded many times.
pub struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    groups: Groups,
}

impl Dispatch {
    pub fn new(gpu: &Gpu, kernel: impl Shader, buffers: &[&Buffer], groups: Groups) -> Self {
        let pipeline = gpu.pipelines.get(&gpu.device, &kernel);
        Self {
            bind_group: bind(gpu, &pipeline, buffers),
            pipeline,
            groups,
        }
    }
}

fn bind(gpu: &Gpu, pipeline: &wgpu::ComputePipeline, buffers: &[&Buffer]) -> wgpu::BindGroup {
    let entries = (0..).zip(buffers).map(|(binding, buffer)| {
        let resource = buffer.binding();
        wgpu::BindGroupEntry { binding, resource }
    });
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries.collect::<Vec<_>>(),
    })
}
