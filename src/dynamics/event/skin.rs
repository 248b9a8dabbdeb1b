//! Choosing the skin: how far a body may move before its neighbours are listed again.

use std::f64::consts::PI;

use super::body::Flight;
use super::neighbours::Neighbours;
use super::space::Space;
use crate::Boundary;
use crate::dynamics::scales::bounds;
use crate::dynamics::solver::Physics;

/// The neighbours per body to aim for, in 2D and in 3D. More make predictions slower, and fewer
/// make bodies leave their shells more often.
const WANTED_NEIGHBOURS: [f64; 2] = [9.0, 18.0];

/// The thinnest skin, in mean diameters.
const THINNEST: f64 = 0.1;

/// The thickest skin. No body leaves it, and its square times a squared speed is still finite.
const THICKEST: f64 = 1e70;

/// Builds the neighbour lists with a skin that suits the mean density. If the bodies are clustered
/// and the lists come out too long, it tries thinner ones. `length` is the mean diameter.
pub(super) fn list(
    space: &Space,
    flights: &[Flight],
    physics: &Physics,
    length: f64,
    headroom: f64,
) -> Neighbours {
    let wanted = WANTED_NEIGHBOURS[physics.domain.dim() - 2];
    let budget = (1.5 * wanted) as usize * flights.len();
    let widest = THICKEST.min(0.25 * space.width());
    let thinnest = widest.min(THINNEST * length);
    let obstacles = physics.walls.len() - physics.walls.planes().len();
    let count = (flights.iter().filter(|body| body.radius > 0.0).count() + obstacles) as f64;
    let mut skin = match count > 0.5 * wanted {
        true => 0.5 * length * (range(flights, physics, length, wanted / count) - 1.0),
        false => widest,
    };
    loop {
        skin = skin.min(widest).max(thinnest);
        let limit = if skin > thinnest { budget } else { usize::MAX };
        if let Some(mut neighbours) = Neighbours::new(space, flights, skin, headroom, limit) {
            neighbours.limit = 2 * budget.max(neighbours.total);
            return neighbours;
        }
        skin *= 0.6;
    }
}

/// The radius of a ball that holds this `share` of the scene, in units of `length`. It allows for a
/// scene that is thinner than the ball, such as a line or a sheet.
fn range(flights: &[Flight], physics: &Physics, length: f64, share: f64) -> f64 {
    let (low, high) = bounds(flights.iter().map(|body| body.position));
    let mut sides = [0, 1, 2].map(|axis| match physics.domain.boundaries()[axis] {
        Boundary::Periodic => physics.domain.length(axis) / length,
        _ => (high[axis] - low[axis]).max(0.0) / length + 1.0,
    });
    sides.sort_by(f64::total_cmp);
    let [short, middle, long] = sides;
    let line = share * long / 2.0;
    let sheet = (share * long * middle / PI).sqrt();
    let bulk = (share * long * middle * short * 0.75 / PI).cbrt();
    line.max(sheet).max(bulk)
}
