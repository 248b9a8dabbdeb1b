//! Walls of triangles, and the inner corners of fields, against closed forms and planes.

use std::f64::consts::TAU;

use cellide::query::{DistanceField, Mesh, OrientedBox};
use cellide::{Backend, Boundary, Domain, Interaction, Particle, Simulation, Wall};
use glam::{DQuat, DVec3};

use crate::common::*;

type Triangle = [DVec3; 3];

/// A seeded stream of numbers from 0 to 1.
fn random(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}

fn quadrilateral(corner: DVec3, first: DVec3, second: DVec3) -> [Triangle; 2] {
    let far = corner + first + second;
    [
        [corner, corner + first, far],
        [corner, far, corner + second],
    ]
}

/// The same surface in about 2^`rounds` times the triangles. Cuts are at random, so there are slivers,
/// T-junctions and both windings.
fn cut_up(mut triangles: Vec<Triangle>, rounds: u32) -> Vec<Triangle> {
    let mut next = random(rounds.into());
    for _ in 0..rounds {
        let halves = |&[a, b, c]: &Triangle| {
            let between = a.lerp(b, 0.02 + 0.96 * next());
            [[c, a, between], [c, b, between]]
        };
        triangles = triangles.iter().flat_map(halves).collect();
    }
    triangles
}

fn wall_of(triangles: &[Triangle]) -> Wall {
    let corners: Vec<_> = triangles
        .iter()
        .map(|corners| corners.map(Into::into))
        .collect();
    Wall::mesh(&Mesh::welded(&corners).unwrap()).unwrap()
}

fn sheet(half: f64) -> Vec<Triangle> {
    quadrilateral(
        DVec3::new(-half, -half, 0.0),
        DVec3::X * 2.0 * half,
        DVec3::Y * 2.0 * half,
    )
    .into()
}

fn cuboid(low: DVec3, sides: DVec3) -> Vec<Triangle> {
    let [x, y, z] = DVec3::AXES.map(|axis| axis * sides);
    let faces = [
        (low, y, x),
        (low, z, y),
        (low, x, z),
        (low + z, x, y),
        (low + x, y, z),
        (low + y, z, x),
    ];
    faces
        .into_iter()
        .flat_map(|(corner, first, second)| quadrilateral(corner, first, second))
        .collect()
}

fn frictionless() -> Interaction {
    Interaction::new().with_friction(0.0)
}

#[test]
fn a_groove_bears_on_each_side_with_the_force_of_statics() {
    for backend in backends() {
        for (degrees, rounds) in [(20.0, 0), (30.0, 7), (90.0, 5), (160.0, 0), (160.0, 8)] {
            let (sine, cosine) = (0.5 * f64::to_radians(degrees)).sin_cos();
            let side = |sign: f64| {
                quadrilateral(
                    DVec3::Y * -3.0,
                    DVec3::Y * 6.0,
                    DVec3::new(sign * sine, 0.0, cosine) * 6.0,
                )
            };
            let groove = wall_of(&cut_up([side(1.0), side(-1.0)].concat(), rounds));
            let builder = springy(backend, [grain([0.0, 0.1, 0.5 / sine])]).gravity(DOWN);
            let simulation = after(builder.interaction(frictionless()).wall(groove), 4.0);
            let force = 0.5 / sine;
            assert_near(
                grains(&simulation)[0].position[2],
                (0.5 - force / 1e4) / sine,
                2e-6,
            );
            let forces = simulation.forces().unwrap();
            assert_eq!(forces.contacts().len(), 2, "at {degrees} degrees");
            forces
                .contacts()
                .for_each(|contact| assert_near(DVec3::from(contact.force).length(), force, 2e-3));
        }
    }
}

