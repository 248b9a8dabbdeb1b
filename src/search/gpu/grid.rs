//! The GPU grid as the finder sees it: a device, its buffers, and what to do when either fails.

use super::caps::Caps;
use super::kernels::{Kernel, Variant};
use super::layout::Periods;
use super::rows::TraceWords;
use super::session::Session;
use crate::device::gpu::{Gpu, failure};
use crate::pairs::Rows;
use crate::pairs::Sink;
use crate::search::{Search, Tile};
use crate::stopwatch::Stopwatch;
use crate::{Error, Pair, Result};

/// If the device has no memory for a tile of at most this many bodies, the search fails.
const LEAST_TILE: usize = 1 << 14;

pub(crate) struct GpuGrid {
    pub(super) gpu: Gpu,
    pub(super) caps: Caps,
    pub(super) session: Option<Session>,
    /// Set by a failure, after which the device and its buffers cannot be trusted.
    must_reopen: bool,
    allow_software: bool,
}

impl GpuGrid {
    /// Opens the adapter that wgpu's environment variables choose.
    pub fn new(allow_software: bool) -> Result<Self> {
        let grid = Self::with_caps(allow_software, Caps::default())?;
        // Compiling the usual kernels is part of opening, and not of the first search's time.
        let gpu = &grid.gpu;
        gpu.guarded(|| {
            let variant = Variant {
                for_host: true,
                software: gpu.is_software,
                ..Variant::default()
            };
            let searching = [Kernel::Pairs(variant), Kernel::Heavy(variant)];
            for kernel in Kernel::INDEXING.into_iter().chain(searching) {
                gpu.pipelines.get(&gpu.device, &kernel);
            }
            Ok(())
        })?;
        Ok(grid)
    }

    pub fn with_caps(allow_software: bool, caps: Caps) -> Result<Self> {
        Ok(Self {
            gpu: Gpu::open(allow_software, caps.binding_bytes)?,
            caps,
            session: None,
            must_reopen: false,
            allow_software,
        })
    }

    pub fn adapter_name(&self) -> &str {
        &self.gpu.name
    }

    pub async fn find(
        &mut self,
        search: &Search<'_>,
        sink: &Sink<'_>,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        let first_caps = self.caps;
        loop {
            let refusals = self.gpu.refusals();
            let mut tile_bodies = 0;
            let result = self
                .in_session(watch, async |session, gpu, watch| {
                    let result = session.find(gpu, search, sink, watch).await;
                    tile_bodies = session.last_tile_bodies;
                    result
                })
                .await;
            let is_out_of_memory = self.gpu.refusals() > refusals && !self.must_reopen;
            match result {
                Err(Error::Gpu { reason }) if is_out_of_memory && tile_bodies <= LEAST_TILE => {
                    self.caps = first_caps;
                    return Err(failure(format!(
                        "{reason}, even for a tile of {tile_bodies} of the {} bodies; use the cpu \
                         back end",
                        Tile::whole(*search).total()
                    )));
                }
                Err(_) if is_out_of_memory => {
                    // Later searches keep the lower cap, since larger tiles would only fail again.
                    self.caps.bodies = tile_bodies / 2;
                    self.caps.pairs = self.caps.pairs.min(tile_bodies as u32);
                    sink.clear();
                }
                result => return result,
            }
        }
    }

    /// See [`Session::find_rows`].
    pub async fn find_rows(
        &mut self,
        search: &Search<'_>,
        rows: &mut Rows,
        sink: &Sink<'_>,
        watch: &mut Stopwatch,
    ) -> Result<bool> {
        self.if_memory_allows(watch, async |session, gpu, watch| {
            session.find_rows(gpu, search, rows, sink, watch).await
        })
        .await
    }

    /// See [`Session::cull`].
    pub async fn cull(
        &mut self,
        periods: &Periods,
        traces: &[TraceWords],
        candidates: &mut Vec<Pair>,
        watch: &mut Stopwatch,
    ) -> Result<bool> {
        self.if_memory_allows(watch, async |session, gpu, _| {
            session.cull(gpu, periods, traces, candidates).await
        })
        .await
    }

    /// Runs work that the host can also do. Returns false if the device has no memory for it.
    async fn if_memory_allows(
        &mut self,
        watch: &mut Stopwatch,
        work: impl AsyncFnOnce(&mut Session, &Gpu, &mut Stopwatch) -> Result<bool>,
    ) -> Result<bool> {
        match self.in_session(watch, work).await {
            Err(Error::Gpu { .. }) if !self.must_reopen => Ok(false),
            result => result,
        }
    }

    /// Runs `work` with the device and its buffers, and drops whatever a failure leaves in doubt.
    async fn in_session<T>(
        &mut self,
        watch: &mut Stopwatch,
        work: impl AsyncFnOnce(&mut Session, &Gpu, &mut Stopwatch) -> Result<T>,
    ) -> Result<T> {
        if self.must_reopen {
            *self = Self::with_caps(self.allow_software, self.caps)?;
        }
        let gpu = &self.gpu;
        let waited = gpu.waited();
        let refusals = gpu.refusals();
        gpu.cache.begin_search();
        // If the caller drops this future, the session goes with it, since its buffers may be mapped.
        let mut session = self.session.take();
        let result = gpu
            .guarded_async(async {
                let new = || Session::new(gpu, self.caps);
                work(session.get_or_insert_with(new), gpu, watch).await
            })
            .await;
        if matches!(result, Err(Error::Gpu { .. })) {
            drop(session);
            // A device that has only refused an allocation is sound. Waiting frees its buffers.
            self.must_reopen =
                gpu.refusals() == refusals || gpu.wait(None).await.is_err() || gpu.is_lost();
        } else {
            self.session = session;
        }
        watch.device_seconds += (gpu.waited() - waited).as_secs_f64();
        result
    }

    /// Bytes held on the device and the host.
    pub fn bytes(&self) -> usize {
        self.session.as_ref().map_or(0, Session::bytes)
    }
}
