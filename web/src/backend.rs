//! The package's choices of back end: the library's three, and "prefer-gpu".

use cellide::{Backend, Error};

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
            && let Err(error) = cellide::request_adapter().await
        {
            choice.fall_back(error)?;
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
