//! Checkpoints: carrying on bit for bit, files from earlier releases, and damage.

#[path = "../common/adapter.rs"]
mod adapter;

use std::path::PathBuf;

use cellide::observe::{Distribution, Series};
use cellide::scene::{Gas, Preset, Sizes};
use cellide::{
    Backend, Checkpoint, Inlet, Interaction, Material, Outlet, Particle, Simulation, Solver, Wall,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SOLVERS: [Solver; 4] = [Solver::Impulse, Solver::Event, Solver::Soft, Solver::Rigid];

/// A scene that uses as much of a solver's state as it can, after some steps.
fn busy(solver: Solver, bodies: usize, backend: Backend) -> Simulation {
    let sizes = Sizes::Binary {
        ratio: 1.4,
        share: 0.3,
    };
    let gas = Gas::new(bodies).sizes(sizes).periodic([true, true, false]);
    let (start, domain) = gas.generate().unwrap();
    let [x, y, top] = domain.max();
    let forms = Preset::Boxes.forms(&start);
    let mut builder = Simulation::builder(start).domain(domain).solver(solver);
    builder = builder.backend(backend).gravity([0.1, 0.0, -2.0]);
    builder = match solver {
        Solver::Impulse => builder.restitution(0.3),
        Solver::Event => builder.restitution(0.9).thermostat(2.0).dt(0.02),
        Solver::Rigid => builder.forms(forms).restitution(0.2).interaction(
            Interaction::new()
                .with_friction(0.5)
                .with_rolling_friction(0.1),
        ),
        _ => {
            let drop = Particle::new([0.0; 3], 0.4).with_kind(7);
            let shaker = Wall::plane([0.0; 3], [0.0, 0.0, 1.0]).with_vibration([0.02; 3], 3.0);
            builder
                .material(Material::new(2e4).with_rolling_friction(0.1))
                .interaction_between(1, 7, Interaction::new().with_damping(30.0))
                .wall(shaker.with_restitution(0.2))
                .inlet(Inlet::new([0.0, 0.0, top - 1.0], [x, y, top], 8.0, [drop]))
                .outlet(Outlet::within([0.0; 3], [1.0; 3]))
                .dt(1.5e-3)
        }
    };
    let mut simulation = builder.build().unwrap();
    simulation.advance(3.0).unwrap();
    simulation
}

fn bytes_of(checkpoint: &Checkpoint) -> Vec<u8> {
    let mut bytes = Vec::new();
    checkpoint.write_to(&mut bytes).unwrap();
    bytes
}

/// The same bytes with a checksum that fits them.
fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 8);
    bytes.extend(u64::from(crc32fast::hash(&bytes)).to_le_bytes());
    bytes
}

#[test]
fn a_resumed_run_is_the_unbroken_one_bit_for_bit() {
    let has_gpu = adapter::or_skip(cellide::PairFinder::new(Backend::Gpu)).is_some();
    let on_gpu = has_gpu.then_some((Solver::Soft, Backend::Gpu));
    for (solver, backend) in SOLVERS
        .map(|each| (each, Backend::Cpu))
        .into_iter()
        .chain(on_gpu)
    {
        println!("{solver} on the {backend}");
        let mut straight = busy(solver, 120, backend);
        let mut broken = busy(solver, 120, backend);
        straight.advance_steps(4 * 77).unwrap();
        for _ in 0..4 {
            let bytes = bytes_of(&broken.checkpoint().unwrap());
            broken = Checkpoint::from_bytes(&bytes)
                .unwrap()
                .resume(backend)
                .unwrap();
            assert_eq!(broken.search_report().backend, backend);
            broken.advance_steps(77).unwrap();
        }
        let a = straight.state().unwrap();
        let b = broken.state().unwrap();
        assert_eq!((a.particles(), a.images()), (b.particles(), b.images()));
        assert!(a.ids().eq(b.ids()));
        assert_eq!(straight.totals(), broken.totals());
        assert!(straight.checkpoint().unwrap() == broken.checkpoint().unwrap());
    }
}

#[test]
fn observers_and_text_are_kept() {
    let mut simulation = busy(Solver::Event, 60, Backend::Cpu);
    let mut series = Series::new(&simulation).unwrap();
    let mut speeds = Distribution::speeds(9).unwrap();
    for _ in 0..20 {
        simulation.step().unwrap();
        series.sample(&simulation).unwrap();
        speeds.add(&simulation.state().unwrap()).unwrap();
    }
    let (mut checkpoint, note) = (simulation.checkpoint().unwrap(), "größer als 8".to_owned());
    checkpoint.keep("series", &series);
    checkpoint.keep("speeds", &speeds);
    checkpoint.keep("note", &note);
    let checkpoint = Checkpoint::from_bytes(&bytes_of(&checkpoint)).unwrap();
    simulation.step().unwrap();
    let mut kept: Series = checkpoint.kept("series").unwrap().unwrap();
    assert_eq!(
        kept.sample(&simulation).unwrap(),
        series.sample(&simulation).unwrap()
    );
    let kept: Distribution = checkpoint.kept("speeds").unwrap().unwrap();
    assert_eq!(kept.bins(), speeds.bins());
    assert_eq!(checkpoint.kept("note").unwrap(), Some(note));
    assert_eq!(checkpoint.kept::<String>("other").unwrap(), None);
    assert!(checkpoint.kept::<Series>("note").is_err());
}

