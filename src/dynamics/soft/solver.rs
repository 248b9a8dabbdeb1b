//! The host's side of a soft simulation: it owns the stepper, keeps the grains' ids and the clock,
//! and runs the inlets and outlets between batches of steps.

use glam::DVec3;

use super::backend::{self, AnyStepper};
use super::contact_list::{check_overlaps, check_start};
use super::forces::Forces;
use super::inlet::{Feed, Inlet};
use super::model::Model;
use super::probe::{Crossings, Probe};
use super::stepper::{Cause, Grain, Halt, MAX_OVERLAP, MAX_TRAVEL, Snapshot};
use crate::Ranks;
use crate::contact::ServoState;
use crate::device::wait::{blocking, check_can_wait, is_blocking};
use crate::dynamics::ledger::Ledger;
use crate::dynamics::solver::{Bodies, Integrator, Physics};
use crate::dynamics::{Particle, Partner};
use crate::stored::Sections;
use crate::{Backend, ContactLaw, Error, Report, Result};

/// The most steps asked of a stepper at once.
const BATCH: u64 = 4096;

pub(in crate::dynamics) struct SoftSolver {
    /// On many ranks, every list of grains here is this rank's even block of the whole.
    pub(super) ranks: Ranks,
    pub(super) stepper: AnyStepper,
    pub(super) report: Report,
    pub(super) model: Model,
    pub(super) dt: f64,
    /// The id of each grain, in ascending order.
    pub(super) ids: Vec<u64>,
    pub(super) next_id: u64,
    pub(super) feeds: Vec<(Inlet, Feed)>,
    /// The steps since grains were last added at inlets and removed at outlets.
    pub(super) since_exchange: u64,
    pub(super) crossings: Crossings,
}

impl SoftSolver {
    /// Takes the user's `dt`, or else a safe one that is no longer than `ceiling`.
    pub fn new(
        backend: Backend,
        particles: &[Particle],
        physics: &Physics,
        dt: Option<f64>,
        ceiling: f64,
    ) -> Result<Self> {
        let model = Model::new(particles, physics)?;
        let granular = &physics.granular;
        // The limit for Hertz's law already assumes a deep overlap, so it needs less margin.
        let share = match granular.materials.law {
            ContactLaw::Hertz => 0.2,
            ContactLaw::Hooke => 0.1,
        };
        let dt = dt.unwrap_or(
            ceiling
                .min(share * model.longest_step)
                .min(model.longest_for_meshes()),
        );
        model.check_step(dt)?;
        let grains = particles.iter().map(|body| model.grain(body, physics));
        let grains: Vec<Grain> = grains.collect();
        let ranks = &physics.ranks;
        let (block, total) = ranks.locate(grains.len());
        let grains = check_start(&model.world, grains, ranks)?;
        let expected = granular.expected(total, physics.domain.dim());
        let snapshot = Snapshot {
            grains,
            contacts: Vec::new(),
        };
        let (stepper, report) = backend::open(backend, expected, &model.world, snapshot, ranks)?;
        let feed = |inlet: &Inlet| (inlet.clone(), Feed::new(0.0));
        Ok(Self {
            ranks: ranks.clone(),
            stepper,
            report,
            model,
            dt,
            ids: block.collect(),
            next_id: total,
            feeds: granular.inlets.iter().map(feed).collect(),
            since_exchange: 0,
            crossings: Crossings::default(),
        })
    }

    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// The next load checks it.
    #[cfg(feature = "io")]
    pub fn set_dt(&mut self, dt: f64) {
        self.dt = dt;
    }

    /// Checks that the grains can take other materials, and returns the step for them. Unless that
    /// `is_fixed`, it is `dt` shortened as much as the stability limit has fallen.
    #[cfg(feature = "io")]
    pub fn step_under(
        bodies: &[Particle],
        [old, new]: [&Physics; 2],
        dt: f64,
        is_fixed: bool,
    ) -> Result<f64> {
        let [before, after] = [Model::new(bodies, old)?, Model::new(bodies, new)?];
        let share = (after.longest_step / before.longest_step).min(1.0);
        let dt = if is_fixed { dt } else { dt * share };
        after.check_step(dt).map(|()| dt)
    }

    /// The laws between the grains' kinds and at the walls.
    #[cfg(feature = "io")]
    pub fn laws(&self) -> Vec<super::law::PairLaw> {
        self.model.world.laws.clone()
    }

