//! The paths of a run's files: that none is another, and how a checkpoint names them.

use std::path::{Component, Path, PathBuf};

use cellide::Checkpoint;
use cellide::io::{Output, Outputs};

use crate::Result;
use crate::common::refuse_inputs;

/// The checkpoint is last.
pub fn paths(outputs: &mut Outputs) -> impl Iterator<Item = &mut PathBuf> {
    let Outputs {
        file,
        series,
        rdf,
        speeds,
        heights,
        contacts,
        pictures,
        checkpoint,
        ..
    } = outputs;
    [
        file, series, rdf, speeds, heights, contacts, pictures, checkpoint,
    ]
    .into_iter()
    .flatten()
}

/// Refuses an output that would replace an input or another output. Only the checkpoint may
/// replace the one that is `resumed`.
pub fn check(outputs: &Outputs, inputs: &[PathBuf], resumed: Option<&Path>) -> Result {
    let mut earlier = Vec::new();
    for path in paths(&mut outputs.clone()) {
        let resumed = resumed.filter(|_| outputs.checkpoint.as_ref() != Some(path));
        refuse_inputs(path, inputs.iter().map(PathBuf::as_path).chain(resumed))?;
        // A path that leads nowhere is reported when it is opened.
        let Some(target) = resolved(path) else {
            continue;
        };
        if earlier.contains(&target) {
            let path = path.display();
            return Err(format!("{path} is named for two outputs; give each its own file").into());
        }
        earlier.push(target);
    }
    outputs.file.as_ref().map(Output::new).transpose()?;
    Ok(outputs
        .checkpoint
        .iter()
        .try_for_each(Checkpoint::check_path)?)
}

/// Refuses an array for a trajectory whose grains come and go, before it fails in mid-run.
pub fn check_count_may_change(trajectory: &Path) -> Result {
    match trajectory
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("npy"))
    {
        true => Err(format!(
            "{}: grains come or go in this run, and every frame of a .npy file has the same \
             number; use .csv",
            trajectory.display()
        )
        .into()),
        false => Ok(()),
    }
}

pub fn are_same(one: &Option<PathBuf>, other: &Option<PathBuf>) -> bool {
    let [one, other] = [one, other].map(|path| resolved(path.as_ref()?));
    one.is_some() && one == other
}

/// Where a file is, or will be once it is written.
fn resolved(path: &Path) -> Option<PathBuf> {
    (path.canonicalize().ok()).or_else(|| Some(folder_of(path).ok()?.join(path.file_name()?)))
}

pub fn folder_of(path: &Path) -> Result<PathBuf> {
    let folder =
        std::path::absolute(path).and_then(|whole| whole.with_file_name("").canonicalize());
    folder.map_err(|error| format!("{}: its folder: {error}", path.display()).into())
}

/// The way from `folder` to a file, which still leads there once both have been moved.
pub fn seen_from(folder: &Path, path: &Path) -> Result<PathBuf> {
    let own = folder_of(path)?;
    let shared = folder.iter().zip(&own).take_while(|(a, b)| a == b).count();
    let up = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(own.components().skip(shared)).collect();
    Ok(way.join(path.file_name().unwrap_or_default()))
}
