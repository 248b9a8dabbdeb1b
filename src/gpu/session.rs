//! A search from the host to the host: upload, index, search until all pairs fit, download.

use std::ops::Range;

use super::buffer::{Buffer, bytes_of};
use super::device::{Gpu, failure};
use super::download::Download;
use super::frame::{Frame, Loss};
use super::index::Index;
use super::layout::{CUT_SHORT, MAX_FOUND, SATURATED, Space, TOO_MANY, Tally};
use super::pairs::{PAIR_BYTES, Query, Searcher};
use super::recorder::{Recorder, Timer};
use super::upload::Upload;
use crate::search::{Search, Sink, Stopwatch};
use crate::{Error, Result};

/// The stage that holds all time on the device that timestamps do not account for.
const WAITING: &str = "submit";

/// The buffers that a finder keeps between searches.
pub struct Session {
    sets: [(Upload, Index); 2],
    searcher: Searcher,
    pairs: Buffer,
    tally: Buffer,
    download: Download,
    timer: Option<Timer>,
    /// Past this many pairs, a search goes in windows.
    max_capacity: u32,
}

impl Session {
    pub fn new(gpu: &Gpu, max_capacity: u32) -> Self {
        Self {
            sets: [(); 2].map(|()| (Upload::new(gpu), Index::new(gpu))),
            searcher: Searcher::new(gpu),
            pairs: Buffer::storage(gpu, "pairs"),
            tally: Buffer::readback(gpu, "tally readback", size_of::<Tally>() as u64),
            download: Download::new(gpu),
            timer: Timer::new(gpu),
            max_capacity: max_capacity.min((gpu.max_binding() / PAIR_BYTES) as u32),
        }
    }

    pub fn find(
        &mut self,
        gpu: &Gpu,
        search: &Search,
        sink: &Sink,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        let space = self.upload(gpu, search)?;
        watch.lap("upload");
        let mut build = Some(self.record_indices(gpu, search, &space));
        let slots = search.bodies.len().max(search.second().len()) as u32;
        self.reserve(gpu, slots.clamp(1, self.max_capacity));
        let limit = search.settings.max_pairs;
        let mut room = limit;
        let mut windows = Vec::new();
        windows.push(0..slots);
        while let Some(window) = windows.pop() {
            let new = || gpu.device.create_command_encoder(&Default::default());
            let mut encoder = build.take().unwrap_or_else(new);
            self.record_search(gpu, &mut encoder, (search, &space), window.clone(), room);
            let tally = self.run(gpu, encoder, watch)?;
            if tally.flags & CUT_SHORT != 0 {
                return Err(failure("the driver cut a loop short; use the cpu back end"));
            } else if tally.flags & TOO_MANY != 0 {
                return Err(Error::TooManyPairs { limit });
            } else if tally.flags == 0 && tally.found <= self.capacity() {
                room -= self
                    .download
                    .settle(gpu, (&self.pairs, tally.found), search, sink)?;
                watch.lap("download");
            } else {
                windows.extend(self.make_room(gpu, window, &tally));
            }
        }
        Ok(())
    }

    fn upload(&mut self, gpu: &Gpu, search: &Search) -> Result<Space> {
        let frame = Frame::choose(search)?;
        let mut loss = Loss::default();
        for ((upload, _), bodies) in self.sets.iter_mut().zip(sets_of(search)) {
            loss = loss.join(upload.write(gpu, &frame, bodies)?);
        }
        Ok(frame.space(loss))
    }

    fn record_indices(
        &mut self,
        gpu: &Gpu,
        search: &Search,
        space: &Space,
    ) -> wgpu::CommandEncoder {
        let mut commands = gpu.device.create_command_encoder(&Default::default());
        let (encoder, timer) = (&mut commands, self.timer.as_mut());
        let mut recorder = Recorder {
            gpu,
            encoder,
            timer,
        };
        let space = Buffer::uniform(gpu, space);
        for ((upload, index), bodies) in self.sets.iter_mut().zip(sets_of(search)) {
            let input = upload.input(bodies, search.against.is_some());
            index.record(&mut recorder, &space, input);
        }
        commands
    }

    fn record_search(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (search, space): (&Search, &Space),
        window: Range<u32>,
        room: usize,
    ) {
        // Counting close calls is only of use in sizing windows, and one slot cannot be divided.
        let max_close = match window.len() {
            0 | 1 => MAX_FOUND,
            _ => self.max_capacity.saturating_mul(2),
        };
        let query = Query {
            space,
            first: &self.sets[0].1,
            second: search.against.map(|_| &self.sets[1].1),
            window,
            max_certain: room.try_into().unwrap_or(u32::MAX),
            max_close,
        };
        let timer = self.timer.as_mut();
        let mut recorder = Recorder {
            gpu,
            encoder,
            timer,
        };
        self.searcher.record(&mut recorder, &query, &self.pairs);
    }

    fn run(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        watch: &mut Stopwatch,
    ) -> Result<Tally> {
        let (tally, bytes) = (&self.tally.raw, self.tally.used());
        encoder.copy_buffer_to_buffer(&self.searcher.tally.raw, 0, tally, 0, bytes);
        if let Some(timer) = &self.timer {
            timer.resolve(&mut encoder);
        }
        // Guarded by itself, so that a failed run is never read as a tally.
        gpu.guarded(|| gpu.run(encoder))?;
        watch.lap(WAITING);
        if let Some(timer) = &mut self.timer {
            for (stage, seconds) in timer.take(gpu)? {
                watch.add(stage, seconds);
                watch.add(WAITING, -seconds);
            }
        }
        gpu.read(tally, bytes, bytemuck::pod_read_unaligned)
    }

    /// Grows the pair buffer after `window` overflowed it, and returns the windows to run instead.
    fn make_room(&mut self, gpu: &Gpu, window: Range<u32>, tally: &Tally) -> Vec<Range<u32>> {
        let found = tally.found.min(MAX_FOUND);
        let roomy = found + found / 8;
        if window.len() == 1 {
            // One slot has no more pairs than there are bodies, and those fit a binding.
            self.reserve(gpu, found);
            return vec![window];
        }
        self.reserve(gpu, roomy.min(self.max_capacity));
        let parts = if tally.flags & SATURATED != 0 {
            16
        } else if found <= self.capacity() {
            1
        } else {
            2 * found.div_ceil(self.capacity())
        };
        let (step, end) = ((window.len() as u32).div_ceil(parts), window.end);
        let starts = window.step_by(step as usize);
        starts.map(|start| start..end.min(start + step)).collect()
    }

    fn capacity(&self) -> u32 {
        (self.pairs.used() / PAIR_BYTES) as u32
    }

    fn reserve(&mut self, gpu: &Gpu, pairs: u32) {
        let pairs = pairs.max(self.capacity());
        self.pairs.resize(gpu, u64::from(pairs) * PAIR_BYTES);
    }

    pub fn bytes(&self) -> usize {
        let sets = self.sets.iter();
        let sets: usize = sets
            .map(|(upload, index)| upload.bytes() + index.bytes())
            .sum();
        sets + bytes_of(&[&self.pairs]) + self.download.bytes()
    }
}

fn sets_of<'a>(search: &Search<'a>) -> impl Iterator<Item = crate::Bodies<'a>> {
    [Some(search.bodies), search.against].into_iter().flatten()
}
