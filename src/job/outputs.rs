//! The files that a job is asked to write.

use std::path::PathBuf;

use crate::io::polydata::PolyDataFile;
use crate::{Error, Result};

/// A scene's `[output]` table, key for key. Relative paths start at the working folder. A
/// [`Runner`](super::Runner) writes these files; a bare [`Job`](super::Job) writes nothing.
// Checkpoints hold this as TOML, so a field cannot be renamed.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Outputs {
    /// The final state, or with `every` the trajectory.
    pub file: Option<PathBuf>,
    /// Steps between the frames of the trajectory and of the loads.
    pub every: Option<u64>,
    /// The time series of observables.
    pub series: Option<PathBuf>,
    /// The radial distribution function.
    pub rdf: Option<PathBuf>,
    /// The distribution of speeds.
    pub speeds: Option<PathBuf>,
    /// The number density against height.
    pub heights: Option<PathBuf>,
    /// The contact forces of soft grains: at the end in a `.csv` or a `.vtp`, or in every frame in a `.pvd`.
    pub contacts: Option<PathBuf>,
    /// The mesh walls with the load on each triangle, in a `.vtp` or a `.pvd` likewise.
    pub wall_loads: Option<PathBuf>,
    /// The force and the stress on each soft grain, likewise.
    pub grain_loads: Option<PathBuf>,
    /// Steps between samples of the series and the distributions; 10 by default.
    pub sample_every: Option<u64>,
    /// Bins in each distribution; 100 by default.
    pub bins: Option<usize>,
    /// How far the radial distribution reaches.
    pub rdf_range: Option<f64>,
    /// The pattern for numbered pictures: `a.png` gives `a_000000.png` and so on.
    pub pictures: Option<PathBuf>,
    /// Steps between pictures; `every` or 10 by default.
    pub picture_every: Option<u64>,
    /// The picture options of `cellide render`, word by word.
    pub picture_options: Vec<String>,
    /// The checkpoint, which is replaced at intervals, at an interruption and at the end.
    pub checkpoint: Option<PathBuf>,
    /// Steps between checkpoints.
    pub checkpoint_every: Option<u64>,
    /// Seconds of real time between checkpoints; 300 by default.
    pub checkpoint_seconds: Option<f64>,
}

impl Outputs {
    /// Every path that is set.
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [
            &mut self.file,
            &mut self.series,
            &mut self.rdf,
            &mut self.speeds,
            &mut self.heights,
            &mut self.contacts,
            &mut self.wall_loads,
            &mut self.grain_loads,
            &mut self.pictures,
            &mut self.checkpoint,
        ]
        .into_iter()
        .flatten()
    }

    /// Refuses an interval that is not positive, and a setting whose file is not named.
    pub(super) fn check_settings(&self) -> Result<()> {
        let require =
            |file: &str, path: &Option<PathBuf>, settings: &[(&'static str, bool)]| match settings
                .iter()
                .find(|(_, is_set)| *is_set && path.is_none())
            {
                Some((name, _)) => Err(Error::setting(
                    name,
                    format!("is set, and has no file; add `output.{file}`"),
                )),
                None => Ok(()),
            };
        let loads = [&self.contacts, &self.wall_loads, &self.grain_loads];
        match loads
            .into_iter()
            .flatten()
            .find(|path| PolyDataFile::is_series(path))
        {
            None => require("file", &self.file, &[("every", self.every.is_some())])?,
            Some(path) if self.every.is_none() => {
                let reason = format!(
                    "is needed for the frames of {}; a .vtp holds only the end",
                    path.display()
                );
                return Err(Error::setting("every", reason));
            }
            Some(_) => {}
        }
        require("rdf", &self.rdf, &[("rdf_range", self.rdf_range.is_some())])?;
        let of_pictures = [
            ("picture_every", self.picture_every.is_some()),
            ("picture_options", !self.picture_options.is_empty()),
        ];
        require("pictures", &self.pictures, &of_pictures)?;
        let of_checkpoint = [
            ("checkpoint_every", self.checkpoint_every.is_some()),
            ("checkpoint_seconds", self.checkpoint_seconds.is_some()),
        ];
        require("checkpoint", &self.checkpoint, &of_checkpoint)?;

        let as_float = |steps: Option<u64>| steps.map(|steps| steps as f64);
        for (name, interval) in [
            ("every", as_float(self.every)),
            ("sample_every", as_float(self.sample_every)),
            ("picture_every", as_float(self.picture_every)),
            ("checkpoint_every", as_float(self.checkpoint_every)),
            ("checkpoint_seconds", self.checkpoint_seconds),
        ] {
            if let Some(bad) = interval.filter(|interval| interval.is_nan() || *interval <= 0.0) {
                let reason = format!("is {bad}, and must be above 0");
                return Err(Error::setting(name, reason));
            }
        }
        Ok(())
    }
}
