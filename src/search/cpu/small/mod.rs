//! A search of so few bodies that testing every two of them is quicker than building a grid.
//!
//! Bounding `boxes` in f32 rule out most pairs in `overlaps`, and the exact test decides the rest. The
//! boxes of a static set are kept, and grouped so that one test can rule out eight.

mod boxes;
mod overlaps;

use fearless_simd::{Level, dispatch};

use crate::geometry::{Bodies, Slice};
use crate::search::{Search, Settings};
use crate::{Pair, Result};
use boxes::{Axis, Boxes};
use overlaps::overlaps;

/// The most pairs of bodies, touching or not, that are worth testing one by one.
const MOST_TESTS: usize = 256 * 256 / 2;
/// In a tilted box, bounds rule out fewer of them.
const MOST_TILTED_TESTS: usize = 32 * 32 / 2;
/// The most bodies in either set of a search against grouped boxes.
const MOST_GROUPED: usize = 2048;

/// Whether to search sets of these sizes here. There is one size for a search within a set.
pub fn suits(first: usize, second: Option<usize>, settings: &Settings) -> bool {
    // Loading a body takes about as long as testing it against this many.
    const LOADING: usize = 32;
    let tests = match second {
        None => first.saturating_mul(first) / 2,
        Some(second) => (first.saturating_mul(second)).saturating_add(LOADING * (first + second)),
    };
    let most = match settings.domain.is_tilted() {
        true => MOST_TILTED_TESTS,
        false => MOST_TESTS,
    };
    // A caller who asks for cells gets them.
    tests <= most && settings.cell_size.is_none()
}

/// Whether this is a search against a static set that is small enough to be kept here.
pub fn suits_static(search: &Search) -> bool {
    let Settings {
        domain, cell_size, ..
    } = search.settings;
    let is_small = |set: Bodies| (1..=MOST_GROUPED).contains(&set.len());
    let is_static = |set: Bodies| set.identity.is_some() && set.worlds.is_none();
    search
        .against
        .is_some_and(|set| is_static(set) && is_small(set))
        && is_small(search.bodies)
        && !domain.is_tilted()
        && cell_size.is_none()
}

#[derive(Default)]
pub struct SmallSearch {
    /// The first set, the second, and the last static set.
    sets: [Boxes; 3],
    /// That set's identity, the settings, and whether its boxes were taken as they are.
    kept: Option<(u64, Settings, bool)>,
    /// The pairs of every search since this was last cleared.
    pub pairs: Vec<Pair>,
}

impl SmallSearch {
    /// Adds the pairs among the chosen bodies of each set, which come in increasing order.
    pub fn find(
        &mut self,
        level: Level,
        search: &Search,
        chosen: [impl ExactSizeIterator<Item = u32> + Clone; 2],
    ) -> Result<()> {
        let Settings { domain, margin, .. } = search.settings;
        let sets = [search.bodies, search.second()];
        let is_f32_boxes = |set: &Bodies| matches!(set.slice, Slice::Boxes32(_));
        let is_exact = sets.iter().all(is_f32_boxes) && *margin == 0.0 && !domain.any_periodic();
        let identity = sets[1].identity.filter(|_| suits_static(search));
        let kept = identity.map(|identity| (identity, *search.settings, is_exact));
        let origin = chosen[1].clone().next().filter(|_| !is_exact);
        let origin = origin.map_or([0.0; 3], |id| sets[1].get(id as usize).min);
        let axes = [0, 1, 2].map(|axis| {
            let is_shifted = |across: usize| domain.is_tilted_on(across) && across > axis;
            if axis >= domain.dim() || is_shifted(1) || is_shifted(2) {
                Axis::Ignored
            } else if domain.is_periodic(axis) {
                Axis::Periodic(domain.length(axis))
            } else {
                Axis::Open(origin[axis])
            }
        });
        let second = usize::from(search.against.is_some()) + usize::from(kept.is_some());
        let is_current = second == 0 || kept.is_some() && kept == self.kept;
        for ((place, set), chosen) in [0, second]
            .into_iter()
            .zip(sets)
            .zip(chosen)
            .take(2 - usize::from(is_current))
        {
            let boxes = &mut self.sets[place];
            self.kept.take_if(|_| place == 2);
            boxes.ids.clear();
            boxes.ids.extend(chosen);
            if !boxes.take(set, is_exact, &axes, search.settings) {
                search.validate_bodies()?;
            }
            if place == 2 {
                boxes.group();
                self.kept = kept;
            }
        }

        let start = self.pairs.len();
        let [first, second] = [&self.sets[0], &self.sets[second]];
        let is_within = search.against.is_none();
        let pairs = &mut self.pairs;
        if domain.any_periodic() {
            let periods = axes.map(|axis| match axis {
                Axis::Periodic(_) => 1.0,
                _ => f32::NAN,
            });
            dispatch!(level, simd => overlaps(simd, first, second, is_within, Some(periods), pairs));
        } else {
            dispatch!(level, simd => overlaps(simd, first, second, is_within, None, pairs));
        }
        if !is_exact || search.has_filters_or_exclusions() {
            let mut kept = start;
            for at in start..pairs.len() {
                let pair @ Pair { i, j } = pairs[at];
                pairs[kept] = pair;
                kept += usize::from(match is_exact {
                    true => search.allows(i, j),
                    false => search.is_pair(i, j),
                });
            }
            pairs.truncate(kept);
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let of_set = |set: &Boxes| size_of_val(&set.blocks[..]) + size_of_val(&set.ids[..]);
        self.sets.iter().map(of_set).sum::<usize>() + self.pairs.capacity() * size_of::<Pair>()
    }
}
