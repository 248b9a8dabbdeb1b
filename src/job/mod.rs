//! Whole jobs: scene files, their stages and outputs, and resuming them.

mod scene_file;

#[cfg(feature = "render")]
pub(crate) use scene_file::Skin;
pub use scene_file::{Job, Labels, Outputs, SceneFile};
