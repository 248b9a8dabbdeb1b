//! Casts and the queries that take a closure, against the touch test.

use super::*;

fn small_bodies(random: &mut Random, corner: f64) -> Vec<Shape<f64>> {
    let is_small = |shape: &Shape<f64>| (0..3).all(|axis| shape.rounded().half_width(axis) < 1.0);
    let all = (0..150).map(|_| shape(random, corner));
    all.filter(is_small).collect()
}

fn shifted(shape: Shape<f64>, by: DVec3) -> Shape<f64> {
    let moved = |point: [f64; 3]| (DVec3::from(point) + by).into();
    match shape {
        Shape::Sphere(sphere) => Sphere::new(moved(sphere.centre), sphere.radius).into(),
        Shape::Aabb(aabb) => Aabb::new(moved(aabb.min), moved(aabb.max)).into(),
    }
}

/// Each hit is where the shapes first touch, and whatever the shape touches on its way was hit by
/// then.
#[test]
fn sweeps_hit_what_the_moving_shape_touches() {
    const LENGTH: f64 = 24.0;
    for (seed, (domain, corner)) in worlds().into_iter().enumerate() {
        let random = &mut Random::seed_from_u64(seed as u64);
        let bodies = small_bodies(random, corner);
        let [naive, tree] = [Structure::Naive, Structure::TREE]
            .map(|structure| Index::build(structure, domain, &bodies).unwrap());
        let open = [Domain::OPEN_2D, Domain::OPEN][domain.dim() - 2];
        let tolerance = 1e-6 + 1e-15 * corner;
        let mut count = 0;
        for moving in small_bodies(random, corner) {
            let direction: [f64; 3] = from_fn(|axis| match random.random_range(0..3) {
                0 if axis != 1 => 0.0,
                _ => random.random_range(-1.0..1.0),
            });
            let way = cast_distance::flattened(direction, &domain).normalize();
            let cast = Cast::shape(moving, direction, LENGTH);
            let hits = tree.cast_all(cast, |hit| Some(hit.distance)).unwrap();
            assert_eq!(
                hits,
                naive.cast_all(cast, |hit| Some(hit.distance)).unwrap()
            );
            assert!(hits.is_sorted_by(|a, b| a.distance <= b.distance && a != b));
            for hit in &hits {
                let image = shifted(bodies[hit.handle.slot()], hit.shift.into()).rounded();
                let touches_at = |distance: f64, margin: f64| {
                    touches(
                        &shifted(moving, way * distance).rounded(),
                        &image,
                        &open,
                        margin,
                    )
                };
                assert!(touches_at(hit.distance, tolerance), "{cast:?} {hit:?}");
                let earlier = hit.distance - 1e-3;
                assert!(
                    earlier < 0.0 || corner > 1e6 || !touches_at(earlier, 0.0),
                    "{hit:?}"
                );
            }
            for distance in (1..100)
                .map(|step| 0.24 * f64::from(step))
                .filter(|_| corner < 1e6)
            {
                let was_hit = |handle: Handle| {
                    let is_by_then = |hit: &Hit| hit.distance <= distance + tolerance;
                    hits.iter()
                        .any(|hit| hit.handle == handle && is_by_then(hit))
                };
                let missed = tree.query_any(shifted(moving, way * distance), |hit| !was_hit(hit));
                assert_eq!(missed.unwrap(), None, "{cast:?} at {distance}");
            }

            let is_odd = |hit: &Hit| hit.id % 2 == 1;
            let first = tree.cast(cast, |hit| match is_odd(&hit) {
                true => CastAction::Clip(hit.distance),
                false => CastAction::Skip,
            });
            let key = |hit: Hit| (hit.handle, hit.distance);
            assert_eq!(
                first.unwrap().map(key),
                hits.iter().copied().find(is_odd).map(key)
            );
            let mut calls = 0;
            let any = tree.cast(cast, |hit| {
                calls += 1;
                CastAction::Stop(hit.distance)
            });
            assert!(any.unwrap().is_none_or(|hit| hits.contains(&hit)));
            assert_eq!(calls, hits.len().min(1));
            count += hits.len();
        }
        assert!(count > 100, "{domain:?}");
    }
}

#[test]
fn a_ray_meets_each_image_and_a_floor_wider_than_the_period() {
    use Boundary::{Open, Periodic};
    let domain = Domain::new([0.0; 3], [10.0; 3], [Periodic, Periodic, Open]).unwrap();
    let floor = Aabb::new([-1e9, -1e9, -1.0], [1e9, 1e9, 0.0]).into();
    let bodies: [Shape<f64>; 2] = [Sphere::new([2.0, 5.0, 3.0], 1.0).into(), floor];
    let index = Index::build(Structure::TREE, domain, &bodies).unwrap();
    let ray = Cast::ray([5.0, 5.0, 3.0], [1.0, 0.0, 0.0], 26.0);
    let hits = index.cast_all(ray, |hit| Some(hit.distance)).unwrap();
    let found = hits.iter().map(|hit| (hit.distance, hit.shift[0]));
    assert!(found.eq([(6.0, 10.0), (16.0, 20.0), (26.0, 30.0)]));
    let down = index
        .cast_ray([0.0, 0.0, 30.0], [4.0, 0.0, -3.0], 99.0)
        .unwrap();
    assert!((down.unwrap().distance - 50.0).abs() < 1e-12);
    for length in [f64::INFINITY, 1e6] {
        let error = index.cast_ray([0.0; 3], [1.0; 3], length).unwrap_err();
        assert!(error.to_string().contains("10000 periods"), "{error}");
    }
    let error = index.cast(ray, |_| CastAction::Clip(f64::NAN)).unwrap_err();
    assert!(error.to_string().contains("NaN"), "{error}");
}

#[test]
fn nearest_within_is_the_start_of_all_the_bodies_in_order() {
    for (seed, (domain, corner)) in worlds().into_iter().enumerate() {
        let random = &mut Random::seed_from_u64(seed as u64);
        let bodies = small_bodies(random, corner);
        let [naive, tree] = [Structure::Naive, Structure::TREE]
            .map(|structure| Index::build(structure, domain, &bodies).unwrap());
        for reach in [0.0, 1.0, 3.0, 1e300, f64::INFINITY].repeat(10) {
            let point = shape(random, corner).rounded().min;
            let count = [1, 5, 999][random.random_range(0..3)];
            let mut expected = naive.nearest(point, bodies.len()).unwrap();
            expected.retain(|hit| hit.distance <= reach && hit.id % 3 == 0);
            expected.truncate(count);
            let found = tree.nearest_within(point, count, reach, |hit| hit.id % 3 == 0);
            assert_eq!(found.unwrap(), expected);
        }
    }
}
