//! Reads all the grains back from the device.

use super::buffers::read;
use super::history::Format;
use super::layout::{Body, IdData, SlotData};
use super::{GpuStepper, encode};
use crate::device::wait::check_can_wait;
use crate::dynamics::soft::stepper::Snapshot;
use crate::{Result, parallel};

impl GpuStepper {
    /// Keeps a copy on the host, so that reading need not wait for the device. If it `is_within_step`,
    /// dropping the future leaves that step unfinished.
    pub async fn fetch(&mut self, is_within_step: bool) -> Result<()> {
        self.check_idle()?;
        if self.fetched.is_none() {
            self.is_stepping = is_within_step;
            let snapshot = self.download(true).await;
            self.is_stepping = false;
            self.fetched = Some(snapshot?);
        }
        Ok(())
    }

    pub async fn download(&self, with_contacts: bool) -> Result<Snapshot> {
        let gpu = &*self.gpu;
        let buffers = &self.buffers;
        let Some(world) = &self.world else {
            return Ok(Snapshot::default());
        };
        check_can_wait()?;
        let bodies: Vec<Body> = read(gpu, &buffers.bodies).await?;
        let slot_data: Vec<SlotData> = read(gpu, &buffers.slot_data).await?;
        let id_data: Vec<IdData> = read(gpu, &buffers.id_data).await?;
        let format = Format::new(world, &self.setup);
        let mut slots = vec![0; bodies.len()];
        for (slot, body) in bodies.iter().enumerate() {
            slots[body.id() as usize] = slot;
        }
        let mut contacts = if !with_contacts {
            Vec::new()
        } else if self.control.is_stashed != 0 {
            format.stashed_contacts(&id_data, &read(gpu, &buffers.stash).await?)
        } else {
            let partners = read(gpu, &buffers.partners).await?;
            let histories = read(gpu, &buffers.histories).await?;
            format.listed_contacts(&slots, &bodies, &slot_data, &partners, &histories)
        };
        // They are nearly in order already, which the stable sort makes use of.
        contacts.sort_by_key(|saved| saved.key);
        let grains = parallel::collect(slots.len(), 4096, |id| {
            let slot = slots[id];
            let velocity_low = match self.control.is_stashed {
                0 => slot_data[slot].velocity_low,
                _ => id_data[id].velocity_low,
            };
            encode::grain(
                world,
                &bodies[slot],
                velocity_low,
                id_data[id].image,
                self.sizes[id],
            )
        });
        Ok(Snapshot { grains, contacts })
    }
}
