//! A borrowed set of bodies, of any shape and precision.

use super::shape::{Aabb, Body, Rounded, Shape, Sphere};

/// The most exclusion ids that a body can have.
pub(crate) const MAX_EXCLUSIONS: usize = 4;
/// Stands in a place that holds no exclusion id.
pub(crate) const NO_ID: u32 = u32::MAX;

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
/// add filters, worlds or exclusions.
#[derive(Clone, Copy, Debug)]
pub struct Bodies<'a> {
    pub(crate) slice: Slice<'a>,
    pub(crate) filters: Option<&'a [Filter]>,
    pub(crate) worlds: Option<&'a [u32]>,
    /// Every body's exclusion ids, end to end, and how many each has.
    pub(crate) exclusions: Option<(&'a [u32], usize)>,
    /// Two sets with the same identity are the same in all else.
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

    /// Gives each body the number of its world. Bodies pair only within a world, so many separate
    /// scenes can lie in the same place and share one search. In a search between two sets, either
    /// both have worlds or neither does.
    ///
    /// ```
    /// use cellide::{Backend, Bodies, Pair, PairFinder, Sphere};
    ///
    /// let spheres = [Sphere::new([0.0_f32; 3], 1.0); 3];
    /// let bodies = Bodies::from(&spheres).with_worlds(&[7, 900, 7]);
    /// assert_eq!(PairFinder::new(Backend::Auto)?.find(bodies)?[..], [Pair::new(0, 2)]);
    /// # Ok::<(), cellide::Error>(())
    /// ```
    pub fn with_worlds(self, worlds: &'a [u32]) -> Self {
        Self {
            worlds: Some(worlds),
            identity: None,
            ..self
        }
    }

    /// Gives each body from one to four ids, such as a triangle's vertices or a ragdoll's number.
    /// Two bodies that share an id never pair. `u32::MAX` is no id, and fills a place that a body
    /// does not need.
    ///
    /// ```
    /// use cellide::{Aabb, Backend, Bodies, Pair, PairFinder};
    ///
    /// let bounds = [Aabb::new([0.0_f32; 3], [1.0; 3]); 3];
    /// let triangles = [[0, 1, 2], [2, 3, 4], [4, 5, 6]];
    /// let bodies = Bodies::from(&bounds).with_exclusions(&triangles);
    /// assert_eq!(PairFinder::new(Backend::Auto)?.find(bodies)?[..], [Pair::new(0, 2)]);
    /// # Ok::<(), cellide::Error>(())
    /// ```
    pub fn with_exclusions<const N: usize>(self, ids: &'a [[u32; N]]) -> Self {
        const {
            assert!(
                N >= 1 && N <= MAX_EXCLUSIONS,
                "a body has 1 to 4 exclusion ids"
            )
        };
        Self {
            exclusions: Some((ids.as_flattened(), N)),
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

    #[inline]
    pub(crate) fn world(&self, index: usize) -> u32 {
        self.worlds.map_or(0, |worlds| worlds[index])
    }

    #[inline(always)]
    pub(crate) fn exclusion_ids(&self, index: usize) -> [u32; MAX_EXCLUSIONS] {
        let (ids, each) = self.exclusions.unwrap_or_default();
        match ids[index * each..][..each] {
            [a] => [a, NO_ID, NO_ID, NO_ID],
            [a, b] => [a, b, NO_ID, NO_ID],
            [a, b, c] => [a, b, c, NO_ID],
            [a, b, c, d] => [a, b, c, d],
            _ => [NO_ID; MAX_EXCLUSIONS],
        }
    }
}

macro_rules! bodies_from {
    ($($variant:ident($element:ty)),*) => {$(
        impl<'a> From<&'a [$element]> for Bodies<'a> {
            fn from(bodies: &'a [$element]) -> Self {
                let slice = Slice::$variant(bodies);
                Self { slice, filters: None, worlds: None, exclusions: None, identity: None }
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
