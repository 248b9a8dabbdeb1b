//! A run's checkpoints: when they are written, and what they hold beside the job.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use cellide::Checkpoint;
use cellide::io::{Job, Outputs};
use cellide::observe::{Distribution, PressureGauge, Series};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::files::{are_same, folder_of, paths, seen_from};
use super::observe::{DISTRIBUTIONS, Observers, Tally};
use crate::{Result, console};

const USUAL_SECONDS: f64 = 300.0;

/// How far each output has got. Checkpoints hold it as TOML: rename no field.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Marks {
    pub trajectory: Mark,
    pub series: Mark,
    pub distributions: Mark,
    pub pictures: Mark,
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Mark {
    /// The last step that was recorded.
    pub step: Option<u64>,
    pub records: u64,
    /// The file's own mark.
    pub file: Vec<i64>,
}

impl Mark {
    /// Counts this step if it is the first, the last or a multiple of `every`, and only once.
    pub fn takes(&mut self, step: u64, every: u64, is_last: bool) -> bool {
        let is_due = self
            .step
            .is_none_or(|last| last != step && (is_last || step.is_multiple_of(every)));
        if is_due {
            (self.step, self.records) = (Some(step), self.records.saturating_add(1));
        }
        is_due
    }
}

/// What a run had written and gathered. A new one has nothing.
#[derive(Default)]
pub struct Earlier {
    pub outputs: Outputs,
    pub marks: Marks,
    pub tally: Tally,
    pub series: Option<Series>,
    pub distributions: [Option<Distribution>; 3],
}

impl Earlier {
    pub fn read(checkpoint: &Checkpoint, path: &Path) -> Result<Self> {
        let text = |name| {
            checkpoint
                .kept::<String>(name)
                .map(Option::unwrap_or_default)
        };
        let unsound = |error| {
            format!(
                "{}: its outputs are not as cellide writes them: {error}",
                path.display()
            )
        };
        let mut outputs: Outputs = toml::from_str(&text("run/outputs")?).map_err(unsound)?;
        paths(&mut outputs).for_each(|output| *output = path.with_file_name("").join(&output));
        if !are_same(&outputs.checkpoint, &Some(path.to_owned())) {
            // A copy under another name was made to be kept.
            (
                outputs.checkpoint,
                outputs.checkpoint_every,
                outputs.checkpoint_seconds,
            ) = (None, None, None);
        }
        let list = |name| {
            checkpoint
                .kept::<Vec<f64>>(name)
                .map(|list| list?.first().copied())
        };
        let [rdf, speeds, heights] = DISTRIBUTIONS.map(|name| checkpoint.kept(name));
        Ok(Self {
            outputs,
            marks: toml::from_str(&text("run/marks")?).map_err(unsound)?,
            tally: Tally {
                energy_at_start: list("run/energy")?,
                pressure: checkpoint.kept::<PressureGauge>("run/pressure")?,
                seconds: list("run/seconds")?.unwrap_or(0.0),
                device_seconds: list("run/device seconds")?.unwrap_or(0.0),
            },
            series: checkpoint.kept("run/series")?,
            distributions: [rdf?, speeds?, heights?],
        })
    }
}

/// Writes the checkpoint, if one is wanted.
pub struct Keeper {
    /// With the outputs, as seen from its folder.
    target: Option<(PathBuf, String)>,
    pub every: Option<u64>,
    seconds: f64,
    saved: Instant,
    signal: Arc<AtomicUsize>,
}

impl Keeper {
    pub fn new(outputs: &Outputs) -> Result<Self> {
        let (signal, mut target) = (Arc::new(AtomicUsize::new(0)), None);
        if let Some(path) = &outputs.checkpoint {
            let (folder, mut moved) = (folder_of(path)?, outputs.clone());
            for output in paths(&mut moved) {
                *output = seen_from(&folder, output)?;
            }
            let text = toml::to_string(&moved)
                .map_err(|error| format!("a checkpoint cannot hold these outputs: {error}"))?;
            target = Some((path.clone(), text));
            for number in [SIGINT, SIGTERM] {
                signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
            }
        }
        Ok(Self {
            target,
            every: outputs.checkpoint_every,
            seconds: outputs.checkpoint_seconds.unwrap_or(USUAL_SECONDS),
            saved: Instant::now(),
            signal,
        })
    }

    /// Saves if it is time to. After a signal it saves, and gives [`Interrupted`].
    pub fn attend(&mut self, job: &Job, observers: &Observers) -> Result {
        let (step, signal) = (
            job.simulation().totals().steps,
            self.signal.load(Ordering::Relaxed),
        );
        let is_due = self.every.is_some_and(|every| step.is_multiple_of(every));
        if is_due || signal != 0 || self.saved.elapsed().as_secs_f64() >= self.seconds {
            self.save(job, observers)?;
        }
        match &self.target {
            Some((path, _)) if signal != 0 => Err(Interrupted {
                signal: signal as u8,
                step,
                path: path.clone(),
            }
            .into()),
            _ => Ok(()),
        }
    }

    pub fn save(&mut self, job: &Job, observers: &Observers) -> Result {
        let Some((path, outputs)) = &self.target else {
            return Ok(());
        };
        let _spinner = console::progress("writing the checkpoint", None);
        let (mut checkpoint, tally) = (job.checkpoint()?, &observers.tally);
        checkpoint.keep("run/outputs", outputs);
        checkpoint.keep("run/marks", &toml::to_string(&observers.marks()?)?);
        checkpoint.keep("run/energy", &Vec::from_iter(tally.energy_at_start));
        checkpoint.keep("run/seconds", &vec![tally.seconds]);
        checkpoint.keep("run/device seconds", &vec![tally.device_seconds]);
        if let Some(gauge) = &tally.pressure {
            checkpoint.keep("run/pressure", gauge);
        }
        if let Some(series) = &observers.series {
            checkpoint.keep("run/series", series);
        }
        for (name, distribution, _) in &observers.distributions {
            checkpoint.keep(name, distribution);
        }
        checkpoint.save(path)?;
        self.saved = Instant::now();
        Ok(())
    }
}

/// A signal has ended the run, whose checkpoint is written.
#[derive(Debug)]
pub struct Interrupted {
    signal: u8,
    step: u64,
    path: PathBuf,
}

impl Interrupted {
    /// As a shell reports a death by that signal.
    pub fn status(&self) -> u8 {
        128 + self.signal
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (step, path) = (self.step, self.path.display());
        write!(
            out,
            "stopped at step {step}; carry on with `cellide run --resume {path}`"
        )
    }
}

impl std::error::Error for Interrupted {}
