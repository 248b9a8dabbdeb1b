//! Conservation and the statistics of a gas.

use std::f64::consts::PI;

use cellide::scene::Gas;
use glam::DVec3;

use crate::common::*;

#[test]
fn the_preset_is_what_it_says() {
    for (dim, packing) in [(2, 0.01), (2, 0.3), (3, 0.3), (3, 0.49), (2, 0.7)] {
        let least = if packing <= 0.3 { 2 } else { 21 };
        for count in (least..40).chain([109, 201, 257, 1001]) {
            let (start, domain) = Gas::new(count)
                .dim(dim)
                .packing(packing)
                .generate()
                .unwrap();
            let filled = count as f64 * if dim == 2 { PI / 4.0 } else { PI / 6.0 };
            assert_near(filled / domain.max()[0].powi(dim as i32), packing, 1e-12);
            let simulation = on_cpu(start.clone()).domain(domain).build().unwrap();
            let state = simulation.state().unwrap();
            assert_eq!((start.len(), state.particles()), (count, &start[..]));
            assert_eq!(state.max_overlap().unwrap(), 0.0);
            assert_near(state.kinetic_energy(), 0.5 * (dim * count) as f64, 1e-9);
            assert_near(DVec3::from(state.momentum()).length(), 0.0, 1e-9);
        }
    }
    let seeded = |seed| Gas::new(50).seed(seed).generate().unwrap();
    assert_eq!(seeded(1), seeded(1));
    assert_ne!(seeded(1), seeded(2));
}

#[test]
fn a_mixed_elastic_gas_conserves_at_the_default_step() {
    for solver in solvers() {
        for dim in [2, 3] {
            let count = 5000;
            let (start, domain) = mixed_gas(count, dim, 3);
            let mean = |of: fn(&cellide::Particle) -> f64| {
                start.iter().map(of).sum::<f64>() / count as f64
            };
            let rms = mean(|body| DVec3::from(body.velocity).length_squared()).sqrt();
            let diameter = mean(|body| 2.0 * body.radius);
            let mut simulation = solved_by(solver, start).domain(domain).build().unwrap();
            assert!(rms * simulation.dt() >= 0.02 * diameter);

            let before = simulation.state().unwrap();
            while simulation.totals().collisions < 20 * count as u64 {
                simulation.step().unwrap();
            }
            let after = simulation.state().unwrap();
            assert_eq!(simulation.totals().projections, 0);
            assert_near(after.kinetic_energy() / before.kinetic_energy(), 1.0, 1e-12);
            assert_near(
                DVec3::from(after.momentum()).distance(before.momentum().into()),
                0.0,
                1e-9,
            );
            assert_near(after.max_overlap().unwrap(), 0.0, 1e-9);
        }
    }
}

/// The expected compressibility factors Z are from the fits of Pieprzyk et al. (2019) for spheres,
/// and Kolafa and Rottner (2006) for disks.
#[test]
fn pressure_and_collision_rate_match_published_values() {
    for solver in solvers() {
        for (dim, z, duration) in [(3, 3.98398, 15.0), (2, 2.06326, 50.0)] {
            let (start, domain) = Gas::new(2000).dim(dim).generate().unwrap();
            let mut simulation = solved_by(solver, start)
                .domain(domain)
                .dt(0.1)
                .build()
                .unwrap();
            simulation.advance(5.0).unwrap();
            simulation.reset_clock();
            simulation.advance(duration).unwrap();
            let totals = simulation.totals();
            assert_near(totals.compressibility().unwrap() / z, 1.0, 0.005);
            let enskog = 2.0 * dim as f64 * (z - 1.0) / PI.sqrt();
            assert_near(
                totals.collisions as f64 / (1000.0 * duration) / enskog,
                1.0,
                0.01,
            );
        }
    }
}

#[test]
fn a_binary_mixture_follows_the_bmcsl_equation() {
    for solver in solvers() {
        let (mut start, domain) = Gas::new(2000).packing(0.45).generate().unwrap();
        for body in start.iter_mut().step_by(2) {
            body.radius = 0.3;
        }
        let density = PI / 6.0 * 2000.0 / domain.max()[0].powi(3);
        let [x0, x1, x2, x3] =
            [0, 1, 2, 3].map(|power| density * 0.5 * (1.0 + 0.6_f64.powi(power)));
        let free = 1.0 - x3;
        let z = (1.0 + 3.0 * x1 * x2 / (x0 * free) + (3.0 - x3) * x2.powi(3) / (x0 * free * free))
            / free;
        let mut simulation = solved_by(solver, start).domain(domain).build().unwrap();
        simulation.advance(3.0).unwrap();
        simulation.reset_clock();
        simulation.advance(10.0).unwrap();
        assert_near(
            simulation.totals().compressibility().unwrap() / z,
            1.0,
            0.01,
        );
    }
}

#[test]
fn an_inelastic_gas_cools_by_haffs_law() {
    for solver in solvers() {
        let (start, domain) = Gas::new(3000).generate().unwrap();
        let mut fluid = solved_by(solver, start).domain(domain).build().unwrap();
        fluid.advance(3.0).unwrap();
        let energy = fluid.state().unwrap().kinetic_energy();
        let builder = solved_by(solver, particles(&fluid)).domain(domain);
        let mut simulation = builder.restitution(0.97).build().unwrap();
        let enskog = 6.0 * (3.98398 - 1.0) / PI.sqrt();
        for time in [2.0, 4.0, 6.0] {
            simulation.advance(2.0).unwrap();
            let expected = energy / (1.0 + (1.0 - 0.97 * 0.97) * enskog * time / 6.0).powi(2);
            assert_near(
                simulation.state().unwrap().kinetic_energy() / expected,
                1.0,
                0.03,
            );
        }
    }
}
