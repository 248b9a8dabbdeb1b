//! How far bodies may move before their neighbours are listed again.

use std::f64::consts::PI;

use super::body::Flight;
use super::neighbours::Neighbours;
use super::space::Space;
use crate::Boundary;
use crate::dynamics::scales::bounds;
use crate::dynamics::solver::Physics;

/// The neighbours that balance the cost of predictions with that of listing, in 2D and in 3D.
const WANTED: [f64; 2] = [9.0, 18.0];

/// The thinnest skin, in mean diameters.
const THINNEST: f64 = 0.1;

/// A skin that no body leaves, and whose square times a squared speed is still finite.
const ENDLESS: f64 = 1e70;

/// Lists with a skin that suits the mean density, or a thinner one if the bodies are clustered.
pub(super) fn list(
    space: &Space,
    flights: &[Flight],
    physics: &Physics,
    (length, headroom): (f64, f64),
) -> Neighbours {
    let wanted = WANTED[physics.domain.dim() - 2];
    let budget = (1.5 * wanted) as usize * flights.len();
    let widest = ENDLESS.min(0.25 * space.width());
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
        if let Some(mut neighbours) = Neighbours::new(space, flights, (skin, headroom), limit) {
            neighbours.limit = 2 * budget.max(neighbours.total);
            return neighbours;
        }
        skin *= 0.6;
    }
}

/// The distance, in units of `length`, within which lies this `share` of the scene. A scene may
/// be thinner than that, as a line or a sheet is.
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
