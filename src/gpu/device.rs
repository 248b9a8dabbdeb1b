//! Opening a device, and turning its failures into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};

use super::kernels::Pipelines;
use crate::{Error, Result};

/// A device, with the pipelines compiled for it.
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
    pub name: String,
    lost: Arc<OnceLock<String>>,
}

pub fn failure(reason: impl ToString) -> Error {
    let reason = reason.to_string();
    Error::Gpu { reason }
}

impl Gpu {
    /// Opens the adapter that wgpu's environment variables choose, with WebGPU's default limits
    /// but buffers as large as it allows, up to `max_binding` bytes.
    pub fn open(allow_software: bool, max_binding: u64) -> Result<Self> {
        let adapter = choose_adapter(&instance(), None, allow_software);
        Self::of(
            &adapter.map_err(|reason| Error::NoAdapter { reason })?,
            max_binding,
        )
    }

    /// Opens a device of this adapter, with the same limits.
    pub fn of(adapter: &wgpu::Adapter, max_binding: u64) -> Result<Self> {
        let offered = adapter.limits();
        let max_binding = max_binding.min(offered.max_storage_buffer_binding_size);
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("cellide"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits {
                max_storage_buffer_binding_size: max_binding.min(offered.max_buffer_size),
                max_buffer_size: offered.max_buffer_size,
                ..wgpu::Limits::default().or_worse_values_from(&offered)
            },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let request = adapter.request_device(&descriptor);
        let (device, queue) = pollster::block_on(request).map_err(failure)?;
        let gpu = Self::on(device, queue);
        let notice = Arc::clone(&gpu.lost);
        gpu.device.set_device_lost_callback(move |reason, message| {
            notice.get_or_init(|| format!("the device was lost ({reason:?}) {message}"));
        });
        Ok(gpu)
    }

    /// Uses a device as it is, and leaves its callbacks to its owner.
    pub fn on(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            name: device.adapter_info().name,
            device,
            queue,
            pipelines: Pipelines::default(),
            lost: Arc::default(),
        }
    }

    /// The bytes that one storage binding holds.
    pub fn max_binding(&self) -> u64 {
        let limit = self.device.limits().max_storage_buffer_binding_size;
        limit.min(u32::MAX.into())
    }

    /// Runs `work`, and reports any error that wgpu raised meanwhile in place of its result.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let result = work();
        let mut cause = None;
        // Running out of memory comes first, since invalid buffers follow from it.
        for scope in scopes.into_iter().rev() {
            let error = pollster::block_on(scope.pop());
            cause = cause.or(error.map(|error| error.to_string()));
        }
        match self.lost.get().cloned().or(cause) {
            Some(reason) => Err(failure(reason.trim_end())),
            None => result,
        }
    }

    /// Submits `encoder`, and blocks until the device has run it.
    pub fn run(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.queue.submit([encoder.finish()]);
        self.wait()
    }

    /// Lends `visit` the first `bytes` of a mappable buffer.
    pub fn read<T>(
        &self,
        buffer: &wgpu::Buffer,
        bytes: u64,
        visit: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let (sender, receiver) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, ..bytes, move |result| {
            // Nobody listens if the wait has failed.
            sender.send(result).ok();
        });
        self.wait()?;
        receiver.try_recv().map_err(failure)?.map_err(failure)?;
        let visited = buffer.get_mapped_range(..bytes).map(|view| visit(&view));
        buffer.unmap();
        visited.map_err(failure)
    }

    /// Blocks until the device has run all that was submitted.
    pub fn wait(&self) -> Result<()> {
        // wgpu panics if the driver reports a lost device or no memory during the wait.
        let poll = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        let status = catch_unwind(poll).map_err(|_| failure("the device failed while it ran"))?;
        status.map(drop).map_err(failure)
    }
}

pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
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
        pollster::block_on(request).map_err(|error| error.to_string())?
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
