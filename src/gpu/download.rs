//! Brings pairs back from the device, and settles the close calls among them.

use rayon::prelude::*;

use super::buffer::{Buffer, bytes_of};
use super::device::Gpu;
use super::layout::CLOSE_CALL;
use super::pairs::PAIR_BYTES;
use crate::search::{Sink, Tile};
use crate::{Pair, Result};

/// Pairs come down this many at a time, which bounds the staging memory.
const BATCH: u64 = 1 << 21;
const PAIRS_PER_TASK: usize = 1 << 13;

pub struct Download {
    staging: Buffer,
}

impl Download {
    pub fn new(gpu: &Gpu) -> Self {
        let staging = Buffer::readback(gpu, "pairs readback", 0);
        Self { staging }
    }

    /// Gives `sink` the tile's true pairs among the first `count` of `pairs`. Returns how many.
    pub fn settle(
        &mut self,
        gpu: &Gpu,
        (pairs, count): (&Buffer, u32),
        tile: &Tile,
        sink: &Sink,
    ) -> Result<usize> {
        let mut kept = 0;
        for first in (0..u64::from(count)).step_by(BATCH as usize) {
            let bytes = BATCH.min(u64::from(count) - first) * PAIR_BYTES;
            self.staging.resize(gpu, bytes);
            let staging = &self.staging.raw;
            // Guarded by itself, so that a failed copy is never read as pairs.
            gpu.guarded(|| {
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                encoder.copy_buffer_to_buffer(&pairs.raw, first * PAIR_BYTES, staging, 0, bytes);
                gpu.run(encoder)
            })?;
            kept += gpu.read(staging, bytes, |bytes| {
                settle_batch(bytemuck::cast_slice(bytes), tile, sink)
            })??;
        }
        Ok(kept)
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&[&self.staging])
    }
}

fn settle_batch(marked: &[Pair], tile: &Tile, sink: &Sink) -> Result<usize> {
    let tasks = marked.par_chunks(PAIRS_PER_TASK);
    let counts = tasks.map_init(Vec::new, |kept, task| {
        kept.clear();
        kept.extend(task.iter().filter_map(|found| {
            let pair = tile.pair(found.i & !CLOSE_CALL, found.j)?;
            (found.i & CLOSE_CALL == 0 || tile.search.is_pair(pair.i, pair.j)).then_some(pair)
        }));
        sink.push(kept).map(|()| kept.len())
    });
    counts.sum()
}
