//! Encodes the host's bodies and copies them to the device.

use rayon::prelude::*;

use super::buffer::{Buffer, bytes_of};
use super::device::Gpu;
use super::frame::{Frame, Loss};
use super::index::{Format, Input};
use crate::Result;
use crate::geometry::{Bodies, Body, Slice, with_slice};

/// Bodies go up this many at a time, which bounds the staging memory.
const BATCH: usize = 1 << 17;
const BODIES_PER_TASK: usize = 1 << 12;

/// One set's bodies on the device.
pub struct Upload {
    buffer: Buffer,
    batch: Vec<u32>,
}

/// The tightest format that holds `bodies`.
pub fn format_of(bodies: Bodies) -> Format {
    let (high, radius, words) = match bodies.slice {
        Slice::Spheres32(_) | Slice::Spheres64(_) => (None, Some(3), 4),
        Slice::Boxes32(_) | Slice::Boxes64(_) => (Some(3), None, 6),
        Slice::Mixed32(_) | Slice::Mixed64(_) => (Some(3), Some(6), 7),
    };
    let filter = bodies.filters.map(|_| words);
    Format {
        offset: 0,
        stride: filter.map_or(words, |place| place + 2),
        high,
        radius,
        filter,
    }
}

impl Upload {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            buffer: Buffer::storage(gpu, "bodies"),
            batch: Vec::new(),
        }
    }

    pub fn write(&mut self, gpu: &Gpu, frame: &Frame, bodies: Bodies) -> Result<Loss> {
        let format = format_of(bodies);
        format.check_fits(gpu, bodies.len())?;
        let stride = format.stride as usize;
        self.buffer
            .resize(gpu, (4 * stride * bodies.len().max(1)) as u64);
        let mut loss = Loss::default();
        for first in (0..bodies.len()).step_by(BATCH) {
            self.batch
                .resize(stride * BATCH.min(bodies.len() - first), 0);
            let tasks = self.batch.par_chunks_mut(stride * BODIES_PER_TASK);
            let losses = tasks.enumerate().map(|(task, words)| {
                encode(frame, bodies, first + task * BODIES_PER_TASK, format, words)
            });
            loss = loss.join(losses.reduce(Loss::default, Loss::join));
            if first > 0 {
                // Frees the last batch's staging buffer.
                gpu.run(gpu.device.create_command_encoder(&Default::default()))?;
            }
            let (offset, bytes) = (4 * stride * first, bytemuck::cast_slice(&self.batch));
            gpu.queue
                .write_buffer(&self.buffer.raw, offset as u64, bytes);
        }
        Ok(loss)
    }

    /// What [`write`](Self::write) made of `bodies`.
    pub fn input(&self, bodies: Bodies, is_shared: bool) -> Input<'_> {
        Input {
            bodies: &self.buffer,
            format: format_of(bodies),
            count: bodies.len() as u32,
            is_shared,
        }
    }

    /// Counts the batch twice, for wgpu's staging copy of it.
    pub fn bytes(&self) -> usize {
        bytes_of(&[&self.buffer]) + 2 * 4 * self.batch.capacity()
    }
}

/// Fills `words` with the bodies from `first` on.
fn encode(frame: &Frame, bodies: Bodies, first: usize, format: Format, words: &mut [u32]) -> Loss {
    let mut loss = Loss::default();
    let records = (first..).zip(words.chunks_exact_mut(format.stride as usize));
    with_slice!(bodies.slice, slice => for (index, record) in records {
        let (low, high, radius) = frame.encode(&slice[index].rounded(), &mut loss);
        let filter = bodies.filter(index);
        put(record, Some(0), low.map(f32::to_bits));
        put(record, format.high, high.map(f32::to_bits));
        put(record, format.radius, [radius.to_bits()]);
        put(record, format.filter, [filter.groups, filter.mask]);
    });
    loss
}

#[inline(always)]
fn put<const N: usize>(record: &mut [u32], place: Option<u32>, words: [u32; N]) {
    if let Some(place) = place {
        record[place as usize..][..N].copy_from_slice(&words);
    }
}
