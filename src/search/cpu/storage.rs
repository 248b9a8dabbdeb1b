//! How sorted bodies are stored, and how far that may move them.
//!
//! Spheres take four columns: x, y, z and the radius. Once there are boxes, every body takes six:
//! the two corners, or for a sphere the centre, then the radius and two negative infinities.

use bytemuck::Pod;
use fearless_simd::{f32x8, f64x8, prelude::*};

use super::bounds::Bounds;
use crate::geometry::REACH_PAD;
use crate::geometry::{Bodies, Rounded, Slice};
use crate::search::Search;

pub const LANES: usize = 8;

pub trait Real: SimdFloatElement + Pod + Send + Sync + Into<f64> {
    type Lanes<S: Simd>: SimdFloat<S, Element = Self>;
    const EPSILON: f64;
    const MAX: f64;
    /// Squares below this may have underflowed.
    const TINY_SQUARE: f64;

    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    type Lanes<S: Simd> = f32x8<S>;
    const EPSILON: f64 = f32::EPSILON as f64;
    const MAX: f64 = f32::MAX as f64;
    const TINY_SQUARE: f64 = 1e-36;

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    type Lanes<S: Simd> = f64x8<S>;
    const EPSILON: f64 = f64::EPSILON;
    const MAX: f64 = f64::MAX;
    const TINY_SQUARE: f64 = REACH_PAD * REACH_PAD;

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Storage {
    pub is_f32: bool,
    pub has_boxes: bool,
    /// Bounds the error that wrapping and rounding put in the gap between two bodies.
    pub slack: f64,
}

impl Storage {
    /// Takes f32 if the input is f32 and needs no wrapping, or if rounding to f32 moves bodies by so
    /// little of their size that few pairs will need the exact test.
    pub fn choose(search: &Search, bounds: &Bounds) -> Self {
        let domain = &search.settings.domain;
        let margin = search.settings.margin;
        let sets = [search.bodies, search.second()];
        let has_boxes = !sets.iter().all(Bodies::only_spheres);
        let single = |set: &Bodies| {
            matches!(
                set.slice,
                Slice::Points32(_) | Slice::Spheres32(_) | Slice::Boxes32(_) | Slice::Mixed32(_)
            )
        };
        if sets.iter().all(single) && !domain.any_periodic() {
            return Self {
                is_f32: true,
                has_boxes,
                slack: 0.0,
            };
        }

        let wrap_magnitudes = bounds.wrap_magnitudes(domain);
        let placed = bounds.placed_centres(domain);
        let mut wrapping = 0.0_f64;
        let mut magnitude = 0.0_f64;
        let mut thinnest = f64::MAX;
        for axis in 0..domain.dim() {
            let mut furthest = placed[axis].magnitude() + bounds.half_widths[axis].max + margin;
            if domain.has_images_along(axis) {
                wrapping = wrapping.max(16.0 * f64::EPSILON * wrap_magnitudes[axis]);
                furthest += bounds.half_widths[axis].max + margin;
            }
            magnitude = magnitude.max(furthest);
            thinnest = thinnest.min(2.0 * bounds.half_widths[axis].min + margin);
        }
        let rounding = 4.0 * <f32 as Real>::EPSILON * magnitude;
        let is_f32 = rounding < thinnest / 512.0 && thinnest > 1e-12 && magnitude < 1e12;
        let slack = wrapping + if is_f32 { rounding } else { 0.0 };
        Self {
            is_f32,
            has_boxes,
            slack,
        }
    }

    pub fn layout(&self) -> (bool, bool) {
        (self.is_f32, self.has_boxes)
    }
}

#[inline(always)]
pub fn encode<T: Real, const COLUMNS: usize>(body: &Rounded) -> [T; COLUMNS] {
    let ([x, y, z], none) = (body.min, f64::NEG_INFINITY);
    let is_sphere = COLUMNS == 4 || body.radius > 0.0;
    let [a, b, c] = if is_sphere {
        [body.radius, none, none]
    } else {
        body.max
    };
    let values = [x, y, z, a, b, c];
    std::array::from_fn(|column| T::nearest(values[column]))
}

/// The lowest corner, the highest, and the radius.
#[inline(always)]
pub fn decode<T: Real, const COLUMNS: usize>(values: [T; COLUMNS]) -> ([T; 3], [T; 3], T) {
    let min = [values[0], values[1], values[2]];
    match values[3..] {
        [x, y, z] if y >= min[1] => (min, [x, y, z], T::default()),
        _ => (min, min, values[3]),
    }
}

/// Views `words` as `len` values, and grows it if it is too small. Its contents are arbitrary.
pub fn reuse<T: Pod>(words: &mut Vec<u64>, len: usize) -> &mut [T] {
    let bytes = len * size_of::<T>();
    let needed = bytes.div_ceil(8);
    if words.len() < needed {
        // Inputs that have grown once tend to go on growing.
        let spare = if words.is_empty() { 0 } else { needed / 64 };
        *words = Vec::new();
        *words = vec![0; needed + spare];
    }
    bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<u64, u8>(words)[..bytes])
}

/// The first `len` values of a buffer that [`reuse`] sized.
#[inline(always)]
pub fn view<T: Pod>(words: &[u64], len: usize) -> &[T] {
    bytemuck::cast_slice(&bytemuck::cast_slice::<u64, u8>(words)[..len * size_of::<T>()])
}
