//! The kinds of body that are timed. Each keeps its own type, as it would in a user's program.

use cellide::index::Real;
use cellide::{Aabb, Bodies, Shape, Sphere};

pub trait Body: Copy + Into<Shape<Self::Real>> + Sync {
    type Real: Real;

    fn set(bodies: &[Self]) -> Bodies<'_>;

    /// Moved along each axis by a share of its own width.
    fn moved(self, shares: [f32; 3]) -> Self;
}

macro_rules! bodies_of {
    ($($real:ty),*) => {$(
        impl Body for Sphere<$real> {
            type Real = $real;

            fn set(bodies: &[Self]) -> Bodies<'_> {
                bodies.into()
            }

            fn moved(self, shares: [f32; 3]) -> Self {
                let step = |axis: usize| 2.0 * self.radius * <$real>::from(shares[axis]);
                Self::new([0, 1, 2].map(|axis| self.centre[axis] + step(axis)), self.radius)
            }
        }

        impl Body for Aabb<$real> {
            type Real = $real;

            fn set(bodies: &[Self]) -> Bodies<'_> {
                bodies.into()
            }

            fn moved(self, shares: [f32; 3]) -> Self {
                let step = |axis: usize| (self.max[axis] - self.min[axis]) * <$real>::from(shares[axis]);
                let corner = |at: [$real; 3]| [0, 1, 2].map(|axis| at[axis] + step(axis));
                Self::new(corner(self.min), corner(self.max))
            }
        }
    )*};
}
bodies_of!(f32, f64);
