//! Writing results and trajectories, in the format that the extension names.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::common::atomic::{self, StagingFolder};
use super::common::conventions::Conventions;
use super::common::fault::{Fault, Outcome};
use super::common::series::{Series, span};
use super::common::text::write_lines;
use super::common::{cut, gzip};
use super::encoding::{Encoding, Stream};
use super::frame::Frame;
use super::{csv, gsd, npy, vtk};
use crate::{DistributedPairs, Error, Pair, Ranks, Result};

const NO_PAIRS: &str = "this format cannot hold pairs; use .csv or .npy";

/// A file to be written: `.csv`, `.xyz`, `.dump` or `.data`, each with `.gz` or without, or `.npy`,
/// `.gsd`, `.vtp` or `.pvd`. Make it before a long run, so that a bad path is found early.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    encoding: Encoding,
    is_gzipped: bool,
    least_id: Option<i64>,
    trajectory: Option<Series>,
    /// Those of the trajectory.
    conventions: Conventions,
}

impl Output {
    /// Checks that the file can be written, and leaves any that is there untouched.
    ///
    /// # Errors
    /// If the extension is unknown, or no file can be made in that folder.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        Self::on(path.as_ref(), &Ranks::default())
    }

    pub(crate) fn on(path: &Path, ranks: &Ranks) -> Result<Self> {
        let path = path.to_owned();
        let (encoding, is_gzipped) = Encoding::of(&path).map_err(|fault| fault.in_file(&path))?;
        atomic::check_writable(&path, ranks)?;
        Ok(Self {
            path,
            encoding,
            is_gzipped,
            least_id: None,
            trajectory: None,
            conventions: Conventions::default(),
        })
    }

    /// Gives the lowest id that a frame can have. LAMMPS's formats then number a body the same way
    /// whichever others have left.
    pub(crate) fn with_least_id(mut self, least_id: i64) -> Self {
        self.least_id = Some(least_id);
        self
    }

    /// Writes plain XYZ, with only types and centres, in place of extended XYZ.
    ///
    /// # Errors
    /// If the file is of another format.
    pub fn plain(mut self) -> Result<Self> {
        if self.encoding != Encoding::Stream(Stream::Xyz) {
            return Err(Fault::new("only an .xyz file has a plain form").in_file(&self.path));
        }
        self.encoding = Encoding::Stream(Stream::PlainXyz);
        Ok(self)
    }

    /// Continues a trajectory from a [`mark`](Self::mark). Any frames after it are moved to a new
    /// file beside it, such as `a.cut-1.xyz`, with a warning in the log.
    ///
    /// # Errors
    /// If the file is missing, shorter than it was, or another one, or those frames cannot be kept.
    /// It then stays as it is.
    pub fn resume(path: impl AsRef<Path>, mark: &[i64]) -> Result<Self> {
        let mut output = Self::new(path)?;
        if !mark.is_empty() {
            output.reopen(mark)?;
            output.cut(None)?;
        }
        Ok(output)
    }

    /// The first half of resuming, which checks the file and changes nothing. [`cut`](Self::cut)
    /// must follow. An empty mark stands for the start of the file.
    pub(crate) fn reopen(&mut self, mark: &[i64]) -> Result<()> {
        let in_file = |fault: Fault| fault.in_file(&self.path);
        let (series, conventions) = mark.split_at(mark.len().min(Series::MARK_LENGTH));
        self.conventions = Conventions::from_mark(conventions).map_err(in_file)?;
        self.trajectory = Series::reopen(&self.path, series).map_err(in_file)?;
        Ok(())
    }

    /// Moves the frames after the mark to a cut file. If there is only the frame `closing`, which
    /// the caller can make again, it is dropped.
    pub(crate) fn cut(&mut self, closing: Option<&Frame>) -> Result<()> {
        if let Some(series) = self.trajectory.take() {
            (self.keep_tail(&series, closing))
                .and_then(|()| self.truncate(&series))
                .map_err(|fault| fault.in_file(&self.path))?;
            self.trajectory = (series.records > 0).then_some(series);
        }
        Ok(())
    }

    /// Flushes the trajectory to disk, and returns numbers to keep with a checkpoint for
    /// [`resume`](Self::resume). They are empty before the first frame.
    ///
    /// # Errors
    /// If writing fails.
    pub fn mark(&self) -> Result<Vec<i64>> {
        let mark = Series::mark(self.trajectory.as_ref());
        let mut mark = mark.map_err(|fault| fault.in_file(&self.path))?;
        if !mark.is_empty() {
            mark.extend(self.conventions.to_mark());
        }
        Ok(mark)
    }

    /// Checks, before long work, that the format can hold shapes like this frame's.
    ///
    /// # Errors
    /// If it cannot, with the formats that can.
    pub(crate) fn check_holds(&self, frame: &Frame) -> Result<()> {
        (self.encoding.check_holds(frame)).map_err(|fault| fault.in_file(&self.path))
    }

    /// Replaces the file with these pairs, in the order given.
    ///
    /// # Errors
    /// If writing fails. A file that was there stays as it was.
    pub fn write_pairs(self, pairs: &[Pair]) -> Result<()> {
        self.replace(|out| match self.encoding {
            Encoding::Stream(Stream::Csv) => csv::write_pairs(out, pairs),
            Encoding::Stream(Stream::Npy) => npy::write_pairs(out, pairs),
            _ => Err(Fault::new(NO_PAIRS)),
        })
    }

    /// Like [`write_pairs`](Self::write_pairs), for the pairs of all the ranks in turn. Every rank must call it,
    /// and rank 0 writes. A `.npy` file has 64-bit integers if any id needs them.
    ///
    /// # Errors
    /// As for `write_pairs`, on every rank if on any.
    pub fn write_distributed_pairs(self, pairs: &DistributedPairs) -> Result<()> {
        let write = |out: &mut dyn Write| {
            let bytes = if pairs.is_wide { 8 } else { 4 };
            match self.encoding {
                Encoding::Stream(Stream::Csv) => csv::write_pairs(out, &[])?,
                Encoding::Stream(Stream::Npy) => {
                    out.write_all(&npy::pairs_header(pairs.total(), bytes)?)?
                }
                _ => return Err(Fault::new(NO_PAIRS)),
            }
            pairs.ranks.stream(pairs.own(), |run| match self.encoding {
                Encoding::Stream(Stream::Csv) => {
                    write_lines(out, run.len(), b',', |cells, at| cells.integers(run[at]))
                }
                _ if pairs.is_wide => Ok(out.write_all(bytemuck::cast_slice(run))?),
                _ => Ok(run
                    .as_flattened()
                    .iter()
                    .try_for_each(|&id| out.write_all(&(id as u32).to_ne_bytes()))?),
            })
        };
        pairs.ranks.together(|| match pairs.ranks.is_root() {
            true => self.replace(write),
            false => write(&mut std::io::sink()).map_err(|fault| fault.in_file(&self.path)),
        })
    }

    /// Replaces the file with these pairs and the [shift](crate::Neighbour::shift) of each, in the columns
    /// `i`, `j`, `sx`, `sy` and `sz`.
    ///
    /// # Errors
    /// If the two differ in length, or as for [`write_pairs`](Self::write_pairs).
    pub fn write_shifted_pairs(self, pairs: &[Pair], shifts: &[[i32; 3]]) -> Result<()> {
        let row = |at: usize| {
            let [x, y, z] = shifts[at];
            [pairs[at].i as i32, pairs[at].j as i32, x, y, z]
        };
        self.replace(|out| match self.encoding {
            _ if pairs.len() != shifts.len() => {
                Err(Fault::new("there must be one shift for each pair"))
            }
            Encoding::Stream(Stream::Csv) => csv::write_shifted_pairs(out, pairs.len(), row),
            Encoding::Stream(Stream::Npy) => npy::write_shifted_pairs(out, pairs.len(), row),
            _ => Err(Fault::new(NO_PAIRS)),
        })
    }

    /// Replaces the file with one frame, or with as much of it as the format holds.
    ///
    /// # Errors
    /// If the columns differ in length, the format cannot hold the shapes or a type's name, or
    /// writing fails. A file that was there stays as it was.
    pub fn write_frame(mut self, frame: &Frame) -> Result<()> {
        let Encoding::Stream(stream) = self.encoding else {
            self.trajectory = None;
            return self.append_frame(frame);
        };
        frame.check_lengths()?;
        self.replace(|out| {
            self.encoding.check_holds(frame)?;
            out.write_all(&stream.header(frame, None)?)?;
            stream.write(out, frame, None, &mut Conventions::new(self.least_id))
        })
    }

    /// Replaces the file with all these frames, writing each as it arrives. A single frame is
    /// written as by [`write_frame`](Self::write_frame).
    ///
    /// # Errors
    /// If there are none, at the first that is an error, or as for
    /// [`append_frame`](Self::append_frame). A file that was there stays as it was.
    pub fn write_frames<E: From<Error>>(
        mut self,
        frames: impl IntoIterator<Item = std::result::Result<Frame, E>>,
    ) -> std::result::Result<(), E> {
        let path = self.path.clone();
        let in_file = |fault: Fault| fault.in_file(&path);
        let mut frames = frames.into_iter().peekable();
        let none = || in_file(Fault::new("there are no frames to write"));
        let first = frames.next().ok_or_else(none)??;
        if frames.peek().is_none() {
            return Ok(self.write_frame(&first)?);
        }
        let staging = StagingFolder::new(&path).map_err(in_file)?;
        self.path = staging.path();
        self.trajectory = None;
        for frame in [Ok(first)].into_iter().chain(frames) {
            let frame = frame?;
            frame.check_lengths()?;
            self.append(&frame).map_err(in_file)?;
        }
        Series::mark(self.trajectory.take().as_ref()).map_err(in_file)?;
        Ok(staging.publish().map_err(in_file)?)
    }

    /// Adds a frame to a trajectory. The first call replaces the file, which can be read between
    /// calls and needs no closing.
    ///
    /// # Errors
    /// If the format holds one frame, if in `.csv` the columns or in `.npy` the count differ from
    /// the first frame's, or if writing fails. The file keeps the frames that it had.
    pub fn append_frame(&mut self, frame: &Frame) -> Result<()> {
        frame.check_lengths()?;
        self.append(frame)
            .map_err(|fault| fault.in_file(&self.path))
    }

    fn replace(&self, write: impl FnOnce(&mut dyn Write) -> Outcome<()>) -> Result<()> {
        atomic::replace(&self.path, |out| gzip::member(out, self.is_gzipped, write))
            .map(drop)
            .map_err(|fault| fault.in_file(&self.path))
    }

    fn keep_tail(&self, series: &Series, closing: Option<&Frame>) -> Outcome<()> {
        let path = &self.path;
        let number = series.records;
        let stream = match self.encoding {
            _ if series.tail_length()? == 0 => return Ok(()),
            Encoding::Pvd => {
                return vtk::keep_tail(
                    path,
                    series,
                    closing.map(|frame| vtk::time_of(frame, number)),
                );
            }
            _ if number == 0 => return cut::keep(path, |out| series.copy_tail(out)),
            Encoding::Gsd => {
                let chunks =
                    closing.and_then(|frame| gsd::chunks(frame, number, series.shape).ok());
                return gsd::keep_tail(path, series, chunks.as_ref());
            }
            Encoding::Stream(stream) => stream,
        };
        if let Some(frame) = closing {
            let conventions = &mut self.conventions.clone();
            let rows = |out: &mut dyn Write| stream.write(out, frame, Some(number), conventions);
            if series.tail_is(|out| gzip::member(out, self.is_gzipped, rows))? {
                return Ok(());
            }
        }
        cut::keep(path, |out| match stream {
            Stream::Npy => npy::copy_tail(series, out),
            Stream::Csv => {
                series.copy_header(out, self.is_gzipped)?;
                series.copy_tail(out)
            }
            _ => series.copy_tail(out),
        })
    }

    fn truncate(&self, series: &Series) -> Outcome<()> {
        if series.records == 0 {
            return series.cut();
        }
        match self.encoding {
            Encoding::Stream(Stream::Npy) => npy::set_frames(&series.file, series.records)?,
            Encoding::Gsd => gsd::rewind(&series.file, series.end())?,
            _ => {}
        }
        series.cut()?;
        match self.encoding {
            Encoding::Pvd => vtk::close(&series.file),
            _ => Ok(()),
        }
    }

    fn append(&mut self, frame: &Frame) -> Outcome<()> {
        self.encoding.check_holds(frame)?;
        let Some(series) = &mut self.trajectory else {
            self.trajectory = Some(self.start(frame)?);
            return Ok(());
        };
        let number = series.records;
        let stream = match self.encoding {
            Encoding::Stream(stream) => stream,
            Encoding::Gsd => {
                let chunks = gsd::chunks(frame, number, series.shape)?;
                return series.append(|out| gsd::append(out, &chunks, number));
            }
            Encoding::Pvd => {
                let line = vtk::write_frame_member(&self.path, frame, number)?;
                return series.append(|out| vtk::append(out, &line));
            }
        };
        let first_header = stream.header(frame, Some(1))?;
        let header = stream.header(frame, Some(number + 1))?;
        if crc32fast::hash(&first_header) != series.shape || header.len() != first_header.len() {
            return Err(Fault::new(format!(
                "frame {number} must have the first one's columns, and in .npy its count of \
                 bodies; .xyz, .dump and .gsd let both change"
            )));
        }
        let conventions = &mut self.conventions;
        let rows = |out: &mut dyn Write| stream.write(out, frame, Some(number), conventions);
        series.append(|out| {
            let rows = span(out, |out| gzip::member(out, self.is_gzipped, rows))?;
            // The header's count of frames is updated last, so that it never claims a frame that is
            // missing.
            if header != first_header {
                out.rewind()?;
                out.write_all(&header)?;
            }
            Ok(rows)
        })
    }

    fn start(&mut self, frame: &Frame) -> Outcome<Series> {
        self.conventions = Conventions::new(self.least_id);
        match self.encoding {
            Encoding::Gsd => {
                let mask = gsd::mask(frame);
                let chunks = gsd::chunks(frame, 0, mask)?;
                Series::start(&self.path, mask, |out| gsd::start(out, &chunks, mask))
            }
            Encoding::Pvd => {
                let line = vtk::write_frame_member(&self.path, frame, 0)?;
                Series::start(&self.path, 0, |out| vtk::start(out, &line))
            }
            Encoding::Stream(stream) => {
                let header = stream.header(frame, Some(1))?;
                let conventions = &mut self.conventions;
                let rows = |out: &mut dyn Write| stream.write(out, frame, Some(0), conventions);
                Series::start(&self.path, crc32fast::hash(&header), |out| {
                    if !header.is_empty() {
                        gzip::member(out, self.is_gzipped, |out| Ok(out.write_all(&header)?))?;
                    }
                    span(out, |out| gzip::member(out, self.is_gzipped, rows))
                })
            }
        }
    }
}
