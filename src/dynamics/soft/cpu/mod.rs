//! Soft grains on the CPU. `docs/internals/soft-steppers.md` says how it works.
//!
//! A step is two passes over the patches, `forces` and then `motion`. Before it, `lists` are
//! rebuilt if their `skin` is spent.

mod forces;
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

use self::forces::Field;
use self::law::Laws;
use self::lists::Lists;
use self::motion::Mover;
use self::store::{Store, spread};
use crate::Result;
use crate::dynamics::soft::stepper::{Progress, Snapshot, Stepper, World};
use crate::stopwatch::Stopwatch;

pub(crate) struct CpuStepper {
    level: Level,
    rules: Option<(World, Laws)>,
    store: Store,
    lists: Lists,
    /// The `dt` that the store's places look ahead by.
    prepared: Option<f64>,
}

impl Default for CpuStepper {
    fn default() -> Self {
        Self {
            level: Level::new(),
            rules: None,
            store: Store::default(),
            lists: Lists::default(),
            prepared: None,
        }
    }
}

impl CpuStepper {
    fn take_steps(&mut self, middles: &[f64], dt: f64, watch: &mut Stopwatch) -> Result<Progress> {
        let (world, laws) = self.rules.as_ref().expect("it was loaded");
        let (level, store, lists) = (self.level, &mut self.store, &mut self.lists);
        let mover = Mover::new(world, dt);
        let prepare = |store: &mut Store| {
            store.each_share(|share| dispatch!(level, simd => mover.prepare(simd, share)))
        };
        // Positions are rounded as they move.
        let stride = |speed: f64, dt: f64| speed.sqrt() * dt + 4.0 * f64::EPSILON * world.range;
        let before = self.prepared.replace(dt);
        if before != Some(dt) {
            lists.travel += stride(
                prepare(store).speed,
                0.5 * (dt - before.unwrap_or(dt)).abs(),
            );
        }
        let (mut steps, mut halt, mut walls) = (0, None, Vec::new());
        while steps < middles.len() && halt.is_none() {
            walls.clear();
            walls.extend(world.walls.placed(middles[steps]));
            if lists.expire(&walls, world) {
                if lists.are_scattered() {
                    store.regroup();
                    lists.forget();
                    prepare(store);
                }
                lists.rebuild(store, (world, &walls), laws.has_rolling)?;
                watch.lap("lists");
            }
            let field = Field {
                world,
                laws,
                places: &store.places,
                motions: &store.motions,
                rows: &store.rows,
                dt: (dt / world.units.time) as f32,
                closing: (2.0 * lists.travel / world.units.length) as f32,
            };
            let patches = store.patches.iter_mut().collect();
            spread(
                patches,
                |patch| dispatch!(level, simd => field.press(simd, patch)),
            );
            watch.lap("forces");
            let outcome =
                store.each_share(|share| dispatch!(level, simd => mover.step(simd, share, &walls)));
            watch.lap("motion");
            halt = outcome.halt;
            lists.travel += stride(outcome.speed, dt);
            lists.skin.age += 1;
            steps += 1;
        }
        Ok(Progress { steps, halt })
    }
}

impl Stepper for CpuStepper {
    fn load(&mut self, world: &World, snapshot: Snapshot) -> Result<()> {
        let diameters = snapshot.grains.iter().map(|grain| 2.0 * grain.radius);
        self.lists.skin.diameter = diameters.reduce(f64::min).unwrap_or(1.0);
        self.lists.forget();
        self.store.load(snapshot, world.units.length);
        (self.rules, self.prepared) = (Some((world.clone(), Laws::new(world))), None);
        Ok(())
    }

    fn run(&mut self, middles: &[f64], dt: f64, watch: &mut Stopwatch) -> Result<Progress> {
        match self.store.patches.len() {
            0 | 1 => self.take_steps(middles, dt, watch),
            // From inside the pool, a pass starts without waking a thread.
            _ => rayon::scope(|_| self.take_steps(middles, dt, watch)),
        }
    }

    fn read(&self, with_links: bool) -> Result<Snapshot> {
        let rules = self.rules.as_ref().filter(|_| with_links);
        let links = rules.map(|(world, _)| self.store.links(world.units.length));
        Ok(Snapshot {
            links: links.unwrap_or_default(),
            grains: self.store.grains_by_id(),
        })
    }

    fn into_snapshot(mut self: Box<Self>) -> Result<Snapshot> {
        (self.lists, self.store.places, self.store.motions) = Default::default();
        let links = (self.rules).map(|(world, _)| self.store.links(world.units.length));
        self.store.patches = Vec::new();
        Ok(Snapshot {
            links: links.unwrap_or_default(),
            grains: self.store.grains_by_id(),
        })
    }

    fn adapter(&self) -> Option<String> {
        None
    }

    fn bytes(&self) -> usize {
        self.store.bytes()
    }
}
