//! Trades ghosts with other ranks. wgpu cannot hand a buffer to MPI, so they go through the host.
//!
//! The device steps a ghost like any grain, though some of its neighbours are missing. Its owner's copy
//! replaces the result before any force is computed from it.

use bytemuck::{Zeroable, cast};

use super::GpuStepper;
use super::buffers::{read, write};
use super::kernels::Kernel;
use super::layout::{Body, NONE};
use crate::Result;
use crate::contact::ServoState;
use crate::device::buffer::Buffer;
use crate::device::wait::blocking;
use crate::dynamics::soft::halo::Halo;

/// Where the grains that cross the bus lie in the `midstep` buffer. `halo.wgsl` describes the fields.
pub struct HaloLayout {
    sent: usize,
    ghosts: usize,
    offsets: Vec<u32>,
    routes: Buffer,
}

impl GpuStepper {
    pub fn halo_layout(&self, halo: &Halo) -> Result<HaloLayout> {
        let mut offsets = vec![NONE; halo.is_ghost.len()];
        let mut next = 0;
        let [sent, all] = [&halo.sends, &halo.receives].map(|lists| {
            for &id in lists.iter().flat_map(|(_, ids)| ids) {
                if offsets[id as usize] == NONE {
                    offsets[id as usize] = next;
                    next += 1;
                }
            }
            next
        });
        Ok(HaloLayout {
            sent: sent as usize,
            ghosts: (all - sent) as usize,
            routes: self.request(&[&[sent], &offsets[..]].concat())?,
            offsets,
        })
    }

    /// Brings the ghosts up to date, and returns the top speed of this rank's own grains.
    pub fn share(&self, halo: &Halo, layout: &HaloLayout) -> Result<f64> {
        let Some(world) = &self.world else {
            return Ok(0.0);
        };
        let (gpu, buffers) = (&*self.gpu, &self.buffers);
        let bound = [
            &buffers.bodies,
            &layout.routes,
            &buffers.midstep,
            &buffers.slot_data,
        ];
        let run = |kernel| {
            blocking(self.submit(self.fresh_control(0), |recorder| {
                self.record_for_each_grain(recorder, kernel, &bound);
            }))
        };
        let speed = f32::from_bits(run(Kernel::Pack)?.selected);
        let sent_bytes = layout.sent * size_of::<Body>();
        let sent: Vec<Body> = blocking(read(gpu, &buffers.midstep.head(sent_bytes as u64)))?;
        halo.send(|id| cast(sent[layout.offsets[id] as usize]));

        let mut ghosts = vec![Body::zeroed(); layout.ghosts];
        halo.receive(|id, ghost| ghosts[layout.offsets[id] as usize - layout.sent] = cast(ghost))?;
        gpu.guarded(|| {
            write(gpu, &buffers.midstep, sent_bytes, &ghosts);
            Ok(())
        })?;
        run(Kernel::Unpack)?;
        Ok(f64::from(speed) * world.units.length / world.units.time)
    }

    pub fn set_servo_states(&mut self, states: &[ServoState]) {
        self.servo_states.copy_from_slice(states);
    }
}
