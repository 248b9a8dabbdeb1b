//! `cellide bench gas`: a simulation on every back end, timed by stage.

use std::fmt;
use std::time::Instant;

use cellide::scene::Gas;
use cellide::{Backend, Simulation, Solver};

use super::report::{is_software, write_stages};
use crate::common::solver_name;
use crate::timing::Stage;
use crate::{Result, console};

pub const DEFAULT_BODIES: usize = 1_000_000;
pub const DEFAULT_STEPS: u32 = 20;

/// Steps left out of the timing, in which the neighbour list finds its size.
const WARM_UP: u32 = 5;

#[derive(clap::Args)]
pub struct GasArgs {
    /// How the gas is moved
    #[arg(long, default_value = "impulse", value_parser = solver_name())]
    solver: Solver,
    /// The share of the box that the gas fills
    #[arg(long, value_name = "PHI", default_value_t = 0.3)]
    packing: f64,
}

#[derive(serde::Serialize)]
pub struct Run {
    solver: String,
    bodies: usize,
    packing: f64,
    backend: String,
    adapter: Option<String>,
    software: bool,
    steps: u32,
    seconds: f64,
    collisions: u64,
    collisions_per_second: f64,
    state_hash: String,
    stages: Vec<Stage>,
}

impl GasArgs {
    /// Times the same gas on each back end, and checks that all end in the same state.
    pub fn time_all(
        &self,
        bodies: usize,
        steps: u32,
        seed: u64,
        backends: &[Backend],
    ) -> Result<Vec<Run>> {
        let mut runs: Vec<Run> = Vec::new();
        for &backend in backends {
            let run = self.time(bodies, steps, seed, backend)?;
            match runs.first() {
                Some(first) if first.state_hash != run.state_hash => {
                    return Err(format!(
                        "verification failed: the gas ends as {} on the {} and as {} on the {}",
                        first.state_hash, first.backend, run.state_hash, run.backend
                    )
                    .into());
                }
                _ => runs.push(run),
            }
            // Only the impulse solver searches for pairs as it steps, so for the others one back end
            // says it all.
            if self.solver != Solver::Impulse {
                break;
            }
        }
        Ok(runs)
    }

    fn time(&self, bodies: usize, steps: u32, seed: u64, backend: Backend) -> Result<Run> {
        let bar = console::progress("stepping", Some(u64::from(WARM_UP) + u64::from(steps)));
        let (particles, domain) = Gas::new(bodies)
            .packing(self.packing)
            .seed(seed)
            .generate()?;
        let builder = Simulation::builder(particles)
            .domain(domain)
            .solver(self.solver);
        let mut simulation = builder.backend(backend).keep_impacts(false).build()?;
        let mut seconds = 0.0;
        for steps in [WARM_UP, steps] {
            simulation.reset_clock();
            let started = Instant::now();
            (0..steps).try_for_each(|_| simulation.step().map(|()| bar.inc(1)))?;
            seconds = started.elapsed().as_secs_f64();
        }
        let report = simulation.search_report();
        let collisions = simulation.totals().collisions;
        Ok(Run {
            solver: self.solver.to_string(),
            bodies,
            packing: self.packing,
            backend: report.backend.to_string(),
            adapter: report.adapter.clone(),
            software: is_software(report),
            steps,
            seconds,
            collisions,
            collisions_per_second: collisions as f64 / seconds.max(1e-9),
            state_hash: format!("{:016x}", simulation.state()?.hash()),
            stages: simulation.stages().iter().map(Stage::from).collect(),
        })
    }
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "gas on the {}: {} bodies at packing {}, {} steps of the {} solver, hash {}",
            self.backend, self.bodies, self.packing, self.steps, self.solver, self.state_hash
        )?;
        write_stages(
            out,
            self.adapter.as_deref(),
            self.software,
            &self.stages,
            self.seconds,
        )?;
        let collisions = self.collisions;
        let rate = self.collisions_per_second;
        writeln!(out, "  {collisions} collisions, at {rate:.0} a second")
    }
}
