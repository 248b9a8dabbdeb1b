//! Opening a device, and turning its failures into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::cache::Cache;
use super::pipelines::Pipelines;
use crate::{Error, Result};

/// A device, with the pipelines compiled for it.
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
    pub cache: Cache,
    pub name: String,
    pub is_software: bool,
    lost: Arc<OnceLock<String>>,
    waited_nanoseconds: AtomicU64,
    /// How many allocations the device has refused, and the size of the last.
    refusals: AtomicU64,
    refused_bytes: AtomicU64,
}

/// A pending request to map a buffer. wgpu's callback stores the outcome here.
pub struct Mapping(Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>);

impl Mapping {
    /// Asks for the first `bytes` of `buffer`, once the work submitted so far is done with it.
    pub fn request(buffer: &wgpu::Buffer, mode: wgpu::MapMode, bytes: u64) -> Self {
        let outcome = Arc::new(OnceLock::new());
        let notice = Arc::clone(&outcome);
        buffer.map_async(mode, ..bytes, move |result| {
            notice.get_or_init(|| result);
        });
        Self(outcome)
    }

    /// Returns an error unless the buffer is mapped. Call it after waiting for the submitted work.
    pub fn check(self) -> Result<()> {
        let outcome = self
            .0
            .get()
            .ok_or_else(|| failure("a buffer was not mapped in time"))?;
        outcome.clone().map_err(failure)
    }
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
        let info = device.adapter_info();
        Self {
            name: info.name,
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            device,
            queue,
            pipelines: Pipelines::default(),
            cache: Cache::default(),
            lost: Arc::default(),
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

    /// Runs `work`, and reports any error that wgpu raised meanwhile in place of its result.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let refusals = self.refusals();
        let (result, mut cause) = self.catching(work);
        // Report a refused allocation before any other error. It leaves an invalid buffer, which is
        // the likely cause of the others.
        if self.refusals() > refusals {
            let bytes = self.refused_bytes.load(Relaxed);
            cause = Some(format!(
                "{} has no memory for {bytes} more bytes",
                self.name
            ));
        }
        match self.lost.get().cloned().or(cause) {
            Some(reason) => {
                // The cache may now hold invalid bind groups.
                self.cache.clear();
                Err(failure(reason.trim_end()))
            }
            None => result,
        }
    }

    /// Runs `create`, and notes it if the device refuses these `bytes`. The buffer is then invalid,
    /// and the [`guarded`](Self::guarded) work that asked for it fails.
    pub fn allocating<T>(&self, bytes: u64, create: impl FnOnce() -> T) -> T {
        let (buffer, error) = self.catching(create);
        if error.is_some() {
            self.refused_bytes.store(bytes, Relaxed);
            self.refusals.fetch_add(1, Relaxed);
        }
        buffer
    }

    /// How many allocations the device has refused.
    pub fn refusals(&self) -> u64 {
        self.refusals.load(Relaxed)
    }

    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    fn catching<T>(&self, work: impl FnOnce() -> T) -> (T, Option<String>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let result = work();
        let mut cause = None;
        for scope in scopes.into_iter().rev() {
            let error = pollster::block_on(scope.pop());
            cause = cause.or(error.map(|error| error.to_string()));
        }
        (result, cause)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits `encoder`, and blocks until the device has run it.
    pub fn run(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.submit(encoder);
        self.wait(None)
    }

    /// Submits `encoder`, and leaves the device to run it while the host goes on.
    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Option<wgpu::SubmissionIndex> {
        let submission = self.queue.submit([encoder.finish()]);
        // A software adapter would only take cores from the host, and block its next submission,
        // where that time would count as the host's own. Tests keep the overlap, to exercise it.
        if self.is_software && !cfg!(test) {
            // If the device has failed, the caller's own wait says so.
            _ = self.wait(None);
        }
        submission
    }

    /// Maps the first `bytes` of a buffer, and calls `visit` on them.
    pub fn read<T>(
        &self,
        buffer: &wgpu::Buffer,
        bytes: u64,
        visit: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let mapping = Mapping::request(buffer, wgpu::MapMode::Read, bytes);
        self.wait(None)?;
        mapping.check()?;
        let visited = buffer.get_mapped_range(..bytes).map(|view| visit(&view));
        buffer.unmap();
        visited.map_err(failure)
    }

    /// Blocks until the device has run one submission, or with `None` all of them.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let started = Instant::now();
        let wait = wgpu::PollType::Wait {
            submission_index,
            timeout: None,
        };
        // wgpu panics if the driver reports a lost device or no memory during the wait.
        let status = catch_unwind(AssertUnwindSafe(|| self.device.poll(wait)));
        let nanoseconds = started.elapsed().as_nanos() as u64;
        self.waited_nanoseconds.fetch_add(nanoseconds, Relaxed);
        let status = status.map_err(|_| failure("the device failed while it ran"))?;
        status.map(drop).map_err(failure)
    }

    /// All the time that the host has spent waiting for this device.
    pub fn waited(&self) -> Duration {
        Duration::from_nanos(self.waited_nanoseconds.load(Relaxed))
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
