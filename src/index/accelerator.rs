//! An acceleration structure with its coordinate frame. It takes queries in world coordinates, and
//! handles periodic images, so that the structures need know only f32 boxes.

use std::cell::Cell;
use std::sync::Mutex;

use super::any::{AnyStructure, with_structure};
use super::bounds::{Bounds, Entry};
use super::counters::{Census, Counters};
use super::local_frame::LocalFrame;
use super::spatial::{SpatialStructure, Visitor};
use super::structure::Structure;
use crate::geometry::Rounded;
use crate::pairs::Sink;
use crate::{Domain, Pair, Result, parallel};

/// The number of bodies in one parallel task, and of pairs that are buffered for the sink.
pub(super) const GRAIN: usize = 1024;

/// Finds the candidates near a shape. It stores bounds and slots, and the caller keeps the bodies.
pub(crate) struct Accelerator {
    pub(super) frame: LocalFrame,
    pub(super) spatial: AnyStructure,
    /// An upper bound on how far any body sticks out of the periodic box, on each axis.
    overhang: [f64; 3],
}

/// Adapts a closure to a [`Visitor`]. It calls `visit(slot, true)` for each candidate. With `COUNTS`
/// it also calls `visit(slot, false)` for each miss, and counts the nodes.
struct ClosureVisitor<F, const COUNTS: bool> {
    visit: F,
    nodes: u64,
}

impl<F: FnMut(u32, bool), const COUNTS: bool> Visitor for ClosureVisitor<F, COUNTS> {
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

impl Accelerator {
    /// Builds a structure of `count` bodies. `body` gives the slot and the shape of each.
    pub fn new(
        structure: Structure,
        domain: Domain,
        count: usize,
        body: impl Fn(usize) -> (u32, Rounded) + Sync,
    ) -> Self {
        let frame = LocalFrame::new(domain, count, |index| body(index).1);
        let entry = |index: usize| {
            let (slot, body) = body(index);
            Entry {
                bounds: frame.bounds(&body),
                slot,
            }
        };
        let entries = parallel::collect(count, GRAIN, entry);
        let overhang = frame.overhang(&Bounds::around(
            entries
                .iter()
                .filter(|_| domain.any_periodic())
                .map(|entry| entry.bounds),
        ));
        let spatial = AnyStructure::new(structure, &frame, entries);
        Self {
            frame,
            spatial,
            overhang,
        }
    }

    pub fn census(&self) -> Census {
        with_structure!(&self.spatial, spatial => spatial.census())
    }

    #[inline]
    pub(super) fn entry(&self, slot: u32, body: &Rounded) -> Entry {
        let bounds = self.frame.bounds(body);
        Entry { bounds, slot }
    }

    /// Must be called with any bounds that are about to be stored, so that searches look at enough
    /// periodic images to find them.
    pub(super) fn widen_overhang(&mut self, bounds: &Bounds) {
        if self.frame.domain.any_periodic() {
            let needed = self.frame.overhang(bounds);
            self.overhang = [0, 1, 2].map(|axis| self.overhang[axis].max(needed[axis]));
        }
    }

    /// Calls `visit(slot, true)` once for each body whose bounds are within `margin` of the
    /// probe's. With `COUNTS`, it also calls `visit(slot, false)` for the others that were tested,
    /// and returns the number of nodes visited.
    #[inline(always)]
    pub(super) fn search<const COUNTS: bool>(
        &self,
        probe: &Rounded,
        margin: f64,
        mut visit: impl FnMut(u32, bool),
    ) -> u64 {
        if !self.frame.domain.any_periodic() {
            return self.search_images::<COUNTS>(probe, margin, visit);
        }
        // Several images of the probe may find the same body. Sorting puts a hit before a miss of
        // the same body, so the hit is the one that is kept.
        thread_local! {
            /// Kept between searches, so that they need not allocate.
            static SEEN: Cell<Vec<(u32, bool)>> = const { Cell::new(Vec::new()) };
        }
        let mut seen = SEEN.take();
        seen.reserve(GRAIN);
        let nodes = self
            .search_images::<COUNTS>(probe, margin, |slot, overlaps| seen.push((slot, !overlaps)));
        seen.sort_unstable();
        seen.dedup_by_key(|&mut (slot, _)| slot);
        seen.drain(..)
            .for_each(|(slot, misses)| visit(slot, !misses));
        SEEN.set(seen);
        nodes
    }

