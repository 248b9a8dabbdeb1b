//! Writing a frame in the atom style `sphere`.

use std::io::Write;

use super::places_of;
use crate::Boundary;
use crate::io::csv::write_lines;
use crate::io::fault::{Fault, Outcome};
use crate::io::layout::mass_of;
use crate::io::{Frame, Geometry, Types};

pub fn write(out: &mut impl Write, frame: &Frame) -> Outcome<()> {
    if matches!(frame.geometry, Geometry::Boxes(_)) {
        return Err(Fault::new(
            "a data file cannot hold boxes; use .csv or .npy",
        ));
    }
    if frame.frozen.iter().flatten().any(|&is_frozen| is_frozen) {
        log::warn!("a data file cannot say which grains are frozen; a .csv file can");
    }
    let (ids, count) = (ids_of(frame)?, frame.len());
    writeln!(out, "LAMMPS data file, written by cellide\n\n{count} atoms")?;
    let numbers = write_types(out, frame.types.as_ref())?;
    write_box(out, frame)?;
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "\nAtoms # sphere\n")?;
    write_lines(out, count, b' ', |cells, body| {
        let (centre, radius) = sphere_of(frame, body);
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

fn sphere_of(frame: &Frame, body: usize) -> ([f64; 3], f64) {
    let (columns, values) = frame.geometry.as_table();
    let row = &values[body * columns.len()..][..columns.len()];
    ([row[0], row[1], row[2]], row.get(3).copied().unwrap_or(0.0))
}

/// Where there is one, the density that gives the mass back to the last bit.
fn density_of(mass: f64, radius: f64) -> f64 {
    let nearest = mass / mass_of(1.0, radius);
    let mut candidates = [nearest, nearest.next_up(), nearest.next_down()].into_iter();
    (candidates.find(|&density| mass_of(density, radius) == mass)).unwrap_or(nearest)
}

/// LAMMPS counts from one, so lower ids are all raised alike.
fn ids_of(frame: &Frame) -> Outcome<Vec<i64>> {
    let Some(ids) = &frame.ids else {
        return Ok((1..).take(frame.len()).collect());
    };
    let sorted = places_of(ids).map_err(Fault::new)?;
    let rise = (sorted.first()).map_or(0, |&(least, _)| 1_i64.saturating_sub(least).max(0));
    Ok(ids.iter().map(|id| id.saturating_add(rise)).collect())
}

/// Returns the number that each of the types' names gets.
fn write_types(out: &mut impl Write, types: Option<&Types>) -> Outcome<Vec<u32>> {
    let names = types.map_or(&[][..], Types::names);
    let given: Option<Vec<u16>> = names.iter().map(|name| name.parse().ok()).collect();
    let numbers: Vec<u32> = match given {
        _ if names.is_empty() => vec![1],
        Some(given) => {
            let rise = u32::from(given.contains(&0));
            given.iter().map(|&kind| u32::from(kind) + rise).collect()
        }
        None => (1..).take(names.len()).collect(),
    };
    writeln!(out, "{} atom types", numbers.iter().max().unwrap_or(&1))?;
    for (name, number) in names.iter().zip(&numbers) {
        if *name != number.to_string() {
            writeln!(out, "# type {number} was {name:?}")?;
        }
    }
    Ok(numbers)
}

/// LAMMPS drops an atom outside its box, so an open axis is made to hold every one.
fn write_box(out: &mut impl Write, frame: &Frame) -> Outcome<()> {
    let domain = &frame.domain;
    writeln!(out)?;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (mut low, mut high) = (domain.min()[axis], domain.max()[axis]);
        if domain.boundaries()[axis] == Boundary::Open {
            let has_extent = low < high;
            if !has_extent && !frame.is_empty() {
                (low, high) = (f64::INFINITY, f64::NEG_INFINITY);
            }
            let (inner_low, inner_high) = (low, high);
            for (centre, radius) in (0..frame.len()).map(|body| sphere_of(frame, body)) {
                if !(inner_low..inner_high).contains(&centre[axis]) {
                    low = low.min(centre[axis] - radius);
                    high = high.max((centre[axis] + radius).next_up());
                }
            }
            if low.next_up() >= high {
                (low, high) = (low - 0.5, low + 0.5);
            }
        }
        writeln!(out, "{low:?} {high:?} {name}lo {name}hi")?;
    }
    let [xy, xz, yz] = domain.tilt();
    if [xy, xz, yz] != [0.0; 3] {
        writeln!(out, "{xy:?} {xz:?} {yz:?} xy xz yz")?;
    }
    Ok(())
}
