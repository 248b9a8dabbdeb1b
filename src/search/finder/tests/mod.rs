//! Finders whose GPU is made small or made to fail.

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../../../../tests/finder/case.rs"]
mod case;
mod distributed;
#[path = "../../../../tests/finder/generator.rs"]
mod generator;
mod soak;

use super::crossover::LEAST_BODIES;
use super::options::Backend;
use super::pair_finder::{GpuSlot, PairFinder};
use crate::search::gpu::tests::{DEFAULT_LIMITS, cloud, lose_device, open, starve};
use crate::search::gpu::{Caps, GpuGrid};
use crate::{Bodies, Boundary, Domain, Error, Filter};
use case::{Case, cuboid, sphere};
use generator::random_case;

impl PairFinder {
    pub(crate) fn on(grid: GpuGrid, backend: Backend) -> Self {
        Self {
            backend,
            gpu: GpuSlot::Open(Box::new(grid)),
            ..Self::new(Backend::Cpu).unwrap()
        }
    }
}

fn gpu_finder(caps: Caps) -> Option<PairFinder> {
    open(caps).map(|grid| PairFinder::on(grid, Backend::Gpu))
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
        let case = random_case(seed, 600);
        let single = seed % 2 == 0;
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
    let mut finder = PairFinder::on(grid, Backend::Auto);
    let spheres = cloud(LEAST_BODIES, 0.5);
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
fn auto_leaves_a_gpu_that_takes_far_longer_than_the_cpu_did() {
    let Some(grid) = open(Caps {
        budget: 1 << 20,
        ..DEFAULT_LIMITS
    }) else {
        return;
    };
    let mut finder = PairFinder::on(grid, Backend::Auto);
    // The GPU tests every two bodies of a crowd that filters exclude, in many submissions. The CPU's
    // tree skips them.
    let count = LEAST_BODIES + 1;
    let mut case = Case::of(vec![sphere([0.0; 3], 1.0); count]);
    let mut filters = vec![Filter::new(1, 2); count];
    filters[0] = Filter::ALL;
    case.first.filters = Some(filters);
    for _ in 0..2 {
        finder.crossover.record(count, Backend::Cpu, 1e-3);
        finder.crossover.record(count, Backend::Gpu, 1e-4);
    }
    assert_eq!(finder.crossover.pick(count), Backend::Gpu);
    assert_eq!(case.pairs(&mut finder, true).unwrap().len(), count - 1);
    assert_eq!(finder.report().backend, Backend::Cpu);
    assert_eq!(finder.crossover.pick(count), Backend::Cpu);
    // The device is still sound.
    finder.backend = Backend::Gpu;
    assert_eq!(finder.find(&[[0.0; 3]; 3]).unwrap().len(), 3);
}

#[test]
fn a_failed_gpu_is_an_error_or_gives_way_to_the_cpu() {
    let cube = |body: crate::Sphere| cuboid(body.centre.map(f64::from), [0.4; 3]);
    let cubes: Vec<_> = cloud(500_000, 1.2).into_iter().map(cube).collect();
    let mut cpu = PairFinder::new(Backend::Cpu).unwrap();
    let expected = cpu.find(&cubes).unwrap().sort().to_vec();
    for backend in [Backend::Auto, Backend::Gpu] {
        // No room for the smallest tile, and then no device.
        for room in [Some(220_000), None] {
            let Some(mut grid) = open(DEFAULT_LIMITS) else {
                return;
            };
            match room {
                Some(bytes) => starve(&mut grid, bytes),
                None => lose_device(&grid),
            }
            let mut finder = PairFinder::on(grid, backend);
            make_cpu_look_slow(&mut finder, cubes.len());
            let found = finder.find(&cubes).map(|pairs| pairs.sort().to_vec());
            if backend == Backend::Auto {
                assert!(found.unwrap() == expected);
                assert_eq!(finder.report().backend, Backend::Cpu);
                assert!(finder.report().fallback.is_some());
            } else {
                let error = found.unwrap_err();
                assert!(matches!(error, Error::Gpu { .. }));
                let numbers = ["more bytes, even for a tile of", "of the 500000 bodies"];
                let has_numbers = numbers
                    .iter()
                    .all(|words| error.to_string().contains(words));
                assert_eq!(has_numbers, room.is_some(), "{error}");
            }
            assert_eq!(finder.find(&[cubes[0]; 3]).unwrap().len(), 3);
        }
    }
}

#[test]
fn a_refused_allocation_is_tried_again_in_smaller_tiles() {
    let spheres = cloud(500_000, 1.2);
    let mut cpu = PairFinder::new(Backend::Cpu).unwrap();
    let expected = cpu.find(&spheres).unwrap().sort().to_vec();
    // No room for the bodies, and then room for them and not for their pairs.
    for room in [1 << 21, 1 << 23] {
        let Some(mut grid) = open(DEFAULT_LIMITS) else {
            return;
        };
        starve(&mut grid, room);
        let mut finder = PairFinder::on(grid, Backend::Gpu);
        for _ in 0..2 {
            assert!(finder.find(&spheres).unwrap().sort()[..] == expected[..]);
            assert!(was_tiled(&finder));
        }
    }
}

#[test]
fn rows_are_made_on_the_device_or_else_from_its_pairs() {
    let widen = |body: crate::Sphere| crate::Sphere::new(body.centre.map(f64::from), 0.5);
    let spheres: Vec<_> = cloud(3000, 3.0).into_iter().map(widen).collect();
    let mut brute = PairFinder::new(Backend::Cpu).unwrap();
    brute.set_method(crate::Method::Brute);
    let expected = brute.find(&spheres).unwrap().neighbour_lists();
    let few_bodies = Caps {
        bodies: 1000,
        ..DEFAULT_LIMITS
    };
    let few_pairs = Caps {
        pairs: 5000,
        ..DEFAULT_LIMITS
    };
    for (caps, is_on_device) in [
        (DEFAULT_LIMITS, true),
        (few_bodies, false),
        (few_pairs, false),
    ] {
        let Some(mut finder) = gpu_finder(caps) else {
            return;
        };
        let mut rows = crate::pairs::Rows::default();
        finder.find_rows(&spheres, &mut rows).unwrap();
        for body in 0..3000 {
            let mut row = rows.of(body).to_vec();
            row.sort_unstable();
            assert_eq!(row, expected.get(body as usize).unwrap());
        }
        // Traces that are all zero touch, so the cull keeps every pair.
        let (periods, traces) = (&bytemuck::Zeroable::zeroed(), &[[0; 8]; 3000]);
        let mut kept = Vec::new();
        let watch = &mut crate::stopwatch::Stopwatch::start();
        let has_culled = finder.cull_on_gpu(periods, traces, &mut kept, watch);
        assert_eq!(has_culled.unwrap(), is_on_device);
        assert_eq!(2 * kept.len(), usize::from(is_on_device) * rows.slots.len());
    }
}
