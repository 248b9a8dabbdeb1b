//! Timing a search, and telling whether two gave the same pairs.

use std::time::Instant;

use cellide::{Pair, PairFinder, PairList, Report};
use indicatif::ProgressBar;

/// The outcome of several runs of one search.
pub struct Timed {
    /// The last run's pairs, sorted.
    pub pairs: PairList,
    /// The time and the report of the quickest run.
    pub seconds: f64,
    pub report: Report,
}

/// The library's `Stage`, in a form that can be printed as JSON.
#[derive(serde::Serialize)]
pub struct Stage {
    pub name: &'static str,
    pub seconds: f64,
}

impl From<&cellide::Stage> for Stage {
    fn from(&cellide::Stage { name, seconds, .. }: &cellide::Stage) -> Self {
        Self { name, seconds }
    }
}

/// Runs `search` at least once, and moves the bar on after each run.
pub fn best_of(
    repeats: u32,
    finder: &mut PairFinder,
    bar: &ProgressBar,
    search: impl Fn(&mut PairFinder) -> cellide::Result<&mut PairList>,
) -> cellide::Result<Timed> {
    let mut best = Timed {
        pairs: PairList::default(),
        seconds: f64::INFINITY,
        report: Report::default(),
    };
    for runs_left in (0..repeats.max(1)).rev() {
        let started = Instant::now();
        let pairs = search(finder)?;
        let seconds = started.elapsed().as_secs_f64();
        if runs_left == 0 {
            best.pairs = std::mem::take(pairs);
        }
        if seconds < best.seconds {
            best.seconds = seconds;
            best.report = finder.report().clone();
        }
        bar.inc(1);
    }
    best.pairs.sort();
    Ok(best)
}

/// 64-bit FNV-1a over each pair's `i` and `j` as little-endian `u32`, in hexadecimal.
pub fn hash(pairs: &[Pair]) -> String {
    hash_words(pairs.iter().flat_map(|pair| [pair.i, pair.j]))
}

pub fn hash_words(words: impl Iterator<Item = u32>) -> String {
    let bytes = words.flat_map(u32::to_le_bytes);
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.fold(0xcbf2_9ce4_8422_2325, mix))
}

/// Compares two named, sorted lists, and gives the first pair that only one of them has.
pub fn compare(first: (&str, &[Pair]), second: (&str, &[Pair])) -> Result<(), String> {
    let shared = first
        .1
        .iter()
        .zip(second.1)
        .take_while(|(ours, theirs)| ours == theirs)
        .count();
    let next = [first, second].map(|(name, pairs)| Some((pairs.get(shared)?, name)));
    match next.into_iter().flatten().min() {
        None => Ok(()),
        Some((Pair { i, j }, name)) => Err(format!(
            "verification failed: {} found {} pairs and {} found {}; only {name} has ({i}, {j}). \
             This is a fault in cellide or the GPU driver",
            first.0,
            first.1.len(),
            second.0,
            second.1.len()
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_named() {
        let all = [Pair::new(0, 1), Pair::new(0, 2), Pair::new(3, 4)];
        assert_eq!(compare(("a", &all), ("b", &all)), Ok(()));
        let missing = compare(("a", &[all[0], all[2]]), ("b", &all)).unwrap_err();
        assert!(missing.contains("only b has (0, 2)"), "{missing}");
        let short = compare(("a", &all), ("b", &all[..2])).unwrap_err();
        assert!(short.contains("only a has (3, 4)"), "{short}");
    }
}
