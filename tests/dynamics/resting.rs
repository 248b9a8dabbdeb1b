//! Inelastic bodies come to rest, in bounded time.

use cellide::scene::Gas;
use cellide::{Boundary, Particle, Simulation};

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
