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
    worlds: Option<Vec<u32>>,
    exclusions: Option<(Vec<u32>, usize)>,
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
    /// Copies the bodies, with their filters, worlds and exclusions. The first search validates
    /// them.
    pub fn new<'a>(bodies: impl Into<Bodies<'a>>) -> Self {
        let bodies = bodies.into();
        Self {
            shapes: Owned::new(bodies.slice, 0..bodies.len() as u32),
            filters: bodies.filters.map(<[Filter]>::to_vec),
            worlds: bodies.worlds.map(<[u32]>::to_vec),
            exclusions: bodies.exclusions.map(|(ids, each)| (ids.to_vec(), each)),
            identity: new_identity(),
        }
    }

    /// Copies some bodies of one world, from a set whose lists have the right lengths.
    pub(crate) fn part_of(bodies: Bodies, chosen: impl Iterator<Item = u32> + Clone) -> Self {
        let exclusions = bodies.exclusions.map(|(ids, each)| {
            let own = |index: u32| &ids[index as usize * each..][..each];
            (chosen.clone().flat_map(own).copied().collect(), each)
        });
        Self {
            shapes: Owned::new(bodies.slice, chosen.clone()),
            filters: bodies.filters.map(|filters| gather(filters, chosen)),
            worlds: None,
            exclusions,
            identity: new_identity(),
        }
    }
}

impl Owned {
    fn new(slice: Slice, chosen: impl Iterator<Item = u32>) -> Self {
        match slice {
            Slice::Points32(slice) => Self::Points32(gather(slice, chosen)),
            Slice::Points64(slice) => Self::Points64(gather(slice, chosen)),
            Slice::Spheres32(slice) => Self::Spheres32(gather(slice, chosen)),
            Slice::Spheres64(slice) => Self::Spheres64(gather(slice, chosen)),
            Slice::Boxes32(slice) => Self::Boxes32(gather(slice, chosen)),
            Slice::Boxes64(slice) => Self::Boxes64(gather(slice, chosen)),
            Slice::Mixed32(slice) => Self::Mixed32(gather(slice, chosen)),
            Slice::Mixed64(slice) => Self::Mixed64(gather(slice, chosen)),
        }
    }
}

fn gather<T: Copy>(all: &[T], chosen: impl Iterator<Item = u32>) -> Vec<T> {
    chosen.map(|index| all[index as usize]).collect()
}

fn new_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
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
            worlds: set.worlds.as_deref(),
            exclusions: (set.exclusions.as_ref()).map(|(ids, each)| (&ids[..], *each)),
            identity: Some(set.identity),
        }
    }
}
