//! The warning that a search with one entry for each pair leaves periodic images out.

use crate::geometry::Rounded;
use crate::{Domain, UnitCell};

/// Beyond this reach, two images of one body can both touch another. Infinite if no axis is periodic.
pub(crate) fn half_period(domain: Domain) -> f64 {
    match domain.any_periodic() {
        true => 0.5 * UnitCell::from(domain).basis().reduced().shortest_period(),
        false => f64::INFINITY,
    }
}

/// The two largest radii, the larger first. Boxes count as points, since one that spans the domain is
/// a floor or a wall, and no sign of a long cut-off.
pub(crate) fn largest_radii(bodies: impl Iterator<Item = Rounded>) -> [f64; 2] {
    bodies.fold([0.0; 2], |[first, second], body| {
        [body.radius.max(first), body.radius.min(first).max(second)]
    })
}

/// The text has no numbers, so that it is the same for every frame and is shown once.
pub(crate) fn warn_of_images() {
    log::warn!(
        "the reach is over half a period, and a pair is listed once however many of its images \
         touch; for every image, use `cellide pairs --images`, `cellide.neighbour_list` in Python \
         or `NeighbourFinder` in Rust"
    );
}
