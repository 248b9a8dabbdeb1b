//! Lasting contacts: stacks, slopes and piles.

use cellide::{Form, Interaction, Particle, Wall};

use crate::common::*;

fn cube_at(position: [f64; 3]) -> (Particle, Form) {
    (Particle::new(position, 0.0), Form::cuboid([0.5; 3]))
}

#[test]
fn a_stack_of_ten_stands() {
    for (offset, restitution) in [(0.0, 1.0), (0.05, 0.0)] {
        let cube = |level: i32| {
            let aside = offset * f64::from(level % 3 - 1);
            let level = f64::from(level);
            let (particle, form) = cube_at([aside, -aside, 0.5 + level]);
            (
                particle,
                form.with_orientation([0.0, 0.0, offset * level, 1.0]),
            )
        };
        let stack = on_slope(rigid((0..10).map(cube)), 0.5, 0.0).restitution(restitution);
        for (found, level) in after(stack, 20.0).iter().zip(0..) {
            (0..3).for_each(|axis| {
                assert_near(found.position[axis], cube(level).0.position[axis], 0.02)
            });
            assert!(
                found.velocity.iter().all(|part| part.abs() < 1e-3),
                "{found:?}"
            );
        }
    }
}

#[test]
fn a_box_overhangs_only_while_its_centre_is_supported() {
    for (overhang, falls) in [(0.45, false), (0.55, true)] {
        let two = rigid([cube_at([0.0, 0.0, 0.5]), cube_at([overhang, 0.0, 1.5])]);
        assert_eq!(
            after(on_slope(two, 0.5, 0.0), 4.0)[1].position[2] < 1.0,
            falls
        );
    }
}

#[test]
fn a_box_sticks_or_slides_by_coulombs_law() {
    for angle in [0.35_f64, 0.42, 0.6] {
        let pull = (G * (angle.sin() - 0.4 * angle.cos())).max(0.0);
        let slid = after(on_slope(rigid([cube_at([0.0, 0.0, 0.5])]), 0.4, angle), 2.0)[0];
        assert_near(slid.velocity[0], 2.0 * pull, 0.01);
        assert_near(slid.position[0], 2.0 * pull, 0.02);
    }
}

#[test]
fn a_ball_rolls_at_five_sevenths_and_rolling_friction_stops_it() {
    let ball = Particle::new([0.0, 0.0, 0.5], 0.5);
    let rolled = after(on_slope(rigid([(ball, Form::SPHERE)]), 0.5, 0.3), 2.0)[0];
    assert_near(
        rolled.velocity[0],
        2.0 * G * 0.3_f64.sin() * 5.0 / 7.0,
        0.005,
    );
    assert_near(rolled.spin[1] * 0.5, rolled.velocity[0], 0.005);

    let rolling = ball
        .with_velocity([2.0, 0.0, 0.0])
        .with_spin([0.0, 4.0, 0.0]);
    let resistance = Interaction::new().with_rolling_friction(0.1);
    let stopped = after(
        on_slope(rigid([(rolling, Form::SPHERE)]), 0.5, 0.0).interaction(resistance),
        5.0,
    )[0];
    assert_near(stopped.position[0], 2.0 / (0.1 * G * 5.0 / 7.0), 0.02);
    assert_near(stopped.velocity[0], 0.0, 1e-6);
}

#[test]
fn a_plank_rests_on_obstacles_and_frozen_boxes() {
    let plank = (
        Particle::new([0.0, 0.0, 1.3], 0.0),
        Form::cuboid([3.0, 0.4, 0.1]),
    );
    let (post, form) = cube_at([-2.0, 0.0, 0.5]);
    let builder = rigid([(post.frozen(), form), plank]).wall(Wall::sphere([2.0, 0.0, 0.5], 0.5));
    let bodies = after(on_slope(builder, 0.5, 0.0), 2.0);
    assert_eq!(bodies[0].position, post.position);
    assert_near(bodies[1].position[2], 1.1, 0.002);
}

#[test]
fn boxes_that_start_in_each_other_part_gently() {
    let builder = rigid([cube_at([0.0; 3]), cube_at([0.4, 0.1, 0.0])]);
    let mut simulation = builder.build().unwrap();
    assert_near(
        simulation.state().unwrap().max_overlap().unwrap(),
        0.6,
        1e-12,
    );
    simulation.advance(1.0).unwrap();
    let state = simulation.state().unwrap();
    assert!(
        state.max_overlap().unwrap() < 0.003 && state.kinetic_energy() < 1e-3,
        "{state:?}"
    );
}

#[test]
fn the_preset_falls_and_settles() {
    let mut simulation = bin(1000).build().unwrap();
    simulation.advance(1.0).unwrap();
    let falling = simulation.state().unwrap();
    assert!(falling.momentum()[2] < -900.0);
    simulation.advance(29.0).unwrap();
    let settled = simulation.state().unwrap();
    assert!(
        settled.kinetic_energy() + settled.rotational_energy() < 1e-3 * falling.kinetic_energy()
    );
    assert!(settled.max_overlap().unwrap() < 0.02);
}
