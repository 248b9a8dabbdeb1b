//! The files that a scene asks for.

use std::path::{Path, PathBuf};

use super::node::{Node, Read};

/// A scene's `[output]`, key for key, with its paths made relative to the working folder. A
/// [`Job`](super::Job) writes nothing itself; `cellide run` writes these.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Outputs {
    /// The final state, or with `every` the trajectory.
    pub file: Option<PathBuf>,
    /// Steps between frames.
    pub every: Option<u64>,
    /// The time series.
    pub series: Option<PathBuf>,
    /// The radial distribution function.
    pub rdf: Option<PathBuf>,
    /// The distribution of speeds.
    pub speeds: Option<PathBuf>,
    /// The number density against height.
    pub heights: Option<PathBuf>,
    /// The final contact forces.
    pub contacts: Option<PathBuf>,
    /// Steps between samples.
    pub sample_every: Option<u64>,
    /// Bins in each distribution.
    pub bins: Option<usize>,
    /// How far the radial distribution reaches.
    pub rdf_range: Option<f64>,
    /// The name that numbered pictures are given.
    pub pictures: Option<PathBuf>,
    /// Steps between pictures.
    pub picture_every: Option<u64>,
    /// Options of `cellide render`, word by word.
    pub picture_options: Vec<String>,
    /// The checkpoint.
    pub checkpoint: Option<PathBuf>,
    /// Steps between checkpoints.
    pub checkpoint_every: Option<u64>,
    /// Real time between checkpoints.
    pub checkpoint_seconds: Option<f64>,
}

impl Outputs {
    pub(super) fn read(table: &Node, folder: &Path) -> Read<Self> {
        let path = |key| table.read(key, |node| Ok(folder.join(node.text()?)));
        let period = |key| table.read(key, Node::period);
        let options = table
            .read("picture_options", Node::text)?
            .unwrap_or_default();
        Ok(Self {
            file: path("file")?,
            every: period("every")?,
            series: path("series")?,
            rdf: path("rdf")?,
            speeds: path("speeds")?,
            heights: path("heights")?,
            contacts: path("contacts")?,
            sample_every: period("sample_every")?,
            bins: period("bins")?.map(|bins| bins as usize),
            rdf_range: table.read("rdf_range", Node::positive)?,
            pictures: path("pictures")?,
            picture_every: period("picture_every")?,
            picture_options: options.split_whitespace().map(str::to_owned).collect(),
            checkpoint: path("checkpoint")?,
            checkpoint_every: period("checkpoint_every")?,
            checkpoint_seconds: table.read("checkpoint_seconds", Node::positive)?,
        })
    }
}
