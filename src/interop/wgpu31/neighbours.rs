//! The buffers that a search for each body's neighbours fills.

use std::fmt;
use std::sync::Arc;

use super::ResidentFinder;
use super::binding::{WORD, check_usable, checked_workgroup_size};
use super::size::SizeRequest;
use crate::device::gpu::Gpu;
use crate::search::gpu::resident::{Lists, PAIR_BYTES};
use crate::{Error, Result};

const NAME: &str = "neighbours";

/// Each body's neighbours on the GPU, as offsets and indices, with the bodies' cell order.
///
/// The neighbours of body `i` are `indices[offsets[i]]` up to, but not including,
/// `indices[offsets[i + 1]]`. So a thread per body can sum over them with no atomics.
/// `examples/sph.rs` does that. All four buffers have `STORAGE` and `COPY_SRC` usage.
pub struct NeighbourBuffer {
    gpu: Arc<Gpu>,
    pub(super) lists: Lists,
}

impl NeighbourBuffer {
    /// The WGSL struct `NeighbourStatus`, which [`status`](Self::status) holds.
    pub const STATUS_WGSL: &str = "
struct NeighbourStatus {
    workgroups: array<u32, 3>,
    count: u32,
    overflow: u32,
    needed: u32,
    bodies: u32,
}
";

    /// Allocates lists for up to `max_bodies`, with `capacity` neighbours between them. A pair
    /// within one set takes two of those.
    ///
    /// # Errors
    /// If `capacity` is below two, either number is more than a binding allows, or the allocation
    /// fails.
    pub fn new(finder: &ResidentFinder, max_bodies: u32, capacity: u32) -> Result<Self> {
        let gpu = &finder.gpu;
        let bytes = gpu.max_binding().min(gpu.device.limits().max_buffer_size);
        // The search first stores each neighbour as a pair, so the size of a pair sets the limit.
        let limit = bytes / PAIR_BYTES;
        if !(2..=limit).contains(&u64::from(capacity)) {
            let reason = format!("is {capacity}, and this device allows 2 to {limit} neighbours");
            return Err(Error::setting("capacity", reason));
        }
        let limit = bytes / WORD - 1;
        if u64::from(max_bodies) > limit {
            let reason = format!("is {max_bodies}, and this device allows {limit}");
            return Err(Error::setting("max_bodies", reason));
        }
        let lists = gpu.guarded(|| {
            let mut lists = Lists::new(gpu);
            lists.resize(gpu, max_bodies, capacity);
            Ok(lists)
        })?;
        let gpu = Arc::clone(gpu);
        Ok(Self { gpu, lists })
    }

    /// Sorts each list by index, so that sums over it are repeatable. It is off by default. The
    /// sort's cost depends on the capacity, however few neighbours are found.
    pub fn set_sorted(&mut self, sorted: bool) -> &mut Self {
        self.lists.is_sorted = sorted;
        self
    }

    /// Sets how many bodies each workgroup of the indirect dispatch takes. The default is 64.
    ///
    /// # Errors
    /// If `size` is not from 1 to 2^20.
    pub fn set_workgroup_size(&mut self, size: u32) -> Result<&mut Self> {
        self.lists.workgroup_size = checked_workgroup_size(size)?;
        Ok(self)
    }

    /// The most neighbours that all the lists hold together.
    pub fn capacity(&self) -> u32 {
        self.lists.capacity()
    }

    /// An `array<u32>`: where each body's list starts, and then where the last one ends. A body
    /// that was skipped has an empty list.
    pub fn offsets(&self) -> &wgpu::Buffer {
        &self.lists.offsets.raw
    }

    /// An `array<u32>`: the lists, one after another.
    pub fn indices(&self) -> &wgpu::Buffer {
        &self.lists.indices.raw
    }

    /// An `array<u32>`: the bodies, by size class and then cell, with the skipped ones last. Threads
    /// that take bodies in this order, or bodies that are stored in it, share their neighbours.
    pub fn order(&self) -> &wgpu::Buffer {
        &self.lists.order.raw
    }

    /// A [`NeighbourStatus`](Self::STATUS_WGSL), which also has `INDIRECT` usage.
    ///
    /// - `bodies` is how many were not skipped. They start the [`order`](Self::order).
    /// - `workgroups`, at offset 0, are the arguments of a dispatch that covers those bodies.
    /// - `count`, `overflow` and `needed` are as for [pairs](super::PairBuffer::status), but count
    ///   neighbours. After an overflow the lists are well formed, and hold some of the pairs.
    pub fn status(&self) -> &wgpu::Buffer {
        &self.lists.status.raw
    }

    /// Records a copy of `needed` for the host, as it stands at this point in `encoder`.
    ///
    /// # Errors
    /// If the few bytes for the copy cannot be allocated.
    pub fn request_size(&self, encoder: &mut wgpu::CommandEncoder) -> Result<SizeRequest> {
        SizeRequest::record(&self.gpu, encoder, &self.lists.status)
    }

    /// Refuses a search of `bodies` on `gpu` that could not fill these buffers.
    pub(super) fn check(&self, gpu: &Gpu, bodies: u32) -> Result<()> {
        let lists = &self.lists;
        if bodies > lists.max_bodies() {
            let room = lists.max_bodies();
            let reason = format!("has room for {room} bodies, and {bodies} were given");
            return Err(Error::setting(NAME, reason));
        }
        let buffers = [&lists.offsets, &lists.indices, &lists.order, &lists.status];
        (buffers.into_iter()).try_for_each(|buffer| check_usable(gpu, NAME, buffer))
    }
}

impl fmt::Debug for NeighbourBuffer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("NeighbourBuffer")
            .field("capacity", &self.capacity())
            .finish_non_exhaustive()
    }
}
