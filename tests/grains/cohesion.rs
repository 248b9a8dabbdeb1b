//! Adhesion, cohesion, and damping that never pulls.

use std::f64::consts::PI;

use cellide::{Backend, ContactLaw, Interaction, Material, Particle, SimulationBuilder};

use crate::common::*;

const WORK: f64 = 10.0;
/// Hertz's E* for two of [`sticky`].
const MODULUS: f64 = 1e5;

fn sticky() -> Material {
    let material = Material::new(2.0 * MODULUS).with_poissons_ratio(0.0);
    material.with_restitution(0.1).with_adhesion(WORK)
}

/// A grain at this gap above a floor, and above a frozen grain, each with its reduced radius.
fn held(backend: Backend, gap: f64) -> [(SimulationBuilder, f64); 2] {
    let own = grain([0.0, 0.0, 0.5 + gap]);
    let peg = grain([0.0, 0.0, -0.5]).frozen();
    let both = [
        (soft(backend, [own]).wall(floor()), 0.5),
        (soft(backend, [own, peg]), 0.25),
    ];
    both.map(|(builder, radius)| (builder.material(sticky()).dt(1e-3), radius))
}

#[test]
fn jkr_has_its_contact_radius_and_its_pull_off_force() {
    for (builder, radius) in backends().flat_map(|backend| held(backend, -1e-5)) {
        let mut simulation = after(builder, 0.5);
        let overlap = 0.5 - grains(&simulation)[0].position[2];
        // Under no load, the overlap is a third of a² / R.
        let patch = (9.0 * PI * WORK * radius * radius / (2.0 * MODULUS)).cbrt();
        assert_near((3.0 * radius * overlap).sqrt() / patch, 1.0, 1e-4);
        let mut pull = |share: f64| {
            simulation
                .set_gravity([0.0, 0.0, share * 1.5 * PI * WORK * radius])
                .unwrap();
            simulation.advance(0.4).unwrap();
            simulation
                .forces()
                .unwrap()
                .contacts()
                .map(|contact| contact.overlap)
                .next()
        };
        assert!(pull(0.5).is_some());
        // Near the limit, damping makes the grain creep. So the last loads are held for longer.
        for share in [0.8, 0.95, 0.985, 0.997, 0.997, 0.997] {
            assert!(
                pull(share).is_some_and(|overlap| share < 0.95 || overlap < 0.0),
                "at {share}"
            );
        }
        pull(1.003);
        pull(1.003);
        assert_eq!(pull(1.003), None);
    }
}

#[test]
fn a_neck_forms_only_on_touching_and_outlasts_a_checkpoint() {
    for backend in backends() {
        for (builder, _) in held(backend, 1e-4) {
            let simulation = after(builder, 0.1);
            assert_eq!(grains(&simulation)[0].velocity, [0.0; 3]);
            assert_eq!(simulation.forces().unwrap().contacts().len(), 0);
        }
        for (builder, radius) in held(backend, -1e-5) {
            let mut whole = after(builder, 0.3);
            for share in [0.5, 0.8, 0.95] {
                whole
                    .set_gravity([0.0, 0.0, share * 1.5 * PI * WORK * radius])
                    .unwrap();
                whole.advance(0.3).unwrap();
            }
            assert!(grains(&whole)[0].position[2] > 0.5);
            let mut resumed = whole.checkpoint().unwrap().resume(backend).unwrap();
            [&mut whole, &mut resumed]
                .into_iter()
                .for_each(|each| each.advance_steps(50).unwrap());
            assert_eq!(grains(&whole), grains(&resumed));
        }
    }
}

#[test]
fn with_no_load_friction_slips_at_twice_the_pull_off_force() {
    for backend in backends() {
        let [(builder, radius), _] = held(backend, -1e-5);
        let mut simulation = after(builder, 0.5);
        let thrown = grains(&simulation)[0].with_velocity([20.0, 0.0, 0.0]);
        simulation.set_particles([thrown]).unwrap();
        simulation.advance(0.1).unwrap();
        let drag = (20.0 - grains(&simulation)[0].velocity[0]) / 0.1;
        assert_near(drag / (0.5 * 3.0 * PI * WORK * radius), 1.0, 0.01);
    }
}

#[test]
fn a_cohesive_impact_follows_liggghts() {
    let material = Material::new(5e6)
        .with_poissons_ratio(0.45)
        .with_density(2500.0);
    let material = material.with_restitution(0.9).with_cohesion(1e5);
    // Each ball's speed before and after, in LIGGGHTS 3.8 with `model hertz` and `cohesion sjkr`.
    for (before, expected) in [(0.05, 0.036_590), (0.25, 0.213_018), (0.5, 0.434_034)] {
        for backend in backends() {
            let ball = |side: f64| {
                Particle::new([0.005 * side, 0.0, 0.0], 0.005).with_velocity([
                    -before * side,
                    0.0,
                    0.0,
                ])
            };
            let builder = soft(backend, [ball(-1.0), ball(1.0)]).material(material);
            let found = grains(&after(builder.dt(4e-6), 0.006))[1].velocity[0];
            assert_near(found / expected, 1.0, 0.02);
        }
    }
}

#[test]
fn limited_damping_gives_the_restitution_of_schwager_and_poeschel() {
    let decay = 40.0_f64;
    let frequency = (1e4 - decay * decay).sqrt();
    let angle = PI - (2.0 * decay * frequency / (frequency * frequency - decay * decay)).atan();
    let ball = grain([0.0, 0.0, 0.5]).with_velocity([0.0, 0.0, -1.0]);
    for backend in backends() {
        let builder =
            springy(backend, [ball]).interaction(Interaction::new().with_damping(2.0 * decay));
        let fresh = builder
            .wall(floor())
            .limit_damping(true)
            .dt(5e-5)
            .build()
            .unwrap();
        let mut simulation = fresh.checkpoint().unwrap().resume(backend).unwrap();
        simulation.advance(0.05).unwrap();
        assert_near(
            grains(&simulation)[0].velocity[2],
            (-decay / frequency * angle).exp(),
            0.003,
        );
    }
}

#[test]
fn attraction_is_refused_past_its_limit_and_without_hertz() {
    let with = |material: Material| soft(Backend::Cpu, [resting()]).material(material);
    let plain = sticky().with_adhesion(0.0);
    let setters: [fn(Material, f64) -> Material; 2] =
        [Material::with_adhesion, Material::with_cohesion];
    for set in setters {
        let message = with(set(plain, 1e6)).build().unwrap_err().to_string();
        let limit = message
            .split("the limit is ")
            .nth(1)
            .unwrap()
            .split(',')
            .next()
            .unwrap();
        let limit: f64 = limit.parse().unwrap();
        assert_says(with(set(plain, 1.001 * limit)).build(), "too strong");
        // Just within the limit, a grain that snaps to a floor comes to rest there at the default step.
        let simulation = after(with(set(plain, 0.999 * limit)).wall(floor()), 2.0);
        assert_near(grains(&simulation)[0].velocity[2], 0.0, 1e-4);
        let step = |material| with(material).build().unwrap().dt();
        assert!(step(set(plain, 0.999 * limit)) < step(plain));
        assert_says(
            with(set(plain, 1.0)).contact_law(ContactLaw::Hooke).build(),
            "Hertz",
        );
    }
}
