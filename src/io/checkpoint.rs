//! Checkpoints as files.

use std::io::Read;
use std::path::Path;

use super::common::atomic;
use super::common::fault::{Fault, Outcome, check_memory};
use super::common::source::{FrameReader, Input};
use super::{Frame, Labels};
use crate::Ranks;
use crate::dynamics::checkpoint::MAGIC;
use crate::{Backend, Checkpoint, Error, Result};

impl Checkpoint {
    /// Checks that a checkpoint can be saved at `path`, so that a bad path is found before a long
    /// run. An existing file is left untouched.
    ///
    /// # Errors
    /// If no file can be made in that folder.
    pub fn check_path(path: impl AsRef<Path>) -> Result<()> {
        atomic::check_writable(path.as_ref(), &crate::Ranks::default())
    }

    /// Replaces the file, whole or not at all: a kill or a full disk leaves the old one as it was.
    ///
    /// # Errors
    /// If writing fails.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let written = atomic::replace(path, |out| Ok(self.write_to(out)?));
        written.map(drop).map_err(|fault| fault.in_file(path))
    }

    /// Reads a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If it cannot be read, or as for [`from_bytes`](Self::from_bytes).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Input { path, bytes: None }.checkpoint()
    }
}

impl Input<'_> {
    /// Whether the file starts as a checkpoint does. A pipe is left unread.
    pub fn is_checkpoint(self) -> bool {
        let mut start = [0; 8];
        (self.bytes.is_some() || self.path.is_file())
            && (self.open().and_then(|mut file| file.read_exact(&mut start))).is_ok()
            && start == *MAGIC
    }

    pub fn checkpoint(self) -> Result<Checkpoint> {
        let bytes = read_if_checkpoint(self).map_err(|fault| fault.in_file(self.path))?;
        Checkpoint::from_bytes(&bytes).map_err(|error| match error {
            Error::Setting { reason, .. } => Fault::new(reason).in_file(self.path),
            other => other,
        })
    }
}

/// A checkpoint as a particle file of one frame.
pub(super) struct OneFrame(Option<Frame>);

impl OneFrame {
    pub fn open(input: Input, ranks: &Ranks) -> Result<Self> {
        let checkpoint = match input.bytes {
            Some(_) => input.checkpoint()?,
            None => Checkpoint::open_block(input.path, ranks)?,
        };
        let simulation = checkpoint.resume_on(Backend::Cpu, ranks)?;
        let labels = Labels::kept(&checkpoint, &simulation)?;
        Ok(Self(Some(labels.present_frame(&simulation)?)))
    }
}

impl FrameReader for OneFrame {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        Ok(self.0.take())
    }
}

/// The bytes of a checkpoint. Of any other file, which may be huge, it reads only the start.
fn read_if_checkpoint(input: Input) -> Outcome<Vec<u8>> {
    let mut file = input.open()?;
    let mut bytes = Vec::new();
    (&mut file)
        .take(MAGIC.len() as u64)
        .read_to_end(&mut bytes)?;
    if bytes == MAGIC {
        let length = usize::try_from(input.length()?).unwrap_or(usize::MAX);
        // Decoding takes three times as much again.
        check_memory(length, "bytes of checkpoint", 4)?;
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
