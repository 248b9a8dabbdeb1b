//! What a run will read and write, settled before any long work.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::observers::Observers;
use super::paths;
use super::record::{Record, StoredOutputs};
use super::run::Runner;
use crate::Ranks;
use crate::io::fault::Fault;
use crate::job::outputs::Outputs;
use crate::job::scene_file::SceneFile;
use crate::job::stepping::Job;
use crate::{Backend, Checkpoint, Result};

/// A job that is ready to [start](Self::start), with the outputs that it will write.
#[derive(Clone)]
pub struct Plan {
    origin: Origin,
    outputs: Outputs,
    /// The files that no output may replace.
    inputs: Vec<PathBuf>,
    ranks: Ranks,
}

#[derive(Clone)]
enum Origin {
    Scene(Box<SceneFile>),
    Checkpoint {
        checkpoint: Checkpoint,
        path: PathBuf,
        /// The file's, from just before it was read.
        stamp: Option<Stamp>,
    },
    Branch {
        checkpoint: Checkpoint,
        path: PathBuf,
        changes: Box<SceneFile>,
    },
}

/// A file's length and the time of its last change.
type Stamp = (u64, SystemTime);

fn stamp_of(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

impl Plan {
    /// A new run of a scene, with the outputs of its `[output]` table.
    ///
    /// # Errors
    /// If a value in that table is bad.
    pub fn new(scene: SceneFile) -> Result<Self> {
        Ok(Self {
            ranks: scene.ranks.clone(),
            outputs: scene.outputs()?,
            inputs: scene
                .inputs()
                .into_iter()
                .chain([scene.path().to_owned()])
                .collect(),
            origin: Origin::Scene(Box::new(scene)),
        })
    }

    /// The rest of the run that wrote this checkpoint, with that run's outputs. If the checkpoint
    /// has been copied or renamed, it is left as it is and the run writes no checkpoint.
    ///
    /// # Errors
    /// As for [`Checkpoint::open`].
    pub fn resume(path: impl AsRef<Path>) -> Result<Self> {
        Self::resume_on(path, &Ranks::default())
    }

    /// The same on these ranks, however many wrote the checkpoint.
    ///
    /// # Errors
    /// As for [`Checkpoint::open`].
    pub fn resume_on(path: impl AsRef<Path>, ranks: &Ranks) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let stamp = stamp_of(&path);
        let checkpoint = Checkpoint::open_block(&path, ranks)?;
        Ok(Self {
            ranks: ranks.clone(),
            outputs: StoredOutputs::kept(&checkpoint, &path)?,
            inputs: Vec::new(),
            origin: Origin::Checkpoint {
                checkpoint,
                path,
                stamp,
            },
        })
    }

    /// A run that goes on from a checkpoint with [changes](Job::branch), and leaves its parent's files as
    /// they are. It writes only the outputs that the changes name, and those start afresh.
    ///
    /// # Errors
    /// As for [`new`](Self::new) and [`Checkpoint::open`].
    pub fn branch(path: impl AsRef<Path>, changes: SceneFile) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let mut plan = Self::new(changes.clone())?;
        plan.origin = Origin::Branch {
            checkpoint: Checkpoint::open_block(&path, &plan.ranks)?,
            path,
            changes: Box::new(changes),
        };
        Ok(plan)
    }

    /// The outputs, to be changed before the start. In a resumed run, an output with a new name
    /// starts a new file.
    pub fn outputs_mut(&mut self) -> &mut Outputs {
        &mut self.outputs
    }

    /// Checks that the outputs can be written, and that none would replace the scene file, a file
    /// that it names, or one of `further_inputs`. [`start`](Self::start) checks the same, so call
    /// this only to name further inputs, or to learn of a bad path before other long work.
    ///
    /// # Errors
    /// If a check fails, or an output's setting is bad.
    pub fn check(&self, further_inputs: &[PathBuf]) -> Result<()> {
        self.outputs.check_settings()?;
        if !self.ranks.is_root() {
            return Ok(());
        }
        let resumed = match &self.origin {
            Origin::Scene(_) => None,
            Origin::Checkpoint { path, .. } => Some(path.as_path()),
            Origin::Branch {
                checkpoint, path, ..
            } => {
                paths::check_branch(
                    &self.outputs,
                    &StoredOutputs::all_kept(checkpoint, path)?,
                    path,
                )?;
                None
            }
        };
        paths::check(
            &self.outputs,
            &[&self.inputs, further_inputs].concat(),
            resumed,
        )
    }

    /// Builds or resumes the job alone, with none of its outputs.
    ///
    /// # Errors
    /// As for [`SceneFile::start`] and [`Job::resume`].
    pub fn into_job(self, backend: Backend) -> Result<Job> {
        match self.origin {
            Origin::Scene(scene) => {
                let mut job = scene.start(backend)?;
                if job.simulation().totals().projections > 0 {
                    log::warn!("bodies overlapped at the start, and were projected apart");
                }
                // That projection belongs to no step, so it must not show in the run's totals.
                job.simulation_mut().reset_clock();
                Ok(job)
            }
            Origin::Checkpoint { checkpoint, .. } => {
                let mut job = Job::resume_on(&checkpoint, backend, &self.ranks)?;
                // The earlier run may have been told to stop before its stages were over.
                if job.is_finished() {
                    job.stop_after_stages();
                }
                Ok(job)
            }
            Origin::Branch {
                checkpoint,
                changes,
                ..
            } => Job::branch(&checkpoint, &changes, backend),
        }
    }

    /// Checks and locks the outputs, builds or resumes the job, and opens its files. The locks last
    /// as long as the runner. Whatever a resumed run's files gained after the checkpoint is moved
    /// to files beside them, with a warning in the log.
    ///
    /// # Errors
    /// If another run has one of the outputs, an output does not suit the job, or as for
    /// [`check`](Self::check) and [`into_job`](Self::into_job).
    pub fn start(self, backend: Backend) -> Result<Runner> {
        self.check(&[])?;
        let locks = if self.ranks.is_root() {
            paths::lock(&self.outputs)?
        } else {
            Vec::new()
        };
        // The other ranks wait, so that they learn of a refusal before any long work.
        self.ranks.gather(true)?;
        let mut earlier_outputs = Outputs::default();
        let mut record = Record::default();
        if let Origin::Checkpoint {
            checkpoint,
            path,
            stamp,
        } = &self.origin
        {
            // It was read before it was locked, and a run may have ended in between.
            if paths::are_same(self.outputs.checkpoint.as_deref(), Some(path))
                && stamp_of(path) != *stamp
            {
                let reason = "another run has written it since it was opened; resume it again";
                return Err(Fault::new(reason).in_file(path));
            }
            earlier_outputs = StoredOutputs::kept(checkpoint, path)?;
            record = Record::kept(checkpoint, path)?;
        }
        if let Origin::Branch {
            checkpoint, path, ..
        } = &self.origin
        {
            // The summary counts the steps from the parent's start, so it must count their time too.
            let Record {
                seconds,
                device_seconds,
                ..
            } = Record::kept(checkpoint, path)?;
            (record.seconds, record.device_seconds) = (seconds, device_seconds);
        }
        if let Origin::Scene(scene) | Origin::Branch { changes: scene, .. } = &self.origin {
            scene.warn_of_unused_settings(&self.outputs);
        }
        let outputs = self.outputs.clone();
        let job = self.into_job(backend)?;
        let observers = Observers::open(&outputs, &earlier_outputs, record, &job)?;
        Runner::new(job, observers, &outputs, locks)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Plan");
        fields
            .field("outputs", &self.outputs)
            .finish_non_exhaustive()
    }
}
