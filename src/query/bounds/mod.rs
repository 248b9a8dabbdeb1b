//! Bounding volumes of a shape or a set of points. `ball` fits a sphere to points, and `oriented` a box.

mod ball;
mod oriented;
mod points;

use glam::{DMat3, DVec3};

use self::points::span;
use super::shapes::finite;
use super::{Ball, OrientedBox, Segment, Solid, Triangle};
use crate::{Aabb, Error, Result};

/// A shape, or a slice of points, that has bounding volumes. They contain it to within rounding.
///
/// Each method fails for a plane, for no points, or for a value that is not finite and within
/// ±1e60. The trait is sealed.
pub trait Bounded: sealed::Sealed {
    /// The smallest axis-aligned box.
    fn bounding_aabb(&self) -> Result<Aabb<f64>>;

    /// The smallest sphere.
    fn bounding_ball(&self) -> Result<Ball>;

    /// A tight oriented box. It is no larger than the axis-aligned one, and the corners of a box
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
        Ok(aabb_around(self.centre, DVec3::splat(self.radius)))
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
        Ok(aabb_around(self.centre, self.axes.abs() * self.half))
    }

    fn bounding_ball(&self) -> Result<Ball> {
        let centre = self.centre;
        let radius = self.half.length();
        Ok(Ball { centre, radius })
    }

    fn bounding_box(&self) -> Result<OrientedBox> {
        Ok(*self)
    }
}

/// Implements [`Bounded`] for a shape by deferring to a value with the same bounds.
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

pub(super) fn aabb_around(centre: DVec3, half: DVec3) -> Aabb<f64> {
    Aabb::new((centre - half).into(), (centre + half).into())
}

fn checked(points: &[[f64; 3]]) -> Result<Vec<DVec3>> {
    if points.is_empty() {
        let reason = "none were given, and bounds need at least one";
        return Err(Error::setting("points", reason));
    }
    points.iter().map(|&point| finite("point", point)).collect()
}
