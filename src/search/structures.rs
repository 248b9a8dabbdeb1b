//! A structure built for one search of a [`PairFinder`](crate::PairFinder).

use crate::Result;
use crate::index::{Accelerator, Census, Counters, Structure};
use crate::pairs::Sink;
use crate::search::Search;
use crate::stopwatch::Stopwatch;

/// Indexes the second set, and queries it with the first. The counters are zero unless `counts`.
pub(crate) fn search_once(
    structure: Structure,
    counts: bool,
    search: &Search,
    sink: &Sink,
    watch: &mut Stopwatch,
) -> Result<(Counters, Census)> {
    search.validate_bodies()?;
    let kept = search.second();
    let accelerator = Accelerator::new(structure, search.settings.domain, kept.len(), |slot| {
        (slot as u32, kept.get(slot))
    });
    watch.lap("build");
    let counters = match counts {
        true => answer::<true>(&accelerator, search, sink),
        false => answer::<false>(&accelerator, search, sink),
    }?;
    watch.lap("pairs");
    Ok((counters, accelerator.census()))
}

fn answer<const COUNTS: bool>(
    accelerator: &Accelerator,
    search: &Search,
    sink: &Sink,
) -> Result<Counters> {
    let body = |index: u32| search.bodies.get(index as usize);
    let margin = search.settings.margin;
    let is_pair = |i: u32, j: u32| search.is_pair(i, j);
    match search.against {
        Some(_) => {
            accelerator.pairs_with::<COUNTS>(search.bodies.len(), body, margin, is_pair, sink)
        }
        None => accelerator.pairs_within::<COUNTS>(body, margin, is_pair, sink),
    }
}
