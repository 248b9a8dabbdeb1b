use fearless_simd::Level;
use glam::DVec3;

use super::CpuStepper;
use crate::dynamics::soft::conformance::{self, finish, trials};
use crate::dynamics::soft::stepper::{Snapshot, Stepper};
use crate::stopwatch::Stopwatch;

#[test]
fn follows_the_reference() {
    conformance::follows_the_reference(CpuStepper::default, 1e-4);
}

#[test]
fn repeats_bit_for_bit() {
    conformance::repeats_bit_for_bit(CpuStepper::default);
    conformance::ignores_an_unused_reach(CpuStepper::default);
}

#[test]
fn halts_where_it_should() {
    conformance::halts_where_it_should(CpuStepper::default);
}

fn on_threads(threads: usize, work: impl FnOnce() -> Snapshot + Send) -> Snapshot {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

/// One thread has a single patch here, as the trials against the reference do.
#[test]
fn patches_threads_instructions_and_regrouping_change_no_bit() {
    let mut trial = trials::crowd(12);
    trial.steps = 200;
    for grain in &mut trial.start.grains {
        grain.velocity += DVec3::new(20.0, 9.0, 0.0);
    }
    let expected = on_threads(1, || finish(&mut CpuStepper::default(), &trial));
    assert!(expected.contacts.len() > 500);
    for (level, threads) in [(Level::baseline(), 2), (Level::new(), 3)] {
        let found = on_threads(threads, || {
            let mut stepper = CpuStepper {
                level,
                ..CpuStepper::default()
            };
            stepper.load(&trial.world, trial.start.clone()).unwrap();
            assert_eq!(stepper.store.patches.len(), threads);
            for (part, mid_times) in trial.mid_times().chunks(45).enumerate() {
                stepper
                    .run(mid_times, trial.dt, &mut Stopwatch::start())
                    .unwrap();
                if part % 2 == 0 {
                    stepper.store.regroup();
                    stepper.lists.invalidate();
                    stepper.prepared = None;
                } else {
                    stepper
                        .load(&trial.world, stepper.read(true).unwrap())
                        .unwrap();
                }
            }
            stepper.read(true).unwrap()
        });
        assert!(found == expected, "{threads} threads");
    }
}

#[test]
fn patches_that_mix_are_regrouped() {
    let mut trial = trials::crowd(12);
    // Alternate layers slide past each other without touching.
    for grain in &mut trial.start.grains {
        let way = if grain.position.z % 2.0 < 1.0 {
            1.0
        } else {
            -1.0
        };
        grain.radius = 0.45;
        grain.velocity = DVec3::new(40.0, 40.0, 0.0) * way;
    }
    let expected = on_threads(1, || finish(&mut CpuStepper::default(), &trial));
    let found = on_threads(2, || {
        let mut stepper = CpuStepper::default();
        stepper.load(&trial.world, trial.start.clone()).unwrap();
        let ids = stepper.store.ids.clone();
        let found = finish(&mut stepper, &trial);
        assert!(stepper.store.ids != ids);
        found
    });
    assert!(found == expected);
}
