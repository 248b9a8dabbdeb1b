//! Changing a [`Simulation`] between steps.

use super::builder::check_gravity;
use super::carried::Carried;
use super::engine::Engine;
use super::event::{Growth, JAMMED};
use super::solver::Physics;
use super::thermostat::Thermostat;
use super::{Form, Inlet, Outlet, Particle, Probe, Simulation, Solver};
use crate::{Error, Result, Wall};

impl Simulation {
    /// Replaces the bodies, in any number, as [`build`](super::SimulationBuilder::build) takes them. As many
    /// as before are taken to be the same bodies, and keep their ids, image counts and the
    /// history of their contacts. The clock, the totals and `dt` carry on.
    ///
    /// # Errors
    /// As for `build`. The old bodies then stay.
    pub fn set_particles(&mut self, particles: impl Into<Vec<Particle>>) -> Result<()> {
        let particles = particles.into();
        let mut forms = self.forms();
        if forms.len() != particles.len() && forms.iter().all(|form| form.half_extents.is_none()) {
            forms.clear();
        }
        self.set_particles_and_forms(particles, forms)
    }

    /// As [`set_particles`](Self::set_particles), which keeps the forms as they are.
    ///
    /// # Errors
    /// As for [`build`](super::SimulationBuilder::build). The old bodies then stay.
    pub fn set_particles_and_forms(
        &mut self,
        particles: impl Into<Vec<Particle>>,
        forms: impl Into<Vec<Form>>,
    ) -> Result<()> {
        let mut particles = self.physics.ranks.even(particles.into())?;
        let mut forms = forms.into();
        self.physics.admit(&mut particles, &mut forms)?;
        self.physics.check_bodies(&particles, self.ledger.age)?;
        let mut images = self.state()?.images;
        if images.len() != particles.len() {
            images = Vec::new();
        }
        let Engine::Rigid(rigid) = &mut self.engine else {
            return self.load(&particles, images, self.physics.clone());
        };
        rigid.place(&particles, &forms, &self.physics)?;
        self.carried = Carried::new(&[], &images);
        Ok(())
    }

    /// Changes the acceleration of every body. `dt` stays as it is.
    ///
    /// # Errors
    /// As for [`build`](super::SimulationBuilder::build). Nothing is then changed.
    pub fn set_gravity(&mut self, gravity: [f64; 3]) -> Result<()> {
        check_gravity(gravity, &self.physics.domain)?;
        self.change(|physics| {
            physics.gravity = gravity.into();
            Ok(())
        })
    }

    /// Replaces the walls that were added to the box's own. One that was there before carries on
    /// moving as it was, and keeps its contacts; a new one starts to move now. To change only a
    /// wall's motion, use [`set_wall_motion`](Self::set_wall_motion).
    ///
    /// # Errors
    /// As for [`build`](super::SimulationBuilder::build). Nothing is then changed.
    pub fn set_walls(&mut self, walls: &[Wall]) -> Result<()> {
        let age = self.ledger.age;
        self.change(|physics| physics.set_walls(walls, age))
    }

    /// Changes the motion of one of the [`walls`](Self::walls), where it stands. It does not jump, and its
    /// contacts keep their history. `motion` is given the wall at rest, and adds any motion to it.
    ///
    /// ```
    /// use cellide::{Particle, Simulation, Solver, Wall};
    ///
    /// let lift = Wall::plane([0.0; 3], [0.0, 0.0, 1.0]).with_velocity([0.0, 0.0, 1.0]);
    /// let builder = Simulation::builder([Particle::new([0.0, 0.0, 9.0], 0.5)]);
    /// let mut simulation = builder.solver(Solver::Soft).wall(lift).build()?;
    /// simulation.advance(2.0)?;
    /// simulation.set_wall_motion(0, |wall| wall.with_velocity([0.0, 0.0, -0.5]))?;
    /// simulation.advance(2.0)?;
    /// simulation.set_wall_motion(0, |stopped| stopped)?;
    /// assert!((simulation.walls()[0].distance([0.0; 3]) + 1.0).abs() < 1e-9);
    /// # Ok::<(), cellide::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such wall, or as for [`build`](super::SimulationBuilder::build). Nothing is then changed.
    pub fn set_wall_motion(
        &mut self,
        number: usize,
        motion: impl FnOnce(Wall) -> Wall,
    ) -> Result<()> {
        let mut walls = self.walls().to_vec();
        let Some(wall) = walls.get_mut(number) else {
            let reason = format!(
                "number {number} was asked for, and there are {}, counted from zero",
                self.walls().len()
            );
            return Err(Error::setting("wall", reason));
        };
        *wall = self.wall_at_rest(number);
        wall.motion = motion(wall.clone()).motion;
        let age = self.ledger.age;
        self.change(|physics| {
            physics.set_walls(&walls, age)?;
            // A wall that has come back to its start equals its old self, but its motion is new.
            physics
                .walls
                .restart(physics.walls.box_walls() + number, age);
            Ok(())
        })
    }

    /// One of the added walls where it stands, with no motion.
    pub(crate) fn wall_at_rest(&self, number: usize) -> Wall {
        let walls = &self.physics.walls;
        walls.stopped(walls.box_walls() + number, self.ledger.age)
    }

