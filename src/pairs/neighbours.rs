//! The pairs as a list per body, and the vectors between paired bodies.

use super::clusters::Clusters;
use super::list::{Pair, PairList};
use crate::parallel;
use crate::{Bodies, Error, Result, check_memory};

/// Each body's partners, laid out as a compressed sparse row matrix. They are in increasing order,
/// unless a [`NeighbourFinder`](crate::NeighbourFinder) was told not to sort them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NeighbourLists {
    pub(crate) offsets: Vec<usize>,
    pub(crate) indices: Vec<u32>,
    pub(crate) shifts: Vec<[i32; 3]>,
}

impl Default for NeighbourLists {
    fn default() -> Self {
        Self {
            offsets: vec![0],
            indices: Vec::new(),
            shifts: Vec::new(),
        }
    }
}

impl NeighbourLists {
    /// Where each body's list starts in [`indices`](Self::indices), and then where the last ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// All the lists, one after another.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// For each of the [`indices`](Self::indices), which image of that body is meant: see
    /// [`Neighbour::shift`](crate::Neighbour::shift). It is empty unless a `NeighbourFinder` made the
    /// lists, in a cell with a periodic axis.
    pub fn shifts(&self) -> &[[i32; 3]] {
        &self.shifts
    }

    /// One body's partners, or `None` if there is no such body.
    pub fn get(&self, body: usize) -> Option<&[u32]> {
        let ends = self.offsets.get(body..)?.first_chunk::<2>()?;
        Some(&self.indices[ends[0]..ends[1]])
    }

    /// Groups the bodies that a chain of neighbours joins. `None` if a partner has no list of its
    /// own, as after a search between two sets: use [`PairList::clusters`] for those.
    pub fn clusters(&self) -> Option<Clusters> {
        let bodies = self.offsets.len() - 1;
        let rows = self.offsets.windows(2).zip(0..);
        let pairs =
            rows.flat_map(|(ends, i)| self.indices[ends[0]..ends[1]].iter().map(move |&j| [i, j]));
        (self.indices.iter().all(|&j| (j as usize) < bodies)).then(|| Clusters::new(bodies, pairs))
    }
}

impl PairList {
    /// A list for each body of the first set. Within one set, a pair is in both its bodies' lists.
    pub fn neighbour_lists(&self) -> NeighbourLists {
        let entries = || {
            let mirrored = self.iter().filter(|_| self.origin.second.is_none());
            self.iter()
                .copied()
                .chain(mirrored.map(|pair| Pair::new(pair.j, pair.i)))
        };
        let mut offsets = vec![0; self.origin.first + 1];
        entries().for_each(|entry| offsets[entry.i as usize] += 1);
        let mut total = 0;
        for offset in &mut offsets {
            total += *offset;
            *offset = total;
        }
        // Filled from the back, which leaves each offset at the start of its list.
        let mut indices = vec![0; total];
        entries().for_each(|entry| {
            offsets[entry.i as usize] -= 1;
            indices[offsets[entry.i as usize]] = entry.j;
        });
        for ends in offsets.windows(2) {
            indices[ends[0]..ends[1]].sort_unstable();
        }
        NeighbourLists {
            offsets,
            indices,
            shifts: Vec::new(),
        }
    }

    /// For each pair, in the list's present order, the vector from the centre of `i` to the nearest
    /// image of the centre of `j`. After a search within one set, pass that set twice.
    ///
    /// # Errors
    /// If the sets are not of the sizes that were searched, or the vectors do not fit in memory.
    pub fn separations<'a, 'b>(
        &self,
        first: impl Into<Bodies<'a>>,
        second: impl Into<Bodies<'b>>,
    ) -> Result<Vec<[f64; 3]>> {
        self.separations_of(first.into(), second.into())
    }

    fn separations_of(&self, first: Bodies, second: Bodies) -> Result<Vec<[f64; 3]>> {
        let given = [first.len(), second.len()];
        let searched = [
            self.origin.first,
            self.origin.second.unwrap_or(self.origin.first),
        ];
        if given != searched {
            let reason = format!("the sets hold {given:?}, and those searched held {searched:?}");
            return Err(Error::setting("bodies", reason));
        }
        check_memory(self.len(), "pairs", size_of::<[f64; 3]>())?;
        let centre = |set: &Bodies, index: u32| {
            let body = set.get(index as usize);
            [0, 1, 2].map(|axis| body.centre(axis))
        };
        let domain = &self.origin.domain;
        let between =
            |pair: &Pair| domain.separation(centre(&first, pair.i), centre(&second, pair.j));
        Ok(parallel::collect(self.len(), 4096, |index| {
            between(&self[index])
        }))
    }
}
