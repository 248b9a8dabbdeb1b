//! Opening a file of any format, and streaming its frames.

use std::fs::File;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::common::fault::{Fault, Outcome};
use super::common::gzip;
use super::common::layout::Layout;
use super::common::source::{FrameReader, Input};
use super::common::text::{BYTE_ORDER_MARK, Lines};
use super::format::{Format, extension, name_without_gz};
use super::frame::Frame;
use super::{checkpoint, data, dump, gsd, npy, table, xyz};
use crate::Ranks;
use crate::{Error, Result};

/// How to read a file, where the file does not say.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    format: Option<Format>,
    columns: Option<Vec<String>>,
    ranks: Ranks,
}

impl ReadOptions {
    /// Takes the format and the columns from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads this format, whatever the file's name.
    pub fn format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// Names every column, in place of any header. `_` skips one.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let names = names
            .into_iter()
            .map(|name| name.as_ref().trim().to_owned());
        self.columns = Some(names.collect());
        self
    }

    /// Gives each rank its block of every frame: a run of the bodies, in the order of the ranks. All must open
    /// the same file, and read the same frames.
    pub fn ranks(mut self, ranks: &Ranks) -> Self {
        self.ranks = ranks.clone();
        self
    }

    /// Opens a file. LAMMPS dumps, LAMMPS data files, GSD files and checkpoints are known by their
    /// content, and otherwise the extension gives the format. A file packed with gzip is unpacked as it is read.
    ///
    /// # Errors
    /// If the file cannot be opened, or its format or its columns cannot be told.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Reader> {
        let path = path.as_ref();
        self.open_input(Input { path, bytes: None })
    }

    /// Opens a file that is in memory, as a browser's is. `name` serves as a path would: for the
    /// extension, and in messages.
    ///
    /// ```
    /// let text = "x,y,z,r\n0,0,0,1\n1,1,0,1\n";
    /// let mut reader = cellide::io::ReadOptions::new().open_bytes("two.csv", text.as_bytes())?;
    /// assert_eq!(reader.read_frame(0)?.len(), 2);
    /// # Ok::<(), cellide::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`open`](Self::open), or if the options are for many ranks.
    pub fn open_bytes(
        &self,
        name: impl AsRef<Path>,
        bytes: impl Into<Arc<[u8]>>,
    ) -> Result<Reader> {
        if !self.ranks.is_alone() {
            return Err(Error::setting(
                "ranks",
                "can share only a file that is on disk",
            ));
        }
        self.open_input(Input {
            path: name.as_ref(),
            bytes: Some(&bytes.into()),
        })
    }

    pub(crate) fn open_input(&self, input: Input) -> Result<Reader> {
        let path = input.path.to_owned();
        let layout = self.columns.as_deref().map(Layout::from_user).transpose();
        let layout = layout.map_err(|reason| Error::setting("columns", reason))?;
        let frames = match (input.is_checkpoint(), layout) {
            (true, None) => Box::new(checkpoint::OneFrame::open(input, &self.ranks)?),
            (true, Some(_)) => {
                return Err(
                    Fault::new("a checkpoint names its own arrays; leave out `columns`")
                        .in_file(&path),
                );
            }
            (false, layout) => self
                .frames(input, layout)
                .map_err(|fault| fault.in_file(&path))?,
        };
        Ok(Reader {
            path,
            frames: Some(frames),
            frames_read: 0,
        })
    }

    fn frames(&self, input: Input, layout: Option<Layout>) -> Outcome<Box<dyn FrameReader>> {
        let ranks = &self.ranks;
        let path = input.path;
        if !ranks.is_alone() && !path.metadata()?.is_file() {
            return Err(Fault::new(
                "every rank must read it, so it must be a plain file and not a pipe",
            ));
        }
        let mut source = input.stream()?;
        let is_gzipped = source.fill_buf()?.starts_with(gzip::MAGIC);
        if is_gzipped {
            source = gzip::decompressed(source);
        }
        let name = name_without_gz(path);
        let start = source.fill_buf()?;
        let start = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start);
        let format = match self.format {
            Some(format) => format,
            None if start.trim_ascii_start().starts_with(b"ITEM:") => Format::Dump,
            None if start.starts_with(&gsd::MAGIC) => Format::Gsd,
            None if data::starts_data_file(start) || is_named_as_data(&name) => Format::Data,
            None => extension(&name).parse().map_err(|error: Error| {
                Fault::new(format!(
                    "the extension gives no known {error}; choose one with `format`"
                ))
            })?,
        };
        if format != Format::Dump && layout.as_ref().is_some_and(dump::names_scaled_column) {
            return Err(Fault::new(
                "`columns` names scaled coordinates, which only a LAMMPS dump has",
            ));
        }
        Ok(match format {
            Format::Table => Box::new(table::Table::open(Lines::new(source, ranks)?, layout)?),
            Format::Xyz => Box::new(xyz::Xyz::new(Lines::new(source, ranks)?, layout)?),
            Format::Gsd if is_gzipped => {
                return Err(Fault::new(
                    "a GSD file cannot be read within gzip; unpack it with gunzip",
                ));
            }
            Format::Gsd if layout.is_some() => {
                return Err(Fault::new(
                    "a GSD file names its own arrays; leave out `columns`",
                ));
            }
            Format::Gsd => Box::new(gsd::Gsd::open(input, ranks)?),
            Format::Npy if is_gzipped || ranks.is_alone() => Box::new(OwnBlocks(
                npy::Array::open(source, layout, 1)?,
                ranks.clone(),
            )),
            Format::Npy => Box::new(
                npy::Array::open(source, layout, ranks.count())?
                    .in_blocks(File::open(path)?, ranks)?,
            ),
            // Its sections are joined by id, so each rank needs them all.
            Format::Data => {
                let whole = data::Data::new(Lines::new(source, &Ranks::default())?, layout);
                Box::new(OwnBlocks(whole, ranks.clone()))
            }
            Format::Dump => Box::new(dump::Dump::new(Lines::new(source, ranks)?, layout)),
        })
    }
}

