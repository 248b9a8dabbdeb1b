//! Each body's neighbours, against the lists that the host makes from brute force.

use cellide::interop::wgpu31::{BodyBuffer, NeighbourBuffer};
use cellide::{Aabb, Boundary, Domain, NeighbourLists};

use crate::engine::{Engine, aabbs, boxes_in, oracle, scene, spheres_in};

struct Outcome {
    lists: Vec<Vec<u32>>,
    order: Vec<u32>,
    workgroups: [u32; 3],
    count: u32,
    overflow: u32,
    needed: u32,
    bodies: u32,
}

fn read(engine: &Engine, neighbours: &NeighbourBuffer, count: usize) -> Outcome {
    let offsets: Vec<u32> = engine.read(neighbours.offsets());
    let indices: Vec<u32> = engine.read(neighbours.indices());
    let status: Vec<u32> = engine.read(neighbours.status());
    assert_eq!((offsets[0], offsets[count]), (0, status[3]));
    let list = |ends: &[u32]| indices[ends[0] as usize..ends[1] as usize].to_vec();
    Outcome {
        lists: offsets[..=count].windows(2).map(list).collect(),
        order: engine.read(neighbours.order())[..count].to_vec(),
        workgroups: [status[0], status[1], status[2]],
        count: status[3],
        overflow: status[4],
        needed: status[5],
        bodies: status[6],
    }
}

fn list(engine: &mut Engine, bodies: &BodyBuffer, neighbours: &NeighbourBuffer) {
    let mut encoder = engine.encoder();
    (engine
        .finder
        .encode_neighbours(&mut encoder, bodies, neighbours))
    .unwrap();
    engine.run(encoder);
}

fn expected(boxes: &[Aabb]) -> NeighbourLists {
    let mut finder = oracle(Domain::OPEN, 0.0);
    finder.find(boxes).unwrap().neighbour_lists()
}

fn assert_same(found: &[Vec<u32>], expected: &NeighbourLists, is_sorted: bool) {
    for (body, list) in found.iter().enumerate() {
        let mut list = list.clone();
        if !is_sorted {
            list.sort_unstable();
        }
        assert_eq!(list, expected.get(body).unwrap(), "body {body}");
    }
}

#[test]
fn lists_match_brute_force_in_any_order_or_sorted() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let mut neighbours = NeighbourBuffer::new(&engine.finder, 7000, 200_000).unwrap();
    // The sizes lie either side of a tile of the prefix sum, and shrink, to show up stale data.
    for (seed, count) in [(1, 7000), (2, 2048), (3, 2047), (4, 1)] {
        let bodies = scene(seed, count, 8);
        let buffer = engine.upload(&bodies);
        let expected = expected(&aabbs(&bodies));
        for is_sorted in [false, true] {
            neighbours.set_sorted(is_sorted);
            list(&mut engine, &boxes_in(&buffer, count), &neighbours);
            let mut found = read(&engine, &neighbours, count);
            let total = expected.indices().len() as u32;
            assert_eq!(
                (found.count, found.overflow, found.needed),
                (total, 0, total)
            );
            assert_eq!(found.workgroups, [count.div_ceil(64) as u32, 1, 1]);
            assert_same(&found.lists, &expected, is_sorted);
            found.order.sort_unstable();
            assert!(found.order.into_iter().eq(0..count as u32));
        }
    }
}

#[test]
fn skipped_bodies_have_empty_lists_and_come_last() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let bodies = scene(5, 3000, 6);
    let buffer = engine.upload(&bodies);
    let neighbours = NeighbourBuffer::new(&engine.finder, 3000, 200_000).unwrap();
    list(
        &mut engine,
        &boxes_in(&buffer, 3000).with_enabled(0, 1),
        &neighbours,
    );
    let mut found = read(&engine, &neighbours, 3000);

    let is_enabled = |body: &u32| bodies[*body as usize].flags & 1 != 0;
    let all = expected(&aabbs(&bodies));
    for (list, body) in found.lists.iter_mut().zip(0_u32..) {
        list.sort_unstable();
        let partners = all.get(body as usize).unwrap().iter().copied();
        let kept = partners.filter(|other| is_enabled(&body) && is_enabled(other));
        assert_eq!(*list, kept.collect::<Vec<_>>());
    }
    let (enabled, skipped) = found.order.split_at(found.bodies as usize);
    assert!(enabled.iter().all(is_enabled) && !skipped.iter().any(is_enabled));
    assert_eq!(enabled.len(), (0..3000).filter(is_enabled).count());
}

