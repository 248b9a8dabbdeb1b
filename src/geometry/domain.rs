//! The space that bodies live in: 2D or 3D, and open, walled or periodic on each axis.

use super::shape::MAX_MAGNITUDE;
use crate::{Error, Result};

/// How many periods to either side the images of a tilted box are searched.
pub(crate) const MAX_IMAGE_PERIODS: f64 = 64.0;

/// The largest tilt, in lengths of the axis that it shifts along.
const MAX_TILT: f64 = 64.0;

/// What happens at the two ends of an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Boundary {
    /// Nothing: the axis goes on for ever.
    Open,
    /// Simulated bodies bounce. Pair finding treats the axis as open.
    Wall,
    /// The box repeats, and bodies pair if any of their images touch.
    Periodic,
}

/// A box in 2D or 3D, with a [`Boundary`] on each axis. The default is open 3D space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    dim: usize,
    min: [f64; 3],
    max: [f64; 3],
    boundaries: [Boundary; 3],
    tilt: [f64; 3],
}

impl Default for Domain {
    fn default() -> Self {
        Self::OPEN
    }
}

impl Domain {
    /// All of 3D space.
    pub const OPEN: Self = Self {
        dim: 3,
        min: [0.0; 3],
        max: [0.0; 3],
        boundaries: [Boundary::Open; 3],
        tilt: [0.0; 3],
    };

    /// The whole plane. Bodies' z is ignored.
    pub const OPEN_2D: Self = Self {
        dim: 2,
        ..Self::OPEN
    };

    /// A box from two corners and a boundary per axis. Arrays of two make it 2D.
    ///
    /// # Errors
    /// If `D` is not 2 or 3, a corner is not finite, or a walled or periodic axis has no length.
    pub fn new<const D: usize>(
        min: [f64; D],
        max: [f64; D],
        boundaries: [Boundary; D],
    ) -> Result<Self> {
        if D != 2 && D != 3 {
            let reason = format!("has {D} axes, and must have 2 or 3");
            return Err(Error::setting("domain", reason));
        }
        let mut domain = Self::OPEN;
        domain.dim = D;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate().take(D) {
            let low = min[axis];
            let high = max[axis];
            let in_range = low.abs() <= MAX_MAGNITUDE && high.abs() <= MAX_MAGNITUDE;
            let needs_length = boundaries[axis] != Boundary::Open;
            let least = if needs_length { 1e-140 } else { 0.0 };
            if !in_range || high - low < least {
                let reason = format!(
                    "{name} runs from {low:?} to {high:?}; the ends must be within ±1e150, and \
                     the upper above the lower"
                );
                return Err(Error::setting("domain", reason));
            }
            (domain.min[axis], domain.max[axis]) = (low, high);
            domain.boundaries[axis] = boundaries[axis];
        }
        Ok(domain)
    }

    /// Tilts the box as LAMMPS does, by the lengths `[xy, xz, yz]`. Its edges become
    /// `(lx, 0, 0)`, `(xy, ly, 0)` and `(xz, yz, lz)`. A 2D domain ignores `xz` and `yz`.
    ///
    /// # Errors
    /// If a tilt is over 64 lengths of the axis that it shifts along.
    pub fn with_tilt(mut self, tilt: [f64; 3]) -> Result<Self> {
        let used = if self.dim == 2 { 1 } else { 3 };
        let shifts = [("xy", 0), ("xz", 0), ("yz", 1)];
        for (index, (name, along)) in shifts.into_iter().enumerate().take(used) {
            let value = tilt[index];
            let limit = MAX_TILT * self.length(along);
            if !(-limit..=limit).contains(&value) {
                let reason = format!("{name} is {value:?}, and must be within ±{limit:?}");
                return Err(Error::setting("tilt", reason));
            }
            self.tilt[index] = value;
        }
        Ok(self)
    }

    /// 2 or 3.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The lowest corner; z is zero in 2D.
    pub fn min(&self) -> [f64; 3] {
        self.min
    }

