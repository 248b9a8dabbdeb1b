use cellide::query::{Mesh, Segment, Triangle, impact_edge_edge, impact_point_triangle};
use cellide::{Backend, PairFinder};
use glam::{DQuat, DVec3};

use crate::common::*;

const TOLERANCE: f64 = 1e-9;

fn posed(mesh: &Mesh, turn: DVec3, shift: DVec3) -> Mesh {
    mesh.map(|at| (DQuat::from_scaled_axis(turn) * DVec3::from(at) + shift).into())
        .unwrap()
}

/// Every vertex against every face, and every edge against every edge.
fn by_brute_force(first: [&Mesh; 2], second: [&Mesh; 2]) -> Option<f64> {
    let faces = |[from, to]: [&Mesh; 2]| -> Vec<[Triangle; 2]> {
        from.faces().zip(to.faces()).map(Into::into).collect()
    };
    let edges = |meshes| -> Vec<[Segment; 2]> {
        let side = |face: Triangle, at: usize| {
            Segment::new(face.corners()[at], face.corners()[(at + 1) % 3]).unwrap()
        };
        (faces(meshes).into_iter())
            .flat_map(|forms| [0, 1, 2].map(|at| forms.map(|face| side(face, at))))
            .collect()
    };
    let mut times = Vec::new();
    for (one, other) in [(first, second), (second, first)] {
        for (&from, &to) in one[0].vertices().iter().zip(one[1].vertices()) {
            let path = Segment::new(from, to).unwrap();
            times.extend(
                faces(other)
                    .iter()
                    .filter_map(|face| impact_point_triangle(&path, face, TOLERANCE)),
            );
        }
    }
    let others = edges(second);
    for edge in edges(first) {
        times.extend(
            others
                .iter()
                .filter_map(|other| impact_edge_edge(&edge, other, TOLERANCE)),
        );
    }
    times.into_iter().reduce(f64::min)
}

#[test]
fn the_earliest_impact_is_that_of_brute_force() {
    let mut finders: Vec<_> = backends()
        .map(|backend| PairFinder::new(backend).unwrap())
        .collect();
    let (ring, brick, mut random, mut hits) =
        (torus(4), cuboid([0.3, 0.5, 0.7]), points(7, 1.0), 0);
    for _ in 0..16 {
        let mut next = || random.next().unwrap();
        let first = [(); 2].map(|()| posed(&ring, 0.5 * next(), next()));
        let second = [7.0, -2.0].map(|z| posed(&brick, next(), (4.0 * next()).with_z(z)));
        let expected = by_brute_force(first.each_ref(), second.each_ref());
        hits += usize::from(expected.is_some());
        for finder in &mut finders {
            let found = finder.find_mesh_impact(first.each_ref(), second.each_ref(), TOLERANCE);
            assert_eq!(found.unwrap().map(|impact| impact.time), expected);
        }
    }
    assert!((3..16).contains(&hits), "{hits}");
}

#[test]
fn crossed_bars_meet_edge_to_edge_or_already_cross() {
    let (bar, finder) = (
        cuboid([3.0, 0.5, 0.5]),
        &mut PairFinder::new(Backend::Cpu).unwrap(),
    );
    let across = |z: f64| {
        posed(
            &cuboid([0.4, 3.0, 0.5]),
            DVec3::ZERO,
            DVec3::new(0.7, 0.2, z),
        )
    };
    let mut time = |from, to| {
        finder
            .find_mesh_impact([&bar; 2], [&across(from), &across(to)], TOLERANCE)
            .unwrap()
            .map(|impact| impact.time)
    };
    assert!((time(3.0, -5.0).unwrap() - 0.25).abs() < 1e-9);
    assert_eq!(time(0.37, 0.37), Some(0.0));
    assert_eq!(time(3.0, 1.01), None);
    assert_refused(
        finder.find_mesh_impact([&bar, &torus(4)], [&bar; 2], 0.0),
        "other triangles",
    );
    assert_refused(
        finder.find_mesh_impact([&bar; 2], [&bar; 2], f64::NAN),
        "tolerance",
    );
}
