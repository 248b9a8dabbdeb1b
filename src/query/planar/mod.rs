//! Overlap tests in 2D, in `f32`, `f64` or `i32`. None takes a square root.
//!
//! Shapes include their outlines, so touching counts. The exception is an integer [`Rect`], which
//! is half-open, so that adjacent tiles do not collide. Integer answers are exact over all of
//! `i32`. With floats, polygons are tested exactly, and the other shapes are computed in `f64`.

mod hull;
mod number;
mod polygon;

pub(super) use hull::convex_hull;
pub use number::Coordinate;
use number::{checked, clamp, dot, offset};
pub use polygon::{ConvexPolygon, overlap_polygon_polygon};

use crate::{Error, Result};

/// An axis-aligned rectangle. In integers it contains `x` but not `x + w`, and is empty if `w` or
/// `h` is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect<T> {
    corner: [T; 2],
    size: [T; 2],
}

impl<T: Coordinate> Rect<T> {
    /// From its lowest corner, width and height. In integers, `x + w` may be past `i32::MAX`.
    ///
    /// # Errors
    /// If `w` or `h` is negative, or a value is not finite and within ±1e60.
    pub fn new(x: T, y: T, w: T, h: T) -> Result<Self> {
        Ok(Self {
            corner: [checked("x", x)?, checked("y", y)?],
            size: [extent("width", w)?, extent("height", h)?],
        })
    }

    /// `[x, y]`.
    pub fn corner(&self) -> [T; 2] {
        self.corner
    }

    /// `[w, h]`.
    pub fn size(&self) -> [T; 2] {
        self.size
    }

    fn ends(&self, axis: usize) -> (T::Wide, T::Wide) {
        let low = self.corner[axis].widen();
        (low, low + self.size[axis].widen())
    }

    fn contains(&self, axis: usize, value: T::Wide) -> bool {
        let (low, high) = self.ends(axis);
        low <= value && (value < high || !T::IS_INTEGER && value == high)
    }

    fn is_empty(&self) -> bool {
        !overlap_point_rect(self.corner, self)
    }
}

/// A disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle<T> {
    centre: [T; 2],
    radius: T,
}

impl<T: Coordinate> Circle<T> {
    /// A radius of zero makes a point.
    ///
    /// # Errors
    /// If the radius is negative, or a value is not finite and within ±1e60.
    pub fn new([x, y]: [T; 2], radius: T) -> Result<Self> {
        Ok(Self {
            centre: [checked("x", x)?, checked("y", y)?],
            radius: extent("radius", radius)?,
        })
    }

    /// Its centre.
    pub fn centre(&self) -> [T; 2] {
        self.centre
    }

    /// Its radius.
    pub fn radius(&self) -> T {
        self.radius
    }
}

fn extent<T: Coordinate>(name: &'static str, value: T) -> Result<T> {
    if checked(name, value)?.into() < 0.0 {
        let reason = format!("is {value:?}, and must not be negative");
        return Err(Error::setting(name, reason));
    }
    Ok(value)
}

/// Whether a point is in a rectangle. A point that is not finite is in no shape.
pub fn overlap_point_rect<T: Coordinate>(point: [T; 2], rect: &Rect<T>) -> bool {
    (0..2).all(|axis| rect.contains(axis, point[axis].widen()))
}

/// Whether two rectangles share a point.
pub fn overlap_rect_rect<T: Coordinate>(first: &Rect<T>, second: &Rect<T>) -> bool {
    (0..2).all(|axis| {
        let a = first.corner[axis].widen();
        let b = second.corner[axis].widen();
        let start = if a < b { b } else { a };
        first.contains(axis, start) && second.contains(axis, start)
    })
}

/// Whether a point is in a circle.
pub fn overlap_point_circle<T: Coordinate>(point: [T; 2], circle: &Circle<T>) -> bool {
    let between = offset(point, circle.centre);
    let radius = circle.radius.widen();
    dot(between, between) <= radius * radius
}

/// Whether two circles share a point.
pub fn overlap_circle_circle<T: Coordinate>(first: &Circle<T>, second: &Circle<T>) -> bool {
    let between = offset(first.centre, second.centre);
    let reach = first.radius.widen() + second.radius.widen();
    dot(between, between) <= reach * reach
}

/// Whether a circle and a rectangle share a point. In integers, a circle that only touches one of
/// the rectangle's two open sides does not.
pub fn overlap_circle_rect<T: Coordinate>(circle: &Circle<T>, rect: &Rect<T>) -> bool {
    let centre = circle.centre.map(T::widen);
    let radius = circle.radius.widen();
    let nearest = [0, 1].map(|axis| clamp(centre[axis], rect.ends(axis)));
    let between = [0, 1].map(|axis| nearest[axis] - centre[axis]);
    match dot(between, between) {
        square if square == radius * radius => {
            (0..2).all(|axis| rect.contains(axis, nearest[axis]))
        }
        square => square < radius * radius && !rect.is_empty(),
    }
}
