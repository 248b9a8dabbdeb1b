//! Ctrl-C and SIGTERM. A signal removes the unfinished files and ends the process, unless a run has
//! [deferred](defer) it in order to write its checkpoint.
//!
//! A handler may not take locks, so it only notes the signal, and a thread does the rest.

use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::{emulate_default_handler, register};

use crate::{Result, console};

const POLL_PERIOD: Duration = Duration::from_millis(10);

/// `timeout` sends its signal twice, to the process and then to its group. So that this does not
/// cost the checkpoint, the same signal again within so many milliseconds counts as one.
const REPEAT_MILLISECONDS: u64 = 30;

/// How long a deferred signal waits before the user is told why.
const PATIENCE: Duration = Duration::from_secs(1);

/// Whether the next signal is to be deferred.
static DEFERS: AtomicBool = AtomicBool::new(false);
/// The signal that was deferred, and the one that ends the process. Each is zero until it comes.
static DEFERRED: AtomicI32 = AtomicI32::new(0);
static FATAL: AtomicI32 = AtomicI32::new(0);

/// Installs the handlers, and starts their thread.
pub fn catch() -> Result {
    let start = Instant::now();
    let signals = [
        SIGINT,
        SIGTERM,
        // Open MPI's launcher kills its ranks a second after SIGTERM, but only passes this one on.
        #[cfg(all(unix, feature = "mpi"))]
        signal_hook::consts::SIGUSR1,
    ];
    for signal in signals {
        let quiet_until = AtomicU64::new(0);
        let handler = move || {
            let now = start.elapsed().as_millis() as u64;
            if now < quiet_until.load(SeqCst) {
                return;
            }
            quiet_until.store(now + REPEAT_MILLISECONDS, SeqCst);
            if DEFERS.swap(false, SeqCst) {
                DEFERRED.store(signal, SeqCst);
            } else if FATAL.swap(signal, SeqCst) != 0 {
                // The thread is stuck, perhaps on a file system that does not answer.
                _ = emulate_default_handler(signal);
            }
        };
        // SAFETY: the handler uses only atomics, the clock and `emulate_default_handler`, all of
        // which are async-signal-safe.
        unsafe { register(signal, handler) }?;
    }
    std::thread::Builder::new().spawn(watch)?;
    Ok(())
}

fn watch() {
    let mut waited = Duration::ZERO;
    loop {
        std::thread::sleep(POLL_PERIOD);
        end_if_signalled();
        if deferred().is_some() {
            waited += POLL_PERIOD;
            if waited == PATIENCE {
                console::note(
                    "note: finishing the step and the checkpoint; a second signal stops at once",
                );
            }
        }
    }
}

/// Does at once what the thread would do at its next look.
pub fn end_if_signalled() {
    let signal = FATAL.load(SeqCst);
    if signal != 0 {
        cellide::io::remove_temporary_files(|| {
            // A shell stops its script only if the signal itself ends the process.
            _ = emulate_default_handler(signal);
            std::process::exit(128 + signal)
        })
    }
}

/// Runs `work`, during which the first signal is only noted, for it to find with [`deferred`].
pub fn defer<T>(work: impl FnOnce() -> T) -> T {
    DEFERS.store(true, SeqCst);
    let result = work();
    DEFERS.store(false, SeqCst);
    result
}

pub fn deferred() -> Option<u8> {
    Some(DEFERRED.load(SeqCst) as u8).filter(|&signal| signal != 0)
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
