//! What drawing needs of the soft solver, without a copy of its grains.

use std::sync::Arc;

use super::backend::AnyStepper;
use super::gpu::GpuStepper;
use super::gpu::shown::Shown;
use super::solver::SoftSolver;
use super::stepper::Stepper;

use crate::Result;
use crate::device::gpu::Gpu;

impl SoftSolver {
    /// Moves grains that live on a GPU to this device. After an error they are where they were.
    pub fn move_to(&mut self, gpu: &Arc<Gpu>) -> Result<()> {
        if matches!(&self.stepper, AnyStepper::Gpu(stepper) if !stepper.is_on(gpu)) {
            let mut moved = GpuStepper::on(Arc::clone(gpu))?;
            moved.load(&self.model.world, self.stepper.read(true)?)?;
            self.report.adapter = moved.adapter();
            self.stepper = AnyStepper::Gpu(Box::new(moved));
        }
        Ok(())
    }

    /// The grains, if they are on this device.
    pub fn shown_on(&self, gpu: &Arc<Gpu>) -> Option<Shown<'_>> {
        match &self.stepper {
            AnyStepper::Gpu(stepper) => stepper.shown_on(gpu),
            _ => None,
        }
    }

    /// The kind of each row of laws.
    pub fn kinds(&self) -> &[u32] {
        &self.model.kinds
    }
}
