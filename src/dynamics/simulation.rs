//! [`Simulation`]: the public interface to every solver.

use super::carried::Carried;
use super::engine::Engine;
use super::ledger::Ledger;
use super::solver::Physics;
use super::thermostat::Thermostat;
use super::{
    Forces, Form, Impact, Particle, Penetration, SimulationBuilder, Solver, State, Totals,
};
use crate::Ranks;
use crate::device::wait::blocking;
use crate::{Domain, Error, Report, Result, Stage, Wall};

/// The last step on the way to a time may be this many times `dt`. Otherwise rounding could leave a
/// tiny extra step.
const LAST_STEP_STRETCH: f64 = 1.0 + 1e-6;

/// The most steps that [`Simulation::advance`] hands to the solver at once.
const MAX_STEPS_AT_ONCE: usize = 1 << 16;

/// Particles in motion. It works on the current rayon thread pool, and gives the same bits for
/// any number of threads. The hard solvers do so on any back end too, and the soft solver on any
/// one adapter. Reading from it never changes what it does next.
///
/// ```
/// use cellide::{Particle, Simulation};
///
/// let cue = Particle::new([0.0; 3], 0.5).with_velocity([1.0, 0.0, 0.0]);
/// let target = Particle::new([2.0, 0.0, 0.0], 0.5);
/// let mut simulation = Simulation::builder([cue, target]).restitution(0.5).build()?;
/// simulation.advance(2.0)?;
/// assert_eq!(simulation.state()?.particles()[1].velocity, [0.75, 0.0, 0.0]);
/// # Ok::<(), cellide::Error>(())
/// ```
pub struct Simulation {
    pub(super) engine: Engine,
    pub(super) physics: Physics,
    pub(super) ledger: Ledger,
    pub(super) dt: f64,
    pub(super) carried: Carried,
    pub(super) thermostat: Option<Thermostat>,
}

impl Simulation {
    /// Starts setting up a simulation of these bodies.
    pub fn builder(particles: impl Into<Vec<Particle>>) -> SimulationBuilder {
        SimulationBuilder::new(particles.into())
    }

    /// Takes one step of [`dt`](Self::dt).
    ///
    /// # Errors
    /// If a pair search fails, `dt` is far too long for the speeds, or soft grains
    /// [blow up](Error::BlowUp). The bodies and the clock then stand at the moment that was
    /// reached.
    pub fn step(&mut self) -> Result<()> {
        self.advance_steps(1)
    }

