//! Soft grains that stay on the GPU. The host only records steps, and reads back a few counters.
//!
//! `kernels` lists the shaders of `shaders/soft/` in the order in which they run, and `law` joins
//! the contact terms into one of them. `layout` has the structs that the host shares with the
//! shaders, and `buffers` holds them. `encode`, `board` and `history` convert grains and walls,
//! fields and meshes, and contact histories. `download` reads them all back, `exchange` adds and
//! removes grains on the device, `halo` trades ghosts with other ranks, and `shown` lends the buffers
//! to the renderer.
//!
//! `docs/internals/soft-steppers.md` explains the design.
//!
//! A grain's *id* is its index in the snapshot. Its *slot* is its index in the buffers, which
//! changes whenever the neighbour lists are rebuilt.

mod board;
mod buffers;
mod download;
mod encode;
mod exchange;
pub mod halo;
mod history;
pub mod kernels;
mod law;
pub mod layout;
#[cfg(feature = "render")]
pub mod shown;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bytemuck::Zeroable;

use self::buffers::{Buffers, room_for, write};
use self::encode::Size;
use self::history::Format;
use self::kernels::{Needs, RebuildSchedule};
use self::layout::{
    BATCH, Body, Control, FULL_LISTS, FULL_STASH, IdData, LOOP_ENDED, NONE, ROW, Setup,
};
use crate::Result;
use crate::contact::{Servo, ServoState, ServoSums};
use crate::device::gpu::{Gpu, failure};
use crate::device::recorder::{BUDGET, Recorder};
use crate::device::wait::{IS_BROWSER, blocking};
use crate::dynamics::soft::flow::Region;
use crate::dynamics::soft::stepper::{Cause, Grain, Halt, Progress, Snapshot, Stepper, World};
use crate::stopwatch::Stopwatch;

pub(crate) struct GpuStepper {
    gpu: Arc<Gpu>,
    buffers: Buffers,
    /// `None` while there are no grains.
    world: Option<World>,
    needs: Needs,
    /// The walls that have one. They move even while there are no grains.
    servos: Vec<(usize, Servo)>,
    servo_states: Vec<ServoState>,
    least_radius: f64,
    setup: Setup,
    /// The device's counters, as the last submission left them.
    control: Control,
    /// By id.
    sizes: Vec<Size>,
    schedule: RebuildSchedule,
    /// The most work that one submission may hold.
    budget: u64,
    /// The host's copy of the grains, which serves blocking reads until they next move.
    fetched: Option<Snapshot>,
    /// Set while steps are awaited. It stays set if their future is dropped.
    pub is_stepping: bool,
}

impl GpuStepper {
    /// Opens the adapter that wgpu's environment variables choose.
    pub fn new(allow_software: bool) -> Result<Self> {
        Self::on(Arc::new(Gpu::open(allow_software, u64::MAX)?))
    }

