//! `cellide.run`: a whole job with its outputs.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use cellide::job::{Job, Plan, SceneFile, Summary};
use cellide::{Backend, Error, interruptible};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::{Result, refuse};
use crate::runtime::{backend, claim_gpu, run};

/// Runs a scene file or resumes a checkpoint, and returns the summary as JSON.
#[pyfunction]
pub fn run_job(
    py: Python,
    path: PathBuf,
    changes: Option<PathBuf>,
    keys: Vec<String>,
    steps: Option<u64>,
    time: Option<f64>,
    backend_name: &str,
) -> Result<String> {
    let backend = backend(backend_name)?;
    // `run` raises KeyboardInterrupt in place of any error. A checkpoint that could not be written
    // after Ctrl-C matters more, so that error is passed around it.
    let mut stepping_error = None;
    let summary: Result<Summary> = run(py, |interrupt| {
        let mut plan = plan(&path, changes.as_deref(), &keys)?;
        if plan.outputs_mut().pictures.is_some() {
            claim_gpu()?;
        }
        // A checkpoint must fall between steps, so only a second Ctrl-C gives up on one.
        let flag = match plan.outputs_mut().checkpoint {
            Some(_) => &interrupt.repeated,
            None => &interrupt.at_once,
        };
        let mut runner = plan.start(backend)?;
        match (steps, time) {
            (Some(steps), _) => runner.job_mut().stop_after_steps(steps),
            (_, Some(time)) => runner.job_mut().stop_after_time(time),
            _ => {}
        }
        let mut has_used_gpu = false;
        let progress = |job: &Job, _| {
            has_used_gpu |= job.simulation().search_report().backend == Backend::Gpu;
            match interrupt.is_set() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let outcome = interruptible(flag, || runner.run(progress));
        if has_used_gpu {
            claim_gpu()?;
        }
        if let Ok(true) = outcome {
            return Ok(runner.finish()?);
        }
        stepping_error = outcome.err().filter(|_| !flag.load(Relaxed));
        Err(Error::Interrupted.into())
    });
    if let Some(error) = stepping_error {
        return Err(error.into());
    }
    serde_json::to_string(&summary?)
        .map_err(|error| PyRuntimeError::new_err(error.to_string()).into())
}

/// A scene file, or an empty scene, with `keys` over it.
pub fn scene(path: Option<&Path>, keys: &[String]) -> Result<SceneFile> {
    let mut scene = path.map_or_else(|| Ok(SceneFile::default()), SceneFile::open)?;
    keys.iter().try_for_each(|keys| scene.set(keys))?;
    Ok(scene)
}

/// As on the command line, a scene file is known by its extension.
fn plan(path: &Path, changes: Option<&Path>, keys: &[String]) -> Result<Plan> {
    if path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("toml"))
    {
        return match changes {
            Some(_) => refuse("changes are made to a checkpoint, and this is a scene file"),
            None => Ok(Plan::new(scene(Some(path), keys)?)?),
        };
    }
    Ok(match changes.is_none() && keys.is_empty() {
        true => Plan::resume(path)?,
        false => Plan::branch(path, scene(changes, keys)?)?,
    })
}
