//! The same bits from any threads, either back end, a checkpoint, and in other units.

use cellide::{Backend, Form, Particle, Simulation};

use crate::adapter::or_skip;
use crate::common::*;

fn hash_after(mut simulation: Simulation, steps: u64) -> u64 {
    simulation.advance_steps(steps).unwrap();
    simulation.state().unwrap().hash()
}

#[test]
fn threads_and_checkpoints_change_nothing() {
    let start = || bin(1200).dt(0.1).backend(Backend::Cpu).build().unwrap();
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    };
    let whole = on(1).install(|| hash_after(start(), 50));
    let mut first = start();
    on(3).install(|| first.advance_steps(40)).unwrap();
    assert!(first.totals().collisions > 1000);
    let resumed = first.checkpoint().unwrap().resume(Backend::Cpu).unwrap();
    assert_eq!(hash_after(resumed, 10), whole);
}

#[test]
fn the_gpu_gives_the_same_run() {
    let on = |backend| bin(60).dt(0.1).backend(backend).build();
    let Some(on_gpu) = or_skip(on(Backend::Gpu)) else {
        return;
    };
    let on_cpu = on(Backend::Cpu).unwrap();
    assert_eq!(hash_after(on_gpu, 40), hash_after(on_cpu, 40));
}

#[test]
fn units_do_not_matter() {
    let landed = |length: f64, mass: f64, time: f64| {
        let brick = Form::cuboid([0.5, 0.3, 0.2].map(|half| half * length))
            .with_orientation([0.3, 0.2, 0.1, 1.0]);
        let bricks = [1.0, 2.5].map(|z| {
            (
                Particle::new([0.0, 0.0, z * length], 0.0).with_mass(mass),
                brick,
            )
        });
        let builder =
            on_slope(rigid(bricks), 0.5, 0.0).gravity([0.0, 0.0, -G * length / time / time]);
        after(builder.dt(time / 60.0), 1.5 * time)[1]
            .position
            .map(|at| at / length)
    };
    assert_eq!(
        landed(1.0, 1.0, 1.0),
        landed(0.5_f64.powi(20), 0.5_f64.powi(40), 1024.0)
    );
}
