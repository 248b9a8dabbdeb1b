//! Brute force: a list of bounds, all of which every search tests.

use super::bounds::{Bounds, Entry};
use super::spatial::{SpatialStructure, Visitor, bytes_of, set_at};

/// The bounds by slot. A vacant slot has [`Bounds::EMPTY`].
pub(super) struct Naive(Vec<Bounds>);

impl Naive {
    pub fn new(entries: Vec<Entry>) -> Self {
        let mut naive = Self(Vec::with_capacity(entries.len()));
        entries.into_iter().for_each(|entry| naive.insert(entry));
        naive
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Entry {
        let bounds = self.0[slot as usize];
        Entry { bounds, slot }
    }

    fn iter(&self) -> impl Iterator<Item = Entry> {
        let all = (0..self.0.len() as u32).map(|slot| self.get(slot));
        all.filter(|entry| entry.bounds.min[0] <= entry.bounds.max[0])
    }
}

impl SpatialStructure for Naive {
    fn insert(&mut self, entry: Entry) {
        set_at(&mut self.0, entry.slot, entry.bounds, Bounds::EMPTY);
    }

    fn remove(&mut self, entry: Entry) {
        self.0[entry.slot as usize] = Bounds::EMPTY;
    }

    fn search(&self, bounds: &Bounds, visitor: &mut impl Visitor) {
        self.iter().for_each(|entry| visitor.test(&entry, bounds));
    }

    fn entries(&self) -> Vec<Entry> {
        self.iter().collect()
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}
