//! The time series and its errors, the thermostat, and changes between steps.

use std::f64::consts::PI;

use cellide::observe::{Average, PressureGauge, Series};
use cellide::scene::Gas;
use cellide::{Boundary, Domain, Particle, Partner, Simulation};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::{assert_near, bead, cube, mixed_gas, on_cpu, particles};

/// A periodic gas at packing 0.3, run for long enough to melt its starting lattice.
pub fn warm_gas(bodies: usize, dim: usize, seed: u64) -> Simulation {
    let (particles, domain) = Gas::new(bodies).dim(dim).seed(seed).generate().unwrap();
    let mut simulation = on_cpu(particles).domain(domain).build().unwrap();
    simulation.advance(5.0).unwrap();
    simulation
}

fn gauged(simulation: &mut Simulation, steps: u32) -> PressureGauge {
    let mut gauge = PressureGauge::new(simulation).unwrap();
    for _ in 0..steps {
        simulation.step().unwrap();
        gauge.record(simulation).unwrap();
    }
    gauge
}

#[test]
fn the_standard_error_allows_for_correlation() {
    // Successive values have a correlation of 0.9, so the formula for independent values would give
    // an error 4.4 times too small.
    let run = |seed, count| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut value = 0.0;
        let mut average = Average::default();
        for _ in 0..count {
            value = 0.9 * value + random.random_range(-1.0..1.0);
            average.add(value, 1.0);
        }
        average
    };
    let runs: Vec<Average> = (0..400).map(|seed| run(seed, 16_384)).collect();
    let errors = runs.iter().map(|run| run.standard_error().unwrap());
    let exact = (1.0_f64 / 3.0 / 16_384.0).sqrt() / (1.0 - 0.9);
    assert_near(errors.clone().sum::<f64>() / 400.0 / exact, 1.0, 0.05);
    let covered =
        (runs.iter().zip(errors)).filter(|(run, error)| run.mean().unwrap().abs() < *error);
    assert_near(covered.count() as f64 / 400.0, 0.68, 0.07);
    assert_eq!(run(0, 40).standard_error(), None);
}

#[test]
fn the_error_of_the_pressure_is_its_scatter_across_seeds() {
    let gauges: Vec<_> = (0..40)
        .map(|seed| gauged(&mut warm_gas(64, 2, seed), 1024))
        .collect();
    let means = gauges.iter().map(|gauge| gauge.mean().unwrap());
    let mean = means.clone().sum::<f64>() / 40.0;
    let scatter = means.map(|each| (each - mean).powi(2)).sum::<f64>() / 39.0;
    let squares = gauges
        .iter()
        .map(|gauge| gauge.standard_error().unwrap().powi(2));
    assert_near((squares.sum::<f64>() / 40.0 / scatter).sqrt(), 1.0, 0.3);
}

#[test]
fn a_gas_has_the_published_pressure_and_collision_rate_even_if_it_flows() {
    for (dim, volume, published) in [(3, PI / 6.0, 3.98398), (2, PI / 4.0, 2.06326)] {
        let mut simulation = warm_gas(1000, dim, 1);
        let mut flowing = particles(&simulation);
        flowing.iter_mut().for_each(|body| body.velocity[0] += 2.0);
        simulation.set_particles(flowing).unwrap();
        let mut series = Series::new(&simulation).unwrap();
        simulation.advance(20.0).unwrap();
        let sample = series.sample(&simulation).unwrap();
        assert_near(sample.temperature, 1.0, 1e-9);
        assert_near(sample.compressibility.unwrap() / published, 1.0, 0.015);
        assert_near(
            sample.pressure.unwrap() * volume / 0.3 / published,
            1.0,
            0.015,
        );
        let enskog = 2.0 * dim as f64 * (published - 1.0) / PI.sqrt();
        assert_near(sample.collision_rate.unwrap() / enskog, 1.0, 0.025);
    }
}

#[test]
fn the_pressure_between_walls_is_the_force_on_them() {
    let square = Domain::new([0.0; 2], [8.0; 2], [Boundary::Wall; 2]).unwrap();
    for (domain, bodies, area) in [
        (square, 25, 4.0 * 7.0),
        (cube(8.0, Boundary::Wall), 125, 6.0 * 49.0),
    ] {
        let body = |index: u32| {
            let site = [index % 5, index / 5 % 5, index / 25].map(|at| 1.0 + 1.4 * f64::from(at));
            Particle::new(site, 0.5)
                .with_velocity([1.0, 2.0, 3.0].map(|k| (k * f64::from(index)).sin()))
        };
        let builder = on_cpu((0..bodies).map(body).collect::<Vec<_>>()).domain(domain);
        let mut simulation = builder.dt(0.5).build().unwrap();
        let mut gauge = PressureGauge::new(&simulation).unwrap();
        let mut push = 0.0;
        while simulation.step_towards(500.0).unwrap() {
            let on_walls = (simulation.impacts().iter())
                .filter(|impact| matches!(impact.partner, Partner::Wall(_)));
            push += on_walls
                .flat_map(|impact| impact.impulse)
                .map(f64::abs)
                .sum::<f64>();
        }
        gauge.record(&simulation).unwrap();
        assert_near(gauge.mean().unwrap() * area * 500.0 / push, 1.0, 0.005);
    }
}

