//! The buffers that a search fills.

use std::fmt;
use std::sync::Arc;

use super::ResidentFinder;
use super::binding::{bind, checked_workgroup_size};
use super::size::SizeRequest;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::search::gpu::resident::{Output, PAIR_BYTES};
use crate::{Error, Result};

const NAME: &str = "pairs";

/// A list of pairs on the GPU, with its count, an overflow flag and indirect-dispatch arguments.
pub struct PairBuffer {
    gpu: Arc<Gpu>,
    pub(super) output: Output,
}

impl PairBuffer {
    /// The WGSL struct `PairStatus`, which [`status`](Self::status) holds.
    pub const STATUS_WGSL: &str = "
struct PairStatus {
    workgroups: array<u32, 3>,
    count: u32,
    overflow: u32,
    needed: u32,
}
";

    /// Allocates room for `capacity` pairs, with `STORAGE`, `COPY_SRC` and `COPY_DST` usage.
    ///
    /// # Errors
    /// If `capacity` is zero or more than one binding holds, or the allocation fails.
    pub fn new(finder: &ResidentFinder, capacity: u32) -> Result<Self> {
        let gpu = &finder.gpu;
        let limit = gpu.max_binding().min(gpu.device.limits().max_buffer_size) / PAIR_BYTES;
        if !(1..=limit).contains(&u64::from(capacity)) {
            let reason = format!("is {capacity}, and this device allows 1 to {limit} pairs");
            return Err(Error::setting("capacity", reason));
        }
        let usage = wgpu::BufferUsages::empty();
        let bytes = u64::from(capacity) * PAIR_BYTES;
        let pairs = gpu.guarded(|| Ok(Buffer::storage_with(gpu, NAME, usage, bytes)))?;
        Self::around(gpu, pairs)
    }

    /// Keeps up to `capacity` pairs in the caller's `buffer`, from byte `offset` on.
    ///
    /// # Errors
    /// If the buffer lacks `STORAGE` usage or the room, `capacity` is zero, or `offset` is not a
    /// multiple of the device's `min_storage_buffer_offset_alignment`.
    pub fn in_buffer(
        finder: &ResidentFinder,
        buffer: &wgpu::Buffer,
        offset: u64,
        capacity: u32,
    ) -> Result<Self> {
        let gpu = &finder.gpu;
        let alignment = gpu.device.limits().min_storage_buffer_offset_alignment;
        if !offset.is_multiple_of(alignment.into()) {
            let reason =
                format!("the offset is {offset} bytes, and must be a multiple of {alignment}");
            return Err(Error::setting(NAME, reason));
        }
        if capacity == 0 {
            return Err(Error::setting("capacity", "is 0, and must be at least 1"));
        }
        let end = offset.saturating_add(u64::from(capacity) * PAIR_BYTES);
        Self::around(gpu, bind(gpu, NAME, buffer, offset..end)?.0)
    }

    fn around(gpu: &Arc<Gpu>, pairs: Buffer) -> Result<Self> {
        let output = gpu.guarded(|| Ok(Output::new(gpu, pairs)))?;
        let gpu = Arc::clone(gpu);
        Ok(Self { gpu, output })
    }

    /// Sorts the pairs by `i` and then `j`, which makes their order repeatable. It is off by
    /// default. The sort's cost depends on the capacity, however few pairs are found.
    pub fn set_sorted(&mut self, sorted: bool) -> &mut Self {
        self.output.is_sorted = sorted;
        self
    }

    /// Sets how many pairs each workgroup of the indirect dispatch takes. The default is 64.
    ///
    /// # Errors
    /// If `size` is not from 1 to 2^20.
    pub fn set_workgroup_size(&mut self, size: u32) -> Result<&mut Self> {
        self.output.workgroup_size = checked_workgroup_size(size)?;
        Ok(self)
    }

    /// The most pairs that it holds.
    pub fn capacity(&self) -> u32 {
        self.output.capacity()
    }

    /// The buffer that holds the pairs.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.output.pairs.raw
    }

    /// The pairs, to bind as `array<vec2u>`. Only the first `count` mean anything.
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.output.pairs.binding()
    }

    /// A [`PairStatus`](Self::STATUS_WGSL), with `STORAGE`, `INDIRECT` and `COPY_SRC` usage.
    ///
    /// - `workgroups`, at offset 0, are the arguments of a dispatch that covers the pairs. Past
    ///   65,535 they fold into rows, so a workgroup's number is `id.y * num_workgroups.x + id.x`.
    /// - `count` is the number of pairs written.
    /// - `overflow` is 0 if the list is complete, 1 if it is full and pairs are missing, and 2 if
    ///   the driver cut a shader short, which leaves it empty.
    /// - `needed` is `count`, or after an overflow a lower bound on the capacity needed.
    pub fn status(&self) -> &wgpu::Buffer {
        &self.output.status.raw
    }

    /// Records a copy of `needed` for the host, as it stands at this point in `encoder`.
    ///
    /// # Errors
    /// If the few bytes for the copy cannot be allocated.
    pub fn request_size(&self, encoder: &mut wgpu::CommandEncoder) -> Result<SizeRequest> {
        SizeRequest::record(&self.gpu, encoder, &self.output.status)
    }
}

impl fmt::Debug for PairBuffer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("PairBuffer")
            .field("capacity", &self.capacity())
            .finish_non_exhaustive()
    }
}
