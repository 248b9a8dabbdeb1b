//! Bodies that never change, so that a finder can keep their index.

use std::sync::atomic::{AtomicU64, Ordering};

use super::bodies::{Bodies, Filter, Slice};
use super::shape::{Aabb, Shape, Sphere};

/// A fixed set of bodies, such as a level. Pass it as the second set of
/// [`find_between`](crate::PairFinder::find_between): the finder indexes it once, and keeps that
/// index until it is given another second set or other settings.
///
/// ```
/// use cellide::{Aabb, Backend, PairFinder, Sphere, StaticSet};
///
/// let level = StaticSet::new(&[Aabb::new([-9.0_f32, -9.0, -1.0], [9.0, 9.0, 0.0])]);
/// let mut finder = PairFinder::new(Backend::Auto)?;
/// for (height, pairs) in [(2.0_f32, 0), (0.5, 1)] {
///     let ball = [Sphere::new([0.0, 0.0, height], 0.5)];
///     assert_eq!(finder.find_between(&ball, &level)?.len(), pairs);
/// }
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct StaticSet {
    shapes: Owned,
    filters: Option<Vec<Filter>>,
    identity: u64,
}

#[derive(Clone, Debug)]
enum Owned {
    Points32(Vec<[f32; 3]>),
    Points64(Vec<[f64; 3]>),
    Spheres32(Vec<Sphere<f32>>),
    Spheres64(Vec<Sphere<f64>>),
    Boxes32(Vec<Aabb<f32>>),
    Boxes64(Vec<Aabb<f64>>),
    Mixed32(Vec<Shape<f32>>),
    Mixed64(Vec<Shape<f64>>),
}

impl StaticSet {
    /// Copies the bodies and their filters. The first search validates them.
    pub fn new<'a>(bodies: impl Into<Bodies<'a>>) -> Self {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);
        let bodies = bodies.into();
        Self {
            shapes: match bodies.slice {
                Slice::Points32(slice) => Owned::Points32(slice.to_vec()),
                Slice::Points64(slice) => Owned::Points64(slice.to_vec()),
                Slice::Spheres32(slice) => Owned::Spheres32(slice.to_vec()),
                Slice::Spheres64(slice) => Owned::Spheres64(slice.to_vec()),
                Slice::Boxes32(slice) => Owned::Boxes32(slice.to_vec()),
                Slice::Boxes64(slice) => Owned::Boxes64(slice.to_vec()),
                Slice::Mixed32(slice) => Owned::Mixed32(slice.to_vec()),
                Slice::Mixed64(slice) => Owned::Mixed64(slice.to_vec()),
            },
            filters: bodies.filters.map(<[Filter]>::to_vec),
            identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
        }
    }
}

impl<'a> From<&'a StaticSet> for Bodies<'a> {
    fn from(set: &'a StaticSet) -> Self {
        Self {
            slice: match &set.shapes {
                Owned::Points32(shapes) => Slice::Points32(shapes),
                Owned::Points64(shapes) => Slice::Points64(shapes),
                Owned::Spheres32(shapes) => Slice::Spheres32(shapes),
                Owned::Spheres64(shapes) => Slice::Spheres64(shapes),
                Owned::Boxes32(shapes) => Slice::Boxes32(shapes),
                Owned::Boxes64(shapes) => Slice::Boxes64(shapes),
                Owned::Mixed32(shapes) => Slice::Mixed32(shapes),
                Owned::Mixed64(shapes) => Slice::Mixed64(shapes),
            },
            filters: set.filters.as_deref(),
            identity: Some(set.identity),
        }
    }
}
