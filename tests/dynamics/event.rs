//! What only the event solver promises. The tests that both solvers pass are in the other modules.

use std::f64::consts::PI;

use cellide::scene::{Gas, Sizes};
use cellide::{Boundary, Domain, Particle, Simulation, SimulationBuilder, Solver, Wall};
use glam::DVec3;

use crate::common::*;

fn by_events(particles: impl Into<Vec<Particle>>) -> SimulationBuilder {
    solved_by(Solver::Event, particles)
}

fn gas(gas: Gas) -> Simulation {
    let (start, domain) = gas.generate().unwrap();
    by_events(start).domain(domain).build().unwrap()
}

fn overlap(simulation: &Simulation) -> f64 {
    simulation.state().unwrap().max_overlap().unwrap()
}

fn packing(simulation: &Simulation) -> f64 {
    let domain = simulation.domain();
    let bodies = particles(simulation).into_iter();
    let share = |body: Particle| {
        let sides = (0..domain.dim()).map(|axis| 2.0 * body.radius / domain.max()[axis]);
        sides.product::<f64>() * PI / (2 * domain.dim()) as f64
    };
    bodies.map(share).sum()
}

#[test]
fn neither_the_step_nor_reading_changes_an_impact() {
    let (start, domain) = mixed_gas(200, 3, 2);
    let run = |dt, reads| {
        let builder = by_events(start.clone()).domain(domain).dt(dt);
        let mut simulation = builder.build().unwrap();
        let mut impacts = Vec::new();
        while simulation.step_towards(60.0).unwrap() {
            let hits = simulation.impacts().iter();
            impacts.extend(hits.map(|hit| (hit.body, hit.partner, hit.impulse)));
            if reads {
                assert_near(overlap(&simulation), 0.0, 1e-12);
            }
        }
        (impacts, simulation.state().unwrap().hash())
    };
    let unread = run(0.3, false);
    // The gas is chaotic, so one changed bit would grow to a large difference long before the end.
    assert!(unread.0.len() > 100 * start.len(), "{}", unread.0.len());
    assert!(run(0.3, true) == unread);
    assert!(run(60.0, false).0 == unread.0);
}

#[test]
fn an_old_clock_costs_no_precision() {
    let (start, domain) = mixed_gas(200, 3, 3);
    let resting = start.iter().map(|body| body.with_velocity([0.0; 3]));
    let builder = by_events(resting.collect::<Vec<_>>()).domain(domain);
    let [young, old] = [0.0, 2_f64.powi(45)].map(|age| {
        let mut simulation = builder.clone().dt(2_f64.powi(45)).build().unwrap();
        simulation.advance(age).unwrap();
        simulation.set_particles(start.clone()).unwrap();
        simulation.advance(8.0).unwrap();
        particles(&simulation)
    });
    assert!(young == old && young != start);
}

#[test]
fn a_million_bounces_keep_their_time() {
    let builder = by_events([bead(0.6, 0.7)]).domain(corridor(1.3)).dt(1e3);
    let mut simulation = builder.keep_impacts(false).build().unwrap();
    simulation.advance(1e6 * 0.3 / 0.7).unwrap();
    assert_eq!(simulation.totals().wall_impacts, 1_000_000);
    assert_near(particles(&simulation)[0].position[0], 0.6, 1e-8);
}

#[test]
fn very_unequal_bodies_never_overlap_in_a_tilted_box() {
    let sizes = Sizes::Binary {
        ratio: 8.0,
        share: 0.01,
    };
    let (mut start, domain) = Gas::new(800).sizes(sizes).packing(0.2).generate().unwrap();
    let side = domain.max()[0];
    start
        .iter_mut()
        .step_by(7)
        .for_each(|body| body.radius = 0.0);
    // A shear by a whole period leaves the lattice, and so the start, as it was.
    let tilted = domain.with_tilt([side, 0.0, 0.0]).unwrap();
    let mut simulation = by_events(start).domain(tilted).dt(0.1).build().unwrap();
    while simulation.step_towards(1e3).unwrap() && simulation.totals().collisions < 5000 {
        assert_near(overlap(&simulation), 0.0, 1e-11);
    }
    assert!(simulation.totals().collisions >= 5000);
}

#[test]
fn a_slow_impact_keeps_its_restitution() {
    for (speed, gravity) in [(1e-12, 0.0), (1e-3, 1.0)] {
        let builder = by_events([bead(0.0, speed), bead(1.0 + speed, 0.0)]).restitution(0.5);
        let mut simulation = builder.gravity([0.0, 0.0, -gravity]).build().unwrap();
        simulation.advance(2.0).unwrap();
        assert_near(particles(&simulation)[1].velocity[0] / speed, 0.75, 1e-12);
    }
}

#[test]
fn a_ball_and_a_column_of_ten_come_to_a_tiny_bounce() {
    for (count, spacing, restitution) in [
        (1, 3.0, 0.5),
        (1, 1.0, 1.0),
        (10, 1.5, 0.5),
        (10, 1.0, 0.5),
        (10, 1.5, 0.0),
    ] {
        let column = (0..count).map(|level| bead(spacing * (f64::from(level) + 0.5), 0.0));
        let builder = by_events(column.collect::<Vec<_>>()).domain(corridor(50.0));
        let builder = builder.gravity([-1.0, 0.0, 0.0]).restitution(restitution);
        let mut simulation = builder.build().unwrap();
        simulation.advance(20.0).unwrap();
        for (level, body) in particles(&simulation).iter().enumerate() {
            assert_near(body.position[0], level as f64 + 0.5, 1e-4);
            assert_near(body.velocity[0], 0.0, 0.01);
        }
        assert_near(overlap(&simulation), 0.0, 1e-5);
        assert!(simulation.totals().collisions < 5_000_000);
    }
}

