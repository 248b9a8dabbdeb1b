//! Starts that overlap.

use cellide::{Boundary, Particle};
use glam::DVec3;

use crate::common::*;

#[test]
fn a_clump_is_moved_apart_about_its_centre_of_mass() {
    let (mut start, _) = mixed_gas(300, 3, 9);
    for body in &mut start {
        body.position = body.position.map(|part| 0.6 * part);
    }
    start[1].position = start[0].position;
    let moment = |bodies: &[Particle]| -> DVec3 {
        bodies
            .iter()
            .map(|body| DVec3::from(body.position) * body.mass)
            .sum()
    };
    let simulation = on_cpu(start.clone()).build().unwrap();
    let state = simulation.state().unwrap();
    assert_eq!(simulation.totals().projections, 1);
    assert_near(state.max_overlap().unwrap(), 0.0, 1e-5);
    assert_near(
        moment(state.particles()).distance(moment(&start)),
        0.0,
        1e-8,
    );
    assert!(
        (state.particles().iter().zip(&start)).all(|(now, then)| now.velocity == then.velocity)
    );
}

#[test]
fn coincident_bodies_in_a_corner_end_up_inside_the_walls() {
    let builder = on_cpu([Particle::new([0.1; 3], 0.5); 20]).domain(cube(5.0, Boundary::Wall));
    assert_near(
        builder
            .build()
            .unwrap()
            .state()
            .unwrap()
            .max_overlap()
            .unwrap(),
        0.0,
        1e-5,
    );
}

#[test]
fn an_overlap_left_by_rounding_is_neither_projected_nor_sticky() {
    let mut simulation = on_cpu([bead(0.0, -1.0), bead(1.0 - 1e-9, 1.0)])
        .build()
        .unwrap();
    assert_near(
        simulation.state().unwrap().max_overlap().unwrap(),
        1e-9,
        1e-15,
    );
    simulation.advance(1.0).unwrap();
    assert_eq!(
        (
            simulation.totals().collisions,
            simulation.totals().projections
        ),
        (0, 0)
    );
}