#[test]
fn an_overflow_is_flagged_and_leaves_true_lists() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let bodies = scene(6, 2000, 5);
    let buffer = engine.upload(&bodies);
    let expected = expected(&aabbs(&bodies));
    let total = expected.indices().len() as u32;
    for (capacity, is_sorted) in [(total - 1, false), (101, true), (total, true)] {
        let mut neighbours = NeighbourBuffer::new(&engine.finder, 2000, capacity).unwrap();
        neighbours.set_sorted(is_sorted);
        list(&mut engine, &boxes_in(&buffer, 2000), &neighbours);
        let found = read(&engine, &neighbours, 2000);
        assert_eq!(found.overflow, u32::from(capacity < total));
        assert_eq!((found.count, found.needed), (capacity / 2 * 2, total));
        for (body, list) in found.lists.iter().enumerate() {
            let partners = expected.get(body).unwrap();
            assert!(list.iter().all(|other| partners.contains(other)));
        }
    }
}

#[test]
fn lists_between_two_sets_belong_to_the_first() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let (first, second) = (scene(7, 900, 6), scene(8, 2500, 6));
    let buffers = [engine.upload(&first), engine.upload(&second)];
    let sets = [boxes_in(&buffers[0], 900), boxes_in(&buffers[1], 2500)];
    let mut finder = oracle(Domain::OPEN, 0.0);
    let pairs = finder.find_between(&aabbs(&first), &aabbs(&second));
    let expected = pairs.unwrap().neighbour_lists();
    assert!(expected.indices().len() > 1000);

    let mut between = NeighbourBuffer::new(&engine.finder, 900, 50_000).unwrap();
    between.set_sorted(true);
    let against = NeighbourBuffer::new(&engine.finder, 900, 50_000).unwrap();
    let mut encoder = engine.encoder();
    let finder = &mut engine.finder;
    (finder.encode_neighbours_between(&mut encoder, &sets[0], &sets[1], &between)).unwrap();
    let fixed = finder.encode_static(&mut encoder, &sets[1]).unwrap();
    (finder.encode_neighbours_against(&mut encoder, &sets[0], &fixed, &against)).unwrap();
    engine.run(encoder);
    assert_same(&read(&engine, &between, 900).lists, &expected, true);
    assert_same(&read(&engine, &against, 900).lists, &expected, false);
}

#[test]
fn a_periodic_lattice_gives_every_point_six_neighbours() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let site = |n: u16| [n % 10, n / 10 % 10, n / 100].map(f32::from);
    let buffer = engine.upload(&(0..1000).map(site).collect::<Vec<_>>());
    let domain = Domain::new([0.0; 3], [10.0; 3], [Boundary::Periodic; 3]).unwrap();
    engine.finder.set_domain(domain).set_margin(1.1);
    let mut neighbours = NeighbourBuffer::new(&engine.finder, 1000, 6000).unwrap();
    neighbours.set_sorted(true);
    list(
        &mut engine,
        &BodyBuffer::points(&buffer, 1000, 12, 0),
        &neighbours,
    );
    let found = read(&engine, &neighbours, 1000);
    assert!(found.lists.iter().all(|list| list.len() == 6));
    assert_eq!(found.lists[0], [1, 9, 10, 90, 100, 900]);
}

#[test]
fn too_many_bodies_are_refused_with_both_numbers() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let buffer = engine.upload(&scene(9, 50, 3));
    let neighbours = NeighbourBuffer::new(&engine.finder, 49, 1000).unwrap();
    let mut encoder = engine.encoder();
    let bodies = spheres_in(&buffer, 50);
    let error = (engine
        .finder
        .encode_neighbours(&mut encoder, &bodies, &neighbours))
    .unwrap_err();
    assert!(error.to_string().contains("49 bodies, and 50"), "{error}");
    let error = NeighbourBuffer::new(&engine.finder, 10, u32::MAX).unwrap_err();
    assert!(error.to_string().contains("16777216"), "{error}");
}
