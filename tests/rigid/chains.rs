//! Impacts that pass through resting contacts, at the default step.

use cellide::{Form, Interaction, Particle, Partner, SimulationBuilder, Wall};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::*;

/// A ball and a cube, both of unit width.
fn shapes() -> [Form; 2] {
    [Form::SPHERE, Form::cuboid([0.5; 3])]
}

fn at(x: f64, z: f64) -> Particle {
    Particle::new([x, 0.0, z], 0.5).with_mass(1.0)
}

fn on_floor(bodies: impl IntoIterator<Item = Particle>, form: Form) -> SimulationBuilder {
    at_default_step(bodies.into_iter().map(|body| (body, form)))
        .wall(floor())
        .gravity([0.0, 0.0, -G])
}

/// The velocities of three bodies on a line, once no two neighbours approach each other. Only one
/// pair approaches at a time, so the order of the impacts is not in doubt.
fn after_impacts(inverse_masses: [f64; 3], mut velocities: [f64; 3], restitution: f64) -> [f64; 3] {
    while let Some(left) = (0..2).find(|&left| velocities[left] > velocities[left + 1] + 1e-12) {
        let right = left + 1;
        let impulse = (1.0 + restitution) * (velocities[left] - velocities[right])
            / (inverse_masses[left] + inverse_masses[right]);
        velocities[left] -= impulse * inverse_masses[left];
        velocities[right] += impulse * inverse_masses[right];
    }
    velocities
}

#[test]
fn a_body_dropped_on_a_resting_stack_rebounds_as_from_the_floor() {
    let landing = (4.0 / G).sqrt();
    for form in shapes() {
        for (levels, dt) in [(1, None), (1, Some(1e-3)), (2, None), (20, None)] {
            let top = f64::from(levels) + 0.5;
            let stack = (0..levels).map(|level| at(0.0, f64::from(level) + 0.5));
            let mut builder = on_floor(stack.chain([at(0.0, top + 2.0)]), form);
            if let Some(dt) = dt {
                builder = builder.dt(dt);
            }
            let mut bodies = after(builder, 0.7);
            let dropped = bodies.pop().unwrap();
            assert_near(dropped.velocity[2], G * (2.0 * landing - 0.7), 0.02);
            let height = 2.0 - 0.5 * G * (2.0 * landing - 0.7).powi(2);
            // Each contact of the stack gives a little.
            assert_near(
                dropped.position[2],
                top + height,
                0.01 + 1e-3 * f64::from(levels),
            );
            for body in bodies {
                assert_near(body.velocity[2], 0.0, 0.02);
            }
        }
    }
}

#[test]
fn masses_and_restitution_share_a_blow_on_a_resting_body_as_single_impacts_do() {
    let landing = (4.0 / G).sqrt();
    let cases = [(0.2, 1.0), (3.0, 1.0), (100.0, 1.0), (1.0, 0.8), (0.3, 0.7)];
    for form in shapes() {
        for (mass, restitution) in cases {
            let bodies = [at(0.0, 3.5).with_mass(mass), at(0.0, 0.5)];
            let builder = on_floor(bodies, form).restitution(restitution);
            let found = after(builder, landing + 0.03);
            let start = [G * landing, 0.0, 0.0];
            let downward = after_impacts([1.0 / mass, 1.0, 0.0], start, restitution);
            for (body, downward) in found.iter().zip(downward) {
                assert_near(body.velocity[2], (-downward - G * 0.03).max(0.0), 0.05);
            }
        }
    }
}

#[test]
fn newtons_cradle_works_on_a_floor() {
    // The slowest blow is below the resting speed. The fastest crosses a body in each step.
    let cases = [
        (5, 1, 3.0),
        (5, 2, 3.0),
        (5, 1, 0.1),
        (30, 1, 40.0),
        (30, 1, 100.0),
    ];
    for form in shapes() {
        for ((count, strikers, speed), gap) in cases.into_iter().flat_map(|c| [(c, 0.0), (c, 0.1)])
        {
            let row = (0..count).map(|n| {
                let x = f64::from(n) * (1.0 + gap);
                match n < strikers {
                    true => at(x - 0.3, 0.5).with_velocity([speed, 0.0, 0.0]),
                    false => at(x, 0.5),
                }
            });
            let time = (3.0 + gap * f64::from(count)) / speed;
            for (body, n) in after(on_floor(row, form), time).iter().zip(0..) {
                let wanted = if n < count - strikers { 0.0 } else { speed };
                assert_near(body.velocity[0], wanted, 2e-3 * speed);
                assert_near(body.velocity[2], 0.0, 2e-3 * speed);
            }
        }
    }
}

