//! Errors name the cause, and leave the simulation as it was.

use cellide::scene::Gas;
use cellide::{Boundary, Domain, Particle, Result, Wall};

use crate::common::*;

#[track_caller]
fn assert_says<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_bad_body_is_named() {
    let cases = [
        (bead(f64::NAN, 0.0), "body 1: x is NaN"),
        (bead(3.0, f64::INFINITY), "body 1: vx is inf"),
        (Particle::new([3.0; 3], -1.0), "body 1: the radius is -1.0"),
        (bead(3.0, 0.0).with_mass(0.0), "body 1: the mass is 0.0"),
        (
            bead(11.0, 0.0),
            "body 1: x is 11.0, outside the walls at 0.0 and 10.0",
        ),
        (Particle::new([5.0; 3], 6.0), "body 1: the diameter is 12.0"),
    ];
    for (body, words) in cases {
        assert_says(
            on_cpu([bead(1.0, 0.0), body])
                .domain(corridor(10.0))
                .build(),
            words,
        );
    }
}

#[test]
fn a_bad_setting_is_named() {
    let one = || on_cpu([bead(1.0, 1.0)]);
    assert_says(one().dt(0.0).build(), "dt: is 0.0");
    assert_says(one().dt(f64::NAN).build(), "dt: is NaN");
    assert_says(
        one().restitution(1.5).build(),
        "is 1.5, and must be from 0 to 1",
    );
    assert_says(one().gravity([f64::NAN; 3]).build(), "gravity");
    assert_says(
        one()
            .gravity([0.0, 0.0, -1.0])
            .domain(Domain::OPEN_2D)
            .build(),
        "no z in 2D",
    );
    assert_says(one().max_rounds(0).build(), "max_rounds");
    let slanted = cube(5.0, Boundary::Wall)
        .with_tilt([1.0, 0.0, 0.0])
        .unwrap();
    assert_says(one().domain(slanted).build(), "slant the walls of x");
    for duration in [-1.0, f64::NAN, f64::INFINITY] {
        assert_says(one().build().unwrap().advance(duration), "time: is");
    }
    for packing in [0.0, 0.75, f64::NAN] {
        assert_says(Gas::new(4000).packing(packing).generate(), "to 0.7404");
    }
    assert_says(Gas::new(10).dim(4).generate(), "dim: is 4");
}

#[test]
fn bodies_that_cannot_fit_are_refused_and_the_old_ones_stay() {
    let mut simulation = on_cpu([bead(1.0, 1.0)])
        .domain(corridor(2.5))
        .build()
        .unwrap();
    let crowd = [bead(0.5, 0.0), bead(1.2, 0.0), bead(2.0, 0.0)];
    assert_says(simulation.set_particles(crowd), "shrink the radii");
    simulation.advance(0.5).unwrap();
    assert_near(particles(&simulation)[0].position[0], 1.5, 1e-12);
}

#[test]
fn an_absurd_step_stops_where_it_got_to() {
    for solver in solvers() {
        let builder = solved_by(solver, [bead(1.0, 1.0)]).domain(cube(5.0, Boundary::Periodic));
        let mut simulation = builder.dt(1e12).build().unwrap();
        assert_says(simulation.step(), "use a shorter step");
        assert_near(
            particles(&simulation)[0].position[0],
            (1.0 + simulation.time()) % 5.0,
            1e-6_f64.max(1e-12 * simulation.time()),
        );
    }
}

#[test]
fn an_absurd_step_is_refused_after_little_work() {
    let (gas, periodic) = Gas::new(500).generate().unwrap();
    let (pile, walled) = Gas::new(20).periodic([false; 3]).generate().unwrap();
    let beam: Vec<_> = (0..500).map(|n| bead(2.0 * f64::from(n), 1.0)).collect();
    for solver in solvers() {
        let falling = solved_by(solver, pile.clone()).gravity([0.0, 0.0, -1.0]);
        for builder in [
            solved_by(solver, gas.clone()).domain(periodic),
            falling.domain(walled).restitution(0.5),
            solved_by(solver, beam.clone()),
        ] {
            let mut simulation = builder.dt(1e9).build().unwrap();
            assert_says(simulation.step(), "times the distance between bodies");
            assert!(simulation.totals().collisions < 200_000);
        }
    }
}

#[test]
fn a_long_step_is_taken_if_it_is_little_work() {
    for solver in solvers() {
        let builder = solved_by(solver, [bead(0.0, 1.0), bead(3.0, 0.0)]);
        let mut simulation = builder.dt(1e12).build().unwrap();
        simulation.step().unwrap();
        assert_near(particles(&simulation)[1].position[0], 1e12 + 1.0, 1e-3);

        let wall = Wall::plane([1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]);
        let builder = solved_by(solver, [bead(0.0, 1e12)]).wall(wall);
        let mut simulation = builder.dt(1.0).build().unwrap();
        simulation.step().unwrap();
        assert_near(particles(&simulation)[0].position[0], 1.0 - 1e12, 1e-3);

        // Only the part of a step that is taken counts.
        let (gas, domain) = Gas::new(100).generate().unwrap();
        let builder = solved_by(solver, gas).domain(domain).dt(1e12);
        builder.build().unwrap().advance(1.0).unwrap();
    }
}

#[test]
fn no_bodies_and_one_body_are_valid() {
    for solver in solvers() {
        for count in [0, 1] {
            let (start, domain) = Gas::new(count).generate().unwrap();
            let mut simulation = solved_by(solver, start.clone())
                .domain(domain)
                .build()
                .unwrap();
            simulation.advance(1.0).unwrap();
            assert_eq!(particles(&simulation), start);
            assert_eq!(simulation.totals().compressibility(), None);
        }
    }
}
