//! The grains' buffers, lent for drawing.

use glam::DVec3;

use super::encode;
use super::layout::{Wide, quanta};
use crate::device::buffer::Buffer;
use crate::dynamics::soft::stepper::World;

pub struct Shown<'a> {
    pub count: u32,
    pub bodies: &'a Buffer,
    pub slot_data: &'a Buffer,
    pub partners: &'a Buffer,
    /// Whether the partners mark every contact, as they do from the first step after a load.
    pub has_contacts: bool,
    pub(super) world: &'a World,
}

impl Shown<'_> {
    pub fn quanta(&self, length: f64) -> f64 {
        quanta(self.world, length)
    }

    /// A point in quanta, clamped to the world's range so that subtracting it cannot overflow.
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
