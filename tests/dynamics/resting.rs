//! Inelastic bodies come to rest, in bounded time, but only where something presses them together.

use cellide::query::{DistanceField, OrientedBox};
use cellide::scene::Gas;
use cellide::{Boundary, Particle, Simulation, SimulationBuilder, Solver, Wall};
use glam::DVec3;

use crate::common::*;

fn dropped(start: Vec<Particle>, restitution: f64) -> Simulation {
    let builder = on_cpu(start)
        .domain(corridor(50.0))
        .gravity([-1.0, 0.0, 0.0]);
    builder.restitution(restitution).build().unwrap()
}

#[test]
fn a_ball_and_a_column_of_ten_stand_still() {
    for (count, spacing, restitution) in [
        (1, 3.0, 0.5),
        (10, 1.5, 0.5),
        (10, 1.0, 0.5),
        (10, 1.5, 0.0),
    ] {
        let column = (0..count).map(|level| bead(spacing * (f64::from(level) + 0.5), 0.0));
        let mut simulation = dropped(column.collect(), restitution);
        simulation.advance(30.0).unwrap();
        for (level, body) in particles(&simulation).iter().enumerate() {
            assert_near(body.position[0], level as f64 + 0.5, 2e-3);
            assert_near(body.velocity[0], 0.0, 1e-6);
        }
    }
}

#[test]
fn an_elastic_ball_laid_on_the_floor_stays_there() {
    let mut simulation = dropped(vec![bead(0.5, 0.0)], 1.0);
    simulation.advance(30.0).unwrap();
    let ball = particles(&simulation)[0];
    assert_near(ball.position[0], 0.5, 2e-3);
    assert_near(ball.position[0] + 0.5 * ball.velocity[0].powi(2), 0.5, 1e-9);
}

#[test]
fn a_pile_settles_and_stays() {
    let (start, domain) = Gas::new(600).generate().unwrap();
    let builder = on_cpu(start).domain(cube(domain.max()[0], Boundary::Wall));
    let mut simulation = builder
        .gravity([0.0, 0.0, -1.0])
        .restitution(0.5)
        .build()
        .unwrap();
    for duration in [25.0, 5.0] {
        simulation.advance(duration).unwrap();
        let state = simulation.state().unwrap();
        assert_near(state.kinetic_energy() / 600.0, 0.0, 1e-3);
        assert_near(state.max_overlap().unwrap(), 0.0, 0.01);
    }
}

#[test]
fn collapse_without_gravity_ends_and_never_adds_energy() {
    for restitution in [0.0, 0.1] {
        let (start, domain) = Gas::new(400).dim(2).packing(0.6).generate().unwrap();
        let mut simulation = on_cpu(start)
            .domain(domain)
            .restitution(restitution)
            .build()
            .unwrap();
        let mut energy = 400.0;
        while simulation.step_towards(20.0).unwrap() {
            let now = simulation.state().unwrap().kinetic_energy();
            assert!(now <= energy * (1.0 + 1e-12));
            energy = now;
        }
        assert!(energy < 20.0, "{energy}");
        assert_near(
            simulation.state().unwrap().max_overlap().unwrap(),
            0.0,
            1e-4,
        );
    }
}

const RESTITUTION: f64 = 0.9;

/// Beads on a level floor, under gravity. At this step, 8 g dt is about 0.8.
fn on_a_floor(solver: Solver, beads: impl Into<Vec<Particle>>) -> SimulationBuilder {
    let builder = solved_by(solver, beads).wall(Wall::plane([0.0, 0.0, -0.5], [0.0, 0.0, 1.0]));
    let builder = builder.gravity([0.0, 0.0, -9.81]).dt(0.01);
    builder.restitution(RESTITUTION)
}

fn velocities_after(builder: SimulationBuilder, time: f64) -> Vec<DVec3> {
    let mut simulation = builder.build().unwrap();
    simulation.advance(time).unwrap();
    let each = particles(&simulation).into_iter();
    each.map(|body| body.velocity.into()).collect()
}

/// Speeds, and the times at which they close a gap: within a step, and between two.
fn slow_impacts() -> impl Iterator<Item = (f64, f64)> {
    let times = |speed| [0.1, 0.102, 0.107, 0.13].map(|time| (speed, time));
    [0.5, 0.03, 1e-3].into_iter().flat_map(times)
}

