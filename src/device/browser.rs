//! A browser's device. Opening one must be awaited, so that is done once, and all that needs a GPU
//! then shares it.

use std::cell::RefCell;
use std::rc::Rc;

use super::gpu::{Gpu, instance};
use crate::{Error, Result};

pub struct Opened {
    #[cfg(feature = "render")]
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    gpu: Gpu,
}

thread_local! {
    static OPENED: RefCell<Option<Rc<Opened>>> = const { RefCell::new(None) };
}

/// Opens the device, unless one is open and has not been lost.
pub async fn request() -> Result<Rc<Opened>> {
    if let Some(opened) = opened().ok().filter(|opened| !opened.gpu.is_lost()) {
        return Ok(opened);
    }
    let missing = || no_adapter("WebGPU is not available here");
    // wgpu panics if it is asked for an adapter outside a page or a worker, as in Node.js.
    if !wgpu::util::is_browser_webgpu_supported().await {
        return Err(missing());
    }
    let instance = instance();
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = instance.request_adapter(&options).await;
    let adapter = adapter.map_err(|_| missing())?;
    let gpu = Gpu::of(&adapter, u64::MAX).await?;
    OPENED.set(Some(Rc::new(Opened {
        #[cfg(feature = "render")]
        instance,
        adapter,
        gpu,
    })));
    opened()
}

pub fn opened() -> Result<Rc<Opened>> {
    let missing = || no_adapter("WebGPU is not open; await `request_adapter` first");
    OPENED.with_borrow(Clone::clone).ok_or_else(missing)
}

impl Gpu {
    /// The device that [`request`] opened, with errors and a cache of its own.
    pub fn open(allow_software: bool, _max_binding: u64) -> Result<Self> {
        let shared = &opened()?.gpu;
        if shared.is_software && !allow_software {
            return Err(no_adapter(format!("{} runs in software", shared.name)));
        }
        let mut gpu = Self::on(shared.device.clone(), shared.queue.clone());
        gpu.lost = shared.lost.clone();
        gpu.pipelines = shared.pipelines.clone();
        Ok(gpu)
    }
}

fn no_adapter(reason: impl Into<String>) -> Error {
    let reason = reason.into();
    Error::NoAdapter { reason }
}
