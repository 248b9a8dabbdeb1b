//! A finite box around a frame, for the formats that require one.

use super::fault::Outcome;
use crate::Boundary;
use crate::io::frame::Frame;

/// The box's ends on one axis. LAMMPS drops an atom that is outside its box, so an open axis is
/// widened to contain every body.
pub fn enclosing(frame: &Frame, axis: usize) -> Outcome<(f64, f64)> {
    let domain = &frame.domain;
    let mut low = domain.min()[axis];
    let mut high = domain.max()[axis];
    if axis >= domain.dim() {
        return Ok(FLAT);
    }
    if domain.boundaries()[axis] != Boundary::Open {
        return Ok((low, high));
    }
    let has_extent = low < high;
    if !has_extent && !frame.is_empty() {
        low = f64::INFINITY;
        high = f64::NEG_INFINITY;
    }
    let inner = low..high;
    frame.for_each_run(|run, _| {
        for (centre, radius) in (0..run.len()).map(|body| run.geometry.sphere(body)) {
            if !inner.contains(&centre[axis]) {
                low = low.min(centre[axis] - radius);
                high = high.max((centre[axis] + radius).next_up());
            }
        }
        Ok(())
    })?;
    Ok(match low.next_up() >= high {
        true => (low - 0.5, low + 0.5),
        false => (low, high),
    })
}

/// The z range of a 2D box in LAMMPS.
pub const FLAT: (f64, f64) = (-0.5, 0.5);