#[test]
fn a_checkpoint_resumes_with_an_unknown_section_and_without_an_optional_one() {
    for solver in SOLVERS {
        let mut simulation = busy(solver, 24, Backend::Cpu);
        let mut checkpoint = simulation.checkpoint().unwrap();
        checkpoint.keep("note", &vec![1.0, 2.0]);
        // Renaming the section removes an optional one, and adds one that no release knows.
        let mut bytes = bytes_of(&checkpoint);
        let name = bytes.windows(9).position(|name| name == b"kept/note");
        bytes[name.unwrap()..][..9].copy_from_slice(b"new/state");

        let opened = Checkpoint::from_bytes(&resealed(bytes)).unwrap();
        assert_eq!(opened.kept::<Vec<f64>>("note").unwrap(), None);
        let mut resumed = opened.resume(Backend::Cpu).unwrap();
        simulation.advance_steps(10).unwrap();
        resumed.advance_steps(10).unwrap();
        assert_eq!(positions(&resumed), positions(&simulation));
    }
}

fn fixtures() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/checkpoints/fixtures")
}

/// Adds fixtures for a new version of the format. Those that are there are never replaced: to
/// renew one that no release has had, delete it first.
#[test]
#[ignore = "writes into the source tree"]
fn add_missing_fixtures() {
    for solver in SOLVERS {
        let mut simulation = busy(solver, 24, Backend::Cpu);
        let mut checkpoint = simulation.checkpoint().unwrap();
        checkpoint.keep("series", &Series::new(&simulation).unwrap());
        checkpoint.keep("then", &positions(&simulation));
        simulation.advance_steps(10).unwrap();
        checkpoint.keep("ten steps later", &positions(&simulation));
        let path = fixtures().join(format!("{solver}-v{}.ckpt", bytes_of(&checkpoint)[8]));
        if !path.exists() {
            checkpoint.save(path).unwrap();
        }
    }
}

fn positions(simulation: &Simulation) -> Vec<f64> {
    simulation.state().unwrap().unwrapped().flatten().collect()
}

#[test]
fn every_fixture_opens_whole_and_carries_on() {
    let mut solvers = Vec::new();
    for entry in fixtures().read_dir().unwrap() {
        let path = entry.unwrap().path();
        let checkpoint = Checkpoint::from_bytes(&std::fs::read(&path).unwrap()).unwrap();
        let kept = |name| checkpoint.kept::<Vec<f64>>(name).unwrap().unwrap();
        let mut simulation = checkpoint.resume(Backend::Cpu).unwrap();
        assert_eq!(positions(&simulation), kept("then"));
        simulation.advance_steps(10).unwrap();
        let mut later = kept("ten steps later");
        if path.ends_with("rigid-v1.ckpt") {
            // The release that wrote this file lost energy in impacts on resting bodies, so the
            // positions that it stored are only roughly right.
            let corrected = include_str!("rigid-v1-later.txt").split_whitespace();
            for (stored, corrected) in later.iter_mut().zip(corrected) {
                let corrected: f64 = corrected.parse().unwrap();
                assert!((*stored - corrected).abs() < 0.03);
                *stored = corrected;
            }
        }
        // A later release, or another platform's sine, may round differently.
        for (found, expected) in positions(&simulation).iter().zip(later) {
            assert!((found - expected).abs() < 1e-7, "{found} is not {expected}");
        }
        let mut series: Series = checkpoint.kept("series").unwrap().unwrap();
        assert_eq!(series.sample(&simulation).unwrap().time, simulation.time());
        solvers.push(simulation.solver());
    }
    assert!(SOLVERS.iter().all(|solver| solvers.contains(solver)));
}

#[test]
fn a_damaged_foreign_or_newer_file_is_refused_with_the_reason() {
    let good = bytes_of(
        &busy(Solver::Impulse, 24, Backend::Cpu)
            .checkpoint()
            .unwrap(),
    );
    let reason = |bytes: &[u8]| Checkpoint::from_bytes(bytes).unwrap_err().to_string();
    for at in 8..good.len() {
        let mut flipped = good.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(reason(&flipped).contains("damaged or cut short"));
        assert!(reason(&good[..at]).contains("damaged or cut short"));
    }
    assert!(reason(b"x,y,z\n").contains("does not start as"));
    let mut newer = good;
    newer[8] = 99;
    assert!(reason(&resealed(newer)).contains("version 99"));
}

#[test]
fn nonsense_under_a_good_checksum_never_panics() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for solver in SOLVERS {
        let good = bytes_of(&busy(solver, 24, Backend::Cpu).checkpoint().unwrap());
        let mut refused = 0;
        for _ in 0..600 {
            let mut bytes = good.clone();
            let at = 8 * random.random_range(2..good.len() / 8 - 1);
            let words = [
                0,
                1,
                3,
                1000,
                u64::MAX,
                f64::INFINITY.to_bits(),
                (-1.0_f64).to_bits(),
            ];
            let word = words[random.random_range(0..words.len())];
            bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
            let opened = Checkpoint::from_bytes(&resealed(bytes));
            let resumed = opened.and_then(|checkpoint| checkpoint.resume(Backend::Cpu));
            refused += u32::from(resumed.and_then(|simulation| simulation.state()).is_err());
        }
        assert!(refused > 50);
    }
}
