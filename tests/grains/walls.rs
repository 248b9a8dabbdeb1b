//! The shapes of walls, their motion, and frozen grains.

use cellide::{Backend, Interaction, Wall};

use crate::common::*;

#[test]
fn a_belt_brings_a_ball_to_two_sevenths_of_its_speed() {
    for backend in backends() {
        let belt = floor().with_velocity([1.0, 0.0, 0.0]);
        let simulation = after(springy(backend, [resting()]).gravity(DOWN).wall(belt), 1.2);
        assert_near(grains(&simulation)[0].velocity[0], 2.0 / 7.0, 2e-4);
    }
}

#[test]
fn a_bat_sends_a_ball_off_at_twice_its_speed_from_when_it_is_added() {
    let bat = floor().with_velocity([0.0, 0.0, 1.0]);
    for backend in backends() {
        let builder = springy(backend, [grain([0.0, 0.0, 0.7])]).restitution(1.0);
        let mut simulation = after(builder.dt(5e-4), 0.1);
        simulation.set_walls(std::slice::from_ref(&bat)).unwrap();
        simulation.advance(0.15).unwrap();
        assert_eq!(grains(&simulation)[0].velocity, [0.0; 3]);
        // Neither of these sends the bat back.
        simulation.reset_clock();
        let far = Wall::plane([9.0, 0.0, 0.0], [-1.0, 0.0, 0.0]);
        simulation.set_walls(&[far, bat.clone()]).unwrap();
        simulation.advance(0.1).unwrap();
        assert_near(grains(&simulation)[0].velocity[2], 2.0, 2e-3);
    }
}

#[test]
fn a_shaken_floor_carries_a_grain_along() {
    let shaker = floor().with_vibration([0.0, 0.0, 0.01], 1.0);
    let start = resting().with_velocity([0.0, 0.0, 0.01 * std::f64::consts::TAU]);
    for backend in backends() {
        let builder = springy(backend, [start]).gravity(DOWN).wall(shaker.clone());
        assert_near(grains(&after(builder, 0.75))[0].position[2], 0.49, 2e-4);
    }
}

#[test]
fn a_turning_drum_holds_a_grain_at_the_angle_of_friction() {
    let axis = [0.0, 1.0, 0.0];
    let friction = 0.3_f64;
    let drum = Wall::cylinder([0.0; 3], axis, 3.0).with_rotation([0.0; 3], [0.0, -1.0, 0.0]);
    let (sine, cosine) = friction.atan().sin_cos();
    // Spun by the drum, a lone sphere would soon roll, so it is given a flywheel's head start.
    let start = grain([2.5001 * sine, 0.0, -2.5001 * cosine]).with_spin([0.0, 20.0, 0.0]);
    for backend in backends() {
        let builder = springy(backend, [start]).gravity(DOWN).wall(drum.clone());
        let contact = Interaction::new().with_friction(friction);
        let simulation = after(builder.interaction(contact), 1.0);
        assert_near(grains(&simulation)[0].position[0], start.position[0], 1e-3);
        let load = simulation.forces().unwrap().walls()[0];
        assert_near(load.force[2], -1.0, 1e-3);
        assert_near(load.torque[1], 3.0 * sine, 3e-3);
    }
}

#[test]
fn a_plate_lets_through_only_what_fits_its_opening() {
    let height_over = |backend: Backend, opening: f64, x: f64| {
        let plate = Wall::plate([0.0; 3], [0.0, 0.0, 1.0], opening);
        let builder = springy(backend, [grain([x, 0.0, 0.5])]).gravity(DOWN);
        grains(&after(builder.wall(plate), 1.5))[0].position[2]
    };
    for backend in backends() {
        assert_near(height_over(backend, 0.6, 0.0), 0.5 - 0.5 * 1.5 * 1.5, 1e-5);
        assert_near(height_over(backend, 0.6, 2.0), 0.5, 2e-4);
    }
}

#[test]
fn pillars_obstacles_rims_and_frozen_grains_reflect_a_ball() {
    let ball = grain([-1.1, 0.0, 0.0]).with_velocity([1.0, 0.0, 0.0]);
    let peg = grain([0.0; 3]).with_velocity([5.0; 3]).frozen();
    for backend in backends() {
        for builder in [
            springy(backend, [ball]).wall(Wall::pillar([0.0, 7.0, 0.0], [0.0, 1.0, 0.0], 0.5)),
            springy(backend, [ball]).wall(Wall::sphere([0.0; 3], 0.5)),
            springy(backend, [ball]).wall(Wall::plate([-3.5, 0.0, 0.0], [0.0, 0.0, 1.0], 3.0)),
            springy(backend, [ball, peg, peg]).interaction(Interaction::new().with_stiffness(5e3)),
        ] {
            let end = grains(&after(builder.restitution(1.0).dt(5e-4), 0.2));
            assert_near(end[0].velocity[0], -1.0, 2e-3);
            assert!(end[1..].iter().all(|peg| peg.position == [0.0; 3]));
        }
    }
}