    pub fn on(gpu: Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            buffers: gpu.guarded(|| Ok(Buffers::new(&gpu)))?,
            gpu,
            world: None,
            needs: Needs::default(),
            servos: Vec::new(),
            servo_states: Vec::new(),
            least_radius: 1.0,
            setup: Setup::zeroed(),
            control: Control::zeroed(),
            sizes: Vec::new(),
            schedule: RebuildSchedule::START,
            budget: BUDGET,
            fetched: None,
            is_stepping: false,
        })
    }

    /// The counters with which a submission of so many steps starts.
    fn fresh_control(&self, steps: u32) -> Control {
        Control {
            steps,
            stale_at: if self.control.stale_at == NONE {
                NONE
            } else {
                0
            },
            is_stashed: self.control.is_stashed,
            halt: NONE,
            mesh_travel: self.control.mesh_travel,
            ..Control::zeroed()
        }
    }

    /// Submits what `record` adds, and returns the counters afterwards.
    async fn submit(
        &self,
        control: Control,
        record: impl FnOnce(&mut Recorder),
    ) -> Result<Control> {
        let gpu = &*self.gpu;
        let buffers = &self.buffers;
        gpu.guarded_async(async {
            for (buffer, parity) in buffers.setups.iter().zip(0..) {
                write(
                    gpu,
                    buffer,
                    0,
                    &[Setup {
                        parity,
                        ..self.setup
                    }],
                );
            }
            write(gpu, &buffers.board, 0, &[control]);
            let mut encoder = gpu.encoder();
            record(&mut Recorder::new(gpu, &mut encoder).with_budget(self.budget));
            buffers.finish(gpu, encoder).await
        })
        .await
    }

    /// Submits a step for each of the `mid_times`, and returns the counters and the number taken. That
    /// is fewer if the lists go stale or a buffer fills up.
    async fn submit_steps(&self, world: &World, mid_times: &[f64]) -> Result<(Control, u32)> {
        let mut control = self.fresh_control(mid_times.len() as u32);
        for (state, &(wall, _)) in control.servos.iter_mut().zip(&self.servos) {
            *state = encode::servo_state(world, self.servo_states[wall]);
        }
        let mut parity = 0;
        let after = self
            .submit(control, |recorder| {
                let walls = encode::walls(world, mid_times);
                write(&self.gpu, &self.buffers.board, size_of::<Control>(), &walls);
                parity = self.schedule.record(
                    recorder,
                    &self.buffers,
                    &self.setup,
                    self.needs,
                    control.steps,
                    control.stale_at == 0,
                );
            })
            .await?;
        Ok((after, after.done[parity]))
    }

    /// See [`Stepper::run`].
    pub async fn run_async(
        &mut self,
        mid_times: &[f64],
        dt: f64,
        watch: &mut Stopwatch,
    ) -> Result<Progress> {
        self.fetched = None;
        let mut steps = 0;
        let mut halt = None;
        let waited = self.gpu.waited();
        while steps < mid_times.len() && halt.is_none() {
            let Some(world) = &self.world else {
                for &(wall, servo) in &self.servos {
                    let state = &mut self.servo_states[wall];
                    (mid_times.iter()).for_each(|_| servo.advance(state, ServoSums::default(), dt));
                }
                steps = mid_times.len();
                break;
            };
            encode::set_step(&mut self.setup, world, dt, self.least_radius);
            let batch = &mid_times[steps..mid_times.len().min(steps + BATCH)];
            let (control, taken) = self.submit_steps(world, batch).await?;
            self.control = control;
            for (&(wall, _), state) in self.servos.iter().zip(control.servos) {
                self.servo_states[wall] = encode::decoded_servo_state(world, state);
            }
            steps += taken as usize;
            self.schedule.learn(taken, control.rebuilds);
            if control.stop != 0 {
                self.make_room()?;
            }
            halt = (control.halt != NONE).then_some(Halt {
                grain: control.halt / 4,
                cause: match control.halt % 4 {
                    0 => Cause::Crushed,
                    1 => Cause::TooFast,
                    _ => Cause::OutOfRange,
                },
            });
        }
        watch.lap("steps");
        watch.device_seconds += (self.gpu.waited() - waited).as_secs_f64();
        Ok(Progress { steps, halt })
    }

    /// Fails if a future that was stepping has been dropped.
    pub fn check_idle(&self) -> Result<()> {
        let reason = "an awaited step was dropped before it ended, so the grains no longer match the \
                      clock; start again, or resume from a checkpoint";
        if self.is_stepping {
            Err(failure(reason))
        } else {
            Ok(())
        }
    }

    /// Notes that the buffers hold these grains, with their history in the stash.
    fn adopt(&mut self, buffers: Buffers, setup: Setup, sizes: Vec<Size>) {
        self.buffers = buffers;
        self.setup = setup;
        self.control.stale_at = 0;
        self.control.is_stashed = 1;
        self.least_radius = sizes
            .iter()
            .map(|size| size.radius)
            .fold(f64::MAX, f64::min);
        self.sizes = sizes;
    }

    fn check_loops(&self, control: &Control) -> Result<()> {
        if control.stop & LOOP_ENDED == 0 {
            return Ok(());
        }
        Err(failure(format!(
            "{} ended a loop early, as some drivers do when a grain has tens of thousands of \
             neighbours; freeze the largest grains, make them walls, or use the CPU",
            self.gpu.name
        )))
    }

    /// Grows the stash or the lists, whichever was full. That empties the buffer, but no history is
    /// lost, because the other of the two holds all of it.
    fn make_room(&mut self) -> Result<()> {
        let gpu = &*self.gpu;
        let control = &self.control;
        let mut setup = self.setup;
        self.check_loops(control)?;
        if control.stop & FULL_STASH != 0 {
            setup.stash_room = room_for(gpu, control.stashed as usize, 1 + setup.width)?;
        }
        if control.stop & FULL_LISTS != 0 {
            let has_wrapped = control.listed <= setup.list_room;
            let needed = if has_wrapped {
                u32::MAX
            } else {
                control.listed
            };
            setup.list_room = room_for(gpu, needed as usize, setup.width)?;
        }
        let board_rows = self.world.as_ref().map_or(0, board::row_count);
        self.buffers =
            self.buffers
                .fitted(gpu, &setup, board_rows, self.buffers.laws.used() as usize)?;
        self.setup = setup;
        Ok(())
    }
}

