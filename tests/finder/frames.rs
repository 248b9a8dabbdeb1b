//! What an engine does from frame to frame: static sets, events and neighbour lists.

use std::collections::BTreeSet;

use cellide::scene::Scene;
use cellide::{Backend, Boundary, Domain, Method, PairFinder, PairTracker, Sphere, StaticSet};
use rand::RngExt;

use crate::case::{on_both_back_ends, rng};
use crate::generator::random_case;

on_both_back_ends!(static_sets_give_the_same_pairs, named_scenes);

fn cpu() -> PairFinder {
    PairFinder::new(Backend::Cpu).unwrap()
}

/// The movers change type, place and settings between frames, and other searches come between.
fn static_sets_give_the_same_pairs(finder: &mut PairFinder) {
    for seed in 0..25 {
        let mut case = random_case(seed, 600);
        let level = case.first.clone();
        let single = seed % 2 == 0;
        let fixed = level.with_bodies(single, |bodies| StaticSet::new(bodies));
        case.second = Some(level.clone());
        // A cell size keeps so small a set in the CPU's grid.
        finder.set_cell_size((seed % 3 == 0).then_some([1e-9; 3]));
        for frame in 0..5 {
            case.first.shapes = level
                .shapes
                .iter()
                .copied()
                .step_by(frame * frame + 1)
                .collect();
            case.first.filters = None;
            match frame {
                2 => case
                    .first
                    .shapes
                    .push(crate::case::cuboid(case.domain.min(), [0.0; 3])),
                4 => case.margin *= 2.0,
                _ => {}
            }
            finder.set_domain(case.domain).set_margin(case.margin);
            let found = case.first.with_bodies(single, |movers| {
                finder.find(movers).unwrap();
                finder.find_between(movers, &fixed).unwrap().sort().to_vec()
            });
            assert!(
                found == case.brute_force(single).unwrap(),
                "seed {seed}, frame {frame}"
            );
        }
    }
}

fn named_scenes(finder: &mut PairFinder) {
    for scene in Scene::ALL {
        let sample = scene.generate(3_000, 2).unwrap();
        let expected = sample
            .search(cpu().set_method(Method::Brute))
            .unwrap()
            .sort()
            .to_vec();
        assert!(expected.len() > 500, "{scene}");
        assert!(
            sample.search(finder).unwrap().sort()[..] == expected,
            "{scene}"
        );
    }
}

#[test]
fn events_are_the_difference_between_frames() {
    let (rng, mut finder, mut tracker) = (&mut rng(1), cpu(), PairTracker::new());
    let mut bodies: Vec<(u64, f64)> = (0..60).map(|id| (id, id as f64 * 0.5)).collect();
    let mut before = BTreeSet::new();
    for frame in 0..40 {
        bodies
            .iter_mut()
            .for_each(|body| body.1 += rng.random_range(-0.2..0.2));
        bodies.swap(0, rng.random_range(0..60));
        // One slot gets a new id, and another keeps its id for a new body.
        bodies[rng.random_range(0..30)].0 = 100 + frame;
        let reused = bodies[rng.random_range(30..60)].0;
        tracker.remove(reused);
        let (ids, spheres): (Vec<_>, Vec<_>) = bodies
            .iter()
            .map(|&(id, x)| (id, Sphere::new([x, 0.0, 0.0], 0.5)))
            .unzip();
        tracker
            .update(finder.find(&spheres).unwrap(), &ids)
            .unwrap();

        let all = bodies
            .iter()
            .flat_map(|a| bodies.iter().map(move |b| (a, b)));
        let touching = all.filter(|(a, b)| a.0 < b.0 && (a.1 - b.1).abs() <= 1.0);
        let now: BTreeSet<_> = touching.map(|(a, b)| [a.0, b.0]).collect();
        let lasting: BTreeSet<_> = (&now & &before)
            .into_iter()
            .filter(|pair| !pair.contains(&reused))
            .collect();
        assert!(tracker.began().iter().eq(now.difference(&lasting)));
        assert!(tracker.ended().iter().eq(before.difference(&lasting)));
        assert!(tracker.touching().iter().eq(&now));
        before = now;
    }
}

#[test]
fn events_between_two_sets_and_bad_ids() {
    let (mut finder, mut tracker) = (cpu(), PairTracker::new());
    let spheres = [0.0_f32, 9.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0));
    let pairs = finder.find_between(&spheres[1..], &spheres).unwrap();
    tracker.update(pairs, &[30, 10, 20]).unwrap();
    let message = tracker.update(pairs, &[30, 10]).unwrap_err().to_string();
    assert!(message.contains("2 were given, and 3 bodies"), "{message}");
    let message = tracker
        .update(pairs, &[30, 10, 30])
        .unwrap_err()
        .to_string();
    assert!(message.contains("30 is given to two bodies"), "{message}");
    assert_eq!(tracker.began(), [[20, 30]]);
}

#[test]
fn neighbour_lists_and_separations() {
    let spheres = [9.5, 5.0, 0.25, 0.0].map(|x| Sphere::new([x, 1.0, 7.0 * x], 0.5));
    let mut finder = cpu();
    finder.set_domain(Domain::new([0.0; 2], [10.0; 2], [Boundary::Periodic; 2]).unwrap());
    let pairs = finder.find(&spheres).unwrap().sort();
    let lists = pairs.neighbour_lists();
    assert_eq!(lists.offsets(), [0, 2, 2, 4, 6]);
    assert_eq!(lists.indices(), [2, 3, 0, 3, 0, 2]);
    assert_eq!((lists.get(3), lists.get(4)), (Some(&[0, 2][..]), None));
    let expected = [0.75, 0.5, -0.25].map(|x| [x, 0.0, 0.0]);
    assert_eq!(pairs.separations(&spheres, &spheres).unwrap(), expected);
    assert!(pairs.separations(&spheres, &spheres[1..]).is_err());

    let lists = finder
        .find_between(&spheres[..2], &spheres)
        .unwrap()
        .neighbour_lists();
    assert_eq!(
        (lists.offsets(), lists.indices()),
        (&[0, 3, 4][..], &[0, 2, 3, 1][..])
    );
}
