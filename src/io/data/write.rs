//! Writing a frame in the atom style `sphere`.

use std::io::Write;

use super::ids::rows_by_id;
use crate::io::common::extent::enclosing;
use crate::io::common::fault::{Fault, Outcome};
use crate::io::common::layout::mass_of;
use crate::io::common::text::write_lines;
use crate::io::frame::{Frame, Types};

pub fn write(out: &mut dyn Write, frame: &Frame) -> Outcome<()> {
    if frame.frozen.iter().flatten().any(|&is_frozen| is_frozen) {
        log::warn!("a data file cannot say which grains are frozen; a .csv file can");
    }
    let ids = ids_of(frame)?;
    let count = frame.len();
    writeln!(out, "LAMMPS data file, written by cellide\n\n{count} atoms")?;
    let numbers = write_types(out, frame.types.as_ref())?;
    write_box(out, frame)?;
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "\nAtoms # sphere\n")?;
    write_lines(out, count, b' ', |cells, body| {
        let (centre, radius) = frame.geometry.sphere(body);
        let mass = frame.masses.as_ref().map_or(1.0, |all| all[body]);
        let kind = frame.types.as_ref().map_or(0, |all| all.indices()[body]);
        cells.integers([ids[body], numbers[kind as usize].into()]);
        cells.floats([2.0 * radius, density_of(mass, radius)]);
        cells.floats(centre);
        cells.integers(frame.images.iter().flat_map(|all| all[body]));
    })?;
    if frame.velocities.is_none() && frame.spins.is_none() {
        return Ok(());
    }
    writeln!(out, "\nVelocities\n")?;
    write_lines(out, count, b' ', |cells, body| {
        cells.integers([ids[body]]);
        for column in [&frame.velocities, &frame.spins] {
            cells.floats(column.as_ref().map_or([0.0; 3], |all| all[body]));
        }
    })
}

/// The density to write for a mass. If one exists, it is the density that reads back as exactly
/// that mass.
fn density_of(mass: f64, radius: f64) -> f64 {
    let nearest = mass / mass_of(1.0, radius);
    let mut candidates = [nearest, nearest.next_up(), nearest.next_down()].into_iter();
    (candidates.find(|&density| mass_of(density, radius) == mass)).unwrap_or(nearest)
}

/// The atoms' ids. LAMMPS counts from one, so if any is lower, all are raised by the same amount.
fn ids_of(frame: &Frame) -> Outcome<Vec<i64>> {
    let Some(ids) = &frame.ids else {
        return Ok((1..).take(frame.len()).collect());
    };
    let sorted = rows_by_id(ids).map_err(Fault::new)?;
    let offset = (sorted.first()).map_or(0, |&(least, _)| 1_i64.saturating_sub(least).max(0));
    Ok(ids.iter().map(|id| id.saturating_add(offset)).collect())
}

/// Writes the count of types, and returns the number that each type name is written as.
fn write_types(out: &mut dyn Write, types: Option<&Types>) -> Outcome<Vec<u32>> {
    let names = types.map_or(&[][..], Types::names);
    let mut numbers = types.map_or(vec![1], Types::numbers);
    let offset = u32::from(numbers.contains(&0));
    numbers.iter_mut().for_each(|number| *number += offset);
    writeln!(out, "{} atom types", numbers.iter().max().unwrap_or(&1))?;
    for (name, number) in names.iter().zip(&numbers) {
        if *name != number.to_string() {
            writeln!(out, "# type {number} was {name:?}")?;
        }
    }
    Ok(numbers)
}

fn write_box(out: &mut dyn Write, frame: &Frame) -> Outcome<()> {
    let domain = &frame.domain;
    writeln!(out)?;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (low, high) = enclosing(frame, axis);
        writeln!(out, "{low:?} {high:?} {name}lo {name}hi")?;
    }
    let [xy, xz, yz] = domain.tilt();
    if [xy, xz, yz] != [0.0; 3] {
        writeln!(out, "{xy:?} {xz:?} {yz:?} xy xz yz")?;
    }
    Ok(())
}
