//! What a check is, and the helpers that checks share.

use cellide::{Backend, Domain, Particle, Simulation, SimulationBuilder, Solver};

use super::table::Finding;
use crate::Result;

/// The solvers of hard spheres.
pub const HARD: &[Solver] = &[Solver::Impulse, Solver::Event];

/// A long run. To add one, list it in its subject's `CHECKS`, with the solvers that it holds for.
pub struct Check {
    pub name: &'static str,
    pub solvers: &'static [Solver],
    pub run: fn(Trial) -> Result<Vec<Finding>>,
}

/// What a check is run on.
#[derive(Clone, Copy)]
pub struct Trial {
    pub solver: Solver,
    pub backend: Backend,
}

impl Trial {
    /// Takes the bodies and their domain as the generators return them.
    pub fn builder(self, (particles, domain): (Vec<Particle>, Domain)) -> SimulationBuilder {
        Simulation::builder(particles)
            .domain(domain)
            .solver(self.solver)
            .backend(self.backend)
            .keep_impacts(false)
    }
}

/// Steps until there have been at least this many more collisions.
pub fn collide(simulation: &mut Simulation, collisions: f64) -> Result {
    let end = simulation.totals().collisions + collisions as u64;
    while simulation.totals().collisions < end {
        simulation.step()?;
    }
    Ok(())
}

/// The value that is furthest from `target`. A NaN is furthest of all.
pub fn worst(values: impl IntoIterator<Item = f64>, target: f64) -> f64 {
    let miss = |value: &f64| (value - target).abs();
    let worst = values
        .into_iter()
        .max_by(|a, b| miss(a).total_cmp(&miss(b)));
    worst.unwrap_or(f64::NAN)
}
