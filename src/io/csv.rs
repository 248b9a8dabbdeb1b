//! Writing CSV. Each number has the fewest digits that read back as the same `f64`.

use std::io::Write;

use rayon::prelude::*;

use super::fault::{Fault, Outcome, excerpt};
use super::text::FORMULA_STARTS;
use super::{Frame, forms};
use crate::Pair;

const ROWS_PER_TASK: usize = 1 << 11;
const TASKS_PER_WRITE: usize = 32;

/// The header for one frame, or for a trajectory of frames like it.
pub fn header(frame: &Frame, is_trajectory: bool) -> Vec<u8> {
    let groups: [(bool, &[&str]); 12] = [
        (is_trajectory, &["frame"]),
        (is_trajectory && frame.step.is_some(), &["step"]),
        (is_trajectory && frame.time.is_some(), &["time"]),
        (true, frame.geometry.as_table().0),
        (frame.velocities.is_some(), &["vx", "vy", "vz"]),
        (frame.masses.is_some(), &["mass"]),
        (frame.ids.is_some(), &["id"]),
        (frame.types.is_some(), &["type"]),
        (frame.images.is_some(), &["ix", "iy", "iz"]),
        (frame.spins.is_some(), &["wx", "wy", "wz"]),
        (frame.frozen.is_some(), &["frozen"]),
        (
            frame.forms.is_some(),
            &["hx", "hy", "hz", "qx", "qy", "qz", "qw"],
        ),
    ];
    let present = groups.iter().filter(|(is_present, _)| *is_present);
    let names: Vec<&str> = present.flat_map(|(_, names)| *names).copied().collect();
    (names.join(",") + "\n").into_bytes()
}

/// `frame_number` is given for a frame of a trajectory.
pub fn write_rows(out: &mut dyn Write, frame: &Frame, frame_number: Option<u64>) -> Outcome<()> {
    let mut prefix = Cells::default();
    if let Some(number) = frame_number {
        prefix.integers([number].into_iter().chain(frame.step));
        prefix.floats(frame.time);
    }
    let names = frame.types.iter().flat_map(|types| types.names());
    let type_cells = names
        .map(|name| text_cell(name))
        .collect::<Outcome<Vec<_>>>()?;
    let (columns, values) = frame.geometry.as_table();
    write_lines(out, frame.len(), b',', |cells, body| {
        cells.0.extend(&prefix.0);
        cells.floats(
            values[body * columns.len()..][..columns.len()]
                .iter()
                .copied(),
        );
        cells.floats(frame.velocities.iter().flat_map(|column| column[body]));
        cells.floats(frame.masses.iter().map(|column| column[body]));
        cells.integers(frame.ids.iter().map(|column| column[body]));
        if let Some(types) = &frame.types {
            cells.push(&type_cells[types.indices()[body] as usize]);
        }
        cells.integers(frame.images.iter().flat_map(|column| column[body]));
        cells.floats(frame.spins.iter().flat_map(|column| column[body]));
        cells.integers(frame.frozen.iter().map(|column| u8::from(column[body])));
        cells.floats(forms::cells(frame, body));
    })
}

pub fn write_pairs(out: &mut dyn Write, pairs: &[Pair]) -> Outcome<()> {
    out.write_all(b"i,j\n")?;
    write_lines(out, pairs.len(), b',', |cells, index| {
        cells.integers([pairs[index].i, pairs[index].j])
    })
}

/// One row of [numbers](Cells::number).
pub fn write_numbers(out: &mut dyn Write, values: &[Option<f64>]) -> Outcome<()> {
    let mut cells = Cells::default();
    values.iter().for_each(|&value| cells.number(value));
    cells.end_line();
    Ok(out.write_all(&cells.0)?)
}

/// Formats the lines on every thread, and writes them in order.
pub fn write_lines(
    out: &mut dyn Write,
    count: usize,
    delimiter: u8,
    fill: impl Fn(&mut Cells, usize) + Sync,
) -> Outcome<()> {
    let format = |&start: &usize| {
        let mut cells = Cells(Vec::new(), delimiter);
        for index in start..count.min(start + ROWS_PER_TASK) {
            fill(&mut cells, index);
            cells.end_line();
        }
        cells.0
    };
    let starts: Vec<usize> = (0..count).step_by(ROWS_PER_TASK).collect();
    for batch in starts.chunks(TASKS_PER_WRITE) {
        let texts: Vec<Vec<u8>> = batch.par_iter().map(format).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// Text, and what goes between its cells.
pub struct Cells(Vec<u8>, u8);

impl Default for Cells {
    fn default() -> Self {
        Self(Vec::new(), b',')
    }
}

impl Cells {
    pub fn push(&mut self, cell: &str) {
        self.0.extend(cell.as_bytes());
        self.0.push(self.1);
    }

    /// A whole number has no point, and a missing one is an empty cell.
    pub fn number(&mut self, value: Option<f64>) {
        let mut digits = ryu::Buffer::new();
        let text = value.map_or("", |value| digits.format(value));
        self.push(text.strip_suffix(".0").unwrap_or(text));
    }

    pub fn floats(&mut self, values: impl IntoIterator<Item = f64>) {
        values
            .into_iter()
            .for_each(|value| self.push(ryu::Buffer::new().format(value)));
    }

    pub fn integers(&mut self, values: impl IntoIterator<Item = impl itoa::Integer>) {
        values
            .into_iter()
            .for_each(|value| self.push(itoa::Buffer::new().format(value)));
    }

    fn end_line(&mut self) {
        self.0.pop();
        self.0.push(b'\n');
    }
}

/// A user's text, so that a CSV reader sees one cell and a spreadsheet sees no formula.
pub fn text_cell(text: &str) -> Outcome<String> {
    if text.contains(char::is_control) {
        return Err(Fault::new(format!(
            "the type {} holds a control character; rename it",
            excerpt(text)
        )));
    }
    if text.chars().all(|c| c.is_alphanumeric() || c == '_') || text.parse::<i64>().is_ok() {
        return Ok(text.to_owned());
    }
    let is_formula = text.trim_start_matches('\'').starts_with(FORMULA_STARTS);
    Ok(format!(
        "\"{}{}\"",
        if is_formula { "'" } else { "" },
        text.replace('"', "\"\"")
    ))
}
