//! Generated scenes against brute force.

use cellide::PairFinder;

use crate::case::with_every_method;
use crate::generator::random_case;

with_every_method!(small_scenes, larger_scenes);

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