#[test]
fn a_corner_of_a_mesh_a_box_or_a_can_is_as_its_planes() {
    let slant = [-0.7, -0.2, -0.7];
    let start = grain([0.52, 0.6, 0.51]).with_spin([1.0, 0.0, 2.0]);
    let room = OrientedBox::new([2.0; 3], [2.0; 3], [0.0, 0.0, 0.0, 1.0]).unwrap();
    let planes = DVec3::AXES.map(|normal| Wall::plane([0.0; 3], normal.into()));
    let can = DistanceField::cylinder([2.0, 0.6, 2.0], [0.0, 0.0, 1.0], 2.0, 4.0).unwrap();
    let cases = [
        (
            wall_of(&cut_up(cuboid(DVec3::ZERO, DVec3::splat(4.0)), 5)),
            planes.to_vec(),
        ),
        (
            Wall::field(DistanceField::from(room).inverted()),
            planes.to_vec(),
        ),
        (
            Wall::field(can.inverted()),
            vec![
                floor(),
                Wall::cylinder([2.0, 0.6, 0.0], [0.0, 0.0, 1.0], 2.0),
            ],
        ),
    ];
    for backend in backends() {
        for (whole, parts) in cases.clone() {
            let builder = springy(backend, [start]).gravity(slant);
            let found = after(builder.clone().wall(whole), 2.5);
            let expected = after(
                parts
                    .into_iter()
                    .fold(builder, |builder, wall| builder.wall(wall)),
                2.5,
            );
            let [one, other] =
                [&found, &expected].map(|simulation| DVec3::from(grains(simulation)[0].position));
            assert_near(one.distance(other), 0.0, 1e-4);
            let [one, other] =
                [found, expected].map(|simulation| simulation.forces().unwrap().contacts().len());
            assert!(one == other && one >= 2, "{one} and {other} contacts");
        }
    }
}

#[test]
fn a_ball_rolls_down_any_triangulation_as_down_a_plane() {
    let slope = [0.3, 0.1, -1.0];
    let turn = DQuat::from_rotation_x(0.7) * DQuat::from_rotation_z(0.4);
    for backend in backends() {
        for (half, rounds) in [(4.0, 3), (4.0, 12), (500.0, 2)] {
            let turned: Vec<_> = cut_up(sheet(half), rounds)
                .iter()
                .map(|corners| corners.map(|corner| turn * corner))
                .collect();
            let start = grain((turn * DVec3::new(-1.0, -0.7, 0.5 - 1e-4)).into());
            let builder = springy(backend, [start]).gravity((turn * DVec3::from(slope)).into());
            let mut simulation = after(builder.wall(wall_of(&turned)), 0.5);
            for _ in 0..40 {
                simulation.advance(0.1).unwrap();
                // Rolling takes two sevenths of the pull along the slope. A lost history would let go of it.
                let load =
                    turn.inverse() * DVec3::from(simulation.forces().unwrap().walls()[0].force);
                assert_near(
                    load.distance(DVec3::new(0.6 / 7.0, 0.2 / 7.0, -1.0)),
                    0.0,
                    0.01,
                );
            }
            let velocity = turn.inverse() * DVec3::from(grains(&simulation)[0].velocity);
            assert_near(velocity.x, 5.0 / 7.0 * 0.3 * 4.5, 1e-3);
        }
    }
}

fn stack(side: u32, count: u32, seed: u64) -> Vec<Particle> {
    let mut next = random(seed);
    let place = |index: u32| {
        let site = [index % side, index / side % side, index / side / side];
        grain(site.map(|along| 0.7 + 1.2 * f64::from(along) + 0.1 * next()))
    };
    (0..count).map(place).collect()
}

#[test]
fn a_settled_bed_weighs_on_the_triangles_of_its_box() {
    let walls = wall_of(&cut_up(cuboid(DVec3::ZERO, DVec3::new(3.9, 3.9, 8.0)), 3));
    let mesh = walls.triangles().unwrap();
    for backend in backends() {
        let builder = springy(backend, stack(3, 27, 1)).gravity([0.0, 0.0, -10.0]);
        let simulation = after(
            builder
                .interaction(Interaction::new().with_rolling_friction(0.3))
                .wall(walls.clone()),
            8.0,
        );
        let forces = simulation.forces().unwrap();
        assert_near(forces.walls()[0].force[2], -270.0, 0.27);
        let area = |face: cellide::query::Triangle| {
            let [a, b, c] = face.corners().map(DVec3::from);
            0.5 * (b - a).cross(c - a).length()
        };
        let pressed: f64 = mesh
            .faces()
            .zip(forces.triangles(0))
            .map(|(face, load)| area(face) * load.pressure)
            .sum();
        let on_walls = forces
            .contacts()
            .filter(|contact| matches!(contact.partner, cellide::Partner::Wall(_)));
        assert_near(
            pressed,
            on_walls
                .map(|contact| DVec3::from(contact.force).dot(contact.normal.into()))
                .sum(),
            1e-6,
        );
        // Contacts carry each grain's weight, and their moments add up to the bed's.
        let loads = forces.grains();
        assert_near(loads.iter().map(|load| load.force[2]).sum(), 270.0, 0.27);
        let moment: f64 = loads
            .iter()
            .map(|load| load.stress[2][2] * TAU / 12.0)
            .sum();
        assert_near(
            moment,
            forces.bulk_within([0.0; 3], [10.0; 3]).stress[2][2] * 1000.0,
            1e-3 * moment,
        );
    }
}

