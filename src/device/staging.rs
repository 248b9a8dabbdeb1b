//! Moves data between the host and the device in chunks. Each direction has two mapped buffers, so
//! the host works on one chunk while the device copies the other.

use std::ops::Range;

use wgpu::{BufferUsages as Usage, MapMode, WriteOnly};

use super::buffer::{Buffer, bytes_of};
use super::gpu::{Gpu, failure};
use super::wait::Mapping;
use crate::Result;
use crate::parallel;

/// A transfer goes in about this many chunks, which bounds the staging memory.
const CHUNKS: u64 = 12;
/// Each chunk costs a submission, so small transfers go whole.
const LEAST_CHUNK_BYTES: u64 = 1 << 20;
const MOST_CHUNK_BYTES: u64 = 1 << 24;

pub struct Staging {
    up: [Chunk; 2],
    down: [Chunk; 2],
}

struct Chunk {
    buffer: Buffer,
    /// The copy that the device was last given, and the mapping that follows it.
    pending: Option<(Option<wgpu::SubmissionIndex>, Mapping)>,
}

impl Chunk {
    fn new(gpu: &Gpu, usage: Usage) -> Self {
        Self {
            buffer: Buffer::new(gpu, "staging", usage, 0, false),
            pending: None,
        }
    }

    /// Submits a copy to or from the buffer, and asks for it to be mapped after that.
    fn submit(&mut self, gpu: &Gpu, copy: wgpu::CommandEncoder, mode: MapMode) -> Result<()> {
        // Check for errors now, so that a failed copy is never read as a result.
        let submission = gpu.guarded(|| Ok(gpu.submit(copy)))?;
        let raw = &self.buffer.raw;
        self.pending = Some((submission, Mapping::request(raw, mode, raw.size())));
        Ok(())
    }

    /// Waits until the buffer is mapped.
    async fn finish(&mut self, gpu: &Gpu) -> Result<()> {
        let Some((submission, mapping)) = self.pending.take() else {
            return Ok(());
        };
        mapping.finish(gpu, submission).await
    }
}

/// How many records go in each chunk.
fn records_per_chunk(records: usize, record_bytes: usize) -> usize {
    let bytes =
        (records as u64 * record_bytes as u64 / CHUNKS).clamp(LEAST_CHUNK_BYTES, MOST_CHUNK_BYTES);
    (bytes as usize / record_bytes).min(records).max(1)
}

impl Staging {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            up: [(); 2].map(|()| Chunk::new(gpu, Usage::MAP_WRITE | Usage::COPY_SRC)),
            down: [(); 2].map(|()| Chunk::new(gpu, Usage::MAP_READ | Usage::COPY_DST)),
        }
    }

    /// Fills the start of `target` with `count` records. `fill` is given the number of the first
    /// record in a chunk, and the chunk's memory.
    pub async fn upload(
        &mut self,
        gpu: &Gpu,
        target: &Buffer,
        count: usize,
        record_bytes: usize,
        mut fill: impl FnMut(usize, WriteOnly<[u8]>),
    ) -> Result<()> {
        let per_chunk = records_per_chunk(count, record_bytes);
        for (number, first) in (0..count).step_by(per_chunk).enumerate() {
            let chunk = &mut self.up[number % 2];
            let bytes = (per_chunk.min(count - first) * record_bytes) as u64;
            chunk.finish(gpu).await?;
            if bytes > chunk.buffer.raw.size() {
                // Add 3%, so that a slowly growing set does not reallocate every frame.
                let size = (bytes + bytes / 32).next_multiple_of(wgpu::MAP_ALIGNMENT);
                let usage = chunk.buffer.raw.usage();
                let create = || Buffer::new(gpu, "staging", usage, size, true);
                chunk.buffer = gpu.allocating(size, create);
            }
            let raw = &chunk.buffer.raw;
            let view = raw.get_mapped_range_mut(..bytes);
            fill(first, view.map_err(failure)?.slice(..));
            raw.unmap();
            let mut copy = gpu.encoder();
            copy.copy_buffer_to_buffer(raw, 0, &target.raw, (first * record_bytes) as u64, bytes);
            chunk.submit(gpu, copy, MapMode::Write)?;
        }
        Ok(())
    }

    /// Fills the start of `target` with these records, as they are.
    pub async fn upload_slice<T: bytemuck::Pod>(
        &mut self,
        gpu: &Gpu,
        target: &Buffer,
        records: &[T],
    ) -> Result<()> {
        const BYTES_PER_TASK: usize = 1 << 18;
        self.upload(
            gpu,
            target,
            records.len(),
            size_of::<T>(),
            |first, chunk| {
                let bytes: &[u8] = &bytemuck::cast_slice(&records[first..])[..chunk.len()];
                let pieces = pieces(chunk, BYTES_PER_TASK).into_iter();
                let tasks = pieces.zip(bytes.chunks(BYTES_PER_TASK));
                parallel::for_each(tasks, |(mut piece, bytes)| piece.copy_from_slice(bytes));
            },
        )
        .await
    }

    /// Downloads a range of the records in `source`, and calls `visit` on each chunk in order.
    pub async fn download<T: bytemuck::Pod>(
        &mut self,
        gpu: &Gpu,
        source: &Buffer,
        records: Range<usize>,
        mut visit: impl FnMut(&[T]) -> Result<()>,
    ) -> Result<()> {
        let per_chunk = records_per_chunk(records.len(), size_of::<T>());
        let chunks = records.len().div_ceil(per_chunk);
        let mut outcome = Ok(());
        // Each iteration starts copying one chunk, and visits the previous one meanwhile.
        for number in 0..=chunks {
            if number < chunks && outcome.is_ok() {
                let first = records.start + number * per_chunk;
                let bytes = (per_chunk.min(records.end - first) * size_of::<T>()) as u64;
                let chunk = &mut self.down[number % 2];
                chunk.buffer.resize(gpu, bytes);
                let mut copy = gpu.encoder();
                let start = (first * size_of::<T>()) as u64;
                copy.copy_buffer_to_buffer(&source.raw, start, &chunk.buffer.raw, 0, bytes);
                chunk.submit(gpu, copy, MapMode::Read)?;
            }
            // After `visit` has failed, the chunk in flight must still be unmapped for next time.
            let chunk = &mut self.down[(number + 1) % 2];
            if chunk.pending.is_some() {
                chunk.finish(gpu).await?;
                let raw = &chunk.buffer.raw;
                {
                    let view = raw.get_mapped_range(..chunk.buffer.used());
                    let view = view.map_err(failure)?;
                    outcome = outcome.and_then(|()| visit(bytemuck::cast_slice(&view)));
                }
                raw.unmap();
            }
        }
        outcome
    }

    pub fn bytes(&self) -> usize {
        let chunks = self.up.iter().chain(&self.down);
        bytes_of(&chunks.map(|chunk| &chunk.buffer).collect::<Vec<_>>())
    }
}

/// Cuts a chunk into pieces of `bytes`, for threads to fill.
pub fn pieces(mut chunk: WriteOnly<'_, [u8]>, bytes: usize) -> Vec<WriteOnly<'_, [u8]>> {
    let next = || {
        chunk
            .split_off(..bytes.min(chunk.len()))
            .filter(|piece| !piece.is_empty())
    };
    std::iter::from_fn(next).collect()
}
