//! The resident stepper against the reference, and at its own limits.

use std::sync::Arc;

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::GpuStepper;
use super::buffers::write;
use crate::device::gpu::Gpu;
use crate::device::testing::{DEFAULT_BINDING_BYTES, open_device, take_counts};
use crate::dynamics::soft::conformance::trials::{Trial, ball, crowd, hooke};
use crate::dynamics::soft::conformance::{self, finish};
use crate::dynamics::soft::reference::Reference;
use crate::dynamics::soft::stepper::{Grain, Stepper};
use crate::stopwatch::Stopwatch;
use crate::{Boundary, Domain, Error, Wall};

/// Makes steppers that share a new device.
fn maker(binding_bytes: u64) -> Option<impl Fn() -> GpuStepper> {
    let gpu: Arc<Gpu> = Arc::new(open_device(binding_bytes)?);
    Some(move || GpuStepper::on(Arc::clone(&gpu)).unwrap())
}

#[test]
fn it_follows_the_reference_and_halts_with_it() {
    let Some(make) = maker(DEFAULT_BINDING_BYTES) else {
        return;
    };
    conformance::follows_the_reference(&make, 1e-4);
    conformance::halts_where_it_should(&make);
}

#[test]
fn it_repeats_bit_for_bit() {
    if let Some(make) = maker(DEFAULT_BINDING_BYTES) {
        conformance::repeats_bit_for_bit(&make);
        conformance::ignores_an_unused_reach(&make);
        conformance::exchanges_as_a_reload_does(&make);
    }
}

/// A loose cloud that falls in on itself, so that its lists and contacts keep growing.
fn implosion() -> Trial {
    let falling = |index: i32| {
        let cell = DVec3::from([index % 6, index / 6 % 6, index / 36].map(f64::from));
        let position = (cell - 2.5) * 1.3 + 0.05 * f64::from(index).sin();
        Grain {
            velocity: position * -3.0,
            ..ball(position.into(), 0.5)
        }
    };
    let grains = (0..216).map(falling).collect();
    let mut trial = Trial::new("implosion", hooke(), Domain::OPEN, &[], grains);
    trial.steps = 120;
    trial
}

#[test]
fn full_buffers_change_no_bit() {
    let Some(make) = maker(DEFAULT_BINDING_BYTES) else {
        return;
    };
    let trial = implosion();
    let mut tight = make();
    let mut roomy = make();
    let rooms = |stepper: &GpuStepper| [stepper.setup.list_room, stepper.setup.stash_room];
    tight.load(&trial.world, trial.start.clone()).unwrap();
    let mid_times = trial.mid_times();
    let watch = &mut Stopwatch::start();
    tight.run(&mid_times[..1], trial.dt, watch).unwrap();
    let at_first = rooms(&tight);
    tight.run(&mid_times[1..], trial.dt, watch).unwrap();
    assert!((0..2).all(|each| rooms(&tight)[each] > at_first[each] + 50));

    finish(&mut roomy, &crowd(10));
    let spare = rooms(&roomy);
    let expected = finish(&mut roomy, &trial);
    assert!((0..2).all(|each| spare[each] > rooms(&tight)[each]));
    assert!(tight.read(true).unwrap() == expected);
}

fn assert_same_contacts(stepper: &mut GpuStepper, trial: &Trial, at_least: usize) {
    let [found, expected] = [
        finish(stepper, trial),
        finish(&mut Reference::default(), trial),
    ]
    .map(|snapshot| snapshot.contacts.into_iter().map(|saved| saved.key));
    assert!(expected.len() >= at_least, "{}", expected.len());
    assert!(found.eq(expected), "{}", trial.name);
}

