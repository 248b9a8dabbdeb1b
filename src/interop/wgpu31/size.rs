//! Tells the host how long a pair list had to be, without making it wait.

use std::sync::{Arc, OnceLock};

use crate::device::buffer::Buffer;
use crate::device::gpu::{Gpu, failure};
use crate::search::gpu::resident::{FAILED, Status};
use crate::{Error, Result};

/// A list's size, on its way to the host. See
/// [`PairBuffer::request_size`](super::PairBuffer::request_size).
#[derive(Debug)]
pub struct SizeRequest {
    copy: wgpu::Buffer,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl SizeRequest {
    pub(super) fn record(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        status: &Buffer,
    ) -> Result<Self> {
        let copy = gpu.guarded(|| Ok(Buffer::readback(gpu, "pair status", status.used()).raw))?;
        encoder.copy_buffer_to_buffer(&status.raw, 0, &copy, 0, status.used());
        let mapped = Arc::new(OnceLock::new());
        let notice = Arc::clone(&mapped);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |result| {
            notice.get_or_init(|| result);
        });
        Ok(Self { copy, mapped })
    }

    /// The number of pairs or neighbours if they fitted, and otherwise a lower bound that is above the capacity.
    ///
    /// It never blocks, and is `None` until the commands have run and one of the caller's later
    /// submits or polls has let wgpu notice that.
    ///
    /// # Errors
    /// If the encoder was dropped, the device was lost, or the driver cut the search short.
    pub fn needed(&self) -> Result<Option<u32>> {
        // The map callback holds the other reference, and stores its result before dropping it. So
        // the count is read first: in the other order, a callback that ran between the two reads
        // would look like a dropped encoder.
        let is_awaited = Arc::strong_count(&self.mapped) > 1;
        match self.mapped.get() {
            None if is_awaited => return Ok(None),
            None => {
                return Err(Error::setting(
                    "encoder",
                    "was dropped without being submitted",
                ));
            }
            Some(result) => result.clone().map_err(failure)?,
        }
        let bytes = self.copy.get_mapped_range(..).map_err(failure)?;
        let status: Status = bytemuck::pod_read_unaligned(&bytes[..size_of::<Status>()]);
        if status.overflow == FAILED {
            return Err(failure("the driver cut a loop short"));
        }
        Ok(Some(status.needed))
    }
}
