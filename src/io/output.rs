//! Writing results and trajectories, in the format that the extension names.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::atomic::{self, Out};
use super::fault::{Fault, Outcome};
use super::format::extension;
use super::series::{Series, span};
use super::{Frame, csv, data, npy};
use crate::{Pair, Result};

/// A `.csv`, `.npy` or LAMMPS `.data` file to be written. Make it before long work, to learn early of a bad path.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    encoding: Encoding,
    trajectory: Option<Series>,
}

#[derive(Clone, Copy, Debug)]
enum Encoding {
    Csv,
    Npy,
    Data,
}

impl Output {
    /// Checks that the file can be written, and leaves any that is there untouched.
    ///
    /// # Errors
    /// If the extension is unknown, or no file can be made in that folder.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let encoding = match extension(&path).as_str() {
            "csv" => Encoding::Csv,
            "npy" => Encoding::Npy,
            "data" | "lmp" => Encoding::Data,
            _ => {
                return Err(Fault::new(
                    "an output's name must end in .csv or .npy, or for one frame in .data",
                )
                .in_file(&path));
            }
        };
        atomic::draft(&path).map_err(|fault| fault.in_file(&path))?;
        Ok(Self {
            path,
            encoding,
            trajectory: None,
        })
    }

    /// Carries a trajectory on from a [`mark`](Self::mark), and cuts off the frames after it.
    ///
    /// # Errors
    /// If the file is missing, shorter than it was, or another one. It then stays as it is.
    pub fn resume(path: impl AsRef<Path>, mark: &[i64]) -> Result<Self> {
        let mut output = Self::new(path)?;
        let reopened = output.reopen(mark);
        reopened.map_err(|fault| fault.in_file(&output.path))?;
        Ok(output)
    }

    /// Puts the trajectory on disk, and returns numbers to keep with a checkpoint for
    /// [`resume`](Self::resume). There are none before the first frame.
    ///
    /// # Errors
    /// If writing fails.
    pub fn mark(&self) -> Result<Vec<i64>> {
        Series::mark(self.trajectory.as_ref()).map_err(|fault| fault.in_file(&self.path))
    }

    /// Replaces the file with these pairs, in the order given.
    ///
    /// # Errors
    /// If writing fails. A file that was there stays as it was.
    pub fn write_pairs(self, pairs: &[Pair]) -> Result<()> {
        self.replace(|out| match self.encoding {
            Encoding::Csv => csv::write_pairs(out, pairs),
            Encoding::Npy => npy::write_pairs(out, pairs),
            Encoding::Data => Err(Fault::new(
                "a data file cannot hold pairs; use .csv or .npy",
            )),
        })
    }

    /// Replaces the file with one frame. Only `.data` holds the box, and `.npy` holds only the
    /// geometry.
    ///
    /// # Errors
    /// If the columns differ in length, or writing fails. A file that was there stays as it was.
    pub fn write_frame(self, frame: &Frame) -> Result<()> {
        frame.check_lengths()?;
        self.replace(|out| {
            out.write_all(&self.encoding.header(frame, None)?)?;
            self.encoding.write_rows(out, frame, None)
        })
    }

    /// Adds a frame to a trajectory. The first call replaces the file, which can be read between
    /// calls and needs no closing.
    ///
    /// # Errors
    /// If the columns differ from the first frame's, or in `.npy` the count does, or writing
    /// fails. The file keeps the frames that it had.
    pub fn append_frame(&mut self, frame: &Frame) -> Result<()> {
        frame.check_lengths()?;
        self.append(frame)
            .map_err(|fault| fault.in_file(&self.path))
    }

    fn replace(&self, write: impl FnOnce(&mut Out) -> Outcome<()>) -> Result<()> {
        atomic::replace(&self.path, write)
            .map(drop)
            .map_err(|fault| fault.in_file(&self.path))
    }

    fn reopen(&mut self, mark: &[i64]) -> Outcome<()> {
        self.trajectory = Series::reopen(&self.path, mark)?;
        let Some(series) = &self.trajectory else {
            return Ok(());
        };
        if let Encoding::Npy = self.encoding {
            npy::set_frames(&series.file, series.records)?;
        }
        series.cut()
    }

    fn append(&mut self, frame: &Frame) -> Outcome<()> {
        let encoding = self.encoding;
        let first_header = encoding.header(frame, Some(1))?;
        let shape = crc32fast::hash(&first_header);
        let Some(series) = &mut self.trajectory else {
            self.trajectory = Some(Series::start(&self.path, shape, |out| {
                out.write_all(&first_header)?;
                span(out, |out| encoding.write_rows(out, frame, Some(0)))
            })?);
            return Ok(());
        };
        let number = series.records;
        let header = encoding.header(frame, Some(number + 1))?;
        if shape != series.shape || header.len() != first_header.len() {
            return Err(Fault::new(
                "every frame must have the first one's columns, and in .npy its count of bodies",
            ));
        }
        series.append(|out| {
            let rows = span(out, |out| encoding.write_rows(out, frame, Some(number)))?;
            // A header that counts the frames is renewed last, so it never promises too many.
            out.rewind()?;
            out.write_all(&header)?;
            Ok(rows)
        })
    }
}

impl Encoding {
    fn header(self, frame: &Frame, frames: Option<u64>) -> Outcome<Vec<u8>> {
        match self {
            Self::Csv => Ok(csv::header(frame, frames.is_some())),
            Self::Npy => npy::header(frame, frames),
            Self::Data if frames.is_some() => Err(Fault::new(
                "a data file holds one frame; write a trajectory as .csv or .npy",
            )),
            Self::Data => Ok(Vec::new()),
        }
    }

    fn write_rows(self, out: &mut Out, frame: &Frame, frame_number: Option<u64>) -> Outcome<()> {
        match self {
            Self::Csv => csv::write_rows(out, frame, frame_number),
            Self::Npy => npy::write_rows(out, frame),
            Self::Data => data::write(out, frame),
        }
    }
}