    /// The highest corner, before any tilt; z is zero in 2D.
    pub fn max(&self) -> [f64; 3] {
        self.max
    }

    /// Each axis's boundary; z is open in 2D.
    pub fn boundaries(&self) -> [Boundary; 3] {
        self.boundaries
    }

    /// The tilts `[xy, xz, yz]`.
    pub fn tilt(&self) -> [f64; 3] {
        self.tilt
    }

    /// The shortest vector from `from` to any image of `to`; z is zero in 2D.
    pub fn separation(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        let mut direct = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
        if self.dim == 2 {
            direct[2] = 0.0;
        }
        let squared = |v: [f64; 3]| v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
        let mut best = [f64::INFINITY; 3];
        let mut reach = 0.0;
        // The first image bounds how far away a nearer one can be.
        for _ in 0..1 + usize::from(self.is_tilted()) {
            self.any_image(direct, [reach; 3], |shift| {
                let image = [0, 1, 2].map(|axis| direct[axis] - shift[axis]);
                if squared(image) < squared(best) || best[0].is_infinite() {
                    best = image;
                }
                false
            });
            reach = squared(best).sqrt();
        }
        best
    }

    #[inline(always)]
    pub(crate) fn length(&self, axis: usize) -> f64 {
        self.max[axis] - self.min[axis]
    }

    #[inline(always)]
    pub(crate) fn is_periodic(&self, axis: usize) -> bool {
        self.boundaries[axis] == Boundary::Periodic
    }

    #[inline(always)]
    pub(crate) fn any_periodic(&self) -> bool {
        self.is_periodic(0) | self.is_periodic(1) | self.is_periodic(2)
    }

    /// The step from one image to the next along `axis`.
    #[inline(always)]
    pub(crate) fn edge(&self, axis: usize) -> [f64; 3] {
        let [xy, xz, yz] = self.tilt;
        match axis {
            0 => [self.length(0), 0.0, 0.0],
            1 => [xy, self.length(1), 0.0],
            _ => [xz, yz, self.length(2)],
        }
    }

    /// Whether crossing `axis` also shifts a body along another.
    #[inline(always)]
    pub(crate) fn is_tilted_on(&self, axis: usize) -> bool {
        self.is_periodic(axis) && self.edge(axis)[..axis].iter().any(|&shift| shift != 0.0)
    }

    /// Whether any two images differ along `axis`.
    pub(crate) fn has_images_along(&self, axis: usize) -> bool {
        (axis..3).any(|across| self.is_periodic(across) && self.edge(across)[axis] != 0.0)
    }

    pub(crate) fn is_tilted(&self) -> bool {
        self.is_tilted_on(1) || self.is_tilted_on(2)
    }

    /// Offers `accept` every lattice vector that may be the best one within `reach` of `offset`,
    /// nearest first, until it takes one. With no tilt that is the single `L * round(d / L)`.
    #[inline]
    pub(crate) fn any_image(
        &self,
        offset: [f64; 3],
        reach: [f64; 3],
        mut accept: impl FnMut([f64; 3]) -> bool,
    ) -> bool {
        let steps = |axis: usize, shift: [f64; 3]| {
            let length = self.length(axis);
            let edge = self.edge(axis);
            let mut nearest = 0.0;
            let mut spread = 0;
            if self.is_periodic(axis) {
                nearest = ((offset[axis] - shift[axis]) / length).round();
            }
            if self.is_tilted_on(axis) {
                spread = (reach[axis] / length + 0.501).min(MAX_IMAGE_PERIODS + 1.0) as i32;
            }
            (0..=2 * spread).map(move |turn| {
                let away = if turn % 2 == 0 { -turn } else { turn + 1 } / 2;
                let periods = nearest + f64::from(away);
                [0, 1, 2].map(|along| shift[along] + edge[along] * periods)
            })
        };
        steps(2, [0.0; 3]).any(|z| steps(1, z).any(|y| steps(0, y).any(&mut accept)))
    }
}
