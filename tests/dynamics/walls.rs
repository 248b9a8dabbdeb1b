//! Planes at any angle, obstacles and point masses.

use cellide::{Boundary, Domain, Particle, SimulationBuilder, Wall};
use glam::DVec3;

use crate::common::*;

const DOWN: [f64; 3] = [0.0, 0.0, -1.0];

#[test]
fn a_ball_and_a_point_slide_down_a_slope_at_g_sin_theta() {
    for solver in solvers() {
        let normal = DVec3::new(0.6, 0.0, 0.8);
        let downhill = DVec3::new(0.8, 0.0, -0.6);
        for radius in [0.5, 0.0] {
            let slope = Wall::plane([0.0; 3], [3.0, 0.0, 4.0]).with_restitution(0.5);
            let builder = solved_by(
                solver,
                [Particle::new((normal * (radius + 0.2)).into(), radius)],
            );
            let mut simulation = builder.gravity(DOWN).wall(slope).dt(0.01).build().unwrap();
            simulation.advance(5.0).unwrap();
            let position = DVec3::from(particles(&simulation)[0].position);
            assert_near(position.dot(downhill), 0.5 * 0.6 * 25.0, 1e-9);
            assert_near(position.dot(normal), radius, 1e-3);
        }
    }
}

#[test]
fn a_ball_leaves_a_dome_at_two_thirds_of_its_height() {
    for solver in solvers() {
        let ball = Particle::new([0.0, 0.0, 3.0], 0.5).with_velocity([0.02, 0.0, 0.0]);
        let dome = Wall::sphere([0.0; 3], 2.5).with_restitution(0.0);
        let mut simulation = solved_by(solver, [ball])
            .gravity(DOWN)
            .wall(dome)
            .dt(0.002)
            .build()
            .unwrap();
        simulation.advance(15.0).unwrap();
        // It leaves at the speed √(g z), and keeps the level part of that.
        assert_near(
            particles(&simulation)[0].velocity[0],
            2.0_f64.sqrt() * 2.0 / 3.0,
            0.01,
        );
    }
}

/// 1,600 pegs, some across the periodic sides, over a floor.
fn galton_board(radius: f64) -> (SimulationBuilder, Vec<[f64; 3]>) {
    let peg = |n: u32| {
        [
            f64::from(n % 40) + 0.5 * f64::from(n / 40 % 2),
            f64::from(n / 40 + 1),
            0.0,
        ]
    };
    let pegs: Vec<_> = (0..1600).map(peg).collect();
    let body = |n: u32| Particle::new([0.01 + 0.397 * f64::from(n), 42.0, 0.0], radius);
    let boundaries = [Boundary::Periodic, Boundary::Wall];
    let builder = on_cpu((0..100).map(body).collect::<Vec<_>>())
        .domain(Domain::new([0.0; 2], [40.0, 50.0], boundaries).unwrap())
        .gravity([0.0, -1.0, 0.0]);
    let add = |builder: SimulationBuilder, &centre| builder.wall(Wall::sphere(centre, 0.2));
    (pegs.iter().fold(builder, add), pegs)
}

#[test]
fn a_galton_board_keeps_its_energy_and_nothing_enters_a_peg() {
    for solver in solvers() {
        for radius in [0.15, 0.0] {
            let (builder, pegs) = galton_board(radius);
            let mut simulation = builder.solver(solver).dt(0.25).build().unwrap();
            while simulation.step_towards(20.0).unwrap() {
                for body in particles(&simulation) {
                    let offset = |&peg| simulation.domain().separation(body.position, peg);
                    let is_clear = |peg| DVec3::from(offset(peg)).length() > 0.2 + radius - 1e-9;
                    assert!(pegs.iter().all(is_clear));
                }
            }
            let heights: f64 = particles(&simulation)
                .iter()
                .map(|body| body.position[1])
                .sum();
            assert_near(
                heights + simulation.state().unwrap().kinetic_energy(),
                4200.0,
                1e-7,
            );
            assert!(simulation.totals().wall_impacts > 1000);
            assert_eq!(simulation.totals().collisions == 0, radius == 0.0);
        }
    }
}

#[test]
fn a_bad_wall_or_a_body_behind_one_is_named() {
    let floor = || Wall::plane([0.0; 3], [0.0, 0.0, 1.0]);
    for (wall, cause) in [
        (Wall::plane([0.0; 3], [0.0; 3]), "not zero"),
        (Wall::plane([f64::NAN; 3], DOWN), "NaN"),
        (
            floor().with_restitution(1.5),
            "1.5, which must be from 0 to 1",
        ),
        (Wall::plane([0.0; 3], [1.0, 0.0, 1.0]), "periodic axis x"),
        (Wall::sphere([0.0; 3], -1.0), "radius of -1.0"),
        (
            Wall::sphere([10.0, 0.0, 0.0], 2.0),
            "1.0 deep in wall number 1",
        ),
        (Wall::plane([0.0, 0.0, -2.0], DOWN), "body 0"),
    ] {
        let boundaries = [Boundary::Periodic, Boundary::Open, Boundary::Open];
        let domain = Domain::new([0.0; 3], [10.0; 3], boundaries).unwrap();
        let builder = on_cpu([bead(1.0, 0.0)])
            .domain(domain)
            .wall(floor())
            .wall(wall);
        let message = builder.build().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
