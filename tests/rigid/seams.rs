//! Flush tiles, against one slab and against closed forms.

use cellide::{Boundary, Domain, Form, Interaction, Particle, SimulationBuilder, Wall};
use glam::{DQuat, DVec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::*;

type Body = (Particle, Form);

/// A ball and a cube, both 0.8 wide.
fn shapes() -> [Form; 2] {
    [Form::SPHERE, Form::cuboid([0.4; 3])]
}

fn slider(velocity: [f64; 3]) -> Particle {
    Particle::new([0.0, 0.0, 0.4], 0.4).with_velocity(velocity)
}

/// A frozen box with its top at this height.
fn tile(x: f64, y: f64, top: f64, half: [f64; 3]) -> Body {
    let centre = Particle::new([x, y, top - half[2]], 0.0);
    (centre.frozen(), Form::cuboid(half))
}

/// Six tiles along x.
fn row() -> impl Iterator<Item = Body> {
    (0..6).map(|n| tile(f64::from(n), 0.0, 0.0, [0.5, 1.0, 0.5]))
}

/// A square floor 12 wide, with this many tiles along each side. They differ in thickness and kind.
fn paving(count: u32) -> impl Iterator<Item = Body> {
    let half = 6.0 / f64::from(count);
    (0..count * count).map(move |n| {
        let [x, y] = [n % count, n / count].map(|at| f64::from(2 * at + 1) * half - 6.0);
        let (particle, form) = tile(x, y, 0.0, [half, half, 0.5 + 0.1 * f64::from(n % 3)]);
        (particle.with_kind(n % 2), form)
    })
}

fn on_tiles(body: Body, tiles: impl Iterator<Item = Body>) -> SimulationBuilder {
    at_default_step([body].into_iter().chain(tiles)).gravity([0.0, 0.0, -G])
}

#[track_caller]
fn assert_all_near(found: [f64; 3], wanted: [f64; 3], tolerance: f64) {
    assert!(
        DVec3::from(found).distance(wanted.into()) <= tolerance,
        "{found:?} is not within {tolerance} of {wanted:?}"
    );
}

#[test]
fn a_smooth_body_keeps_its_speed_along_a_row_of_tiles() {
    for form in shapes() {
        for (speed, restitution, gravity) in [
            (3.0, 0.0, G),
            (3.0, 1.0, G),
            (0.2, 0.5, G),
            (200.0, 0.5, G),
            (3.0, 0.5, 0.0),
        ] {
            let builder = on_tiles((slider([speed, 0.0, 0.0]), form), row())
                .gravity([0.0, 0.0, -gravity])
                .restitution(restitution);
            let body = after(builder, 4.5 / speed)[0];
            assert_all_near(body.position, [4.5, 0.0, 0.4], 1e-3);
            assert_all_near(body.velocity, [speed, 0.0, 0.0], 1e-4);
            assert_all_near(body.spin, [0.0; 3], 1e-4);
        }
    }
}

#[test]
fn tiles_may_be_thin_and_many() {
    for form in shapes() {
        for (width, speed, gravity) in [(1.0, 3.0, G), (0.03, 3.0, G), (0.03, 200.0, 0.0)] {
            let count = (6.0 / width) as i32;
            let half = [0.5 * width, 1.0, 0.002];
            let tiles = (0..count).map(|n| tile(f64::from(n) * width - 0.4, 0.0, 0.0, half));
            let builder =
                on_tiles((slider([speed, 0.0, 0.0]), form), tiles).gravity([0.0, 0.0, -gravity]);
            let body = after(builder.dt(1.0 / 60.0), 4.5 / speed)[0];
            assert_all_near(body.position, [4.5, 0.0, 0.4], 1e-3);
            assert_all_near(body.velocity, [speed, 0.0, 0.0], 1e-3);
        }
    }
}

#[test]
fn friction_on_tiles_follows_coulombs_law() {
    let rough = |form| {
        let builder = on_tiles((slider([4.0, 3.0, 0.0]), form), paving(12));
        builder.interaction(Interaction::new().with_friction(0.3))
    };
    let [ball, cube] = shapes().map(rough);
    let rolling = [4.0, 3.0, 0.0].map(|part| part * 5.0 / 7.0);
    assert_all_near(after(ball, 1.2)[0].velocity, rolling, 1e-3);
    let distance = 25.0 / (2.0 * 0.3 * G);
    let stop = [0.8 * distance, 0.6 * distance, 0.4];
    assert_all_near(after(cube, 2.0)[0].position, stop, 0.02);
}

#[test]
fn sliding_spinning_and_bouncing_on_tiles_at_any_angle_are_as_on_one_slab() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(5);
    for case in 0..48 {
        let turn = DQuat::from_array(within(random, 1.0)).normalize();
        let turned = |vector: [f64; 3]| (turn * DVec3::from(vector)).to_array();
        let [x, y, vx, vy] = within(random, 2.0);
        let form = [Form::SPHERE, Form::cuboid([0.9, 0.5, 0.4])][case % 2];
        let drop = if case % 3 == 0 { 0.5 } else { 0.0 };
        let body = Particle::new(turned([x, y, 0.4 + drop]), 0.4)
            .with_velocity(turned([vx, vy, 0.0]))
            .with_spin(turned([0.0, 0.0, random.random_range(-3.0..3.0)]));
        let heading = turn * DQuat::from_rotation_z(random.random_range(0.0..3.0));
        let friction = if case % 4 < 2 { 0.0 } else { 0.1 };
        let run = |count| {
            let tiles = paving(count).map(|(mut particle, form)| {
                particle.position = turned(particle.position);
                (particle, form.with_orientation(turn.to_array()))
            });
            let builder = on_tiles((body, form.with_orientation(heading.to_array())), tiles)
                .gravity(turned([0.0, 0.0, -G]))
                .interaction(Interaction::new().with_friction(friction));
            after(builder.restitution(0.5).dt(0.01), 1.2)[0]
        };
        println!("case {case}");
        let slab = run(1);
        let tiled = run([7, 20][case / 24]);
        assert_all_near(tiled.position, slab.position, 5e-3);
        assert_all_near(tiled.velocity, slab.velocity, 5e-3);
        assert_all_near(tiled.spin, slab.spin, 5e-3);
    }
}

