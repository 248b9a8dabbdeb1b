//! A device. `guard` turns its failures into errors, and `wait` waits for it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::cache::Cache;
use super::guard::Verdict;
use super::pipelines::Pipelines;
use super::wait::{IS_BROWSER, blocking, is_blocking};
use crate::{Error, Result};

/// A device, with the pipelines compiled for it.
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
    pub cache: Cache,
    pub name: String,
    pub is_software: bool,
    pub(super) lost: Arc<OnceLock<String>>,
    /// Held while the device is polled.
    pub(super) polling: Arc<Mutex<()>>,
    /// The verdicts that a browser has yet to give.
    pub(super) verdicts: Mutex<Vec<Verdict>>,
    pub(super) waited_nanoseconds: AtomicU64,
    /// How many allocations the device has refused, and the size of the last.
    pub(super) refusals: AtomicU64,
    pub(super) refused_bytes: AtomicU64,
}

pub fn failure(reason: impl ToString) -> Error {
    let reason = reason.to_string();
    Error::Gpu { reason }
}

impl Gpu {
    /// Opens a device of this adapter, with WebGPU's default limits but buffers as large as it
    /// allows, up to `max_binding` bytes.
    pub async fn of(adapter: &wgpu::Adapter, max_binding: u64) -> Result<Self> {
        let mut wanted = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SUBGROUP;
        if std::env::var_os("CELLIDE_NO_SUBGROUPS").is_some() {
            wanted.remove(wgpu::Features::SUBGROUP);
        }
        let offered = adapter.limits();
        let max_binding = max_binding.min(offered.max_storage_buffer_binding_size);
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("cellide"),
            required_features: adapter.features() & wanted,
            required_limits: wgpu::Limits {
                max_storage_buffer_binding_size: max_binding.min(offered.max_buffer_size),
                max_buffer_size: offered.max_buffer_size,
                ..wgpu::Limits::default().or_worse_values_from(&offered)
            },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let request = adapter.request_device(&descriptor);
        let (device, queue) = request.await.map_err(failure)?;
        let gpu = Self::on(device, queue);
        let notice = Arc::clone(&gpu.lost);
        gpu.device.set_device_lost_callback(move |reason, message| {
            notice.get_or_init(|| format!("the device was lost ({reason:?}) {message}"));
        });
        Ok(gpu)
    }

    /// Uses a device as it is, and leaves its callbacks to its owner.
    pub fn on(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let info = device.adapter_info();
        Self {
            name: name_of(&info),
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            device,
            queue,
            pipelines: Pipelines::default(),
            cache: Cache::default(),
            lost: Arc::default(),
            polling: Arc::default(),
            verdicts: Mutex::default(),
            waited_nanoseconds: AtomicU64::new(0),
            refusals: AtomicU64::new(0),
            refused_bytes: AtomicU64::new(0),
        }
    }

    /// The bytes that one storage binding holds.
    pub fn max_binding(&self) -> u64 {
        let limit = self.device.limits().max_storage_buffer_binding_size;
        limit.min(u32::MAX.into())
    }

    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits `encoder`, and leaves the device to run it while the host goes on.
    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Option<wgpu::SubmissionIndex> {
        let submission = self.queue.submit([encoder.finish()]);
        // A software adapter would only take cores from the host, and block its next submission,
        // where that time would count as the host's own. Tests keep the overlap, to exercise it.
        if self.is_software && is_blocking() && !IS_BROWSER && !cfg!(test) {
            // If the device has failed, the caller's own wait says so.
            _ = blocking(self.wait(None));
        }
        submission
    }

    /// All the time that the host has spent waiting for this device.
    pub fn waited(&self) -> Duration {
        Duration::from_nanos(self.waited_nanoseconds.load(Relaxed))
    }
}

/// Browsers may withhold the name.
pub fn name_of(info: &wgpu::AdapterInfo) -> String {
    match info.name.as_str() {
        "" => "WebGPU".to_owned(),
        name => name.to_owned(),
    }
}

pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}
