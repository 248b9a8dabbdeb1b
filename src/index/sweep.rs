//! Sweep and prune: the bodies are kept sorted by their centres along one axis.

use std::cmp::Ordering;

use rayon::slice::ParallelSliceMut;

use super::bounds::{Bounds, Entry, centre_percentiles};
use super::spatial::{SpatialStructure, Visitor, bytes_of};

/// Insertion sort gives way to a full sort after this many shifts for each body, on average.
const MAX_SHIFTS_PER_BODY: usize = 8;

pub(super) struct Sweep {
    entries: Vec<Entry>,
    axis: usize,
    /// An upper bound on any body's half width along the axis.
    max_half_width: f64,
    /// The number of bodies from which the axis was chosen.
    count_at_build: usize,
}

impl Sweep {
    pub fn new(entries: Vec<Entry>) -> Self {
        let widths = centre_percentiles(&entries).map(|[low, _, high]| high - low);
        let mut sweep = Self {
            axis: glam::DVec3::from(widths).max_position(),
            max_half_width: 0.0,
            count_at_build: entries.len(),
            entries,
        };
        sweep.sort();
        sweep.measure_widths();
        sweep
    }

    fn sort(&mut self) {
        let axis = self.axis;
        self.entries.par_sort_unstable_by(|a, b| order(axis, a, b));
    }

    /// Restores the order after small moves. Returns false if it gave up because they were large.
    fn sort_by_insertion(&mut self) -> bool {
        let mut budget = MAX_SHIFTS_PER_BODY * self.entries.len();
        for next in 1..self.entries.len() {
            let entry = self.entries[next];
            let mut place = next;
            while place > 0
                && budget > 0
                && order(self.axis, &entry, &self.entries[place - 1]).is_lt()
            {
                self.entries[place] = self.entries[place - 1];
                place -= 1;
                budget -= 1;
            }
            self.entries[place] = entry;
            if budget == 0 {
                return false;
            }
        }
        true
    }

    fn measure_widths(&mut self) {
        let each = self.entries.iter();
        self.max_half_width = each
            .map(|entry| entry.bounds.half_width(self.axis))
            .fold(0.0, f64::max);
    }

    /// Recomputes `max_half_width`, unless some body is still over half as wide as it.
    fn tighten_max_half_width(&mut self) {
        let is_wide =
            |entry: &Entry| entry.bounds.half_width(self.axis) > 0.5 * self.max_half_width;
        if !self.entries.iter().any(is_wide) {
            self.measure_widths();
        }
    }

    /// Where the entry is, or would go, in the sorted list.
    fn rank(&self, entry: &Entry) -> usize {
        self.entries
            .partition_point(|other| order(self.axis, other, entry).is_lt())
    }

    /// Tests the entries from `start` on, until their centres are too far along to overlap
    /// `bounds`.
    #[inline(always)]
    pub fn scan(&self, start: usize, bounds: &Bounds, visitor: &mut impl Visitor) {
        let end = f64::from(bounds.max[self.axis]) + self.max_half_width;
        let window = self.entries[start..]
            .iter()
            .take_while(|entry| entry.bounds.centre(self.axis) <= end);
        window.for_each(|entry| visitor.test(entry, bounds));
    }
}

fn order(axis: usize, a: &Entry, b: &Entry) -> Ordering {
    (a.bounds.centre(axis).total_cmp(&b.bounds.centre(axis))).then(a.slot.cmp(&b.slot))
}

impl SpatialStructure for Sweep {
    fn insert(&mut self, entry: Entry) {
        self.entries.insert(self.rank(&entry), entry);
        self.max_half_width = self.max_half_width.max(entry.bounds.half_width(self.axis));
    }

    fn remove(&mut self, entry: Entry) {
        self.entries.remove(self.rank(&entry));
        if entry.bounds.half_width(self.axis) > 0.5 * self.max_half_width {
            self.tighten_max_half_width();
        }
    }

    fn update(&mut self, entry: Entry, bounds: Bounds) {
        let moved = Entry { bounds, ..entry };
        let from = self.rank(&entry);
        let to = self.rank(&moved);
        self.entries[from] = moved;
        match from < to {
            true => self.entries[from..to].rotate_left(1),
            false => self.entries[to..=from].rotate_right(1),
        }
        let [before, now] = [entry.bounds, bounds].map(|bounds| bounds.half_width(self.axis));
        self.max_half_width = self.max_half_width.max(now);
        if before > 0.5 * self.max_half_width && now <= 0.5 * self.max_half_width {
            self.tighten_max_half_width();
        }
    }

    fn update_all(&mut self, bounds: &[Bounds]) {
        (self.entries.iter_mut()).for_each(|entry| entry.bounds = bounds[entry.slot as usize]);
        if !self.sort_by_insertion() {
            *self = Self::new(std::mem::take(&mut self.entries));
        }
        self.measure_widths();
    }

    fn search(&self, bounds: &Bounds, visitor: &mut impl Visitor) {
        let first = f64::from(bounds.min[self.axis]) - self.max_half_width;
        let start = self.entries.partition_point(|entry| {
            visitor.node();
            entry.bounds.centre(self.axis) < first
        });
        self.scan(start, bounds, visitor);
    }

    fn entries(&self) -> Vec<Entry> {
        self.entries.clone()
    }

    fn is_stale(&self) -> bool {
        self.entries.len() > 2 * self.count_at_build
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
                .all(|entry| entry.bounds.half_width(self.axis) <= self.max_half_width)
        );
    }
}
