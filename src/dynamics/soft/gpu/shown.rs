//! The grains' buffers, lent for drawing.

use std::sync::Arc;

use glam::DVec3;

use super::layout::Wide;
use super::{GpuStepper, encode};
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::dynamics::soft::stepper::World;

pub struct Shown<'a> {
    pub count: u32,
    pub bodies: &'a Buffer,
    pub tracks: &'a Buffer,
    pub partners: &'a Buffer,
    /// Whether the partners mark every contact, as they do from the first step after a load.
    pub has_contacts: bool,
    world: &'a World,
}

impl GpuStepper {
    /// `None` if there are no grains, or they are on another device.
    pub fn shown_on(&self, gpu: &Arc<Gpu>) -> Option<Shown<'_>> {
        let world = self.world.as_ref()?;
        Arc::ptr_eq(gpu, &self.gpu).then_some(Shown {
            count: self.setup.count,
            bodies: &self.buffers.bodies,
            tracks: &self.buffers.tracks,
            partners: &self.buffers.partners,
            has_contacts: self.control.is_stashed == 0,
            world,
        })
    }
}

impl Shown<'_> {
    pub fn quanta(&self, length: f64) -> f64 {
        encode::quanta(self.world, length)
    }

    /// The nearest point that a grain's place can be subtracted from.
    pub fn place(&self, point: DVec3) -> Wide {
        let within = point.map(|along| along.clamp(-self.world.range, self.world.range));
        Wide::new(
            within
                .extend(0.0)
                .to_array()
                .map(|along| self.quanta(along) as i64),
        )
    }

    pub fn speed_unit(&self) -> f64 {
        encode::speed_unit(self.world)
    }
}
