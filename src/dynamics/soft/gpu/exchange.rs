//! Finds, removes and adds grains on the device. Only those near an inlet or an outlet cross the bus.

use bytemuck::Pod;

use super::buffers::{read, write};
use super::encode::{self, Size};
use super::kernels::Kernel;
use super::layout::{Body, Control, IdData, NONE, Setup};
use super::{GpuStepper, board};
use crate::Result;
use crate::device::buffer::Buffer;
use crate::device::layout::WORKGROUP;
use crate::device::recorder::{Dispatch, Groups, Recorder};
use crate::dynamics::soft::flow::Region;
use crate::dynamics::soft::stepper::{Grain, Snapshot, Stepper, World};

impl GpuStepper {
    /// See [`Stepper::near`].
    pub async fn select(&self, regions: &[Region]) -> Result<Vec<(u32, Grain)>> {
        let Some(world) = self.world.as_ref().filter(|_| !regions.is_empty()) else {
            return Ok(Vec::new());
        };
        let regions: Vec<_> = regions
            .iter()
            .map(|each| encode::region(world, each))
            .collect();
        let regions = self.request(&regions)?;
        let buffers = &self.buffers;
        let control = self
            .submit(self.fresh_control(0), |recorder| {
                self.record_for_each_grain(
                    recorder,
                    Kernel::Select,
                    &[&buffers.bodies, &regions, &buffers.midstep],
                );
            })
            .await?;
        self.check_loops(&control)?;
        if control.selected == 0 {
            return Ok(Vec::new());
        }
        let bytes = u64::from(control.selected) * size_of::<Body>() as u64;
        let mut bodies: Vec<Body> = read(&self.gpu, &buffers.midstep.head(bytes)).await?;
        bodies.sort_unstable_by_key(Body::id);
        let decode = |body: &Body| {
            let size = self.sizes[body.id() as usize];
            (
                body.id(),
                encode::grain(world, body, [0.0; 3], [0; 3], size),
            )
        };
        Ok(bodies.iter().map(decode).collect())
    }

    /// See [`Stepper::exchange`].
    pub async fn exchange_async(
        &mut self,
        world: &World,
        leaving: &[u32],
        added: Vec<Grain>,
    ) -> Result<()> {
        self.fetched = None;
        if leaving.len() < self.sizes.len() {
            return self.exchange_on_device(world, leaving, &added).await;
        }
        let snapshot = Snapshot {
            grains: added,
            contacts: Vec::new(),
        };
        self.load(world, snapshot)
    }

    /// Some grain must stay.
    async fn exchange_on_device(
        &mut self,
        world: &World,
        leaving: &[u32],
        added: &[Grain],
    ) -> Result<()> {
        self.stash_histories().await?;
        let staying =
            (self.sizes.iter().zip(0..)).filter(|(_, id)| leaving.binary_search(id).is_err());
        let mut sizes: Vec<Size> = staying.map(|(&size, _)| size).collect();
        let kept = sizes.len();
        sizes.extend(added.iter().map(Size::of));
        let setup = Setup {
            list_room: self.setup.list_room,
            stash_room: self.setup.stash_room,
            ..encode::setup(world, &sizes)
        };
        let gpu = &*self.gpu;
        let old = &self.buffers;
        let new = old.fitted(
            gpu,
            &setup,
            board::row_count(world),
            old.laws.used() as usize,
        )?;
        let removal = self.request(&[&[setup.count], leaving, &[NONE]].concat())?;
        // The two buffers that are free while the history is in the stash take the kernel's output.
        let moves = [(&new.midstep, &new.bodies), (&new.slot_data, &new.id_data)];
        let control = self
            .submit(self.fresh_control(0), |recorder| {
                let bound = [
                    &old.bodies,
                    &old.id_data,
                    &removal,
                    &old.stash,
                    &new.midstep,
                    &new.slot_data,
                ];
                self.record_for_each_grain(recorder, Kernel::Compact, &bound);
                for (from, to) in moves {
                    (recorder.encoder()).copy_buffer_to_buffer(&from.raw, 0, &to.raw, 0, to.used());
                }
            })
            .await?;
        self.check_loops(&control)?;
        let encoded =
            (added.iter().zip(kept as u32..)).map(|(grain, id)| encode::body(world, grain, id));
        let (bodies, id_data): (Vec<Body>, Vec<IdData>) = encoded.unzip();
        gpu.guarded(|| {
            write(gpu, &new.bodies, kept * size_of::<Body>(), &bodies);
            write(gpu, &new.id_data, kept * size_of::<IdData>(), &id_data);
            Ok(())
        })?;
        self.adopt(new, setup, sizes);
        Ok(())
    }

    /// Runs the first kernel of a rebuild, which leaves every history under its grains' ids.
    async fn stash_histories(&mut self) -> Result<()> {
        while self.control.is_stashed == 0 {
            let control = Control {
                stale_at: 0,
                ..self.fresh_control(1)
            };
            // Between submissions the grains are in `bodies`, as they are in odd steps.
            self.control = self
                .submit(control, |recorder| {
                    recorder.dispatch(&Kernel::Stash.dispatch(
                        &self.gpu,
                        &self.buffers,
                        &self.setup,
                        1,
                    ));
                })
                .await?;
            match self.control.stop {
                0 => self.control.is_stashed = 1,
                _ => self.make_room()?,
            }
        }
        Ok(())
    }

    pub(super) fn record_for_each_grain(
        &self,
        recorder: &mut Recorder,
        kernel: Kernel,
        own: &[&Buffer],
    ) {
        let bound = [&[&self.buffers.setups[0], &self.buffers.board], own].concat();
        let groups = Groups::over(self.setup.count, WORKGROUP);
        recorder.dispatch(&Dispatch::new(&self.gpu, kernel, &bound, groups));
    }

    /// A new buffer that holds `values`.
    pub(super) fn request<T: Pod>(&self, values: &[T]) -> Result<Buffer> {
        let gpu = &*self.gpu;
        gpu.guarded(|| {
            let bytes = size_of_val(values) as u64;
            let buffer = Buffer::storage_with(gpu, "request", wgpu::BufferUsages::empty(), bytes);
            write(gpu, &buffer, 0, values);
            Ok(buffer)
        })
    }
}
