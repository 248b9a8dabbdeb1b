//! A file that grows by whole records, and can be carried on from a mark.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::atomic::{self, Out};
use super::fault::{Fault, Outcome};

/// How much of the end of the last record a mark knows the file by.
const CHECKED_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct Series {
    pub file: File,
    pub records: u64,
    /// A checksum of what every record must share, such as the columns.
    pub shape: u32,
    /// The bytes of the last record that stay as they are when more are added.
    last: Range<u64>,
}

impl Series {
    /// Replaces the file with one record. `write` returns where that record's lasting bytes are.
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
        // An empty record says nothing about the file, so the one before it is kept in view.
        if last.is_empty() {
            last.start = self.last.start;
        }
        self.last = last;
        self.records += 1;
        Ok(())
    }

    /// Puts the file on disk, and says how far it has got. Empty if nothing has been written.
    pub fn mark(series: Option<&Self>) -> Outcome<Vec<i64>> {
        let Some(series) = series else {
            return Ok(Vec::new());
        };
        series.file.sync_all()?;
        let (Range { start, end }, check) = (series.last.clone(), series.checksum()?);
        let mark = [series.records, series.shape.into(), start, end, check];
        Ok(mark.map(|value| value as i64).to_vec())
    }

    /// Opens the file that `mark` was taken of, and changes nothing in it.
    pub fn reopen(path: &Path, mark: &[i64]) -> Outcome<Option<Self>> {
        let (records, shape, start, end, check) = match *mark {
            [] => return Ok(None),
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

    /// Where the last record ends.
    pub fn end(&self) -> u64 {
        self.last.end
    }

    /// Drops whatever follows the last record.
    pub fn cut(&self) -> Outcome<()> {
        Ok(self.file.set_len(self.last.end)?)
    }

    fn checksum(&self) -> Outcome<u64> {
        let Range { start, end } = self.last;
        let start = start.max(end.saturating_sub(CHECKED_BYTES));
        let (mut file, mut bytes) = (&self.file, Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.take(end - start).read_to_end(&mut bytes)?;
        Ok(crc32fast::hash(&bytes).into())
    }
}

/// Where the bytes that `write` adds come to lie.
pub fn span(out: &mut Out, write: impl FnOnce(&mut Out) -> Outcome<()>) -> Outcome<Range<u64>> {
    let start = out.stream_position()?;
    write(out)?;
    Ok(start..out.stream_position()?)
}
