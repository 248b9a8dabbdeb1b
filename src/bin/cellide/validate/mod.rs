//! `cellide validate`: long runs, held to published physics.
//!
//! `fluid.rs`, `dense.rs`, `pile.rs` and `grains.rs` each hold the checks of one subject. `check.rs`
//! says what a check is, and `table.rs` prints what they find.

mod check;
mod dense;
mod fluid;
mod grains;
mod pile;
mod table;

use std::time::Instant;

use cellide::Solver;

use self::check::{Check, Trial};
use self::table::{Finding, Row, Table};
use crate::common::{Common, one_of, solver_name};
use crate::{Result, console};

const SUBJECTS: &[&[Check]] = &[fluid::CHECKS, dense::CHECKS, pile::CHECKS, grains::CHECKS];

#[derive(clap::Args)]
pub struct Args {
    /// The checks to run [default: all, which takes minutes]
    #[arg(value_name = "CHECK", value_parser = check_name())]
    checks: Vec<&'static str>,
    /// Check this solver alone [default: all that a check applies to]
    #[arg(long, value_parser = solver_name())]
    solver: Option<Solver>,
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
    let started = Instant::now();
    let backend = common.backend;
    let plan = args.plan()?;
    let mut rows = Vec::new();
    for (index, &(check, solver)) in plan.iter().enumerate() {
        let name = check.name;
        let count = plan.len();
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
