//! A borrowed set of bodies, of any shape and precision.

use super::shape::{Aabb, Body, Rounded, Shape, Sphere};

/// Collision groups. Two bodies pair only if each one's `groups` shares a bit with the other's
/// `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Filter {
    /// The groups that the body belongs to.
    pub groups: u32,
    /// The groups that it may pair with.
    pub mask: u32,
}

impl Filter {
    /// In every group, and pairs with every group. Bodies with no filter behave like this.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);

    /// A filter from its two bit sets.
    pub const fn new(groups: u32, mask: u32) -> Self {
        Self { groups, mask }
    }

    #[inline(always)]
    pub(crate) fn allows(self, other: Self) -> bool {
        (self.groups & other.mask != 0) & (other.groups & self.mask != 0)
    }
}

/// The input of a search. It converts from a slice, array or `Vec` of [`Sphere`], [`Aabb`],
/// [`Shape`] or points `[T; 3]`, in `f32` or `f64`, or from a [`StaticSet`](crate::StaticSet), so it is only named to
/// add filters.
#[derive(Clone, Copy, Debug)]
pub struct Bodies<'a> {
    pub(crate) slice: Slice<'a>,
    pub(crate) filters: Option<&'a [Filter]>,
    /// Two sets with the same identity hold the same bodies and filters.
    pub(crate) identity: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slice<'a> {
    Points32(&'a [[f32; 3]]),
    Points64(&'a [[f64; 3]]),
    Spheres32(&'a [Sphere<f32>]),
    Spheres64(&'a [Sphere<f64>]),
    Boxes32(&'a [Aabb<f32>]),
    Boxes64(&'a [Aabb<f64>]),
    Mixed32(&'a [Shape<f32>]),
    Mixed64(&'a [Shape<f64>]),
}

/// Evaluates `$body` with `$name` bound to the typed slice, so that a loop is compiled per type.
macro_rules! with_slice {
    ($slice:expr, $name:ident => $body:expr) => {
        match $slice {
            $crate::geometry::Slice::Points32($name) => $body,
            $crate::geometry::Slice::Points64($name) => $body,
            $crate::geometry::Slice::Spheres32($name) => $body,
            $crate::geometry::Slice::Spheres64($name) => $body,
            $crate::geometry::Slice::Boxes32($name) => $body,
            $crate::geometry::Slice::Boxes64($name) => $body,
            $crate::geometry::Slice::Mixed32($name) => $body,
            $crate::geometry::Slice::Mixed64($name) => $body,
        }
    };
}
pub(crate) use with_slice;

impl<'a> Bodies<'a> {
    /// Gives each body a filter. A search refuses a count that differs from the bodies'.
    pub fn with_filters(self, filters: &'a [Filter]) -> Self {
        let filters = Some(filters);
        Self {
            filters,
            identity: None,
            ..self
        }
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        with_slice!(self.slice, bodies => bodies.len())
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn only_spheres(&self) -> bool {
        matches!(
            self.slice,
            Slice::Points32(_) | Slice::Points64(_) | Slice::Spheres32(_) | Slice::Spheres64(_)
        )
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Rounded {
        with_slice!(self.slice, bodies => bodies[index].rounded())
    }

    #[inline]
    pub(crate) fn filter(&self, index: usize) -> Filter {
        self.filters.map_or(Filter::ALL, |filters| filters[index])
    }
}

macro_rules! bodies_from {
    ($($variant:ident($element:ty)),*) => {$(
        impl<'a> From<&'a [$element]> for Bodies<'a> {
            fn from(bodies: &'a [$element]) -> Self {
                Self { slice: Slice::$variant(bodies), filters: None, identity: None }
            }
        }

        impl<'a> From<&'a Vec<$element>> for Bodies<'a> {
            fn from(bodies: &'a Vec<$element>) -> Self {
                bodies.as_slice().into()
            }
        }

        impl<'a, const N: usize> From<&'a [$element; N]> for Bodies<'a> {
            fn from(bodies: &'a [$element; N]) -> Self {
                bodies.as_slice().into()
            }
        }
    )*};
}

bodies_from!(
    Points32([f32; 3]),
    Points64([f64; 3]),
    Spheres32(Sphere<f32>),
    Spheres64(Sphere<f64>),
    Boxes32(Aabb<f32>),
    Boxes64(Aabb<f64>),
    Mixed32(Shape<f32>),
    Mixed64(Shape<f64>)
);
