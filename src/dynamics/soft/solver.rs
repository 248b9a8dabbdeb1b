//! The host's side of a soft simulation: it owns the stepper, keeps the grains' ids and the clock,
//! and runs the inlets and outlets between batches of steps.

use glam::DVec3;

use super::backend::{self, AnyStepper};
use super::contact_list::{check_overlaps, check_start};
use super::exchange::{InletState, is_leaving, renumbered};
use super::flow::Inlet;
use super::forces::Forces;
use super::model::Model;
use super::probe::{Crossings, Probe};
use super::stepper::{Cause, Grain, Halt, MAX_OVERLAP, MAX_TRAVEL, Snapshot};
use crate::contact::ServoState;
use crate::dynamics::ledger::Ledger;
use crate::dynamics::solver::{Bodies, Integrator, Physics};
use crate::dynamics::{Particle, Partner};
use crate::stored::Sections;
use crate::{Backend, ContactLaw, Error, Report, Result};

/// The most steps asked of a stepper at once.
const BATCH: u64 = 4096;

pub(in crate::dynamics) struct SoftSolver {
    pub(super) stepper: AnyStepper,
    pub(super) report: Report,
    pub(super) model: Model,
    pub(super) dt: f64,
    /// The id of each grain, in ascending order.
    pub(super) ids: Vec<u64>,
    pub(super) next_id: u64,
    pub(super) feeds: Vec<(Inlet, InletState)>,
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
        check_start(&model.world, &grains)?;
        let expected = granular.expected(grains.len() as u64);
        let snapshot = Snapshot {
            grains,
            contacts: Vec::new(),
        };
        let (stepper, report) = backend::open(backend, expected, &model.world, snapshot)?;
        let feed = |inlet: &Inlet| (inlet.clone(), InletState::new(0.0));
        Ok(Self {
            stepper,
            report,
            model,
            dt,
            ids: (0..particles.len() as u64).collect(),
            next_id: particles.len() as u64,
            feeds: granular.inlets.iter().map(feed).collect(),
            since_exchange: 0,
            crossings: Crossings::default(),
        })
    }

    pub fn dt(&self) -> f64 {
        self.dt
    }

    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    pub fn servo_states(&self) -> &[ServoState] {
        &self.model.world.walls.servo_states
    }

    pub fn forces(&self, age: f64) -> Result<Forces> {
        Forces::new(&self.model.world, self.stepper.read(true)?, age, self.dt)
    }

    pub fn set_probes(&mut self, probes: &[Probe]) -> Result<()> {
        let grains = self.stepper.read(false)?.grains;
        self.crossings = self
            .crossings
            .counted(probes, [&grains; 2], &self.model.world.domain);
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
            .masses(&snapshot.grains, &self.model.world.domain))
    }

    /// The steps between exchanges, or `None` if there is no inlet, outlet or plane to count at. It is about the time
    /// that a new grain takes to move its own diameter, and so make room for the next.
    fn exchange_interval(&self, physics: &Physics) -> Option<u64> {
        let granular = &physics.granular;
        let diameter = self.model.least_diameter;
        let speeds = granular.templates().map(|body| body.speed_squared().sqrt());
        let speed = speeds.fold((0.5 * physics.gravity.length() * diameter).sqrt(), f64::max);
        let is_closed = granular.inlets.is_empty()
            && granular.outlets.is_empty()
            && !self.crossings.has_planes();
        (!is_closed).then(|| (diameter / (speed * self.dt)).clamp(50.0, 1000.0) as u64)
    }

    /// Removes the grains that are in an outlet, and adds those that the inlets are due.
    fn exchange(&mut self, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let outlets = &physics.granular.outlets;
        let age = ledger.age;
        let backlog = |(inlet, feed): &(Inlet, InletState)| feed.backlog(inlet, age);
        if outlets.is_empty()
            && !self.crossings.has_planes()
            && self.feeds.iter().all(|each| backlog(each) == 0)
        {
            return Ok(());
        }
        let old = self.stepper.read(true)?;
        let mut grains = Vec::new();
        let mut ids = Vec::new();
        let mut numbers = Vec::new();
        let mut totals = ledger.totals;
        for (grain, &id) in old.grains.iter().zip(&self.ids) {
            let stays = !is_leaving(grain, outlets);
            numbers.push(stays.then_some(grains.len() as u32));
            if stays {
                grains.push(*grain);
                ids.push(id);
            } else {
                totals.removed += 1;
                totals.removed_mass += grain.mass;
            }
        }
        let mut feeds = self.feeds.clone();
        for (number, (inlet, feed)) in feeds.iter_mut().enumerate() {
            feed.pour(inlet, number, &mut grains, &self.model, physics, age)?;
        }
        let added = (grains.len() - ids.len()) as u64;
        let crossings =
            self.crossings
                .counted(self.probes(), [&old.grains, &grains], &physics.domain);
        totals.inserted += added;
        totals.backlog = feeds.iter().map(backlog).fold(0, u64::saturating_add);
        if added > 0 || ids.len() < old.grains.len() {
            let of_wall = |index: u32| Some(index - old.grains.len() as u32 + grains.len() as u32);
            let contacts = renumbered(&old, |index| {
                numbers
                    .get(index as usize)
                    .map_or_else(|| of_wall(index), |&number| number)
            });
            drop(old);
            (self.stepper).load(&self.model.world, Snapshot { grains, contacts })?;
        }
        ids.extend(self.next_id..self.next_id + added);
        self.ids = ids;
        self.feeds = feeds;
        self.crossings = crossings;
        ledger.totals = totals;
        self.next_id += added;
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
        let id = self.ids[grain as usize];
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
        let are_same = old.grains.len() == bodies.len();
        let counted = self
            .crossings
            .counted(self.probes(), [&old.grains, &[]], &physics.domain);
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
        check_overlaps(&model.world, &grains, ledger.age, |side| match side {
            Partner::Body(index) => has_moved[index as usize],
            Partner::Wall(wall) => !kept_walls.contains(&Some(wall)),
        })?;
        let count = old.grains.len() as u32;
        let contacts = renumbered(&old, |index| {
            let Some((wall, face)) = index.checked_sub(count).map(|part| old_walls.wall_of(part))
            else {
                return Some(index);
            };
            Some(count + physics.walls.parts(kept_walls[wall]? as usize).start + face)
        });
        drop(old);
        let crossings = counted.counted(self.probes(), [&[], &grains], &physics.domain);
        (self.stepper).load(&model.world, Snapshot { grains, contacts })?;
        self.crossings = crossings;

        if !are_same {
            self.ids = (self.next_id..).take(bodies.len()).collect();
            self.next_id += bodies.len() as u64;
        }
        let mut earlier = std::mem::take(&mut self.feeds);
        for inlet in &physics.granular.inlets {
            let same = earlier.iter().position(|(known, _)| known == inlet);
            let feed = same.map_or(InletState::new(ledger.age), |index| earlier.remove(index).1);
            self.feeds.push((inlet.clone(), feed));
        }
        self.model = model;
        Ok(())
    }

    fn steps(&mut self, count: u64, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let interval = self.exchange_interval(physics);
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
            let progress = self.stepper.run(&mid_times, dt, &mut ledger.watch)?;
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
                self.exchange(physics, ledger)?;
                ledger.watch.lap("exchange");
            }
        }
        self.report.bytes = self.stepper.bytes();
        Ok(())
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
        )?;
        Ok((self.model.bodies(&forces.snapshot.grains), Some(forces)))
    }
}
