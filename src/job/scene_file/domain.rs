//! A scene's box.

use super::node::{Node, Read};
use crate::scene::{Preset, upright};
use crate::{Boundary, Domain};

const BOUNDARIES: &[(&str, Boundary)] = &[
    ("open", Boundary::Open),
    ("wall", Boundary::Wall),
    ("periodic", Boundary::Periodic),
];

/// Reads the `[domain]` table. What it leaves out comes from `fallback`, except that a preset
/// decides which axes are periodic, and that axes between stated corners have walls.
pub fn domain(table: &Node, fallback: Domain, preset: Option<Preset>) -> Read<Domain> {
    let dim = fallback.dim();
    let mut min = fallback.min();
    let mut max = fallback.max();
    let mut boundaries = fallback.boundaries();
    if table.has("min") || table.has("max") {
        min = table.require("min")?.vector(dim)?;
        max = table.require("max")?.vector(dim)?;
        boundaries = [Boundary::Wall; 3];
    }
    if let Some(preset) = preset.filter(|_| min != max) {
        boundaries = preset.periodic(dim).map(|is_periodic| {
            if is_periodic {
                Boundary::Periodic
            } else {
                Boundary::Wall
            }
        });
    }
    match table.all("boundaries") {
        [] => {}
        [every] => boundaries = [every.choice(BOUNDARIES)?; 3],
        each if each.len() == dim => {
            for (boundary, given) in boundaries.iter_mut().zip(each) {
                *boundary = given.choice(BOUNDARIES)?;
            }
        }
        each => return Err(each[0].error(format!("must be one name, or a list of {dim}"))),
    }
    let tilt = table.read("tilt", |tilt| match dim {
        2 => Ok([tilt.number()?, 0.0, 0.0]),
        _ => tilt.vector(3),
    })?;
    (upright(dim, [min, max], boundaries)
        .and_then(|upright| upright.with_tilt(tilt.unwrap_or(fallback.tilt()))))
    .map_err(|error| table.locate(error))
}