#[cfg(feature = "render")]
impl GpuStepper {
    pub fn is_on(&self, gpu: &Gpu) -> bool {
        match IS_BROWSER {
            true => gpu.device == self.gpu.device,
            // The devices of two instances of wgpu may compare as equal.
            false => std::ptr::eq(gpu, &*self.gpu),
        }
    }

    /// `None` if there are no grains, or they are on another device.
    pub fn shown_on(&self, gpu: &Arc<Gpu>) -> Option<shown::Shown<'_>> {
        let world = self.world.as_ref()?;
        self.is_on(gpu).then_some(shown::Shown {
            count: self.setup.count,
            bodies: &self.buffers.bodies,
            slot_data: &self.buffers.slot_data,
            partners: &self.buffers.partners,
            has_contacts: self.control.is_stashed == 0,
            world,
        })
    }
}

impl Stepper for GpuStepper {
    fn load(&mut self, world: &World, snapshot: Snapshot) -> Result<()> {
        let gpu = &*self.gpu;
        let grains = &snapshot.grains;
        let sizes: Vec<Size> = grains.iter().map(Size::of).collect();
        let mut setup = encode::setup(world, &sizes);
        // Buffers keep the room that they have grown to.
        let held = |buffer: &wgpu::Buffer, words: u32| (buffer.size() / 4) as u32 / words;
        setup.list_room = held(&self.buffers.histories.raw, setup.width).max(1);
        setup.stash_room = held(&self.buffers.stash.raw, 1 + setup.width);
        if snapshot.contacts.len() > setup.stash_room as usize {
            setup.stash_room = room_for(gpu, snapshot.contacts.len(), 1 + setup.width)?;
        }
        let laws = law::table(world);
        let buffers =
            self.buffers
                .fitted(gpu, &setup, board::row_count(world), size_of_val(&laws[..]))?;

        let encoded = (grains.iter().zip(0..)).map(|(grain, id)| encode::body(world, grain, id));
        let (bodies, mut id_data): (Vec<Body>, Vec<IdData>) = encoded.unzip();
        let stash = Format::new(world, &setup).stash(&snapshot, &mut id_data);
        gpu.guarded(|| {
            write(gpu, &buffers.bodies, 0, &bodies);
            write(gpu, &buffers.id_data, 0, &id_data);
            write(gpu, &buffers.stash, 0, &stash);
            write(gpu, &buffers.laws, 0, &laws);
            if !(self.world.as_ref()).is_some_and(|loaded| board::is_same(loaded, world)) {
                for (wall, row) in world.walls.iter().zip(board::first_rows(world)) {
                    let contents = board::contents(world, &wall.surface);
                    write(
                        gpu,
                        &buffers.board,
                        size_of::<Control>() + ROW * row,
                        &contents,
                    );
                }
            }
            // Waiting frees the copies that the writes made. A browser does that by itself.
            gpu.submit(gpu.encoder());
            if IS_BROWSER {
                Ok(())
            } else {
                blocking(gpu.wait(None))
            }
        })?;
        self.adopt(buffers, setup, sizes);
        self.needs = Needs::of(world);
        self.servos = world.walls.servos().collect();
        self.servo_states.clone_from(&world.walls.servo_states);
        self.world = (!grains.is_empty()).then(|| world.clone());
        // A browser could not read them back in a blocking call, such as the next of several changes.
        self.fetched = IS_BROWSER.then_some(snapshot);
        Ok(())
    }

    fn run(&mut self, mid_times: &[f64], dt: f64, watch: &mut Stopwatch) -> Result<Progress> {
        blocking(self.run_async(mid_times, dt, watch))
    }

    fn servo_states(&self) -> &[ServoState] {
        &self.servo_states
    }

    fn read(&self, with_contacts: bool) -> Result<Snapshot> {
        self.check_idle()?;
        match &self.fetched {
            Some(snapshot) if with_contacts => Ok(snapshot.clone()),
            Some(snapshot) => Ok(Snapshot {
                grains: snapshot.grains.clone(),
                contacts: Vec::new(),
            }),
            None => blocking(self.download(with_contacts)),
        }
    }

    fn near(&self, _: &World, regions: &[Region]) -> Result<Vec<(u32, Grain)>> {
        blocking(self.select(regions))
    }

    fn exchange(&mut self, world: &World, leaving: &[u32], added: Vec<Grain>) -> Result<()> {
        blocking(self.exchange_async(world, leaving, added))
    }

    fn adapter(&self) -> Option<String> {
        Some(self.gpu.name.clone())
    }

    fn bytes(&self) -> usize {
        self.buffers.bytes() + size_of_val(&self.sizes[..])
    }
}
