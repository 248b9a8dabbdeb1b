//! Vectors in space, eight at a time. Nothing here fuses a multiply with an add, so every
//! instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8};

pub const LANES: usize = 8;

/// A column for each axis.
pub type Columns = [[f32; LANES]; 3];

#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub f32x8<S>, pub f32x8<S>, pub f32x8<S>);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &Columns) -> Self {
        let load = f32x8::load_array_ref;
        Self(load(simd, x), load(simd, y), load(simd, z))
    }

    #[inline(always)]
    pub fn columns(self) -> Columns {
        [self.0.to_array(), self.1.to_array(), self.2.to_array()]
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

/// The columns of eight rows of a table.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, table: &[[f32; 8]], rows: &[u32; LANES]) -> [f32x8<S>; 8] {
    let mut columns = [f32x8::splat(simd, 0.0); 8];
    for start in [0, 4] {
        let mut quads = [f32x4::splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            quads[lane] = f32x4::from_slice(simd, &table[rows[lane] as usize][start..start + 4]);
        }
        let [a, b, c, d, e, f, g, h] = quads;
        let (low, high) = (transpose([a, b, c, d]), transpose([e, f, g, h]));
        for column in 0..4 {
            columns[start + column] = low[column].combine(high[column]);
        }
    }
    columns
}