#[test]
fn no_grain_leaves_a_tumbling_box_of_bad_triangles_or_crosses_its_partition() {
    for backend in backends() {
        for seed in 0..if backend == Backend::Cpu { 8 } else { 2 } {
            let mut next = random(seed);
            let mut triangles = cuboid(DVec3::ZERO, DVec3::new(3.9, 3.9, 5.2));
            triangles.extend(quadrilateral(
                DVec3::Z * 2.55,
                DVec3::X * 3.9,
                DVec3::Y * 3.9,
            ));
            let mut triangles = cut_up(triangles, 2 + seed as u32 % 4);
            // Cracks, doubled faces, and faces with no area.
            triangles
                .iter_mut()
                .flatten()
                .step_by(5)
                .for_each(|corner| corner.x += 1e-3 * next());
            triangles.extend_from_within(..9);
            triangles.extend([[DVec3::ONE; 3], [DVec3::ZERO, DVec3::X, DVec3::X * 2.0]]);
            let spin = DVec3::new(next(), next(), next());
            let walls = wall_of(&triangles).with_rotation([2.0; 3], spin.into());
            let thrown = |body: Particle| body.with_velocity([(); 3].map(|()| 16.0 * next() - 8.0));
            let start: Vec<_> = stack(3, 36, seed).into_iter().map(thrown).collect();
            let builder = springy(backend, start.clone())
                .restitution(0.9)
                .gravity([0.0, 0.0, -5.0]);
            let time = if backend == Backend::Cpu { 20.0 } else { 4.0 };
            let simulation = after(builder.dt(1e-3).wall(walls), time);
            for (now, before) in grains(&simulation).iter().zip(&start) {
                let own =
                    DQuat::from_scaled_axis(-spin * time) * (DVec3::from(now.position) - 2.0) + 2.0;
                assert!(
                    own.min_element() > 0.3 && own.cmplt(DVec3::new(3.6, 3.6, 4.9)).all(),
                    "{own}"
                );
                assert_eq!(own.z > 2.55, before.position[2] > 2.55);
            }
        }
    }
}

#[test]
fn a_grain_that_would_cross_a_sheet_stops_the_run_and_one_deep_in_it_is_named() {
    for backend in backends() {
        for speed in [60.0, 600.0] {
            let bullet = grain([0.0, 0.0, 1.0]).with_velocity([0.0, 0.0, -speed]);
            let mut simulation = springy(backend, [bullet])
                .restitution(1.0)
                .wall(wall_of(&sheet(3.0)))
                .build()
                .unwrap();
            assert!(matches!(
                simulation.advance(1.0),
                Err(cellide::Error::BlowUp { id: 0, .. })
            ));
        }
        let start = [resting(), grain([2.0, 0.0, -0.2])];
        assert_says(
            springy(backend, start).wall(wall_of(&sheet(3.0))).build(),
            "body 1",
        );
        let bat = wall_of(&sheet(3.0)).with_velocity([0.0, 0.0, 300.0]);
        assert_says(
            springy(backend, [resting()]).wall(bat).build(),
            "pass through a grain",
        );
    }
}

#[test]
fn a_ball_rolls_over_the_seam_of_a_periodic_floor() {
    let boundaries = [Boundary::Periodic, Boundary::Periodic, Boundary::Open];
    let domain = Domain::new([-1.5; 3], [1.5; 3], boundaries).unwrap();
    let start = resting()
        .with_velocity([2.0, 1.3, 0.0])
        .with_spin([-2.6, 4.0, 0.0]);
    for backend in backends() {
        let builder = springy(backend, [start]).domain(domain).gravity(DOWN);
        let mut simulation = builder
            .wall(wall_of(&cut_up(sheet(1.5), 4)))
            .build()
            .unwrap();
        for _ in 0..60 {
            simulation.advance(0.05).unwrap();
            assert_near(grains(&simulation)[0].position[2], 0.4999, 1e-6);
        }
    }
}

