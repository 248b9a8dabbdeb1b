//! A search from the host to the host. For each tile: upload, index, search until all pairs fit, download.

use std::ops::Range;

use super::Caps;
use super::blur::is_blurred;
use super::buffer::{Buffer, bytes_of};
use super::device::{Gpu, failure};
use super::download::Download;
use super::frame::{Frame, Loss};
use super::index::Index;
use super::layout::{CUT_SHORT, MAX_FOUND, SATURATED, Space, TOO_MANY, Tally};
use super::pairs::{PAIR_BYTES, Query, Searcher};
use super::recorder::{Recorder, Timer};
use super::upload::{Upload, format_of, input_of};
use crate::search::{Search, Sink, Stopwatch, Tile};
use crate::{Error, Result};

/// The stage that holds all time on the device that timestamps do not account for.
const WAITING: &str = "submit";

/// The buffers that a finder keeps between searches.
pub struct Session {
    upload: Upload,
    indices: [Index; 2],
    searcher: Searcher,
    /// It holds the first set's bodies until they are indexed.
    pairs: Buffer,
    pub second_bodies: Buffer,
    kept: Option<Kept>,
    tally: Buffer,
    download: Download,
    timer: Option<Timer>,
    max_bodies: usize,
    /// Past this many pairs, a search goes in windows.
    max_capacity: u32,
}

/// The static set that `second_bodies` and the second index hold.
#[derive(Clone, Copy)]
struct Kept {
    identity: u64,
    frame: Frame,
    loss: Loss,
    /// What the index was built in.
    space: Space,
}

impl Kept {
    /// The moving set decides which periodic axes count as open, and adds to the slack.
    fn is_indexed_for(&self, space: &Space) -> bool {
        self.space.period == space.period && self.space.slack >= space.slack
    }
}

impl Session {
    pub fn new(gpu: &Gpu, caps: Caps) -> Self {
        Self {
            upload: Upload::default(),
            indices: [(); 2].map(|()| Index::new(gpu)),
            second_bodies: Buffer::storage(gpu, "second set"),
            kept: None,
            searcher: Searcher::new(gpu),
            pairs: Buffer::storage(gpu, "pairs"),
            tally: Buffer::readback(gpu, "tally readback", size_of::<Tally>() as u64),
            download: Download::new(gpu),
            timer: Timer::new(gpu),
            max_bodies: caps.bodies,
            max_capacity: caps.pairs.min((gpu.max_binding() / PAIR_BYTES) as u32),
        }
    }

    /// Whether the second set is on the device already, and so has been validated.
    pub fn holds_second_set(&self, search: &Search) -> bool {
        self.kept_for(search).is_some()
    }

    fn kept_for(&self, search: &Search) -> Option<Kept> {
        let identity = search.against?.identity?;
        let serves = |kept: &Kept| kept.identity == identity && kept.frame.serves(search.settings);
        self.kept.filter(serves)
    }

    /// Divides the search until each tile fits the device, and is sharp in a frame of its own.
    pub fn find(
        &mut self,
        gpu: &Gpu,
        search: &Search,
        sink: &Sink,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        let whole = Tile::whole(*search);
        if let Some(kept) = self.kept_for(search)
            && self.fits(gpu, &whole)
            && !is_blurred(&whole, &kept.frame)
        {
            let built = self.build(gpu, &whole, &kept.frame, Some(kept))?;
            return self.find_in(gpu, (&whole, built), sink, watch);
        }
        let mut tiles = vec![whole];
        while let Some(tile) = tiles.pop() {
            let frame = Frame::choose(&tile)?;
            let parts = if self.fits(gpu, &tile) {
                is_blurred(&tile, &frame).then(|| tile.halves()).flatten()
            } else {
                let too_small = || failure("its buffers are too small; use the cpu back end");
                Some(
                    tile.halves()
                        .or_else(|| tile.thirds())
                        .ok_or_else(too_small)?,
                )
            };
            if let Some(parts) = parts {
                tiles.extend(parts);
                watch.lap("tiles");
            } else {
                let built = self.build(gpu, &tile, &frame, None)?;
                self.find_in(gpu, (&tile, built), sink, watch)?;
            }
        }
        Ok(())
    }

    fn fits(&self, gpu: &Gpu, tile: &Tile) -> bool {
        tile.sets().all(|set| {
            let (format, count) = (format_of(tile.source(set)), tile.count(set));
            count <= self.max_bodies && format.check_fits(gpu, count).is_ok()
        })
    }

    fn find_in(
        &mut self,
        gpu: &Gpu,
        (tile, (space, build)): (&Tile, (Space, wgpu::CommandEncoder)),
        sink: &Sink,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        watch.lap("upload");
        let (search, mut build) = (&tile.search, Some(build));
        let slots = tile.sets().map(|set| tile.count(set)).fold(0, usize::max) as u32;
        let held = self.pairs.raw.size() / PAIR_BYTES;
        let capacity = held.max(slots.into()).min(self.max_capacity.into());
        self.pairs.resize(gpu, capacity * PAIR_BYTES);
        // The device also counts pairs that other tiles have given, so only the sink can add up.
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
            }
            // Coincident points are all close calls, which the device cannot count as pairs.
            let is_swamped = tally.flags & SATURATED != 0 && window == (0..slots);
            if tally.flags & TOO_MANY != 0 || (is_swamped && tile.coincident_pairs() > limit) {
                return Err(Error::TooManyPairs { limit });
            } else if tally.flags == 0 && tally.found <= self.capacity() {
                room -= self
                    .download
                    .settle(gpu, (&self.pairs, tally.found), tile, sink)?;
                watch.lap("download");
            } else {
                windows.extend(self.make_room(gpu, window, &tally));
            }
        }
        Ok(())
    }

    /// Uploads a tile and records its indices, but for what is `kept` of them.
    fn build(
        &mut self,
        gpu: &Gpu,
        tile: &Tile,
        frame: &Frame,
        kept: Option<Kept>,
    ) -> Result<(Space, wgpu::CommandEncoder)> {
        let first_loss = self.upload.write(gpu, frame, (tile, 0), &mut self.pairs)?;
        let loss = match (kept, tile.search.against) {
            (Some(kept), _) => kept.loss,
            (None, Some(_)) => self
                .upload
                .write(gpu, frame, (tile, 1), &mut self.second_bodies)?,
            (None, None) => Loss::default(),
        };
        let space = frame.space(first_loss.join(loss));
        let mut commands = gpu.device.create_command_encoder(&Default::default());
        let (encoder, timer) = (&mut commands, self.timer.as_mut());
        let recorder = &mut Recorder {
            gpu,
            encoder,
            timer,
        };
        let constants = &Buffer::uniform(gpu, &space);
        self.indices[0].record(recorder, constants, input_of((tile, 0), &self.pairs));
        if let Some(against) = tile.search.against
            && !kept.is_some_and(|kept| kept.is_indexed_for(&space))
        {
            let input = input_of((tile, 1), &self.second_bodies);
            self.indices[1].record(recorder, constants, input);
            // Only a failure of the device stops these commands from running, and it ends `self`.
            let identity = against.identity.filter(|_| tile.is_whole());
            self.kept = identity.map(|identity| Kept {
                identity,
                frame: *frame,
                loss,
                space,
            });
        }
        Ok((space, commands))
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
            first: &self.indices[0],
            second: search.against.map(|_| &self.indices[1]),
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
        let indices: usize = self.indices.iter().map(Index::bytes).sum();
        let transfers = self.upload.bytes() + self.download.bytes();
        indices + transfers + bytes_of(&[&self.pairs, &self.second_bodies])
    }
}
