//! What the viewer needs of the thing that it plays.

use std::path::Path;
use std::pin::Pin;

use super::subject::Subject;
use crate::{Result, Simulation};

/// A job that is played step by step, or a file that is played frame by frame. The implementation
/// is in `job/playback.rs`, which keeps this module independent of scene files.
pub trait Playback {
    /// The preset or the file that is played.
    fn name(&self) -> &Path;

    /// What is to be drawn now.
    fn subject(&self) -> Subject<'_>;

    /// The simulation, unless a file is played.
    fn simulation_mut(&mut self) -> Option<&mut Simulation>;

    /// The scene's present stage, if it has stages.
    fn stage(&self) -> Option<&str>;

    /// The number of the present frame, if a file is played.
    fn frame_number(&self) -> Option<u64>;

    /// Takes `count` steps, or reads that many frames. Returns false at the end of a file.
    fn advance(&mut self, count: u64) -> Pin<Box<dyn Future<Output = Result<bool>> + '_>>;

    /// Opens the same source again, at its start.
    fn reopen(&self) -> Result<Box<dyn Playback>>;
}
