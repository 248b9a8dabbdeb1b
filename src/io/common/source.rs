//! The interface of a format's reader: bytes in, frames out.

use std::fs::File;
use std::io::{self, BufRead, Read};

use super::fault::{Outcome, check_interrupt};
use crate::io::frame::Frame;

/// The bytes of a file, already decompressed.
pub type Source = Box<dyn BufRead + Send>;

/// A file whose reads fail once the call is [interrupted](crate::interruptible).
pub struct InterruptibleFile(pub File);

impl Read for InterruptibleFile {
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