#[test]
fn a_slow_ball_on_a_floor_bounces_off_a_side_wall() {
    let block = OrientedBox::new([1.5, 0.0, 0.0], [1.0; 3], [0.0, 0.0, 0.0, 1.0]).unwrap();
    let plane = Wall::plane([0.5, 0.0, 0.0], [-1.0, 0.0, 0.0]);
    for (solver, wall) in [
        (Solver::Impulse, plane.clone()),
        (Solver::Impulse, Wall::sphere([2.5, 0.0, 0.0], 2.0)),
        (Solver::Impulse, Wall::field(DistanceField::from(block))),
        (Solver::Event, plane),
    ] {
        for (speed, time) in slow_impacts() {
            let builder = on_a_floor(solver, [bead(-speed * time, speed)]).wall(wall.clone());
            let found = velocities_after(builder, 0.3)[0].x;
            // The ball sinks a little in each step, which tilts a round wall's normal.
            assert_near(found, -RESTITUTION * speed, 3e-5 + 1e-3 * speed);
        }
    }
}

#[test]
fn slow_balls_bounce_off_each_other_on_a_floor_and_in_free_fall() {
    for solver in solvers() {
        for (speed, time) in slow_impacts() {
            let beads = [bead(-speed * time, speed), bead(1.0, 0.0).with_mass(3.0)];
            let falling = solved_by(solver, beads).gravity([0.0, 0.0, -9.81]).dt(0.01);
            for builder in [on_a_floor(solver, beads), falling.restitution(RESTITUTION)] {
                let found = velocities_after(builder, 0.3);
                assert_near((found[1].x - found[0].x) / speed, RESTITUTION, 1e-3);
            }
        }
    }
}

#[test]
fn a_slow_ball_bounces_off_a_ceiling_an_overhang_and_a_steep_slope() {
    for solver in solvers() {
        for rise in [-1.0_f64, -0.5, 0.02] {
            for time in [0.1, 0.102, 0.107] {
                // The ball is thrown so that it meets the wall at the origin, at a speed of 0.3.
                let normal = DVec3::new((1.0 - rise * rise).sqrt(), 0.0, rise);
                let gravity = DVec3::new(0.0, 0.0, -9.81);
                let velocity = -0.3 * normal - gravity * time;
                let position = -(velocity + 0.5 * gravity * time) * time;
                let ball = Particle::new(position.into(), 0.5).with_velocity(velocity.into());
                let builder = solved_by(solver, [ball]).gravity(gravity.into()).dt(0.01);
                let builder = builder.wall(Wall::plane((-0.5 * normal).into(), normal.into()));
                let found = velocities_after(builder.restitution(RESTITUTION), 0.2)[0];
                let parting = normal.dot(found - gravity * (0.2 - time));
                assert_near(parting, 0.3 * RESTITUTION, 1e-9);
            }
        }
    }
}

#[test]
fn balls_that_a_slope_presses_on_a_side_wall_come_to_rest() {
    let uphill = DVec3::new(-0.96, 0.0, 0.28);
    let normal = DVec3::new(0.28, 0.0, 0.96);
    for solver in solvers() {
        let row = [0.2, 1.4, 2.6].map(|along| Particle::new((uphill * along).into(), 0.5));
        let builder = solved_by(solver, row).gravity([0.0, 0.0, -9.81]);
        let builder = builder.wall(Wall::plane((-0.5 * normal).into(), normal.into()));
        let builder = builder.wall(Wall::plane([0.5, 0.0, 0.0], [-1.0, 0.0, 0.0]));
        let mut simulation = builder.restitution(0.5).dt(0.01).build().unwrap();
        simulation.advance(4.0).unwrap();
        let impacts = simulation.totals().collisions;
        simulation.advance(0.5).unwrap();
        assert_near(particles(&simulation)[0].position[0], 0.0, 2e-3);
        // Under the event solver, resting bodies go on bouncing.
        if solver == Solver::Impulse {
            assert_eq!(simulation.totals().collisions, impacts);
            assert_near(simulation.state().unwrap().kinetic_energy(), 0.0, 1e-12);
        }
        assert_near(simulation.state().unwrap().kinetic_energy(), 0.0, 1e-3);
    }
}
