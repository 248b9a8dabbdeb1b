//! Whole jobs: scene files, their stages and outputs, and resuming them. `docs/jobs.md` is the
//! guide. The command line and the Python package both run their jobs through this module.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//!
//! use cellide::Backend;
//! use cellide::job::{Plan, SceneFile};
//!
//! let mut runner = Plan::new(SceneFile::open("silo.toml")?)?.start(Backend::Auto)?;
//! runner.run(|_job, _steps| ControlFlow::Continue(()))?;
//! println!("{}", runner.finish()?.state_hash);
//! # Ok::<(), cellide::Error>(())
//! ```
//!
//! There are three levels. A [`SceneFile`] describes a job. A [`Job`] steps it through its stages,
//! and writes nothing. A [`Runner`], started from a [`Plan`], steps a `Job` and writes its
//! [`Outputs`].

// `scene_file/` reads the TOML, `stepping.rs` is `Job`, and `runner/` writes the outputs.
// `source.rs` and `playback.rs` feed the viewer.
mod outputs;
#[cfg(feature = "render")]
mod playback;
mod runner;
mod scene_file;
#[cfg(feature = "render")]
pub(crate) mod source;
mod stepping;

pub use crate::dynamics::Communication;
pub use crate::io::Labels;
pub use outputs::Outputs;
pub use runner::{GrainSummary, Plan, Runner, Summary, box_options};
pub use scene_file::SceneFile;
pub use stepping::Job;