/// Reads whole frames, and keeps this rank's block of each.
struct OwnBlocks<R>(R, Ranks);

impl<R: FrameReader> FrameReader for OwnBlocks<R> {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let own = |whole: Frame| match self.1.is_alone() {
            true => whole,
            false => whole.rows(self.1.block(whole.len())),
        };
        Ok(self.0.next_frame()?.map(own))
    }

    fn skip_frame(&mut self) -> Outcome<bool> {
        self.0.skip_frame()
    }
}

/// Whether the name follows LAMMPS's convention for data files, as `data.pour` does.
fn is_named_as_data(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == "data")
        && extension(path).parse::<Format>().is_err()
}

/// An iterator over a file's frames, which keeps one in memory at a time. It ends after an error.
pub struct Reader {
    path: PathBuf,
    frames: Option<Box<dyn FrameReader>>,
    frames_read: usize,
}

impl Reader {
    /// Skips ahead to the frame with this zero-based position in the file, and reads it.
    ///
    /// # Errors
    /// If the file is malformed or truncated, has fewer frames, or has been read past that one.
    pub fn read_frame(&mut self, index: usize) -> Result<Frame> {
        if index < self.frames_read {
            return Err(Error::setting(
                "frame",
                format!("{index} has already been passed"),
            ));
        }
        while self.frames_read < index {
            if self
                .advance(|frames| Ok(frames.skip_frame()?.then_some(())))?
                .is_none()
            {
                break;
            }
        }
        self.next().unwrap_or_else(|| {
            let count = self.frames_read;
            let reason = format!("there is no frame {index}; the file has {count}, counted from 0");
            Err(Fault::new(reason).in_file(&self.path))
        })
    }

    fn advance<T>(
        &mut self,
        step: impl FnOnce(&mut dyn FrameReader) -> Outcome<Option<T>>,
    ) -> Result<Option<T>> {
        let Some(frames) = &mut self.frames else {
            return Ok(None);
        };
        let outcome = step(frames.as_mut());
        match outcome {
            Ok(Some(_)) => self.frames_read += 1,
            _ => self.frames = None,
        }
        outcome.map_err(|fault| fault.in_file(&self.path))
    }
}

impl Iterator for Reader {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Result<Frame>> {
        let read = self.advance(|frames| frames.next_frame()).transpose()?;
        Some(read.map(|frame| Frame {
            others: Default::default(),
            ..frame
        }))
    }
}
