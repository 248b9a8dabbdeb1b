//! Tests one body against eight, and answers yes, no or too close to call.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::lanes::larger;
use super::storage::{LANES, Real, decode};

/// How far the fast test can be wrong, between two classes.
#[derive(Clone, Copy)]
pub struct Tolerance<T> {
    margin: T,
    /// A large number in 2D, and zero in 3D. It is taken off the gap in z, which in 2D is exactly zero
    /// and would make every pair of boxes seem only just to touch.
    depth: T,
    /// The largest error in the squared gap less the squared reach.
    square: T,
    /// The largest error in the gap along one axis.
    slack: T,
}

impl<T: Real> Tolerance<T> {
    /// `radii` is the largest radius of one class plus that of the other.
    pub fn new(radii: f64, margin: f64, slack: f64, dim: usize) -> Self {
        let reach = radii + margin + slack;
        let mut square = 2.0 * reach * slack + 16.0 * T::EPSILON * reach * reach + T::TINY_SQUARE;
        if reach * reach > T::MAX / 4.0 {
            square = f64::INFINITY;
        }
        Self {
            margin: T::nearest(margin),
            depth: T::nearest(if dim == 2 { 1e30 } else { 0.0 }),
            square: T::nearest(square),
            slack: T::nearest(slack),
        }
    }

    /// How much further apart than touching two bodies can be and still be a close call.
    pub fn distance(&self) -> f64 {
        self.square.into().sqrt()
    }
}

/// One body in every lane.
#[derive(Clone, Copy)]
pub struct Querier<S: Simd, T: Real> {
    simd: S,
    min: [T::Lanes<S>; 3],
    max: [T::Lanes<S>; 3],
    reach: T::Lanes<S>,
    tolerance: T::Lanes<S>,
    slack: T::Lanes<S>,
    depth: T::Lanes<S>,
}

/// A bit per lane. A lane in neither, such as a NaN from overflow, is a close call.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Verdict {
    pub yes: u8,
    pub no: u8,
    /// Fills a lane of 32 bits.
    pub unused: u16,
}

impl<S: Simd, T: Real> Querier<S, T> {
    #[inline(always)]
    pub fn of_slot<const COLUMNS: usize>(
        simd: S,
        columns: &[&[T]; COLUMNS],
        slot: usize,
        tolerance: &Tolerance<T>,
    ) -> Self {
        let (min, max, radius) = read(columns, slot);
        let splat = T::Lanes::<S>::splat;
        Self {
            simd,
            min: [
                splat(simd, min[0]),
                splat(simd, min[1]),
                splat(simd, min[2]),
            ],
            max: [
                splat(simd, max[0]),
                splat(simd, max[1]),
                splat(simd, max[2]),
            ],
            reach: splat(simd, radius) + splat(simd, tolerance.margin),
            tolerance: splat(simd, tolerance.square),
            slack: splat(simd, tolerance.slack),
            depth: splat(simd, tolerance.depth),
        }
    }

    #[inline(always)]
    pub fn test<const COLUMNS: usize>(&self, columns: &[&[T]; COLUMNS], slot: usize) -> Verdict {
        let simd = self.simd;
        macro_rules! load {
            ($column:expr) => {
                T::Lanes::<S>::from_slice(simd, &columns[$column][slot..slot + LANES])
            };
        }
        let x = load!(0);
        let y = load!(1);
        let z = load!(2);
        let fourth = load!(3);
        if COLUMNS == 4 {
            let gaps = [x - self.min[0], y - self.min[1], z - self.min[2]];
            return self.compare(gaps, fourth);
        }
        let zero = T::Lanes::<S>::splat(simd, T::default());
        let fifth = load!(COLUMNS - 2);
        let sixth = load!(COLUMNS - 1);
        let is_sphere = fifth.simd_lt(y);
        let max = larger::<S, T>;
        let x = max(x - self.max[0], self.min[0] - is_sphere.select(x, fourth));
        let y = max(y - self.max[1], self.min[1] - max(fifth, y));
        let z = max(z - self.max[2], self.min[2] - max(sixth, z)) - self.depth;
        let gaps = [max(x, zero), max(y, zero), max(z, zero)];
        let mut verdict = self.compare(gaps, is_sphere.select(fourth, zero));
        verdict.yes |= max(max(x, y), z).simd_le(-self.slack).to_bitmask() as u8;
        verdict
    }

    #[inline(always)]
    fn compare(&self, [x, y, z]: [T::Lanes<S>; 3], radius: T::Lanes<S>) -> Verdict {
        let reach = self.reach + radius;
        let excess = z.mul_add(z, y.mul_add(y, x.mul_sub(x, reach * reach)));
        Verdict {
            yes: excess.simd_lt(-self.tolerance).to_bitmask() as u8,
            no: excess.simd_gt(self.tolerance).to_bitmask() as u8,
            unused: 0,
        }
    }
}

/// The lowest corner, the highest and the radius of the body in `slot`.
#[inline(always)]
pub fn read<T: Real, const COLUMNS: usize>(
    columns: &[&[T]; COLUMNS],
    slot: usize,
) -> ([T; 3], [T; 3], T) {
    let mut values = [T::default(); COLUMNS];
    for (value, column) in values.iter_mut().zip(columns) {
        *value = column[slot];
    }
    decode(values)
}