    /// Replaces the inlets. One that was there before carries on from the grains it has added.
    ///
    /// # Errors
    /// As for [`build`](super::SimulationBuilder::build). Nothing is then changed.
    pub fn set_inlets(&mut self, inlets: &[Inlet]) -> Result<()> {
        self.change(|physics| physics.set_flow(inlets.to_vec(), physics.granular.outlets.clone()))
    }

    /// Replaces the outlets.
    ///
    /// # Errors
    /// As for [`build`](super::SimulationBuilder::build). Nothing is then changed.
    pub fn set_outlets(&mut self, outlets: &[Outlet]) -> Result<()> {
        self.change(|physics| physics.set_flow(physics.granular.inlets.clone(), outlets.to_vec()))
    }

    /// Replaces the probes, which every [`Sample`](crate::observe::Sample) then reads. A plane that was
    /// there before keeps the mass that it has counted.
    ///
    /// # Errors
    /// If the solver is not the soft one, or a probe has no volume, normal or radius.
    pub fn set_probes(&mut self, probes: &[Probe]) -> Result<()> {
        for (number, probe) in probes.iter().enumerate() {
            self.physics.require_soft("probe", "was given")?;
            probe.check(number, &self.physics.domain)?;
        }
        match &mut self.engine {
            Engine::Soft(soft) => soft.set_probes(probes),
            _ => Ok(()),
        }
    }

    /// Applies `edit` to a copy of the physics, and reloads the bodies under it. After an error
    /// nothing has changed.
    pub(super) fn change(&mut self, edit: impl FnOnce(&mut Physics) -> Result<()>) -> Result<()> {
        let state = self.state()?;
        let mut physics = self.physics.clone();
        edit(&mut physics)?;
        if physics.walls.added() != self.physics.walls.added() {
            let first = physics.ranks.locate(state.particles.len()).0.start;
            (physics.check_bodies(&state.particles, self.ledger.age))
                .map_err(|error| error.in_block(first))?;
            physics.warn_of_coarse_fields(&state.particles);
        }
        self.load(&state.particles, state.images, physics)
    }

    /// Changes the [thermostat](super::SimulationBuilder::thermostat), or with `None` removes it. A new
    /// temperature takes hold at once.
    ///
    /// # Errors
    /// If the temperature is not positive, or the bodies have no motion to scale.
    pub fn set_thermostat(&mut self, temperature: Option<f64>) -> Result<()> {
        let thermostat = temperature.map(Thermostat::new).transpose()?;
        if let Some(thermostat) = thermostat {
            thermostat.start(&mut self.state()?.particles, &self.physics)?;
            thermostat.hold(self.engine.integrator_mut(), &self.physics)?;
        }
        self.thermostat = thermostat;
        Ok(())
    }

    /// Grows all radii in proportion, by the method of Lubachevsky and Stillinger, until the bodies
    /// fill the share `packing` of the box or jam. Returns the packing reached.
    ///
    /// `rate` is the growth of the mean diameter over the thermal speed √(kT / m): 0.01 jams equal
    /// spheres at random, and far less lets them crystallise. Under any solver the growth is
    /// event-driven, elastic and weightless. The masses, the temperature, the momentum, the clock,
    /// the totals and `dt` stay as they were.
    ///
    /// # Errors
    /// If an axis is open, the bodies overlap or are at rest, `packing` is below the present one or
    /// above 1, or `rate` is not from 1e-9 to 1. Nothing is then changed.
    pub fn grow(&mut self, packing: f64, rate: f64) -> Result<f64> {
        self.grow_until(packing, rate, JAMMED)
    }

    /// Grows, but gives up once bodies fly less than `least_flight` diameters between events.
    pub(crate) fn grow_until(&mut self, packing: f64, rate: f64, least_flight: f64) -> Result<f64> {
        let mut state = self.state()?;
        let is_frozen = state.particles.iter().any(|body| body.is_frozen);
        let has_boxes = state.forms.iter().any(|form| form.half_extents.is_some());
        if is_frozen || has_boxes || !self.physics.walls.iter().all(Wall::suits_hard_bodies) {
            let reason = "is event-driven, and takes no boxes, frozen grains, cylinders, plates, meshes, distance \
                          fields or moving walls; add those afterwards";
            return Err(Error::setting("growth", reason));
        }
        let growth = Growth {
            packing,
            rate,
            least_flight,
        };
        let reached = growth.apply(&mut state, &self.physics)?;
        self.load(&state.particles, state.images, self.physics.clone())?;
        Ok(reached)
    }

    /// Hands validated bodies and physics to the solver, and keeps aside what that does not hold.
    pub(super) fn load(
        &mut self,
        bodies: &[Particle],
        images: Vec<[i32; 3]>,
        physics: Physics,
    ) -> Result<()> {
        self.ledger.watch.resume();
        self.engine
            .integrator_mut()
            .load(bodies, &physics, &mut self.ledger)?;
        if physics.solver != Solver::Soft {
            let ignored = if physics.solver.is_smooth() {
                bodies
            } else {
                &[]
            };
            self.carried = Carried::new(ignored, &images);
        }
        self.physics = physics;
        Ok(())
    }
}
