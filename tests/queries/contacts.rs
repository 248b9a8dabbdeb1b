//! 3D contacts against parry, and against their own definition.

use cellide::query::Feature::{Edge, Face, Vertex};
use cellide::query::*;
use glam::{DQuat, DVec3};
use parry3d::query::PointQuery;

use crate::common::*;

/// Parry works in f32, and ends its searches early.
const PARRY: f64 = 2e-4;

#[test]
fn depths_and_normals_agree_with_parry() {
    let (mut draw, mut touching) = (Draw::new(3), 0);
    for round in 0..10_000 {
        let (a, b): (Solid, Solid) = match round % 5 {
            0 => (draw.ball(1.0).into(), draw.ball(1.0).into()),
            1 => (draw.plane().into(), draw.ball(1.0).into()),
            2 => (draw.plane().into(), draw.solid(1.0).into()),
            3 => (draw.solid(1.0).into(), draw.ball(1.0).into()),
            _ => (draw.solid(1.0).into(), draw.solid(1.0).into()),
        };
        let ((here, one), (there, two)) = (in_parry(&a), in_parry(&b));
        let theirs = parry3d::query::contact(&here, &*one, &there, &*two, 10.0);
        let theirs = theirs.unwrap().unwrap();
        let Some(ours) = a.contact(&b, 0.0) else {
            assert!(f64::from(theirs.dist) > -PARRY, "{a:?} {b:?}");
            continue;
        };
        touching += 1;
        assert_near(ours.depth(), -f64::from(theirs.dist), PARRY);
        assert_near(ours.depth(), b.contact(&a, 0.0).unwrap().depth(), 1e-12);
        // Two boxes may have two ways out that parry cannot tell apart. The next test has theirs.
        let agreement = narrow(ours.normal()).dot(theirs.normal1);
        assert!(round % 5 == 4 || agreement > 0.9999, "{a:?} {b:?}");
    }
    assert!((3000..7000).contains(&touching), "{touching}");
}

#[test]
fn a_box_contact_parts_the_boxes_and_its_points_are_on_both() {
    let mut draw = Draw::new(4);
    for round in 0..12_000 {
        let mut solid = || match round % 3 {
            0 => draw.solid(1.0),
            kind => {
                let wobble = if kind == 1 {
                    0.0
                } else {
                    0.1_f64.powi(round % 13)
                };
                let turn = DQuat::from_scaled_axis(draw.within(wobble).into())
                    * DQuat::from_rotation_z(draw.coarse::<1>()[0] * std::f64::consts::FRAC_PI_2);
                let half = draw.coarse().map(f64::abs);
                OrientedBox::new(draw.coarse(), half, turn.to_array()).unwrap()
            }
        };
        let (a, b) = (solid(), solid());
        let Some(contact) = contact_box_box(&a, &b, 0.0) else {
            assert!(
                a.corners()
                    .iter()
                    .all(|&corner| outside(&b, corner) > -1e-12)
            );
            continue;
        };
        let normal = DVec3::from(contact.normal());
        let reach = |solid: &OrientedBox, way: DVec3| {
            (solid
                .corners()
                .map(|corner| way.dot(corner.into()))
                .into_iter())
            .fold(f64::MIN, f64::max)
        };
        assert_near(normal.length(), 1.0, 1e-12);
        assert_near(
            reach(&a, normal) + reach(&b, -normal),
            contact.depth(),
            1e-7,
        );
        assert!(!contact.points().is_empty());
        for point in contact.points() {
            // Faces within a cosine of 0.99 of the normal are clipped, and measure along their own.
            let share = 1.0 / 0.99 - 0.5;
            let furthest = outside(&a, point.position).max(outside(&b, point.position));
            assert!(
                furthest <= share * contact.depth() + 1e-7,
                "{round}: {furthest} away\n{a:?}\n{b:?}\n{contact:?}"
            );
            assert!((-1e-7..=contact.depth()).contains(&point.depth));
        }
    }
}

