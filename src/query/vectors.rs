//! Vector arithmetic that stays accurate for nearly parallel vectors, and for tiny ones.

use glam::{DVec3, Vec3Swizzles};

/// Two vectors are nearly parallel if the squared sine between them is below this. Rounding turns
/// their plain cross product by about 1e-16 radians divided by the sine.
const NEARLY_PARALLEL: f64 = 1.0 / 256.0;

/// Below this, a product of lengths is too close to underflow to calculate with.
const TINY: f64 = 1e-200;

/// The power of two that brings `size` to about 1. Multiplying by it rounds nothing, and keeps
/// products of tiny lengths from underflowing.
#[inline(always)]
pub(super) fn unit_scale(size: f64) -> f64 {
    let biased_exponent = size.to_bits() >> 52;
    f64::from_bits(2046_u64.saturating_sub(biased_exponent) << 52)
}

/// The same direction, with a length of about 1.
#[inline(always)]
pub(super) fn rescaled(vector: DVec3) -> DVec3 {
    vector * unit_scale(vector.abs().max_element())
}

/// The unit vector along `vector`, or `None` if that is zero. A plain normalisation loses digits
/// when the square of the length is near underflow.
#[inline(always)]
pub(super) fn direction_of(vector: DVec3) -> Option<DVec3> {
    if vector.length_squared() > TINY {
        vector.try_normalize()
    } else if vector == DVec3::ZERO {
        None
    } else {
        rescaled(vector).try_normalize()
    }
}

/// A positive multiple of `u × v`, whose direction is accurate however small the angle between the
/// two. It is zero only if they are parallel.
#[inline(always)]
pub(super) fn normal_to(u: DVec3, v: DVec3) -> DVec3 {
    let normal = u.cross(v);
    let least = u.length_squared() * v.length_squared() * NEARLY_PARALLEL + TINY;
    if normal.length_squared() > least {
        normal
    } else {
        compensated_normal_to(u, v)
    }
}

/// Kahan's difference of products: a fused multiply-add recovers the rounding error of one product,
/// so nothing is lost when the two products cancel.
#[cold]
fn compensated_normal_to(u: DVec3, v: DVec3) -> DVec3 {
    let u = rescaled(u);
    let v = rescaled(v);
    let product = u.zxy() * v.yzx();
    let error = u.zxy().mul_add(v.yzx(), -product);
    rescaled(u.yzx().mul_add(v.zxy(), -product) - error)
}
