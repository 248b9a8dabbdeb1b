//! The GPU grid. `docs/gpu.md` explains its stages.
//!
//! [`index`] and [`pairs`] only record work on buffers that are already on the device. [`session`]
//! wraps them for bodies and pairs that live on the host.

mod blur;
pub mod buffer;
pub mod device;
mod download;
mod frame;
mod index;
mod kernels;
pub mod layout;
mod pairs;
mod recorder;
mod session;
mod sort;
#[cfg(test)]
pub(crate) mod tests;
mod upload;

pub mod adapters;
pub mod resident;
pub mod soft;

use crate::search::{Search, Sink, Stopwatch};
use crate::{Error, Result};
use device::Gpu;
use session::Session;

/// How large buffers may grow, besides the adapter's own limits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caps {
    pub binding_bytes: u64,
    /// Sets with more bodies than this go in tiles.
    pub bodies: usize,
    /// Searches that find more pairs than this run in windows.
    pub pairs: u32,
}

impl Default for Caps {
    fn default() -> Self {
        Self {
            binding_bytes: u64::MAX,
            bodies: usize::MAX,
            pairs: 1 << 26,
        }
    }
}

pub(crate) struct GpuGrid {
    gpu: Gpu,
    caps: Caps,
    session: Option<Session>,
    /// Set by a failure, after which the device and its buffers cannot be trusted.
    must_reopen: bool,
    allow_software: bool,
}

impl GpuGrid {
    /// Opens the adapter that wgpu's environment variables choose.
    pub fn new(allow_software: bool) -> Result<Self> {
        Self::with_caps(allow_software, Caps::default())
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

    pub fn find(&mut self, search: &Search, sink: &Sink, watch: &mut Stopwatch) -> Result<()> {
        let is_kept = |session: &Session| session.holds_second_set(search);
        let against = search
            .against
            .filter(|_| !self.session.as_ref().is_some_and(is_kept));
        Search { against, ..*search }.validate_bodies()?;
        watch.lap("validate");
        if self.must_reopen {
            *self = Self::with_caps(self.allow_software, self.caps)?;
        }
        let gpu = &self.gpu;
        let result = gpu.guarded(|| {
            let new = || Session::new(gpu, self.caps);
            let session = self.session.get_or_insert_with(new);
            session.find(gpu, search, sink, watch)
        });
        if matches!(result, Err(Error::Gpu { .. })) {
            (self.session, self.must_reopen) = (None, true);
        }
        result
    }

    /// Bytes held on the device and the host.
    pub fn bytes(&self) -> usize {
        self.session.as_ref().map_or(0, Session::bytes)
    }
}
