//! What drawing needs of a simulation, without a copy of its bodies.

use std::sync::Arc;

use glam::DVec3;

use super::Simulation;
use super::engine::Engine;
use super::soft::gpu::shown::Shown;
use crate::Result;
use crate::contact::Surface;
use crate::device::gpu::Gpu;

impl Simulation {
    /// Moves grains that live on a GPU to this device. After an error they are where they were.
    pub(crate) fn move_to(&mut self, gpu: &Arc<Gpu>) -> Result<()> {
        match &mut self.engine {
            Engine::Soft(soft) => soft.move_to(gpu),
            _ => Ok(()),
        }
    }

    /// The grains if they are on this device, and the kind of each row of laws.
    pub(crate) fn shown_on(&self, gpu: &Arc<Gpu>) -> Option<(Shown<'_>, &[u32])> {
        match &self.engine {
            Engine::Soft(soft) => Some((soft.shown_on(gpu)?, soft.kinds())),
            _ => None,
        }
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
        match &self.engine {
            Engine::Soft(soft) => soft.kinds(),
            _ => &[],
        }
    }
}
