//! A search for the pairs among the bodies of many ranks.

use glam::DVec3;
use rayon::slice::ParallelSliceMut;

use super::PairFinder;
use crate::geometry::{Body, MAX_EXCLUSIONS, NO_ID, Rounded, with_slice};
use crate::pairs::largest_radii;
use crate::ranks::{Extent, Routes};
use crate::search::Search;
use crate::{Aabb, Bodies, Error, Filter, Ranks, Result, Shape, Sphere};

/// What [`PairFinder::find_distributed`] gives one rank.
#[derive(Clone, Debug)]
pub struct DistributedPairs {
    pub(crate) ranks: Ranks,
    pub(crate) own: Vec<[u64; 2]>,
    total: u64,
    /// Whether any rank has an id that needs more than 32 bits.
    pub(crate) is_wide: bool,
}

impl DistributedPairs {
    /// The sorted pairs of ids whose first, which is the lower, is that of a body which this rank gave.
    pub fn own(&self) -> &[[u64; 2]] {
        &self.own
    }

    /// The number of pairs on all ranks.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// The FNV-1a hash of all the ranks' pairs in turn, as `cellide pairs` prints it. Each id counts as four
    /// little-endian bytes, or as eight if any body's id is 2³² or more. Every rank must call it.
    pub fn hash(&self) -> u64 {
        let width = if self.is_wide { 8 } else { 4 };
        let bytes = self
            .own
            .as_flattened()
            .iter()
            .flat_map(|id| id.to_le_bytes().into_iter().take(width));
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        (self.ranks).in_turn(0xcbf2_9ce4_8422_2325, |hash| bytes.fold(hash, mix))
    }
}

