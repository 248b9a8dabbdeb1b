//! Random edits and queries against brute force, with the invariants checked after each.

mod casts;
mod extremes;

use std::array::from_fn;

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};

use super::any::{AnyStructure, with_structure};
use super::spatial::SpatialStructure;
use super::tree::Ray;
use super::*;
use crate::geometry::Body;
use crate::query::touches;
use crate::{Aabb, Boundary, Domain, Error, Pair, Shape, Sphere};

const STRUCTURES: [Structure; 10] = [
    Structure::Naive,
    Structure::Sweep,
    Structure::TREE,
    Structure::Tree(Build::BottomUp),
    Structure::Tree(Build::Online),
    Structure::ORTHTREE,
    Structure::Orthtree {
        max_depth: 2,
        subdivision: Subdivision::Full,
    },
    Structure::Orthtree {
        max_depth: 0,
        subdivision: Subdivision::AsNeeded,
    },
    Structure::GRID,
    Structure::Grid {
        cell_size: Some([0.7, 3.0, 1.5]),
    },
];

/// Domains for a scene ten units wide, each with the coordinate of the scene's lowest corner.
fn worlds() -> Vec<(Domain, f64)> {
    use Boundary::{Open, Periodic};
    let boxed = |at: f64, sides| Domain::new([at; 3], [at + 10.0; 3], sides).unwrap();
    let flat = Domain::new([0.0; 2], [10.0; 2], [Periodic; 2]).unwrap();
    vec![
        (Domain::OPEN, 0.0),
        (Domain::OPEN, 1e12),
        (Domain::OPEN_2D, -5.0),
        (boxed(-3.0, [Periodic; 3]), -3.0),
        (
            boxed(1e9, [Periodic; 3])
                .with_tilt([4.0, -17.0, 2.5])
                .unwrap(),
            1e9,
        ),
        (
            boxed(0.0, [Open, Periodic, Periodic])
                .with_tilt([3.0, 1.0, -4.0])
                .unwrap(),
            0.0,
        ),
        (flat.with_tilt([5.0, 0.0, 0.0]).unwrap(), 0.0),
    ]
}

/// A random shape whose coordinates are multiples of 0.25, so that many touch exactly. A few are
/// huge or far away.
fn shape(random: &mut Random, corner: f64) -> Shape<f64> {
    let (span, size) = match random.random_range(0..40) {
        0 => (40_000, 4),
        1 => (40, 100),
        2..6 => (80, 12),
        _ => (40, 4),
    };
    let mut quarters = |most: i32| 0.25 * f64::from(random.random_range(0..most));
    let min = from_fn(|_| corner + quarters(span));
    match quarters(2) == 0.0 {
        true => Sphere::new(min, quarters(size)).into(),
        false => Aabb::new(min, min.map(|at| at + quarters(2 * size))).into(),
    }
}

fn check_structure(index: &Index<f64>) {
    let mut entries = with_structure!(&index.accelerator.spatial, spatial => {
        spatial.check();
        spatial.entries()
    });
    entries.sort_by_key(|entry| entry.slot);
    let wanted = index
        .iter()
        .map(|(handle, shape)| index.accelerator.entry(handle.slot, &shape.rounded()));
    assert_eq!(entries, wanted.collect::<Vec<_>>());
}

fn check_query(index: &Index<f64>, model: &[(Handle, Shape<f64>)], probe: Shape<f64>) {
    let overlaps =
        |shape: &Shape<f64>| touches(&probe.rounded(), &shape.rounded(), &index.domain(), 0.0);
    let mut wanted: Vec<_> = model
        .iter()
        .filter(|body| overlaps(&body.1))
        .map(|body| body.0)
        .collect();
    let mut found = Vec::new();
    let mut tested = 0;
    index.query(probe, |handle| found.push(handle)).unwrap();
    found.sort();
    wanted.sort();
    assert_eq!(found, wanted, "{index:?} {:?} {probe:?}", index.domain());
    let counters = index.query_counted(probe, |_, _| tested += 1).unwrap();
    assert_eq!(
        (counters.hits, counters.tests),
        (wanted.len() as u64, tested)
    );
}

fn check_pairs(index: &Index<f64>, model: &[(Handle, Shape<f64>)]) {
    let mut wanted = Vec::new();
    for (a, first) in model {
        let overlaps = |(b, second): &&(Handle, Shape<f64>)| {
            a.slot < b.slot && touches(&first.rounded(), &second.rounded(), &index.domain(), 0.0)
        };
        wanted.extend(
            model
                .iter()
                .filter(overlaps)
                .map(|(b, _)| Pair::new(a.slot, b.slot)),
        );
    }
    wanted.sort();
    assert_eq!(
        index.pairs().unwrap().sort()[..],
        wanted,
        "{index:?} {:?}",
        index.domain()
    );
    assert_eq!(index.pairs_counted().unwrap().1.hits, wanted.len() as u64);
}

