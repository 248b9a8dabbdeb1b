//! The queries of an index, with a filter and the caller's ids.

use super::bodies::BroadPhase;
use crate::index::{Cast, CastAction, Handle, Hit, Real};
use crate::{Filter, Result, Shape};

/// A query sees the bodies that a body with its `filter` could pair with.
impl<T: Real> BroadPhase<T> {
    /// Visits the id of each body that touches a sphere or a box, once, in no set order.
    ///
    /// # Errors
    /// If the probe is not finite, or is inverted.
    pub fn query(
        &self,
        probe: impl Into<Shape<T>>,
        filter: Filter,
        mut visit: impl FnMut(u64),
    ) -> Result<()> {
        self.bodies.index.query(probe, |handle| {
            self.id_if_allowed(handle, filter).map(&mut visit);
        })
    }

    /// The id of some body that touches a sphere or a box, and that `accept` takes. The search ends
    /// there.
    ///
    /// # Errors
    /// As for [`query`](Self::query).
    pub fn query_any(
        &self,
        probe: impl Into<Shape<T>>,
        filter: Filter,
        mut accept: impl FnMut(u64) -> bool,
    ) -> Result<Option<u64>> {
        let takes = |handle| self.id_if_allowed(handle, filter).is_some_and(&mut accept);
        let found = self.bodies.index.query_any(probe, takes)?;
        Ok(found.map(|handle| self.id(handle)))
    }

    /// The first hit that `test` takes, as in [`Index::cast`](crate::index::Index::cast).
    ///
    /// # Errors
    /// As there.
    pub fn cast(
        &self,
        cast: Cast<T>,
        filter: Filter,
        mut test: impl FnMut(Hit) -> CastAction,
    ) -> Result<Option<Hit>> {
        let test = |hit| (self.hit_if_allowed(hit, filter)).map_or(CastAction::Skip, &mut test);
        let first = self.bodies.index.cast(cast, test)?;
        Ok(first.map(|hit| self.with_id(hit)))
    }

    /// Every hit in order, as in [`Index::cast_all`](crate::index::Index::cast_all).
    ///
    /// # Errors
    /// As there.
    pub fn cast_all(
        &self,
        cast: Cast<T>,
        filter: Filter,
        mut test: impl FnMut(Hit) -> Option<f64>,
    ) -> Result<Vec<Hit>> {
        let test = |hit| self.hit_if_allowed(hit, filter).and_then(&mut test);
        let hits = self.bodies.index.cast_all(cast, test)?;
        Ok(hits.into_iter().map(|hit| self.with_id(hit)).collect())
    }

    /// The nearest bodies, as in [`Index::nearest_within`](crate::index::Index::nearest_within).
    ///
    /// # Errors
    /// As there.
    pub fn nearest_within(
        &self,
        point: [T; 3],
        count: usize,
        max_distance: f64,
        filter: Filter,
        mut accept: impl FnMut(Hit) -> bool,
    ) -> Result<Vec<Hit>> {
        let takes = |hit| self.hit_if_allowed(hit, filter).is_some_and(&mut accept);
        let hits = (self.bodies.index).nearest_within(point, count, max_distance, takes)?;
        Ok(hits.into_iter().map(|hit| self.with_id(hit)).collect())
    }

    fn id(&self, handle: Handle) -> u64 {
        self.proxies[handle.slot()].labels.id
    }

    fn with_id(&self, hit: Hit) -> Hit {
        let id = self.id(hit.handle);
        Hit { id, ..hit }
    }

    #[inline(always)]
    fn id_if_allowed(&self, handle: Handle, filter: Filter) -> Option<u64> {
        let labels = &self.proxies[handle.slot()].labels;
        labels.filter.allows(filter).then_some(labels.id)
    }

    #[inline(always)]
    fn hit_if_allowed(&self, hit: Hit, filter: Filter) -> Option<Hit> {
        (self.id_if_allowed(hit.handle, filter)).map(|id| Hit { id, ..hit })
    }
}
