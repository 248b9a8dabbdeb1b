//! `cellide validate`: long runs, held to published physics. Each subject has a file of checks.

mod dense;
mod fluid;
mod grains;
mod pile;
mod table;

use std::time::Instant;

use cellide::{Backend, Domain, Particle, Simulation, SimulationBuilder, Solver};

use self::table::{Finding, Row, Table};
use crate::common::{Common, one_of, solver_name};
use crate::{Result, console};

const SUBJECTS: &[&[Check]] = &[fluid::CHECKS, dense::CHECKS, pile::CHECKS, grains::CHECKS];

/// The solvers of hard spheres.
const HARD: &[Solver] = &[Solver::Impulse, Solver::Event];

#[derive(clap::Args)]
pub struct Args {
    /// The checks to run [default: all, which takes minutes]
    #[arg(value_name = "CHECK", value_parser = check_name())]
    checks: Vec<&'static str>,
    /// Check this solver alone [default: all that a check applies to]
    #[arg(long, value_parser = solver_name())]
    solver: Option<Solver>,
}

/// A long run. To add one, list it in its subject's `CHECKS`, with the solvers that it holds for.
struct Check {
    name: &'static str,
    solvers: &'static [Solver],
    run: fn(Trial) -> Result<Vec<Finding>>,
}

/// What a check is run on.
#[derive(Clone, Copy)]
struct Trial {
    solver: Solver,
    backend: Backend,
}

impl Trial {
    fn builder(self, (particles, domain): (Vec<Particle>, Domain)) -> SimulationBuilder {
        Simulation::builder(particles)
            .domain(domain)
            .solver(self.solver)
            .backend(self.backend)
            .keep_impacts(false)
    }
}

fn checks() -> impl Iterator<Item = &'static Check> {
    SUBJECTS.iter().copied().flatten()
}

fn check_name() -> impl clap::builder::TypedValueParser<Value = &'static str> {
    let names = checks().map(|check| (check.name, check.name));
    one_of(&names.collect::<Vec<_>>())
}

pub fn run(args: &Args, common: &Common) -> Result {
    if common.verify {
        return Err("validate takes no --verify; run it once with each --backend".into());
    }
    let (started, backend) = (Instant::now(), common.backend);
    let plan = args.plan()?;
    let mut rows = Vec::new();
    for (index, &(check, solver)) in plan.iter().enumerate() {
        let (name, count) = (check.name, plan.len());
        console::note(format_args!("{}/{count} {name}, {solver}", index + 1));
        // One run that breaks down should not cost the results of the others.
        let findings = (check.run)(Trial { solver, backend })
            .unwrap_or_else(|error| vec![Finding::broken(error)]);
        rows.extend((findings.into_iter()).map(|finding| Row::new(name, solver, finding)));
    }
    let table = Table::new(rows, started.elapsed().as_secs_f64());
    common.print(&table)?;
    table.verdict()
}

impl Args {
    fn plan(&self) -> Result<Vec<(&'static Check, Solver)>> {
        let mut plan = Vec::new();
        for check in checks() {
            let is_named = self.checks.contains(&check.name);
            if let Some(solver) = self.solver
                && is_named
                && !check.solvers.contains(&solver)
            {
                let name = check.name;
                let reason = format!("{name} does not apply to {solver}; leave out --solver");
                return Err(reason.into());
            }
            for &solver in check.solvers {
                if (is_named || self.checks.is_empty())
                    && self.solver.is_none_or(|only| only == solver)
                {
                    plan.push((check, solver));
                }
            }
        }
        Ok(plan)
    }
}

/// Steps until there have been at least this many more collisions.
fn collide(simulation: &mut Simulation, collisions: f64) -> Result {
    let end = simulation.totals().collisions + collisions as u64;
    while simulation.totals().collisions < end {
        simulation.step()?;
    }
    Ok(())
}

/// The value that is furthest from `target`. A NaN is furthest of all.
fn worst(values: impl IntoIterator<Item = f64>, target: f64) -> f64 {
    let miss = |value: &f64| (value - target).abs();
    let worst = values
        .into_iter()
        .max_by(|a, b| miss(a).total_cmp(&miss(b)));
    worst.unwrap_or(f64::NAN)
}
