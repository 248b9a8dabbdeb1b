//! A scene's box.

use super::node::{Node, Read};
use crate::scene::{Preset, upright};
use crate::{Boundary, Domain};

const BOUNDARIES: &[(&str, Boundary)] = &[
    ("open", Boundary::Open),
    ("wall", Boundary::Wall),
    ("periodic", Boundary::Periodic),
];

/// The `[domain]`, with what it leaves out taken from `own`, and from the preset's periodic axes.
pub fn domain(table: &Node, own: Domain, preset: Option<Preset>) -> Read<Domain> {
    let (dim, mut min, mut max, mut kinds) = (own.dim(), own.min(), own.max(), own.boundaries());
    if table.has("min") || table.has("max") {
        (min, max) = (
            table.need("min")?.vector(dim)?,
            table.need("max")?.vector(dim)?,
        );
        kinds = [Boundary::Wall; 3];
    }
    if let Some(preset) = preset.filter(|_| min != max) {
        kinds = preset.periodic(dim).map(|is_periodic| {
            if is_periodic {
                Boundary::Periodic
            } else {
                Boundary::Wall
            }
        });
    }
    match table.all("boundaries") {
        [] => {}
        [every] => kinds = [every.choice(BOUNDARIES)?; 3],
        each if each.len() == dim => {
            for (kind, given) in kinds.iter_mut().zip(each) {
                *kind = given.choice(BOUNDARIES)?;
            }
        }
        each => return Err(each[0].flaw(format!("must be one name, or a list of {dim}"))),
    }
    let tilt = table.read("tilt", |tilt| match dim {
        2 => Ok([tilt.number()?, 0.0, 0.0]),
        _ => tilt.vector(3),
    })?;
    (upright(dim, [min, max], kinds)
        .and_then(|upright| upright.with_tilt(tilt.unwrap_or(own.tilt()))))
    .map_err(|error| table.blame(error))
}
