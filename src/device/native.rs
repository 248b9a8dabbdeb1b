//! Chooses and opens an adapter, outside a browser.

use std::sync::OnceLock;

use super::gpu::{Gpu, instance};
use crate::{Error, Result};

impl Gpu {
    /// Opens the adapter that wgpu's environment variables choose, as [`of`](Self::of) does.
    pub fn open(allow_software: bool, max_binding: u64) -> Result<Self> {
        pollster::block_on(Self::of(&usual_adapter(allow_software)?, max_binding))
    }
}

pub fn usual_adapter(allow_software: bool) -> Result<wgpu::Adapter> {
    choose_adapter(&instance(), None, allow_software).map_err(|reason| Error::NoAdapter { reason })
}

pub fn choose_adapter(
    instance: &wgpu::Instance,
    compatible_surface: Option<&wgpu::Surface>,
    allow_software: bool,
) -> Result<wgpu::Adapter, String> {
    // wgpu's own helper for this variable panics when nothing matches.
    let adapter = if let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") {
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let name = |adapter: &wgpu::Adapter| adapter.get_info().name.to_lowercase();
        let mut adapters = adapters.into_iter();
        let found = adapters.find(|adapter| name(adapter).contains(&wanted.to_lowercase()));
        found.ok_or_else(|| format!("none matches WGPU_ADAPTER_NAME={wanted}"))?
    } else {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface,
            ..Default::default()
        };
        let request = instance.request_adapter(&options);
        let best = pollster::block_on(request).map_err(|error| error.to_string())?;
        PLACE_ON_MACHINE
            .get()
            .and_then(|&place| sibling(instance, &best, place))
            .unwrap_or(best)
    };
    let info = adapter.get_info();
    let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::INDIRECT_EXECUTION;
    if !adapter.get_downlevel_capabilities().flags.contains(needed) {
        return Err(format!("{} has no compute shaders", info.name));
    }
    if info.device_type == wgpu::DeviceType::Cpu && !allow_software {
        return Err(format!("{} runs in software", info.name));
    }
    Ok(adapter)
}

/// This process's number among the ranks that share its machine.
static PLACE_ON_MACHINE: OnceLock<usize> = OnceLock::new();

#[cfg(feature = "mpi")]
pub fn set_place_on_machine(place: usize) {
    _ = PLACE_ON_MACHINE.set(place);
}

/// The adapters of the same API and kind as `best` are handed to the ranks in turn.
fn sibling(instance: &wgpu::Instance, best: &wgpu::Adapter, place: usize) -> Option<wgpu::Adapter> {
    let info = best.get_info();
    let mut alike = pollster::block_on(instance.enumerate_adapters(info.backend.into()));
    alike.retain(|adapter| adapter.get_info().device_type == info.device_type);
    alike.get(place.checked_rem(alike.len())?).cloned()
}
