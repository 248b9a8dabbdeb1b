//! The box of an XYZ frame: from the comment line, or from the rows `VEC1` to `VEC3`.

use super::comment::Keys;
use crate::Domain;
use crate::io::common::cell::Cell;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::text::{Lines, number};
use crate::io::frame::Frame;

/// Reads the periodic edges that ASE's `vec_cell` puts after the bodies, as in `VEC1 4 0 0`.
pub fn edge_rows(lines: &mut Lines) -> Outcome<Option<[[f64; 3]; 3]>> {
    let mut edges = None;
    for (axis, name) in ["VEC1", "VEC2", "VEC3"].into_iter().enumerate() {
        let text = lines.peek()?.unwrap_or_default();
        let mut words = text.split_whitespace();
        if !(words.next()).is_some_and(|word| word.eq_ignore_ascii_case(name)) {
            break;
        }
        let finite = |word| number(word).filter(|value| value.is_finite());
        let values: Option<Vec<f64>> = words.map(finite).collect();
        let Some(edge) = values.and_then(|values| values.try_into().ok()) else {
            let reason = format!("{} must give 3 finite numbers", excerpt(&text));
            return Err(Fault::at(lines.line, reason));
        };
        edges.get_or_insert([[0.0; 3]; 3])[axis] = edge;
        lines.skip()?;
    }
    Ok(edges)
}

/// Sets the frame's domain from the keys `Lattice`, `Origin` and `pbc`. The `edge_rows` stand in
/// for a `Lattice`.
pub fn apply(
    keys: &Keys,
    edge_rows: Option<[[f64; 3]; 3]>,
    frame: &mut Frame,
) -> Result<(), String> {
    if keys.get("dim") == Some("2") && frame.is_flat() {
        frame.domain = Domain::OPEN_2D;
    }
    let Some(mut edges) = keys.lattice()?.or(edge_rows) else {
        if matches!(keys.flags("pbc"), Ok(Some(axes)) if axes.contains(&true)) {
            log::warn!("pbc is set but there is no Lattice, so no axis is periodic");
        }
        return Ok(());
    };
    let is_flat = frame.domain.dim() == 2;
    if is_flat {
        edges[2] = [0.0; 3];
    }
    let origin = keys.numbers("Origin")?.unwrap_or_default();
    let periodic = keys.flags("pbc")?.unwrap_or([true; 3]);
    let upright = Cell::new(edges, origin, periodic).upright()?;
    upright.transform(frame)?;
    frame.domain = match is_flat {
        true => flattened(&upright.domain).map_err(|error| error.to_string())?,
        false => upright.domain,
    };
    Ok(())
}

fn flattened(domain: &Domain) -> crate::Result<Domain> {
    fn plane<T>([x, y, _]: [T; 3]) -> [T; 2] {
        [x, y]
    }
    let boundaries = plane(domain.boundaries());
    Domain::new(plane(domain.min()), plane(domain.max()), boundaries)?.with_tilt(domain.tilt())
}
