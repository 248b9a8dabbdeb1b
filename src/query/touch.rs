//! The definition of touching. Every back end defers to it for the last bit.

use crate::geometry::{Domain, Rounded};

/// Whether any images of `a` and `b` are within `margin`, in unfused f64 summed x, y, z.
#[inline]
pub(crate) fn touches(a: &Rounded, b: &Rounded, domain: &Domain, margin: f64) -> bool {
    let touches_at = |shift: [f64; 3]| {
        let gap = |axis: usize| {
            let above = (a.min[axis] - b.max[axis]) - shift[axis];
            let below = (b.min[axis] - a.max[axis]) + shift[axis];
            above.max(below).max(0.0)
        };
        let (x, y) = (gap(0), gap(1));
        let z = if domain.dim() == 3 { gap(2) } else { 0.0 };
        if a.is_box && b.is_box && margin == 0.0 {
            // Compared unsquared, since a tiny gap squares to zero.
            return x == 0.0 && y == 0.0 && z == 0.0;
        }
        let reach = (a.radius + b.radius) + margin;
        x * x + y * y + z * z <= reach * reach
    };
    if !domain.any_periodic() {
        return touches_at([0.0; 3]);
    }
    let offset = [0, 1, 2].map(|axis| a.centre(axis) - b.centre(axis));
    let reach = [0, 1, 2].map(|axis| a.half_width(axis) + b.half_width(axis) + margin);
    domain.any_image(offset, reach, touches_at)
}
