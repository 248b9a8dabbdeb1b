//! The interface of a format's reader: bytes in, frames out.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use super::fault::{Outcome, check_interrupt};
use crate::io::frame::Frame;

/// The bytes of a file, already decompressed.
pub type Source = Box<dyn BufRead + Send>;

/// A file's name, and its contents if those are in memory and not on disk.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub path: &'a Path,
    pub bytes: Option<&'a Arc<[u8]>>,
}

pub trait RandomAccess: Read + Seek + Send {}

impl<T: Read + Seek + Send> RandomAccess for T {}

impl Input<'_> {
    /// Opens it afresh, at its start.
    pub fn open(self) -> io::Result<Box<dyn RandomAccess>> {
        Ok(match self.bytes {
            Some(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
            None => Box::new(File::open(self.path)?),
        })
    }

    pub fn stream(self) -> io::Result<Source> {
        Ok(Box::new(BufReader::new(Interruptible(self.open()?))))
    }

    pub fn length(self) -> io::Result<u64> {
        match self.bytes {
            Some(bytes) => Ok(bytes.len() as u64),
            None => Ok(self.path.metadata()?.len()),
        }
    }
}

/// A file whose reads fail once the call is [interrupted](crate::interruptible).
struct Interruptible(Box<dyn RandomAccess>);

impl Read for Interruptible {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        check_interrupt()?;
        self.0.read(bytes)
    }
}

/// A reader of one format.
pub trait FrameReader: Send {
    /// Returns `None` at the end of the file.
    fn next_frame(&mut self) -> Outcome<Option<Frame>>;

    /// Passes over a frame, which a format may do without parsing it. Returns false at the end of
    /// the file.
    fn skip_frame(&mut self) -> Outcome<bool> {
        Ok(self.next_frame()?.is_some())
    }
}