#[test]
fn flight_is_ballistic_across_periods_and_changes_between_steps() {
    let domain = cube(4.0, Boundary::Periodic)
        .with_tilt([1.0, 0.5, -1.0])
        .unwrap();
    let body = Particle::new([1.0; 3], 0.5)
        .with_velocity([3.0, -4.0, 12.0])
        .with_kind(7);
    let mut simulation = on_cpu([body]).domain(domain).build().unwrap();
    let mut series = Series::new(&simulation).unwrap();
    simulation.advance(2.0).unwrap();
    simulation.set_particles(particles(&simulation)).unwrap();
    simulation.advance(1.0).unwrap();
    simulation.set_gravity([0.0, 0.0, -2.0]).unwrap();
    let before = series.sample(&simulation).unwrap();
    assert_near(before.mean_squared_displacement.unwrap(), 169.0 * 9.0, 1e-9);
    simulation.advance(2.0).unwrap();
    let after = series.sample(&simulation).unwrap();
    assert_near(
        after.mean_squared_displacement.unwrap(),
        625.0 + 56.0 * 56.0,
        1e-8,
    );
    assert_near(after.total_energy(), before.total_energy(), 1e-9);
    assert_eq!(particles(&simulation)[0].kind, 7);
    simulation.reset_clock();
    assert!(series.sample(&simulation).is_err());
}

#[test]
fn mixing_is_zero_for_halves_and_one_for_random_colours() {
    let (gas, domain) = Gas::new(4000).generate().unwrap();
    let mixing = |kind: &mut dyn FnMut(&Particle) -> u32| {
        let coloured: Vec<_> = gas.iter().map(|body| body.with_kind(kind(body))).collect();
        let simulation = on_cpu(coloured).domain(domain).build().unwrap();
        Series::new(&simulation)
            .unwrap()
            .sample(&simulation)
            .unwrap()
            .mixing
    };
    let middle = 0.5 * (domain.min()[0] + domain.max()[0]);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    assert_eq!(mixing(&mut |_| 3), None);
    assert_eq!(
        mixing(&mut |body| 1 + u32::from(body.position[0] < middle)),
        Some(0.0)
    );
    assert_near(
        mixing(&mut |_| u32::from(random.random_bool(0.3))).unwrap(),
        1.0,
        0.015,
    );
}

#[test]
fn the_thermostat_holds_an_inelastic_gas_and_keeps_its_momentum() {
    let (bodies, domain) = mixed_gas(500, 3, 1);
    let start = on_cpu(bodies.clone())
        .domain(domain)
        .build()
        .unwrap()
        .state()
        .unwrap();
    let builder = on_cpu(bodies).domain(domain).restitution(0.8);
    let mut simulation = builder.thermostat(2.5).build().unwrap();
    simulation.advance(5.0).unwrap();
    let held = simulation.state().unwrap();
    assert_near(held.temperature(), 2.5, 1e-12);
    assert_near(held.kinetic_energy(), 1.5 * 500.0 * 2.5, 20.0);
    assert!(held.max_overlap().unwrap() < 1e-9);
    (0..3).for_each(|axis| assert_near(held.momentum()[axis], start.momentum()[axis], 1e-9));
    simulation.set_thermostat(None).unwrap();
    simulation.advance(5.0).unwrap();
    assert!(simulation.state().unwrap().temperature() < 1.0);
    simulation.set_thermostat(Some(4.0)).unwrap();
    assert_near(simulation.state().unwrap().temperature(), 4.0, 1e-12);
}

#[test]
fn a_thermostat_needs_a_temperature_and_motion_to_scale() {
    for (speed, temperature, words) in [(0.0, -1.0, "above 0"), (0.1, 1.0, "give the bodies")] {
        let bodies = [bead(0.0, 0.1), bead(2.0, 0.1), bead(4.0, speed)];
        let error = on_cpu(bodies).thermostat(temperature).build().unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
