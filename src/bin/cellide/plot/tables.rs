//! Panels from the columns of CSV files.

use std::path::{Path, PathBuf};

use cellide::io::Observations;

use super::axis::Axis;
use super::figure::{Line, Marks, Panel};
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

struct Table<'a> {
    path: &'a Path,
    columns: Vec<(String, Vec<f64>)>,
}

pub fn panels(
    files: &[PathBuf],
    x: Option<&str>,
    y: &[String],
    log: [bool; 2],
) -> Result<Vec<Panel>> {
    let read = |path| Observations::read(path).map(|columns| Table { path, columns });
    let tables = files
        .iter()
        .map(|path| read(path.as_path()))
        .collect::<cellide::Result<Vec<_>>>()?;
    let first = &tables[0];
    let usual_x = first
        .column("time")
        .map_or(first.columns[0].0.as_str(), |_| "time");
    let x = x.unwrap_or(usual_x);
    let groups = match y {
        [] => first.usual_groups(x),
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

impl Table<'_> {
    fn column(&self, wanted: &str) -> Result<&[f64]> {
        let found = (self.columns.iter()).find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map(|(_, values)| values.as_slice()).ok_or_else(|| {
            let names: Vec<_> = self.columns.iter().map(|(name, _)| name.as_str()).collect();
            let path = self.path.display();
            let names = names.join(", ");
            format!("{path}: there is no column {wanted:?}; the columns are {names}").into()
        })
    }

    fn usual_groups(&self, x: &str) -> Vec<Vec<&str>> {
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
        groups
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
