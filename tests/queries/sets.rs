//! Contacts and impacts of whole sets, on both back ends, against testing every pair.

use cellide::Boundary::{Open, Periodic};
use cellide::query::{Solid, impact_box_box};
use cellide::{Backend, Domain, Filter, Keep, Pair, PairFinder};
use glam::DVec3;

use crate::common::*;

#[path = "../common/adapter.rs"]
mod adapter;

fn finders() -> impl Iterator<Item = PairFinder> {
    let open = |backend| adapter::or_skip(PairFinder::new(backend));
    [Backend::Cpu, Backend::Gpu].into_iter().filter_map(open)
}

fn every_pair(count: u32) -> impl Iterator<Item = Pair> {
    (0..count).flat_map(move |i| (i + 1..count).map(move |j| Pair::new(i, j)))
}

fn moved(solid: Solid, by: DVec3) -> Solid {
    let to = |centre| (DVec3::from(centre) + by).into();
    match solid {
        Solid::Ball(one) => ball(to(one.centre()), one.radius()).into(),
        Solid::Box(one) => cellide::query::OrientedBox::new(
            to(one.centre()),
            one.half_extents(),
            one.orientation(),
        )
        .unwrap()
        .into(),
        plane => plane,
    }
}

#[test]
fn a_set_has_the_contacts_of_its_pairs_and_their_images() {
    let mut draw = Draw::new(13);
    let mut solids: Vec<Solid> = (0..30)
        .flat_map(|_| [draw.ball(2.0).into(), draw.solid(2.0).into()])
        .collect();
    (solids[7], solids[40]) = (floor().into(), floor().into());
    let groups: Vec<_> = (0..60)
        .map(|index| Filter::new(1 << (index % 3), 3))
        .collect();
    let slab = Domain::new([0.0; 3], [4.0; 3], [Periodic, Periodic, Open]).unwrap();
    let slab = slab.with_tilt([1.0, 0.0, 0.0]).unwrap();
    for (domain, images, margin, filters) in [
        (Domain::OPEN, 0, 0.0, None),
        (Domain::OPEN, 0, 0.8, Some(&groups[..])),
        (slab, 2, 0.2, None),
    ] {
        let mut expected = Vec::new();
        for pair in
            every_pair(60).filter(|pair| filters.is_none() || pair.i % 3 < 2 && pair.j % 3 < 2)
        {
            let (a, b) = (solids[pair.i as usize], solids[pair.j as usize]);
            let reach = if a == solids[7] || b == solids[7] {
                0
            } else {
                images
            };
            for (x, y) in (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y))) {
                let shift = [4 * x + y, 4 * y, 0].map(f64::from);
                expected.extend(
                    a.contact(&moved(b, shift.into()), margin)
                        .map(|hit| (pair, shift, hit.depth())),
                );
            }
        }
        assert!(expected.len() > 100);
        for mut finder in finders() {
            let found = finder
                .set_domain(domain)
                .set_margin(margin)
                .find_contacts(&solids, filters)
                .unwrap();
            assert_eq!(found.len(), expected.len());
            for (found, &(pair, shift, depth)) in found.iter().zip(&expected) {
                assert_eq!((found.pair, found.shift), (pair, shift));
                assert_near(found.contact.depth(), depth, 1e-12);
            }
        }
    }
}

#[test]
fn impacts_come_in_time_order() {
    let mut draw = Draw::new(14);
    let boxes: Vec<_> = (0..80)
        .map(|_| {
            draw.solid(6.0)
                .moving(draw.within(3.0), draw.within(0.5))
                .unwrap()
        })
        .collect();
    let swept: Vec<_> = boxes.iter().map(|solid| solid.swept(1.0)).collect();
    let impact =
        |pair: Pair| impact_box_box(&boxes[pair.i as usize], &boxes[pair.j as usize], 1.0, 1e-9);
    let mut all: Vec<_> = every_pair(80)
        .filter_map(|pair| Some((impact(pair)?, pair)))
        .collect();
    all.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let first_of = |body| {
        all.iter()
            .find(|(_, pair)| pair.i == body || pair.j == body)
    };
    let first_for = |bodies: usize| -> Vec<_> {
        let count = |hit: &(f64, Pair)| {
            [hit.1.i, hit.1.j]
                .into_iter()
                .filter(|&body| first_of(body) == Some(hit))
                .count()
        };
        all.iter()
            .copied()
            .filter(|hit| count(hit) >= bodies)
            .collect()
    };
    assert!(all.len() > first_for(1).len() && first_for(1).len() > first_for(2).len());
    for mut finder in finders() {
        for (bodies, keep) in [Keep::All, Keep::FirstOfEither, Keep::FirstOfBoth]
            .into_iter()
            .enumerate()
        {
            let found = finder.find_impacts(&swept, keep, impact).unwrap();
            let found: Vec<_> = found.iter().map(|hit| (hit.time, hit.pair)).collect();
            assert_eq!(found, first_for(bodies));
        }
        assert_refused(
            finder.find_impacts(&swept, Keep::All, |_| Some(f64::NAN)),
            "gave NaN",
        );
    }
}

#[test]
fn sets_that_make_no_sense_are_refused() {
    let mut finder = PairFinder::new(Backend::Cpu).unwrap();
    let solids = [ball([0.0; 3], 1.0).into(), floor().into()];
    assert_eq!(finder.find_contacts(&[], None).unwrap(), []);
    assert_refused(
        finder.find_contacts(&solids, Some(&[Filter::ALL])),
        "1 were given for 2",
    );
    let cube = |side| Domain::new([0.0; 3], [side; 3], [Periodic; 3]).unwrap();
    for (domain, words) in [
        (Domain::OPEN_2D, "3D"),
        (cube(2.0), "body 0: with the margin"),
        (cube(9.0), "body 1: the plane crosses"),
    ] {
        assert_refused(
            finder.set_domain(domain).find_contacts(&solids, None),
            words,
        );
    }
    assert_refused(
        finder.set_margin(f64::NAN).find_contacts(&solids, None),
        "margin: is NaN",
    );
}
