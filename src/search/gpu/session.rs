//! A search whose bodies and pairs are in host memory. For each tile, it uploads the bodies,
//! indexes them, searches (again if the pairs did not fit), and downloads the pairs.

use std::ops::Range;

use web_time::Instant;

use super::caps::Caps;
use super::download::download;
use super::frame::{Encoded, Frame};
use super::index::Index;
use super::layout::{CUT_SHORT, MAX_FOUND, PAUSED, SATURATED, Space, TOO_MANY, Tally};
use super::pairs::{PAIR_BYTES, Query, Searcher};
use super::precision::is_too_coarse;
use super::row_buffers::RowBuffers;
use super::upload::{Upload, format_of};
use crate::device::buffer::{Buffer, bytes_of};
use crate::device::gpu::{Gpu, failure};
use crate::device::recorder::Recorder;
use crate::device::staging::Staging;
use crate::device::timer::Timer;
use crate::pairs::Sink;
use crate::search::{Search, Tile};
use crate::stopwatch::Stopwatch;
use crate::{Error, Result};

/// The stage that holds all time on the device that timestamps do not account for.
const WAITING: &str = "submit";

/// The buffers that a finder keeps between searches.
pub struct Session {
    pub(super) staging: Staging,
    pub(super) indices: [Index; 2],
    pub(super) searcher: Searcher,
    /// The output. To save memory, the first set's bodies are uploaded to it too, since they are no
    /// longer needed once they are indexed.
    pub(super) pairs: Buffer,
    pub second_bodies: Buffer,
    kept: Option<StaticIndex>,
    pub(super) row_buffers: RowBuffers,
    /// How many pairs `pairs` holds, if they are still those that `find_rows` left for `cull`.
    pub(super) row_pairs: Option<u32>,
    pub(super) tally: Buffer,
    timer: Option<Timer>,
    pub(super) caps: Caps,
    /// The number of bodies in the larger set of the last tile that was tried.
    pub last_tile_bodies: usize,
}

/// The static set that `second_bodies` and the second index hold.
#[derive(Clone, Copy)]
pub(super) struct StaticIndex {
    identity: u64,
    frame: Frame,
    encoded: Encoded,
    /// The shader settings with which the index was built.
    space: Space,
}

impl StaticIndex {
    /// Whether the index suits a search in `space`. That depends on the moving set too: how far it
    /// spreads decides which periodic axes can be treated as open, and wrapping it adds rounding.
    fn is_indexed_for(&self, space: &Space) -> bool {
        self.space.period == space.period && self.space.slack >= space.slack
    }
}

impl Session {
    pub fn new(gpu: &Gpu, caps: Caps) -> Self {
        Self {
            staging: Staging::new(gpu),
            indices: [(); 2].map(|()| Index::new(gpu)),
            second_bodies: Buffer::storage(gpu, "second set"),
            kept: None,
            row_buffers: RowBuffers::new(gpu),
            row_pairs: None,
            searcher: Searcher::new(gpu),
            pairs: Buffer::storage(gpu, "pairs"),
            tally: Buffer::readback(gpu, "tally readback", size_of::<Tally>() as u64),
            timer: Timer::new(gpu),
            caps: Caps {
                pairs: caps.pairs.min((gpu.max_binding() / PAIR_BYTES) as u32),
                ..caps
            },
            last_tile_bodies: 0,
        }
    }

    fn static_index_for(&self, search: &Search) -> Option<StaticIndex> {
        let identity = search.against?.identity?;
        let serves =
            |kept: &StaticIndex| kept.identity == identity && kept.frame.serves(search.settings);
        self.kept.filter(serves)
    }

    /// Divides the search until each tile fits the device, and f32 resolves it in a frame of its own.
    pub async fn find(
        &mut self,
        gpu: &Gpu,
        search: &Search<'_>,
        sink: &Sink<'_>,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        let whole = Tile::whole(*search);
        if let Some(kept) = self.static_index_for(search)
            && self.fits(gpu, &whole)
            && !is_too_coarse(&whole, &kept.frame)
        {
            let built = self
                .build(gpu, &whole, &kept.frame, Some(kept), watch)
                .await?;
            return self.find_in(gpu, &whole, built, sink, watch).await;
        }
        let mut tiles = vec![whole];
        while let Some(tile) = tiles.pop() {
            sink.check_deadline()?;
            let frame = Frame::choose(&tile)?;
            let fits = self.fits(gpu, &tile);
            let mut parts = None;
            if !fits || is_too_coarse(&tile, &frame) {
                // An upload validates its bodies as it goes, but a cut needs valid ones.
                if tile.is_whole() {
                    search.validate_bodies()?;
                }
                parts = tile.halves();
            }
            if !fits && parts.is_none() {
                parts = Some(tile.thirds().ok_or_else(|| self.too_crowded(gpu, &tile))?);
            }
            if let Some(parts) = parts {
                tiles.extend(parts);
                watch.lap("tiles");
            } else {
                let built = self.build(gpu, &tile, &frame, None, watch).await?;
                self.find_in(gpu, &tile, built, sink, watch).await?;
            }
        }
        Ok(())
    }