#[test]
fn a_body_dropped_on_a_seam_rebounds_straight_up() {
    for form in shapes() {
        for x in [0.5, 0.501, 0.7] {
            let body = Particle::new([x, 0.0, 2.4], 0.4);
            let builder = on_tiles((body, form), row()).restitution(0.5);
            let body = after(builder, 1.5 * (4.0 / G).sqrt())[0];
            assert_all_near(body.position, [x, 0.0, 0.9], 2e-3);
            assert_all_near(body.spin, [0.0; 3], 1e-6);
        }
    }
}

#[test]
fn a_body_slides_along_a_tiled_wall_and_over_tiles_set_into_a_plane() {
    for form in shapes() {
        let wall = (0..6).map(|n| tile(f64::from(n), 0.9, 2.0, [0.5, 0.5, 1.0]));
        let inlaid = (1..3).map(|n| tile(f64::from(2 * n), 0.0, 0.0, [0.5; 3]));
        let builder = on_tiles((slider([3.0, 0.0, 0.0]), form), wall.chain(inlaid))
            .wall(floor())
            .gravity([0.0, 4.0, -G]);
        let body = after(builder, 1.5)[0];
        assert_all_near(body.position, [4.5, 0.0, 0.4], 1e-3);
        assert_all_near(body.velocity, [3.0, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn tiles_join_across_a_periodic_boundary() {
    let sides = [Boundary::Periodic, Boundary::Wall, Boundary::Wall];
    let domain = Domain::new([-0.5, -2.0, -2.0], [5.5, 2.0, 2.0], sides).unwrap();
    for form in shapes() {
        let builder = on_tiles((slider([-3.0, 0.0, 0.0]), form), row()).domain(domain);
        assert_all_near(after(builder, 3.0)[0].position, [3.0, 0.0, 0.4], 1e-3);
    }
}

#[test]
fn a_body_crosses_loose_tiles_that_lie_on_a_floor() {
    for form in shapes() {
        let loose = (0..6).map(|n| {
            let tile = Particle::new([f64::from(n), 0.0, -0.25], 0.0).with_mass(3.0);
            (tile, Form::cuboid([0.5, 1.0, 0.25]))
        });
        let builder = on_tiles((slider([3.0, 0.0, 0.0]).with_mass(1.0), form), loose)
            .wall(Wall::plane([0.0, 0.0, -0.5], [0.0, 0.0, 1.0]))
            .restitution(0.0);
        let body = after(builder, 1.5)[0];
        assert_all_near(body.position, [4.5, 0.0, 0.4], 0.01);
        assert_all_near(body.velocity, [3.0, 0.0, 0.0], 0.01);
    }
}

#[test]
fn each_tile_has_its_own_friction() {
    let tiles = row().zip(0..).map(|((particle, form), n)| {
        let kind = u32::from(n == 2 || n == 3);
        (particle.with_kind(kind), form)
    });
    let builder = on_tiles((slider([3.0, 0.0, 0.0]), shapes()[1]), tiles).interaction_between(
        0,
        1,
        Interaction::new().with_friction(0.1),
    );
    let speed = (9.0 - 2.0 * 0.1 * G * 2.0).sqrt();
    assert_all_near(after(builder, 1.7)[0].velocity, [speed, 0.0, 0.0], 0.1);
}

#[test]
fn a_real_step_stops_a_box_and_a_real_gap_catches_a_ball() {
    let [ball, cube] = shapes();
    let floor = |top: f64, gap: f64| {
        let beyond = (2..6).map(move |n| tile(f64::from(n) + gap, 0.0, top, [0.5, 1.0, 0.5]));
        row().take(2).chain(beyond)
    };
    let slide = |form, tiles| {
        let builder = on_tiles((slider([0.5, 0.0, 0.0]), form), tiles);
        after(builder.restitution(0.0), 6.0)[0].position
    };
    for top in [0.002, 0.05, 0.6] {
        assert!(slide(cube, floor(top, 0.0))[0] < 1.101, "{top}");
    }
    assert!(slide(ball, floor(0.1, 0.0))[0] < 1.5);
    assert!(slide(ball, floor(0.0, 0.7))[0] < 2.2);
    // A step down is no obstacle, however small. The drop may add a little speed.
    for top in [-0.0003, -0.001] {
        assert_near(slide(cube, floor(top, 0.0))[0], 3.03, 0.04);
    }
}
