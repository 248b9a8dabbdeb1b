//! Eight contacts to a SIMD vector, and the moves between such vectors and tables of rows.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8};

use crate::dynamics::soft::law::{Number, Vector};

pub const LANES: usize = 8;

/// A vector in space for each lane.
pub type Vectors<S> = Vector<f32x8<S>>;

impl<S: Simd> Number for f32x8<S> {
    type Mask = mask32x8<S>;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.simd, value as f32)
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> Self::Mask {
        self.simd_gt(other)
    }

    #[inline(always)]
    fn choose(mask: Self::Mask, if_true: Self, if_false: Self) -> Self {
        mask.select(if_true, if_false)
    }

    #[inline(always)]
    fn product(constant: f64, [a, b, c]: [Self; 3]) -> Self {
        a * b * c * a.constant(constant)
    }

    #[inline(always)]
    fn divide(vector: Vector<Self>, divisor: Self) -> Vector<Self> {
        vector * (divisor.constant(1.0) / divisor)
    }
}

/// Splits a row of four numbers for each lane into the first three columns and the fourth.
#[inline(always)]
fn from_rows<S: Simd>([a, b, c, d, e, f, g, h]: [f32x4<S>; LANES]) -> (Vectors<S>, f32x8<S>) {
    let [x0, y0, z0, w0] = transpose([a, b, c, d]);
    let [x1, y1, z1, w1] = transpose([e, f, g, h]);
    (
        Vector::new(x0.combine(x1), y0.combine(y1), z0.combine(z1)),
        w0.combine(w1),
    )
}

/// A row for each lane: its vector, and then its number of `fourth`.
#[inline(always)]
pub fn to_rows<S: Simd>(vectors: Vectors<S>, fourth: f32x8<S>) -> [f32x4<S>; LANES] {
    let (x0, x1) = vectors.x.split();
    let (y0, y1) = vectors.y.split();
    let (z0, z1) = vectors.z.split();
    let (w0, w1) = fourth.split();
    let [a, b, c, d] = transpose([x0, y0, z0, w0]);
    let [e, f, g, h] = transpose([x1, y1, z1, w1]);
    [a, b, c, d, e, f, g, h]
}

/// Transposes four vectors of four lanes.
#[inline(always)]
pub fn transpose<S: Simd, V: SimdBase<S>>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let (ac_low, ac_high) = a.interleave(c);
    let (bd_low, bd_high) = b.interleave(d);
    let low = ac_low.interleave(bd_low);
    let high = ac_high.interleave(bd_high);
    [low.0, low.1, high.0, high.1]
}

/// Loads four columns, from `start` on, of eight rows of a table.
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
    from_rows(quads)
}

/// Stores the first four columns of eight rows of a table.
#[inline(always)]
pub fn scatter<S: Simd, const WIDTH: usize>(
    vectors: Vectors<S>,
    fourth: f32x8<S>,
    table: &mut [[f32; WIDTH]],
    rows: &[u32; LANES],
) {
    let quads = to_rows(vectors, fourth);
    for (quad, &row) in quads.iter().zip(rows) {
        quad.store_slice(&mut table[row as usize][..4]);
    }
}
