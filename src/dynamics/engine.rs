//! The solver that a simulation holds, whichever of the four it is.

use super::event::EventSolver;
use super::impulse::ImpulseSolver;
use super::ledger::Ledger;
use super::rigid::RigidSolver;
use super::soft::{Forces, SoftSolver};
use super::solver::{Bodies, Integrator, Physics};
use crate::Result;

/// A running solver. What all solvers do goes through [`Integrator`]. For what only one of them
/// has, such as the forms of rigid bodies or the forces between grains, match on the variant.
pub(super) enum Engine {
    Impulse(Box<ImpulseSolver>),
    Event(Box<EventSolver>),
    Soft(Box<SoftSolver>),
    Rigid(Box<RigidSolver>),
}

impl Engine {
    pub fn integrator(&self) -> &dyn Integrator {
        match self {
            Self::Impulse(solver) => &**solver,
            Self::Event(solver) => &**solver,
            Self::Soft(solver) => &**solver,
            Self::Rigid(solver) => &**solver,
        }
    }

    pub fn integrator_mut(&mut self) -> &mut dyn Integrator {
        match self {
            Self::Impulse(solver) => &mut **solver,
            Self::Event(solver) => &mut **solver,
            Self::Soft(solver) => &mut **solver,
            Self::Rigid(solver) => &mut **solver,
        }
    }

    /// See [`Integrator::steps`]. Only soft grains can be awaited.
    pub async fn steps(
        &mut self,
        count: u64,
        dt: f64,
        physics: &Physics,
        ledger: &mut Ledger,
    ) -> Result<()> {
        match self {
            Self::Soft(solver) => solver.steps_async(count, dt, physics, ledger).await,
            _ => self.integrator_mut().steps(count, dt, physics, ledger),
        }
    }

    /// See [`Integrator::finish`].
    pub fn finish(self, age: f64) -> Result<(Bodies, Option<Forces>)> {
        match self {
            Self::Impulse(solver) => solver.finish(age),
            Self::Event(solver) => solver.finish(age),
            Self::Soft(solver) => solver.finish(age),
            Self::Rigid(solver) => solver.finish(age),
        }
    }
}
