//! Writing observables as CSV.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::atomic::{self, Out};
use super::csv::write_numbers;
use super::fault::{Fault, Outcome};
use super::format::extension;
use crate::observe::{Distribution, Sample};
use crate::{Forces, Partner, Result};

/// A `.csv` file for a time series, a distribution or contacts. Make it before long work, to learn early of
/// a bad path.
#[derive(Debug)]
pub struct Observations {
    path: PathBuf,
    /// With its number of columns.
    series: Option<(File, usize)>,
}

impl Observations {
    /// Checks that the file can be written, and leaves any that is there untouched.
    ///
    /// # Errors
    /// If the name does not end in `.csv`, or no file can be made in that folder.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        if extension(&path) != "csv" {
            return Err(
                Fault::new("observables are written as CSV, so the name must end in .csv")
                    .in_file(&path),
            );
        }
        atomic::draft(&path).map_err(|fault| fault.in_file(&path))?;
        Ok(Self { path, series: None })
    }

    /// Adds a row, in which a missing value is an empty cell. The first call replaces the file,
    /// which can be read between calls and needs no closing.
    ///
    /// # Errors
    /// If the number of walls has changed, or writing fails. The file keeps the rows that it had.
    pub fn append_sample(&mut self, sample: &Sample) -> Result<()> {
        let (names, values): (Vec<_>, Vec<_>) = sample.columns().into_iter().unzip();
        let row = |out: &mut Out| write_numbers(out, &values);
        match &self.series {
            Some((_, width)) if *width != names.len() => {
                let reason = "the walls have changed, and so have the columns; start another file";
                return Err(Fault::new(reason).in_file(&self.path));
            }
            Some((file, _)) => {
                atomic::append(file, row).map_err(|fault| fault.in_file(&self.path))?
            }
            None => self.series = Some((self.replace(&names.join(","), row)?, names.len())),
        }
        Ok(())
    }

    /// Replaces the file with a row for each bin: its centre, its value and its two ends.
    ///
    /// # Errors
    /// If writing fails. A file that was there stays as it was.
    pub fn write_distribution(self, distribution: &Distribution) -> Result<()> {
        let ([quantity, value], bins) = (distribution.names(), distribution.bins());
        let mut rows = bins
            .iter()
            .map(|bin| [bin.centre(), bin.value, bin.low, bin.high]);
        let write = |out: &mut Out| rows.try_for_each(|row| write_numbers(out, &row.map(Some)));
        self.replace(&format!("{quantity},{value},low,high"), write)
            .map(drop)
    }

    /// Replaces the file with a row for each [contact](crate::ContactForce): the grain `i`, the
    /// grain `j` or the `wall`, the point, the normal, the overlap, and the force and the rolling
    /// torque on `i`.
    ///
    /// # Errors
    /// If writing fails. A file that was there stays as it was.
    pub fn write_contacts(self, forces: &Forces) -> Result<()> {
        let write = |out: &mut Out| {
            forces.contacts().iter().try_for_each(|contact| {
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
            .map(drop)
    }

    fn replace(&self, header: &str, rows: impl FnOnce(&mut Out) -> Outcome<()>) -> Result<File> {
        let written = atomic::replace(&self.path, |out| {
            writeln!(out, "{header}")?;
            rows(out)
        });
        written.map_err(|fault| fault.in_file(&self.path))
    }
}
