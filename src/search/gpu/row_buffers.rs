//! The device's side of a solver's neighbour lists. `rows` fills and culls them.

use super::neighbours::Lists;
use crate::device::buffer::{Buffer, bytes_of};
use crate::device::gpu::Gpu;

pub(super) struct RowBuffers {
    pub lists: Lists,
    pub traces: Buffer,
    pub kept_pairs: Buffer,
    pub kept_count: Buffer,
}

impl RowBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            lists: Lists::new(gpu),
            traces: Buffer::storage(gpu, "traces"),
            kept_pairs: Buffer::storage(gpu, "culled pairs"),
            kept_count: Buffer::storage_with(gpu, "culled count", wgpu::BufferUsages::empty(), 4),
        }
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes() + bytes_of(&[&self.traces, &self.kept_pairs])
    }
}
