//! Starting states, measured by testing every pair.

use std::f64::consts::PI;

use cellide::scene::{Gas, Lattice, Preset, Sizes};
use cellide::{Boundary, Domain, Particle};
use glam::DVec3;

use crate::common::*;

fn distance(a: &Particle, b: &Particle, domain: &Domain) -> f64 {
    let mut offset = DVec3::from(a.position) - DVec3::from(b.position);
    for axis in (0..3).filter(|&axis| domain.boundaries()[axis] == cellide::Boundary::Periodic) {
        let period = domain.max()[axis] - domain.min()[axis];
        offset[axis] -= period * (offset[axis] / period).round();
    }
    offset.length()
}

#[track_caller]
fn assert_is_packed((bodies, domain): &(Vec<Particle>, Domain), count: usize, packing: f64) {
    let dim = domain.dim();
    assert_eq!(bodies.len(), count);
    for (index, body) in bodies.iter().enumerate() {
        for other in &bodies[..index] {
            assert!(distance(body, other, domain) >= (body.radius + other.radius) * (1.0 - 1e-9));
        }
        for axis in
            (0..dim).filter(|&axis| domain.boundaries()[axis] != cellide::Boundary::Periodic)
        {
            let room = 0.5 * domain.max()[axis];
            assert_near(body.position[axis], room, room - body.radius + 1e-9);
        }
    }
    let unit_ball = if dim == 2 { PI } else { 4.0 / 3.0 * PI };
    let volumes = bodies.iter().map(|body| body.radius.powi(dim as i32));
    let room: f64 = domain.max()[..dim].iter().product();
    assert_near(unit_ball * volumes.sum::<f64>() / room, packing, 1e-9);
}

const SIZES: [&str; 5] = [
    "equal",
    "uniform:2",
    "normal:0.1",
    "lognormal:0.2",
    "binary:3:0.1",
];

#[test]
fn every_preset_and_size_distribution_is_packed_as_asked() {
    for (dim, packing) in [(2, 0.05), (2, 0.6), (3, 0.05), (3, 0.4)] {
        for (&preset, count) in Preset::ALL.iter().zip([211, 300, 157]) {
            for sizes in SIZES {
                let gas = Gas::new(count).dim(dim).packing(packing);
                let start = preset.generate(gas.sizes(sizes.parse().unwrap())).unwrap();
                assert_is_packed(&start, count, packing);
                let is_walled = start.1.boundaries()[..dim] == [Boundary::Wall; 3][..dim];
                assert_eq!(is_walled, preset != Preset::Gas);
            }
        }
    }
}

/// The neighbours within 1.65 spacings tell the two close packings apart.
#[test]
fn lattices_have_their_coordination_numbers() {
    for (lattice, dim, count, densest, shells) in [
        (Lattice::Cubic, 3, 216, 0.5234, [6, 18]),
        (Lattice::BodyCentred, 3, 250, 0.6801, [8, 26]),
        (Lattice::FaceCentred, 3, 256, 0.7404, [12, 18]),
        (Lattice::Hexagonal, 3, 180, 0.7404, [12, 20]),
        (Lattice::Cubic, 2, 100, 0.7852, [4, 8]),
        (Lattice::Hexagonal, 2, 56, 0.9068, [6, 6]),
    ] {
        let crystal = |count| Gas::new(count).dim(dim).lattice(lattice);
        let start = crystal(count).packing(densest).generate().unwrap();
        assert_is_packed(&start, count, densest);
        let (bodies, domain) = &start;
        for body in bodies {
            let within = |reach| {
                let is_near = |other: &&Particle| distance(body, other, domain) < reach;
                bodies.iter().filter(is_near).count() - 1
            };
            assert_eq!([1.001, 1.65].map(within), shells, "{lattice:?} in {dim}D");
        }
        let with_vacancies = crystal(count - 5).packing(0.4).generate().unwrap();
        assert_is_packed(&with_vacancies, count - 5, 0.4);
    }
}

#[test]
fn size_distributions_have_their_moments() {
    // A cut at three deviations narrows a normal distribution by this factor.
    let cut = 0.98658;
    let moments = [
        (0.0, 0.0),
        (1.0 / 27_f64.sqrt(), 0.0),
        (0.1 * cut, 0.0),
        (0.199, 0.55),
        (0.5, 8.0 / 3.0),
    ];
    for (sizes, (deviation, skewness)) in SIZES.into_iter().zip(moments) {
        let gas = Gas::new(40_000).packing(0.01).sizes(sizes.parse().unwrap());
        let (bodies, _) = gas.generate().unwrap();
        let moment = |power| {
            let terms = (bodies.iter()).map(|body| (2.0 * body.radius - 1.0).powi(power));
            terms.sum::<f64>() / 40_000.0
        };
        assert_near(moment(1), 0.0, 1e-9);
        assert_near(moment(2).sqrt(), deviation, 0.015 * deviation);
        let cube = deviation.powi(3);
        assert_near(moment(3), skewness * cube, 0.07 * cube);
        for body in &bodies {
            assert_near(body.mass, (2.0 * body.radius).powi(3), 1e-9);
            let is_large = sizes.starts_with("binary") && body.radius > 0.5;
            assert_eq!(body.kind, u32::from(is_large));
        }
    }
}

#[test]
fn mix_has_two_halves_and_a_tracer_in_the_middle() {
    for dim in [2, 3] {
        let (bodies, domain) = Preset::Mix.generate(Gas::new(1000).dim(dim)).unwrap();
        let middle = DVec3::from(domain.min()).midpoint(domain.max().into());
        let off_centre = |body: &Particle| middle.distance(body.position.into());
        assert_eq!(bodies[0].kind, 2);
        for body in &bodies[1..] {
            assert_eq!(body.kind, u32::from(body.position[0] >= middle.x));
            assert!(off_centre(body) >= off_centre(&bodies[0]));
        }
        let upper = bodies.iter().filter(|body| body.kind == 1).count();
        assert_near(upper as f64, 500.0, 60.0);
    }
}

#[test]
fn an_impossible_start_is_named_with_its_range() {
    let gas = Gas::new(216);
    let flat = gas.dim(2);
    for (gas, words) in [
        (gas.packing(0.75), ["packing", "0.75", "to 0.7404"]),
        (gas.packing(-0.1), ["packing", "-0.1", "from 1e-12"]),
        (gas.packing(f64::NAN), ["packing", "NaN", "from 1e-12"]),
        (flat.packing(0.91), ["packing", "0.91", "to 0.9068"]),
        (
            gas.packing(0.6).lattice(Lattice::Cubic),
            ["packing", "0.6", "to 0.5235"],
        ),
        (
            flat.lattice(Lattice::FaceCentred),
            ["lattice", "2D", "hexagonal"],
        ),
        (
            gas.sizes(Sizes::Normal { spread: 0.4 }),
            ["spread", "0.4", "from 0 to 0.3"],
        ),
    ] {
        let message = gas.generate().unwrap_err().to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
    let message = "binary:2".parse::<Sizes>().unwrap_err().to_string();
    assert!(message.contains("binary:RATIO:SHARE"), "{message}");
}
