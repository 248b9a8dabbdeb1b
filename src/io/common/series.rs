//! A file that grows by whole records, such as frames or rows, and that a resumed run can continue.
//!
//! A *mark* is a few numbers, kept in a checkpoint, that say how long the file was and identify it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use super::atomic::{self, Out};
use super::fault::{Fault, Outcome};
use super::gzip;
use super::source::Source;

/// A mark's checksum covers at most this many bytes, at the end of the last record.
const CHECKED_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct Series {
    pub file: File,
    pub records: u64,
    /// A checksum of what every record must share, such as the columns.
    pub shape: u32,
    /// The bytes of the last record that later appends will not change.
    last: Range<u64>,
}

impl Series {
    /// How many numbers a [mark](Self::mark) has.
    pub const MARK_LENGTH: usize = 5;

    /// Replaces the file with one record. `write` returns the range of bytes that later appends
    /// will not change.
    pub fn start(
        path: &Path,
        shape: u32,
        write: impl FnOnce(&mut Out) -> Outcome<Range<u64>>,
    ) -> Outcome<Self> {
        let mut last = 0..0;
        let file = atomic::replace(path, |out| write(out).map(|range| last = range))?;
        Ok(Self {
            file,
            records: 1,
            shape,
            last,
        })
    }

    pub fn append(&mut self, write: impl FnOnce(&mut Out) -> Outcome<Range<u64>>) -> Outcome<()> {
        let mut last = 0..0;
        atomic::append(&self.file, |out| write(out).map(|range| last = range))?;
        // An empty record gives nothing to take a checksum of, so the range keeps the record before
        // it.
        if last.is_empty() {
            last.start = self.last.start;
        }
        self.last = last;
        self.records += 1;
        Ok(())
    }

    /// Flushes the file to disk, and returns its mark. That is empty if nothing has been written.
    pub fn mark(series: Option<&Self>) -> Outcome<Vec<i64>> {
        let Some(series) = series else {
            return Ok(Vec::new());
        };
        series.file.sync_all()?;
        let Range { start, end } = series.last.clone();
        let check = series.checksum()?;
        let mark = [series.records, series.shape.into(), start, end, check];
        Ok(mark.map(|value| value as i64).to_vec())
    }

    /// Opens the file that `mark` was taken of, and checks that it is the same one. Nothing is
    /// changed. An empty mark stands for the start of whatever file is there, if one is.
    pub fn reopen(path: &Path, mark: &[i64]) -> Outcome<Option<Self>> {
        let (records, shape, start, end, check) = match *mark {
            [] => return Self::reopen_at_start(path),
            [records, shape, start, end, check] if records > 0 && (0..=end).contains(&start) => {
                (records, shape, start, end, check)
            }
            _ => return Err(Fault::new("the mark to resume it from is damaged")),
        };
        let refuse = |cause: &str| {
            Fault::new(format!(
                "it cannot be carried on, because it {cause}; restore it, or choose another name"
            ))
        };
        if !path.try_exists()? {
            return Err(refuse("is missing"));
        }
        let series = Self {
            file: File::options().read(true).write(true).open(path)?,
            records: records as u64,
            shape: shape as u32,
            last: start as u64..end as u64,
        };
        let length = series.file.metadata()?.len();
        if length < series.last.end {
            return Err(refuse(&format!(
                "has {length} bytes, and had {end} at the checkpoint"
            )));
        }
        if series.checksum()? != check as u64 {
            return Err(refuse("is not the file that the checkpoint was made with"));
        }
        Ok(Some(series))
    }

    fn reopen_at_start(path: &Path) -> Outcome<Option<Self>> {
        if !path.try_exists()? {
            return Ok(None);
        }
        Ok(Some(Self {
            file: File::options().read(true).write(true).open(path)?,
            records: 0,
            shape: 0,
            last: 0..0,
        }))
    }

    /// The number of bytes in the *tail*: what a reopened file gained after its mark.
    pub fn tail_length(&self) -> Outcome<u64> {
        Ok(self.file.metadata()?.len().saturating_sub(self.last.end))
    }

    pub fn copy_tail(&self, out: &mut impl Write) -> Outcome<()> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(self.last.end))?;
        Ok(io::copy(&mut file, out).map(drop)?)
    }

    /// Whether the tail is exactly what `write` writes.
    pub fn tail_is(&self, write: impl FnOnce(&mut dyn Write) -> Outcome<()>) -> Outcome<bool> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(self.last.end))?;
        let mut rest = Comparison(BufReader::new(file));
        Ok(write(&mut rest).is_ok() && rest.0.fill_buf()?.is_empty())
    }

    /// Copies the first line of a table, which is its header, unless that is part of the tail.
    pub fn copy_header(&self, out: &mut Out, is_gzipped: bool) -> Outcome<()> {
        if self.records == 0 {
            return Ok(());
        }
        let mut file = &self.file;
        file.rewind()?;
        let mut source: Source = Box::new(BufReader::new(file.try_clone()?));
        if is_gzipped {
            source = gzip::decompressed(source);
        }
        let mut header = Vec::new();
        source.read_until(b'\n', &mut header)?;
        gzip::member(out, is_gzipped, |out| Ok(out.write_all(&header)?))
    }

    /// Where the last record ends.
    pub fn end(&self) -> u64 {
        self.last.end
    }

    /// Truncates the file after the last record.
    pub fn cut(&self) -> Outcome<()> {
        Ok(self.file.set_len(self.last.end)?)
    }

    fn checksum(&self) -> Outcome<u64> {
        let Range { start, end } = self.last;
        let start = start.max(end.saturating_sub(CHECKED_BYTES));
        let mut file = &self.file;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.take(end - start).read_to_end(&mut bytes)?;
        Ok(crc32fast::hash(&bytes).into())
    }
}

/// A writer that fails at the first byte that differs from a reader's.
struct Comparison<R>(R);

impl<R: BufRead> Write for Comparison<R> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let expected = self.0.fill_buf()?;
        let count = expected.len().min(bytes.len());
        if expected[..count] != bytes[..count] || count == 0 && !bytes.is_empty() {
            return Err(ErrorKind::InvalidData.into());
        }
        self.0.consume(count);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Calls `write`, and returns the range of bytes that it wrote.
pub fn span(out: &mut Out, write: impl FnOnce(&mut Out) -> Outcome<()>) -> Outcome<Range<u64>> {
    let start = out.stream_position()?;
    write(out)?;
    Ok(start..out.stream_position()?)
}
