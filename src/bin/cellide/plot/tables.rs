//! Panels from the columns of CSV files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cellide::io::Observations;

use super::axis::Axis;
use super::figure::{Line, MAX_PANELS, Marks, Panel, check_count};
use super::label::label;
use crate::Result;

/// The default panels of a time series, each a list of columns. Empty columns are left out.
const DEFAULT_SERIES: [&str; 12] = [
    "kinetic_energy,potential_energy,total_energy",
    "temperature",
    "pressure,mean_pressure",
    "compressibility",
    "collision_rate",
    "msd",
    "mixing",
    "rotational_energy",
    "packing",
    "coordination",
    "grains",
    "outflow",
];

/// These columns only say which row it is, so they get no panel by default.
const INDEX_COLUMNS: [&str; 4] = ["step", "frame", "low", "high"];

/// So many rows are read first, to refuse a table that is too wide without reading all of it.
const FIRST_ROWS: usize = 4;

/// A message lists at most this many columns.
const MAX_LISTED: usize = 50;

struct Table<'a> {
    path: &'a Path,
    columns: Vec<(String, Vec<f64>)>,
    /// The place of the first column of each name, in lower case.
    places: HashMap<String, usize>,
}

pub fn panels(
    files: &[PathBuf],
    x: Option<&str>,
    y: &[String],
    log: [bool; 2],
) -> Result<Vec<Panel>> {
    check_count(y.len())?;
    // A pipe can be read only once.
    if y.is_empty() && files[0].is_file() {
        let start = Table::read(&files[0], FIRST_ROWS)?;
        start.usual_groups(x.unwrap_or(start.usual_x()))?;
    }
    let tables = files
        .iter()
        .map(|path| Table::read(path, usize::MAX))
        .collect::<cellide::Result<Vec<_>>>()?;
    let first = &tables[0];
    let x = x.unwrap_or(first.usual_x());
    let groups = match y {
        [] => first.usual_groups(x)?,
        _ => y
            .iter()
            .map(|group| group.split(',').map(str::trim).collect())
            .collect(),
    };
    if groups.is_empty() {
        let path = first.path.display();
        return Err(format!("{path}: no column but {x} has values; choose one with --y").into());
    }
    let panel = |names: &Vec<&str>| {
        let mut lines = Vec::new();
        for table in &tables {
            for name in names {
                lines.push(Line {
                    name: label(if names.len() > 1 { name } else { "" }, table.path, files),
                    points: table.points(x, name, log)?,
                });
            }
        }
        Ok(Panel {
            title: names.join(", "),
            x_label: x.to_owned(),
            marks: Marks::Lines { lines, log },
        })
    };
    groups.iter().map(panel).collect()
}

impl<'a> Table<'a> {
    fn read(path: &'a Path, rows: usize) -> cellide::Result<Self> {
        let columns = Observations::read_first(path, rows)?;
        let names = columns.iter().map(|(name, _)| name.to_ascii_lowercase());
        let places = names.zip(0..columns.len()).rev().collect();
        Ok(Self {
            path,
            columns,
            places,
        })
    }

    fn usual_x(&self) -> &str {
        self.column("time").map_or(&self.columns[0].0, |_| "time")
    }

    fn column(&self, wanted: &str) -> Result<&[f64]> {
        let found = self.places.get(&wanted.to_ascii_lowercase());
        found
            .map(|&place| &self.columns[place].1[..])
            .ok_or_else(|| {
                let listed = self.columns.iter().take(MAX_LISTED);
                let names: Vec<_> = listed.map(|(name, _)| name.as_str()).collect();
                let path = self.path.display();
                let mut names = names.join(", ");
                if self.columns.len() > MAX_LISTED {
                    names += &format!(" and {} more", self.columns.len() - MAX_LISTED);
                }
                format!("{path}: there is no column {wanted:?}; the columns are {names}").into()
            })
    }

    fn usual_groups(&self, x: &str) -> Result<Vec<Vec<&str>>> {
        let says_something = |value: &f64| value.is_finite() && *value != 0.0;
        let is_worthwhile = |name: &&str| {
            !name.eq_ignore_ascii_case(x)
                && !INDEX_COLUMNS
                    .iter()
                    .any(|place| place.eq_ignore_ascii_case(name))
                && self
                    .column(name)
                    .is_ok_and(|values| values.iter().any(says_something))
        };
        let mut groups: Vec<Vec<&str>> = match self.column("kinetic_energy") {
            Ok(_) => DEFAULT_SERIES
                .map(|group| group.split(',').collect())
                .into(),
            Err(_) => self
                .columns
                .iter()
                .map(|(name, _)| vec![name.as_str()])
                .collect(),
        };
        groups
            .iter_mut()
            .for_each(|group| group.retain(is_worthwhile));
        groups.retain(|group| !group.is_empty());
        if groups.len() > MAX_PANELS {
            return Err(format!(
                "{}: {} columns have values, which is past the limit of {MAX_PANELS} panels; \
                 choose some with --y",
                self.path.display(),
                groups.len()
            )
            .into());
        }
        Ok(groups)
    }

    fn points(&self, x: &str, y: &str, log: [bool; 2]) -> Result<Vec<(f64, f64)>> {
        let across = self.column(x)?;
        let up = self.column(y)?;
        let points: Vec<_> = across.iter().copied().zip(up.iter().copied()).collect();
        let count = |log: [bool; 2]| {
            let is_shown =
                |&&(x, y): &&(f64, f64)| Axis::shows(x, log[0]) && Axis::shows(y, log[1]);
            points.iter().filter(is_shown).count()
        };
        let path = self.path.display();
        let filled = count([false; 2]);
        if filled == 0 {
            return Err(
                format!("{path}: no row has both {x} and {y}; choose another column").into(),
            );
        }
        if let lost @ 1.. = filled - count(log) {
            log::warn!(
                "{path}: {lost} of {filled} points of {y} are not positive, so a logarithmic axis leaves them out"
            );
        }
        Ok(points)
    }
}
