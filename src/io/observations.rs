//! Observables as CSV.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::common::atomic::{self, Out};
use super::common::cut;
use super::common::fault::{Fault, Outcome};
use super::common::series::{Series, span};
use super::csv::write_numbers;
use super::format::extension;
use crate::observe::{Distribution, Sample};
use crate::{Forces, Partner, Ranks, Result};

/// A `.csv` file for a time series, a distribution or contacts. Make it before a long run, so that
/// a bad path is found early.
#[derive(Debug)]
pub struct Observations {
    path: PathBuf,
    series: Option<Series>,
}

impl Observations {
    /// Checks that the file can be written, and leaves any that is there untouched.
    ///
    /// # Errors
    /// If the name does not end in `.csv`, or no file can be made in that folder.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        Self::on(path.as_ref(), &Ranks::default())
    }

    pub(crate) fn on(path: &Path, ranks: &Ranks) -> Result<Self> {
        let path = path.to_owned();
        if extension(&path) != "csv" {
            return Err(
                Fault::new("observables are written as CSV, so the name must end in .csv")
                    .in_file(&path),
            );
        }
        atomic::check_writable(&path, ranks)?;
        Ok(Self { path, series: None })
    }

    /// Continues a time series from a [`mark`](Self::mark). Any rows after it are moved to a new
    /// file beside it, such as `a.cut-1.csv`, with a warning in the log.
    ///
    /// # Errors
    /// If the file is missing, shorter than it was, or another one, or those rows cannot be kept.
    /// It then stays as it is.
    pub fn resume(path: impl AsRef<Path>, mark: &[i64]) -> Result<Self> {
        let mut observations = Self::new(path)?;
        if !mark.is_empty() {
            observations.reopen(mark)?;
            observations.cut(None)?;
        }
        Ok(observations)
    }

    /// As [`Output::reopen`](super::Output::reopen).
    pub(crate) fn reopen(&mut self, mark: &[i64]) -> Result<()> {
        let series = Series::reopen(&self.path, mark);
        self.series = series.map_err(|fault| fault.in_file(&self.path))?;
        Ok(())
    }

    /// As [`Output::cut`](super::Output::cut).
    pub(crate) fn cut(&mut self, closing: Option<&Sample>) -> Result<()> {
        if let Some(series) = self.series.take() {
            (self.keep_tail(&series, closing))
                .and_then(|()| series.cut())
                .map_err(|fault| fault.in_file(&self.path))?;
            self.series = (series.records > 0).then_some(series);
        }
        Ok(())
    }

    fn keep_tail(&self, series: &Series, closing: Option<&Sample>) -> Outcome<()> {
        if series.tail_length()? == 0 {
            return Ok(());
        }
        if let Some(sample) = closing {
            let (_, values) = row_of(sample, Some(series));
            if series.tail_is(|out| write_numbers(out, &values))? {
                return Ok(());
            }
        }
        cut::keep(&self.path, |out| {
            series.copy_header(out, false)?;
            series.copy_tail(out)
        })
    }

    /// Flushes the time series to disk, and returns numbers to keep with a checkpoint for
    /// [`resume`](Self::resume). They are empty before the first row.
    ///
    /// # Errors
    /// If writing fails.
    pub fn mark(&self) -> Result<Vec<i64>> {
        Series::mark(self.series.as_ref()).map_err(|fault| fault.in_file(&self.path))
    }

    /// Adds a row, in which a missing value is an empty cell. The first call replaces the file,
    /// which can be read between calls and needs no closing.
    ///
    /// # Errors
    /// If the number of walls has changed, or writing fails. The file keeps the rows that it had.
    pub fn append_sample(&mut self, sample: &Sample) -> Result<()> {
        let (header, values) = row_of(sample, self.series.as_ref());
        let row = |out: &mut Out| span(out, |out| write_numbers(out, &values));
        let shape = crc32fast::hash(header.as_bytes());
        let written = match &mut self.series {
            Some(series) if series.shape != shape => Err(Fault::new(
                "the walls have changed, and so have the columns; start another file",
            )),
            Some(series) => series.append(row),
            None => Series::start(&self.path, shape, |out| {
                writeln!(out, "{header}")?;
                Ok(0..row(out)?.end)
            })
            .map(|series| self.series = Some(series)),
        };
        written.map_err(|fault| fault.in_file(&self.path))
    }

    /// Replaces the file with a row for each bin: its centre, its value and its two ends.
    ///
    /// # Errors
    /// If writing fails. A file that was there stays as it was.
    pub fn write_distribution(self, distribution: &Distribution) -> Result<()> {
        let [quantity, value] = distribution.names();
        let bins = distribution.bins();
        let mut rows = bins
            .iter()
            .map(|bin| [bin.centre(), bin.value, bin.low, bin.high]);
        let write = |out: &mut Out| rows.try_for_each(|row| write_numbers(out, &row.map(Some)));
        self.replace(&format!("{quantity},{value},low,high"), write)
    }

    /// Replaces the file with a row for each [contact](crate::ContactForce): the grain `i`, the
    /// grain `j` or the `wall`, the point, the normal, the overlap, and the force and the rolling
    /// torque on `i`.
    ///
    /// # Errors
    /// If writing fails. A file that was there stays as it was.
    pub fn write_contacts(self, forces: &Forces) -> Result<()> {
        let write = |out: &mut Out| {
            forces.contacts().try_for_each(|contact| {
                let sides = match contact.partner {
                    Partner::Body(other) => [Some(contact.body), Some(other), None],
                    Partner::Wall(wall) => [Some(contact.body), None, Some(wall)],
                };
                let mut row = sides.map(|side| side.map(f64::from)).to_vec();
                let parts: [&[f64]; 5] = [
                    &contact.point,
                    &contact.normal,
                    &[contact.overlap],
                    &contact.force,
                    &contact.couple,
                ];
                row.extend(parts.into_iter().flatten().copied().map(Some));
                write_numbers(out, &row)
            })
        };
        self.replace("i,j,wall,x,y,z,nx,ny,nz,overlap,fx,fy,fz,tx,ty,tz", write)
    }

    /// Reads such a file, or any table of numbers under a header: each column's name and values.
    /// An empty cell is a NaN.
    ///
    /// # Errors
    /// If there is no header or no row, or a cell is not a number.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<(String, Vec<f64>)>> {
        Self::read_first(path, usize::MAX)
    }

    /// Reads only so many rows, which shows the columns of a long table at once.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_first(path: impl AsRef<Path>, rows: usize) -> Result<Vec<(String, Vec<f64>)>> {
        let path = path.as_ref();
        super::table::read_columns(path, rows).map_err(|fault| fault.in_file(path))
    }

    fn replace(&self, header: &str, rows: impl FnOnce(&mut Out) -> Outcome<()>) -> Result<()> {
        let written = atomic::replace(&self.path, |out| {
            writeln!(out, "{header}")?;
            rows(out)
        });
        written.map(drop).map_err(|fault| fault.in_file(&self.path))
    }
}

/// A sample's header and values. A file that an older release began goes on without the columns that
/// have been added since, which start with the torque on the first wall.
fn row_of(sample: &Sample, series: Option<&Series>) -> (String, Vec<Option<f64>>) {
    let (mut names, mut values): (Vec<_>, Vec<_>) = sample.columns().into_iter().unzip();
    if let Some(older) = names.iter().position(|name| name == "wall0_tx")
        && series.is_some_and(|series| {
            series.shape == crc32fast::hash(names[..older].join(",").as_bytes())
        })
    {
        names.truncate(older);
        values.truncate(older);
    }
    (names.join(","), values)
}