impl PairFinder {
    /// Finds the pairs among the bodies of all the `ranks`. Each gives any number of them, from anywhere in
    /// space, with `ids` that no other body has. Their finders must have the same settings.
    ///
    /// Each pair goes to just one rank. If the ids ascend from rank to rank, the ranks' lists in turn are the
    /// sorted list that [`find`](Self::find) gives for all the bodies. `max_pairs` limits each rank's share.
    ///
    /// # Errors
    /// As for `find`, on every rank if on any. [`Error::Body`] then has the body's id.
    pub fn find_distributed<'a>(
        &mut self,
        ranks: &Ranks,
        bodies: impl Into<Bodies<'a>>,
        ids: &[u64],
    ) -> Result<DistributedPairs> {
        let bodies = bodies.into();
        ranks.together(|| {
            self.validate_share(bodies, ids)?;
            let mut own = self.search_shared(ranks, bodies, ids)?;
            own.par_sort_unstable();
            Ok(DistributedPairs {
                ranks: ranks.clone(),
                total: ranks.locate(own.len()).1,
                is_wide: ranks.any(ids.iter().any(|&id| id > u32::MAX.into())),
                own,
            })
        })
    }

    fn validate_share(&self, bodies: Bodies, ids: &[u64]) -> Result<()> {
        if ids.len() != bodies.len() {
            let reason = format!("{} were given for {} bodies", ids.len(), bodies.len());
            return Err(Error::setting("ids", reason));
        }
        let search = Search {
            bodies,
            against: None,
            settings: &self.settings,
        };
        search.validate_settings()?;
        search.validate_bodies().map_err(|error| match error {
            Error::Body { index, reason } => Error::body(ids[index] as usize, reason),
            other => other,
        })
    }

    /// Warns if the two largest bodies of all, wherever they are, can touch through two images.
    fn check_shared_reach(
        &mut self,
        ranks: &Ranks,
        own: impl Iterator<Item = Rounded>,
    ) -> Result<()> {
        let domain = self.settings.domain;
        if domain.any_periodic() {
            let mut radii = ranks.gather(largest_radii(own))?.into_flattened();
            radii.sort_by(|a, b| b.total_cmp(a));
            self.warn_if_too_wide(radii[0] + radii[1]);
        }
        Ok(())
    }

    fn search_shared(
        &mut self,
        ranks: &Ranks,
        bodies: Bodies,
        ids: &[u64],
    ) -> Result<Vec<[u64; 2]>> {
        let rounded = |index: usize| with_slice!(bodies.slice, slice => slice[index].rounded());
        let extent = |index| {
            let body = rounded(index);
            Extent {
                centre: DVec3::from([0, 1, 2].map(|axis| body.centre(axis))),
                half: DVec3::from([0, 1, 2].map(|axis| body.half_width(axis))),
                work: 1.0,
            }
        };
        let routes = Routes::new(
            ranks,
            ids.len(),
            extent,
            self.settings.margin,
            &self.settings.domain,
        )?;
        let rank = ranks.rank() as u32;
        // Each body's id, the rank that gave it, and the rank that owns it.
        let labels = routes.column(|index| (ids[index], rank, routes.owners[index]))?;

        let (spheres, shapes): (Vec<Sphere<f64>>, Vec<Shape<f64>>);
        let mut local: Bodies = if ranks.any((0..ids.len()).any(|index| rounded(index).is_box)) {
            let parts = |Rounded {
                             min,
                             max,
                             radius,
                             is_box,
                         }| (min, max, radius, is_box);
            let shape = |(min, max, radius, is_box)| match is_box {
                true => Shape::from(Aabb::new(min, max)),
                false => Shape::from(Sphere::new(min, radius)),
            };
            shapes = routes
                .column(|index| parts(rounded(index)))?
                .into_iter()
                .map(shape)
                .collect();
            shapes.as_slice().into()
        } else {
            let column = routes.column(|index| (rounded(index).min, rounded(index).radius))?;
            spheres = column
                .into_iter()
                .map(|(centre, radius)| Sphere::new(centre, radius))
                .collect();
            spheres.as_slice().into()
        };
        let (filters, worlds, exclusions): (Vec<Filter>, Vec<u32>, Vec<[u32; MAX_EXCLUSIONS]>);
        if ranks.any(bodies.filters.is_some()) {
            let filter = |index| {
                bodies
                    .filters
                    .map_or(Filter::ALL, |all: &[Filter]| all[index])
            };
            let column = routes.column(|index| (filter(index).groups, filter(index).mask))?;
            filters = column
                .into_iter()
                .map(|(groups, mask)| Filter::new(groups, mask))
                .collect();
            local = local.with_filters(&filters);
        }
        if ranks.any(bodies.worlds.is_some()) {
            worlds = routes.column(|index| bodies.worlds.map_or(0, |all| all[index]))?;
            local = local.with_worlds(&worlds);
        }
        if ranks.any(bodies.exclusions.is_some()) {
            exclusions = routes.column(|index| {
                let own = bodies
                    .exclusions
                    .map_or(&[][..], |(all, each)| &all[index * each..][..each]);
                std::array::from_fn(|at| own.get(at).copied().unwrap_or(NO_ID))
            })?;
            local = local.with_exclusions(&exclusions);
        }
        drop(routes);

        self.check_shared_reach(ranks, (0..ids.len()).map(rounded))?;
        // That check saw every rank's bodies, so the local search must not warn of its own.
        let may_warn = std::mem::take(&mut self.may_warn);
        let outcome = self.find(local).map(drop);
        self.may_warn = may_warn;
        outcome?;

        // The owner of the body with the lower id reports a pair, to the rank that gave that body.
        let found = &self.pairs;
        let label = |index: u32| labels[index as usize];
        if let Some(pair) = found.iter().find(|pair| label(pair.i).0 == label(pair.j).0) {
            return Err(Error::setting(
                "ids",
                format!("two bodies have the id {}", label(pair.i).0),
            ));
        }
        ranks.deliver(found.iter().filter_map(|pair| {
            let [a, b] = [pair.i, pair.j].map(label);
            let ((first, giver, owner), (second, ..)) = (a.min(b), a.max(b));
            (owner == rank).then_some((giver as usize, [first, second]))
        }))
    }

    /// For a list of spheres that is held in blocks, and its positions `block` here: the ascending positions
    /// of the spheres in later blocks that touch one here.
    pub(crate) fn find_beyond_block(
        &mut self,
        ranks: &Ranks,
        spheres: &[Sphere<f64>],
        block: std::ops::Range<u64>,
    ) -> Result<Vec<u64>> {
        let found = self.find_distributed(ranks, spheres, &Vec::from_iter(block.clone()))?;
        let mut partners: Vec<u64> = found
            .own
            .into_iter()
            .map(|pair| pair[1])
            .filter(|&at| at >= block.end)
            .collect();
        partners.sort_unstable();
        partners.dedup();
        Ok(partners)
    }
}
