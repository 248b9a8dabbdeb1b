//! Generated scenes against brute force.

use cellide::PairFinder;

use crate::case::with_every_method;
use crate::generator::{case_at_the_limits, random_case};

with_every_method!(small_scenes, larger_scenes, scenes_at_the_limits);

fn scenes_at_the_limits(finder: &mut PairFinder) {
    let mut with_pairs = 0;
    for seed in 0..400 {
        let case = case_at_the_limits(seed);
        match case.brute_force(false) {
            Ok(expected) => {
                case.check_against(&expected, finder, false, &format!("seed {seed}"));
                with_pairs += usize::from(!expected.is_empty());
            }
            Err(error) => {
                let refusal = case.pairs(finder, false).unwrap_err();
                assert_eq!(refusal.to_string(), error.to_string(), "seed {seed}");
            }
        }
    }
    assert!(with_pairs > 280, "only {with_pairs} scenes had pairs");
}

fn small_scenes(finder: &mut PairFinder) {
    check_seeds(finder, 0..600, 200);
}

fn larger_scenes(finder: &mut PairFinder) {
    check_seeds(finder, 1_000_000..1_000_080, 2_500);
}

fn check_seeds(finder: &mut PairFinder, seeds: std::ops::Range<u64>, most: usize) {
    let (count, mut with_pairs) = (seeds.end - seeds.start, 0);
    for seed in seeds {
        let case = random_case(seed, most);
        let pairs = case.check_as(finder, seed % 2 == 0, &format!("seed {seed}"));
        with_pairs += u64::from(pairs > 0);
    }
    assert!(
        with_pairs > count * 3 / 4,
        "only {with_pairs} scenes had pairs"
    );
}
