use fearless_simd::Level;

use super::CpuGrid;
use super::cells::cell;
use crate::pairs::Sink;
use crate::scene::Scene;
use crate::search::{Search, Settings, brute_force};
use crate::stopwatch::Stopwatch;

#[test]
fn cells_never_decrease_and_never_skip() {
    for power in [0, 1, 20, 41, 42, 43, 52, 53, 300] {
        let middle = 2_f64.powi(power);
        let step = 2_f64.powi(power - 52).max(0.25);
        for t in (-5_000..5_000).map(|k| middle + f64::from(k) * step) {
            assert!((0..=1).contains(&(cell(t + step) - cell(t))), "{t}");
            assert!(cell(t + 0.99) - cell(t) <= 1, "{t}");
            assert_eq!(cell(-t), -cell(t));
        }
    }
}

#[test]
fn the_baseline_instructions_and_any_thread_count_find_the_same_pairs() {
    let settings = Settings::default();
    for scene in Scene::ALL {
        let sample = scene.generate(9_000, 1).unwrap();
        let settings = Settings {
            margin: sample.margin,
            ..settings
        };
        let against = sample.against.as_ref().map(Into::into);
        let search = Search {
            bodies: (&sample.bodies).into(),
            against,
            settings: &settings,
        };
        let mut expected = Vec::new();
        brute_force(&search, &Sink::new(&mut expected, usize::MAX)).unwrap();
        expected.sort();
        for (level, threads) in [(Level::baseline(), 1), (Level::new(), 5)] {
            let mut grid = CpuGrid::default();
            grid.level = level;
            let mut found = Vec::new();
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let sink = Sink::new(&mut found, usize::MAX);
            pool.install(|| grid.find(&search, &sink, &mut Stopwatch::start()))
                .unwrap();
            found.sort();
            assert!(found == expected, "{scene} on {threads} threads");
        }
    }
}