#[test]
fn random_edits_match_brute_force() {
    for (seed, (structure, (domain, corner))) in STRUCTURES
        .into_iter()
        .flat_map(|structure| worlds().into_iter().map(move |world| (structure, world)))
        .enumerate()
    {
        let random = &mut Random::seed_from_u64(seed as u64);
        let first: Vec<_> = (0..[0, 30, 150][seed % 3])
            .map(|_| shape(random, corner))
            .collect();
        let mut index = Index::build(structure, domain, &first).unwrap();
        let mut model: Vec<_> = (first.into_iter().enumerate())
            .map(|(slot, shape)| (index.handle(slot).unwrap(), shape))
            .collect();
        for turn in 0..500 {
            let next = shape(random, corner);
            let at = random.random_range(0..model.len().max(1));
            // The index grows, empties and grows again.
            let removals = if (150..400).contains(&turn) { 85 } else { 10 };
            match random.random_range(0..100) {
                roll if model.is_empty() || roll >= removals + 10 => {
                    model.push((index.insert(next).unwrap(), next))
                }
                roll if roll < removals => {
                    let (handle, shape) = model.swap_remove(at);
                    assert_eq!(index.remove(handle).unwrap(), shape);
                    assert!(index.get(handle).is_err());
                }
                roll if roll > removals => {
                    model[at].1 = next;
                    index.move_to(model[at].0, next).unwrap();
                }
                _ => {
                    let mut all = vec![Sphere::new([f64::NAN; 3], 1.0).into(); index.slots()];
                    for (handle, kept) in &mut model {
                        *kept = if random.random_ratio(1, 8) {
                            shape(random, corner)
                        } else {
                            *kept
                        };
                        all[handle.slot()] = *kept;
                    }
                    index.move_all(&all).unwrap();
                }
            }
            check_structure(&index);
            check_query(&index, &model, shape(random, corner));
            if turn % 70 == 0 {
                check_pairs(&index, &model);
            }
        }
    }
}

/// Checks a distance with the touch test: it is the least radius at which a sphere about the point
/// touches the body.
fn is_at_distance(point: [f64; 3], body: Shape<f64>, distance: f64, domain: &Domain) -> bool {
    let reaches = |radius: f64| {
        touches(
            &Sphere::new(point, radius).rounded(),
            &body.rounded(),
            domain,
            0.0,
        )
    };
    reaches(distance + 1e-3) && (distance < 1e-3 || !reaches(distance - 1e-3))
}

#[test]
fn rays_and_neighbours_match_a_test_of_every_body() {
    for (seed, (domain, corner)) in worlds().into_iter().enumerate() {
        let random = &mut Random::seed_from_u64(seed as u64);
        let small = |shape: &Shape<f64>| {
            shape
                .rounded()
                .half_width(0)
                .max(shape.rounded().half_width(1))
                < 0.6
        };
        let bodies: Vec<_> = (0..400)
            .map(|_| shape(random, corner))
            .filter(small)
            .collect();
        let [naive, tree] = [Structure::Naive, STRUCTURES[2 + seed % 3]]
            .map(|structure| Index::build(structure, domain, &bodies).unwrap());
        let mut hits = 0;
        for _ in 0..300 {
            let point = shape(random, corner).rounded().min;
            let count = random.random_range(0..12);
            let nearest = tree.nearest(point, count).unwrap();
            assert_eq!(nearest, naive.nearest(point, count).unwrap());
            assert_eq!(nearest.len(), count);
            assert!(nearest.iter().all(|hit| hit.distance > 300.0
                || is_at_distance(point, bodies[hit.handle.slot()], hit.distance, &domain)));

            let direction =
                [1.0, 0.0, 0.0].map(|least: f64| least.max(f64::from(random.random_range(-1..3))));
            let hit = tree.cast_ray(point, direction, 8.0).unwrap();
            assert_eq!(hit, naive.cast_ray(point, direction, 8.0).unwrap());
            let way = DVec3::from(direction)
                .with_z(if domain.dim() == 2 { 0.0 } else { direction[2] })
                .normalize();
            let along = |distance: f64| (DVec3::from(point) + way * distance).to_array();
            let end = hit.map_or(8.0, |hit| hit.distance);
            assert!(hit.is_none_or(|hit| is_at_distance(
                along(end),
                bodies[hit.handle.slot()],
                0.0,
                &domain
            )));
            for share in [0.131, 0.517, 0.873]
                .into_iter()
                .filter(|_| end > 0.1 && corner < 1e6)
            {
                tree.query_point(along(share * end), |handle| {
                    panic!("{handle:?} comes before {hit:?}")
                })
                .unwrap();
            }
            hits += usize::from(end > 0.0 && hit.is_some());
        }
        assert!(hits > 20);
    }
}

