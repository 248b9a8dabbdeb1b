//! Writing CSV. Each number has the fewest digits that read back as the same `f64`.

use std::io::Write;

use super::common::fault::Outcome;
use super::common::forms;
use super::common::text::{Cells, text_cell, write_lines};
use super::frame::Frame;
use crate::Pair;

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

/// Writes a row for each body. In a trajectory, `frame_number` is given and starts each row.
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
        cells.text.extend(&prefix.text);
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

pub fn write_shifted_pairs(
    out: &mut dyn Write,
    rows: usize,
    row: impl Fn(usize) -> [i32; 5] + Sync,
) -> Outcome<()> {
    out.write_all(b"i,j,sx,sy,sz\n")?;
    write_lines(out, rows, b',', |cells, index| cells.integers(row(index)))
}

/// Writes one row of [numbers](Cells::number).
pub fn write_numbers(out: &mut dyn Write, values: &[Option<f64>]) -> Outcome<()> {
    let mut cells = Cells::default();
    values.iter().for_each(|&value| cells.number(value));
    cells.end_line();
    Ok(out.write_all(&cells.text)?)
}