#[test]
fn a_row_of_unequal_bodies_shares_a_blow_as_single_impacts_do() {
    for (masses, restitution) in [
        ([1.0, 1.0, 1.0], 0.5),
        ([4.0, 1.0, 2.0], 1.0),
        ([1.0, 3.0, 0.5], 0.8),
        ([1.0, 1.0, 1.0], 0.0),
    ] {
        let striker = at(-0.4, 0.5).with_velocity([3.0, 0.0, 0.0]);
        let row = [striker, at(1.0, 0.5), at(2.0, 0.5)];
        let row = (0..3).map(|n| row[n].with_mass(masses[n]));
        let found = after(on_floor(row, Form::SPHERE).restitution(restitution), 0.5);
        let wanted = after_impacts(masses.map(f64::recip), [3.0, 0.0, 0.0], restitution);
        (0..3).for_each(|n| assert_near(found[n].velocity[0], wanted[n], 5e-3));
    }
}

#[test]
fn a_blow_comes_back_from_a_wall_and_each_impact_is_listed() {
    let striker = at(-0.4, 0.5).with_velocity([2.0, 0.0, 0.0]);
    let builder = on_floor([striker, at(1.0, 0.5), at(2.0, 0.5)], Form::SPHERE)
        .wall(Wall::plane([2.5, 0.0, 0.0], [-1.0, 0.0, 0.0]));
    let mut simulation = builder.build().unwrap();
    while simulation.impacts().is_empty() {
        simulation.step().unwrap();
    }
    let wanted = [
        (0, Partner::Body(1), -2.0),
        (1, Partner::Body(2), -2.0),
        (2, Partner::Wall(1), -4.0),
        (1, Partner::Body(2), -2.0),
        (0, Partner::Body(1), -2.0),
    ];
    assert_eq!(simulation.impacts().len(), wanted.len());
    for (impact, (body, partner, impulse)) in simulation.impacts().iter().zip(wanted) {
        assert_eq!((impact.body, impact.partner), (body, partner));
        assert_near(impact.time, 0.2, 1e-4);
        assert_near(impact.impulse[0], impulse, 1e-6);
    }
}

#[test]
fn a_glancing_blow_on_a_floor_sends_a_ball_along_the_line_of_centres() {
    for aside in [0.3_f64, 0.9, 0.99, 1.01] {
        let striker = Particle::new([-2.0, aside, 0.5], 0.5).with_velocity([8.0, 0.0, 0.0]);
        let builder = on_floor([striker.with_mass(1.0), at(0.0, 0.5)], Form::SPHERE);
        let struck = after(builder, 0.5)[1];
        let cosine = (1.0 - aside * aside).max(0.0).sqrt();
        assert_near(struck.velocity[0], 8.0 * cosine * cosine, 0.02);
        assert_near(struck.velocity[1], -8.0 * cosine * aside, 0.02);
    }
}

#[test]
fn a_crowd_of_separate_stacks_rebounds_as_one_does() {
    let stack = |n: i32| {
        let x = 2.0 * f64::from(n);
        let heavy = at(x, 1.6).with_mass(400.0).with_velocity([0.0, 0.0, -6.0]);
        [heavy, at(x, 0.5)]
    };
    let run = |count| {
        after(
            on_floor((0..count).flat_map(stack), Form::SPHERE).dt(0.01),
            0.03,
        )
    };
    let alone = run(1)[0].velocity[2];
    assert!(alone > 5.5, "{alone}");
    for heavy in run(300).iter().step_by(2) {
        assert_near(heavy.velocity[2], alone, 1e-6);
    }
}

#[test]
fn blows_on_a_heap_never_add_energy() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(4);
    for case in 0..24 {
        let mut bodies = Vec::new();
        for (x, z) in [(-1.0, 0.5), (0.0, 0.5), (1.0, 0.5), (0.0, 1.5), (1.0, 1.5)] {
            let body = at(x, z).with_mass(random.random_range(0.3..3.0));
            bodies.push((body, shapes()[random.random_range(0..2)]));
        }
        let striker = at(random.random_range(-1.0..1.0), 4.0).with_spin(within(random, 3.0));
        let form = shapes()[case % 2].with_orientation(within(random, 1.0));
        bodies.push((striker, form));
        let friction = if case % 3 == 0 { 0.5 } else { 0.0 };
        let builder = at_default_step(bodies)
            .wall(floor())
            .gravity([0.0, 0.0, -G])
            .interaction(Interaction::new().with_friction(friction));
        let mut simulation = builder.build().unwrap();
        let start = energy(&simulation.state().unwrap());
        let mut least = start;
        while simulation.time() < 2.0 {
            simulation.step().unwrap();
            let now = energy(&simulation.state().unwrap());
            assert!(now < start * (1.0 + 1e-9), "case {case}: {start} to {now}");
            // A contact that has given under a load lifts its bodies a little as it recovers.
            assert!(now < least + 3e-3 * start, "case {case}: {least} to {now}");
            least = least.min(now);
        }
        assert!(
            friction > 0.0 || least > 0.97 * start,
            "case {case}: {least} of {start}"
        );
    }
}
