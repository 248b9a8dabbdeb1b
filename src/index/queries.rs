//! Overlap queries: the bodies that touch a shape, and the pairs that touch each other.

use super::any::{AnyStructure, with_structure};
use super::bodies::Index;
use super::counters::Counters;
use super::handle::Handle;
use super::real::Real;
use super::spatial::SpatialStructure;
use super::tree::Tree;
use super::validate::fault;
use crate::geometry::{Body, Rounded};
use crate::pairs::{Origin, Sink, largest_radii, warn_of_images};
use crate::query::touches;
use crate::{Aabb, DEFAULT_MAX_PAIRS, Error, PairList, Result, Shape, Sphere};

impl<T: Real> Index<T> {
    /// Visits each body that touches a sphere or a box, once, in no set order.
    ///
    /// # Errors
    /// If the probe is not finite, or is inverted.
    #[inline]
    pub fn query(&self, probe: impl Into<Shape<T>>, mut visit: impl FnMut(Handle)) -> Result<()> {
        let probe = self.checked_probe(probe.into().rounded())?;
        self.check_reach(probe.radius);
        self.accelerator.search::<false>(&probe, 0.0, |slot, _| {
            if self.touches(&probe, slot) {
                visit(self.handle_of(slot));
            }
        });
        Ok(())
    }

    /// Some body that touches a sphere or a box, and that `accept` takes. The search ends there.
    ///
    /// # Errors
    /// As for [`query`](Self::query).
    pub fn query_any(
        &self,
        probe: impl Into<Shape<T>>,
        mut accept: impl FnMut(Handle) -> bool,
    ) -> Result<Option<Handle>> {
        let probe = self.checked_probe(probe.into().rounded())?;
        let frame = &self.accelerator.frame;
        let mut takes = |slot: u32| self.touches(&probe, slot) && accept(self.handle_of(slot));
        let mut found = None;
        match self.tree().filter(|_| !frame.domain.any_periodic()) {
            Some(tree) => found = tree.find(&frame.bounds(&probe), &mut takes),
            None => {
                self.accelerator.search::<false>(&probe, 0.0, |slot, _| {
                    found = found.or_else(|| takes(slot).then_some(slot));
                });
            }
        }
        Ok(found.map(|slot| self.handle_of(slot)))
    }

    /// Visits each body that contains a point.
    ///
    /// # Errors
    /// If the point is not finite.
    pub fn query_point(&self, point: [T; 3], visit: impl FnMut(Handle)) -> Result<()> {
        self.query(Sphere::new(point, T::default()), visit)
    }

    /// As [`query`](Self::query), but visits every body that is tested, with whether it touches.
    ///
    /// # Errors
    /// As for `query`.
    pub fn query_counted(
        &self,
        probe: impl Into<Shape<T>>,
        mut visit: impl FnMut(Handle, bool),
    ) -> Result<Counters> {
        let probe = self.checked_probe(probe.into().rounded())?;
        let mut counters = Counters::default();
        counters.nodes_visited = self
            .accelerator
            .search::<true>(&probe, 0.0, |slot, overlaps| {
                let is_hit = overlaps && self.touches(&probe, slot);
                counters.count(is_hit);
                visit(self.handle_of(slot), is_hit);
            });
        Ok(counters)
    }

    /// Every touching pair, by [slot](Handle::slot), found on all threads. The list knows which
    /// slots are vacant, and leaves them out of its clusters.
    ///
    /// # Errors
    /// If there are more than [`DEFAULT_MAX_PAIRS`].
    pub fn pairs(&self) -> Result<PairList> {
        Ok(self.list_pairs::<false>()?.0)
    }

    /// As [`pairs`](Self::pairs), with the work that it took.
    ///
    /// # Errors
    /// As for `pairs`.
    pub fn pairs_counted(&self) -> Result<(PairList, Counters)> {
        self.list_pairs::<true>()
    }

    fn list_pairs<const COUNTS: bool>(&self) -> Result<(PairList, Counters)> {
        let mut pairs = Vec::new();
        let interrupt = crate::interrupt::flag();
        let sink = Sink::new(&mut pairs, DEFAULT_MAX_PAIRS).until(interrupt.as_deref());
        let is_pair = |i: u32, j: u32| self.touches(&self.rounded(i), j);
        let counters = self.accelerator.pairs_within::<COUNTS>(
            |slot| self.rounded(slot),
            0.0,
            is_pair,
            &sink,
        )?;
        if self.domain().any_periodic() {
            self.check_reach(
                largest_radii(self.iter().map(|(_, shape)| shape.rounded()))
                    .iter()
                    .sum(),
            );
        }
        let origin = Origin {
            first: self.slots(),
            second: None,
            domain: self.domain(),
            vacant: self.vacant_slots(),
        };
        Ok((PairList { pairs, origin }, counters))
    }

    /// Visits the box of each node or occupied cell, with its depth, for drawing. The boxes have
    /// only f32 precision.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb<f64>, u32)) {
        let mut in_world = |bounds, depth| visit(self.accelerator.frame.in_world(&bounds), depth);
        with_structure!(&self.accelerator.spatial, spatial => spatial.for_each_node(&mut in_world));
    }

    #[inline(always)]
    fn check_reach(&self, reach: f64) {
        if reach > self.half_period {
            self.warning.call_once(warn_of_images);
        }
    }

    pub(super) fn tree(&self) -> Option<&Tree> {
        match &self.accelerator.spatial {
            AnyStructure::Tree(tree) => Some(tree),
            _ => None,
        }
    }

    #[inline(always)]
    fn touches(&self, probe: &Rounded, slot: u32) -> bool {
        touches(
            probe,
            &self.rounded(slot),
            &self.accelerator.frame.domain,
            0.0,
        )
    }

    #[inline(always)]
    pub(super) fn checked_probe(&self, probe: Rounded) -> Result<Rounded> {
        fault(&probe, &self.accelerator.frame.domain)
            .map_or(Ok(probe), |reason| Err(Error::setting("query", reason)))
    }
}
