//! Which images of a body reach into a periodic box.

use crate::geometry::{Domain, MAX_IMAGE_PERIODS};

/// So many images are always listed. A body that is under half a period wide has at most 27, which
/// `Scope::Images` relies on, since the exact test cannot leave out the pairs that touch directly.
const FEW_IMAGES: usize = 64;

/// Sets `shifts` to the lattice vectors that bring `centre` within `reach` of the upright box.
/// With `forward_only`, it leaves out zero and one of each opposite pair. Returns false if there
/// are so many that it is quicker to give all the `targets` the exact test.
pub fn images(
    domain: &Domain,
    centre: [f64; 3],
    reach: [f64; 3],
    forward_only: bool,
    targets: usize,
    shifts: &mut Vec<[f64; 3]>,
) -> bool {
    let is_too_wide = |axis: usize| {
        domain.is_tilted_on(axis) && reach[axis] > (MAX_IMAGE_PERIODS + 1.0) * domain.length(axis)
    };
    if is_too_wide(1) || is_too_wide(2) {
        return false;
    }
    let periods = |axis: usize, shift: [f64; 3], only_forward: bool| {
        let mut least = 0.0;
        let mut most = 0.0;
        if domain.is_periodic(axis) {
            let length = domain.length(axis);
            let start = (domain.min()[axis] - (centre[axis] + shift[axis])) / length;
            // Where no tilt is at stake, only the nearest image of each body matters.
            let limit = if domain.is_tilted_on(axis) {
                f64::INFINITY
            } else {
                0.6
            };
            let spread = (reach[axis] / length).min(limit);
            (least, most) = ((start - spread).ceil(), (start + 1.0 + spread).floor());
        }
        (if only_forward { least.max(0.0) } else { least }) as i64..=most as i64
    };
    let step = |axis: usize, shift: [f64; 3], periods: i64| {
        let edge = domain.edge(axis);
        [0, 1, 2].map(|along| shift[along] + periods as f64 * edge[along])
    };
    shifts.clear();
    for k in periods(2, [0.0; 3], forward_only) {
        let z = step(2, [0.0; 3], k);
        for j in periods(1, z, forward_only && k == 0) {
            let y = step(1, z, j);
            let is_level = forward_only && k == 0 && j == 0;
            let along_x = periods(0, y, is_level).filter(|&i| !is_level || i > 0);
            shifts.extend(along_x.map(|i| step(0, y, i)));
            if shifts.len() > FEW_IMAGES.max(targets) {
                return false;
            }
        }
    }
    true
}

/// Whether no image but the body itself comes within `reach` of the box.
#[inline(always)]
pub fn is_interior(domain: &Domain, centre: [f64; 3], reach: [f64; 3]) -> bool {
    let min = domain.min();
    let max = domain.max();
    let inside = |axis: usize| {
        let clear =
            (centre[axis] - reach[axis] > min[axis]) & (centre[axis] + reach[axis] < max[axis]);
        clear | !domain.is_periodic(axis)
    };
    inside(0) & inside(1) & inside(2)
}
