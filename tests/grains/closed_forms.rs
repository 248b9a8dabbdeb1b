//! One or a few grains, against formulas.

use std::f64::consts::PI;

use cellide::{Backend, ContactLaw, Interaction, Material, Particle, SimulationBuilder};

use crate::common::*;

/// Two grains that just touch and close at unit speed.
fn closing(backend: Backend) -> SimulationBuilder {
    let moving = |side: f64| grain([0.5 * side, 0.0, 0.0]).with_velocity([-0.5 * side, 0.0, 0.0]);
    soft(backend, [moving(-1.0), moving(1.0)])
}

/// The restitution and the contact time, from the free flight after a bounce of about `time`.
fn bounce(builder: SimulationBuilder, time: f64) -> (f64, f64) {
    let simulation = after(builder.dt(time / 400.0), 1.6 * time);
    let right = grains(&simulation)[1];
    let flight = (right.position[0] - 0.5) / right.velocity[0];
    (2.0 * right.velocity[0], simulation.time() - flight)
}

#[test]
fn a_hookean_bounce_is_half_a_damped_swing() {
    let stiffness = 1e4;
    let rate = 60.0;
    let mass = 0.5;
    let time = PI / f64::sqrt(stiffness / mass - 0.25 * rate * rate);
    let restitution = f64::exp(-0.5 * rate * time);
    let spring = Interaction::new().with_stiffness(stiffness);
    for backend in backends() {
        for contact in [
            spring.with_damping(rate),
            spring.with_restitution(restitution),
        ] {
            let builder = closing(backend).contact_law(ContactLaw::Hooke);
            let found = bounce(builder.interaction(contact), time);
            assert_near(found.0, restitution, 0.005);
            assert_near(found.1 / time, 1.0, 0.005);
        }
    }
}

#[test]
fn a_hertzian_bounce_has_its_time_and_restitution() {
    let young = 1e6;
    let poisson = 0.25;
    let mass = 0.5_f64;
    let radius = 0.25;
    let modulus = young / (2.0 * (1.0 - poisson * poisson));
    let time = 2.8683 * (mass * mass / (radius * modulus * modulus)).powf(0.2);
    let material = Material::new(young).with_poissons_ratio(poisson);
    for backend in backends() {
        let elastic = bounce(closing(backend).material(material).restitution(1.0), time);
        assert_near(elastic.0, 1.0, 1e-4);
        assert_near(elastic.1 / time, 1.0, 0.002);
        let damped = closing(backend).material(material.with_restitution(0.4));
        assert_near(bounce(damped, time).0, 0.4, 0.005);
    }
}

#[test]
fn two_materials_mix_and_a_pair_overrides_them() {
    let moving = |side: f64| grain([0.5 * side, 0.0, 0.0]).with_velocity([-0.5 * side, 0.0, 0.0]);
    let modulus: f64 = 1.0 / (0.91 / 1e6 + 0.91 / 4e6);
    let time = 2.8683 * (1.0 / (modulus * modulus)).powf(0.2);
    for backend in backends() {
        let mixed = soft(
            backend,
            [moving(-1.0).with_kind(3), moving(1.0).with_kind(900)],
        )
        .material_of(3, Material::new(1e6).with_restitution(0.9))
        .material_of(900, Material::new(4e6).with_restitution(0.4));
        assert_near(bounce(mixed.clone(), time).0, 0.6, 0.005);
        let elastic = Interaction::new().with_restitution(1.0);
        let found = bounce(mixed.interaction_between(900, 3, elastic), time);
        assert_near(found.0, 1.0, 1e-4);
        assert_near(found.1 / time, 1.0, 0.002);
    }
}

#[test]
fn a_sliding_sphere_ends_up_rolling_at_five_sevenths() {
    for backend in backends() {
        let builder = springy(backend, [resting().with_velocity([1.0, 0.0, 0.0])]);
        let ball = grains(&after(builder.gravity(DOWN).wall(floor()), 1.2))[0];
        assert_near(ball.velocity[0], 5.0 / 7.0, 2e-4);
        assert_near(0.5 * ball.spin[1], 5.0 / 7.0, 2e-4);
    }
}

/// Puts a ball on a slope of this tangent. Returns it with the velocity and spin that it gains in
/// unit time, and the sine and cosine of the slope.
fn on_slope(backend: Backend, tangent: f64, contact: Interaction) -> (Particle, f64, f64) {
    let (sine, cosine) = tangent.atan().sin_cos();
    let builder = springy(backend, [grain([0.0, 0.0, 0.5 - 1e-4 * cosine])]);
    let builder = builder.gravity([sine, 0.0, -cosine]).wall(floor());
    let mut simulation = after(builder.interaction(contact), 0.5);
    let loaded = grains(&simulation)[0];
    simulation.advance(1.0).unwrap();
    let mut ball = grains(&simulation)[0];
    ball.velocity[0] -= loaded.velocity[0];
    ball.spin[1] -= loaded.spin[1];
    (ball, sine, cosine)
}

