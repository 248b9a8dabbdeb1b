use cellide::query::{Ball, DistanceField, Mesh, OrientedBox, Plane};
use glam::{DQuat, DVec3};
use parry3d::math::Vector;
use parry3d::query::PointQuery;
use parry3d::shape::{Capsule, Cuboid, Cylinder, TriMesh};

use crate::common::*;

fn nearest_by_parry(shape: &dyn PointQuery, point: DVec3) -> (f64, DVec3) {
    let found = shape.project_local_point(Vector::from(point.as_vec3().to_array()), false);
    let nearest = DVec3::from(found.point.to_array().map(f64::from));
    let sign = if found.is_inside { -1.0 } else { 1.0 };
    (sign * nearest.distance(point), nearest)
}

#[test]
fn analytic_fields_agree_with_parry() {
    let (centre, turn) = (
        DVec3::new(0.3, -0.2, 0.1),
        DQuat::from_scaled_axis([0.4, 0.9, -0.5].into()),
    );
    let (at, axis) = (centre.into(), (turn * DVec3::Y * 3.0).into());
    let cuboid = OrientedBox::new(at, [1.0, 2.0, 0.5], turn.into()).unwrap();
    let cases: [(DistanceField, &dyn PointQuery); 4] = [
        (
            Ball::new(at, 1.5).unwrap().into(),
            &parry3d::shape::Ball::new(1.5),
        ),
        (cuboid.into(), &Cuboid::new([1.0, 2.0, 0.5].into())),
        (
            DistanceField::cylinder(at, axis, 1.5, 2.0).unwrap(),
            &Cylinder::new(1.0, 1.5),
        ),
        (
            DistanceField::capsule(at, axis, 1.5, 2.0).unwrap(),
            &Capsule::new_y(1.0, 1.5),
        ),
    ];
    for (field, shape) in cases {
        for own in points(1, 2.5).take(1000) {
            let (point, (distance, nearest)) =
                ((centre + turn * own).into(), nearest_by_parry(shape, own));
            assert!(
                (field.distance(point) - distance).abs() < 1e-5,
                "{field:?} {own}"
            );
            assert!((centre + turn * nearest).distance(field.nearest_point(point).into()) < 1e-4);
            assert!(
                (turn * (own - nearest)).distance(DVec3::from(field.normal(point)) * distance)
                    < 1e-4
            );
            let container = field.clone().inverted();
            assert_eq!(container.distance(point), -field.distance(point));
            assert_eq!(container.nearest_point(point), field.nearest_point(point));
        }
        assert!(DVec3::from(field.normal(at)).is_normalized());
    }
}

#[test]
fn planes_and_tori_have_their_closed_forms() {
    let plane = DistanceField::from(Plane::new([1.0; 3], [0.0, 3.0, -4.0]).unwrap());
    let torus = DistanceField::torus([0.0; 3], [-1.0, 0.0, 0.0], 2.0, 0.8).unwrap();
    for point in points(2, 3.0).take(1000) {
        let height = 0.6 * (point.y - 1.0) - 0.8 * (point.z - 1.0);
        assert!((plane.distance(point.into()) - height).abs() < 1e-14);
        let from_ring = (point.y.hypot(point.z) - 2.0).hypot(point.x);
        assert!((torus.distance(point.into()) - from_ring + 0.8).abs() < 1e-14);
        assert!(torus.distance(torus.nearest_point(point.into())).abs() < 1e-14);
    }
}

