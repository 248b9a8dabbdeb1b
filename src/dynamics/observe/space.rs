//! The volume that is open to the bodies, and coordinates within it.

use crate::{Boundary, Domain, State};

/// How far a centre can range along each axis: walls keep it a mean radius away. It is 1 for z in
/// 2D, so the product is a volume or an area. `None` if an axis is open or leaves no room.
pub(super) fn free_lengths(state: &State) -> Option<[f64; 3]> {
    let domain = &state.domain;
    let bodies = &state.particles;
    let diameters = state.ranks.sum(bodies.iter().map(|body| 2.0 * body.radius));
    let diameter = diameters / state.total().max(1) as f64;
    let lengths = [0, 1, 2].map(|axis| match domain.boundaries()[axis] {
        _ if axis == domain.dim() => 1.0,
        Boundary::Open => 0.0,
        Boundary::Wall => domain.length(axis) - diameter,
        Boundary::Periodic => domain.length(axis),
    });
    lengths
        .iter()
        .all(|&length| length > 0.0)
        .then_some(lengths)
}

/// One coordinate of a position, wrapped into the box as if that had no tilt. The corners of a
/// tilted box lie outside that range.
pub(super) fn upright(domain: &Domain, position: [f64; 3], axis: usize) -> f64 {
    let low = domain.min()[axis];
    match domain.is_periodic(axis) {
        true => low + (position[axis] - low).rem_euclid(domain.length(axis)),
        false => position[axis],
    }
}
