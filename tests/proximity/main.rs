//! Stochastic proximity, held to the exact list of close edges.

mod sheets;

use std::collections::BTreeSet;

use cellide::index::Proximity;
use cellide::query::Mesh;
use sheets::{Edges, exact, sheets};

const SIDE: u32 = 16;
const DISTANCE: f64 = 0.03;

fn start(samples: usize, seed: u64) -> Proximity {
    let [first, second] = sheets(SIDE, 0);
    let mut proximity = Proximity::new(&first, &second, seed);
    proximity.set_samples(samples).unwrap();
    proximity
}

fn found(proximity: &mut Proximity, frame: u32) -> BTreeSet<Edges> {
    let [first, second] = sheets(SIDE, frame);
    let pairs = proximity.update(&first, &second, DISTANCE).unwrap();
    assert!(pairs.is_sorted_by_key(|pair| pair.distance));
    let distinct = BTreeSet::from_iter(pairs.iter().map(|pair| pair.edges));
    assert_eq!(distinct.len(), pairs.len());
    distinct
}

#[test]
fn what_is_found_is_true_and_enough_samples_find_it_all() {
    let [surely, perhaps] = [0.9999, 1.0001].map(|slack| exact(&sheets(SIDE, 0), slack * DISTANCE));
    let [few, many] = [8, 8000].map(|samples| found(&mut start(samples, 1), 0));
    assert!(few.is_subset(&perhaps) && many.is_subset(&perhaps));
    assert!(surely.len() > 100 && surely.is_subset(&many));
    assert!(few.len() < surely.len() / 2);
}

#[test]
fn close_places_are_followed_with_no_new_samples() {
    let mut proximity = start(2000, 2);
    found(&mut proximity, 0);
    proximity.set_samples(0).unwrap();
    let last = (1..=6)
        .map(|frame| found(&mut proximity, frame))
        .last()
        .unwrap();
    let [before, truth] = [0, 6].map(|frame| exact(&sheets(SIDE, frame), DISTANCE));
    assert!(before.intersection(&truth).count() * 10 < truth.len() * 7);
    assert!(last.intersection(&truth).count() * 10 > truth.len() * 9);
    assert!(found(&mut start(0, 2), 6).is_empty());
}

#[test]
fn a_seed_repeats_and_a_refusal_changes_nothing() {
    let [first, second] = sheets(SIDE, 0);
    let mut refused = start(40, 3);
    for distance in [-1.0, f64::NAN, f64::INFINITY] {
        let error = refused.update(&first, &second, distance).unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with(&format!("distance: is {distance:?}"))
        );
    }
    let error = refused
        .update(&first, &sheets(2, 0)[1], DISTANCE)
        .unwrap_err();
    assert!(error.to_string().contains("the second has 8 triangles"));
    assert!(refused.set_samples(usize::MAX).is_err());
    let expected = found(&mut start(40, 3), 0);
    assert_eq!(found(&mut refused, 0), expected);
    assert_ne!(found(&mut start(40, 4), 0), expected);
}

#[test]
fn crossed_edges_give_their_nearest_points_even_in_degenerate_triangles() {
    let line = |from, to| Mesh::new(vec![from, to], vec![[0, 1, 1]]).unwrap();
    let (first, second) = (
        line([0.0; 3], [4.0, 0.0, 0.0]),
        line([1.0, -2.0, 0.5], [1.0, 2.0, 0.5]),
    );
    let mut proximity = Proximity::new(&first, &second, 0);
    let [pair] = proximity.update(&first, &second, 0.5).unwrap() else {
        panic!("one pair is that close");
    };
    assert_eq!((pair.edges, pair.distance), ([[0, 1]; 2], 0.5));
    assert_eq!(pair.points, [[1.0, 0.0, 0.0], [1.0, 0.0, 0.5]]);
}
