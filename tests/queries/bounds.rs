//! Bounding volumes hold their points, and closely.

use cellide::query::{Ball, Bounded, OrientedBox, Plane, Solid, Triangle};
use glam::DVec3;

use crate::common::{Draw, UPRIGHT, assert_near, assert_refused, outside};

#[test]
fn the_corners_of_a_turned_box_give_it_back() {
    let mut draw = Draw::new(1);
    let sizes = [
        [1.0; 3],
        [1.0, 1.0, 3.0],
        [0.1, 0.7, 2.0],
        [0.0, 1.0, 1.0],
        [0.0, 0.0, 1.0],
    ];
    for round in 0..300 {
        let half = sizes[round % 5];
        let turn = if round < 5 { UPRIGHT } else { draw.within(1.0) };
        let solid = OrientedBox::new(draw.within(100.0), half, turn).unwrap();
        let corners = solid.corners();
        let mut found = corners.bounding_box().unwrap().half_extents();
        found.sort_by(f64::total_cmp);
        (0..3).for_each(|axis| assert_near(found[axis], half[axis], 1e-9));
        let radius = corners.bounding_ball().unwrap().radius();
        assert_near(radius, solid.bounding_ball().unwrap().radius(), 1e-9);
        let [a, b] = [corners.bounding_aabb(), solid.bounding_aabb()].map(Result::unwrap);
        assert!(DVec3::from(a.min).abs_diff_eq(b.min.into(), 1e-12));
        assert!(DVec3::from(a.max).abs_diff_eq(b.max.into(), 1e-12));
    }
}

#[test]
fn volumes_hold_every_point_and_no_nearby_sphere_is_smaller() {
    let mut draw = Draw::new(2);
    for count in 1..80 {
        let points: Vec<[f64; 3]> = (0..count).map(|_| draw.within(1.0)).collect();
        let (solid, aabb) = (
            points.bounding_box().unwrap(),
            points.bounding_aabb().unwrap(),
        );
        assert!(points.iter().all(|&point| outside(&solid, point) < 1e-12));
        let upright = (DVec3::from(aabb.max) - DVec3::from(aabb.min)).element_product();
        assert!(8.0 * DVec3::from(solid.half_extents()).element_product() <= upright + 1e-12);
        let ball = points.bounding_ball().unwrap();
        let reach = |shift: [f64; 3]| {
            let centre = DVec3::from(ball.centre()) + DVec3::from(shift);
            (points.iter().map(|&point| centre.distance(point.into()))).fold(0.0, f64::max)
        };
        assert_near(reach([0.0; 3]), ball.radius(), 1e-12);
        assert!((0..100).all(|_| reach(draw.within(1e-4)) >= ball.radius() - 1e-12));
    }
}

#[test]
fn shapes_have_bounds_but_planes_and_bad_points_do_not() {
    let ball = Solid::from(Ball::new([1.0; 3], 2.0).unwrap());
    assert_eq!(ball.bounding_aabb().unwrap().min, [-1.0; 3]);
    assert_eq!(ball.bounding_box().unwrap().half_extents(), [2.0; 3]);
    let obtuse = Triangle::new([[0.0, 0.1, 0.0], [-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]).unwrap();
    assert_near(obtuse.bounding_ball().unwrap().radius(), 1.0, 1e-15);
    let plane = Solid::from(Plane::new([0.0; 3], [1.0; 3]).unwrap());
    assert_refused(plane.bounding_ball(), "plane");
    assert_refused([[0.0; 3]; 0].bounding_box(), "at least one");
    assert_refused([[0.0, f64::NAN, 0.0]].bounding_aabb(), "NaN");
}