#[test]
fn no_contact_is_lost_among_mixed_sizes_in_a_tilted_box() {
    let Some(make) = maker(DEFAULT_BINDING_BYTES) else {
        return;
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let domain = Domain::new([-7.0; 3], [13.0; 3], [Boundary::Periodic; 3]).unwrap();
    let domain = domain.with_tilt([9.0, -6.0, 8.0]).unwrap();
    let mut grains: Vec<Grain> = Vec::new();
    while grains.len() < 800 {
        // Each just touches an earlier one, and is up to 400 times smaller.
        let radius = 4.0 * 400_f64.powf(-random.random::<f64>());
        let way = DVec3::from([0; 3].map(|_| random.random_range(-1.0..1.0))).normalize();
        let host = grains.get(random.random_range(0..=grains.len()));
        let apart = |host: &Grain| host.radius + radius - 0.01 * radius.min(host.radius);
        let position = host.map_or(way, |host| host.position + way * apart(host));
        let is_clear = |other: &Grain| {
            let offset = domain.separation(other.position.into(), position.into());
            DVec3::from(offset).length() > apart(other) - 1e-9
        };
        if grains.iter().all(is_clear) {
            grains.push(ball(position.into(), radius));
        }
    }
    let mut trial = Trial::new("mixed", hooke(), domain, &[], grains);
    trial.steps = 1;
    trial.dt = 1e-6;
    assert_same_contacts(&mut make(), &trial, 700);
}

#[test]
fn a_nanometre_is_resolved_against_every_large_wall() {
    let Some(make) = maker(DEFAULT_BINDING_BYTES) else {
        return;
    };
    let axis = DVec3::new(2.0, 3.0, 6.0) / 7.0;
    let out = DVec3::new(3.0, -6.0, 2.0) / 7.0;
    let anchor = DVec3::new(3000.0, -200.0, 70.0);
    let depth = 1e-6;
    let point = anchor.into();
    let line = axis.into();
    let gap = 0.5 - depth;
    let mut law = hooke();
    law.normal.damping_rate = 0.0;
    let mut stepper = make();
    for (wall, offset) in [
        (Wall::plane(point, line), out * 9e3 + axis * gap),
        (Wall::sphere(point, 300.0), out * (300.0 + gap)),
        (
            Wall::pillar(point, line, 300.0),
            out * (300.0 + gap) + axis * 9e3,
        ),
        (
            Wall::cylinder(point, line, 300.0),
            out * (300.0 - gap) + axis * 9e3,
        ),
        (Wall::plate(point, line, 300.0), out * 9e3 - axis * gap),
        (
            Wall::plate(point, line, 300.0),
            out * (300.0 - 0.6 * gap) + axis * 0.8 * gap,
        ),
    ] {
        let grains = vec![ball((anchor + offset).into(), 0.5)];
        let mut trial = Trial::new("far", law, Domain::OPEN, &[wall], grains);
        trial.steps = 1;
        trial.world.gravity = DVec3::ZERO;
        let speed = finish(&mut stepper, &trial).grains[0].velocity.length();
        let expected = trial.world.law(0, 1).normal.stiffness * depth * trial.dt;
        assert!((speed / expected - 1.0).abs() < 5e-3, "{offset}: {speed:e}");
    }
}

#[test]
fn kicks_below_the_last_bit_of_an_f32_add_up() {
    let Some(make) = maker(DEFAULT_BINDING_BYTES) else {
        return;
    };
    let flying = Grain {
        velocity: DVec3::X,
        ..ball([0.0; 3], 0.5)
    };
    let mut trial = Trial::new("flight", hooke(), Domain::OPEN, &[], vec![flying]);
    trial.steps = 600;
    trial.world.gravity = DVec3::X * 1e-6;
    let gain = finish(&mut make(), &trial).grains[0].velocity.x - 1.0;
    assert!((gain / 6e-7 - 1.0).abs() < 1e-4, "{gain:e}");
}

#[test]
fn a_packed_box_takes_under_600_bytes_a_grain() {
    let Some(make) = maker(DEFAULT_BINDING_BYTES) else {
        return;
    };
    let mut stepper = make();
    finish(&mut stepper, &crowd(12));
    assert!(
        stepper.bytes() < 600 * 12_usize.pow(3),
        "{}",
        stepper.bytes()
    );
}

#[test]
fn limits_and_a_lost_device_are_errors_that_keep_the_grains() {
    let caps = 1 << 14;
    let Some(make) = maker(caps) else { return };
    let mut stepper = make();
    let small = crowd(4);
    let large = crowd(7);
    let before = finish(&mut stepper, &small);
    let refusal = stepper.load(&large.world, large.start).unwrap_err();
    assert!(
        refusal
            .to_string()
            .contains("holds 256 soft grains, and there are 343")
    );
    assert!(stepper.read(true).unwrap() == before);

    let dense = crowd(6);
    let watch = &mut Stopwatch::start();
    stepper.load(&dense.world, dense.start.clone()).unwrap();
    let before = stepper.read(true).unwrap();
    let refusal = stepper.run(&[0.0], dense.dt, watch).unwrap_err();
    assert!(
        refusal.to_string().contains("holds 682 neighbours"),
        "{refusal}"
    );
    assert!(stepper.read(true).unwrap() == before);

    finish(&mut stepper, &small);
    stepper.gpu.device.destroy();
    let result = stepper.run(&[0.0], small.dt, watch);
    assert!(matches!(result, Err(Error::Gpu { .. })));
    assert!(matches!(stepper.read(false), Err(Error::Gpu { .. })));
}

#[test]
fn a_list_too_long_for_the_driver_is_summed_whole_or_refused() {
    const LENGTH: u32 = 70_000;
    let Some(make) = maker(DEFAULT_BINDING_BYTES) else {
        return;
    };
    let grains = vec![ball([0.0, 0.0, 0.49], 0.5)];
    let walls = [0.0, -9.0].map(|z| Wall::plane([0.0, 0.0, z], [0.0, 0.0, 1.0]));
    let mut trial = Trial::new("long", hooke(), Domain::OPEN, &walls, grains);
    trial.steps = 2;
    let mut stepper = make();
    let expected = finish(&mut stepper, &trial).grains[0].velocity.z;
    trial.steps = 1;
    finish(&mut stepper, &trial);

    // So many real neighbours take too long to sort. Here the far wall stands in for all but one.
    let gpu = &*stepper.gpu;
    let setup = &mut stepper.setup;
    setup.list_room = LENGTH;
    stepper.buffers = stepper
        .buffers
        .fitted(
            gpu,
            setup,
            super::board::row_count(stepper.world.as_ref().unwrap()),
            stepper.buffers.laws.used() as usize,
        )
        .unwrap();
    let mut partners = vec![2_u32; LENGTH as usize];
    partners[LENGTH as usize - 1] = 1;
    write(gpu, &stepper.buffers.partners, 0, &partners);
    write(gpu, &stepper.buffers.slot_data, 0, &[0, LENGTH]);
    match stepper.run(&[0.0], trial.dt, &mut Stopwatch::start()) {
        Ok(_) => assert_eq!(stepper.read(false).unwrap().grains[0].velocity.z, expected),
        Err(error) => assert!(error.to_string().contains("ended a loop early"), "{error}"),
    }
}

#[test]
fn steps_are_cut_into_submissions_by_their_work_and_no_bit_changes() {
    let Some(make) = maker(DEFAULT_BINDING_BYTES) else {
        return;
    };
    let trial = implosion();
    let expected = finish(&mut make(), &trial);
    let whole = take_counts();

    let mut stepper = make();
    stepper.budget = 3 * whole.dearest_dispatch;
    assert!(whole.dearest_submission > 10 * stepper.budget);
    assert!(finish(&mut stepper, &trial) == expected);
    assert!(take_counts().dearest_submission <= stepper.budget);
}
