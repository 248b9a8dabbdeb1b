//! Running a job with its outputs.
//!
//! `plan.rs` settles what is read and written, and `run.rs` then takes the steps. After each batch
//! of steps, `observers.rs` samples the job and appends to its files, with `pictures.rs` for the
//! pictures. `record.rs` is what a checkpoint holds about those outputs, so that a resumed run
//! carries them on. `paths.rs` compares, locks and relocates paths, and `summary.rs` is the
//! result.

mod loads;
mod observers;
mod paths;
#[cfg(feature = "render")]
mod pictures;
mod plan;
mod record;
mod run;
mod summary;

pub use plan::Plan;
pub use run::Runner;
pub use summary::{GrainSummary, Summary, box_options};
