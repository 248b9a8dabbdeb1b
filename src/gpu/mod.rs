//! The GPU grid.

pub mod adapters;

use crate::search::{Search, Sink, Stopwatch};
use crate::{Error, Result};

pub(crate) struct GpuGrid {}

impl GpuGrid {
    /// Opens the adapter that wgpu's environment variables choose.
    pub fn new(allow_software: bool) -> Result<Self> {
        let reason = format!("no shaders yet, software allowed: {allow_software}");
        Err(Error::NoAdapter { reason })
    }

    pub fn adapter_name(&self) -> &str {
        ""
    }

    pub fn find(&mut self, _: &Search, _: &Sink, _: &mut Stopwatch) -> Result<()> {
        Ok(())
    }

    /// Bytes held on the device and the host.
    pub fn bytes(&self) -> usize {
        0
    }
}