    /// The most bodies of one of the tile's sets that the device takes.
    fn max_bodies(&self, gpu: &Gpu, tile: &Tile<'_>, set: usize) -> usize {
        format_of(tile.source(set))
            .max_bodies(gpu)
            .min(self.caps.bodies)
    }

    pub(super) fn fits(&self, gpu: &Gpu, tile: &Tile) -> bool {
        (tile.sets()).all(|set| tile.count(set) <= self.max_bodies(gpu, tile, set))
    }

    fn too_crowded(&self, gpu: &Gpu, tile: &Tile) -> Error {
        failure(format!(
            "{} bodies overlap too much to be divided, and {} holds {}; use the cpu back end",
            tile.total(),
            gpu.name,
            self.max_bodies(gpu, tile, 0)
        ))
    }

    /// Uploads a tile and records the building of its indices. If the second set is a static one that
    /// is `kept` from an earlier search, it is not uploaded again.
    pub(super) async fn build(
        &mut self,
        gpu: &Gpu,
        tile: &Tile<'_>,
        frame: &Frame,
        kept: Option<StaticIndex>,
        watch: &mut Stopwatch,
    ) -> Result<Built> {
        self.row_pairs = None;
        self.last_tile_bodies = tile.sets().map(|set| tile.count(set)).fold(0, usize::max);
        let [first, second] = [0, 1].map(|set| Upload { tile, set, frame });
        // Make room for the pairs before the upload. The bodies share their buffer, and growing it
        // later would lose them.
        let room = self.last_tile_bodies.min(self.caps.pairs as usize).max(1);
        self.pairs
            .resize(gpu, first.bytes().max(room as u64 * PAIR_BYTES));
        let first_encoded = first.write(gpu, &mut self.staging, &mut self.pairs).await?;
        let encoded = match (kept, tile.search.against) {
            (Some(kept), _) => kept.encoded,
            (None, Some(_)) => {
                self.kept = None;
                second
                    .write(gpu, &mut self.staging, &mut self.second_bodies)
                    .await?
            }
            (None, None) => Encoded::default(),
        };
        watch.lap("upload");

        let space = frame.space(first_encoded.join(encoded));
        let started = Instant::now();
        let mut encoder = gpu.encoder();
        let mut recorder = Recorder::new(gpu, &mut encoder)
            .with_budget(self.caps.budget)
            .with_timer(self.timer.as_mut());
        self.indices[0].record(&mut recorder, &space, first.input(&self.pairs));
        if let Some(against) = tile.search.against
            && !kept.is_some_and(|kept| kept.is_indexed_for(&space))
        {
            self.indices[1].record(&mut recorder, &space, second.input(&self.second_bodies));
            // The index counts as built before its commands have run. If they fail, the whole session
            // is dropped.
            let identity = against.identity.filter(|_| tile.is_whole());
            self.kept = identity.map(|identity| StaticIndex {
                identity,
                frame: *frame,
                encoded,
                space,
            });
        }
        drop(recorder);
        let capacity = (self.pairs.raw.size() / PAIR_BYTES).min(self.caps.pairs.into());
        self.pairs.resize(gpu, capacity * PAIR_BYTES);
        Ok(Built {
            space,
            unsubmitted: Some((encoder, started)),
        })
    }

    async fn find_in(
        &mut self,
        gpu: &Gpu,
        tile: &Tile<'_>,
        mut built: Built,
        sink: &Sink<'_>,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        let all_slots = 0..self.last_tile_bodies as u32;
        // The device's count includes pairs that belong to other tiles, so it can only enforce the
        // limit within this tile. The sink enforces it over all of them.
        let limit = tile.search.settings.max_pairs;
        let mut room = limit;
        let mut windows = vec![all_slots.clone()];
        while let Some(window) = windows.pop() {
            let part = Part {
                window: window.clone(),
                is_between: tile.search.against.is_some(),
                max_pairs: room,
                separates_close: true,
            };
            let tally = self.search(gpu, &mut built, &part, sink, watch).await?;
            // Coincident points are all close calls, so the device cannot tell that they exceed the
            // limit. If close calls stopped the search, the host counts the exact copies, so as to
            // fail early.
            let is_swamped = tally.flags & SATURATED != 0 && window == all_slots;
            if tally.flags & TOO_MANY != 0 || (is_swamped && tile.coincident_pairs() > limit) {
                return Err(Error::too_many_pairs(limit));
            } else if tally.flags == 0 && found(&tally) <= self.capacity() {
                room -= download(gpu, &mut self.staging, &self.pairs, &tally, tile, sink).await?;
                watch.lap("download");
            } else {
                windows.extend(self.make_room(gpu, window, &tally));
            }
        }
        Ok(())
    }

