//! Which pairs are found.

use cellide::interop::wgpu31::BodyBuffer;
use cellide::{Aabb, Bodies, Boundary, Domain, Filter, Pair, Sphere};

use crate::engine::{
    Body, Engine, aabbs, boxes_in, brute_force, oracle, scene, sorted, spheres_in,
};

#[test]
fn boxes_are_exact_at_any_offset_and_in_any_unit() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    for (offset, unit) in [(0, 1.0), (4, 1e-9), (1300, 1e12)] {
        let mut bodies = scene(offset, 3000, 8);
        for body in &mut bodies {
            [body.min, body.max] = [body.min, body.max].map(|corner| corner.map(|x| x * unit));
        }
        (bodies[7].min, bodies[7].max) = ([-1e30; 3], [1e30; 3]);
        let lead = vec![0xff; offset as usize];
        let buffer = engine.upload(&[&lead, bytemuck::cast_slice::<_, u8>(&bodies)].concat());
        let expected = brute_force(&aabbs(&bodies));
        assert!(expected.len() > 5000);
        assert_eq!(
            engine.find(&boxes_in(&buffer, 3000).with_offset(offset)),
            expected
        );
    }
}

#[test]
fn only_live_bodies_that_the_filters_allow_are_paired() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let mut bodies = scene(1, 3000, 5);
    let filters: Vec<_> = bodies
        .iter()
        .map(|body| Filter::new(body.groups, body.mask))
        .collect();
    let allowed = brute_force(Bodies::from(&aabbs(&bodies)).with_filters(&filters));
    for (index, body) in bodies.iter_mut().enumerate() {
        match index % 20 {
            0 => body.min[1] = f32::NAN,
            1 => body.max[2] = f32::INFINITY,
            2 => body.min[0] = f32::NEG_INFINITY,
            3 => body.min[0] = body.max[0].next_up(),
            _ => {}
        }
    }
    let (buffer, counter) = (engine.upload(&bodies), engine.upload(&[0u32; 100]));
    let pairs = engine.room_for(50_000);
    for (limit, count) in [(3000, 1777), (3000, 0), (2500, u32::MAX), (0, 9)] {
        let source = boxes_in(&buffer, limit)
            .with_filters(32)
            .with_enabled(0, 0b110);
        let mut encoder = engine.encoder();
        // The count only arrives once the commands run.
        encoder.copy_buffer_to_buffer(&engine.upload(&[count]), 0, &counter, 268, 4);
        let source = source.with_count_from(&counter, 268);
        engine.finder.encode(&mut encoder, &source, &pairs).unwrap();
        engine.run(encoder);
        let is_live = |index: u32| {
            index < count.min(limit as u32)
                && index % 20 > 3
                && bodies[index as usize].flags & 0b110 != 0
        };
        let mut expected = allowed.clone();
        expected.retain(|pair| is_live(pair.i) && is_live(pair.j));
        assert_eq!(expected.is_empty(), count < 10);
        assert_eq!(sorted(engine.list(&pairs)), expected);
    }
}

/// Checks that `found` has each pair once, all that are within `margin`, and none further than
/// `tolerance` beyond it.
fn assert_brackets(found: &[Pair], bodies: Bodies, domain: Domain, margin: f64, tolerance: f64) {
    let within = |margin| oracle(domain, margin).find(bodies).unwrap().sort().to_vec();
    let (least, most) = (within(margin), within(margin + tolerance));
    let lacking = |some: &[Pair], all: &[Pair]| {
        some.iter()
            .copied()
            .find(|pair| all.binary_search(pair).is_err())
    };
    assert!(least.len() > 100 && found.is_sorted_by(|a, b| a < b));
    assert_eq!(lacking(&least, found), None, "lost in {domain:?}");
    assert_eq!(lacking(found, &most), None, "added in {domain:?}");
}

#[test]
fn other_searches_are_supersets_within_the_documented_tolerance() {
    use Boundary::{Open, Periodic, Wall};
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let cube = Domain::new([0.0; 3], [9.1, 8.0, 10.3], [Periodic; 3]).unwrap();
    let domains = [
        Domain::OPEN,
        Domain::OPEN_2D,
        cube,
        Domain::new([-1.0; 3], [0.3, 9.0, 9.0], [Periodic, Wall, Open]).unwrap(),
        cube.with_tilt([3.3, -12.0, 1.7]).unwrap(),
    ];
    // Most bodies lie outside the periodic boxes.
    let bodies = scene(2, 900, 8);
    let buffer = engine.upload(&bodies);
    let spheres: Vec<Sphere> = bodies.iter().map(Body::sphere).collect();
    for (domain, margin) in domains
        .into_iter()
        .flat_map(|domain| [(domain, 0.0), (domain, 0.25)])
    {
        engine.finder.set_domain(domain).set_margin(margin);
        let scale = match (
            domain.boundaries().contains(&Periodic),
            domain.tilt() == [0.0; 3],
        ) {
            (false, _) => 0.0,
            (true, true) => 12.0,
            (true, false) => 40.0,
        };
        let tolerance = 2e-6 * (4.0 + margin) + 2e-5 * scale + 1e-14;
        let found = engine.find(&spheres_in(&buffer, 900));
        assert_brackets(&found, (&spheres).into(), domain, margin, tolerance);
        let found = engine.find(&boxes_in(&buffer, 900));
        assert_brackets(&found, (&aabbs(&bodies)).into(), domain, margin, tolerance);
    }
}

