//! Encodes the host's bodies and copies them to the device.

use rayon::prelude::*;

use super::buffer::Buffer;
use super::device::Gpu;
use super::frame::{Frame, Loss};
use super::index::{Format, Input};
use crate::Result;
use crate::geometry::{Bodies, Body, Slice, with_slice};
use crate::search::Tile;

/// Bodies go up in batches, which bounds the staging memory. Each costs a wait for the device.
const MOST_BATCHES: usize = 16;
const LEAST_BATCH: usize = 1 << 16;
const BODIES_PER_TASK: usize = 1 << 12;

#[derive(Default)]
pub struct Upload {
    batch: Vec<u32>,
}

/// The tightest format that holds `bodies`.
pub fn format_of(bodies: Bodies) -> Format {
    let (high, radius, words) = match bodies.slice {
        Slice::Points32(_) | Slice::Points64(_) | Slice::Spheres32(_) | Slice::Spheres64(_) => {
            (None, Some(3), 4)
        }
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
    /// Fills `buffer` with one of a tile's sets, which must fit a binding.
    pub fn write(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        (tile, set): (&Tile, usize),
        buffer: &mut Buffer,
    ) -> Result<Loss> {
        let (stride, count) = (format_of(tile.source(set)).stride as usize, tile.count(set));
        buffer.resize(gpu, (4 * stride * count.max(1)) as u64);
        let mut loss = Loss::default();
        let batch = count.div_ceil(MOST_BATCHES).max(LEAST_BATCH);
        for first in (0..count).step_by(batch) {
            self.batch.resize(stride * batch.min(count - first), 0);
            let tasks = self.batch.par_chunks_mut(stride * BODIES_PER_TASK);
            let losses = tasks.enumerate().map(|(task, words)| {
                encode(frame, (tile, set), first + task * BODIES_PER_TASK, words)
            });
            loss = loss.join(losses.reduce(Loss::default, Loss::join));
            if first > 0 {
                // Frees the last batch's staging buffer. It was copied while this one was encoded.
                gpu.wait()?;
            }
            let (offset, bytes) = (4 * stride * first, bytemuck::cast_slice(&self.batch));
            gpu.queue.write_buffer(&buffer.raw, offset as u64, bytes);
            if first + batch < count {
                gpu.queue.submit([]);
            }
        }
        Ok(loss)
    }

    /// Counts the batch twice, for wgpu's staging copy of it.
    pub fn bytes(&self) -> usize {
        2 * 4 * self.batch.capacity()
    }
}

/// What [`Upload::write`] left in `buffer`.
pub fn input_of<'a>((tile, set): (&Tile, usize), buffer: &'a Buffer) -> Input<'a> {
    Input {
        bodies: buffer,
        format: format_of(tile.source(set)),
        count: tile.count(set) as u32,
        is_shared: tile.search.against.is_some(),
    }
}

/// Fills `words` with the bodies from `first` on.
fn encode(frame: &Frame, (tile, set): (&Tile, usize), first: usize, words: &mut [u32]) -> Loss {
    let (bodies, mut loss) = (tile.source(set), Loss::default());
    let format = format_of(bodies);
    let records = (first..).zip(words.chunks_exact_mut(format.stride as usize));
    with_slice!(bodies.slice, slice => for (place, record) in records {
        let index = tile.index(set, place);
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
