//! What scene files need to know of a simulation's settings, and the changes that only they make.

use super::builder::check_step;
use super::engine::Engine;
use super::soft::SoftSolver;
use super::solver::Physics;
use super::{Inlet, Outlet, Particle, Simulation, SimulationBuilder, Solver};
use crate::contact::Materials;
use crate::{Result, Wall};

/// The settings of contacts, with the time step that must suit them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constants {
    pub materials: Materials,
    pub restitution: f64,
    /// That of the walls with none of their own.
    pub wall_restitution: Option<f64>,
    pub dt: f64,
}

impl SimulationBuilder {
    /// Checks the settings alone, and gives the added walls, the inlets and the outlets.
    pub(crate) fn parts(&self) -> Result<(Vec<Wall>, Vec<Inlet>, Vec<Outlet>)> {
        self.physics().map(|physics| parts_of(&physics))
    }
}

impl Simulation {
    pub(crate) fn parts(&self) -> (Vec<Wall>, Vec<Inlet>, Vec<Outlet>) {
        parts_of(&self.physics)
    }

    pub(crate) fn communication(&self) -> Option<super::Communication> {
        match &self.engine {
            Engine::Soft(soft) => soft.communication(),
            _ => None,
        }
    }

    pub(crate) fn constants(&self) -> Constants {
        Constants {
            materials: self.physics.granular.materials.clone(),
            restitution: self.physics.restitution,
            wall_restitution: self.physics.wall_restitution,
            dt: self.dt,
        }
    }

    /// Checks that `bodies` can go from the constants `old` to `new`, and returns the step that they then
    /// take. Unless that `is_fixed`, it shortens as soft grains get stiffer.
    pub(crate) fn step_under(
        &self,
        bodies: &[Particle],
        [old, new]: [&Constants; 2],
        is_fixed: bool,
    ) -> Result<f64> {
        check_step(new.dt)?;
        new.materials.check()?;
        if self.solver() != Solver::Soft {
            return Ok(new.dt);
        }
        let [old_physics, new_physics] = [old, new].map(|constants| self.physics_with(constants));
        SoftSolver::step_under(bodies, [&old_physics, &new_physics], new.dt, is_fixed)
    }

    /// Contacts keep their history. A new density changes the bodies' masses, and not their velocities.
    pub(crate) fn set_constants(
        &mut self,
        constants: &Constants,
        is_step_fixed: bool,
    ) -> Result<()> {
        let old = self.constants();
        if *constants == old {
            return Ok(());
        }
        let mut state = self.state()?;
        let dt = self.step_under(&state.particles, [&old, constants], is_step_fixed)?;
        let physics = self.physics_with(constants);
        physics.admit(&mut state.particles, &mut state.forms)?;
        let laws = |simulation: &Self| match &simulation.engine {
            Engine::Soft(soft) => Some(soft.laws()),
            _ => None,
        };
        let before = laws(self);
        self.set_dt(dt);
        let loaded = self.load(&state.particles, state.images, physics);
        loaded.inspect_err(|_| self.set_dt(old.dt))?;
        let is_overridden = |body: &Particle| match [&old, constants]
            .map(|each| each.materials.of(body.kind))
        {
            [old, Some(new)] => old != Some(new) && old.and_then(|old| old.density) == new.density,
            _ => false,
        };
        if before.is_some() && before == laws(self) && state.particles.iter().any(is_overridden) {
            log::warn!(
                "a change of material has no effect, since those constants are set for the contacts \
                 directly; change them with an interaction"
            );
        }
        Ok(())
    }

    fn set_dt(&mut self, dt: f64) {
        self.dt = dt;
        match &mut self.engine {
            Engine::Soft(soft) => soft.set_dt(dt),
            Engine::Rigid(rigid) => rigid.usual_dt = dt,
            _ => {}
        }
    }

    fn physics_with(&self, constants: &Constants) -> Physics {
        let mut physics = self.physics.clone();
        physics.granular.materials = constants.materials.clone();
        physics.restitution = constants.restitution;
        (physics.walls).replace_restitution(physics.wall_restitution, constants.wall_restitution);
        physics.wall_restitution = constants.wall_restitution;
        physics
    }

    /// Replaces an inlet with one that carries on from the grains that it has added.
    pub(crate) fn edit_inlet(&mut self, number: usize, edited: &Inlet) -> Result<()> {
        let mut inlets = self.physics.granular.inlets.clone();
        inlets[number] = edited.clone().admit(number, &self.physics.domain)?;
        if let Engine::Soft(soft) = &mut self.engine {
            soft.carry_feed(number, &inlets[number], self.ledger.age);
        }
        self.set_inlets(&inlets)
    }
}

fn parts_of(physics: &Physics) -> (Vec<Wall>, Vec<Inlet>, Vec<Outlet>) {
    let flow = &physics.granular;
    (
        physics.walls.added().to_vec(),
        flow.inlets.clone(),
        flow.outlets.clone(),
    )
}
