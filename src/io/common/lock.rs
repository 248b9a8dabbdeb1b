//! Reserving a file for one run.
//!
//! The system's lock is taken on an empty file beside it, because the file itself may not exist
//! yet, and is replaced by renaming. The system drops the lock when its process ends in any way, so
//! a lock file that a kill leaves behind holds nothing, and the next run takes it over.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::fault::{Fault, Outcome};
use super::temporary::Temporary;

/// A lock file's name repeats this much of its file's, and so stays within the usual 255 bytes.
const NAME_BYTES: usize = 200;

/// How many times to try for a lock that is changing hands, with a millisecond between them.
const ATTEMPTS: usize = 200;

/// A file that no other run may write, until this is dropped.
#[derive(Debug)]
pub struct Lock {
    listed: Option<Temporary>,
    file: File,
}

impl Lock {
    /// Locks the file at the canonical path `target`, or fails if another run has. If the file
    /// system cannot lock, it warns and gives `None`.
    pub fn take(target: &Path) -> Outcome<Option<Self>> {
        match Self::try_take(&lock_path(target)) {
            Ok(lock) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Err(in_use()),
            Err(TryLockError::Error(cause)) => {
                log::warn!(
                    "{} cannot be locked ({cause}); make sure that no other run writes it",
                    target.display()
                );
                Ok(None)
            }
        }
    }

    fn try_take(path: &Path) -> Result<Self, TryLockError> {
        for _ in 0..ATTEMPTS {
            let file = open(path).map_err(TryLockError::Error)?;
            match file.try_lock() {
                Ok(()) if is_at(&file, path) => {
                    let listed = Some(Temporary::new(path));
                    return Ok(Self { listed, file });
                }
                // Its last holder removed this file after it was opened here.
                Ok(()) => {}
                // A run's lock is exclusive. A shared one is only `check_free` passing by.
                Err(TryLockError::WouldBlock) => file.try_lock_shared()?,
                Err(error) => {
                    _ = std::fs::remove_file(path);
                    return Err(error);
                }
            }
            #[cfg_attr(
                target_arch = "wasm32",
                expect(clippy::drop_non_drop, reason = "it has no files")
            )]
            drop(file);
            std::thread::sleep(Duration::from_millis(1));
        }
        Err(TryLockError::WouldBlock)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // The name goes while the lock is held, since afterwards it may be another run's. For the
        // same reason it is first taken off the list.
        if let Some(path) = self.listed.take().map(|listed| listed.path().to_owned()) {
            _ = std::fs::remove_file(path);
        }
        // Closing the file would not unlock it while a forked child has it open too.
        _ = self.file.unlock();
    }
}

/// Refuses the canonical path `target` if a run in another process has locked it.
pub fn check_free(target: &Path) -> Outcome<()> {
    let path = lock_path(target);
    if Temporary::is_listed(&path) {
        return Ok(());
    }
    match File::open(path).map(|file| file.try_lock_shared()) {
        Ok(Err(TryLockError::WouldBlock)) => Err(in_use()),
        _ => Ok(()),
    }
}

fn in_use() -> Fault {
    Fault::new(
        "it is locked, in use by another run; wait for that run to end, or choose another name",
    )
}

fn lock_path(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default();
    let short = match name.to_str() {
        Some(text) if text.len() <= NAME_BYTES => text.to_owned(),
        _ => format!("{:08x}", crc32fast::hash(name.as_encoded_bytes())),
    };
    target.with_file_name(format!(".cellide-{short}.lock"))
}

/// NFS locks only a file that is open for writing. Elsewhere reading is enough, and is all that a
/// file left by another user may allow.
fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options.open(path).or_else(|error| match error.kind() {
        io::ErrorKind::PermissionDenied => File::open(path).or(Err(error)),
        _ => Err(error),
    })
}

/// Whether `path` still names this open file.
#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let [open, named] = [file.metadata(), path.metadata()].map(|data| Some(data.ok()?.ino()));
    open.is_some() && open == named
}

/// Elsewhere the standard library gives files no identity.
#[cfg(not(unix))]
fn is_at(_: &File, path: &Path) -> bool {
    path.exists()
}
