//! The trait that every acceleration structure implements, and helpers that they share.

use super::bounds::{Bounds, Entry};
use super::counters::Census;

/// Receives what a search finds. `miss` and `node` serve only for counting, and compile to nothing
/// when they are not overridden.
pub(super) trait Visitor {
    /// Whether the visitor wants to hear of misses.
    const COUNTS: bool = false;

    /// Reports a body whose bounds overlap the query's.
    fn candidate(&mut self, slot: u32);

    /// Reports a body whose bounds were tested, and do not overlap the query's.
    #[inline(always)]
    fn miss(&mut self, _slot: u32) {}

    /// Reports that a node or a cell was visited.
    #[inline(always)]
    fn node(&mut self) {}

    #[inline(always)]
    fn test(&mut self, entry: &Entry, bounds: &Bounds) {
        match entry.bounds.overlaps(bounds) {
            true => self.candidate(entry.slot),
            false => self.miss(entry.slot),
        }
    }
}

/// A searchable set of bounds.
///
/// `remove` and `update` must be given the entry exactly as it was stored. Slots must be small
/// numbers, because structures use them to index arrays.
pub(super) trait SpatialStructure {
    fn insert(&mut self, entry: Entry);

    fn remove(&mut self, entry: Entry);

    fn update(&mut self, entry: Entry, bounds: Bounds) {
        self.remove(entry);
        self.insert(Entry { bounds, ..entry });
    }

    /// Moves every body to `bounds[slot]`.
    fn update_all(&mut self, bounds: &[Bounds]) {
        for entry in self.entries() {
            self.update(entry, bounds[entry.slot as usize]);
        }
    }

    /// Reports each body that overlaps `bounds`, once.
    fn search(&self, bounds: &Bounds, visitor: &mut impl Visitor);

    /// Every entry, with neighbours together if the structure has such an order.
    fn entries(&self) -> Vec<Entry>;

    /// Whether the bodies have changed so much since the build that a rebuild would pay.
    fn is_stale(&self) -> bool {
        false
    }

    /// Visits each node or cell, with its depth.
    fn for_each_node(&self, _visit: &mut dyn FnMut(Bounds, u32)) {}

    fn census(&self) -> Census {
        let mut census = Census {
            bytes: self.bytes(),
            ..Census::default()
        };
        self.for_each_node(&mut |_, depth| {
            census.depth = census.depth.max(depth + 1);
            census.nodes += 1;
        });
        census
    }

    fn bytes(&self) -> usize;

    /// Panics if an invariant is broken.
    #[cfg(test)]
    fn check(&self) {}
}

/// Sets `list[slot]`, first growing the list with `vacant` if it is too short.
pub(super) fn set_at<T: Copy>(list: &mut Vec<T>, slot: u32, value: T, vacant: T) {
    if list.len() <= slot as usize {
        list.resize(slot as usize + 1, vacant);
    }
    list[slot as usize] = value;
}

/// Removes the first item that matches, without keeping the order of the rest.
pub(super) fn swap_remove_first<T>(list: &mut Vec<T>, matches: impl Fn(&T) -> bool) {
    if let Some(place) = list.iter().position(matches) {
        list.swap_remove(place);
    }
}

pub(super) fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
