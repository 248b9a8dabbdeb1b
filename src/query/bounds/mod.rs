//! Simple volumes that hold a shape or a set of points.

mod ball;
mod oriented;

use glam::{DMat3, DVec3};

use super::shapes::finite;
use super::{Ball, OrientedBox, Segment, Solid, Triangle};
use crate::{Aabb, Error, Result};

/// A shape, or a slice of points, that has bounding volumes. They hold it to within rounding.
///
/// Each method fails for a plane, for no points, or for a value that is not finite and within
/// ±1e60. It is sealed.
pub trait Bounded: sealed::Sealed {
    /// The smallest axis-aligned box.
    fn bounding_aabb(&self) -> Result<Aabb<f64>>;

    /// The smallest sphere.
    fn bounding_ball(&self) -> Result<Ball>;

    /// A close box at any angle. It is no larger than the axis-aligned one, and the corners of a box
    /// give that box back. For other points it may not be the smallest.
    fn bounding_box(&self) -> Result<OrientedBox>;
}

mod sealed {
    use crate::query::{Ball, OrientedBox, Segment, Solid, Triangle};

    pub trait Sealed {}
    impl Sealed for [[f64; 3]] {}
    impl Sealed for Ball {}
    impl Sealed for OrientedBox {}
    impl Sealed for Segment {}
    impl Sealed for Solid {}
    impl Sealed for Triangle {}
}

impl Bounded for [[f64; 3]] {
    fn bounding_aabb(&self) -> Result<Aabb<f64>> {
        let (min, max) = span(checked(self)?.into_iter());
        Ok(Aabb::new(min.into(), max.into()))
    }

    fn bounding_ball(&self) -> Result<Ball> {
        Ok(ball::around(&checked(self)?))
    }

    fn bounding_box(&self) -> Result<OrientedBox> {
        Ok(oriented::around(&checked(self)?))
    }
}

impl Bounded for Ball {
    fn bounding_aabb(&self) -> Result<Aabb<f64>> {
        Ok(about(self.centre, DVec3::splat(self.radius)))
    }

    fn bounding_ball(&self) -> Result<Ball> {
        Ok(*self)
    }

    fn bounding_box(&self) -> Result<OrientedBox> {
        Ok(OrientedBox {
            centre: self.centre,
            half: DVec3::splat(self.radius),
            axes: DMat3::IDENTITY,
        })
    }
}

impl Bounded for OrientedBox {
    fn bounding_aabb(&self) -> Result<Aabb<f64>> {
        Ok(about(self.centre, self.axes.abs() * self.half))
    }

    fn bounding_ball(&self) -> Result<Ball> {
        let (centre, radius) = (self.centre, self.half.length());
        Ok(Ball { centre, radius })
    }

    fn bounding_box(&self) -> Result<OrientedBox> {
        Ok(*self)
    }
}

/// Bounds a shape by something else that covers the same space.
macro_rules! bounded_as {
    ($shape:ty, $name:ident => $same:expr) => {
        impl Bounded for $shape {
            fn bounding_aabb(&self) -> Result<Aabb<f64>> {
                let $name = self;
                $same.bounding_aabb()
            }

            fn bounding_ball(&self) -> Result<Ball> {
                let $name = self;
                $same.bounding_ball()
            }

            fn bounding_box(&self) -> Result<OrientedBox> {
                let $name = self;
                $same.bounding_box()
            }
        }
    };
}

bounded_as!(Segment, segment => segment.ends());
bounded_as!(Triangle, triangle => triangle.corners());
bounded_as!(Solid, solid => finite_part(solid)?);

fn finite_part(solid: &Solid) -> Result<&dyn Bounded> {
    match solid {
        Solid::Ball(ball) => Ok(ball),
        Solid::Box(solid) => Ok(solid),
        Solid::Plane(_) => Err(Error::setting("shape", "is a plane, which has no bounds")),
    }
}

pub(super) fn about(centre: DVec3, half: DVec3) -> Aabb<f64> {
    Aabb::new((centre - half).into(), (centre + half).into())
}

fn checked(points: &[[f64; 3]]) -> Result<Vec<DVec3>> {
    if points.is_empty() {
        let reason = "none were given, and bounds need at least one";
        return Err(Error::setting("points", reason));
    }
    points.iter().map(|&point| finite("point", point)).collect()
}

fn span(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    points.fold(empty, |(min, max), point| (min.min(point), max.max(point)))
}

/// The point with the highest score, of at least one.
fn highest(points: &[DVec3], score: impl Fn(DVec3) -> f64) -> DVec3 {
    let scored = points.iter().map(|&point| (score(point), point));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(DVec3::ZERO, |(_, point)| point)
}
