//! Other libraries' quickest calls for all the touching pairs.

use cellide::scene::{BodySet, Sample};
use cellide::{Bodies, Sphere};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use rayon::prelude::*;

use super::Run;

/// From scratch, except that a static set's tree is kept and queried in parallel.
pub fn parry(sample: &Sample) -> Option<Run<'_>> {
    let Some(level) = &sample.against else {
        return Some(Box::new(|| {
            pairs_within(&tree(sample, &sample.bodies), sample).len()
        }));
    };
    let level = tree(sample, level);
    Some(Box::new(move || {
        let movers = bounds(sample, &sample.bodies).into_par_iter().enumerate();
        let pairs = movers.fold(Vec::new, |mut pairs, (i, mover)| {
            pairs.extend(level.intersect_aabb(&mover).map(|j| (i as u32, j)));
            pairs
        });
        pairs.map(|pairs| pairs.len()).sum()
    }))
}

/// From scratch on one thread, for scenes so small that this may be the quicker way.
pub fn parry_serial(sample: &Sample) -> Option<Run<'_>> {
    if sample.against.is_some() || Bodies::from(&sample.bodies).len() > 100_000 {
        return None;
    }
    let (mut workspace, mut pairs) = (BvhWorkspace::default(), Vec::new());
    Some(Box::new(move || {
        pairs.clear();
        let mut keep = |i, j| {
            if touch(sample, (i, j)) {
                pairs.push((i, j));
            }
        };
        tree(sample, &sample.bodies).traverse_bvtt_single_tree::<false>(&mut workspace, &mut keep);
        pairs.len()
    }))
}

/// Updates and refits last frame's tree. Nothing has moved, which is the refit's best case.
pub fn parry_refit(sample: &Sample) -> Option<Run<'_>> {
    let mut movers = tree(sample, &sample.bodies);
    let level = sample.against.as_ref().map(|level| tree(sample, level));
    let (mut statuses, mut workspace) = (Vec::new(), BvhWorkspace::default());
    Some(Box::new(move || {
        let updates = bounds(sample, &sample.bodies).into_iter().zip(0..);
        let updates: Vec<_> = updates.map(|(aabb, index)| (aabb, index, 0.0)).collect();
        movers.insert_or_update_batch_partially_parallel(&updates, &mut statuses);
        movers.refit_parallel(&mut workspace);
        let pairs = match &level {
            Some(level) => movers.leaf_pairs(level, |a, b| a.intersects(b)).collect(),
            None => pairs_within(&movers, sample),
        };
        pairs.len()
    }))
}

fn bounds(sample: &Sample, set: &BodySet) -> Vec<Aabb> {
    let around = |sphere: &Sphere| {
        let reach = Vector::splat(sphere.radius + 0.5 * sample.margin as f32);
        Aabb::from_half_extents(sphere.centre.into(), reach)
    };
    match set {
        BodySet::Spheres(spheres) => spheres.iter().map(around).collect(),
        BodySet::Boxes(boxes) => boxes
            .iter()
            .map(|b| Aabb::new(b.min.into(), b.max.into()))
            .collect(),
        _ => panic!("the scenes hold spheres or boxes"),
    }
}

fn tree(sample: &Sample, set: &BodySet) -> Bvh {
    Bvh::from_iter(
        BvhBuildStrategy::Binned,
        bounds(sample, set).into_iter().enumerate(),
    )
}

fn pairs_within(tree: &Bvh, sample: &Sample) -> Vec<(u32, u32)> {
    let candidates = tree.traverse_bvtt_single_tree_parallel::<false>();
    if sample.bodies.spheres().is_none() {
        return candidates;
    }
    let candidates = candidates.into_par_iter();
    candidates.filter(|&pair| touch(sample, pair)).collect()
}

/// Whether two bodies whose bounds overlap are a pair.
fn touch(sample: &Sample, (i, j): (u32, u32)) -> bool {
    sample.bodies.spheres().is_none_or(|spheres| {
        let (first, second) = (&spheres[i as usize], &spheres[j as usize]);
        let reach = first.radius + second.radius + sample.margin as f32;
        Vector::from(first.centre).distance_squared(second.centre.into()) <= reach * reach
    })
}

/// Spheres only.
pub fn kiddo(sample: &Sample) -> Option<Run<'_>> {
    let spheres = sample.bodies.spheres()?;
    Some(Box::new(|| {
        kiddo_pairs(spheres, sample.margin as f32).len()
    }))
}

/// The larger sphere of a pair finds it, within its own diameter.
fn kiddo_pairs(spheres: &[Sphere], margin: f32) -> Vec<(u32, u32)> {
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
                .within::<SquaredEuclidean<f32>>((2.0 * radius + margin).powi(2));
            near.unsorted().visit(|found| {
                let other = spheres[found.item as usize].radius;
                let touches = found.distance <= (radius + other + margin).powi(2);
                if (other, found.item) < (radius, *i) && touches {
                    pairs.push((*i, found.item));
                }
            });
        }
        pairs
    };
    queries.par_chunks(4096).flat_map_iter(search).collect()
}
