//! Free flight and impacts.

use cellide::{Boundary, Domain, Form, Interaction, Particle};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::*;

fn colliding_pair(random: &mut Xoshiro256PlusPlus) -> [(Particle, Form); 2] {
    [-1.0, 1.0].map(|side| {
        let half = [0; 3].map(|_| random.random_range(0.3..1.0));
        let form = if random.random_ratio(3, 4) {
            Form::cuboid(half)
        } else {
            Form::SPHERE
        };
        let [y, z] = within(random, 0.2);
        let particle = Particle::new([2.0 * side, y, z], 0.6)
            .with_velocity([-3.0 * side, 0.1, 0.0])
            .with_spin(within(random, 4.0))
            .with_mass(random.random_range(0.5..3.0));
        (particle, form.with_orientation(within(random, 1.0)))
    })
}

#[test]
fn free_impacts_keep_both_momenta_and_elastic_ones_the_energy() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..120 {
        let friction = Interaction::new().with_friction(if case % 3 == 0 { 0.6 } else { 0.0 });
        let mut simulation = rigid(colliding_pair(random))
            .interaction(friction)
            .build()
            .unwrap();
        let before = simulation.state().unwrap();
        simulation.advance(1.5).unwrap();
        let after = simulation.state().unwrap();
        assert!(simulation.totals().collisions > 0, "case {case}");
        for axis in 0..3 {
            assert_near(after.momentum()[axis], before.momentum()[axis], 1e-11);
            assert_near(
                after.angular_momentum()[axis],
                before.angular_momentum()[axis],
                1e-10,
            );
        }
        let kept = energy(&after) / energy(&before);
        assert!(
            kept < 1.0 + 1e-11 && (case % 3 == 0 || kept > 1.0 - 1e-11),
            "case {case}: {kept}"
        );
    }
}

#[test]
fn a_ball_turns_a_rod_as_the_closed_form_says() {
    let rod = (
        Particle::new([0.0; 3], 0.0).with_mass(3.0),
        Form::cuboid([2.0, 0.25, 0.25]),
    );
    let ball = Particle::new([1.5, -2.0, 0.0], 0.25).with_velocity([0.0, 7.0, 0.0]);
    let builder = rigid([rod, (ball, Form::SPHERE)]).restitution(0.6).dt(0.25);
    let mut simulation = builder.build().unwrap();
    simulation.step().unwrap();
    let inertia = 3.0 * (4.0_f64.powi(2) + 0.5_f64.powi(2)) / 12.0;
    let impulse = 1.6 * 7.0 / (1.0 + 1.0 / 3.0 + 1.5 * 1.5 / inertia);
    let bodies = simulation.state().unwrap().into_particles();
    assert_near(bodies[0].spin[2], impulse * 1.5 / inertia, 1e-9);
    assert_near(bodies[1].velocity[1], 7.0 - impulse, 1e-9);
    let [impact] = simulation.impacts() else {
        panic!("{:?}", simulation.impacts())
    };
    assert_near(impact.time, 1.5 / 7.0, 1e-5);
    assert_near(impact.impulse[1], impulse, 1e-9);
}

#[test]
fn a_symmetric_top_precesses_at_eulers_rate() {
    let top = Particle::new([0.0; 3], 0.0).with_spin([1.0, 0.0, 2.0]);
    let mut simulation = rigid([(top, Form::cuboid([1.0, 1.0, 0.5]))])
        .build()
        .unwrap();
    let (across, along): (f64, f64) = (1.25 / 3.0, 2.0 / 3.0);
    simulation
        .advance(std::f64::consts::TAU * across / across.hypot(2.0 * along))
        .unwrap();
    let spin = simulation.state().unwrap().particles()[0].spin;
    (0..3).for_each(|axis| assert_near(spin[axis], top.spin[axis], 1e-3));
}

