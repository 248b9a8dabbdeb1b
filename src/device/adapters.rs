//! The adapters on this machine, described without wgpu's types.

/// A GPU, or a driver that imitates one, as seen through one graphics API.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// The name that the driver gives it.
    pub name: String,
    /// The graphics API, as `WGPU_BACKEND` spells it.
    pub api: String,
    /// The driver and its version.
    pub driver: String,
    /// Whether it runs on the CPU.
    pub is_software: bool,
    /// Whether it runs compute shaders, as the GPU back end needs.
    pub has_compute: bool,
    /// Whether it can time each stage itself.
    pub has_timestamps: bool,
    /// The size of its largest buffer.
    pub max_buffer_bytes: u64,
    /// The most of a buffer that a shader can see at once.
    pub max_binding_bytes: u64,
}

/// Lists the adapters of the APIs that wgpu's environment variables allow. In a browser, that is the
/// one that [`request_adapter`] has opened, if any.
pub fn adapters() -> Vec<Adapter> {
    #[cfg(target_arch = "wasm32")]
    let found = Vec::from_iter(super::browser::opened().map(|opened| opened.adapter.clone()));
    #[cfg(not(target_arch = "wasm32"))]
    let found =
        pollster::block_on(super::gpu::instance().enumerate_adapters(wgpu::Backends::all()));
    found.iter().map(describe).collect()
}

/// The adapter that [`Backend::Gpu`](crate::Backend::Gpu) uses.
///
/// In a browser there is none until this has been awaited. It opens the device that every finder,
/// simulation and renderer then shares, and a later call replaces a device that was lost. Elsewhere
/// nothing depends on it.
///
/// # Errors
/// [`Error::NoAdapter`](crate::Error::NoAdapter) if there is none.
pub async fn request_adapter() -> crate::Result<Adapter> {
    #[cfg(target_arch = "wasm32")]
    return Ok(describe(&super::browser::request().await?.adapter));
    #[cfg(not(target_arch = "wasm32"))]
    Ok(describe(&super::native::usual_adapter(true)?))
}

fn describe(adapter: &wgpu::Adapter) -> Adapter {
    let info = adapter.get_info();
    let limits = adapter.limits();
    let abilities = adapter.get_downlevel_capabilities().flags;
    Adapter {
        api: info.backend.to_string(),
        driver: format!("{} {}", info.driver, info.driver_info)
            .trim()
            .to_owned(),
        name: super::gpu::name_of(&info),
        is_software: info.device_type == wgpu::DeviceType::Cpu,
        has_compute: abilities.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS),
        has_timestamps: adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY),
        max_buffer_bytes: limits.max_buffer_size,
        max_binding_bytes: limits.max_storage_buffer_binding_size,
    }
}