    /// Takes this many steps. The result is that of single ones, but the soft solver then sends a
    /// GPU many at once.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn advance_steps(&mut self, count: u64) -> Result<()> {
        blocking(self.advance_steps_async(count))
    }

    /// [`advance_steps`](Self::advance_steps), without blocking while a GPU steps soft grains. A
    /// browser can step them on its GPU in no other way. Any other simulation takes its steps when the
    /// future is first polled.
    ///
    /// Await it to its end. If it is dropped while the GPU works, the grains no longer match the
    /// clock, and later steps and reads fail.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub async fn advance_steps_async(&mut self, count: u64) -> Result<()> {
        self.step_by(count, self.dt).await
    }

    /// Copies soft grains from the GPU without blocking, and keeps the copy until the next step.
    /// [`state`](Self::state), checkpoints, changes and all else that reads them then use it. In a
    /// browser, those calls fail without it. For any other simulation it does nothing.
    ///
    /// # Errors
    /// If the GPU fails.
    pub async fn fetch(&mut self) -> Result<()> {
        match &mut self.engine {
            Engine::Soft(soft) => soft.fetch(false).await,
            _ => Ok(()),
        }
    }

    /// Takes one step, cut short if it would pass the time `end`. Returns false, and does nothing,
    /// once the clock has reached `end`.
    ///
    /// # Errors
    /// As for [`step`](Self::step), or if `end` is more than 1e15 steps away.
    pub fn step_towards(&mut self, end: f64) -> Result<bool> {
        blocking(self.step_towards_async(end))
    }

    pub(crate) async fn step_towards_async(&mut self, end: f64) -> Result<bool> {
        let remaining = end - self.time();
        self.check_end(end)?;
        if remaining > self.dt * LAST_STEP_STRETCH {
            self.step_by(1, self.dt).await?;
        } else if remaining > 0.0 {
            self.step_by(1, remaining).await?;
            self.ledger.time = end;
        }
        Ok(remaining > 0.0)
    }

    /// Steps until exactly `duration` has passed.
    ///
    /// # Errors
    /// As for [`step_towards`](Self::step_towards), or if `duration` is negative.
    pub fn advance(&mut self, duration: f64) -> Result<()> {
        if duration < 0.0 {
            let reason = format!("is {duration:?}, and must be 0 or more");
            return Err(Error::setting("time", reason));
        }
        let end = self.time() + duration;
        while self.step_towards(end)? {
            let times = std::iter::successors(Some(self.time()), |time| Some(time + self.dt));
            let whole = times.take_while(|time| end - time > 2.0 * self.dt);
            self.advance_steps(whole.take(MAX_STEPS_AT_ONCE).count() as u64)?;
        }
        Ok(())
    }

    fn check_end(&self, end: f64) -> Result<()> {
        if end.is_nan() || end / self.dt > 1e15 {
            let reason = format!("is {end:?}, and must be within 1e15 steps of {:?}", self.dt);
            return Err(Error::setting("time", reason));
        }
        Ok(())
    }

    async fn step_by(&mut self, count: u64, dt: f64) -> Result<()> {
        let outcome = self.integrate(count, dt).await;
        if let Engine::Soft(soft) = &self.engine {
            (self.physics.walls.servo_states).copy_from_slice(soft.servo_states());
        }
        outcome
    }

    async fn integrate(&mut self, count: u64, dt: f64) -> Result<()> {
        self.ledger.watch.resume();
        let Some(thermostat) = self.thermostat else {
            return self
                .engine
                .steps(count, dt, &self.physics, &mut self.ledger)
                .await;
        };
        for _ in 0..count {
            self.engine
                .steps(1, dt, &self.physics, &mut self.ledger)
                .await?;
            if let Engine::Soft(soft) = &mut self.engine {
                soft.fetch(true).await?;
            }
            thermostat.hold(self.engine.integrator_mut(), &self.physics)?;
            self.ledger.watch.lap("thermostat");
        }
        Ok(())
    }

    /// A copy of the bodies as they are now.
    ///
    /// # Errors
    /// If the solver keeps them on a GPU, and that fails.
    pub fn state(&self) -> Result<State> {
        let bodies = self.engine.integrator().read()?;
        Ok(self
            .state_without_bodies()
            .with_bodies(bodies, &self.carried))
    }

    /// Ends the simulation. Gives its last [`state`](Self::state), and under the soft solver its
    /// [`forces`](Self::forces), with less memory in use than those calls need.
    ///
    /// # Errors
    /// As for `state`.
    pub fn finish(self) -> Result<(State, Option<Forces>)> {
        let state = self.state_without_bodies();
        let (bodies, forces) = self.engine.finish(self.ledger.age)?;
        Ok((state.with_bodies(bodies, &self.carried), forces))
    }

    fn state_without_bodies(&self) -> State {
        State {
            particles: Vec::new(),
            images: Vec::new(),
            ids: self.ids(),
            forms: self.forms(),
            domain: self.physics.domain,
            gravity: self.physics.gravity,
            walls: self.physics.walls.at(self.ledger.age),
            ranks: self.physics.ranks.clone(),
        }
    }

    pub(super) fn forms(&self) -> Vec<Form> {
        match &self.engine {
            Engine::Rigid(rigid) => rigid.forms(),
            _ => Vec::new(),
        }
    }

    fn ids(&self) -> Vec<u64> {
        match &self.engine {
            Engine::Soft(soft) => soft.ids().to_vec(),
            _ => Vec::new(),
        }
    }

    /// The force at every contact and on every wall, from a fresh search on the CPU.
    ///
    /// # Errors
    /// If the solver is not [`Solver::Soft`](super::Solver::Soft), or as for
    /// [`state`](Self::state).
    pub fn forces(&self) -> Result<Forces> {
        let reason = "exist only under the soft solver; hard bodies have impacts instead";
        match &self.engine {
            Engine::Soft(soft) => soft.forces(self.ledger.age),
            _ => Err(Error::setting("forces", reason)),
        }
    }

    /// Sets the clock, the totals and the stages' times back to zero, as after a warm-up.
    pub fn reset_clock(&mut self) {
        self.ledger = Ledger {
            age: self.ledger.age,
            ..Ledger::new(self.ledger.impacts.is_some())
        };
    }

    /// The processes that share it. If there are several, most calls are collective, and a
    /// [`state`](Self::state) holds this rank's block of the bodies.
    pub fn ranks(&self) -> &Ranks {
        &self.physics.ranks
    }

    /// The simulated time so far.
    pub fn time(&self) -> f64 {
        self.ledger.time
    }

    /// The time step.
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// How the bodies are moved.
    pub fn solver(&self) -> Solver {
        self.physics.solver
    }

    /// The walls that were added to the box's own, as they were before they moved, or when their
    /// [motion was last set](Self::set_wall_motion).
    pub fn walls(&self) -> &[Wall] {
        self.physics.walls.added()
    }

    /// The space that the bodies move in.
    pub fn domain(&self) -> Domain {
        self.physics.domain
    }

    /// The acceleration of every body.
    pub fn gravity(&self) -> [f64; 3] {
        self.physics.gravity.into()
    }

    /// Counts and sums over the run so far.
    pub fn totals(&self) -> Totals {
        self.ledger.totals
    }

    /// The impacts of the last step, in time order.
    pub fn impacts(&self) -> &[Impact] {
        self.ledger.impacts.as_deref().unwrap_or_default()
    }

    /// What touched or overlapped at the end of the last step, before any response. It is empty
    /// under [`Response::Rewind`](super::Response::Rewind).
    pub fn contacts(&self) -> &[Penetration] {
        &self.ledger.penetrations
    }

    /// The real time spent in each stage, over the run so far.
    pub fn stages(&self) -> &[Stage] {
        &self.ledger.watch.stages
    }

    /// The part of the [stages](Self::stages) in which the host only waited for a GPU.
    pub fn device_seconds(&self) -> f64 {
        self.ledger.watch.device_seconds
    }

    /// How the last pair search ran, and on which back end.
    pub fn search_report(&self) -> &Report {
        self.engine.integrator().search_report()
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Simulation");
        fields.field("time", &self.time()).field("dt", &self.dt);
        fields.finish_non_exhaustive()
    }
}
