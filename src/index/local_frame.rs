//! Converts bodies in world coordinates to the f32 bounds that a structure stores.
//!
//! A body is wrapped into the periodic box, moved so that the scene is near the origin, scaled to
//! about unit size, and rounded outwards. So f32 serves for a scene of any position and size.

use std::array::from_fn;

use super::bounds::{Bounds, MAX_COORDINATE, percentiles};
use crate::geometry::REACH_PAD;
use crate::geometry::Rounded;
use crate::{Aabb, Domain};

/// The relative padding that covers all rounding in the f64 arithmetic here.
const F64_SLACK: f64 = 16.0 * f64::EPSILON;
/// The relative padding that covers the final rounding to f32.
const F32_SLACK: f64 = f32::EPSILON as f64;

/// The origin and scale of a structure's coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct LocalFrame {
    pub domain: Domain,
    origin: [f64; 3],
    /// A power of two that brings the scene to about unit size.
    pub scale: f64,
    /// The median half width of the bodies, on the axis where it is largest.
    median_half_width: f64,
    is_periodic: bool,
    /// A bound on how far from the origin a periodic image can be, which sets its rounding error.
    span: f64,
}

/// A box in f64, relative to the origin but not yet scaled. On periodic axes its centre is wrapped
/// into the periodic box, taken without its tilt.
#[derive(Clone, Copy)]
struct LocalBox {
    low: [f64; 3],
    high: [f64; 3],
    /// The axes on which the box is over half a period wide. It is taken to fill such an axis,
    /// which saves listing its images.
    is_wide: [bool; 3],
}