#[test]
fn hard_scenes_stay_small_and_shallow() {
    let ball = |centre: [f64; 3]| Shape::from(Sphere::new(centre, 0.4));
    let row = (0..4000).map(|n| ball([f64::from(n), 0.0, 0.0]));
    let coincident = std::iter::repeat_n(ball([0.0, 7.0, 0.0]), 500);
    let outliers = [ball([1e30; 3]), Aabb::new([-1e100; 3], [1e100; 3]).into()];
    let bodies: Vec<_> = row.chain(coincident).chain(outliers).collect();
    for structure in [1, 2, 4, 5, 8, 9].map(|index| STRUCTURES[index]) {
        let mut index = Index::build(structure, Domain::OPEN, &bodies[..10]).unwrap();
        bodies[10..]
            .iter()
            .for_each(|&body| _ = index.insert(body).unwrap());
        check_structure(&index);
        assert_eq!(
            index.pairs().unwrap().len(),
            500 * 499 / 2 + bodies.len() - 1
        );
        let Census { depth, bytes, .. } = index.census();
        let deepest = if matches!(structure, Structure::Tree(_)) {
            7
        } else {
            21
        };
        assert!(
            depth <= deepest && bytes < 800 * bodies.len(),
            "{structure:?} {depth} {bytes}"
        );
        // The box around the world is the sweep's worst case: its window then holds everything.
        let tests = index
            .query_counted(ball([3000.0, 0.0, 0.0]), |_, _| ())
            .unwrap()
            .tests;
        assert!(
            tests < 100 || structure == Structure::Sweep,
            "{structure:?} {tests}"
        );
    }
}

#[test]
fn bad_input_leaves_the_index_as_it_was() {
    let domain = Domain::new([0.0; 3], [10.0; 3], [Boundary::Wall; 3]).unwrap();
    let ball = |x: f64| Sphere::new([x, 5.0, 5.0], 1.0);
    let says = |error: Error, phrase: &str| assert!(error.to_string().contains(phrase), "{error}");
    for structure in STRUCTURES {
        let mut index = Index::build(structure, domain, &[ball(1.0), ball(2.0)]).unwrap();
        let gone = index.handle(0).unwrap();
        let kept = index.handle(1).unwrap();
        index.remove(gone).unwrap();
        assert_eq!(index.insert(ball(3.0)).unwrap().slot(), gone.slot());
        let before: Vec<_> = index.iter().collect();
        says(index.remove(gone).unwrap_err(), "stale");
        says(index.move_to(gone, ball(1.0)).unwrap_err(), "stale");
        says(index.move_to(kept, ball(f64::NAN)).unwrap_err(), "x is NaN");
        says(index.insert(ball(11.0)).unwrap_err(), "outside the walls");
        says(
            index.move_all(&[ball(9.0), ball(-1.0)]).unwrap_err(),
            "body 1",
        );
        says(
            index.move_all(&[ball(9.0)]).unwrap_err(),
            "1 were given for 2",
        );
        says(
            index.query_point([f64::INFINITY; 3], drop).unwrap_err(),
            "finite",
        );
        says(
            index.cast_ray([0.0; 3], [0.0; 3], 1.0).unwrap_err(),
            "direction",
        );
        says(
            index
                .set_structure(Structure::Grid {
                    cell_size: Some([1.0, 0.0, 1.0]),
                })
                .unwrap_err(),
            "cell_size",
        );
        let deep = Structure::Orthtree {
            max_depth: 8,
            subdivision: Subdivision::Full,
        };
        says(index.set_structure(deep).unwrap_err(), "at most 7");
        assert_eq!(index.iter().collect::<Vec<_>>(), before);
        check_structure(&index);
    }
}

#[test]
fn removed_bodies_are_in_nothing_that_is_built_from_the_pairs() {
    let balls = [0.0_f32, 0.0, 0.0, 0.0, 9.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0));
    let mut index = Index::build(Structure::TREE, Domain::OPEN, &balls).unwrap();
    for slot in [2, 0] {
        index.remove(index.handle(slot).unwrap()).unwrap();
    }
    let pairs = index.pairs().unwrap();
    assert_eq!(pairs.clusters().sizes(), [2, 1]);
    assert_eq!(pairs.clusters().labels(), [u32::MAX, 0, u32::MAX, 0, 1]);
    assert_eq!(pairs.neighbour_lists().offsets(), [0, 0, 1, 1, 2, 2]);
    for ids in [&[11, 13, 14][..], &[0, 11, 0, 13, 14]] {
        let mut tracker = crate::PairTracker::new();
        tracker.update(&pairs, ids).unwrap();
        assert_eq!(tracker.began(), [[11, 13]]);
    }
}