#[test]
fn a_sampled_torus_agrees_with_parry_near_and_far() {
    let mesh = torus(12);
    let (field, cell) = (DistanceField::from_mesh(&mesh, 20).unwrap(), 5.6 / 20.0);
    let exact = DistanceField::torus([0.0; 3], UP, 2.0, 0.8).unwrap();
    let vertices = mesh
        .vertices()
        .iter()
        .map(|at| at.map(|part| part as f32).into());
    let peer = TriMesh::new(vertices.collect(), mesh.triangles().to_vec()).unwrap();
    for point in points(3, 3.0).take(1000).chain(points(4, 30.0).take(200)) {
        let (at, smooth) = (point.into(), exact.distance(point.into()));
        let distance = nearest_by_parry(&peer, point).0.abs();
        assert!((point.distance(field.nearest_point(at).into()) - distance).abs() < 1e-4);
        let allowed = if point.length() > 8.0 {
            1e-4
        } else {
            0.87 * cell
        };
        assert!(
            (field.distance(at).abs() - distance).abs() < allowed,
            "{point}"
        );
        assert!(
            smooth.abs() < 0.2 || field.distance(at) * smooth > 0.0,
            "{point}"
        );
        if smooth.abs() < 0.3 {
            assert!(DVec3::from(field.normal(at)).dot(exact.normal(at).into()) > 0.9);
        }
    }
}

/// Rows of samples run exactly along this box's edges, faces and diagonals.
#[test]
fn any_winding_gives_the_same_solid() {
    let mesh = cuboid([1.0; 3]);
    let exact = DistanceField::from(OrientedBox::new([0.0; 3], [1.0; 3], UPRIGHT).unwrap());
    for flipped in [0, 5, 12] {
        let mut triangles = mesh.triangles().to_vec();
        triangles[..flipped]
            .iter_mut()
            .for_each(|corners| corners.reverse());
        let mesh = Mesh::new(mesh.vertices().to_vec(), triangles).unwrap();
        let field = DistanceField::from_mesh(&mesh, 8).unwrap();
        for point in points(5, 2.0).take(3000) {
            let node = ((point * 4.0).round() / 4.0).into();
            assert!(
                (field.distance(node) - exact.distance(node)).abs() < 1e-6,
                "{node:?}"
            );
        }
    }
}

#[test]
fn overlapping_solids_are_one() {
    let first = cuboid([1.0; 3]);
    let second = first.map(|at| at.map(|part| part + 0.9)).unwrap();
    let both: Vec<_> = first
        .faces()
        .chain(second.faces())
        .map(|face| face.corners())
        .collect();
    let field = DistanceField::from_mesh(&Mesh::welded(&both).unwrap(), 12).unwrap();
    assert!(field.distance([0.45; 3]) < -0.3);
}

#[test]
fn bad_shapes_are_refused_with_the_cause() {
    let whole = cuboid([1.0; 3]);
    let with = |triangles: &[[u32; 3]]| Mesh::new(whole.vertices().to_vec(), triangles.to_vec());
    assert_refused(with(&[]), "has 0 triangles");
    assert_refused(with(&[[0, 1, 8]]), "there are 8 vertices");
    assert_refused(whole.map(|_| [f64::NAN; 3]), "must be finite");
    let open = with(&whole.triangles()[1..]).unwrap();
    assert_refused(
        DistanceField::from_mesh(&open, 8),
        "not closed: 3 of its edges",
    );
    assert_refused(DistanceField::from_mesh(&whole, 3), "from 4 to 1024");
    assert_refused(
        DistanceField::from_mesh(&whole, 1024),
        "the limit is 16777216",
    );
    assert_refused(
        DistanceField::from_mesh(&cuboid([1.0, 1.0, 0.0]), 8),
        "has no inside",
    );
    assert_refused(
        DistanceField::from_mesh(&cuboid([1.0, 1.0, 0.01]), 8),
        "no sample is inside",
    );
    assert_refused(
        DistanceField::torus([0.0; 3], UP, 1.0, 2.0),
        "at most the radius",
    );
    assert_refused(
        DistanceField::capsule([0.0; 3], [0.0; 3], 1.0, 2.0),
        "axis: is zero",
    );
    assert_refused(
        DistanceField::cylinder([0.0; 3], UP, 1.0, -2.0),
        "length: is -2.0",
    );
}