#[test]
fn points_in_a_plane_take_two_floats_each() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let points: Vec<[f32; 2]> = scene(3, 1000, 9)
        .iter()
        .map(|body| [body.min[0], body.min[1]])
        .collect();
    let spheres: Vec<_> = points
        .iter()
        .map(|&[x, y]| Sphere::new([x, y, 0.0], 0.0))
        .collect();
    engine
        .finder
        .set_domain(Domain::OPEN_2D)
        .set_margin(0.5)
        .set_cell_size(Some([3.0; 3]));
    let buffer = engine.upload(&points);
    let found = engine.find(&BodyBuffer::points(&buffer, 1000, 8, 0));
    assert_brackets(&found, (&spheres).into(), Domain::OPEN_2D, 0.5, 1e-6);
}

#[test]
fn two_sets_and_a_static_set_share_one_submission() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let level = scene(4, 2000, 7);
    let level_buffer = engine.upload(&level);
    let mut encoder = engine.encoder();
    let fixed = engine
        .finder
        .encode_static(&mut encoder, &boxes_in(&level_buffer, 2000))
        .unwrap();
    let between = |a: &[Aabb], b: &[Aabb]| {
        oracle(Domain::OPEN, 0.0)
            .find_between(a, b)
            .unwrap()
            .sort()
            .to_vec()
    };

    // Every frame overwrites the same bodies, and outgrows the finder's buffers or leaves them spare.
    let moving = engine.upload(&scene(0, 4000, 1));
    let (mut results, mut commands) = (Vec::new(), Vec::new());
    for count in [300, 4000, 50] {
        let bodies = scene(count as u64, count, 7);
        let frame = engine.upload(&bodies);
        encoder.copy_buffer_to_buffer(&frame, 0, &moving, 0, frame.size());
        let (source, bodies) = (boxes_in(&moving, count), aabbs(&bodies));
        let lists = [(); 3].map(|()| engine.room_for(50_000));
        let finder = &mut engine.finder;
        finder
            .encode_against(&mut encoder, &source, &fixed, &lists[0])
            .unwrap();
        finder.encode(&mut encoder, &source, &lists[1]).unwrap();
        finder
            .encode_between(
                &mut encoder,
                &boxes_in(&level_buffer, 2000),
                &source,
                &lists[2],
            )
            .unwrap();
        let level = aabbs(&level);
        let expected = [
            between(&bodies, &level),
            brute_force(&bodies),
            between(&level, &bodies),
        ];
        results.extend(lists.into_iter().zip(expected));
        commands.push(std::mem::replace(&mut encoder, engine.encoder()).finish());
    }
    engine.queue.submit(commands);
    for (pairs, expected) in &results {
        assert_eq!(&sorted(engine.list(pairs)), expected);
    }

    level_buffer.destroy();
    let (pairs, expected) = &results[6];
    encoder.clear_buffer(pairs.buffer(), 0, None);
    engine
        .finder
        .encode_against(&mut encoder, &boxes_in(&moving, 50), &fixed, pairs)
        .unwrap();
    engine.run(encoder);
    assert!(!expected.is_empty());
    assert_eq!(&sorted(engine.list(pairs)), expected);
}

#[test]
fn worlds_and_exclusions_are_read_from_the_records() {
    let Some(mut engine) = Engine::new() else {
        return;
    };
    let mut bodies = scene(4, 3000, 4);
    bodies.iter_mut().for_each(|body| body.flags %= 50);
    let mut expected = brute_force(&aabbs(&bodies));
    expected.retain(|pair| {
        let [a, b] = [pair.i, pair.j].map(|index| bodies[index as usize]);
        let is_shared = |id: &u32| [b.groups, b.mask].contains(id);
        a.flags == b.flags && ![a.groups, a.mask].iter().any(is_shared)
    });
    assert!(expected.len() > 300);
    let buffer = engine.upload(&bodies);
    let plain = boxes_in(&buffer, 3000);
    assert_eq!(
        engine.find(&plain.with_worlds(0).with_exclusions(32, 2)),
        expected
    );

    let (mut encoder, pairs) = (engine.encoder(), engine.room_for(9));
    let refusals = [
        (plain.with_worlds(0), "only one of the two sets"),
        (plain.with_exclusions(0, 5), "1 to 4"),
        (plain.with_exclusions(32, 4), "past the stride"),
    ];
    for (second, phrase) in refusals {
        let refusal = engine
            .finder
            .encode_between(&mut encoder, &plain, &second, &pairs);
        assert!(
            refusal.unwrap_err().to_string().contains(phrase),
            "{phrase}"
        );
    }
}
