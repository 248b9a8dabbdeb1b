//! The shapes that a search takes. All are closed sets.

use bytemuck::{Pod, Zeroable};

/// Larger coordinates and sizes are refused, so that no squared distance overflows.
pub(crate) const MAX_MAGNITUDE: f64 = 1e150;

/// A sphere, or a disk in a 2D domain. `T` is `f32` or `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sphere<T = f32> {
    /// The centre. A 2D domain ignores z.
    pub centre: [T; 3],
    /// Zero makes a point.
    pub radius: T,
}

impl<T> Sphere<T> {
    /// A sphere from its centre and radius.
    pub const fn new(centre: [T; 3], radius: T) -> Self {
        Self { centre, radius }
    }
}

/// An axis-aligned box, or a rectangle in a 2D domain. `T` is `f32` or `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Aabb<T = f32> {
    /// The lowest corner. A 2D domain ignores z.
    pub min: [T; 3],
    /// The highest corner.
    pub max: [T; 3],
}

impl<T> Aabb<T> {
    /// A box from its lowest and highest corners.
    pub const fn new(min: [T; 3], max: [T; 3]) -> Self {
        Self { min, max }
    }
}

// SAFETY: both are `repr(C)` with fields of one `Pod` type, so they have no padding.
unsafe impl<T: Zeroable> Zeroable for Sphere<T> {}
unsafe impl<T: Pod> Pod for Sphere<T> {}
unsafe impl<T: Zeroable> Zeroable for Aabb<T> {}
unsafe impl<T: Pod> Pod for Aabb<T> {}

/// A sphere or a box, for sets that hold both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape<T = f32> {
    /// A sphere.
    Sphere(Sphere<T>),
    /// An axis-aligned box.
    Aabb(Aabb<T>),
}

impl<T> From<Sphere<T>> for Shape<T> {
    fn from(sphere: Sphere<T>) -> Self {
        Self::Sphere(sphere)
    }
}

impl<T> From<Aabb<T>> for Shape<T> {
    fn from(aabb: Aabb<T>) -> Self {
        Self::Aabb(aabb)
    }
}

/// Any shape, as a box swollen by a radius: a sphere has `min == max`, and a box radius zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rounded {
    pub min: [f64; 3],
    pub max: [f64; 3],
    pub radius: f64,
    pub is_box: bool,
}

impl Rounded {
    #[inline(always)]
    pub fn centre(&self, axis: usize) -> f64 {
        0.5 * (self.min[axis] + self.max[axis])
    }

    /// Half the width of the bounding box.
    #[inline(always)]
    pub fn half_width(&self, axis: usize) -> f64 {
        0.5 * (self.max[axis] - self.min[axis]) + self.radius
    }
}

/// An element of a slice that can be searched.
pub(crate) trait Body: Copy + Send + Sync {
    /// The same shape, with no rounding.
    fn rounded(&self) -> Rounded;
}

impl<T: Copy + Into<f64> + Send + Sync> Body for Sphere<T> {
    #[inline(always)]
    fn rounded(&self) -> Rounded {
        let centre = widen(self.centre);
        Rounded {
            min: centre,
            max: centre,
            radius: self.radius.into(),
            is_box: false,
        }
    }
}

impl<T: Copy + Into<f64> + Send + Sync> Body for [T; 3] {
    #[inline(always)]
    fn rounded(&self) -> Rounded {
        Sphere::new(widen(*self), 0.0).rounded()
    }
}

impl<T: Copy + Into<f64> + Send + Sync> Body for Aabb<T> {
    #[inline(always)]
    fn rounded(&self) -> Rounded {
        Rounded {
            min: widen(self.min),
            max: widen(self.max),
            radius: 0.0,
            is_box: true,
        }
    }
}

impl<T: Copy + Into<f64> + Send + Sync> Body for Shape<T> {
    #[inline(always)]
    fn rounded(&self) -> Rounded {
        match self {
            Self::Sphere(sphere) => sphere.rounded(),
            Self::Aabb(aabb) => aabb.rounded(),
        }
    }
}

#[inline(always)]
fn widen<T: Into<f64>>([x, y, z]: [T; 3]) -> [f64; 3] {
    [x.into(), y.into(), z.into()]
}
