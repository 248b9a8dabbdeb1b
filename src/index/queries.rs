//! What touches a shape, and what touches each other.

use super::layout::{Layout, with_layout};
use super::{Counters, Handle, Index, Real, fault};
use crate::geometry::{Body, Rounded};
use crate::pairs::Origin;
use crate::pairs::Sink;
use crate::query::touches;
use crate::{Aabb, DEFAULT_MAX_PAIRS, Error, PairList, Result, Shape, Sphere};

impl<T: Real> Index<T> {
    /// Visits each body that touches a sphere or a box, once, in no set order.
    ///
    /// # Errors
    /// If the probe is not finite, or is inverted.
    #[inline]
    pub fn query(&self, probe: impl Into<Shape<T>>, mut visit: impl FnMut(Handle)) -> Result<()> {
        let probe = self.admit_probe(probe.into().rounded())?;
        self.engine.search::<false>(&probe, 0.0, |slot, _| {
            if self.touches(&probe, slot) {
                visit(self.handle_of(slot));
            }
        });
        Ok(())
    }

    /// Visits each body that holds a point.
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
        let (probe, mut counters) = (
            self.admit_probe(probe.into().rounded())?,
            Counters::default(),
        );
        counters.nodes_visited = self.engine.search::<true>(&probe, 0.0, |slot, meets| {
            let is_hit = meets && self.touches(&probe, slot);
            counters.count(is_hit);
            visit(self.handle_of(slot), is_hit);
        });
        Ok(counters)
    }

    /// Every touching pair, by [slot](Handle::slot), found on all threads.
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
        let sink = Sink::new(&mut pairs, DEFAULT_MAX_PAIRS);
        let is_pair = |i: u32, j: u32| self.touches(&self.rounded(i), j);
        let counters =
            self.engine
                .pairs_within::<COUNTS>((|slot| self.rounded(slot), 0.0), is_pair, &sink)?;
        let origin = Origin {
            first: self.slots(),
            second: None,
            domain: self.domain(),
        };
        Ok((PairList { pairs, origin }, counters))
    }

    /// Visits each node or occupied cell with its depth, for drawing. They are rounded to f32.
    pub fn for_each_node(&self, mut visit: impl FnMut(Aabb<f64>, u32)) {
        let mut in_world = |bounds, depth| visit(self.engine.chart.in_world(&bounds), depth);
        with_layout!(&self.engine.layout, layout => layout.for_each_node(&mut in_world));
    }

    #[inline(always)]
    fn touches(&self, probe: &Rounded, slot: u32) -> bool {
        touches(probe, &self.rounded(slot), &self.engine.chart.domain, 0.0)
    }

    #[inline(always)]
    pub(super) fn admit_probe(&self, probe: Rounded) -> Result<Rounded> {
        fault(&probe, &self.engine.chart.domain)
            .map_or(Ok(probe), |reason| Err(Error::setting("query", reason)))
    }
}
