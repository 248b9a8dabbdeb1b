//! The first pass: where the bodies are, how large they are, and whether any looks invalid.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::batch::{BATCH_ROWS, Batch, chunks};
use super::lanes::{larger, smaller};
use crate::geometry::MAX_PERIODS_AWAY;
use crate::geometry::{Bodies, Domain, MAX_IMAGE_PERIODS, MAX_MAGNITUDE};
use crate::parallel;
use crate::search::Settings;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub min: f64,
    pub max: f64,
}

impl Span {
    const EMPTY: Self = Self {
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
    };

    fn merge(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn magnitude(self) -> f64 {
        self.max.max(-self.min).max(0.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub centres: [Span; 3],
    /// The widths of the boxes, without any radius. A negative one means that a box is inverted.
    box_widths: [Span; 3],
    pub radii: Span,
    /// Half the widths of the bounding boxes.
    pub half_widths: [Span; 3],
    all_finite: bool,
}

impl Bounds {
    const EMPTY: Self = Self {
        centres: [Span::EMPTY; 3],
        box_widths: [Span::EMPTY; 3],
        radii: Span::EMPTY,
        half_widths: [Span::EMPTY; 3],
        all_finite: true,
    };

    pub fn measure(level: Level, bodies: Bodies) -> Self {
        let of_chunk = |range| dispatch!(level, simd => measure(simd, bodies, range));
        let each = parallel::map(chunks(bodies.len()), of_chunk);
        each.into_iter().fold(Self::EMPTY, Self::merge)
    }

    pub fn merge(self, other: Self) -> Self {
        let merge = |a: [Span; 3], b: [Span; 3]| from_fn(|axis| a[axis].merge(b[axis]));
        Self {
            centres: merge(self.centres, other.centres),
            box_widths: merge(self.box_widths, other.box_widths),
            radii: self.radii.merge(other.radii),
            half_widths: merge(self.half_widths, other.half_widths),
            all_finite: self.all_finite && other.all_finite,
        }
    }

    /// True only if every body is valid. Otherwise the slower check has to look at each.
    pub fn is_surely_valid(&self, settings: &Settings) -> bool {
        let domain = &settings.domain;
        let axis_is_valid = |axis: usize| {
            let centre = self.centres[axis].magnitude();
            let half = self.half_widths[axis].max;
            let length = domain.length(axis);
            let near = centre + domain.min()[axis].abs() <= MAX_PERIODS_AWAY * length;
            let narrow = 2.0 * half + settings.margin <= MAX_IMAGE_PERIODS * length;
            self.box_widths[axis].min >= 0.0
                && centre + half <= 0.5 * MAX_MAGNITUDE
                && (near || !domain.is_periodic(axis))
                && (narrow || !domain.is_tilted_on(axis))
        };
        self.all_finite && self.radii.min >= 0.0 && (0..3).all(axis_is_valid)
    }

    pub fn needs_wrapping(&self, domain: &Domain) -> bool {
        (0..3).any(|axis| {
            let Span { min, max } = self.centres[axis];
            domain.is_periodic(axis) && (min < domain.min()[axis] || max > domain.max()[axis])
        })
    }

    /// On each axis, the largest number that arises in moving a centre to one of its images. It bounds
    /// the rounding error of doing so.
    pub fn wrap_magnitudes(&self, domain: &Domain) -> [f64; 3] {
        let mut wrap_magnitudes = self.centres.map(Span::magnitude);
        for axis in (0..3).rev().filter(|&axis| domain.is_periodic(axis)) {
            let length = domain.length(axis);
            let edge = domain.edge(axis);
            wrap_magnitudes[axis] += domain.min()[axis].abs() + 2.0 * length;
            let periods = 2.0 * wrap_magnitudes[axis] / length + MAX_IMAGE_PERIODS;
            (0..axis).for_each(|along| wrap_magnitudes[along] += periods * edge[along].abs());
        }
        wrap_magnitudes
    }

    /// The bounds of the centres once they are wrapped into a periodic box, and z is zero in 2D.
    pub fn placed_centres(&self, domain: &Domain) -> [Span; 3] {
        let wraps = self.needs_wrapping(domain);
        let wrap_magnitudes = self.wrap_magnitudes(domain);
        from_fn(|axis| {
            let (min, max) = match axis {
                _ if axis >= domain.dim() => (0.0, 0.0),
                _ if !wraps || !domain.has_images_along(axis) => return self.centres[axis],
                _ if domain.is_periodic(axis) => (domain.min()[axis], domain.max()[axis]),
                _ => (-wrap_magnitudes[axis], wrap_magnitudes[axis]),
            };
            Span { min, max }
        })
    }
}

#[inline(always)]
fn measure<S: Simd>(simd: S, bodies: Bodies, range: Range<usize>) -> Bounds {
    let mut batch = Batch::new();
    // Three each for the centres, the box widths and the half-widths, and then one for the radii.
    let mut spans = [Lanes::new(simd); 10];
    // A NaN or an infinity anywhere survives in the sum, where `min` and `max` would drop it.
    let mut sum = f64x8::splat(simd, 0.0);
    for start in range.clone().step_by(BATCH_ROWS) {
        batch.load(bodies, start..range.end);
        let radii = batch.radius.as_chunks::<8>().0;
        for radius in radii {
            let radius = f64x8::load_array_ref(simd, radius);
            spans[9].include(radius);
            sum += radius;
        }
        for axis in 0..3 {
            let [mut centres, mut box_widths, mut half_widths] =
                [spans[axis], spans[3 + axis], spans[6 + axis]];
            let mins = batch.min[axis].as_chunks().0;
            let maxes = batch.max(axis).as_chunks().0;
            for ((min, max), radius) in mins.iter().zip(maxes).zip(radii) {
                let mut centre = f64x8::load_array_ref(simd, min);
                if !batch.only_spheres() {
                    let max = f64x8::load_array_ref(simd, max);
                    let core = (max - centre) * 0.5;
                    // Halving would hide a box that is inverted by the smallest subnormal.
                    box_widths.include(max - centre);
                    half_widths.include(core + f64x8::load_array_ref(simd, radius));
                    centre = (centre + max) * 0.5;
                }
                centres.include(centre);
                sum += centre;
            }
            [spans[axis], spans[3 + axis], spans[6 + axis]] = [centres, box_widths, half_widths];
        }
    }
    let spans = spans.map(Lanes::span);
    Bounds {
        centres: [spans[0], spans[1], spans[2]],
        box_widths: [spans[3], spans[4], spans[5]],
        radii: spans[9],
        half_widths: from_fn(|axis| spans[if batch.only_spheres() { 9 } else { 6 + axis }]),
        all_finite: sum.reduce_sum().is_finite(),
    }
}

#[derive(Clone, Copy)]
struct Lanes<S: Simd> {
    min: f64x8<S>,
    max: f64x8<S>,
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            min: f64x8::splat(simd, Span::EMPTY.min),
            max: f64x8::splat(simd, Span::EMPTY.max),
        }
    }

    #[inline(always)]
    fn include(&mut self, values: f64x8<S>) {
        self.min = smaller::<S, f64>(self.min, values);
        self.max = larger::<S, f64>(self.max, values);
    }

    fn span(self) -> Span {
        Span {
            min: self.min.reduce_min(),
            max: self.max.reduce_max(),
        }
    }
}
