//! The formats that can be written, and what each can hold.

use std::io::Write;
use std::path::Path;

use super::common::conventions::Conventions;
use super::common::fault::{Fault, Outcome};
use super::format::{extension, name_without_gz};
use super::frame::{Frame, Geometry};
use super::{csv, data, dump, npy, vtk, xyz};

/// An output format, grouped by how a frame is appended to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Each frame is simply written after the last.
    Stream(Stream),
    /// Each frame also updates an index in the file.
    Gsd,
    /// Each frame is a file of its own, which this one lists.
    Pvd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Csv,
    Npy,
    Dump,
    Data,
    Xyz,
    PlainXyz,
    Vtp,
}

impl Encoding {
    /// The format that a path's extension names, and whether the file is compressed with gzip.
    pub fn of(path: &Path) -> Outcome<(Self, bool)> {
        let is_gzipped = extension(path) == "gz";
        let encoding = match (extension(&name_without_gz(path)).as_str(), is_gzipped) {
            ("csv", _) => Self::Stream(Stream::Csv),
            ("dump" | "lammpstrj", _) => Self::Stream(Stream::Dump),
            ("data" | "lmp", _) => Self::Stream(Stream::Data),
            ("xyz" | "extxyz", _) => Self::Stream(Stream::Xyz),
            ("npy", false) => Self::Stream(Stream::Npy),
            ("vtp", false) => Self::Stream(Stream::Vtp),
            ("gsd", false) => Self::Gsd,
            ("pvd", false) => Self::Pvd,
            _ => {
                return Err(Fault::new(
                    "an output's name must end in .csv, .xyz, .dump or .data, each with .gz or \
                     without, or in .npy, .gsd, .vtp or .pvd",
                ));
            }
        };
        Ok((encoding, is_gzipped))
    }

    /// Refuses a frame whose shapes this format cannot represent.
    pub fn check_holds(self, frame: &Frame) -> Outcome<()> {
        let drops_forms = matches!(
            self,
            Self::Stream(Stream::Npy | Stream::Data | Stream::PlainXyz)
        );
        if drops_forms && frame.has_oriented_boxes() {
            return Err(Fault::new(
                "this format cannot hold oriented boxes; use .csv, .dump, extended .xyz, .gsd or .vtp",
            ));
        }
        let holds_boxes = matches!(self, Self::Stream(Stream::Csv | Stream::Npy));
        match matches!(frame.geometry, Geometry::Boxes(_)) && !holds_boxes {
            true => Err(Fault::new(
                "this format cannot hold boxes; use .csv or .npy",
            )),
            false => Ok(()),
        }
    }
}

impl Stream {
    /// The bytes before the first frame. `frames` is the length of a trajectory, or `None` for a
    /// single frame.
    pub fn header(self, frame: &Frame, frames: Option<u64>) -> Outcome<Vec<u8>> {
        match self {
            Self::Csv => Ok(csv::header(frame, frames.is_some())),
            Self::Npy => npy::header(frame, frames),
            Self::Data if frames.is_some() => Err(Fault::new(
                "a data file holds one frame; choose one, or write a trajectory as .dump",
            )),
            Self::Vtp if frames.is_some() => Err(Fault::new(
                "a .vtp file holds one frame; choose one, or write a trajectory as .pvd",
            )),
            _ => Ok(Vec::new()),
        }
    }

    /// Writes one frame. `number` is its position in a trajectory, or `None` for a single frame.
    pub fn write(
        self,
        out: &mut dyn Write,
        frame: &Frame,
        number: Option<u64>,
        conventions: &mut Conventions,
    ) -> Outcome<()> {
        match self {
            Self::Csv => frame.for_each_run(|run, _| csv::write_rows(out, run, number)),
            Self::Npy => frame.for_each_run(|run, _| npy::write_rows(out, run)),
            Self::Dump => dump::write(out, frame, number.unwrap_or(0), conventions),
            Self::Data => data::write(out, frame, conventions),
            Self::Xyz => xyz::write_extended(out, frame, conventions.is_legacy),
            Self::PlainXyz => xyz::write_plain(out, frame),
            Self::Vtp => vtk::write(out, frame),
        }
    }
}
