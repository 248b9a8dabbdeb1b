//! The coordinate types, and the wider types in which their products cannot overflow.

use std::fmt::Debug;
use std::ops::{Add, Mul, Sub};

use crate::query::shapes::MAX_VALUE;
use crate::{Error, Result};

/// `f32`, `f64` or `i32`.
pub trait Coordinate: Sealed {}

pub trait Sealed: Copy + Debug + PartialOrd + Into<f64> {
    type Wide: Wide;
    /// The relative rounding error of a value, which is zero for integers.
    const ROUNDING: f64;
    const IS_INTEGER: bool = Self::ROUNDING == 0.0;

    fn widen(self) -> Self::Wide;
    fn approximate(wide: Self::Wide) -> f64;

    /// Positive if `point` is to the left of the line from `from` to `to`, and zero if it is on it.
    /// The sign is exact.
    #[inline]
    fn turn(from: [Self; 2], to: [Self; 2], point: [Self; 2]) -> f64 {
        // An `f64` holds every value of each coordinate type exactly.
        let [from, to, point] = [from, to, point].map(|[x, y]| robust::Coord { x, y });
        robust::orient2d(from, to, point)
    }
}

pub trait Wide:
    Copy + Default + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
}

impl Wide for f64 {}
impl Wide for i128 {}

macro_rules! coordinates {
    ($($narrow:ty => $wide:ty, $rounding:expr;)*) => {$(
        impl Coordinate for $narrow {}

        impl Sealed for $narrow {
            type Wide = $wide;
            const ROUNDING: f64 = $rounding;

            #[inline]
            fn widen(self) -> $wide {
                self.into()
            }

            fn approximate(wide: $wide) -> f64 {
                wide as f64
            }
        }
    )*};
}

coordinates! {
    f32 => f64, f32::EPSILON as f64;
    f64 => f64, f64::EPSILON;
    i32 => i128, 0.0;
}

pub(super) fn checked<T: Coordinate>(name: &'static str, value: T) -> Result<T> {
    if !(-MAX_VALUE..=MAX_VALUE).contains(&value.into()) {
        let reason = format!("is {value:?}, and must be finite and within ±1e60");
        return Err(Error::setting(name, reason));
    }
    Ok(value)
}

pub(super) fn offset<T: Coordinate>(from: [T; 2], to: [T; 2]) -> [T::Wide; 2] {
    [0, 1].map(|axis| to[axis].widen() - from[axis].widen())
}

pub(super) fn dot<W: Wide>(a: [W; 2], b: [W; 2]) -> W {
    a[0] * b[0] + a[1] * b[1]
}

pub(super) fn cross<W: Wide>(a: [W; 2], b: [W; 2]) -> W {
    a[0] * b[1] - a[1] * b[0]
}

pub(super) fn clamp<W: Wide>(value: W, (low, high): (W, W)) -> W {
    match value {
        _ if value < low => low,
        _ if value > high => high,
        _ => value,
    }
}
