//! The options that say how long a run lasts.

use cellide::job::{Job, SceneFile};

use super::start::set;
use crate::Result;
use crate::common::count;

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

    /// The length is set on the job and not in its scene, so that it counts from a checkpoint too.
    pub fn limit(&self, job: &mut Job) {
        match (self.steps, self.time) {
            (Some(steps), _) => job.stop_after_steps(steps as u64),
            (_, Some(time)) => job.stop_after_time(time),
            _ => {}
        }
    }
}
