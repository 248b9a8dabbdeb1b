//! Divides a search into tiles that can be searched apart, and that hold each pair once.
//!
//! A cut sends each body to every side that it reaches, so a pair always shares a side. Only two
//! bodies that both straddle the cut meet on both, and the second side marks those to leave them out.

use rayon::slice::ParallelSliceMut;

use super::cut::{ABOVE, BELOW, Cut, MAX_SHARE};
use super::request::Search;
use crate::geometry::{Bodies, Rounded};
use crate::{Pair, parallel};

/// How many bodies are sampled to choose a cut.
const SAMPLES: usize = 1024;

#[derive(Clone, Copy)]
struct Member {
    index: u32,
    /// If two members have a bit in common, their pair belongs to another tile.
    marks: u32,
}

/// Some of a search's bodies, in their order. Set 0 is `bodies`, and set 1 is `against`.
pub(crate) struct Tile<'a> {
    pub search: Search<'a>,
    /// `None` for all the bodies.
    members: Option<[Vec<Member>; 2]>,
    marks_used: u32,
}

impl<'a> Tile<'a> {
    pub fn whole(search: Search<'a>) -> Self {
        Self {
            search,
            members: None,
            marks_used: 0,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.members.is_none()
    }

    /// `0..1` for a search within one set, and `0..2` for one between two.
    pub fn sets(&self) -> std::ops::Range<usize> {
        0..1 + usize::from(self.search.against.is_some())
    }

    /// The whole set that [`index`](Self::index) points into.
    pub fn source(&self, set: usize) -> Bodies<'a> {
        [self.search.bodies, self.search.second()][set]
    }

    pub fn count(&self, set: usize) -> usize {
        match &self.members {
            Some(members) => members[set].len(),
            None => self.source(set).len(),
        }
    }

    pub fn total(&self) -> usize {
        self.sets().map(|set| self.count(set)).sum()
    }

    /// The index in the whole set of the body at `place` in the tile.
    #[inline(always)]
    pub fn index(&self, set: usize, place: usize) -> usize {
        self.member(set, place).index as usize
    }

    /// The pair of the bodies at two places, unless it belongs to another tile.
    #[inline(always)]
    pub fn pair(&self, i: u32, j: u32) -> Option<Pair> {
        let second = self.sets().end - 1;
        let a = self.member(0, i as usize);
        let b = self.member(second, j as usize);
        (a.marks & b.marks == 0).then_some(Pair::new(a.index, b.index))
    }

    /// One body in every `step`. They are picked at irregular places, since a fixed stride through a
    /// lattice could give a single row of it.
    pub fn sample(&self, set: usize, step: usize) -> impl Iterator<Item = Rounded> {
        let count = self.count(set);
        (0..count).step_by(step).map(move |start| {
            let hash = (start as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let place = start + ((hash ^ hash >> 29) >> 8) as usize % step.min(count - start);
            self.body(set, place)
        })
    }

    /// The two sides of a median cut, unless too many bodies straddle it.
    pub fn halves(&self) -> Option<Vec<Self>> {
        let mark = 1u32.checked_shl(self.marks_used)?;
        let step = self.total() / SAMPLES + 1;
        let samples: Vec<_> = self.sets().flat_map(|set| self.sample(set, step)).collect();
        let cut = Cut::choose(&samples, self.search.settings)?;
        let sides_of = |set| {
            parallel::collect(self.count(set), 1 << 12, |place| {
                cut.sides(&self.body(set, place))
            })
        };
        let sides: Vec<Vec<u8>> = self.sets().map(sides_of).collect();
        let halves = [(BELOW, 0), (ABOVE, mark)].map(|(side, mark)| {
            self.part(1, |set, place| match sides[set][place] {
                reached if reached == side => Some(0),
                reached => (reached & side != 0).then_some(mark),
            })
        });
        let is_smaller = |half: &Self| half.total() as f64 <= MAX_SHARE * self.total() as f64;
        let is_progress = halves.iter().all(is_smaller);
        is_progress.then(|| halves.into_iter().filter(Self::may_pair).collect())
    }

    /// Divides bodies that overlap too much for any cut. They go into three groups A, B and C by
    /// turns, and the tiles are AB, BC and AC, so that every two bodies share a tile. Marks keep the
    /// pairs within a group from being found twice. `None` once the 32 marks have run out, by when a
    /// tile holds under a 500th of the bodies.
    pub fn thirds(&self) -> Option<Vec<Self>> {
        let high = 1u32.checked_shl(self.marks_used + 1)?;
        let low = high >> 1;
        // For each tile, the marks of A, B and C, or `None` for the group that is left out.
        let marks_by_tile = [
            [Some(0), Some(0), None],
            [None, Some(low), Some(0)],
            [Some(low), None, Some(high)],
        ];
        let parts = marks_by_tile.map(|marks| self.part(2, |_, place| marks[place % 3]));
        Some(parts.into_iter().filter(Self::may_pair).collect())
    }

    /// The pairs of bodies that are copies of each other, counted without listing them.
    pub fn coincident_pairs(&self) -> usize {
        let key = |&(set, index): &(usize, usize)| {
            let set = self.source(set);
            let (body, filter) = (set.get(index), set.filter(index));
            let labels = (
                filter.groups,
                filter.mask,
                set.world(index),
                set.exclusion_ids(index),
            );
            let corners = [body.min, body.max].map(|corner| corner.map(f64::to_bits));
            (corners, body.radius.to_bits(), labels)
        };
        let of_set = |set| (0..self.count(set)).map(move |place| (set, self.index(set, place)));
        let mut bodies: Vec<_> = self.sets().flat_map(of_set).collect();
        bodies.par_sort_unstable_by_key(|body| (key(body), body.0));
        let pairs = bodies.chunk_by(|a, b| key(a) == key(b)).map(|copies| {
            let first = copies.partition_point(|body| body.0 == 0);
            let pairs = match self.search.against {
                Some(_) => first.saturating_mul(copies.len() - first),
                None => first.saturating_mul(first - 1) / 2,
            };
            let i = copies[0].1 as u32;
            let j = copies[copies.len() - 1].1 as u32;
            pairs * usize::from(pairs > 0 && self.search.is_pair(i, j))
        });
        pairs.fold(0, usize::saturating_add)
    }

    /// A smaller tile. For each set and place, `choose` gives the marks to add to that member, or
    /// `None` to leave it out. It may use `new_marks` bits that no member has yet.
    fn part(&self, new_marks: u32, choose: impl Fn(usize, usize) -> Option<u32>) -> Self {
        let mut members = [Vec::new(), Vec::new()];
        for set in self.sets() {
            members[set].extend((0..self.count(set)).filter_map(|place| {
                let Member { index, marks } = self.member(set, place);
                let marks = marks | choose(set, place)?;
                Some(Member { index, marks })
            }));
            members[set].shrink_to_fit();
        }
        Self {
            search: self.search,
            members: Some(members),
            marks_used: self.marks_used + new_marks,
        }
    }

    fn may_pair(&self) -> bool {
        self.sets().all(|set| self.count(set) > 0)
    }

    #[inline(always)]
    fn member(&self, set: usize, place: usize) -> Member {
        let index = place as u32;
        match &self.members {
            Some(members) => members[set][place],
            None => Member { index, marks: 0 },
        }
    }

    fn body(&self, set: usize, place: usize) -> Rounded {
        self.source(set).get(self.index(set, place))
    }
}
