//! Inlets by mass, with sieve curves, mixes and shapes.

use std::f64::consts::PI;

use cellide::query::Mesh;
use cellide::{Backend, Checkpoint, Inlet, Material, Outlet, Particle, SimulationBuilder};
use glam::DVec3;

use crate::common::*;

const CURVE: [[f64; 2]; 4] = [[1.0, 100.0], [0.6, 70.0], [0.4, 20.0], [0.25, 0.0]];

fn falling() -> Particle {
    grain([0.0; 3]).with_velocity([0.0, 0.0, -5.0])
}

/// Kind 1 is three times as dense as the others.
fn pouring(backend: Backend, inlet: Inlet) -> SimulationBuilder {
    let material = Material::new(1e4).with_density(2.0);
    let builder = soft(backend, []).material(material);
    builder
        .material_of(1, material.with_density(6.0))
        .inlet(inlet)
}

fn mass_of(grains: &[Particle], counts: impl Fn(&Particle) -> bool) -> f64 {
    grains
        .iter()
        .filter(|grain| counts(grain))
        .map(|grain| grain.mass)
        .sum()
}

#[test]
fn a_mix_keeps_its_mass_rate_its_shares_and_its_sieve_curve() {
    let grains_of_both = [falling(), falling().with_kind(1)];
    let inlet = Inlet::new([0.0; 3], [20.0, 20.0, 2.0], 100.0, grains_of_both).by_mass();
    let inlet = inlet.with_mass_share(0, 1.0).with_mass_share(1, 3.0);
    let inlet = inlet.with_sieve(&CURVE).unwrap().with_mass_limit(1500.0);
    let mut simulation = after(pouring(Backend::Cpu, inlet), 12.0);
    assert_near(mass_of(&grains(&simulation), |_| true), 1200.0, 12.0);
    simulation.advance(4.0).unwrap();
    let all = grains(&simulation);
    // Half of the heaviest grain.
    assert_near(mass_of(&all, |_| true), 1500.0, 0.5 * PI);
    assert_near(mass_of(&all, |grain| grain.kind == 1) / 1500.0, 0.75, 0.01);
    // The last is halfway between two sieves, on a logarithmic scale.
    for [opening, passing] in CURVE.into_iter().chain([[0.24_f64.sqrt(), 45.0]]) {
        let finer = mass_of(&all, |grain| 2.0 * grain.radius <= opening);
        assert_near(finer / 15.0, passing, 1.5);
    }
    assert_eq!(
        (
            simulation.totals().backlog,
            simulation.state().unwrap().max_overlap().unwrap()
        ),
        (0, 0.0)
    );
}

#[test]
fn a_cylinder_is_filled_to_its_packing_before_the_first_step() {
    let axis = DVec3::new(2.0, 3.0, 6.0) / 7.0;
    let inlet = Inlet::cylinder(
        [1.0; 3],
        axis.into(),
        3.0,
        8.0,
        f64::INFINITY,
        [grain([0.0; 3])],
    );
    let inlet = inlet.with_sieve(&CURVE).unwrap().with_packing(0.35);
    let mut simulation = pouring(Backend::Cpu, inlet).build().unwrap();
    simulation.step().unwrap();
    let all = grains(&simulation);
    assert_near(
        mass_of(&all, |_| true) / 2.0 / (PI * 9.0 * 8.0),
        0.35,
        0.002,
    );
    assert_eq!(simulation.state().unwrap().max_overlap().unwrap(), 0.0);
    let offset = |grain: &Particle| DVec3::from(grain.position) - 1.0;
    let across = |grain: &Particle| offset(grain).reject_from(axis).length();
    assert!(
        all.iter()
            .all(|grain| across(grain) <= 3.0 && offset(grain).dot(axis).abs() <= 4.0)
    );
    let inner = mass_of(&all, |grain| across(grain) < 3.0 * 0.5_f64.sqrt());
    assert_near(inner / mass_of(&all, |_| true), 0.5, 0.06);
}

