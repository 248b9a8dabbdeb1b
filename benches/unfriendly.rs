//! A Markdown table of the default search against the other methods, on scenes that are slow for a
//! plain grid. It also checks that all find the same pairs.
//!
//! `cargo bench --bench unfriendly -- [WORD...] [BODIES...]` takes the scenes whose names hold a word.

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../tests/finder/case.rs"]
mod case;
#[path = "../tests/finder/unfriendly.rs"]
mod unfriendly;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use cellide::{Backend, Bodies, Error, Method, Pair, PairFinder};

/// A method is stopped once it has taken this many times as long as the default.
const PATIENCE: u32 = 2;

fn main() {
    let arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let (counts, words): (Vec<_>, Vec<_>) = arguments.partition(|word| word.parse::<f64>().is_ok());
    let mut counts: Vec<f64> = counts.iter().flat_map(|count| count.parse()).collect();
    if counts.is_empty() {
        counts = vec![1e4, 1e5, 1e6];
    }
    println!(
        "| scene | bodies | pairs | uses the tree | ms | best other method | ms over that method's |"
    );
    println!("|---|---:|---:|---|---:|---|---:|");
    for (name, scene) in unfriendly::ALL {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            for &count in &counts {
                println!("| {name} | {count} | {} |", compare(&scene(count as usize)));
            }
        }
    }
}

struct Timing {
    best: Duration,
    pairs: Vec<Pair>,
    uses_tree: bool,
}

fn compare(case: &case::Case) -> String {
    let default = time(case, Method::Grid, Duration::MAX).expect("it has no time limit");
    let others = Method::ALL.iter().filter(|&&method| method != Method::Grid);
    let others = others.filter_map(|&method| {
        let timing = time(case, method, PATIENCE * default.best)?;
        assert!(timing.pairs == default.pairs, "{method:?} differs");
        Some((timing.best, method.name()))
    });
    let ratio = match others.min() {
        Some((best, name)) => format!("{name} | {:.2}", default.best.div_duration_f64(best)),
        None => format!("– | under {:.2}", 1.0 / f64::from(PATIENCE)),
    };
    let uses_tree = if default.uses_tree { "yes" } else { "no" };
    let ms = 1e3 * default.best.as_secs_f64();
    format!("{} | {uses_tree} | {ms:.1} | {ratio}", default.pairs.len())
}

/// The best of three searches, or `None` if each was stopped at `limit`.
fn time(case: &case::Case, method: Method, limit: Duration) -> Option<Timing> {
    let mut finder = PairFinder::new(Backend::Cpu).expect("the CPU is always there");
    finder.set_domain(case.domain).set_method(method);
    let mut three_times = |first: Bodies, second: Option<Bodies>| {
        let timings = (0..3).filter_map(|_| time_once(&mut finder, first, second, limit));
        timings.min_by_key(|timing| timing.best)
    };
    case.first.with_bodies(false, |first| match &case.second {
        Some(set) => set.with_bodies(false, |second| three_times(first, Some(second))),
        None => three_times(first, None),
    })
}

fn time_once(
    finder: &mut PairFinder,
    first: Bodies,
    second: Option<Bodies>,
    limit: Duration,
) -> Option<Timing> {
    let interrupt = Arc::new(AtomicBool::new(false));
    finder.set_interrupt(Some(interrupt.clone()));
    // Dropping the sender wakes the thread, so it does not outlive the search by much.
    let (_searching, finished) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let _ = finished.recv_timeout(limit);
        interrupt.store(true, Ordering::Relaxed);
    });
    let started = Instant::now();
    let found = match second {
        Some(second) => finder.find_between(first, second),
        None => finder.find(first),
    };
    let best = started.elapsed();
    let pairs = match found {
        Err(Error::Interrupted) => return None,
        found => found.expect("the scene is valid").sort().to_vec(),
    };
    let uses_tree = (finder.report().stages.iter()).any(|stage| stage.name == "tree");
    Some(Timing {
        best,
        pairs,
        uses_tree,
    })
}
