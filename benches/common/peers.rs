//! Other libraries' quickest calls for all the touching pairs of spheres, from scratch.

use cellide::Sphere;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use rayon::prelude::*;

pub fn parry(spheres: &[Sphere]) -> Vec<(u32, u32)> {
    let centre = |sphere: &Sphere| Vector::from_array(sphere.centre);
    let bounds =
        |sphere: &Sphere| Aabb::from_half_extents(centre(sphere), Vector::splat(sphere.radius));
    let tree = Bvh::from_iter(
        BvhBuildStrategy::Binned,
        spheres.iter().map(bounds).enumerate(),
    );
    let touch = |&(i, j): &(u32, u32)| {
        let (first, second) = (&spheres[i as usize], &spheres[j as usize]);
        centre(first).distance_squared(centre(second)) <= (first.radius + second.radius).powi(2)
    };
    let candidates = tree.traverse_bvtt_single_tree_parallel::<false>();
    candidates.into_par_iter().filter(touch).collect()
}

/// The larger sphere of a pair finds it, within its own diameter.
pub fn kiddo(spheres: &[Sphere]) -> Vec<(u32, u32)> {
    let centres: Vec<[f32; 3]> = spheres.iter().map(|sphere| sphere.centre).collect();
    let tree = ImmutableKdTree::<f32, 3>::new_from_slice_parallel(&centres)
        .expect("the centres are finite");
    // In the tree's own order, successive queries find their leaves in the cache.
    let queries: Vec<(u32, [f32; 3])> = tree.iter().collect();
    let search = |queries: &[(u32, [f32; 3])]| {
        let mut pairs = Vec::new();
        for (i, centre) in queries {
            let radius = spheres[*i as usize].radius;
            let near = tree
                .query(centre)
                .within::<SquaredEuclidean<f32>>((2.0 * radius).powi(2));
            near.unsorted().visit(|found| {
                let other = spheres[found.item as usize].radius;
                if (other, found.item) < (radius, *i) && found.distance <= (radius + other).powi(2)
                {
                    pairs.push((*i, found.item));
                }
            });
        }
        pairs
    };
    queries.par_chunks(4096).flat_map_iter(search).collect()
}
