//! Points, lines or triangles with values on them, as a `.vtp` file or a `.pvd` series of those.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::common::atomic;
use super::common::fault::{Fault, Outcome};
use super::common::series::Series;
use super::format::extension;
use super::vtk::{self, array, floats};
use crate::Ranks;
use crate::Result;

/// An array's name, its numbers in each row, and all of them.
pub type Column = (&'static str, usize, Vec<f64>);

/// Cells that all have the same number of corners: one, two or three.
pub struct PolyData {
    pub time: f64,
    pub points: Vec<[f64; 3]>,
    pub corners: usize,
    /// The points of each cell in turn.
    pub cells: Vec<u32>,
    /// A row for each cell.
    pub columns: Vec<Column>,
}

impl PolyData {
    fn write(&self, out: &mut dyn Write) -> Outcome<()> {
        let kind = ["Verts", "Lines", "Polys"][self.corners - 1];
        // ParaView's glyphs take their size and colour only from the data of points.
        let data = if self.corners == 1 {
            "PointData"
        } else {
            "CellData"
        };
        let points = self.points.len();
        let count = self.cells.len() / self.corners;
        writeln!(out, "{}<FieldData>", vtk::FILE_HEAD)?;
        floats(out, "TimeValue", 1, [self.time])?;
        writeln!(
            out,
            "</FieldData>\n<Piece NumberOfPoints=\"{points}\" NumberOf{kind}=\"{count}\">\n<{data}>"
        )?;
        for (name, width, values) in &self.columns {
            floats(out, name, *width, values.iter().copied())?;
        }
        writeln!(out, "</{data}>\n<Points>")?;
        floats(out, "Points", 3, self.points.iter().flatten().copied())?;
        writeln!(out, "</Points>\n<{kind}>")?;
        let corners = self
            .cells
            .iter()
            .map(|&point| i64::from(point).to_le_bytes());
        array(out, "Int64", "connectivity", 1, corners)?;
        let ends = (1..=count).map(|cell| ((cell * self.corners) as i64).to_le_bytes());
        array(out, "Int64", "offsets", 1, ends)?;
        Ok(writeln!(
            out,
            "</{kind}>\n</Piece>\n</PolyData>\n</VTKFile>"
        )?)
    }
}

/// A `.vtp` file, or a `.pvd` file that grows. It is resumed as an [`Output`](super::Output) is.
pub struct PolyDataFile {
    path: PathBuf,
    series: Option<Series>,
}

impl PolyDataFile {
    pub fn suits(path: &Path) -> bool {
        extension(path) == "vtp" || Self::is_series(path)
    }

    pub fn is_series(path: &Path) -> bool {
        extension(path) == "pvd"
    }

    pub fn new(path: &Path, ranks: &Ranks) -> Result<Self> {
        if !Self::suits(path) {
            let reason = "loads are written for ParaView, so the name must end in .vtp or .pvd";
            return Err(Fault::new(reason).in_file(path));
        }
        atomic::check_writable(path, ranks)?;
        Ok(Self {
            path: path.to_owned(),
            series: None,
        })
    }

    pub fn grows(&self) -> bool {
        Self::is_series(&self.path)
    }

    pub fn reopen(&mut self, mark: &[i64]) -> Result<()> {
        self.series =
            Series::reopen(&self.path, mark).map_err(|fault| fault.in_file(&self.path))?;
        Ok(())
    }

    /// `closing` is the time of a last member that need not be kept.
    pub fn cut(&mut self, closing: Option<f64>) -> Result<()> {
        let Some(series) = self.series.take() else {
            return Ok(());
        };
        let cut = vtk::keep_tail(&self.path, &series, closing).and_then(|()| series.cut());
        let closed = cut.and_then(|()| {
            if series.records > 0 {
                vtk::close(&series.file)
            } else {
                Ok(())
            }
        });
        self.series = (series.records > 0).then_some(series);
        closed.map_err(|fault| fault.in_file(&self.path))
    }

    pub fn mark(&self) -> Result<Vec<i64>> {
        Series::mark(self.series.as_ref()).map_err(|fault| fault.in_file(&self.path))
    }

    /// Adds a member to a series, and replaces a single file.
    pub fn write(&mut self, data: &PolyData) -> Result<()> {
        let written = match self.grows() {
            true => self.append(data),
            false => atomic::replace(&self.path, |out| data.write(out)).map(drop),
        };
        written.map_err(|fault| fault.in_file(&self.path))
    }

    fn append(&mut self, data: &PolyData) -> Outcome<()> {
        let number = self.series.as_ref().map_or(0, |series| series.records);
        let line = vtk::write_member(&self.path, data.time, number, |out| data.write(out))?;
        match &mut self.series {
            Some(series) => series.append(|out| vtk::append(out, &line)),
            None => Series::start(&self.path, 0, |out| vtk::start(out, &line))
                .map(|series| self.series = Some(series)),
        }
    }
}
