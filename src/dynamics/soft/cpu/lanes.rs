//! Vectors in space, eight at a time. Nothing here fuses a multiply with an add, so every
//! instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8};

pub const LANES: usize = 8;

#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub f32x8<S>, pub f32x8<S>, pub f32x8<S>);

impl<S: Simd> Vectors<S> {
    /// From a row for each lane. Also gives their fourth numbers.
    #[inline(always)]
    pub fn from_rows([a, b, c, d, e, f, g, h]: [f32x4<S>; LANES]) -> (Self, f32x8<S>) {
        let ([x0, y0, z0, w0], [x1, y1, z1, w1]) =
            (transpose([a, b, c, d]), transpose([e, f, g, h]));
        (
            Self(x0.combine(x1), y0.combine(y1), z0.combine(z1)),
            w0.combine(w1),
        )
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(
            self.1 * other.2 - self.2 * other.1,
            self.2 * other.0 - self.0 * other.2,
            self.0 * other.1 - self.1 * other.0,
        )
    }

    /// The part at a right angle to a unit vector.
    #[inline(always)]
    pub fn across(self, normal: Self) -> Self {
        self - normal * self.dot(normal)
    }

    /// Takes `other` in the lanes that `mask` leaves out.
    #[inline(always)]
    pub fn or(self, mask: mask32x8<S>, other: Self) -> Self {
        Self(
            mask.select(self.0, other.0),
            mask.select(self.1, other.1),
            mask.select(self.2, other.2),
        )
    }

    #[inline(always)]
    pub fn or_zero(self, mask: mask32x8<S>) -> Self {
        let zero = f32x8::splat(self.0.simd, 0.0);
        self.or(mask, Self(zero, zero, zero))
    }

    /// A row for each lane, which ends with `fourth`.
    #[inline(always)]
    pub fn rows(self, fourth: f32x8<S>) -> [f32x4<S>; LANES] {
        let (x, y, z, w) = (
            self.0.split(),
            self.1.split(),
            self.2.split(),
            fourth.split(),
        );
        let [a, b, c, d] = transpose([x.0, y.0, z.0, w.0]);
        let [e, f, g, h] = transpose([x.1, y.1, z.1, w.1]);
        [a, b, c, d, e, f, g, h]
    }
}

macro_rules! by_axis {
    ($trait:ident, $method:ident) => {
        impl<S: Simd> $trait for Vectors<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(
                    self.0.$method(other.0),
                    self.1.$method(other.1),
                    self.2.$method(other.2),
                )
            }
        }
    };
}
by_axis!(Add, add);
by_axis!(Sub, sub);

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f32x8<S>) -> Self {
        Self(self.0 * by, self.1 * by, self.2 * by)
    }
}

/// Of four vectors of four lanes.
#[inline(always)]
pub fn transpose<S: Simd, V: SimdBase<S>>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let (low, high) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [low.0, low.1, high.0, high.1]
}

/// Four columns, from `start`, of eight rows of a table.
#[inline(always)]
pub fn gather<S: Simd, const WIDTH: usize>(
    simd: S,
    table: &[[f32; WIDTH]],
    rows: &[u32; LANES],
    start: usize,
) -> (Vectors<S>, f32x8<S>) {
    let mut quads = [f32x4::splat(simd, 0.0); LANES];
    for (quad, &row) in quads.iter_mut().zip(rows) {
        *quad = f32x4::from_slice(simd, &table[row as usize][start..start + 4]);
    }
    Vectors::from_rows(quads)
}

/// The reverse of gathering the first four columns.
#[inline(always)]
pub fn scatter<S: Simd, const WIDTH: usize>(
    (vectors, fourth): (Vectors<S>, f32x8<S>),
    table: &mut [[f32; WIDTH]],
    rows: &[u32; LANES],
) {
    let quads = vectors.rows(fourth);
    for (quad, &row) in quads.iter().zip(rows) {
        quad.store_slice(&mut table[row as usize][..4]);
    }
}
