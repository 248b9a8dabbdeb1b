//! Soft grains that live on the GPU.

pub(crate) use crate::contact::soft::reference::Reference as GpuStepper;

impl GpuStepper {
    pub fn new(_allow_software: bool) -> crate::Result<Self> {
        Err(super::device::failure("it has no soft solver"))
    }
}
