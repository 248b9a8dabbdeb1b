//! What went wrong in a file, before the file's name is attached.

use std::path::Path;

use crate::{Error, MAX_BODIES};

pub type Outcome<T> = Result<T, Fault>;

/// An error in reading or writing. [`in_file`](Self::in_file) turns it into the crate's [`Error`].
#[derive(Debug)]
pub enum Fault {
    Io(std::io::Error),
    Content { line: Option<u64>, reason: String },
}

impl Fault {
    pub fn new(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::Content { line: None, reason }
    }

    pub fn at(line: u64, reason: impl Into<String>) -> Self {
        let line = Some(line);
        let reason = reason.into();
        Self::Content { line, reason }
    }

    pub fn in_file(self, path: &Path) -> Error {
        let path = path.to_owned();
        match self {
            Self::Io(cause) => match cause.downcast() {
                Ok(Error::OutOfMemory { reason }) => Error::OutOfMemory {
                    reason: format!("{}: {reason}", path.display()),
                },
                Ok(error) => error,
                Err(cause) => Error::Io { path, cause },
            },
            Self::Content { line, reason } => Error::File { path, line, reason },
        }
    }
}

/// For the failure of another rank.
impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

/// Fails if the call has been [interrupted](crate::interruptible). The error can pass through any
/// reader or writer, and [`Fault::in_file`] unwraps it.
pub fn check_interrupt() -> std::io::Result<()> {
    crate::interrupt::check().map_err(std::io::Error::other)
}

/// Checks a header's count of bodies against the limit for so many ranks. The count may still be false, so readers
/// never allocate by it.
pub fn claimed_count(count: u64, ranks: usize) -> Result<usize, String> {
    let limit = MAX_BODIES as u64 * ranks as u64;
    if count > limit {
        return Err(format!(
            "the header claims {count} bodies, and the limit is {limit}"
        ));
    }
    Ok(count as usize)
}

/// [`crate::check_memory`], for work on a file. [`Fault::in_file`] adds the file's name.
pub fn check_memory(count: usize, what: &str, bytes_each: usize) -> Outcome<()> {
    let checked = crate::check_memory(count, what, bytes_each);
    Ok(checked.map_err(std::io::Error::other)?)
}

pub fn too_few_bodies(claimed: usize, found: usize) -> String {
    format!("the header claims {claimed} bodies, but only {found} follow; the file is truncated")
}

/// Text from a file, made short and printable for a message.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    format!("{start:?}{ellipsis}")
}
