//! From bodies in the world to bounds in a structure: wrapped, moved near the origin, and in f32.

use std::array::from_fn;

use super::bounds::{Bounds, FAR, spread};
use crate::geometry::REACH_PAD;
use crate::geometry::Rounded;
use crate::{Aabb, Domain};

/// Shares of a value that cover all the rounding on the way in f64, and the one step to f32.
const SLACK: f64 = 16.0 * f64::EPSILON;
const NARROWING: f64 = f32::EPSILON as f64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Chart {
    pub domain: Domain,
    origin: [f64; 3],
    /// A power of two that brings the scene to about unit size.
    pub scale: f64,
    /// The half width of a usual body.
    usual: f64,
    is_periodic: bool,
    /// Images are this far from the origin, and round as such values do.
    span: f64,
}

/// A box in the world, less the origin. On periodic axes its centre is in the upright box.
#[derive(Clone, Copy)]
struct Place {
    low: [f64; 3],
    high: [f64; 3],
    /// Axes along which it has so many images that it is taken to be everywhere.
    is_wide: [bool; 3],
}

impl Chart {
    pub fn new(domain: Domain, count: usize, body: impl Fn(usize) -> Rounded) -> Self {
        let (mut size, mut usual) = (0.0_f64, 0.0_f64);
        let origin = from_fn(|axis| {
            let [low, middle, high] = spread(count, |index| body(index).centre(axis));
            let [_, half_width, _] = spread(count, |index| body(index).half_width(axis));
            let is_periodic = domain.is_periodic(axis);
            if axis < domain.dim() {
                usual = usual.max(half_width);
                size = size.max(if is_periodic {
                    domain.length(axis)
                } else {
                    high - low + half_width
                });
            }
            if is_periodic {
                domain.min()[axis]
            } else {
                middle
            }
        });
        let edges = (0..3)
            .filter(|&axis| domain.is_periodic(axis))
            .flat_map(|axis| domain.edge(axis));
        Self {
            domain,
            origin,
            scale: if size > 1e-140 {
                (-size.log2().round()).exp2()
            } else {
                1.0
            },
            usual,
            is_periodic: domain.any_periodic(),
            span: edges.map(f64::abs).sum::<f64>() * 4.0,
        }
    }

    /// Whether it is nearly as good as a fresh one, in where it is, in scale, and in its bodies' size.
    pub fn serves_for(&self, fresh: &Self) -> bool {
        const LEEWAY: f64 = 8.0;
        let is_alike = |a: f64, b: f64| a.max(b) <= LEEWAY * a.min(b);
        let drift = |axis: usize| (self.origin[axis] - fresh.origin[axis]).abs() * fresh.scale;
        is_alike(self.scale, fresh.scale)
            && is_alike(self.usual, fresh.usual)
            && (0..self.domain.dim()).all(|axis| drift(axis) <= LEEWAY)
    }

    #[inline(always)]
    fn place(&self, body: &Rounded, margin: f64) -> Place {
        let reach = body.radius + margin;
        let pad = |axis: usize| {
            let size = body.min[axis].abs() + body.max[axis].abs() + self.origin[axis].abs();
            reach + (size + reach + self.span) * SLACK + REACH_PAD
        };
        let place = Place {
            low: from_fn(|axis| body.min[axis] - self.origin[axis] - pad(axis)),
            high: from_fn(|axis| body.max[axis] - self.origin[axis] + pad(axis)),
            is_wide: [false; 3],
        };
        if self.is_periodic {
            self.wrapped(place)
        } else {
            place
        }
    }

