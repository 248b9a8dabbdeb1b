//! Refusing a step that is absurdly long for the speeds, before the work is done.

use glam::DVec3;

use super::scales::bounds;
use super::solver::Physics;
use crate::{Boundary, Error, Result};

/// What the check needs to know of a body.
pub(super) struct Mover {
    pub position: DVec3,
    pub speed: f64,
    pub radius: f64,
}

/// Refuses a step in which a body at the rms speed would travel more than `limit` times the spacing
/// of the bodies. The work of a step grows with that ratio, since each spacing brings new neighbours.
pub(super) fn check_travel(
    bodies: impl Iterator<Item = Mover> + Clone,
    dt: f64,
    limit: f64,
    physics: &Physics,
) -> Result<()> {
    let (count, squares, radii) = bodies.clone().fold((0.0, 0.0, 0.0), |sums, body| {
        let (count, squares, radii) = sums;
        (
            count + 1.0,
            squares + body.speed.powi(2),
            radii + body.radius,
        )
    });
    if count == 0.0 {
        return Ok(());
    }
    let (low, high) = bounds(bodies.map(|body| body.position));
    let spacing = spacing(high - low, count, physics).max(2.0 * radii / count);
    // Bodies at rest gain this much squared speed by falling onto their neighbours.
    let fall = physics.gravity.length() * spacing;
    let travel = (squares / count + fall).sqrt() * dt / spacing;
    if spacing > 0.0 && travel > limit {
        let reason = format!(
            "is {dt:?}, in which a typical body would travel {travel:.1e} times the distance \
             between bodies, and the limit is {limit:.1e}; use a shorter step"
        );
        return Err(Error::setting("dt", reason));
    }
    Ok(())
}

/// Whether no axis is open, so that no body can fly off and make the rest of a step trivial.
pub(super) fn is_enclosed(physics: &Physics) -> bool {
    !physics.domain.boundaries()[..physics.domain.dim()].contains(&Boundary::Open)
}

/// The distance between bodies that are spread evenly over the box, or on open axes over `extent`.
/// They may form a line, a sheet or a volume.
fn spacing(extent: DVec3, count: f64, physics: &Physics) -> f64 {
    let mut sides = [0, 1, 2].map(|axis| match physics.domain.boundaries()[axis] {
        Boundary::Open => extent[axis],
        _ => physics.domain.length(axis),
    });
    sides.sort_by(f64::total_cmp);
    let [short, middle, long] = sides;
    let line = long / count;
    line.max((line * middle).sqrt())
        .max((line * middle * short).cbrt())
}
