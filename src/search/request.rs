//! What a back end is asked to find.

use crate::geometry::{Bodies, Domain};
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

    /// The exact answer for one pair, filters included.
    #[inline]
    pub fn is_pair(&self, i: u32, j: u32) -> bool {
        let first = self.bodies;
        let second = self.second();
        let i = i as usize;
        let j = j as usize;
        let Settings { domain, margin, .. } = self.settings;
        first.filter(i).allows(second.filter(j))
            && touches(&first.get(i), &second.get(j), domain, *margin)
    }
}
