//! How long a run lasts, and the loop that takes its steps.

use std::time::Instant;

use cellide::Solver;
use cellide::io::{Job, SceneFile};

use super::keeper::Keeper;
use super::observe::Observers;
use super::start::set;
use crate::common::count;
use crate::{Result, console};

/// A batch of soft steps takes about this long, so that the bar moves and signals are heard.
const BATCH_SECONDS: f64 = 0.25;

#[derive(clap::Args)]
pub struct Schedule {
    /// Take this many steps, or with --resume this many more [default: the scene's, or 100]
    #[arg(long, value_name = "N", value_parser = count)]
    steps: Option<usize>,
    /// Run for exactly this time instead
    #[arg(long, value_name = "T", conflicts_with = "steps")]
    time: Option<f64>,
    /// Run for this long first, and leave it out of the results
    #[arg(long, value_name = "T")]
    warmup: Option<f64>,
}

impl Schedule {
    pub fn check(&self) -> Result {
        for (name, time) in [("--time", self.time), ("--warmup", self.warmup)] {
            if let Some(time) = time.filter(|time| !(time.is_finite() && *time >= 0.0)) {
                return Err(
                    format!("{name} is {time}, and must be finite and not negative").into(),
                );
            }
        }
        Ok(())
    }

    pub fn apply(&self, scene: &mut SceneFile) -> Result {
        set(scene, "run.warmup", self.warmup)
    }

    pub fn limit(&self, job: &mut Job) {
        match (self.steps, self.time) {
            (Some(steps), _) => job.stop_after_steps(steps as u64),
            (_, Some(time)) => job.stop_after_time(time),
            _ => {}
        }
    }
}

/// Takes the job to its end: hard bodies by single steps, and soft grains by batches.
pub fn run(job: &mut Job, observers: &mut Observers, keeper: &mut Keeper) -> Result {
    let bar = console::progress("stepping", Some(job.steps_left()));
    let (is_soft, mut batch) = (job.simulation().solver() == Solver::Soft, 1_u64);
    if !job.is_warming_up() {
        observers.observe(job, false)?;
    }
    while !job.is_finished() {
        let (step, is_counted) = (job.simulation().totals().steps, !job.is_warming_up());
        let periods = observers
            .periods()
            .filter(|_| is_counted)
            .chain(keeper.every);
        let most = periods
            .map(|period| period.max(1))
            .map(|period| period - step % period)
            .fold(batch, u64::min);
        let waited_before = job.simulation().device_seconds();
        let started = Instant::now();
        let taken = job.advance(most)?;
        let seconds = started.elapsed().as_secs_f64();
        if seconds > 2.0 * BATCH_SECONDS {
            batch = batch.div_ceil(2);
        } else if is_soft && taken == batch && seconds < BATCH_SECONDS {
            batch = batch.saturating_mul(2);
        }
        if is_counted {
            observers.tally.seconds += seconds;
            observers.tally.device_seconds += job.simulation().device_seconds() - waited_before;
        }
        if !job.is_warming_up() {
            observers.observe(job, false)?;
        }
        if !job.is_finished() {
            keeper.attend(job, observers)?;
        }
        if !bar.is_hidden() {
            let usual = if job.is_warming_up() {
                "warming up"
            } else {
                "stepping"
            };
            bar.set_message(job.stage().unwrap_or(usual).to_owned());
            bar.inc(taken);
            bar.set_length(bar.position().saturating_add(job.steps_left()));
        }
    }
    Ok(())
}
