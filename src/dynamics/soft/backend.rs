//! Choosing where the grains live.

use super::cpu::CpuStepper;
use super::gpu::GpuStepper;
use super::stepper::{Snapshot, Stepper, World};
use crate::{Backend, Error, Report, Result};

/// With fewer grains, the launches of a step are taken to cost more than the CPU's whole step. The
/// back ends round differently, so this is a fixed estimate: a clock would make runs differ.
const GPU_WORTHWHILE_GRAINS: usize = 20_000;

/// A stepper that holds the snapshot, and a report of where. `expected` counts future grains too.
pub(super) fn open(
    backend: Backend,
    expected: usize,
    world: &World,
    snapshot: Snapshot,
) -> Result<(Box<dyn Stepper>, Report)> {
    let loaded = |mut stepper: Box<dyn Stepper>, snapshot| {
        stepper.load(world, snapshot)?;
        let report = Report {
            backend: stepper.adapter().map_or(Backend::Cpu, |_| Backend::Gpu),
            adapter: stepper.adapter(),
            bytes: stepper.bytes(),
            ..Report::default()
        };
        Ok((stepper, report))
    };
    let mut fallback = None;
    match backend {
        Backend::Gpu => return loaded(Box::new(GpuStepper::new(true)?), snapshot),
        Backend::Auto if expected >= GPU_WORTHWHILE_GRAINS => {
            match GpuStepper::new(false).and_then(|gpu| loaded(Box::new(gpu), snapshot.clone())) {
                Ok(opened) => return Ok(opened),
                Err(Error::NoAdapter { .. }) => {}
                Err(error) => fallback = Some(error.to_string()),
            }
        }
        _ => {}
    }
    let (stepper, report) = loaded(Box::<CpuStepper>::default(), snapshot)?;
    Ok((stepper, Report { fallback, ..report }))
}
