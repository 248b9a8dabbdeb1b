//! Neighbour lists ("rows") for the impulse solver, which runs on the host. The device builds them
//! and keeps their pairs. For each window of time, it can then pick out the pairs that may meet.

use super::frame::Frame;
use super::kernels::Kernel;
use super::layout::{PairRange, Periods, WORKGROUP};
use super::neighbours::Links;
use super::pairs::PAIR_BYTES;
use super::precision::is_too_coarse;
use super::row_buffers::RowBuffers;
use super::session::{Part, Session, found};
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::recorder::{COST_PER_ITEM, Groups, Recorder};
use crate::device::staging::Staging;
use crate::pairs::{Rows, Sink};
use crate::parallel;
use crate::search::{Search, Tile};
use crate::stopwatch::Stopwatch;
use crate::{Pair, Result};

/// A swept sphere, laid out as `Trace` in `swept.wgsl`.
pub type TraceWords = [u32; 8];

impl Session {
    /// Fills `rows` from a search within one set, with the close calls left in. Returns false if the
    /// search would need tiles or windows, whose pairs only the host can put together.
    pub async fn find_rows(
        &mut self,
        gpu: &Gpu,
        search: &Search<'_>,
        rows: &mut Rows,
        sink: &Sink<'_>,
        watch: &mut Stopwatch,
    ) -> Result<bool> {
        let whole = Tile::whole(*search);
        let frame = Frame::choose(&whole)?;
        if !self.fits(gpu, &whole) || is_too_coarse(&whole, &frame) {
            return Ok(false);
        }
        let bodies = search.bodies.len() as u32;
        let mut built = self.build(gpu, &whole, &frame, None, watch).await?;
        let part = Part {
            window: 0..bodies,
            is_between: false,
            max_pairs: search.settings.max_pairs.min(self.caps.pairs as usize),
            separates_close: false,
        };
        let pairs = loop {
            let tally = self.search(gpu, &mut built, &part, sink, watch).await?;
            if tally.flags != 0 {
                return Ok(false);
            } else if found(&tally) <= self.capacity() {
                break found(&tally);
            }
            self.make_room(gpu, part.window.clone(), &tally);
        };

        let lists = &mut self.row_buffers.lists;
        lists.resize(gpu, bodies, 2 * pairs);
        let links = Links {
            pairs: &self.pairs,
            tally: &self.searcher.tally,
            index: &self.indices[0],
            bodies,
            links_per_pair: 2,
        };
        let mut encoder = gpu.encoder();
        let mut recorder = Recorder::new(gpu, &mut encoder).with_budget(self.caps.budget);
        lists.record(&mut recorder, &links, |_| ());
        drop(recorder);
        gpu.guarded_async(gpu.run(encoder)).await?;
        watch.lap("neighbour rows");

        let staging = &mut self.staging;
        download_into(gpu, staging, &lists.offsets, bodies + 1, &mut rows.starts).await?;
        download_into(gpu, staging, &lists.indices, 2 * pairs, &mut rows.slots).await?;
        watch.lap("download");
        self.row_pairs = Some(pairs);
        Ok(true)
    }

    /// Replaces `candidates` with those pairs of the last rows whose traces may meet. Returns false
    /// if the device does not hold those pairs, or has no room for the traces.
    pub async fn cull(
        &mut self,
        gpu: &Gpu,
        periods: &Periods,
        traces: &[TraceWords],
        candidates: &mut Vec<Pair>,
    ) -> Result<bool> {
        let bytes = size_of_val(traces) as u64;
        let Some(pairs) = self.row_pairs.filter(|_| bytes <= gpu.max_binding()) else {
            return Ok(false);
        };
        self.row_buffers.traces.resize(gpu, bytes);
        (self.staging)
            .upload_slice(gpu, &self.row_buffers.traces, traces)
            .await?;

        // Start with room for one pair a body, which is enough for most windows of time.
        let mut room = pairs.min(traces.len() as u32);
        loop {
            let kept_pairs = &mut self.row_buffers.kept_pairs;
            let bytes = PAIR_BYTES * u64::from(room.max(1));
            kept_pairs.resize(gpu, bytes.max(kept_pairs.used()));
            let kept = self.run_cull(gpu, periods, pairs).await?;
            let kept_pairs = &self.row_buffers.kept_pairs;
            if PAIR_BYTES * u64::from(kept) <= kept_pairs.used() {
                download_into(gpu, &mut self.staging, kept_pairs, kept, candidates).await?;
                return Ok(true);
            }
            room = pairs.min(kept + kept / 8);
        }
    }

    /// Returns how many pairs passed, whether or not they all fitted.
    async fn run_cull(&mut self, gpu: &Gpu, periods: &Periods, pairs: u32) -> Result<u32> {
        let RowBuffers {
            traces,
            kept_pairs,
            kept_count,
            ..
        } = &self.row_buffers;
        let mut encoder = gpu.encoder();
        let mut recorder = Recorder::new(gpu, &mut encoder).with_budget(self.caps.budget);
        recorder.clear(kept_count);
        let periods = &recorder.uniform(periods);
        let per_dispatch = (self.caps.budget / COST_PER_ITEM) as u32;
        for first in (0..pairs).step_by(per_dispatch as usize) {
            let end = pairs.min(first + per_dispatch);
            let range = &recorder.uniform(&PairRange { first, end });
            let buffers = [periods, range, traces, &self.pairs, kept_count, kept_pairs];
            let groups = Groups::over(end - first, WORKGROUP);
            recorder.run(Kernel::Swept, &buffers, groups);
        }
        drop(recorder);
        encoder.copy_buffer_to_buffer(&kept_count.raw, 0, &self.tally.raw, 0, 4);
        gpu.guarded_async(gpu.run(encoder)).await?;
        gpu.read(&self.tally.raw, 4, bytemuck::pod_read_unaligned)
            .await
    }
}

/// Replaces `target` with the first `count` records of `source`.
async fn download_into<T: bytemuck::Pod + Send + Sync>(
    gpu: &Gpu,
    staging: &mut Staging,
    source: &Buffer,
    count: u32,
    target: &mut Vec<T>,
) -> Result<()> {
    target.clear();
    target.reserve(count as usize);
    staging
        .download(gpu, source, 0..count as usize, |chunk: &[T]| {
            parallel::append(target, chunk);
            Ok(())
        })
        .await
}
