//! From the world in f64 to the view space of `shaders/render/lens.wgsl`.

use glam::{DMat3, DVec3};

use super::layout::Lens;

/// The eye's distance from the target, in half heights of the picture. It gives a field of view of
/// about 25 degrees.
const DISTANCE: f64 = 4.5;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: DVec3::INFINITY,
        high: DVec3::NEG_INFINITY,
    };

    /// The box grown to contain another, given by its centre and half extents.
    pub fn with(self, point: DVec3, reach: DVec3) -> Self {
        Self {
            low: self.low.min(point - reach),
            high: self.high.max(point + reach),
        }
    }

    pub fn middle(&self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    pub fn diagonal(&self) -> f64 {
        self.low.distance(self.high)
    }

    pub fn edges(&self, dim: usize) -> impl Iterator<Item = [DVec3; 2]> {
        edges(dim).map(|ends| ends.map(|code| self.corner(code)))
    }

    /// The `t` at which the line `from + t * along` is halfway through the box, or `None` if it
    /// misses.
    pub fn halfway(&self, from: DVec3, along: DVec3) -> Option<f64> {
        let [low, high] = [self.low, self.high].map(|side| (side - from) / along);
        let enters = low.min(high).max_element();
        let leaves = low.max(high).min_element();
        (enters <= leaves).then(|| enters.midpoint(leaves))
    }

    fn corner(&self, code: usize) -> DVec3 {
        DVec3::select(
            [1, 2, 4].map(|bit| code & bit != 0).into(),
            self.high,
            self.low,
        )
    }

    fn corners(&self) -> impl Iterator<Item = DVec3> {
        (0..8).map(|code| self.corner(code))
    }
}

/// The edges of a box, as pairs of corner numbers. Bit k of a number is set for the upper end of
/// axis k.
pub fn edges(dim: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..1 << dim).flat_map(move |code| {
        let free = (0..dim).filter(move |axis| code >> axis & 1 == 0);
        free.map(move |axis| [code, code | 1 << axis])
    })
}

/// A camera that circles a target, with z up. In 2D it looks straight down, with y up.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub is_flat: bool,
    pub target: DVec3,
    /// In degrees. At 0 and 0 the eye looks along y.
    pub azimuth: f64,
    pub elevation: f64,
    pub zoom: f64,
    /// Half the width and height that must be in the picture at a zoom of 1.
    pub extent: [f64; 2],
}

impl Camera {
    /// Aims at the middle of the bounds, and zooms so that they just fit.
    pub fn frame(&mut self, bounds: &Bounds) {
        self.target = bounds.middle();
        self.zoom = 1.0;
        let axes = self.axes().transpose();
        let perspective = self.perspective();
        let seen = || {
            bounds
                .corners()
                .map(|corner| axes * (corner - bounds.middle()))
        };
        self.extent = [0, 1].map(|axis| {
            let needs = seen().map(|at| 1.08 * at[axis].abs() + at.z * perspective);
            needs.fold(0.0, f64::max)
        });
    }

    /// Orbits by a drag in pixels. A drag of the picture's height is half a turn.
    pub fn orbit(&mut self, [right, down]: [f64; 2], [_, height]: [u32; 2]) {
        if (right + down).is_finite() {
            let degrees = 180.0 / f64::from(height);
            self.azimuth = (self.azimuth - right * degrees) % 360.0;
            self.elevation = (self.elevation + down * degrees).clamp(-90.0, 90.0);
        }
    }

    pub fn pan(&mut self, [right, down]: [f64; 2], size: [u32; 2]) {
        let space = self.space(size);
        let shift = space.axes * DVec3::new(-right, down, 0.0) * space.pixel * space.unit;
        if shift.is_finite() {
            self.target += shift;
        }
    }

    fn perspective(&self) -> f64 {
        if self.is_flat { 0.0 } else { 1.0 / DISTANCE }
    }

    /// The camera's axes in the world: right, up, and towards the eye.
    fn axes(&self) -> DMat3 {
        if self.is_flat {
            return DMat3::IDENTITY;
        }
        let tilt = DMat3::from_rotation_x((90.0 - self.elevation).to_radians());
        DMat3::from_rotation_z(self.azimuth.to_radians()) * tilt
    }

    pub fn space(&self, [width, height]: [u32; 2]) -> Space {
        let inverse_aspect = f64::from(height) / f64::from(width);
        Space {
            origin: self.target,
            axes: self.axes(),
            unit: self.extent[1].max(self.extent[0] * inverse_aspect) / self.zoom,
            perspective: self.perspective(),
            inverse_aspect,
            pixel: 2.0 / f64::from(height),
        }
    }
}

/// The transform from the world to view space, for a picture of one size.
#[derive(Clone, Copy)]
pub struct Space {
    pub origin: DVec3,
    pub axes: DMat3,
    /// The length in the world of half the picture's height.
    pub unit: f64,
    pub perspective: f64,
    /// The picture's height over its width.
    pub inverse_aspect: f64,
    /// The size of a pixel in view space.
    pub pixel: f64,
}

impl Space {
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.direction(point - self.origin) / self.unit
    }

    pub fn direction(&self, direction: DVec3) -> DVec3 {
        self.axes.transpose() * direction
    }

    /// The direction from a point in view space to the eye. It is not normalised: its z is the
    /// factor by which perspective shrinks things at that point.
    pub fn towards_eye(&self, point: DVec3) -> DVec3 {
        DVec3::Z - point * self.perspective
    }

    pub fn lens(&self, bounds: &Bounds, samples: u32) -> Lens {
        Lens {
            inverse_aspect: self.inverse_aspect as f32,
            perspective: self.perspective as f32,
            pixel: self.pixel as f32 / samples as f32,
            depth_fade_rate: (2.5 * self.perspective * self.unit / bounds.diagonal()) as f32,
        }
    }
}
