//! Soft grains on the CPU, on every core and eight contacts to a SIMD vector.
//!
//! The grains are cut into compact *patches* (`order`, `patch`), each of which is one task for a
//! thread. `store` holds them. A step is two passes over the patches: `forces` sums the forces
//! between grains, with `law` and `lanes`, and `motion` adds those of the `walls` and integrates.
//! Before a step, the neighbour `lists` are rebuilt if the grains have used up their `skin`. On many
//! ranks, the `halo` is brought up to date after it.
//!
//! `docs/internals/soft-steppers.md` explains the design.
//!
//! A grain's *id* is its index in the snapshot, and its *slot* is its index in the store's arrays.

mod forces;
mod halo;
mod lanes;
mod law;
mod lists;
mod motion;
mod order;
mod patch;
mod skin;
mod store;
#[cfg(test)]
mod tests;
mod walls;

use fearless_simd::{Level, dispatch};

use self::forces::{PairForces, Periods};
use self::law::Laws;
use self::lists::Lists;
use self::motion::Integrator;
use self::store::Store;
use crate::contact::ServoState;
use crate::dynamics::soft::halo::Halo;
use crate::dynamics::soft::stepper::{Progress, Snapshot, Stepper, World};
use crate::stopwatch::Stopwatch;
use crate::{Result, parallel};

pub(crate) struct CpuStepper {
    /// The instruction set to use.
    level: Level,
    /// `None` until the first load.
    rules: Option<(World, Laws)>,
    store: Store,
    lists: Lists,
    /// The `dt` for which the store's `places` were computed, if they are up to date.
    prepared: Option<f64>,
    servo_states: Vec<ServoState>,
    halo: Halo,
}

impl Default for CpuStepper {
    fn default() -> Self {
        Self {
            level: Level::new(),
            rules: None,
            store: Store::default(),
            lists: Lists::default(),
            prepared: None,
            servo_states: Vec::new(),
            halo: Halo::default(),
        }
    }
}

impl CpuStepper {
    /// A run then stops short once the halo is used up, and its halts name grains by their global indices.
    pub(super) fn load_with_halo(&mut self, world: &World, snapshot: Snapshot, halo: Halo) {
        let diameters = snapshot.grains.iter().map(|grain| 2.0 * grain.radius);
        self.lists.skin.diameter = diameters.reduce(f64::min).unwrap_or(1.0);
        self.lists.invalidate();
        self.store
            .load(snapshot, &halo.is_ghost, world.units.length);
        self.rules = Some((world.clone(), Laws::new(world)));
        self.prepared = None;
        self.servo_states.clone_from(&world.walls.servo_states);
        self.halo = halo;
    }

    /// Gives up the grains and frees all else. The skin stays, since the same grains may come back.
    pub(super) fn unload(&mut self) -> Snapshot {
        self.lists.invalidate();
        let mut store = std::mem::take(&mut self.store);
        (store.places, store.motions) = Default::default();
        let contacts = (self.rules.as_ref()).map(|(world, _)| store.contacts(world.units.length));
        store.patches = Vec::new();
        Snapshot {
            contacts: contacts.unwrap_or_default(),
            grains: store.grains_by_id(),
        }
    }

    fn take_steps(
        &mut self,
        mid_times: &[f64],
        dt: f64,
        watch: &mut Stopwatch,
    ) -> Result<Progress> {
        let (world, laws) = self.rules.as_ref().expect("it was loaded");
        let level = self.level;
        let store = &mut self.store;
        let lists = &mut self.lists;
        let halo = &mut self.halo;
        let is_shared = !halo.ranks.is_alone();
        let integrator = Integrator::new(world, dt, 0.5 * lists.skin.diameter, store.owned);
        let prepare = |store: &mut Store| {
            store.for_each_patch(|view| dispatch!(level, simd => integrator.prepare(simd, view)))
        };
        // A bound on the distance moved in `dt`, which allows for the rounding of positions.
        let travel_in = |speed_squared: f64, dt: f64| {
            speed_squared.sqrt() * dt + 4.0 * f64::EPSILON * world.range
        };
        let before = self.prepared.replace(dt);
        if before != Some(dt) {
            let own = prepare(store);
            let all = halo.share(store, own, 0)?;
            let travel = travel_in(all.speed_squared, 0.5 * (dt - before.unwrap_or(dt)).abs());
            lists.travel += travel;
            halo.travel_left -= travel * f64::from(before.is_some() && is_shared);
        }
        let mut steps = 0;
        let mut halt = None;
        let mut walls = Vec::new();
        while steps < mid_times.len() && halt.is_none() && !halo.is_used_up() {
            walls.clear();
            let states = self.servo_states.iter().enumerate();
            walls.extend(
                states.map(|(wall, &servo)| world.walls.place(wall, mid_times[steps], servo)),
            );
            if lists.need_rebuild(&walls, world) {
                if lists.are_scattered() {
                    store.regroup();
                    lists.invalidate();
                    prepare(store);
                }
                lists.rebuild(store, world, &walls, laws.terms)?;
                watch.lap("lists");
            }
            let forces = PairForces {
                world,
                laws,
                periods: Periods::of(world),
                places: &store.places,
                motions: &store.motions,
                rows: &store.rows,
                dt: (dt / world.units.time) as f32,
                term_reach: (world.reach / world.units.length) as f32,
                closing: (2.0 * lists.travel / world.units.length) as f32,
            };
            parallel::for_each(
                &mut store.patches,
                |patch| dispatch!(level, simd => forces.accumulate(simd, patch)),
            );
            watch.lap("forces");
            let mut outcome = store.for_each_patch(
                |view| dispatch!(level, simd => integrator.step(simd, view, &walls)),
            );
            watch.lap("motion");
            if is_shared {
                outcome = halo.share(store, outcome, world.walls.servos().count())?;
                halo.travel_left -= travel_in(outcome.speed_squared, dt);
                watch.lap("communication");
            }
            for ((wall, servo), sums) in world.walls.servos().zip(outcome.servo_sums) {
                servo.advance(&mut self.servo_states[wall], sums, dt);
            }
            halt = outcome.halt;
            lists.travel += travel_in(outcome.speed_squared, dt);
            lists.skin.age += 1;
            steps += 1;
        }
        Ok(Progress { steps, halt })
    }
}

impl Stepper for CpuStepper {
    fn load(&mut self, world: &World, snapshot: Snapshot) -> Result<()> {
        self.load_with_halo(world, snapshot, Halo::default());
        Ok(())
    }

    fn run(&mut self, mid_times: &[f64], dt: f64, watch: &mut Stopwatch) -> Result<Progress> {
        match self.store.patches.len() {
            0 | 1 => self.take_steps(mid_times, dt, watch),
            // Running the loop on a thread of the pool lets each pass start without waking one.
            _ => rayon::scope(|_| self.take_steps(mid_times, dt, watch)),
        }
    }

    fn servo_states(&self) -> &[ServoState] {
        &self.servo_states
    }

    fn read(&self, with_contacts: bool) -> Result<Snapshot> {
        let rules = self.rules.as_ref().filter(|_| with_contacts);
        let contacts = rules.map(|(world, _)| self.store.contacts(world.units.length));
        Ok(Snapshot {
            contacts: contacts.unwrap_or_default(),
            grains: self.store.grains_by_id(),
        })
    }

    fn into_snapshot(mut self) -> Result<Snapshot> {
        Ok(self.unload())
    }

    fn adapter(&self) -> Option<String> {
        None
    }

    fn bytes(&self) -> usize {
        self.store.bytes()
    }
}
