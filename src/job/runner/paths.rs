//! The paths of a run's files: checks that none replaces another, their locks, and how a checkpoint
//! names them.

use std::path::{Component, Path, PathBuf};

use crate::io::Output;
use crate::io::atomic::resolve;
use crate::io::fault::Fault;
use crate::io::lock::{Lock, check_free};
use crate::job::outputs::Outputs;
use crate::{Checkpoint, Result};

/// Refuses an output that would replace an input or another output, or that another process has
/// locked. The checkpoint that is being `resumed` counts as an input, except that the run's own
/// checkpoint may replace it.
pub fn check(outputs: &Outputs, inputs: &[PathBuf], resumed: Option<&Path>) -> Result<()> {
    let mut earlier_targets = Vec::new();
    for path in outputs.clone().paths_mut() {
        // A path whose folder does not exist is reported when it is opened.
        let Some(target) = resolve(path) else {
            continue;
        };
        let resumed = resumed.filter(|_| outputs.checkpoint.as_ref() != Some(path));
        let mut protected = inputs.iter().map(PathBuf::as_path).chain(resumed);
        if protected.any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            return Err(Fault::new("it is also an input; choose another output").in_file(path));
        }
        if earlier_targets.contains(&target) {
            let reason = "it is named for two outputs; give each its own file";
            return Err(Fault::new(reason).in_file(path));
        }
        check_free(&target).map_err(|fault| fault.in_file(path))?;
        earlier_targets.push(target);
    }
    if let Some(path) = &outputs.file {
        Output::new(path)?;
    }
    outputs
        .checkpoint
        .iter()
        .try_for_each(Checkpoint::check_path)
}

/// Refuses an output of a branch that is its `parent`'s, or the `checkpoint` that it starts from.
pub fn check_branch(outputs: &Outputs, parent: &Outputs, checkpoint: &Path) -> Result<()> {
    let mut taken: Vec<PathBuf> = parent
        .clone()
        .paths_mut()
        .map(|path| path.clone())
        .collect();
    taken.push(checkpoint.to_owned());
    for path in outputs.clone().paths_mut() {
        if taken
            .iter()
            .any(|theirs| are_same(Some(path), Some(theirs)))
        {
            let reason =
                "it belongs to the run that is being branched; give the branch a file of its own";
            return Err(Fault::new(reason).in_file(path));
        }
    }
    Ok(())
}

/// Locks every output, or refuses if another run has one of them.
pub fn lock(outputs: &Outputs) -> Result<Vec<Lock>> {
    let mut targets: Vec<_> = (outputs.clone().paths_mut())
        .filter_map(|path| Some((resolve(path)?, path.clone())))
        .collect();
    // If two runs that start together took their locks in different orders, each could refuse the
    // other.
    targets.sort();
    let mut locks = Vec::new();
    for (target, path) in targets {
        locks.extend(Lock::take(&target).map_err(|fault| fault.in_file(&path))?);
    }
    Ok(locks)
}

/// Whether both paths are given, and lead to the same file.
pub fn are_same(one: Option<&Path>, other: Option<&Path>) -> bool {
    let [one, other] = [one, other].map(|path| resolve(path?));
    one.is_some() && one == other
}

/// The canonical path of the folder that a file is in.
pub fn folder_of(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path)
        .and_then(|absolute| absolute.with_file_name("").canonicalize())
        .map_err(|error| Fault::new(format!("its folder: {error}")).in_file(path))
}

/// `path` relative to the canonical `folder`, so that it stays valid if both are moved together.
pub fn relative_to(folder: &Path, path: &Path) -> Result<PathBuf> {
    let own_folder = folder_of(path)?;
    let shared = (folder.iter().zip(&own_folder))
        .take_while(|(a, b)| a == b)
        .count();
    let up = (folder.components().skip(shared)).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(own_folder.components().skip(shared)).collect();
    Ok(relative.join(path.file_name().unwrap_or_default()))
}
