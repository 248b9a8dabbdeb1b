//! The definition of touching. Every back end leaves its close calls to this, so all find the same
//! pairs.

use crate::geometry::{Body, Domain, Rounded, Shape};

/// Whether any periodic images of `a` and `b` are within `margin`. The order of the f64 operations
/// is part of the definition: no fused multiply-add, and sums in the order x, y, z.
#[inline]
pub(crate) fn touches(a: &Rounded, b: &Rounded, domain: &Domain, margin: f64) -> bool {
    let touches_at = |shift: [f64; 3]| {
        let gap = |axis: usize| {
            let above = (a.min[axis] - b.max[axis]) - shift[axis];
            let below = (b.min[axis] - a.max[axis]) + shift[axis];
            above.max(below).max(0.0)
        };
        let x = gap(0);
        let y = gap(1);
        let z = if domain.dim() == 3 { gap(2) } else { 0.0 };
        if a.is_box && b.is_box && margin == 0.0 {
            // The gaps are not squared here, since a tiny one would underflow to zero.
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

/// [`touches`] with no margin, and a shorter way to the same answer for two boxes.
#[inline(always)]
pub(crate) fn shapes_touch<T>(a: &Shape<T>, b: &Shape<T>, domain: &Domain) -> bool
where
    T: Copy + Into<f64> + Send + Sync,
{
    match (a, b) {
        (Shape::Aabb(a), Shape::Aabb(b)) if !domain.any_periodic() => {
            let is_below = |low: T, high: T| low.into() <= high.into();
            let meet = |axis: usize| {
                is_below(a.min[axis], b.max[axis]) & is_below(b.min[axis], a.max[axis])
            };
            meet(0) & meet(1) & (meet(2) | (domain.dim() == 2))
        }
        _ => touches(&a.rounded(), &b.rounded(), domain, 0.0),
    }
}