    #[cfg(feature = "io")]
    pub fn communication(&self) -> Option<super::Communication> {
        match &self.stepper {
            AnyStepper::Distributed(stepper) => Some(stepper.communication()),
            _ => None,
        }
    }

    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    pub fn servo_states(&self) -> &[ServoState] {
        &self.model.world.walls.servo_states
    }

    pub fn forces(&self, age: f64) -> Result<Forces> {
        Forces::new(
            &self.model.world,
            self.stepper.read(true)?,
            age,
            self.dt,
            &self.ranks,
        )
    }

    pub fn set_probes(&mut self, probes: &[Probe]) -> Result<()> {
        let grains = self.stepper.read(false)?.grains;
        self.crossings =
            self.crossings
                .counted(probes, [&grains; 2], &self.model.world.domain, &self.ranks);
        Ok(())
    }

    pub fn probes(&self) -> &[Probe] {
        &self.crossings.probes
    }

    /// For each probe, the mass that has crossed it.
    pub fn crossed_masses(&self) -> Result<Vec<f64>> {
        let snapshot = if self.crossings.has_planes() {
            self.stepper.read(false)?
        } else {
            Snapshot::default()
        };
        Ok(self
            .crossings
            .masses(&snapshot.grains, &self.model.world.domain, &self.ranks))
    }

    /// See [`GpuStepper::fetch`](super::gpu::GpuStepper::fetch).
    pub async fn fetch(&mut self, is_within_step: bool) -> Result<()> {
        match &mut self.stepper {
            // Within a blocking call, each read fetches only what it needs.
            AnyStepper::Gpu(stepper) if !is_blocking() => stepper.fetch(is_within_step).await,
            _ => Ok(()),
        }
    }

    /// See [`Integrator::steps`].
    pub async fn steps_async(
        &mut self,
        count: u64,
        dt: f64,
        physics: &Physics,
        ledger: &mut Ledger,
    ) -> Result<()> {
        if let AnyStepper::Gpu(stepper) = &mut self.stepper {
            check_can_wait()?;
            stepper.check_idle()?;
            stepper.is_stepping = true;
        }
        let outcome = self.take_steps(count, dt, physics, ledger).await;
        if let AnyStepper::Gpu(stepper) = &mut self.stepper {
            stepper.is_stepping = false;
        }
        outcome
    }

    async fn take_steps(
        &mut self,
        count: u64,
        dt: f64,
        physics: &Physics,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let interval = self.exchange_interval(physics);
        let is_starting = |(inlet, feed): &(Inlet, Feed)| feed.is_starting(inlet, ledger.age);
        if count > 0 && self.feeds.iter().any(is_starting) {
            self.exchange(physics, ledger).await?;
        }
        let mut left = count;
        while left > 0 {
            let until_exchange = interval.map(|all| all.saturating_sub(self.since_exchange).max(1));
            let batch = left.min(until_exchange.unwrap_or(BATCH));
            // The clocks advance one step at a time, so that the size of a batch changes no bit.
            let ages = std::iter::successors(Some(ledger.age), |age| Some(age + dt));
            let mid_times: Vec<f64> = ages
                .map(|age| age + 0.5 * dt)
                .take(batch as usize)
                .collect();
            let progress = self
                .stepper
                .run_async(&mid_times, dt, &mut ledger.watch)
                .await?;
            let servo_states = &mut self.model.world.walls.servo_states;
            servo_states.copy_from_slice(self.stepper.servo_states());
            for _ in 0..progress.steps {
                ledger.age += dt;
                ledger.time += dt;
                ledger.totals.steps += 1;
            }
            if let Some(halt) = progress.halt {
                return Err(self.blow_up(halt, ledger.totals.steps));
            }
            left -= batch;
            self.since_exchange = interval.map_or(0, |_| self.since_exchange + batch);
            if until_exchange == Some(batch) {
                self.since_exchange = 0;
                self.exchange(physics, ledger).await?;
            }
        }
        self.report.bytes = self.stepper.bytes();
        Ok(())
    }

    fn blow_up(&self, Halt { grain, cause }: Halt, step: u64) -> Error {
        let reason = match cause {
            Cause::Crushed => format!(
                "is pressed more than {MAX_OVERLAP} of a radius into a neighbour or a wall; use a \
                 stiffer material, lower speeds or loads, or a shorter dt"
            ),
            Cause::TooFast => format!(
                "moved more than {MAX_TRAVEL} of its radius in one step; use a shorter dt, or \
                 catch falling grains with a wall or an outlet"
            ),
            Cause::OutOfRange => format!(
                "flew {:e} from the origin; catch it with a wall or an outlet",
                self.model.world.range
            ),
        };
        let fetched = self.ranks.fetch(&self.ids, &[grain.into()]);
        let id = fetched.map_or(grain.into(), |ids| ids[0]);
        Error::BlowUp { step, id, reason }
    }
}

