//! A structure built for one search of a [`PairFinder`](crate::PairFinder).

use crate::Result;
use crate::index::{Census, Counters, Engine, Structure};
use crate::pairs::Sink;
use crate::search::Search;
use crate::stopwatch::Stopwatch;

/// The counters are zero unless `counts`.
pub(crate) fn search_once(
    (structure, counts): (Structure, bool),
    search: &Search,
    sink: &Sink,
    watch: &mut Stopwatch,
) -> Result<(Counters, Census)> {
    search.validate_bodies()?;
    let kept = search.second();
    let engine = Engine::new(structure, search.settings.domain, kept.len(), |slot| {
        (slot as u32, kept.get(slot))
    });
    watch.lap("build");
    let counters = match counts {
        true => answer::<true>(&engine, search, sink),
        false => answer::<false>(&engine, search, sink),
    }?;
    watch.lap("pairs");
    Ok((counters, engine.census()))
}

fn answer<const COUNTS: bool>(engine: &Engine, search: &Search, sink: &Sink) -> Result<Counters> {
    let probes = (
        |index: u32| search.bodies.get(index as usize),
        search.settings.margin,
    );
    let is_pair = |i: u32, j: u32| search.is_pair(i, j);
    match search.against {
        Some(_) => engine.pairs_with::<COUNTS>(search.bodies.len(), probes, is_pair, sink),
        None => engine.pairs_within::<COUNTS>(probes, is_pair, sink),
    }
}
