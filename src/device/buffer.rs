//! Buffers that are kept between searches, and grow.

use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

use super::cache::BindingKey;
use super::gpu::Gpu;

/// A buffer, and how much of it is in use. Shaders see that much as its length.
#[derive(Clone)]
pub struct Buffer {
    pub raw: wgpu::Buffer,
    label: &'static str,
    start: u64,
    used: u64,
}

impl Buffer {
    /// An empty storage buffer that can be copied to and from.
    pub fn storage(gpu: &Gpu, label: &'static str) -> Self {
        Self::storage_with(gpu, label, Usage::empty(), 0)
    }

    pub fn storage_with(gpu: &Gpu, label: &'static str, also: Usage, bytes: u64) -> Self {
        let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST | also;
        Self::new(gpu, label, usage, bytes, false)
    }

    /// A buffer that the host can read.
    pub fn readback(gpu: &Gpu, label: &'static str, bytes: u64) -> Self {
        Self::new(gpu, label, Usage::MAP_READ | Usage::COPY_DST, bytes, false)
    }

    /// A uniform buffer that holds `value`. It is never written again, so several searches can be
    /// recorded into one encoder without overwriting each other's parameters.
    pub fn uniform<T: Pod>(gpu: &Gpu, value: &T) -> Self {
        let mut bytes = bytemuck::bytes_of(value).to_vec();
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        let buffer = Self::new(gpu, "constants", Usage::UNIFORM, bytes.len() as u64, true);
        // If the allocation failed, wgpu has raised that error already.
        if let Ok(mut view) = buffer.raw.get_mapped_range_mut(..) {
            view.copy_from_slice(&bytes);
        }
        buffer.raw.unmap();
        buffer
    }

    pub fn new(gpu: &Gpu, label: &'static str, usage: Usage, used: u64, mapped: bool) -> Self {
        let raw = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: used,
            usage,
            mapped_at_creation: mapped,
        });
        Self {
            raw,
            label,
            start: 0,
            used,
        }
    }

    /// Part of someone else's buffer, which is only to be bound.
    pub fn borrowed(raw: &wgpu::Buffer, start: u64, used: u64) -> Self {
        Self {
            raw: raw.clone(),
            label: "borrowed",
            start,
            used,
        }
    }

    /// Sets the length in use. Growing loses the contents.
    pub fn resize(&mut self, gpu: &Gpu, bytes: u64) {
        if bytes > self.raw.size() {
            // Grow by at least 3%, so that a slowly growing set does not reallocate every frame.
            let roomy = (self.raw.size() / 512 * 528).min(gpu.max_binding());
            let label = self.label;
            let usage = self.raw.usage();
            let size = bytes.max(roomy);
            // Cached bind groups refer to the old buffer, and would keep its memory alive.
            gpu.cache.clear();
            *self = Self::new(gpu, label, usage, 0, false);
            *self = gpu.allocating(size, || Self::new(gpu, label, usage, size, false));
        }
        self.used = bytes;
    }

    /// The first `bytes` of it, to bind.
    pub fn head(&self, bytes: u64) -> Self {
        Self::borrowed(&self.raw, self.start, bytes)
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    pub(super) fn key(&self) -> BindingKey {
        (self.raw.clone(), self.start, self.used)
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.raw,
            offset: self.start,
            size: wgpu::BufferSize::new(self.used),
        })
    }
}

/// The memory that `buffers` hold.
pub fn bytes_of(buffers: &[&Buffer]) -> usize {
    buffers
        .iter()
        .map(|buffer| buffer.raw.size() as usize)
        .sum()
}
