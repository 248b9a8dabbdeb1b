//! Records dispatches as named stages, and times them where the adapter can.

use super::buffer::Buffer;
use super::device::Gpu;
use super::kernels::Kernel;
use crate::Result;

const MAX_GROUPS_PER_AXIS: u32 = 65_535;
const MAX_TIMESTAMPS: u32 = 64;
const TIMESTAMP_BYTES: u64 = 8;

/// Adds work to an encoder. It never submits, polls or reads back.
pub struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub timer: Option<&'a mut Timer>,
}

impl Recorder<'_> {
    /// Begins a compute pass, which ends when the result is dropped.
    pub fn stage(&mut self, name: &'static str) -> Pass<'_> {
        let timestamp_writes = self.timer.as_deref_mut().map(|timer| timer.around(name));
        let descriptor = wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes,
        };
        let pass = self.encoder.begin_compute_pass(&descriptor);
        let gpu = self.gpu;
        Pass { gpu, pass }
    }

    pub fn clear(&mut self, buffer: &Buffer) {
        self.encoder
            .clear_buffer(&buffer.raw, 0, Some(buffer.used()));
    }
}

/// One stage's dispatches. Each takes its buffers in the order of the shader's bindings.
pub struct Pass<'a> {
    gpu: &'a Gpu,
    pass: wgpu::ComputePass<'a>,
}

impl Pass<'_> {
    /// Runs at least `groups` workgroups, numbered by `group_index`.
    pub fn run(&mut self, kernel: Kernel, buffers: &[&Buffer], groups: u32) {
        self.repeat(&Dispatch::new(self.gpu, kernel, buffers, groups));
    }

    pub fn run_grid(&mut self, kernel: Kernel, buffers: &[&Buffer], grid: [u32; 2]) {
        let bound = Dispatch::new(self.gpu, kernel, buffers, 0);
        self.repeat(&Dispatch { grid, ..bound });
    }

    pub fn run_indirect(&mut self, kernel: Kernel, buffers: &[&Buffer], groups: &Buffer) {
        self.bind(&Dispatch::new(self.gpu, kernel, buffers, 0));
        self.pass.dispatch_workgroups_indirect(&groups.raw, 0);
    }

    pub fn repeat(&mut self, dispatch: &Dispatch) {
        self.bind(dispatch);
        let [x, y] = dispatch.grid;
        self.pass.dispatch_workgroups(x, y, 1);
    }

    fn bind(&mut self, dispatch: &Dispatch) {
        self.pass.set_pipeline(&dispatch.pipeline);
        self.pass.set_bind_group(0, &dispatch.group, &[]);
    }
}

/// A kernel with its buffers bound, which can be recorded many times.
pub struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    grid: [u32; 2],
}

impl Dispatch {
    pub fn new(gpu: &Gpu, kernel: Kernel, buffers: &[&Buffer], groups: u32) -> Self {
        let pipeline = gpu.pipelines.get(&gpu.device, kernel);
        let entries = (0..).zip(buffers).map(|(binding, buffer)| {
            let resource = buffer.binding();
            wgpu::BindGroupEntry { binding, resource }
        });
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        let rows = groups.div_ceil(MAX_GROUPS_PER_AXIS).max(1);
        Self {
            pipeline,
            group,
            grid: [groups.div_ceil(rows), rows],
        }
    }
}

/// GPU timestamps around the stages of one submission.
pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: Buffer,
    readback: Buffer,
    names: Vec<&'static str>,
}

impl Timer {
    /// `None` if the device has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let features = gpu.device.features();
        let bytes = u64::from(MAX_TIMESTAMPS) * TIMESTAMP_BYTES;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("stage times"),
            ty: wgpu::QueryType::Timestamp,
            count: MAX_TIMESTAMPS,
        };
        features
            .contains(wgpu::Features::TIMESTAMP_QUERY)
            .then(|| Self {
                queries: gpu.device.create_query_set(&descriptor),
                resolved: Buffer::new(gpu, "stage times", usage, bytes, false),
                readback: Buffer::readback(gpu, "stage times", bytes),
                names: Vec::new(),
            })
    }

    fn around(&mut self, name: &'static str) -> wgpu::ComputePassTimestampWrites<'_> {
        let first = self.timestamps();
        self.names.push(name);
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }
    }

    fn timestamps(&self) -> u32 {
        2 * self.names.len() as u32
    }

    /// Call after the last stage.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        let (resolved, readback) = (&self.resolved.raw, &self.readback.raw);
        encoder.resolve_query_set(&self.queries, 0..self.timestamps(), resolved, 0);
        encoder.copy_buffer_to_buffer(resolved, 0, readback, 0, resolved.size());
    }

    /// The seconds of each stage since the last call, once they have run.
    pub fn take(&mut self, gpu: &Gpu) -> Result<Vec<(&'static str, f64)>> {
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        gpu.read(&self.readback.raw, self.readback.used(), |bytes| {
            let spans = bytes
                .chunks_exact(2 * TIMESTAMP_BYTES as usize)
                .map(|span| {
                    let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(span);
                    end.saturating_sub(start) as f64 * tick
                });
            self.names.drain(..).zip(spans).collect()
        })
    }
}
