//! Writing a frame as `dump custom` does.

use std::io::Write;

use super::bounds::overhang;
use crate::Boundary;
use crate::io::common::conventions::Conventions;
use crate::io::common::extent::enclosing;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::forms;
use crate::io::common::text::{Cells, TYPE_COMMENT, text_cell, write_lines};
use crate::io::frame::{Frame, Types};

/// Writes one frame. If it has no step, its `number` in the trajectory is written instead.
pub fn write(
    out: &mut dyn Write,
    frame: &Frame,
    number: u64,
    conventions: &mut Conventions,
) -> Outcome<()> {
    conventions.number(frame);
    let kinds = frame.types.as_ref().map(|types| kinds(types, conventions));
    let kinds = kinds.transpose()?;
    // MDAnalysis takes a header to have nine lines, which leaves no room for `ITEM: TIME`. So the
    // time is a column, if there are rows to hold it.
    let mut time_column = None;
    match frame.time {
        Some(time) if frame.is_empty() || conventions.is_legacy => {
            writeln!(out, "ITEM: TIME\n{time:?}")?
        }
        time => time_column = time.map(|time| format!("{time:?}")),
    }
    // OVITO knows the half extents only as `c_shape`. In other people's dumps that name means an
    // ellipsoid, so ours give them under both names.
    let shapes = frame.forms.as_ref().filter(|_| !conventions.is_legacy);
    let step = frame.step.unwrap_or(number);
    let count = frame.total();
    writeln!(
        out,
        "ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{count}"
    )?;
    write_bounds(out, frame)?;
    let has_radii = frame.geometry.spheres().is_some();
    let groups = [
        (has_radii, " radius"),
        (frame.velocities.is_some(), " vx vy vz"),
        (frame.masses.is_some(), " mass"),
        (frame.images.is_some(), " ix iy iz"),
        (frame.spins.is_some(), " omegax omegay omegaz"),
        (frame.frozen.is_some(), " frozen"),
        (frame.forms.is_some(), " hx hy hz quati quatj quatk quatw"),
        (shapes.is_some(), " c_shape[1] c_shape[2] c_shape[3]"),
        (time_column.is_some(), " time"),
    ];
    let names = groups.map(|(is_present, names)| if is_present { names } else { "" });
    writeln!(out, "ITEM: ATOMS id type x y z{}", names.concat())?;
    let row = |cells: &mut Cells, frame: &Frame, first: usize, body: usize| {
        let (centre, radius) = frame.geometry.sphere(body);
        let kind = (kinds.as_ref().zip(frame.types.as_ref()))
            .map(|(kinds, types)| &kinds[types.indices()[body] as usize]);
        cells.integers([conventions.id(frame, first, body)]);
        cells.integers([kind.map_or(1, |kind| kind.number)]);
        cells.floats(centre.into_iter().chain(has_radii.then_some(radius)));
        cells.floats(frame.velocities.iter().flat_map(|column| column[body]));
        cells.floats(frame.masses.iter().map(|column| column[body]));
        cells.integers(frame.images.iter().flat_map(|column| column[body]));
        cells.floats(frame.spins.iter().flat_map(|column| column[body]));
        cells.integers(frame.frozen.iter().map(|column| u8::from(column[body])));
        cells.floats(forms::cells(frame, body));
        cells.floats(
            shapes
                .iter()
                .flat_map(|all| forms::half_extents(&all[body])),
        );
        if let Some(time) = &time_column {
            cells.push(time);
        }
        if let Some(comment) = kind.and_then(|kind| kind.comment.as_ref()) {
            cells.push(comment);
        }
    };
    frame.for_each_run(|run, first| {
        write_lines(out, run.len(), b' ', |cells, body| {
            row(cells, run, first, body)
        })
    })
}

/// How a type is written. Other programs require a number in the type column, so any other name is
/// kept in a comment after the row.
struct WrittenType {
    number: u32,
    comment: Option<String>,
}

fn kinds(types: &Types, conventions: &Conventions) -> Outcome<Vec<WrittenType>> {
    let kind = |(name, number): (&String, u32)| {
        if name.contains("ITEM:") {
            let name = excerpt(name);
            return Err(Fault::new(format!(
                "the type {name} would start an item in a dump; rename it"
            )));
        }
        let comment = format!("{}{}", TYPE_COMMENT.trim_start(), text_cell(name)?);
        let comment = (*name != number.to_string()).then_some(comment);
        Ok(WrittenType { number, comment })
    };
    types
        .names()
        .iter()
        .zip(conventions.type_numbers(types))
        .map(kind)
        .collect()
}

fn write_bounds(out: &mut dyn Write, frame: &Frame) -> Outcome<()> {
    let domain = &frame.domain;
    let tilt = frame.domain.tilt();
    let is_tilted = tilt != [0.0; 3];
    let flags = [0, 1, 2].map(|axis| match domain.boundaries()[axis] {
        // LAMMPS wants z periodic in 2D.
        _ if axis >= domain.dim() => "pp",
        Boundary::Periodic => "pp",
        Boundary::Wall => "ff",
        Boundary::Open => "ss",
    });
    let tilts = if is_tilted { "xy xz yz " } else { "" };
    writeln!(out, "ITEM: BOX BOUNDS {tilts}{}", flags.join(" "))?;
    for (axis, (below, above)) in overhang(tilt).into_iter().enumerate() {
        let (low, high) = enclosing(frame, axis)?;
        write!(out, "{:?} {:?}", low + below, high + above)?;
        match is_tilted {
            true => writeln!(out, " {:?}", tilt[axis])?,
            false => writeln!(out)?,
        }
    }
    Ok(())
}
