//! Runs a scene file, or resumes a checkpoint, with all its outputs.

use std::ffi::{CString, c_char, c_void};
use std::ops::ControlFlow;
use std::path::Path;

use cellide::job::{Job, Plan, SceneFile};

use crate::choices::Backend;
use crate::pointers::{Out, read_sized, read_text};
use crate::status::{Failure, Result, Status, c_string, call};

/// Where a run stands. Later releases may add fields at the end.
#[repr(C)]
pub struct Progress {
    /// The steps taken so far. This and `time` start again from zero after a warm-up.
    pub steps: u64,
    /// An estimate of the steps that are left.
    pub steps_left: u64,
    /// The simulated time.
    pub time: f64,
}

/// Is called on the calling thread, at the start of a run and then several times a second or after every
/// step, so keep it cheap. Return true to go on, or false to write the checkpoint and stop.
pub type ProgressCallback =
    Option<unsafe extern "C" fn(context: *mut c_void, progress: *const Progress) -> bool>;

/// The settings of a run. Only `struct_size` must be set.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RunOptions {
    /// `sizeof(cellide_run_options)`.
    pub struct_size: usize,
    /// NULL, or TOML that overrides the scene's keys, such as "solver.dt = 0.01". With a checkpoint it
    /// makes a branch, which writes only the outputs that these keys name.
    pub keys: *const c_char,
    /// Unless it is zero, the run ends after this many further steps.
    pub steps: u64,
    /// Unless it is zero, the run ends after this much further time. Give this or `steps`, not both.
    pub time: f64,
    /// A `cellide_backend`.
    pub backend: u32,
    /// NULL, or a function that follows the run and may stop it.
    pub progress: ProgressCallback,
    /// Is passed to `progress`.
    pub context: *mut c_void,
}

impl RunOptions {
    fn check_length(&self) -> Result<()> {
        if !(0.0..f64::INFINITY).contains(&self.time) {
            let reason = format!("is {:?}, and must be finite and not negative", self.time);
            return Err(Failure::argument("options.time", reason));
        }
        if self.steps > 0 && self.time > 0.0 {
            let reason = "is given together with `steps`; leave one of them as zero";
            return Err(Failure::argument("options.time", reason));
        }
        Ok(())
    }

    unsafe fn report(&self, job: &Job) -> ControlFlow<()> {
        let goes_on = self.progress.is_none_or(|callback| {
            let progress = Progress {
                steps: job.simulation().totals().steps,
                steps_left: job.steps_left(),
                time: job.simulation().time(),
            };
            unsafe { callback(self.context, &progress) }
        });
        match goes_on {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}

/// Runs a job to its end, and writes the files that its `[output]` table names. `path` is in UTF-8. It is
/// a scene file if it ends in ".toml", and otherwise a checkpoint to resume. `*summary` receives the JSON
/// of `cellide run --json`, which is yours to free with `cellide_string_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_run(
    path: *const c_char,
    options: *const RunOptions,
    summary: *mut *mut c_char,
) -> Status {
    call(|| {
        let out = unsafe { Out::new(summary, "summary") }?;
        let path = Path::new(unsafe { read_text(path, "path") }?);
        let options = unsafe { read_sized(options, "options") }?;
        let backend = Backend::decode(options.backend, "options.backend")?;
        options.check_length()?;
        let keys = match options.keys.is_null() {
            true => "",
            false => unsafe { read_text(options.keys, "options.keys") }?,
        };

        let mut runner = plan(path, keys)?.start(backend.into())?;
        if options.steps > 0 {
            runner.job_mut().stop_after_steps(options.steps);
        } else if options.time > 0.0 {
            runner.job_mut().stop_after_time(options.time);
        }
        if !runner.run(|job, _| unsafe { options.report(job) })? {
            let step = runner.job().simulation().totals().steps;
            let message = format!("the progress callback stopped the run after step {step}");
            return Err(Failure::new(Status::Interrupted, message));
        }
        let json = serde_json::to_string(&runner.finish()?)
            .map_err(|error| Failure::new(Status::Internal, format!("the summary: {error}")))?;
        out.set(c_string(&json).into_raw());
        Ok(())
    })
}

/// Frees a summary, whose length must be unchanged. With NULL it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_string_free(string: *mut c_char) {
    if !string.is_null() {
        drop(unsafe { CString::from_raw(string) });
    }
}

/// As on the command line, a scene file is known by its extension.
fn plan(path: &Path, keys: &str) -> cellide::Result<Plan> {
    let with_keys = |mut scene: SceneFile| match keys.is_empty() {
        true => Ok(scene),
        false => scene.set(keys).map(|()| scene),
    };
    if (path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("toml")) {
        Plan::new(with_keys(SceneFile::open(path)?)?)
    } else if keys.is_empty() {
        Plan::resume(path)
    } else {
        Plan::branch(path, with_keys(SceneFile::default())?)
    }
}
