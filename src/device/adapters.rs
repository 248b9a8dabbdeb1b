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

/// Lists the adapters of the APIs that wgpu's environment variables allow.
pub fn adapters() -> Vec<Adapter> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let apis = descriptor.backends;
    let instance = wgpu::Instance::new(descriptor);
    let found = pollster::block_on(instance.enumerate_adapters(apis));
    found.iter().map(describe).collect()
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
        name: info.name,
        is_software: info.device_type == wgpu::DeviceType::Cpu,
        has_compute: abilities.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS),
        has_timestamps: adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY),
        max_buffer_bytes: limits.max_buffer_size,
        max_binding_bytes: limits.max_storage_buffer_binding_size,
    }
}
