//! What a back end is asked to find.

use crate::geometry::{Bodies, Domain, NO_ID};
use crate::pairs::DEFAULT_MAX_PAIRS;
use crate::query::touches;

/// Everything that shapes a search, apart from the bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Settings {
    pub domain: Domain,
    pub margin: f64,
    pub max_pairs: usize,
    /// The user's wish for the cells. It never changes the answer.
    pub cell_size: Option<[f64; 3]>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            domain: Domain::OPEN,
            margin: 0.0,
            max_pairs: DEFAULT_MAX_PAIRS,
            cell_size: None,
        }
    }
}

/// One search: within `bodies`, or between them and `against`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search<'a> {
    pub bodies: Bodies<'a>,
    pub against: Option<Bodies<'a>>,
    pub settings: &'a Settings,
}

impl<'a> Search<'a> {
    /// The set that a pair's `j` indexes.
    pub fn second(&self) -> Bodies<'a> {
        self.against.unwrap_or(self.bodies)
    }

    /// The number of bodies in both sets.
    pub fn count(&self) -> usize {
        self.bodies.len() + self.against.map_or(0, |set| set.len())
    }

    /// The exact answer for one pair.
    #[inline]
    pub fn is_pair(&self, i: u32, j: u32) -> bool {
        let [first, second] = self.sets();
        let Settings { domain, margin, .. } = self.settings;
        self.allows(i, j)
            && touches(
                &first.get(i as usize),
                &second.get(j as usize),
                domain,
                *margin,
            )
    }

    /// Whether two bodies' filters, worlds and exclusions let them pair.
    #[inline(always)]
    pub fn allows(&self, i: u32, j: u32) -> bool {
        let [first, second] = self.sets();
        let [i, j] = [i as usize, j as usize];
        first.filter(i).allows(second.filter(j))
            && first.world(i) == second.world(j)
            && !self.share_an_id(i, j)
    }

    #[inline(always)]
    pub fn share_an_id(&self, i: usize, j: usize) -> bool {
        let [first, second] = self.sets();
        if first.exclusions.is_none() {
            return false;
        }
        let others = second.exclusion_ids(j);
        let is_shared =
            |id: u32| (id != NO_ID) & others.iter().fold(false, |any, &other| any | (other == id));
        (first.exclusion_ids(i).into_iter()).fold(false, |any, id| any | is_shared(id))
    }

    pub fn has_filters_or_exclusions(&self) -> bool {
        (self.sets().iter()).any(|set| set.filters.is_some() || set.exclusions.is_some())
    }

    /// The sets that a pair's `i` and `j` index.
    #[inline(always)]
    fn sets(&self) -> [&Bodies<'a>; 2] {
        [&self.bodies, self.against.as_ref().unwrap_or(&self.bodies)]
    }
}