    /// Whether a body may be within `margin` of the probe across a periodic boundary.
    pub(super) fn reaches_images(&self, probe: &Rounded, margin: f64) -> bool {
        self.frame.reaches_images(probe, margin, &self.overhang)
    }

    #[inline(always)]
    fn search_images<const COUNTS: bool>(
        &self,
        probe: &Rounded,
        margin: f64,
        visit: impl FnMut(u32, bool),
    ) -> u64 {
        let mut visitor = ClosureVisitor::<_, COUNTS> { visit, nodes: 0 };
        self.frame
            .for_each_image(probe, margin, &self.overhang, |bounds| {
                with_structure!(&self.spatial, spatial => spatial.search(bounds, &mut visitor));
            });
        visitor.nodes
    }

    /// Finds every pair of stored bodies that `is_pair` accepts, with `i < j`.
    pub fn pairs_within<const COUNTS: bool>(
        &self,
        body: impl Fn(u32) -> Rounded + Sync,
        margin: f64,
        is_pair: impl Fn(u32, u32) -> bool + Sync,
        sink: &Sink,
    ) -> Result<Counters> {
        let entries = with_structure!(&self.spatial, spatial => spatial.entries());
        // Without periodic images, a sweep need only scan the entries that follow each body.
        let plain_sweep = match &self.spatial {
            AnyStructure::Sweep(sweep) if !self.frame.domain.any_periodic() => Some(sweep),
            _ => None,
        };
        self.collect_pairs::<COUNTS>(entries.len(), sink, |rank, tally| {
            let own = entries[rank].slot;
            let Some(sweep) = plain_sweep else {
                return self.search::<COUNTS>(&body(own), margin, |other, overlaps| {
                    if other > own {
                        tally
                            .test::<COUNTS>(Pair::new(own, other), overlaps && is_pair(own, other));
                    }
                });
            };
            let visit = |other: u32, overlaps: bool| {
                let i = own.min(other);
                let j = own.max(other);
                tally.test::<COUNTS>(Pair::new(i, j), overlaps && is_pair(i, j));
            };
            let mut visitor = ClosureVisitor::<_, COUNTS> { visit, nodes: 0 };
            self.frame
                .for_each_image(&body(own), margin, &self.overhang, |bounds| {
                    sweep.scan(rank + 1, bounds, &mut visitor)
                });
            0
        })
    }

    /// Finds every pair that `is_pair` accepts of a stored body, as `j`, and one of `count` others,
    /// as `i`.
    pub fn pairs_with<const COUNTS: bool>(
        &self,
        count: usize,
        body: impl Fn(u32) -> Rounded + Sync,
        margin: f64,
        is_pair: impl Fn(u32, u32) -> bool + Sync,
        sink: &Sink,
    ) -> Result<Counters> {
        self.collect_pairs::<COUNTS>(count, sink, |i, tally| {
            let i = i as u32;
            self.search::<COUNTS>(&body(i), margin, |j, overlaps| {
                tally.test::<COUNTS>(Pair::new(i, j), overlaps && is_pair(i, j))
            })
        })
    }

    /// Calls `row` in parallel for each of `0..rows`. It adds one body's pairs to the tally, and
    /// returns the number of nodes that it visited.
    fn collect_pairs<const COUNTS: bool>(
        &self,
        rows: usize,
        sink: &Sink,
        row: impl Fn(usize, &mut Tally) -> u64 + Sync,
    ) -> Result<Counters> {
        let total = Mutex::new(Counters::default());
        parallel::try_for_each(parallel::ranges(rows, GRAIN), |range| {
            let mut tally = Tally::default();
            for index in range {
                sink.check_interrupt()?;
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

/// The pairs and the counts of one parallel task.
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
