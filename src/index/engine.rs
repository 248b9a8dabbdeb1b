//! A structure in its chart: searches in the world's terms, with periodic images.

use std::sync::Mutex;

use rayon::prelude::*;

use super::bounds::{Bounds, Entry};
use super::chart::Chart;
use super::counters::Census;
use super::layout::{Any, Layout, Probe, with_layout};
use super::{Counters, Structure};
use crate::geometry::Rounded;
use crate::pairs::Sink;
use crate::{Domain, Pair, Result};

/// The fewest bodies that are worth a thread's while, and that go to the sink at once.
pub(super) const GRAIN: usize = 1024;

pub(crate) struct Engine {
    pub(super) chart: Chart,
    pub(super) layout: Any,
    /// No less than any body sticks out of a periodic box.
    overhang: [f64; 3],
}

/// Hands on candidates, and with `COUNTS` the misses too, and counts the nodes.
struct Relay<F, const COUNTS: bool> {
    visit: F,
    nodes: u64,
}

impl<F: FnMut(u32, bool), const COUNTS: bool> Probe for Relay<F, COUNTS> {
    const COUNTS: bool = COUNTS;

    #[inline(always)]
    fn candidate(&mut self, slot: u32) {
        (self.visit)(slot, true);
    }

    #[inline(always)]
    fn miss(&mut self, slot: u32) {
        if COUNTS {
            (self.visit)(slot, false);
        }
    }

    #[inline(always)]
    fn node(&mut self) {
        self.nodes += u64::from(COUNTS);
    }
}

impl Engine {
    /// Of `count` bodies, each with its slot.
    pub fn new(
        structure: Structure,
        domain: Domain,
        count: usize,
        body: impl Fn(usize) -> (u32, Rounded) + Sync,
    ) -> Self {
        let chart = Chart::new(domain, count, |index| body(index).1);
        let entry = |index: usize| {
            let (slot, body) = body(index);
            Entry {
                bounds: chart.bounds(&body),
                slot,
            }
        };
        let entries: Vec<Entry> = (0..count)
            .into_par_iter()
            .with_min_len(GRAIN)
            .map(entry)
            .collect();
        let overhang = chart.overhang(&Bounds::around(
            entries
                .iter()
                .filter(|_| domain.any_periodic())
                .map(|entry| entry.bounds),
        ));
        let layout = Any::new(structure, &chart, entries);
        Self {
            chart,
            layout,
            overhang,
        }
    }

    pub fn census(&self) -> Census {
        let ((depth, nodes), bytes) =
            with_layout!(&self.layout, layout => (layout.size(), layout.bytes()));
        Census {
            depth,
            nodes,
            bytes,
        }
    }

    pub(super) fn entry(&self, slot: u32, body: &Rounded) -> Entry {
        let bounds = self.chart.bounds(body);
        Entry { bounds, slot }
    }

    /// Makes room for bounds that are about to be stored.
    pub(super) fn expect(&mut self, bounds: &Bounds) {
        let needed = self.chart.overhang(bounds);
        self.overhang = [0, 1, 2].map(|axis| self.overhang[axis].max(needed[axis]));
    }

    /// Visits once each body whose bounds are within `margin` of the probe's, with `true`. With
    /// `COUNTS`, it also visits the others that were tested, and returns the nodes visited.
    #[inline(always)]
    pub(super) fn search<const COUNTS: bool>(
        &self,
        probe: &Rounded,
        margin: f64,
        mut visit: impl FnMut(u32, bool),
    ) -> u64 {
        if !self.chart.domain.any_periodic() {
            return self.search_images::<COUNTS>(probe, margin, visit);
        }
        let mut seen = Vec::new();
        let nodes =
            self.search_images::<COUNTS>(probe, margin, |slot, meets| seen.push((slot, !meets)));
        seen.sort_unstable();
        seen.dedup_by_key(|&mut (slot, _)| slot);
        seen.into_iter()
            .for_each(|(slot, misses)| visit(slot, !misses));
        nodes
    }

