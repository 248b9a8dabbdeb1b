//! What drawing needs of a simulation, without a copy of its bodies.

use std::any::Any;
use std::sync::Arc;

use glam::DVec3;

use super::SoftSolver;
use super::gpu::GpuStepper;
use super::gpu::shown::Shown;
use super::stepper::Stepper;
use crate::contact::Surface;
use crate::device::gpu::Gpu;
use crate::{Result, Simulation};

impl Simulation {
    /// Moves grains that live on a GPU to this device. After an error they are where they were.
    pub(crate) fn move_to(&mut self, gpu: &Arc<Gpu>) -> Result<()> {
        let engine: &mut dyn Any = &mut *self.engine;
        let soft = engine.downcast_mut::<SoftSolver>();
        if let Some(soft) = soft.filter(|soft| soft.stepper.adapter().is_some()) {
            let mut moved = GpuStepper::on(Arc::clone(gpu))?;
            moved.load(&soft.survey.world, soft.stepper.read(true)?)?;
            soft.report.adapter = moved.adapter();
            soft.stepper = Box::new(moved);
        }
        Ok(())
    }

    /// The grains if they are on this device, and the kind of each row of laws.
    pub(crate) fn shown_on(&self, gpu: &Arc<Gpu>) -> Option<(Shown<'_>, &[u32])> {
        let soft = self.engine.as_soft()?;
        let stepper: &dyn Any = &*soft.stepper;
        let shown = stepper.downcast_ref::<GpuStepper>()?.shown_on(gpu)?;
        Some((shown, &soft.survey.kinds))
    }

    /// The added walls, where they are now.
    pub(crate) fn surfaces(&self) -> Vec<Surface> {
        let walls = self.physics.walls.at(self.ledger.age);
        walls
            .added()
            .iter()
            .map(|wall| wall.surface.clone())
            .collect()
    }

    /// The corners of every inlet.
    pub(crate) fn inlet_corners(&self) -> impl Iterator<Item = DVec3> {
        let inlets = self.physics.granular.inlets.iter();
        inlets.flat_map(|inlet| [inlet.min, inlet.max])
    }

    /// The kinds that the soft solver has laws for, those of grains still to be poured included.
    pub(crate) fn soft_kinds(&self) -> &[u32] {
        self.engine.as_soft().map_or(&[], |soft| &soft.survey.kinds)
    }
}
