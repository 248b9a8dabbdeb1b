//! What a run has written and gathered so far. A checkpoint holds this beside the job itself, in
//! the sections named `run/…`, so that a resumed run gives the files of one that never stopped.

use std::path::Path;

use super::loads::MeanLoads;
use super::paths;
use crate::io::fault::Fault;
use crate::job::outputs::Outputs;
use crate::observe::{Distribution, PressureGauge, Series};
use crate::{Checkpoint, Error, Result};

/// The sections of [`Record::distributions`].
const DISTRIBUTION_SECTIONS: [&str; 3] = ["run/rdf", "run/speeds", "run/heights"];

/// It covers the run after its warm-up. A new run starts from the default.
#[derive(Default)]
pub struct Record {
    pub cursors: Cursors,
    pub kinetic_energy_at_start: Option<f64>,
    /// Only hard bodies have a gauge. The pressure of soft grains comes from their final forces.
    pub pressure: Option<PressureGauge>,
    /// The real time spent in stepping, without the outputs.
    pub seconds: f64,
    /// The part of `seconds` in which the host only waited for a GPU.
    pub device_seconds: f64,
    pub series: Option<Series>,
    /// The radial distribution, the speeds and the heights.
    pub distributions: [Option<Distribution>; 3],
    pub mean_loads: MeanLoads,
}

/// How far each periodic output has got. Checkpoints hold this as TOML, so a field of it or of
/// [`Cursor`] cannot be renamed.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Cursors {
    pub trajectory: Cursor,
    pub series: Cursor,
    pub distributions: Cursor,
    pub pictures: Cursor,
    /// The files of walls, contacts and grains.
    pub loads: [Cursor; 3],
    pub mean_loads: Cursor,
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// The last step that was recorded.
    step: Option<u64>,
    /// How many steps have been recorded.
    pub records: u64,
    /// Where the file ended at the last checkpoint, as [`Output::mark`](crate::io::Output::mark)
    /// gives it.
    pub file: Vec<i64>,
}

impl Cursor {
    /// Whether a run that ends at `step` writes a closing record there, after its checkpoint.
    pub fn closes_at(&self, step: u64) -> bool {
        self.step.is_some_and(|previous| previous != step)
    }

    /// Moves on to `step` and returns true if that step is to be recorded: it is the run's first,
    /// its last or a multiple of `every`, and has not been recorded already.
    pub fn advance_if_due(&mut self, step: u64, every: u64, is_last: bool) -> bool {
        let is_due = (self.step)
            .is_none_or(|previous| previous != step && (is_last || step.is_multiple_of(every)));
        if is_due {
            self.step = Some(step);
            self.records = self.records.saturating_add(1);
        }
        is_due
    }
}

impl Record {
    pub fn keep(&self, checkpoint: &mut Checkpoint) -> Result<()> {
        checkpoint.keep("run/marks", &to_toml(&self.cursors)?);
        checkpoint.keep("run/energy", &Vec::from_iter(self.kinetic_energy_at_start));
        checkpoint.keep("run/seconds", &vec![self.seconds]);
        checkpoint.keep("run/device seconds", &vec![self.device_seconds]);
        if !self.mean_loads.sums.is_empty() {
            checkpoint.keep("run/mean loads", &self.mean_loads.sums);
        }
        if let Some(gauge) = &self.pressure {
            checkpoint.keep("run/pressure", gauge);
        }
        if let Some(series) = &self.series {
            checkpoint.keep("run/series", series);
        }
        for (section, distribution) in DISTRIBUTION_SECTIONS.iter().zip(&self.distributions) {
            if let Some(distribution) = distribution {
                checkpoint.keep(section, distribution);
            }
        }
        Ok(())
    }

    /// Reads the record from the checkpoint that was opened at `path`.
    pub fn kept(checkpoint: &Checkpoint, path: &Path) -> Result<Self> {
        let number = |section| -> Result<Option<f64>> {
            let list: Option<Vec<f64>> = checkpoint.kept(section)?;
            Ok(list.and_then(|list| list.first().copied()))
        };
        let [rdf, speeds, heights] = DISTRIBUTION_SECTIONS.map(|section| checkpoint.kept(section));
        Ok(Self {
            cursors: from_toml(checkpoint, "run/marks", path)?,
            kinetic_energy_at_start: number("run/energy")?,
            pressure: checkpoint.kept("run/pressure")?,
            seconds: number("run/seconds")?.unwrap_or(0.0),
            device_seconds: number("run/device seconds")?.unwrap_or(0.0),
            series: checkpoint.kept("run/series")?,
            distributions: [rdf?, speeds?, heights?],
            mean_loads: MeanLoads {
                sums: checkpoint.kept("run/mean loads")?.unwrap_or_default(),
            },
        })
    }
}

/// The outputs as a checkpoint holds them. Their paths are relative to the checkpoint's folder, so
/// that a run can be moved elsewhere and resumed there.
pub struct StoredOutputs(String);

impl StoredOutputs {
    pub fn new(outputs: &Outputs, checkpoint_path: &Path) -> Result<Self> {
        let folder = paths::folder_of(checkpoint_path)?;
        let mut relative = outputs.clone();
        for path in relative.paths_mut() {
            *path = paths::relative_to(&folder, path)?;
        }
        to_toml(&relative).map(Self)
    }

    pub fn keep(&self, checkpoint: &mut Checkpoint) {
        checkpoint.keep("run/outputs", &self.0);
    }

    /// The outputs of the run that wrote the checkpoint which was opened at `path`.
    pub fn all_kept(checkpoint: &Checkpoint, path: &Path) -> Result<Outputs> {
        let mut outputs: Outputs = from_toml(checkpoint, "run/outputs", path)?;
        for output in outputs.paths_mut() {
            *output = path.with_file_name("").join(&output);
        }
        Ok(outputs)
    }

    /// Those of them that a resumed run carries on.
    pub fn kept(checkpoint: &Checkpoint, path: &Path) -> Result<Outputs> {
        let mut outputs = Self::all_kept(checkpoint, path)?;
        if !paths::are_same(outputs.checkpoint.as_deref(), Some(path)) {
            // This file is a copy under another name, which the user made in order to keep it. So
            // write neither to it nor to the original.
            outputs.checkpoint = None;
            outputs.checkpoint_every = None;
            outputs.checkpoint_seconds = None;
        }
        Ok(outputs)
    }
}

fn to_toml(value: &impl serde::Serialize) -> Result<String> {
    toml::to_string(value).map_err(|error| {
        Error::setting("checkpoint", format!("cannot hold these outputs: {error}"))
    })
}

/// A section that is absent is read as an empty table.
fn from_toml<T: serde::de::DeserializeOwned>(
    checkpoint: &Checkpoint,
    section: &str,
    path: &Path,
) -> Result<T> {
    let text: String = checkpoint.kept(section)?.unwrap_or_default();
    toml::from_str(&text).map_err(|error| {
        Fault::new(format!(
            "its outputs are not as cellide writes them: {error}"
        ))
        .in_file(path)
    })
}