#[test]
fn a_box_dropped_flat_rebounds_flat_to_the_height_that_restitution_gives() {
    let cube = (Particle::new([0.0, 0.0, 2.5], 0.0), Form::cuboid([0.5; 3]));
    let builder = rigid([cube])
        .wall(floor())
        .gravity([0.0, 0.0, -G])
        .restitution(0.5);
    let cube = after(builder, 1.5 * (4.0 / G).sqrt())[0];
    assert_near(cube.position[2], 0.5 + 0.25 * 2.0, 2e-3);
    assert!(cube.spin.iter().all(|part| part.abs() < 1e-6), "{cube:?}");
}

#[test]
fn a_thin_fast_spinning_box_passes_through_nothing() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    for case in 0..36 {
        let speed = [30.0, 300.0, 3000.0][case / 4 % 3];
        let blade = Particle::new([0.0, 0.0, 1.0 + random.random::<f64>()], 0.0)
            .with_velocity([0.0, 0.0, -speed])
            .with_spin(within(random, 100.0));
        let blade = (
            blade,
            Form::cuboid([0.5, 0.3, 0.005]).with_orientation(within(random, 1.0)),
        );
        let (sheet, wide) = (
            Particle::new([0.0; 3], 0.0).with_mass(1e4),
            Form::cuboid([2000.0, 2000.0, 0.005]),
        );
        let lying = Particle::new([0.0, 0.0, 0.005], 0.0).with_mass(1e4);
        let builder = match case % 4 {
            0 => rigid([blade]).wall(floor()),
            1 => rigid([blade, (sheet.frozen(), wide)]),
            2 => rigid([blade, (sheet, wide)]),
            _ => rigid([blade, (lying, wide)])
                .wall(floor())
                .gravity([0.0, 0.0, -G]),
        };
        let mut simulation = builder.restitution(random.random()).build().unwrap();
        for _ in 0..12 {
            simulation.step().unwrap();
            let state = simulation.state().unwrap();
            let below = state
                .particles()
                .get(1)
                .map_or(0.0, |sheet| sheet.position[2]);
            assert!(state.particles()[0].position[2] > below, "case {case}");
            assert!(state.max_overlap().unwrap() < 0.3, "case {case}");
        }
        let totals = simulation.totals();
        assert!(totals.collisions + totals.wall_impacts > 0, "case {case}");
    }
}

#[test]
fn a_blow_passes_down_a_row_within_one_step() {
    let body = |n: i32| {
        let speed = if n == 0 { 100.0 } else { 0.0 };
        let particle =
            Particle::new([2.0 * f64::from(n), 0.0, 0.0], 0.0).with_velocity([speed, 0.0, 0.0]);
        (particle, Form::cuboid([0.5; 3]))
    };
    let bodies = after(rigid((0..30).map(body)).dt(1.0), 1.0);
    assert_near(bodies[29].velocity[0], 100.0, 1e-6);
    assert_near(bodies[29].position[0], 58.0 + 100.0 - 29.0, 0.01);
}

#[test]
fn an_elastic_gas_of_boxes_keeps_its_energy_and_shares_it_with_spin() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(3);
    let bodies = (0..27).map(|n| {
        let site = [n % 3, n / 3 % 3, n / 9].map(|at| 1.5 * f64::from(at) + 0.75);
        (
            Particle::new(site, 0.0).with_velocity(within(random, 2.0)),
            Form::cuboid([0.5, 0.4, 0.3]),
        )
    });
    let sides = [Boundary::Periodic, Boundary::Periodic, Boundary::Wall];
    let domain = Domain::new([0.0; 3], [4.5; 3], sides).unwrap();
    let mut simulation = rigid(bodies).domain(domain).build().unwrap();
    let start = energy(&simulation.state().unwrap());
    let mut spinning = 0.0;
    simulation.advance(2.0).unwrap();
    for _ in 0..20 {
        simulation.advance(0.2).unwrap();
        let state = simulation.state().unwrap();
        assert!(state.max_overlap().unwrap() < 2e-3);
        assert_near(energy(&state) / start, 1.0, 1e-9);
        spinning += state.rotational_energy() / start / 20.0;
    }
    assert_near(spinning, 0.5, 0.07);
}
