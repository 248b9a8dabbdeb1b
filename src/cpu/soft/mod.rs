//! Soft grains on the CPU.

pub(crate) use crate::contact::soft::reference::Reference as CpuStepper;