#[test]
fn spheres_and_triangles_agree_with_parry_and_flat_triangles_with_their_edges() {
    let mut draw = Draw::new(5);
    for round in 0..6000 {
        let mut point = || {
            if round % 2 == 0 {
                draw.within(1.0)
            } else {
                draw.coarse()
            }
        };
        let (corners, centre) = ([point(), point(), point()], point());
        let triangle = Triangle::new(corners).unwrap();
        let contact = contact_sphere_triangle(&ball(centre, 0.5), &triangle, 9.0).unwrap();
        let [a, b, c] = corners.map(DVec3::from);
        let distance = if (b - a).cross(c - a) == DVec3::ZERO {
            from_edge(centre.into(), [a, b]).min(from_edge(centre.into(), [b, c]))
        } else {
            let [a, b, c] = corners.map(narrow);
            let theirs = parry3d::shape::Triangle::new(a, b, c);
            theirs.distance_to_local_point(narrow(centre), true).into()
        };
        assert_near(contact.depth(), 0.5 - distance, PARRY);
        let nearest = DVec3::from(centre) + DVec3::from(contact.normal()) * (0.5 - contact.depth());
        assert!(contact_sphere_triangle(&ball(nearest.into(), 1e-12), &triangle, 0.0).is_some());
    }
}

#[test]
fn touching_counts_and_features_are_told_apart() {
    let cube = upright([0.0; 3], [1.0; 3]);
    let beside = [
        ([1.0, 0.0, 0.0], 1.0, Face),
        ([3.0, 4.0, 0.0], 5.0, Edge),
        ([1.0, 2.0, 2.0], 3.0, Vertex),
    ];
    for (way, radius, feature) in beside {
        let touch = |radius| contact_box_sphere(&cube, &ball(way.map(|x| x + 1.0), radius), 0.0);
        let contact = touch(radius).unwrap();
        assert_eq!((contact.depth(), contact.features()[0]), (0.0, feature));
        assert!(touch(radius.next_down()).is_none());
    }
    let turned = |z, axis: DVec3, angle| {
        let turn = DQuat::from_axis_angle(axis.normalize(), angle).to_array();
        OrientedBox::new([0.0, 0.0, z], [1.0; 3], turn).unwrap()
    };
    let parts = |a, b| {
        let contact = contact_box_box(&a, &b, 0.0).unwrap();
        (contact.features(), contact.points().len())
    };
    let eighth = std::f64::consts::FRAC_PI_4;
    assert_eq!(parts(cube, turned(2.0, DVec3::Z, 0.0)), ([Face; 2], 4));
    assert_eq!(parts(cube, turned(1.99, DVec3::Z, eighth)), ([Face; 2], 8));
    assert_eq!(
        parts(cube, turned(2.4, DVec3::X, eighth)),
        ([Face, Edge], 2)
    );
    assert_eq!(
        parts(cube, turned(2.7, DVec3::new(1.0, 1.0, 0.0), 0.955)),
        ([Face, Vertex], 1)
    );
    assert_eq!(
        parts(turned(0.0, DVec3::X, eighth), turned(2.8, DVec3::Y, eighth)),
        ([Edge; 2], 1)
    );
    let resting = contact_box_plane(&upright([0.0, 0.0, 1.0], [1.0; 3]), &floor(), 0.0);
    assert_eq!(resting.unwrap().points().len(), 4);
}

#[test]
fn every_margin_has_its_meaning() {
    let shapes = |z| {
        [
            Solid::from(ball([0.0, 0.0, z], 1.0)),
            upright([0.0, 0.0, z], [1.0; 3]).into(),
        ]
    };
    for below in shapes(-1.0).into_iter().chain([floor().into()]) {
        for (sunk, clear) in shapes(0.75).into_iter().zip(shapes(1.25)) {
            let margins = [f64::NEG_INFINITY, -0.3, -0.2, f64::NAN, 0.3, f64::INFINITY];
            let found =
                |solid: Solid| margins.map(|margin| solid.contact(&below, margin).is_some());
            assert_eq!(found(sunk), [false, false, true, true, true, true]);
            assert_eq!(found(clear), [false, false, false, false, true, true]);
        }
    }
}

#[test]
fn bad_shapes_are_refused_with_the_cause() {
    assert_refused(Ball::new([0.0; 3], -1.0), "radius: is -1.0");
    assert_refused(Plane::new([0.0; 3], [0.0; 3]), "normal: is zero");
    assert_refused(
        OrientedBox::new([0.0; 3], [1.0, -2.0, 1.0], UPRIGHT),
        "extent: is -2.0",
    );
    assert_refused(
        OrientedBox::new([0.0; 3], [1.0; 3], [0.0; 4]),
        "orientation",
    );
    assert_refused(Triangle::new([[f64::NAN; 3]; 3]), "NaN");
    assert_refused(ball([0.0; 3], 1.0).moving([f64::INFINITY; 3]), "velocity");
}
