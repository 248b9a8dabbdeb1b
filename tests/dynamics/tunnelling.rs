//! Nothing passes through anything.

use cellide::Particle;

use crate::common::*;

#[test]
fn a_bounce_sends_a_body_into_a_distant_third_within_one_step() {
    for solver in solvers() {
        let mut simulation =
            solved_by(solver, [bead(0.0, 100.0), bead(11.0, 0.0), bead(42.0, 0.0)])
                .dt(1.0)
                .build()
                .unwrap();
        simulation.step().unwrap();
        for (body, x) in particles(&simulation).iter().zip([10.0, 41.0, 102.0]) {
            assert_near(body.position[0], x, 1e-9);
        }
    }
}

#[test]
fn beads_on_a_line_keep_their_order_at_a_mass_ratio_of_a_million() {
    for solver in solvers() {
        let place = |index: i32| {
            let mass = if index % 5 == 0 { 1e6 } else { 1.0 };
            bead(
                1.0 + 2.0 * f64::from(index),
                f64::from(index * 7 % 11 - 5) / 5.0,
            )
            .with_mass(mass)
        };
        let start: Vec<Particle> = (0..16).map(place).collect();
        let mut simulation = solved_by(solver, start)
            .domain(corridor(32.0))
            .dt(0.002)
            .max_rounds(1 << 20)
            .build()
            .unwrap();
        let energy = simulation.state().unwrap().kinetic_energy();
        while simulation.step_towards(8.0).unwrap() {
            for pair in particles(&simulation).windows(2) {
                assert!(pair[1].position[0] - pair[0].position[0] > 1.0 - 1e-9);
            }
        }
        assert!(simulation.totals().collisions > 3000);
        assert_near(
            simulation.state().unwrap().kinetic_energy() / energy,
            1.0,
            1e-9,
        );
    }
}

#[test]
fn a_body_a_thousand_times_faster_hits_the_first_thing_in_its_path() {
    for solver in solvers() {
        let (mut start, domain) = mixed_gas(1000, 3, 8);
        start[0].velocity = [1500.0, 700.0, -500.0];
        let run = |dt| {
            let mut simulation = solved_by(solver, start.clone())
                .domain(domain)
                .dt(dt)
                .build()
                .unwrap();
            let mut impacts = Vec::new();
            while simulation.step_towards(0.03).unwrap() {
                impacts.extend(
                    simulation
                        .impacts()
                        .iter()
                        .map(|hit| (hit.body, hit.partner)),
                );
            }
            assert_near(
                simulation.state().unwrap().max_overlap().unwrap(),
                0.0,
                1e-9,
            );
            assert_eq!(simulation.totals().projections, 0);
            impacts
        };
        // In one of the short steps the fast body moves a fiftieth of its diameter.
        let long = run(0.03);
        let short = run(1e-5);
        assert!(long.len() > 500, "{}", long.len());
        assert_eq!(long[..500], short[..500]);
    }
}

#[test]
fn a_body_that_runs_out_of_rounds_is_held_and_projected() {
    let bodies = [bead(2.0, 0.0), bead(4.0, -1.0).with_mass(1e4)];
    let builder = on_cpu(bodies).domain(corridor(1e9)).dt(0.05).max_rounds(20);
    let mut simulation = builder.build().unwrap();
    let energy = simulation.state().unwrap().kinetic_energy();
    while simulation.step_towards(10.0).unwrap() {
        let now = particles(&simulation);
        assert!(0.0 < now[0].position[0] && now[0].position[0] < now[1].position[0]);
    }
    let totals = simulation.totals();
    let state = simulation.state().unwrap();
    assert!(totals.stalls > 0 && totals.projections > 0, "{totals:?}");
    assert!(state.particles()[1].velocity[0] > 0.99);
    assert_near(state.kinetic_energy() / energy, 1.0, 1e-9);
}
