//! A structure built for one search of a [`PairFinder`](crate::PairFinder).

use super::engine::Engine;
use super::layout::{Layout, with_layout};
use super::{Census, Counters, Structure};
use crate::Result;
use crate::search::{Search, Sink, Stopwatch};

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
        true => engine.answer::<true>(search, sink),
        false => engine.answer::<false>(search, sink),
    }?;
    watch.lap("pairs");
    Ok((counters, engine.census()))
}

impl Engine {
    fn answer<const COUNTS: bool>(&self, search: &Search, sink: &Sink) -> Result<Counters> {
        let probes = (
            |index: u32| search.bodies.get(index as usize),
            search.settings.margin,
        );
        let is_pair = |i: u32, j: u32| search.is_pair(i, j);
        match search.against {
            Some(_) => self.pairs_with::<COUNTS>(search.bodies.len(), probes, is_pair, sink),
            None => self.pairs_within::<COUNTS>(probes, is_pair, sink),
        }
    }

    pub(super) fn census(&self) -> Census {
        let ((depth, nodes), bytes) =
            with_layout!(&self.layout, layout => (layout.size(), layout.bytes()));
        Census {
            depth,
            nodes,
            bytes,
        }
    }
}
