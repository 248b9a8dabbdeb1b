//! Finders whose GPU is made small or made to fail.

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../../../tests/finder/case.rs"]
mod case;
#[path = "../../../tests/finder/generator.rs"]
mod generator;
mod soak;

use super::crossover::LEAST_BODIES;
use super::{Backend, GpuSlot, PairFinder};
use crate::gpu::tests::{DEFAULT_LIMITS, cloud, lose_device, open, starve};
use crate::gpu::{Caps, GpuGrid};
use crate::{Bodies, Boundary, Domain, Error, Filter};
use case::{Case, cuboid, sphere};
use generator::random_case;

fn finder_on(grid: GpuGrid, backend: Backend) -> PairFinder {
    PairFinder {
        backend,
        gpu: GpuSlot::Open(Box::new(grid)),
        ..PairFinder::new(Backend::Cpu).unwrap()
    }
}

fn gpu_finder(caps: Caps) -> Option<PairFinder> {
    open(caps).map(|grid| finder_on(grid, Backend::Gpu))
}

fn make_cpu_look_slow(finder: &mut PairFinder, bodies: usize) {
    for _ in 0..2 {
        finder.crossover.record(bodies, Backend::Cpu, 1e6);
    }
}

fn was_tiled(finder: &PairFinder) -> bool {
    let stages = &finder.report().stages;
    stages.iter().any(|stage| stage.name == "tiles")
}

#[test]
fn tiny_tiles_and_buffers_match_brute_force() {
    let Some(mut finder) = gpu_finder(Caps {
        bodies: 150,
        pairs: 4000,
        ..DEFAULT_LIMITS
    }) else {
        return;
    };
    let mut tiled = 0;
    for seed in 0..120 {
        let (case, single) = (random_case(seed, 600), seed % 2 == 0);
        let limit = case.brute_force(single).unwrap().len();
        case.check_as(finder.set_max_pairs(limit), single, &format!("seed {seed}"));
        tiled += usize::from(was_tiled(&finder));
        if limit > 0 && seed % 4 == 0 {
            let refused = case.pairs(finder.set_max_pairs(limit - 1), single);
            assert!(matches!(refused, Err(Error::TooManyPairs { .. })));
        }
    }
    assert!(tiled > 80, "{tiled}");
}

#[test]
fn sets_past_a_binding_and_clouds_far_apart_go_in_tiles() {
    let Some(mut finder) = gpu_finder(Caps {
        binding_bytes: 1 << 20,
        ..DEFAULT_LIMITS
    }) else {
        return;
    };
    let mut cpu = PairFinder::new(Backend::Cpu).unwrap();
    let huge = Domain::new([0.0; 3], [4e9; 3], [Boundary::Periodic; 3]).unwrap();
    for (count, away, domain, is_tiled) in [
        (65_536, 0.0, Domain::OPEN, false),
        (65_537, 0.0, Domain::OPEN, true),
        (20_000, 1e9, Domain::OPEN, true),
        (20_000, 1e9, huge, true),
        (20_000, 4e9, huge, false),
    ] {
        let bodies = (0..).zip(cloud(count, 0.5)).map(|(number, body)| {
            let offset = away * f64::from(number % 3 == 0);
            sphere(body.centre.map(|x| f64::from(x) + offset), 0.5)
        });
        let case = Case::of(bodies).within(domain);
        let expected = case.pairs(&mut cpu, false).unwrap();
        assert!(expected.len() > 5000 && case.pairs(&mut finder, false).unwrap() == expected);
        assert_eq!(was_tiled(&finder), is_tiled, "{count}, {away}");
    }
}

#[test]
fn the_widest_bodies_take_under_128_bytes() {
    let Some(mut finder) = gpu_finder(DEFAULT_LIMITS) else {
        return;
    };
    let count = 1_000_000;
    let centres = cloud(count, 1e-4).into_iter();
    let boxes = centres.map(|body| cuboid(body.centre.map(f64::from), [0.5; 3]));
    let (mixed, filters): (Vec<_>, _) = (boxes.collect(), vec![Filter::ALL; count]);
    let bodies = Bodies::from(&mixed).with_filters(&filters);
    assert!(!finder.find(bodies).unwrap().is_empty());
    let bytes = finder.report().bytes;
    assert!(bytes < 128 * count, "{bytes}");
}

#[test]
fn auto_starts_on_the_cpu_and_follows_the_times() {
    let Some(grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let (mut finder, spheres) = (finder_on(grid, Backend::Auto), cloud(LEAST_BODIES, 0.5));
    let search = |finder: &mut PairFinder| {
        let pairs = finder.find(&spheres).unwrap().sort().to_vec();
        (finder.report().backend, pairs)
    };
    let (first, expected) = search(&mut finder);
    assert_eq!(first, Backend::Cpu);
    make_cpu_look_slow(&mut finder, spheres.len());
    for _ in 0..2 {
        assert!(search(&mut finder) == (Backend::Gpu, expected.clone()));
    }
    // This can only win if the finder has noted its own searches on the GPU.
    finder.crossover.record(spheres.len(), Backend::Cpu, 0.0);
    assert!(search(&mut finder) == (Backend::Cpu, expected));
}

#[test]
fn a_failed_gpu_is_an_error_or_gives_way_to_the_cpu() {
    let spheres = cloud(500_000, 1.2);
    let mut cpu = PairFinder::new(Backend::Cpu).unwrap();
    let expected = cpu.find(&spheres).unwrap().sort().to_vec();
    for backend in [Backend::Auto, Backend::Gpu] {
        // No room for the bodies, then room for them and not for their pairs, then no device.
        for room in [Some(1 << 20), Some(1 << 23), None] {
            let Some(mut grid) = open(DEFAULT_LIMITS) else {
                return;
            };
            match room {
                Some(bytes) => starve(&mut grid, bytes),
                None => lose_device(&grid),
            }
            let mut finder = finder_on(grid, backend);
            make_cpu_look_slow(&mut finder, spheres.len());
            let found = finder.find(&spheres).map(|pairs| pairs.sort().to_vec());
            if backend == Backend::Auto {
                assert!(found.unwrap() == expected);
                assert_eq!(finder.report().backend, Backend::Cpu);
                assert!(finder.report().fallback.is_some());
            } else {
                assert!(matches!(found, Err(Error::Gpu { .. })));
            }
            assert_eq!(finder.find(&[spheres[0]; 3]).unwrap().len(), 3);
        }
    }
}
