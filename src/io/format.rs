//! The formats, and their names.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// A kind of particle file. It parses from any of its extensions, or from `table`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One body a row, with commas, semicolons, tabs or blanks between the columns.
    Table,
    /// A NumPy array.
    Npy,
    /// A LAMMPS or LIGGGHTS text dump.
    Dump,
    /// A LAMMPS or LIGGGHTS data file.
    Data,
    /// Plain or extended XYZ.
    Xyz,
    /// A GSD file in the `hoomd` schema.
    Gsd,
}

const NAMES: [(&str, Format); 14] = [
    ("table", Format::Table),
    ("csv", Format::Table),
    ("tsv", Format::Table),
    ("txt", Format::Table),
    ("dat", Format::Table),
    ("spheres", Format::Table),
    ("npy", Format::Npy),
    ("dump", Format::Dump),
    ("lammpstrj", Format::Dump),
    ("data", Format::Data),
    ("lmp", Format::Data),
    ("xyz", Format::Xyz),
    ("extxyz", Format::Xyz),
    ("gsd", Format::Gsd),
];

impl std::str::FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = NAMES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|&(_, format)| format).ok_or_else(|| {
            let known = NAMES.map(|(known, _)| known).join(", ");
            Error::setting("format", format!("{name:?} is not one of {known}"))
        })
    }
}

/// The path's extension in lower case, or an empty string.
pub(super) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// The name without any `.gz`.
pub(super) fn name_without_gz(path: &Path) -> PathBuf {
    match extension(path) == "gz" {
        true => path.with_extension(""),
        false => path.to_owned(),
    }
}