#[test]
fn a_face_feeds_evenly_over_its_area() {
    let corner = |x: f64, y: f64| [x, y, 0.5 * x];
    let large = [corner(0.0, 0.0), corner(90.0, 0.0), corner(0.0, 90.0)];
    let small = [corner(0.0, 0.0), corner(-30.0, 0.0), corner(0.0, 90.0)];
    let mesh = Mesh::welded(&[large, small]).unwrap();
    let inlet = Inlet::face(&mesh, [0.0, 0.0, 4.0], f64::INFINITY, [grain([0.0; 3])]);
    let mut simulation = pouring(Backend::Cpu, inlet.with_limit(2000))
        .build()
        .unwrap();
    simulation.step().unwrap();
    let all = grains(&simulation);
    assert_eq!(all.len(), 2000);
    for &Particle {
        position: [x, y, z],
        ..
    } in &all
    {
        assert!((0.0..=4.0).contains(&(z - 0.5 * x)) && y >= 0.0 && y <= 90.0 - x.max(-3.0 * x));
    }
    // The centroid of the whole triangle.
    let mean = all
        .iter()
        .map(|grain| DVec3::from(grain.position))
        .sum::<DVec3>()
        / 2000.0;
    assert!(mean.distance(DVec3::new(20.0, 30.0, 12.0)) < 2.0, "{mean}");
}

#[test]
fn a_feed_resumes_bit_for_bit_and_loses_no_mass() {
    for backend in backends() {
        let pipe = Inlet::cylinder([0.0, 0.0, 3.0], DOWN, 2.0, 1.0, 10.0, [falling()]);
        let builder = pouring(
            backend,
            pipe.by_mass()
                .with_sieve(&CURVE)
                .unwrap()
                .with_mass_limit(9.0),
        );
        let mut whole = after(builder.outlet(Outlet::beyond([0.0; 3], DOWN)), 0.5);
        let mut bytes = Vec::new();
        whole.checkpoint().unwrap().write_to(&mut bytes).unwrap();
        let mut resumed = Checkpoint::from_bytes(&bytes)
            .unwrap()
            .resume(backend)
            .unwrap();
        let [whole, resumed] = [&mut whole, &mut resumed].map(|each| {
            each.advance(0.6).unwrap();
            (
                each.state().unwrap().hash(),
                each.totals(),
                mass_of(&grains(each), |_| true),
            )
        });
        assert_eq!(whole, resumed);
        assert!(whole.1.removed > 10 && whole.2 > 1.0);
        assert_near(whole.1.removed_mass + whole.2, 9.0, PI / 6.0);
    }
}

#[test]
fn bad_feeds_are_refused() {
    let inlet = |rate| Inlet::new([0.0; 3], [4.0; 3], rate, [falling()]);
    for (curve, words) in [
        (&[[1.0, 100.0]][..], "two points"),
        (&[[0.0, 0.0], [1.0, 100.0]], "finest"),
        (&[[0.5, 10.0], [1.0, 100.0]], "from 0 to 1 or 100"),
        (&[[0.5, 100.0], [1.0, 0.0]], "retains"),
        (&[[0.5, 0.0], [0.7, f64::NAN], [1.0, 1.0]], "passes"),
    ] {
        assert_says(inlet(1.0).with_sieve(curve), words);
    }
    for (inlet, words) in [
        (inlet(f64::INFINITY), "rate of inf"),
        (inlet(1.0).with_packing(0.7), "from 0 to 0.64"),
        (inlet(1.0).with_mass_limit(f64::NAN), "mass limit"),
        (inlet(1.0).with_mass_share(5, 1.0), "each kind"),
        (inlet(1.0).with_mass_share(0, 0.0), "above 0"),
        (
            Inlet::cylinder([0.0; 3], [0.0; 3], 1.0, 1.0, 1.0, [falling()]),
            "axis",
        ),
        (
            Inlet::new([0.0; 3], [1.0, 1.0, 0.0], 1.0, [falling()]).with_packing(0.1),
            "volume",
        ),
    ] {
        assert_says(pouring(Backend::Cpu, inlet).build(), words);
    }
}