#[test]
fn collapse_without_gravity_ends_and_never_adds_energy() {
    for restitution in [0.0, 0.1] {
        let (start, domain) = Gas::new(400).dim(2).packing(0.6).generate().unwrap();
        let builder = by_events(start).domain(domain).restitution(restitution);
        let mut simulation = builder.build().unwrap();
        let mut energy = 400.0;
        while simulation.step_towards(20.0).unwrap() {
            let now = simulation.state().unwrap().kinetic_energy();
            assert!(now <= energy * (1.0 + 1e-12));
            energy = now;
        }
        assert!(energy < 20.0, "{energy}");
        assert_near(overlap(&simulation), 0.0, 1e-10);
    }
}

#[test]
fn a_wedged_row_is_an_error_and_no_hang() {
    let builder = by_events([bead(0.5, 1.0), bead(1.5, 0.0)]).domain(corridor(2.0));
    let error = builder.build().unwrap().step().unwrap_err();
    assert!(error.to_string().contains("wedged"), "{error}");
}

#[test]
fn a_real_overlap_is_refused_with_its_first_pair_and_the_remedy() {
    let row = [1.0, 3.0, 7.0, 3.9, 7.2].map(|x| bead(x, 0.0));
    let message = by_events(row).build().unwrap_err().to_string();
    for words in [
        "body 1: it overlaps body 3 by 0.1000",
        "`solver.name = 'impulse'`",
    ] {
        assert!(message.contains(words), "{message}");
    }
    let relaxed = particles(&on_cpu(row).build().unwrap());
    let mut simulation = by_events(relaxed.clone()).build().unwrap();
    assert!(simulation.set_particles(row).is_err());
    assert_eq!(particles(&simulation), relaxed);

    let sunk = by_events([bead(0.4, 0.0)]).domain(corridor(5.0)).build();
    assert!(sunk.unwrap_err().to_string().contains("overlaps a wall"));
}

#[test]
fn the_rounding_of_a_file_is_accepted_and_fades() {
    let mut dense = gas(Gas::new(200).packing(0.5));
    dense.grow(0.63, 0.05).unwrap();
    // In a box far from the origin, positions round more coarsely.
    let side = dense.domain().max()[0];
    let far = Domain::new([500.0; 3], [500.0 + side; 3], [Boundary::Periodic; 3]).unwrap();
    let six_digits = |value: f64| format!("{value:.5e}").parse().unwrap();
    let mut start = particles(&dense);
    for body in &mut start {
        body.position = body.position.map(|part| six_digits(part + 500.0));
        body.radius = six_digits(body.radius);
    }
    let mut simulation = by_events(start).domain(far).build().unwrap();
    assert!(overlap(&simulation) > 1e-5);
    simulation.advance(0.5).unwrap();
    assert_near(overlap(&simulation), 0.0, 1e-11);

    let single = |x: f64| bead(f64::from(x as f32), 0.0);
    let row: Vec<_> = (0..50).map(|n| single(0.1 + f64::from(n))).collect();
    assert!(overlap(&by_events(row).build().unwrap()) > 0.0);
}

#[test]
fn fast_growth_jams_equal_spheres_at_random_close_packing() {
    let mut simulation = gas(Gas::new(300));
    let reached = simulation.grow(0.74, 0.02).unwrap();
    assert_near(reached, 0.64, 0.01);
    assert_near(packing(&simulation), reached, 1e-12);
    assert_near(overlap(&simulation), 0.0, 1e-11);
}

#[test]
fn growth_stops_at_the_packing_and_keeps_the_temperature() {
    for solver in solvers() {
        let walled = Gas::new(300)
            .dim(2)
            .packing(0.1)
            .periodic([true, false, false]);
        let (start, domain) = walled.generate().unwrap();
        let peg = Wall::sphere([0.5 * domain.max()[0], -1.0, 0.0], 1.0);
        let builder = solved_by(solver, start).domain(domain).wall(peg);
        let mut simulation = builder.build().unwrap();
        assert_eq!(simulation.grow(0.7, 0.05).unwrap(), 0.7);
        assert_near(packing(&simulation), 0.7, 1e-12);
        assert_near(overlap(&simulation), 0.0, 1e-11);
        let state = simulation.state().unwrap();
        assert_near(state.temperature(), 1.0, 1e-12);
        assert_near(DVec3::from(state.momentum()).length(), 0.0, 1e-9);
        assert_eq!(simulation.time(), 0.0);
    }
}

#[test]
fn growth_that_cannot_start_names_the_cause() {
    let mut simulation = gas(Gas::new(50));
    let mut open = by_events([bead(0.0, 1.0), bead(2.0, 0.0)]).build().unwrap();
    for (result, words) in [
        (simulation.grow(0.2, 0.01), "from the present 0.3"),
        (simulation.grow(f64::NAN, 0.01), "is NaN"),
        (simulation.grow(0.5, 0.0), "from 1e-9 to 1"),
        (open.grow(0.5, 0.01), "no open axis"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_polydisperse_gas_is_built_at_a_glassy_packing_and_no_denser_than_a_jam() {
    let mixed = Gas::new(400).sizes(Sizes::Uniform { ratio: 2.0 });
    let mut simulation = gas(mixed.packing(0.58));
    assert_near(packing(&simulation), 0.58, 1e-12);
    simulation.advance(3.0).unwrap();
    assert!(simulation.totals().collisions > 40_000);
    assert_near(overlap(&simulation), 0.0, 1e-12);

    let message = mixed.packing(0.72).generate().unwrap_err().to_string();
    assert!(message.contains("from 1e-12 to 0.6"), "{message}");
}
