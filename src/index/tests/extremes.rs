//! Scenes that are tiny or huge, or that leave their first place and scale far behind.

use super::*;

const FAST: [Structure; 4] = [
    Structure::Sweep,
    Structure::TREE,
    Structure::ORTHTREE,
    Structure::GRID,
];

/// One of a row of balls that do not touch.
fn ball(place: usize, start: f64, spacing: f64) -> Shape<f64> {
    Sphere::new([start + place as f64 * spacing, 0.0, 0.0], 0.4 * spacing).into()
}

fn assert_selective(index: &Index<f64>, probe: Shape<f64>) {
    check_structure(index);
    let counters = index.query_counted(probe, |_, _| ()).unwrap();
    assert!(
        counters.hits == 1 && counters.tests < 50,
        "{index:?} {probe:?} {counters:?}"
    );
}

#[test]
fn an_index_follows_a_scene_that_drifts_grows_or_shrinks() {
    const COUNT: usize = 400;
    let changes = [(1e12, 1.0), (0.0, 1e30), (0.0, 1e-45), (150.0, 1e-9)];
    for (structure, (start, spacing)) in FAST
        .into_iter()
        .flat_map(|each| changes.map(|change| (each, change)))
    {
        let first: Vec<_> = (0..COUNT).map(|place| ball(place, 0.0, 1.0)).collect();
        let later: Vec<_> = (0..COUNT)
            .map(|place| ball(place, start, spacing))
            .collect();
        let [mut at_once, mut singly, mut grown] = [COUNT, COUNT, 3]
            .map(|count| Index::build(structure, Domain::OPEN, &first[..count]).unwrap());
        at_once.move_all(&later).unwrap();
        for (slot, &body) in later.iter().enumerate().cycle().take(2 * COUNT) {
            singly.move_to(singly.handle(slot).unwrap(), body).unwrap();
        }
        (0..3).for_each(|slot| _ = grown.remove(grown.handle(slot).unwrap()).unwrap());
        later
            .iter()
            .for_each(|&body| _ = grown.insert(body).unwrap());
        for index in [at_once, singly, grown] {
            assert_selective(&index, later[COUNT / 3]);
        }
    }
}

#[test]
fn answers_hold_at_every_scale() {
    let random = &mut Random::seed_from_u64(5);
    for scale in [-520, -460, -130, -40, 70, 140, 470].map(|power| 2_f64.powi(power)) {
        let scaled = |at: [f64; 3]| at.map(|value| value * scale);
        let mut body = || match shape(random, -5.0) {
            Shape::Sphere(ball) => Sphere::new(scaled(ball.centre), ball.radius * scale).into(),
            Shape::Aabb(aabb) => Shape::from(Aabb::new(scaled(aabb.min), scaled(aabb.max))),
        };
        let bodies: Vec<_> = (0..60).map(|_| body()).collect();
        let periodic = Domain::new([0.0; 3], scaled([10.0; 3]), [Boundary::Periodic; 3]);
        for domain in [Ok(Domain::OPEN), periodic].into_iter().flatten() {
            for structure in FAST {
                let index = Index::build(structure, domain, &bodies).unwrap();
                let model: Vec<_> = index.iter().collect();
                check_pairs(&index, &model);
                check_query(&index, &model, body());
            }
        }
    }
}

#[test]
fn a_very_short_period_has_few_images() {
    let sides = [Boundary::Open, Boundary::Periodic, Boundary::Open];
    let domain = Domain::new([0.0; 3], [1.0, 1e-70, 1.0], sides).unwrap();
    let points = [0.0, 0.0, 0.5, 1.0].map(|x| Sphere::new([x, 0.0, 0.0], 0.0));
    let index = Index::build(Structure::TREE, domain, &points).unwrap();
    assert_eq!(index.pairs().unwrap()[..], [Pair::new(0, 1)]);
}

#[test]
fn a_ray_reaches_a_far_stray_without_testing_the_rest() {
    let mut bodies: Vec<_> = (0..400).map(|place| ball(place, 0.0, 1.0)).collect();
    bodies.push(Sphere::new([3e30, 4e30, 0.0], 1e29).into());
    let index = Index::build(Structure::TREE, Domain::OPEN, &bodies).unwrap();
    let origin = [0.0, 2.0, 0.0];
    let direction = [0.6, 0.8, 0.0];
    let hit = index
        .cast_ray(origin, direction, f64::INFINITY)
        .unwrap()
        .unwrap();
    assert!(hit.handle.slot() == 400 && (hit.distance / 4.9e30 - 1.0).abs() < 1e-9);

    let AnyStructure::Tree(tree) = &index.accelerator.spatial else {
        panic!("it was built as a tree")
    };
    let start = index
        .accelerator
        .frame
        .bounds(&Sphere::new(origin, 0.0).rounded());
    let mut tested = Vec::new();
    tree.cast(&Ray::new(&start, direction), f32::MAX, &mut |slot| {
        tested.push(slot);
        f32::MAX
    });
    assert_eq!(tested, [400]);
}

#[test]
fn coincident_bodies_leave_nothing_behind() {
    for structure in FAST {
        let bodies = [ball(0, 0.0, 1.0); 2000];
        let mut index = Index::build(structure, Domain::OPEN, &bodies).unwrap();
        for slot in (1..bodies.len()).map(|turn| turn * 7 % bodies.len()) {
            index.remove(index.handle(slot).unwrap()).unwrap();
        }
        assert_selective(&index, bodies[0]);
        assert!(index.census().nodes <= 8, "{structure:?}");
    }
}