impl Integrator for SoftSolver {
    /// If the number of bodies is unchanged, they are taken to be the same grains, and keep their
    /// ids and their contacts' history.
    fn load(&mut self, bodies: &[Particle], physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let model = Model::new(bodies, physics)?;
        model.check_step(self.dt)?;
        let mut old = self.stepper.read(true)?;
        let are_same = !self.ranks.any(old.grains.len() != bodies.len());
        let counted = self.crossings.counted(
            self.probes(),
            [&old.grains, &[]],
            &physics.domain,
            &self.ranks,
        );
        if !are_same {
            old = Snapshot::default();
        }
        let grain = |body| model.grain(body, physics);
        let mut grains: Vec<Grain> = bodies.iter().map(grain).collect();
        let rescale = (self.model.world.range / model.world.range) as f32;
        let mut has_moved = vec![true; grains.len()];
        for (index, (grain, before)) in grains.iter_mut().zip(&old.grains).enumerate() {
            if bodies[index].position == before.position.to_array() {
                has_moved[index] = grain.radius != before.radius;
                grain.position = before.position;
                grain.image = [0; 3];
                grain.residue = before.residue.map(|part| part * rescale);
            }
            for (count, earlier) in grain.image.iter_mut().zip(before.image) {
                *count = count.saturating_add(earlier);
            }
        }
        let old_walls = &self.model.world.walls;
        let kept_walls = old_walls.successors(&physics.walls, ledger.age, model.least_diameter);
        let (grains, _) =
            check_overlaps(
                &model.world,
                grains,
                ledger.age,
                &self.ranks,
                |side| match side {
                    Partner::Body(index) => has_moved.get(index as usize) == Some(&true),
                    Partner::Wall(wall) => !kept_walls.contains(&Some(wall)),
                },
            )?;
        let count = self.ranks.total(old.grains.len()) as u32;
        let contacts = old.renumbered(|index| {
            let Some((wall, face)) = index.checked_sub(count).map(|part| old_walls.wall_of(part))
            else {
                return Some(index);
            };
            Some(count + physics.walls.parts(kept_walls[wall]? as usize).start + face)
        });
        drop(old);
        let crossings =
            counted.counted(self.probes(), [&[], &grains], &physics.domain, &self.ranks);
        (self.stepper).load(&model.world, Snapshot { grains, contacts })?;
        self.crossings = crossings;

        if !are_same {
            let (block, total) = self.ranks.locate(bodies.len());
            self.ids = block.map(|index| self.next_id + index).collect();
            self.next_id += total;
        }
        let mut earlier = std::mem::take(&mut self.feeds);
        for inlet in &physics.granular.inlets {
            let same = earlier.iter().position(|(known, _)| known == inlet);
            let feed = same.map_or(Feed::new(ledger.age), |index| earlier.remove(index).1);
            self.feeds.push((inlet.clone(), feed));
        }
        self.model = model;
        Ok(())
    }

    fn steps(&mut self, count: u64, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        blocking(self.steps_async(count, dt, physics, ledger))
    }

    fn step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        self.steps(1, dt, physics, ledger)
    }

    fn set_velocities(&mut self, velocities: &[DVec3], _: &Physics) -> Result<()> {
        let mut snapshot = self.stepper.read(true)?;
        let each = snapshot.grains.iter_mut().zip(velocities);
        for (grain, &velocity) in each.filter(|each| !each.0.is_frozen) {
            grain.velocity = velocity;
        }
        self.stepper.load(&self.model.world, snapshot)
    }

    fn read(&self) -> Result<Bodies> {
        Ok(self.model.bodies(&self.stepper.read(false)?.grains))
    }

    fn save(&self, sections: &mut Sections) -> Result<()> {
        self.store(sections)
    }

    fn search_report(&self) -> &Report {
        &self.report
    }

    fn finish(self: Box<Self>, age: f64) -> Result<(Bodies, Option<Forces>)> {
        let forces = Forces::new(
            &self.model.world,
            self.stepper.into_snapshot()?,
            age,
            self.dt,
            &self.ranks,
        )?;
        Ok((self.model.bodies(forces.own_grains()), Some(forces)))
    }
}
