//! Writing a frame in the atom style `sphere`.

use std::io::Write;

use super::ids::rows_by_id;
use crate::geometry::MAX_MAGNITUDE;
use crate::io::common::conventions::Conventions;
use crate::io::common::extent::enclosing;
use crate::io::common::fault::{Fault, Outcome};
use crate::io::common::layout::mass_of;
use crate::io::common::text::write_lines;
use crate::io::frame::{Frame, Types};

pub fn write(out: &mut dyn Write, frame: &Frame, conventions: &mut Conventions) -> Outcome<()> {
    conventions.number(frame);
    let ids_of = |run: &Frame, first| {
        Vec::from_iter((0..run.len()).map(|body| conventions.id(run, first, body)))
    };
    let ends = [
        enclosing(frame, 0)?,
        enclosing(frame, 1)?,
        enclosing(frame, 2)?,
    ];
    let count = frame.total();
    writeln!(out, "LAMMPS data file, written by cellide\n\n{count} atoms")?;
    let numbers = write_types(out, frame.types.as_ref(), conventions)?;
    write_box(out, frame, ends)?;
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "\nAtoms # sphere\n")?;
    frame.for_each_run(|run, first| {
        if run.frozen.iter().flatten().any(|&is_frozen| is_frozen) {
            log::warn!("a data file cannot say which grains are frozen; a .csv file can");
        }
        if let Some(ids) = &run.ids {
            rows_by_id(ids).map_err(Fault::new)?;
        }
        let ids = ids_of(run, first);
        let densities = densities(run)?;
        warn_of_rejection(run, &ids, &densities, ends);
        write_lines(out, run.len(), b' ', |cells, body| {
            let (centre, radius) = run.geometry.sphere(body);
            let kind = run.types.as_ref().map_or(0, |all| all.indices()[body]);
            cells.integers([ids[body], numbers[kind as usize].into()]);
            cells.floats([2.0 * radius, densities[body]]);
            cells.floats(centre);
            cells.integers(run.images.iter().flat_map(|all| all[body]));
        })
    })?;
    if frame.velocities.is_none() && frame.spins.is_none() {
        return Ok(());
    }
    writeln!(out, "\nVelocities\n")?;
    frame.for_each_run(|run, first| {
        let ids = ids_of(run, first);
        write_lines(out, run.len(), b' ', |cells, body| {
            cells.integers([ids[body]]);
            for column in [&run.velocities, &run.spins] {
                cells.floats(column.as_ref().map_or([0.0; 3], |all| all[body]));
            }
        })
    })
}

fn densities(frame: &Frame) -> Outcome<Vec<f64>> {
    let density = |body| {
        let mass = frame.masses.as_ref().map_or(1.0, |all| all[body]);
        let radius = frame.geometry.sphere(body).1;
        match density_of(mass, radius) {
            density if density <= MAX_MAGNITUDE => Ok(density),
            density => Err(Fault::new(format!(
                "body {body}, of mass {mass:?} and radius {radius:?}, has a density of \
                 {density:?}, and the limit is 1e150; use other units, or .dump"
            ))),
        }
    };
    (0..frame.len()).map(density).collect()
}

/// The density to write for a mass. If one exists, it is the density that reads back as exactly
/// that mass.
fn density_of(mass: f64, radius: f64) -> f64 {
    let nearest = mass / mass_of(1.0, radius);
    let mut candidates = [nearest, nearest.next_up(), nearest.next_down()].into_iter();
    (candidates.find(|&density| mass_of(density, radius) == mass)).unwrap_or(nearest)
}

/// Warns of what `read_data` would stop at. The file is still written, since other programs read it.
fn warn_of_rejection(frame: &Frame, ids: &[i64], densities: &[f64], ends: [(f64, f64); 3]) {
    let warn = |is_at_fault: &dyn Fn(usize) -> bool, fault: &str| {
        let mut bodies = (0..frame.len()).filter(|&body| is_at_fault(body));
        if let Some(first) = bodies.next() {
            log::warn!(
                "LAMMPS will reject this data file, since atom {} {fault} ({} in all)",
                ids[first],
                1 + bodies.count()
            );
        }
    };
    warn(&|body| densities[body] <= 0.0, "has no mass");
    warn(
        &|body| ids[body] > i32::MAX.into(),
        "has an id above 2147483647, which needs a build with -DLAMMPS_BIGBIG",
    );
    let tilt = frame.domain.tilt();
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (low, high) = ends[axis];
        let is_outside = |body| {
            let centre = frame.geometry.sphere(body).0;
            !(low..high).contains(&untilted(centre, ends, tilt)[axis])
        };
        if !frame.domain.is_periodic(axis) {
            let fault =
                format!("is outside the box or on its upper face, and {name} is not periodic");
            warn(&is_outside, &fault);
        }
    }
}

/// Where a point would be if the box's tilt were sheared away.
fn untilted([x, y, z]: [f64; 3], ends: [(f64, f64); 3], [xy, xz, yz]: [f64; 3]) -> [f64; 3] {
    let fraction = |value: f64, (low, high): (f64, f64)| (value - low) / (high - low);
    let along_z = fraction(z, ends[2]);
    let y = y - yz * along_z;
    [x - xy * fraction(y, ends[1]) - xz * along_z, y, z]
}

/// Writes the count of types, and returns the number that each type name is written as.
fn write_types(
    out: &mut dyn Write,
    types: Option<&Types>,
    conventions: &Conventions,
) -> Outcome<Vec<u32>> {
    let names = types.map_or(&[][..], Types::names);
    let numbers = types.map_or(vec![1], |types| conventions.type_numbers(types));
    writeln!(out, "{} atom types", numbers.iter().max().unwrap_or(&1))?;
    for (name, number) in names.iter().zip(&numbers) {
        if *name != number.to_string() {
            writeln!(out, "# type {number} was {name:?}")?;
        }
    }
    Ok(numbers)
}

fn write_box(out: &mut dyn Write, frame: &Frame, ends: [(f64, f64); 3]) -> Outcome<()> {
    let domain = &frame.domain;
    writeln!(out)?;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (low, high) = ends[axis];
        writeln!(out, "{low:?} {high:?} {name}lo {name}hi")?;
    }
    let [xy, xz, yz] = domain.tilt();
    if [xy, xz, yz] != [0.0; 3] {
        writeln!(out, "{xy:?} {xz:?} {yz:?} xy xz yz")?;
    }
    Ok(())
}