    /// Runs a search to its end, in as many submissions as the budget asks for.
    pub(super) async fn search(
        &mut self,
        gpu: &Gpu,
        built: &mut Built,
        part: &Part,
        sink: &Sink<'_>,
        watch: &mut Stopwatch,
    ) -> Result<Tally> {
        let mut paused = None;
        loop {
            // Commands that index a static set must run, since the session counts it as built.
            if built.unsubmitted.is_none() {
                sink.check_deadline()?;
            }
            let new = || (gpu.encoder(), Instant::now());
            let (mut encoder, started) = built.unsubmitted.take().unwrap_or_else(new);
            // A search with too many close calls stops, so that its window can be divided. A window of
            // one slot cannot be, so it runs to the end.
            let max_close = match part.window.len() {
                0 | 1 => MAX_FOUND,
                _ => self.caps.pairs.saturating_mul(2),
            };
            let query = Query {
                space: &built.space,
                first: &self.indices[0],
                second: part.is_between.then_some(&self.indices[1]),
                window: part.window.clone(),
                max_certain: part.max_pairs.try_into().unwrap_or(u32::MAX),
                max_close,
                max_tests: Some(self.caps.budget as u32),
                separates_close: part.separates_close,
                output: &self.pairs,
            };
            let mut recorder = Recorder::new(gpu, &mut encoder).with_timer(self.timer.as_mut());
            match &paused {
                None => self.searcher.record(&mut recorder, &query),
                Some(tally) => self.searcher.resume(&mut recorder, &query, tally),
            }
            drop(recorder);
            let mut tally = self.run(gpu, encoder, started, watch).await?;
            #[cfg(test)]
            crate::device::testing::note_search(tally.tests);
            if tally.flags & CUT_SHORT != 0 {
                return Err(failure("the driver cut a loop short; use the cpu back end"));
            }
            if tally.flags != PAUSED {
                tally.flags &= !PAUSED;
                return Ok(tally);
            }
            paused = Some(tally);
        }
    }

    /// Runs `encoder`, whose recording began at `started`, and reads the tally.
    async fn run(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        started: Instant,
        watch: &mut Stopwatch,
    ) -> Result<Tally> {
        let bytes = self.tally.used();
        encoder.copy_buffer_to_buffer(&self.searcher.tally.raw, 0, &self.tally.raw, 0, bytes);
        if let Some(timer) = &self.timer {
            timer.resolve(&mut encoder);
        }
        // Check for errors now, so that a failed run is never read as a tally.
        gpu.guarded_async(gpu.run(encoder)).await?;
        let elapsed = started.elapsed().as_secs_f64();
        watch.lap(WAITING);
        if let Some(timer) = &mut self.timer {
            for stage in timer.take(gpu, elapsed).await? {
                watch.add(stage.name, stage.seconds);
                watch.add(WAITING, -stage.seconds);
            }
        }
        gpu.read(&self.tally.raw, bytes, bytemuck::pod_read_unaligned)
            .await
    }

    /// Grows the pair buffer after `window` overflowed it, and returns the windows to run instead.
    pub(super) fn make_room(
        &mut self,
        gpu: &Gpu,
        window: Range<u32>,
        tally: &Tally,
    ) -> Vec<Range<u32>> {
        let found = found(tally);
        let roomy = found + found / 8;
        if window.len() == 1 {
            // One slot has no more pairs than there are bodies, and those fit a binding.
            self.reserve(gpu, found);
            return vec![window];
        }
        self.reserve(gpu, roomy.min(self.caps.pairs));
        let parts = if tally.flags & SATURATED != 0 {
            16
        } else if found <= self.capacity() {
            1
        } else {
            2 * found.div_ceil(self.capacity())
        };
        let step = (window.len() as u32).div_ceil(parts);
        let starts = window.clone().step_by(step as usize);
        starts
            .map(|start| start..window.end.min(start + step))
            .collect()
    }

    pub(super) fn capacity(&self) -> u32 {
        (self.pairs.used() / PAIR_BYTES) as u32
    }

    fn reserve(&mut self, gpu: &Gpu, pairs: u32) {
        let pairs = pairs.max(self.capacity());
        self.pairs.resize(gpu, u64::from(pairs) * PAIR_BYTES);
    }

    pub fn bytes(&self) -> usize {
        let indices: usize = self.indices.iter().map(Index::bytes).sum();
        let own = bytes_of(&[&self.pairs, &self.second_bodies]);
        own + indices + self.staging.bytes() + self.row_buffers.bytes()
    }
}

/// A tile whose bodies are on the device.
pub(super) struct Built {
    space: Space,
    /// The last commands that index it, and when their recording began. They go with the first search.
    unsubmitted: Option<(wgpu::CommandEncoder, Instant)>,
}

/// One run of the search stages over a tile.
pub(super) struct Part {
    /// The range of slots whose bodies do the searching.
    pub window: Range<u32>,
    pub is_between: bool,
    pub max_pairs: usize,
    pub separates_close: bool,
}

/// The pairs and the close calls, whether or not they fitted.
pub(super) fn found(tally: &Tally) -> u32 {
    tally.certain.saturating_add(tally.close).min(MAX_FOUND)
}