    #[inline(always)]
    fn search_images<const COUNTS: bool>(
        &self,
        probe: &Rounded,
        margin: f64,
        visit: impl FnMut(u32, bool),
    ) -> u64 {
        let mut relay = Relay::<_, COUNTS> { visit, nodes: 0 };
        self.chart
            .for_each_image(probe, margin, &self.overhang, |bounds| {
                with_layout!(&self.layout, layout => layout.search(bounds, &mut relay));
            });
        relay.nodes
    }

    /// Every pair of its own bodies that `is_pair` accepts, with `i < j`.
    pub fn pairs_within<const COUNTS: bool>(
        &self,
        (body, margin): (impl Fn(u32) -> Rounded + Sync, f64),
        is_pair: impl Fn(u32, u32) -> bool + Sync,
        sink: &Sink,
    ) -> Result<Counters> {
        let entries = with_layout!(&self.layout, layout => layout.entries());
        let window = match &self.layout {
            Any::Sweep(sweep) if !self.chart.domain.any_periodic() => Some(sweep),
            _ => None,
        };
        self.gather::<COUNTS>(entries.len(), sink, |rank, tally| {
            let own = entries[rank].slot;
            let Some(sweep) = window else {
                return self.search::<COUNTS>(&body(own), margin, |other, meets| {
                    if other > own {
                        tally.test::<COUNTS>(Pair::new(own, other), meets && is_pair(own, other));
                    }
                });
            };
            let visit = |other: u32, meets: bool| {
                let (i, j) = (own.min(other), own.max(other));
                tally.test::<COUNTS>(Pair::new(i, j), meets && is_pair(i, j));
            };
            let mut relay = Relay::<_, COUNTS> { visit, nodes: 0 };
            self.chart
                .for_each_image(&body(own), margin, &self.overhang, |bounds| {
                    sweep.scan(rank + 1, bounds, &mut relay)
                });
            0
        })
    }

    /// Every pair of one of `count` other bodies, as `i`, and one of its own.
    pub fn pairs_with<const COUNTS: bool>(
        &self,
        count: usize,
        (body, margin): (impl Fn(u32) -> Rounded + Sync, f64),
        is_pair: impl Fn(u32, u32) -> bool + Sync,
        sink: &Sink,
    ) -> Result<Counters> {
        self.gather::<COUNTS>(count, sink, |i, tally| {
            let i = i as u32;
            self.search::<COUNTS>(&body(i), margin, |j, meets| {
                tally.test::<COUNTS>(Pair::new(i, j), meets && is_pair(i, j))
            })
        })
    }

    /// `row` finds one body's pairs, and returns the nodes that it visited.
    fn gather<const COUNTS: bool>(
        &self,
        rows: usize,
        sink: &Sink,
        row: impl Fn(usize, &mut Tally) -> u64 + Sync,
    ) -> Result<Counters> {
        let total = Mutex::new(Counters::default());
        (0..rows.div_ceil(GRAIN))
            .into_par_iter()
            .try_for_each(|block| {
                let mut tally = Tally::default();
                for index in block * GRAIN..rows.min((block + 1) * GRAIN) {
                    tally.counters.nodes_visited += row(index, &mut tally);
                    if tally.pairs.len() >= GRAIN {
                        sink.push(&std::mem::take(&mut tally.pairs))?;
                    }
                }
                if let Ok(mut total) = total.lock() {
                    *total += tally.counters;
                }
                sink.push(&tally.pairs)
            })?;
        Ok(total.into_inner().unwrap_or_default())
    }
}

#[derive(Default)]
struct Tally {
    pairs: Vec<Pair>,
    counters: Counters,
}

impl Tally {
    #[inline(always)]
    fn test<const COUNTS: bool>(&mut self, pair: Pair, is_hit: bool) {
        if COUNTS {
            self.counters.count(is_hit);
        }
        if is_hit {
            self.pairs.push(pair);
        }
    }
}
