//! The package's choices of back end: the library's three, and "prefer-gpu".

use cellide::{Backend, Error};
use js_sys::Reflect;

use crate::errors::{Failure, Result};

pub struct Choice {
    pub backend: Backend,
    /// Whether the package itself moves the work to the CPU if the GPU fails.
    may_fall_back: bool,
    /// Why the CPU has the work, although the caller allowed the GPU.
    pub fallback: Option<String>,
}

impl Choice {
    /// Opens WebGPU's device, if the named back end may use it.
    pub async fn open(name: &str) -> Result<Self> {
        let (backend, may_fall_back) = match name {
            "auto" => (Backend::Auto, true),
            "prefer-gpu" => (Backend::Gpu, true),
            "gpu" => (Backend::Gpu, false),
            "cpu" => (Backend::Cpu, false),
            _ => return Err(Failure::new("setting", &format!("{name:?} is no back end"))),
        };
        let mut choice = Self {
            backend,
            may_fall_back,
            fallback: None,
        };
        if backend != Backend::Cpu
            && let Err(reason) = open_device().await
            && !choice.give_up_gpu(reason.clone())
        {
            return Err(Failure::new("no-adapter", &reason));
        }
        Ok(choice)
    }

    /// Changes to the CPU if the GPU is to blame for the error, and the caller allows that.
    /// Otherwise it returns the error.
    pub fn fall_back(&mut self, error: Error) -> Result<()> {
        let is_of_gpu = matches!(error, Error::NoAdapter { .. } | Error::Gpu { .. });
        match is_of_gpu && self.give_up_gpu(error.to_string()) {
            true => Ok(()),
            false => Err(error.into()),
        }
    }

    /// Changes to the CPU if the caller allows that, and returns whether it did.
    pub fn give_up_gpu(&mut self, reason: String) -> bool {
        if !self.may_fall_back {
            return false;
        }
        // Under "auto" a machine without WebGPU is an ordinary case, which only the report notes.
        if self.backend == Backend::Gpu {
            log::warn!("carrying on with the CPU: {reason}");
        }
        self.backend = Backend::Cpu;
        self.fallback = Some(reason);
        true
    }
}

/// Fails with the reason why there is no device.
async fn open_device() -> std::result::Result<(), String> {
    // wgpu panics if it is asked for an adapter anywhere else, such as in Node.
    let is_defined = |name: &str| Reflect::has(&js_sys::global(), &name.into()).unwrap_or(false);
    if !is_defined("Window") && !is_defined("WorkerGlobalScope") {
        return Err("WebGPU can be used only in a page or a worker".to_owned());
    }
    match cellide::request_adapter().await {
        Ok(_) => Ok(()),
        // The rest of this message is about installing a native driver.
        Err(Error::NoAdapter { reason, .. }) => Err(reason),
        Err(error) => Err(error.to_string()),
    }
}
