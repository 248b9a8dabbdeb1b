//! Ending a run cleanly on Ctrl-C or SIGTERM.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Result;

/// The number of the last signal that was caught, or zero.
#[derive(Default)]
pub struct Signals(Arc<AtomicUsize>);

impl Signals {
    /// From now on, Ctrl-C and SIGTERM are only noted, and do not end the process.
    pub fn catch(&self) -> Result {
        for number in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(number, self.0.clone(), number as usize)?;
        }
        Ok(())
    }

    pub fn caught(&self) -> Option<u8> {
        Some(self.0.load(Ordering::Relaxed) as u8).filter(|&number| number != 0)
    }
}

/// A signal has ended the run, and its checkpoint is written.
#[derive(Debug)]
pub struct Interrupted {
    pub signal: u8,
    pub step: u64,
    pub checkpoint: PathBuf,
}

impl Interrupted {
    /// The exit status that a shell gives a process which that signal killed.
    pub fn status(&self) -> u8 {
        128 + self.signal
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "stopped at step {}; carry on with `cellide run --resume {}`",
            self.step,
            self.checkpoint.display()
        )
    }
}

impl std::error::Error for Interrupted {}
