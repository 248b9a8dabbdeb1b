//! Bodies in order of their centres along one axis.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::bounds::{Bounds, Entry, spread_of_centres};
use super::layout::{Layout, Probe, bytes_of};

/// An insertion sort that has moved each body this many places has lost to a full sort.
const MOST_SHIFTS: usize = 8;

pub(super) struct Sweep {
    entries: Vec<Entry>,
    axis: usize,
    /// No less than any body's half width along the axis.
    reach: f64,
    /// How many bodies chose the axis.
    first_count: usize,
}

impl Sweep {
    pub fn new(entries: Vec<Entry>) -> Self {
        let widths = spread_of_centres(&entries).map(|[low, _, high]| high - low);
        let mut sweep = Self {
            axis: glam::DVec3::from(widths).max_position(),
            reach: 0.0,
            first_count: entries.len(),
            entries,
        };
        sweep.sort();
        sweep.measure();
        sweep
    }

    fn sort(&mut self) {
        let axis = self.axis;
        self.entries.par_sort_unstable_by(|a, b| order(axis, a, b));
    }

    /// Returns false if it gave up.
    fn sort_by_insertion(&mut self) -> bool {
        let mut budget = MOST_SHIFTS * self.entries.len();
        for next in 1..self.entries.len() {
            let (entry, mut place) = (self.entries[next], next);
            while place > 0
                && budget > 0
                && order(self.axis, &entry, &self.entries[place - 1]).is_lt()
            {
                self.entries[place] = self.entries[place - 1];
                (place, budget) = (place - 1, budget - 1);
            }
            self.entries[place] = entry;
            if budget == 0 {
                return false;
            }
        }
        true
    }

    fn measure(&mut self) {
        let each = self.entries.iter();
        self.reach = each
            .map(|entry| entry.bounds.half_width(self.axis))
            .fold(0.0, f64::max);
    }

    /// Measures again, unless some body still needs half of the reach.
    fn trim_reach(&mut self) {
        let is_wide = |entry: &Entry| entry.bounds.half_width(self.axis) > 0.5 * self.reach;
        if !self.entries.iter().any(is_wide) {
            self.measure();
        }
    }

    fn rank(&self, entry: &Entry) -> usize {
        self.entries
            .partition_point(|other| order(self.axis, other, entry).is_lt())
    }

    /// Tests the entries from `start` on, for as long as they may reach back to `bounds`.
    #[inline(always)]
    pub fn scan(&self, start: usize, bounds: &Bounds, probe: &mut impl Probe) {
        let end = f64::from(bounds.max[self.axis]) + self.reach;
        let window = self.entries[start..]
            .iter()
            .take_while(|entry| entry.bounds.centre(self.axis) <= end);
        window.for_each(|entry| probe.test(entry, bounds));
    }
}

fn order(axis: usize, a: &Entry, b: &Entry) -> Ordering {
    (a.bounds.centre(axis).total_cmp(&b.bounds.centre(axis))).then(a.slot.cmp(&b.slot))
}

impl Layout for Sweep {
    fn insert(&mut self, entry: Entry) {
        self.entries.insert(self.rank(&entry), entry);
        self.reach = self.reach.max(entry.bounds.half_width(self.axis));
    }

    fn remove(&mut self, entry: Entry) {
        self.entries.remove(self.rank(&entry));
        if entry.bounds.half_width(self.axis) > 0.5 * self.reach {
            self.trim_reach();
        }
    }

    fn shift(&mut self, entry: Entry, bounds: Bounds) {
        let moved = Entry { bounds, ..entry };
        let (from, to) = (self.rank(&entry), self.rank(&moved));
        self.entries[from] = moved;
        match from < to {
            true => self.entries[from..to].rotate_left(1),
            false => self.entries[to..=from].rotate_right(1),
        }
        let [before, now] = [entry.bounds, bounds].map(|bounds| bounds.half_width(self.axis));
        self.reach = self.reach.max(now);
        if before > 0.5 * self.reach && now <= 0.5 * self.reach {
            self.trim_reach();
        }
    }

    fn shift_all(&mut self, bounds: &[Bounds]) {
        (self.entries.iter_mut()).for_each(|entry| entry.bounds = bounds[entry.slot as usize]);
        if !self.sort_by_insertion() {
            *self = Self::new(std::mem::take(&mut self.entries));
        }
        self.measure();
    }

    fn search(&self, bounds: &Bounds, probe: &mut impl Probe) {
        let first = f64::from(bounds.min[self.axis]) - self.reach;
        let start = self.entries.partition_point(|entry| {
            probe.node();
            entry.bounds.centre(self.axis) < first
        });
        self.scan(start, bounds, probe);
    }

    fn entries(&self) -> Vec<Entry> {
        self.entries.clone()
    }

    fn is_stale(&self) -> bool {
        self.entries.len() > 2 * self.first_count
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.entries)
    }

    #[cfg(test)]
    fn check(&self) {
        assert!(
            self.entries
                .is_sorted_by(|a, b| order(self.axis, a, b).is_lt())
        );
        assert!(
            self.entries
                .iter()
                .all(|entry| entry.bounds.half_width(self.axis) <= self.reach)
        );
    }
}