#[test]
fn a_sphere_grips_a_slope_up_to_three_and_a_half_times_the_friction() {
    let contact = Interaction::new().with_friction(0.2);
    for backend in backends() {
        let (ball, sine, _) = on_slope(backend, 0.66, contact);
        assert_near(ball.velocity[0], 5.0 / 7.0 * sine, 1e-3);
        assert_near(0.5 * ball.spin[1], ball.velocity[0], 1e-3);
        let (ball, sine, cosine) = on_slope(backend, 0.74, contact);
        assert_near(ball.velocity[0], sine - 0.2 * cosine, 1e-3);
        assert_near(0.5 * ball.spin[1], 2.5 * 0.2 * cosine, 1e-3);
    }
}

#[test]
fn a_sphere_holds_until_the_slope_passes_either_friction() {
    for backend in backends() {
        for (friction, rolling, yielding) in [(0.3, 1.0, 1.0), (1.0, 0.3, 5.0 / 7.0)] {
            let contact =
                (Interaction::new().with_friction(friction)).with_rolling_friction(rolling);
            assert_near(on_slope(backend, 0.28, contact).0.velocity[0], 0.0, 1e-4);
            let (ball, sine, cosine) = on_slope(backend, 0.34, contact);
            assert_near(ball.velocity[0], yielding * (sine - 0.3 * cosine), 1e-3);
        }
    }
}

#[test]
fn twisting_friction_stops_a_spinning_ball_at_a_steady_rate() {
    // The torque is the coefficient times the radius times the weight, on an inertia of 2/5 m r².
    let deceleration = 0.2 * 0.5 / (0.4 * 0.5 * 0.5);
    let top = resting().with_spin([0.0, 0.0, 2.0]);
    for backend in backends() {
        let builder = springy(backend, [top]).gravity(DOWN).wall(floor());
        assert_near(grains(&after(builder.clone(), 1.0))[0].spin[2], 2.0, 1e-6);

        let twisting = Interaction::new().with_twisting_friction(0.2);
        let mut simulation = after(builder.interaction(twisting), 1.0);
        assert_near(grains(&simulation)[0].spin[2], 2.0 - deceleration, 1e-4);
        assert_near(simulation.forces().unwrap().walls()[0].torque[2], 0.1, 1e-4);
        simulation.advance(1.5).unwrap();
        assert_near(grains(&simulation)[0].spin[2], 0.0, 1e-4);
    }
}

/// Hertz's overlap under a load, for a contact of this reduced radius between glass bodies.
fn glass_overlap(load: f64, radius: f64) -> f64 {
    let modulus = 63e9 / (2.0 * (1.0 - 0.24 * 0.24));
    (0.75 * load / (modulus * radius.sqrt())).powf(2.0 / 3.0)
}

#[test]
fn two_stacks_of_glass_beads_ten_metres_apart_rest_at_hertzs_overlap() {
    let radius = 5e-4;
    let height = 3;
    let weight = 9.81 * 2500.0 * 4.0 / 3.0 * PI * radius * radius * radius;
    let glass = (Material::new(63e9).with_poissons_ratio(0.24)).with_density(2500.0);
    let bead =
        |x: f64, level: u32| Particle::new([x, x, radius * f64::from(2 * level + 1)], radius);
    let stack = |x: f64| (0..height).map(move |level| bead(x, level));
    let beads: Vec<_> = stack(0.0).chain(stack(10.0)).collect();
    for backend in backends() {
        let builder = soft(backend, beads.clone())
            .material(glass)
            .restitution(0.1);
        let builder = builder.gravity([0.0, 0.0, -9.81]).wall(floor()).dt(1.4e-7);
        for stack in grains(&after(builder, 4e-4)).chunks(height as usize) {
            let on_floor = glass_overlap(weight * f64::from(height), radius);
            assert_near((radius - stack[0].position[2]) / on_floor, 1.0, 0.02);
            for (pair, above) in stack.windows(2).zip((1..height).rev()) {
                let overlap = 2.0 * radius - (pair[1].position[2] - pair[0].position[2]);
                let expected = glass_overlap(weight * f64::from(above), 0.5 * radius);
                assert_near(overlap / expected, 1.0, 0.02);
            }
        }
    }
}