impl LocalFrame {
    pub fn new(domain: Domain, count: usize, body: impl Fn(usize) -> Rounded) -> Self {
        let mut size = 0.0_f64;
        let mut median_half_width = 0.0_f64;
        let origin = from_fn(|axis| {
            let [low, middle, high] = percentiles(count, |index| body(index).centre(axis));
            let [_, half_width, _] = percentiles(count, |index| body(index).half_width(axis));
            let is_periodic = domain.is_periodic(axis);
            if axis < domain.dim() {
                median_half_width = median_half_width.max(half_width);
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
            median_half_width,
            is_periodic: domain.any_periodic(),
            span: edges.map(f64::abs).sum::<f64>() * 4.0,
        }
    }

    /// Whether this frame is close enough to `fresh`, in origin, scale and body size, that a
    /// rebuild would gain little.
    pub fn is_close_to(&self, fresh: &Self) -> bool {
        const TOLERANCE: f64 = 8.0;
        let is_alike = |a: f64, b: f64| a.max(b) <= TOLERANCE * a.min(b);
        let drift = |axis: usize| (self.origin[axis] - fresh.origin[axis]).abs() * fresh.scale;
        is_alike(self.scale, fresh.scale)
            && is_alike(self.median_half_width, fresh.median_half_width)
            && (0..self.domain.dim()).all(|axis| drift(axis) <= TOLERANCE)
    }

    #[inline(always)]
    fn local_box(&self, body: &Rounded, margin: f64) -> LocalBox {
        let reach = body.radius + margin;
        let pad = |axis: usize| {
            let size = body.min[axis].abs() + body.max[axis].abs() + self.origin[axis].abs();
            reach + (size + reach + self.span) * F64_SLACK + REACH_PAD
        };
        let local = LocalBox {
            low: from_fn(|axis| body.min[axis] - self.origin[axis] - pad(axis)),
            high: from_fn(|axis| body.max[axis] - self.origin[axis] + pad(axis)),
            is_wide: [false; 3],
        };
        if self.is_periodic {
            self.wrapped(local)
        } else {
            local
        }
    }

    fn wrapped(&self, mut local: LocalBox) -> LocalBox {
        // A tilted edge also shifts the lower axes, so z goes first.
        for axis in (0..3).rev() {
            let length = self.domain.length(axis);
            let edge = self.domain.edge(axis);
            if !self.domain.is_periodic(axis) {
                if local.is_wide[axis] {
                    local.low[axis] = f64::NEG_INFINITY;
                    local.high[axis] = f64::INFINITY;
                }
            } else if local.is_wide[axis] || local.high[axis] - local.low[axis] > 0.5 * length {
                local.low[axis] = 0.0;
                local.high[axis] = length;
                (0..=axis).for_each(|along| local.is_wide[along] |= edge[along] != 0.0);
            } else {
                let periods = (local.low[axis].midpoint(local.high[axis]) / length).floor();
                local = local.shifted(edge, -periods);
            }
        }
        local
    }

    /// Scales a box, and rounds it outwards to f32.
    #[inline(always)]
    fn round_outwards(&self, local: &LocalBox) -> Bounds {
        let end = |value: f64, outward: f64| {
            let value =
                (value * self.scale).clamp(-f64::from(MAX_COORDINATE), f64::from(MAX_COORDINATE));
            (value + outward * (value.abs() * F32_SLACK + 1e-36)) as f32
        };
        let mut bounds = Bounds {
            min: local.low.map(|low| end(low, -1.0)),
            max: local.high.map(|high| end(high, 1.0)),
        };
        if self.domain.dim() == 2 {
            bounds.min[2] = 0.0;
            bounds.max[2] = 0.0;
        }
        bounds
    }

    /// The bounds that a structure stores for a body.
    #[inline(always)]
    pub fn bounds(&self, body: &Rounded) -> Bounds {
        self.round_outwards(&self.local_box(body, 0.0))
    }

    /// A body's bounding box in world coordinates, padded so that the boxes of two bodies that touch
    /// also touch, despite rounding.
    #[inline(always)]
    pub fn padded_box(&self, body: &Rounded) -> Aabb<f64> {
        let pad = |axis: usize| {
            let size = body.min[axis].abs() + body.max[axis].abs() + body.radius;
            body.radius + (size + self.span) * F64_SLACK + REACH_PAD
        };
        let mut padded = Aabb::new(
            from_fn(|axis| body.min[axis] - pad(axis)),
            from_fn(|axis| body.max[axis] + pad(axis)),
        );
        if self.domain.dim() == 2 {
            (padded.min[2], padded.max[2]) = (0.0, 0.0);
        }
        padded
    }

    /// An upper bound on how far these bounds stick out of the periodic box, on each axis.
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

    /// Visits the bounds of every periodic image of `probe` that may be within `margin` of a body.
    #[inline(always)]
    pub fn for_each_image(
        &self,
        probe: &Rounded,
        margin: f64,
        overhang: &[f64; 3],
        mut visit: impl FnMut(&Bounds),
    ) {
        let local = self.local_box(probe, margin);
        match self.is_periodic {
            false => visit(&self.round_outwards(&local)),
            true => self.images(3, local, overhang, &mut visit),
        }
    }

    /// Whether [`for_each_image`](Self::for_each_image) may visit more than the probe itself.
    pub fn reaches_images(&self, probe: &Rounded, margin: f64, overhang: &[f64; 3]) -> bool {
        if !self.is_periodic {
            return false;
        }
        let local = self.local_box(probe, margin);
        (0..3)
            .filter(|&axis| self.domain.is_periodic(axis))
            .any(|axis| {
                let reach = overhang[axis] + self.span * F64_SLACK;
                local.low[axis] <= reach || local.high[axis] >= self.domain.length(axis) - reach
            })
    }

    /// Visits the images of `local` along the first `axes` axes, recursing from z down to x.
    fn images(
        &self,
        axes: usize,
        local: LocalBox,
        overhang: &[f64; 3],
        visit: &mut dyn FnMut(&Bounds),
    ) {
        let Some(axis) =
            (0..axes).rfind(|&axis| self.domain.is_periodic(axis) && !local.is_wide[axis])
        else {
            return visit(&self.round_outwards(&local));
        };
        let length = self.domain.length(axis);
        let reach = overhang[axis] + self.span * F64_SLACK;
        let first = ((-reach - local.high[axis]) / length).ceil() as i64;
        let last = ((length + reach - local.low[axis]) / length).floor() as i64;
        for periods in first..=last {
            self.images(
                axis,
                local.shifted(self.domain.edge(axis), periods as f64),
                overhang,
                visit,
            );
        }
    }

    /// Converts a distance to the frame's units, rounding up. A negative one stays negative.
    #[inline(always)]
    pub fn local_distance(&self, distance: f64) -> f32 {
        if distance < 0.0 {
            return -1.0;
        }
        ((distance * self.scale) as f32 * (1.0 + 4.0 * f32::EPSILON) + 1e-18).min(f32::MAX)
    }

    /// Converts bounds back to world coordinates.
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

impl LocalBox {
    fn shifted(mut self, edge: [f64; 3], periods: f64) -> Self {
        for axis in (0..3).filter(|&axis| !self.is_wide[axis]) {
            let shift = edge[axis] * periods;
            let slack = shift.abs() * F64_SLACK;
            self.low[axis] = self.low[axis] + shift - slack;
            self.high[axis] = self.high[axis] + shift + slack;
        }
        self
    }
}