    fn wrapped(&self, mut place: Place) -> Place {
        // A tilted edge also shifts the lower axes, so z goes first.
        for axis in (0..3).rev() {
            let (length, edge) = (self.domain.length(axis), self.domain.edge(axis));
            if !self.domain.is_periodic(axis) {
                if place.is_wide[axis] {
                    (place.low[axis], place.high[axis]) = (f64::NEG_INFINITY, f64::INFINITY);
                }
            } else if place.is_wide[axis] || place.high[axis] - place.low[axis] > 0.5 * length {
                (place.low[axis], place.high[axis]) = (0.0, length);
                (0..=axis).for_each(|along| place.is_wide[along] |= edge[along] != 0.0);
            } else {
                let periods = (place.low[axis].midpoint(place.high[axis]) / length).floor();
                place = place.shifted(edge, -periods);
            }
        }
        place
    }

    #[inline(always)]
    fn narrowed(&self, place: &Place) -> Bounds {
        let end = |value: f64, outward: f64| {
            let value = (value * self.scale).clamp(-f64::from(FAR), f64::from(FAR));
            (value + outward * (value.abs() * NARROWING + 1e-36)) as f32
        };
        let mut bounds = Bounds {
            min: place.low.map(|low| end(low, -1.0)),
            max: place.high.map(|high| end(high, 1.0)),
        };
        if self.domain.dim() == 2 {
            (bounds.min[2], bounds.max[2]) = (0.0, 0.0);
        }
        bounds
    }

    /// What a structure keeps for a body.
    #[inline(always)]
    pub fn bounds(&self, body: &Rounded) -> Bounds {
        self.narrowed(&self.place(body, 0.0))
    }

    /// How far these bounds stick out of the periodic box on each axis, or further.
    pub fn overhang(&self, bounds: &Bounds) -> [f64; 3] {
        from_fn(|axis| {
            let [low, high] =
                [bounds.min[axis], bounds.max[axis]].map(|end| f64::from(end) / self.scale);
            if self.domain.is_periodic(axis) {
                // No body sticks out a whole period, though rounding may say so of a very short one.
                let length = self.domain.length(axis);
                (-low).max(high - length).max(0.0).min(length)
            } else {
                0.0
            }
        })
    }

    /// The bounds of every image of `probe` that may be within `margin` of a body.
    #[inline(always)]
    pub fn for_each_image(
        &self,
        probe: &Rounded,
        margin: f64,
        overhang: &[f64; 3],
        mut visit: impl FnMut(&Bounds),
    ) {
        let place = self.place(probe, margin);
        match self.is_periodic {
            false => visit(&self.narrowed(&place)),
            true => self.images(3, place, overhang, &mut visit),
        }
    }

    fn images(
        &self,
        axes: usize,
        place: Place,
        overhang: &[f64; 3],
        visit: &mut dyn FnMut(&Bounds),
    ) {
        let Some(axis) =
            (0..axes).rfind(|&axis| self.domain.is_periodic(axis) && !place.is_wide[axis])
        else {
            return visit(&self.narrowed(&place));
        };
        let (length, reach) = (self.domain.length(axis), overhang[axis] + self.span * SLACK);
        let first = ((-reach - place.high[axis]) / length).ceil() as i64;
        let last = ((length + reach - place.low[axis]) / length).floor() as i64;
        for periods in first..=last {
            self.images(
                axis,
                place.shifted(self.domain.edge(axis), periods as f64),
                overhang,
                visit,
            );
        }
    }

    /// Where bounds are in the world.
    pub fn in_world(&self, bounds: &Bounds) -> Aabb<f64> {
        let corner = |ends: [f32; 3]| {
            from_fn(|axis| match axis < self.domain.dim() {
                true => f64::from(ends[axis]) / self.scale + self.origin[axis],
                false => 0.0,
            })
        };
        Aabb::new(corner(bounds.min), corner(bounds.max))
    }
}

impl Place {
    fn shifted(mut self, edge: [f64; 3], periods: f64) -> Self {
        for axis in (0..3).filter(|&axis| !self.is_wide[axis]) {
            let shift = edge[axis] * periods;
            let slack = shift.abs() * SLACK;
            (self.low[axis], self.high[axis]) = (
                self.low[axis] + shift - slack,
                self.high[axis] + shift + slack,
            );
        }
        self
    }
}
