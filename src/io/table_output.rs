//! Writing columns of numbers, a block of rows at a time.

use std::path::{Path, PathBuf};

use super::common::fault::{Fault, Outcome};
use super::common::text::{text_cell, write_lines};
use super::common::{atomic, gzip};
use super::encoding::{Encoding, Stream};
use crate::Result;

/// A `.csv` or `.csv.gz` file of results, which takes the place of any old one only when finished.
#[derive(Debug)]
pub struct TableOutput {
    path: PathBuf,
    is_gzipped: bool,
    draft: atomic::Draft,
    names: Option<Vec<String>>,
}

impl TableOutput {
    /// Starts the table, and leaves any file that is there untouched.
    ///
    /// # Errors
    /// If the name has another extension, or no file can be made in that folder.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let Ok((Encoding::Stream(Stream::Csv), is_gzipped)) = Encoding::of(&path) else {
            let reason =
                "these columns are written as CSV, so the name must end in .csv or .csv.gz";
            return Err(Fault::new(reason).in_file(&path));
        };
        Ok(Self {
            draft: atomic::draft(&path).map_err(|fault| fault.in_file(&path))?,
            path,
            is_gzipped,
            names: None,
        })
    }

    /// Adds `rows` rows. Each column is a name, and a function from a row to its value. Whole
    /// numbers are written with no point.
    ///
    /// # Errors
    /// If the names differ from the first call's, or writing fails.
    pub fn append<F: Fn(usize) -> f64 + Sync>(
        &mut self,
        rows: usize,
        columns: &[(&str, F)],
    ) -> Result<()> {
        self.write(rows, columns)
            .map_err(|fault| fault.in_file(&self.path))
    }

    /// Puts the table in its place.
    ///
    /// # Errors
    /// If writing fails. A file that was there stays as it was.
    pub fn finish(self) -> Result<()> {
        let placed = self.draft.persist();
        placed.map(drop).map_err(|fault| fault.in_file(&self.path))
    }

    fn write<F: Fn(usize) -> f64 + Sync>(
        &mut self,
        rows: usize,
        columns: &[(&str, F)],
    ) -> Outcome<()> {
        let names = columns.iter().map(|(name, _)| text_cell(name));
        let names = names.collect::<Outcome<Vec<_>>>()?;
        if self.names.as_ref().is_some_and(|first| *first != names) {
            return Err(Fault::new("every frame must have the first one's columns"));
        }
        atomic::append(self.draft.file(), |out| {
            gzip::member(out, self.is_gzipped, |out| {
                if self.names.is_none() {
                    writeln!(out, "{}", names.join(","))?;
                }
                write_lines(out, rows, b',', |cells, row| {
                    (columns.iter()).for_each(|(_, value)| cells.number(Some(value(row))));
                })
            })
        })?;
        self.names = Some(names);
        Ok(())
    }
}
