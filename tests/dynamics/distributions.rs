//! g(r), speeds and heights against closed forms.

use std::f64::consts::PI;

use cellide::observe::{Bin, Distribution};
use cellide::{Boundary, Domain, Particle, Simulation, State};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::{assert_near, cube, on_cpu};
use crate::series::warm_gas;

/// Points scattered over the upright box, which is a cell of a tilted lattice too.
fn points(count: usize, domain: Domain) -> Vec<Particle> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut point = |_| Particle::new(domain.max().map(|side| side * random.random::<f64>()), 0.0);
    (0..count).map(&mut point).collect()
}

fn state_of(particles: Vec<Particle>, domain: Domain) -> State {
    on_cpu(particles)
        .domain(domain)
        .build()
        .unwrap()
        .state()
        .unwrap()
}

fn averaged(
    mut distribution: Distribution,
    simulation: &mut Simulation,
    samples: u32,
    interval: f64,
) -> Vec<Bin> {
    for _ in 0..samples {
        simulation.advance(interval).unwrap();
        distribution.add(&simulation.state().unwrap()).unwrap();
    }
    distribution.bins()
}

#[test]
fn an_ideal_gas_has_g_of_one_in_every_kind_of_box() {
    let square = |boundary| Domain::new([0.0; 2], [10.0, 14.0], [boundary; 2]).unwrap();
    let periodic = cube(10.0, Boundary::Periodic);
    let slit = [Boundary::Periodic, Boundary::Periodic, Boundary::Wall];
    for domain in [
        periodic,
        periodic.with_tilt([4.0, -3.0, 5.0]).unwrap(),
        cube(10.0, Boundary::Wall),
        Domain::new([0.0; 3], [10.0; 3], slit).unwrap(),
        square(Boundary::Periodic)
            .with_tilt([6.0, 0.0, 0.0])
            .unwrap(),
        square(Boundary::Wall),
    ] {
        let state = state_of(points(2500, domain), domain);
        let mut rdf = Distribution::radial(&state, 4, Some(3.5)).unwrap();
        rdf.add(&state).unwrap();
        rdf.bins()
            .iter()
            .for_each(|bin| assert_near(bin.value, 1.0, 0.035));
    }
}

#[test]
fn a_crowd_with_more_pairs_than_are_held_at_once_is_counted_whole() {
    let state = state_of(
        points(3000, cube(1.0, Boundary::Wall)),
        cube(100.0, Boundary::Periodic),
    );
    let mut rdf = Distribution::radial(&state, 1, Some(2.0)).unwrap();
    rdf.add(&state).unwrap();
    assert_near(rdf.bins()[0].value, 1e6 / (4.0 / 3.0 * PI * 8.0), 1e-6);
}

#[test]
fn the_contact_value_gives_the_published_compressibility() {
    for (dim, published) in [(3, 3.98398), (2, 2.06326)] {
        let mut simulation = warm_gas(1000, dim, 2);
        let rdf = Distribution::radial(&simulation.state().unwrap(), 22, Some(1.1)).unwrap();
        let bins = averaged(rdf, &mut simulation, 300, 0.1);
        assert!(bins[..19].iter().all(|bin| bin.value == 0.0));
        let contact = 1.5 * bins[20].value - 0.5 * bins[21].value;
        let expected = (published - 1.0) / (2.0 * (dim - 1) as f64 * 0.3);
        assert_near(contact / expected, 1.0, 0.04);
    }
}

#[test]
fn speeds_follow_maxwell() {
    let spheres = |v: f64| (2.0 / PI).sqrt() * v * v * (-0.5 * v * v).exp();
    let disks = |v: f64| v * (-0.5 * v * v).exp();
    for (dim, maxwell) in [(3, spheres as fn(f64) -> f64), (2, disks)] {
        let speeds = Distribution::speeds(30).unwrap();
        for bin in averaged(speeds, &mut warm_gas(1000, dim, 3), 60, 0.3) {
            assert_near(bin.value, maxwell(bin.centre()), 0.025);
        }
    }
}

#[test]
fn speed_bins_widen_and_lose_nothing() {
    let mut speeds = Distribution::speeds(5).unwrap();
    for speed in [0.0, 1.0, 40.0] {
        let body = Particle::new([0.0; 3], 1.0).with_velocity([speed, 0.0, 0.0]);
        speeds.add(&state_of(vec![body], Domain::OPEN)).unwrap();
    }
    let bins = speeds.bins();
    for (bin, thirds) in bins.iter().zip([2.0, 0.0, 0.0, 0.0, 1.0]) {
        assert_near(bin.value * (bin.high - bin.low), thirds / 3.0, 1e-12);
    }
    assert!((bins[4].low..bins[4].high).contains(&40.0));
}

#[test]
fn a_dilute_gas_under_gravity_has_the_barometric_profile() {
    let boundaries = [Boundary::Periodic, Boundary::Wall];
    let domain = Domain::new([0.0; 2], [800.0, 200.0], boundaries).unwrap();
    let body = |index: u32| {
        let (sine, cosine) = f64::from(index).sin_cos();
        let position = [2.0 * f64::from(index), 5.0 + f64::from(index % 31), 0.0];
        Particle::new(position, 0.5).with_velocity([sine, cosine, 0.0])
    };
    let builder = on_cpu((0..400).map(body).collect::<Vec<_>>()).domain(domain);
    let builder = builder.gravity([0.0, -0.05, 0.0]).thermostat(1.0).dt(1.0);
    let mut simulation = builder.build().unwrap();
    simulation.advance(500.0).unwrap();
    let heights = Distribution::heights(&simulation.state().unwrap(), 5, Some([0.5, 50.5]));
    for bin in averaged(heights.unwrap(), &mut simulation, 500, 6.0) {
        let above = |height: f64| 400.0 / 800.0 * (-0.05 * (height - 0.5)).exp();
        assert_near(
            bin.value * 10.0 / (above(bin.low) - above(bin.high)),
            1.0,
            0.06,
        );
    }
}

#[test]
fn distributions_that_have_no_meaning_are_refused() {
    let tilted = cube(10.0, Boundary::Periodic)
        .with_tilt([10.0, 0.0, 0.0])
        .unwrap();
    let boxed = state_of(vec![], tilted);
    let open = state_of(vec![], Domain::OPEN);
    for (result, words) in [
        (Distribution::radial(&boxed, 10, Some(4.0)), "at most 3.535"),
        (Distribution::radial(&boxed, 10, Some(f64::NAN)), "NaN"),
        (Distribution::radial(&open, 10, None), "needs a density"),
        (Distribution::heights(&open, 10, None), "open axis"),
        (Distribution::heights(&open, 10, Some([1.0, 1.0])), "rise"),
        (Distribution::speeds(0), "from 1 to"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