#[test]
fn faces_that_are_buried_in_a_union_are_no_wall() {
    let section = DVec3::new(4.0, 2.0, 2.0);
    let duct = [
        cuboid(DVec3::ZERO, section),
        cuboid(DVec3::new(3.0, 0.1, -0.1), section),
    ]
    .concat();
    let corners: Vec<_> = duct.iter().map(|corners| corners.map(Into::into)).collect();
    let sampled = DistanceField::from_mesh(&Mesh::welded(&corners).unwrap(), 64).unwrap();
    let ball = grain([1.0; 3]).with_velocity([1.0, 0.0, 0.0]);
    for wall in [wall_of(&duct), Wall::field(sampled.inverted())] {
        let hard = Simulation::builder([ball]).backend(Backend::Cpu);
        for builder in backends()
            .map(|backend| springy(backend, [ball]).restitution(1.0))
            .chain([hard])
        {
            // It passes both buried ends, and comes back from the far one.
            let simulation = after(builder.wall(wall.clone()), 6.5);
            assert_near(grains(&simulation)[0].position[0], 5.5, 0.05);
        }
    }
}

#[test]
fn a_cavity_stays_one_when_a_baffle_meets_it() {
    for sunk in [0.0, 0.5] {
        let mut casing = cuboid(DVec3::splat(-2.0), DVec3::splat(4.0));
        casing.iter_mut().for_each(|corners| corners.reverse());
        casing.extend(cuboid(DVec3::splat(-3.0), DVec3::splat(6.0)));
        casing.extend(cuboid(
            DVec3::new(1.0, -0.5, -2.0 - sunk),
            DVec3::new(0.5, 1.0, 2.0),
        ));
        let wall = wall_of(&casing);
        assert_near(wall.distance([-0.5, 0.0, -1.7]), 0.3, 1e-9);
        assert_near(wall.distance([0.8, 0.0, -1.0]), 0.2, 1e-9);
        assert_near(wall.distance([1.25, 0.0, -2.0]), 0.25, 1e-9);
    }
}

#[test]
fn the_discrete_responses_let_no_ball_jump_a_sheet() {
    for response in [cellide::Response::Project, cellide::Response::Reflect] {
        let ball = Particle::new([0.1, 0.2, 0.55], 0.1).with_velocity([0.0, 0.0, -4.0]);
        let builder = Simulation::builder([ball]).response(response).dt(0.1);
        let end = grains(&after(builder.wall(wall_of(&sheet(3.0))), 1.0))[0];
        assert!(end.position[2] > 3.0 && end.velocity[2] == 4.0, "{end:?}");
    }
}

#[test]
fn a_hard_ball_of_any_speed_rebounds_from_either_side_of_a_sheet() {
    for side in [1.0, -1.0] {
        let ball = grain([0.1, 0.2, 1.5 * side]).with_velocity([0.0, 0.0, -1e3 * side]);
        let builder = Simulation::builder([ball])
            .dt(0.01)
            .wall(wall_of(&cut_up(sheet(3.0), 5)));
        assert_near(
            grains(&after(builder, 0.01))[0].position[2],
            9.5 * side,
            0.01,
        );
    }
}

#[test]
fn a_run_with_a_moving_mesh_and_a_servo_resumes_bit_for_bit() {
    let walls = wall_of(&cut_up(cuboid(DVec3::ZERO, DVec3::new(3.9, 3.9, 8.0)), 3))
        .with_vibration([0.1, 0.0, 0.0], 1.0);
    let lid = Wall::plane([0.0, 0.0, 3.8], DOWN).with_servo([0.0, 0.0, -30.0], 2.0);
    for backend in backends() {
        let builder = springy(backend, stack(3, 27, 2)).gravity([0.0, 0.0, -10.0]);
        let mut whole = builder
            .wall(walls.clone())
            .wall(lid.clone())
            .build()
            .unwrap();
        whole.advance_steps(333).unwrap();
        let mut resumed = whole.checkpoint().unwrap().resume(backend).unwrap();
        whole.advance_steps(400).unwrap();
        (0..40).for_each(|_| resumed.advance_steps(10).unwrap());
        assert_eq!(grains(&whole), grains(&resumed));
        assert_eq!(
            whole.forces().unwrap().walls(),
            resumed.forces().unwrap().walls()
        );
    }
}
