//! Stepping a job to its end, with its outputs and checkpoints.

use std::fmt;
use std::ops::ControlFlow;
use std::path::PathBuf;

use web_time::Instant;

use super::observers::Observers;
use super::record::StoredOutputs;
use super::summary::Summary;
use crate::io::Labels;
use crate::io::lock::Lock;
use crate::job::outputs::Outputs;
use crate::job::stepping::Job;
use crate::{Error, Result, Simulation, Solver};

const DEFAULT_CHECKPOINT_SECONDS: f64 = 300.0;

/// A started [`Plan`](super::Plan): a [`Job`] with its open and locked files. Call
/// [`run`](Self::run), and then [`finish`](Self::finish).
pub struct Runner {
    job: Job,
    observers: Observers,
    checkpoints: Option<CheckpointWriter>,
    /// A failure to write the last checkpoint. It is reported only after the final outputs are
    /// written, so that it does not cost the run's results too.
    deferred_error: Option<Error>,
    _locks: Vec<Lock>,
}

impl Runner {
    pub(super) fn new(
        job: Job,
        observers: Observers,
        outputs: &Outputs,
        locks: Vec<Lock>,
    ) -> Result<Self> {
        Ok(Self {
            job,
            observers,
            checkpoints: CheckpointWriter::new(outputs)?,
            deferred_error: None,
            _locks: locks,
        })
    }

    /// The job as it stands.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// The job, for instance to [change its length](Job::stop_after_steps). Steps that are taken
    /// through it are missing from the outputs.
    pub fn job_mut(&mut self) -> &mut Job {
        &mut self.job
    }

    /// Takes the job to its end, writing frames, samples, pictures and checkpoints on the way.
    /// Returns true at the end, and false if it was interrupted.
    ///
    /// `progress` is called at the start and then several times a second, or after every step if
    /// steps are slower than that. It gets the job and the number of steps since its last call. If
    /// it returns `Break` before the end, the checkpoint is written and the run is interrupted. To
    /// go on, call `run` again, or [resume](super::Plan::resume) the checkpoint.
    ///
    /// # Errors
    /// As for [`Job::advance`], or if a file cannot be written.
    pub fn run(&mut self, mut progress: impl FnMut(&Job, u64) -> ControlFlow<()>) -> Result<bool> {
        let Self {
            job,
            observers,
            checkpoints,
            ..
        } = self;
        let stepped = job.run(|job| {
            let batch = job.last_batch();
            if !batch.was_warm_up {
                observers.record.seconds += batch.seconds;
                observers.record.device_seconds += batch.device_seconds;
            }
            if !job.is_warming_up() {
                observers.observe(job, false)?;
            }
            let is_interrupted =
                (job.simulation().ranks()).any(progress(job, batch.steps).is_break());
            if let Some(writer) = checkpoints
                && !job.is_finished()
                && (is_interrupted || batch.steps > 0 && writer.is_due(job))
            {
                writer.save(job, observers)?;
            }
            Ok(match is_interrupted {
                true => 0,
                false => steps_until_output(job, observers, checkpoints.as_ref()),
            })
        });
        stepped.map_err(|error| with_file_id(error, job.labels()))?;
        if let Some(writer) = checkpoints.as_mut().filter(|_| job.is_finished()) {
            // This comes before the closing frame and sample of `finish`. A longer run would not
            // have those, so a run that resumes the checkpoint must cut them off.
            match writer.save(job, observers) {
                // The other ranks may still be waiting to hand their blocks over.
                Err(error) if !job.simulation().ranks().is_alone() => return Err(error),
                saved => self.deferred_error = saved.err(),
            }
        }
        Ok(self.job.is_finished())
    }

    /// Writes the closing frame and sample, the final state, the contacts and the distributions,
    /// and sums up the run.
    ///
    /// # Errors
    /// If one of those cannot be written, or the checkpoint at the end of the run could not.
    pub fn finish(mut self) -> Result<Summary> {
        self.observers.observe(&self.job, true)?;
        self.observers.write_contacts_of_ranks(&self.job)?;
        warn_of_stalls(self.job.simulation());
        let scene_stage = self.job.stage().map(str::to_owned);
        let (simulation, labels) = self.job.into_parts();
        let (summary, state, forces) =
            Summary::of(simulation, scene_stage, &self.observers.record)?;
        self.observers
            .finish(&summary, &state, forces.as_ref(), &labels)?;
        self.deferred_error.map_or(Ok(summary), Err)
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Runner");
        fields.field("job", &self.job).finish_non_exhaustive()
    }
}

/// How many steps the job may take before an output needs to see it.
fn steps_until_output(
    job: &Job,
    observers: &Observers,
    checkpoints: Option<&CheckpointWriter>,
) -> u64 {
    // The pressure of hard bodies, and its error, are gathered step by step.
    if job.simulation().solver() != Solver::Soft {
        return 1;
    }
    let step = job.simulation().totals().steps;
    let periods = observers.periods().filter(|_| !job.is_warming_up());
    periods
        .chain(checkpoints.and_then(|writer| writer.every))
        .map(|period| period - step % period)
        .fold(u64::MAX, u64::min)
}

/// Adds the input file's id to an error about a grain, since the simulation numbers grains from zero.
fn with_file_id(mut error: Error, labels: &Labels) -> Error {
    if let Error::BlowUp { id, reason, .. } = &mut error
        && let Some(file_id) = labels.file_id(*id)
    {
        *reason += &format!(" (grain {id} has the id {file_id} in the input)");
    }
    error
}

fn warn_of_stalls(simulation: &Simulation) {
    let stalls = simulation.totals().stalls;
    // Under the rigid solver a stall is normal: the body is handed to the contact solver.
    if stalls > 0 && simulation.solver() != Solver::Rigid {
        log::warn!(
            "{stalls} times a body ran out of rounds and stood still for the rest of a step; \
             shorten `dt` or raise `max_rounds`"
        );
    }
}

/// Writes a run's checkpoint, and knows when the next is due.
struct CheckpointWriter {
    path: PathBuf,
    outputs: StoredOutputs,
    /// The intervals in steps and in real time. Either makes a checkpoint due.
    every: Option<u64>,
    seconds: f64,
    last_saved: Instant,
}

impl CheckpointWriter {
    fn new(outputs: &Outputs) -> Result<Option<Self>> {
        let Some(path) = &outputs.checkpoint else {
            return Ok(None);
        };
        Ok(Some(Self {
            path: path.clone(),
            outputs: StoredOutputs::new(outputs, path)?,
            every: outputs.checkpoint_every,
            seconds: (outputs.checkpoint_seconds).unwrap_or(DEFAULT_CHECKPOINT_SECONDS),
            last_saved: Instant::now(),
        }))
    }

    fn is_due(&self, job: &Job) -> bool {
        let step = job.simulation().totals().steps;
        self.every.is_some_and(|every| step.is_multiple_of(every))
            || (job.simulation().ranks())
                .any(self.last_saved.elapsed().as_secs_f64() >= self.seconds)
    }

    fn save(&mut self, job: &Job, observers: &mut Observers) -> Result<()> {
        let mut checkpoint = job.checkpoint()?;
        self.outputs.keep(&mut checkpoint);
        observers.sync_files()?;
        observers.record.keep(&mut checkpoint)?;
        checkpoint.save_blocks(&self.path, job.simulation().ranks())?;
        self.last_saved = Instant::now();
        Ok(())
    }
}
