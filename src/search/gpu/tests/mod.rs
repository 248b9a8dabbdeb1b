//! Tests that need the GPU grid's insides. `tests/finder` has those that use the public API.

mod budgets;
mod faults;
mod searches;
mod stages;
mod static_set;

use bytemuck::Pod;

use super::{Caps, GpuGrid};
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::recorder::{BUDGET, Recorder};
use crate::device::wait::blocking;
use crate::pairs::Sink;
use crate::search::Search;
use crate::stopwatch::Stopwatch;
use crate::{Pair, Result, Sphere};

use crate::device::testing::{DEFAULT_BINDING_BYTES, or_skip};

/// WebGPU's default limit on a binding.
pub const DEFAULT_LIMITS: Caps = Caps {
    binding_bytes: DEFAULT_BINDING_BYTES,
    bodies: usize::MAX,
    pairs: u32::MAX,
    budget: BUDGET,
};

/// `None` if there is no adapter.
pub fn open(caps: Caps) -> Option<GpuGrid> {
    or_skip(GpuGrid::with_caps(true, caps))
}

pub fn lose_device(grid: &GpuGrid) {
    grid.gpu.device.destroy();
}

/// Gives a new grid a device that refuses every buffer over `bytes`, though its bindings promise more.
pub fn starve(grid: &mut GpuGrid, bytes: u64) {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let mut descriptor = wgpu::DeviceDescriptor::default();
    descriptor.required_limits.max_buffer_size = bytes;
    let request = adapter.request_device(&descriptor);
    (grid.gpu.device, grid.gpu.queue) = pollster::block_on(request).unwrap();
}

/// Numbers in `[0, 1)`, the same for the same seed.
fn random(seed: u64) -> impl FnMut() -> f32 {
    use rand::{RngExt, SeedableRng};
    let mut generator = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(seed);
    move || generator.random()
}

/// Spheres of unit diameter in a cube, with `density` to a unit of volume.
pub fn cloud(count: usize, density: f32) -> Vec<Sphere> {
    let mut next = random(count as u64);
    let side = (count as f32 / density).cbrt();
    let sphere = |_| Sphere::new([(); 3].map(|()| side * (next() - 0.5)), 0.5);
    (0..count).map(sphere).collect()
}

fn find(grid: &mut GpuGrid, search: &Search) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    let sink = Sink::new(&mut pairs, search.settings.max_pairs);
    blocking(grid.find(search, &sink, &mut Stopwatch::start()))?;
    pairs.sort_unstable();
    Ok(pairs)
}

fn record(gpu: &Gpu, work: impl FnOnce(&mut Recorder)) {
    let mut encoder = gpu.encoder();
    work(&mut Recorder::new(gpu, &mut encoder));
    blocking(gpu.run(encoder)).unwrap();
}

fn read<T: Pod>(gpu: &Gpu, buffer: &Buffer) -> Vec<T> {
    let bytes = buffer.used();
    let staging = Buffer::readback(gpu, "test", bytes).raw;
    record(gpu, |recorder| {
        let encoder = recorder.encoder();
        encoder.copy_buffer_to_buffer(&buffer.raw, 0, &staging, 0, bytes);
    });
    let copy = |bytes: &[u8]| bytemuck::cast_slice(bytes).to_vec();
    blocking(gpu.read(&staging, bytes, copy)).unwrap()
}
