//! A node of the tree: up to eight boxes, a lane each, laid out so that SIMD tests four at once.

use std::array::from_fn;

use glam::Vec4;

use crate::index::bounds::{Bounds, Entry};

pub const WIDTH: usize = 8;
pub const NONE: u32 = u32::MAX;

/// One end of each box, indexed by axis, half and lane within the half. Unused lanes hold empty
/// boxes.
type Ends = [[[f32; 4]; 2]; 3];

#[derive(Clone)]
#[repr(C, align(64))]
pub struct Node {
    min: Ends,
    max: Ends,
    /// The slots of bodies in a leaf, which has height zero, and the indices of nodes in a branch.
    pub children: [u32; WIDTH],
    pub parent: u32,
    pub count: u8,
    pub height: u8,
}

impl Node {
    pub const EMPTY: Self = Self {
        min: [[[f32::INFINITY; 4]; 2]; 3],
        max: [[[f32::NEG_INFINITY; 4]; 2]; 3],
        children: [NONE; WIDTH],
        parent: NONE,
        count: 0,
        height: 0,
    };

    #[inline]
    pub fn new(height: u8, entries: &[Entry]) -> Self {
        let mut node = Self {
            height,
            ..Self::EMPTY
        };
        entries.iter().for_each(|&entry| node.push(entry));
        node
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Entry {
        let [min, max] =
            [&self.min, &self.max].map(|ends| from_fn(|axis| ends[axis].as_flattened()[lane]));
        Entry {
            bounds: Bounds { min, max },
            slot: self.children[lane],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..3 {
            self.min[axis].as_flattened_mut()[lane] = bounds.min[axis];
            self.max[axis].as_flattened_mut()[lane] = bounds.max[axis];
        }
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry) {
        self.set(self.count.into(), entry.bounds);
        self.children[usize::from(self.count)] = entry.slot;
        self.count += 1;
    }

    pub fn swap_remove(&mut self, lane: usize) {
        self.count -= 1;
        let end = usize::from(self.count);
        let last = self.get(self.count.into());
        self.set(lane, last.bounds);
        self.set(end, Bounds::EMPTY);
        self.children[lane] = last.slot;
        self.children[end] = NONE;
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        (0..self.count.into()).map(|lane| self.get(lane))
    }

    pub fn lane_of(&self, child: u32) -> usize {
        self.children
            .iter()
            .position(|&other| other == child)
            .unwrap_or(0)
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds {
            min: self
                .min
                .map(|[a, b]| Vec4::from(a).min(b.into()).min_element()),
            max: self
                .max
                .map(|[a, b]| Vec4::from(a).max(b.into()).max_element()),
        }
    }

    /// The lower and upper ends along an axis, of one half of the lanes.
    #[inline(always)]
    pub fn ends(&self, axis: usize, half: usize) -> [Vec4; 2] {
        [self.min[axis][half].into(), self.max[axis][half].into()]
    }

    /// The lane whose surface area would grow least to hold `bounds`, and on a tie the smallest.
    #[inline]
    pub fn cheapest_lane(&self, bounds: &Bounds) -> usize {
        // As in `Bounds::surface`.
        let is_flat = bounds.min[2] == bounds.max[2];
        let surface = |[x, y, z]: [Vec4; 3]| if is_flat { x + y } else { x * y + (x + y) * z };
        let mut least = u64::MAX;
        let mut best = 0;
        for half in 0..usize::from(self.count).div_ceil(4).min(2) {
            let ends = [0, 1, 2].map(|axis| self.ends(axis, half));
            let own = surface(ends.map(|[min, max]| max - min));
            let grown = surface(from_fn(|axis| {
                let [min, max] = ends[axis];
                max.max(Vec4::splat(bounds.max[axis])) - min.min(Vec4::splat(bounds.min[axis]))
            }));
            let [growths, owns] = [grown - own, own].map(|lanes| lanes.to_array());
            for (lane, (growth, own)) in (4 * half..).zip(growths.into_iter().zip(owns)) {
                // A non-negative float sorts as its bits do. An unused lane gives an infinity or a NaN,
                // whose bits sort after them all.
                let cost = u64::from(growth.to_bits()) << 32 | u64::from(own.to_bits());
                (least, best) =
                    std::hint::select_unpredictable(cost < least, (cost, lane), (least, best));
            }
        }
        best
    }

    /// A mask with a bit set for each lane whose box overlaps `bounds`.
    #[inline(always)]
    pub fn overlapping(&self, bounds: &Bounds) -> u32 {
        let of_half = |half: usize| {
            let along = |axis: usize| {
                let [min, max] = self.ends(axis, half);
                min.cmple(Vec4::splat(bounds.max[axis])) & max.cmpge(Vec4::splat(bounds.min[axis]))
            };
            (along(0) & along(1) & along(2)).bitmask()
        };
        of_half(0) | of_half(1) << 4
    }
}

/// The positions of the bits that are set in `mask`.
#[inline(always)]
pub fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % WIDTH)?;
        mask &= mask - 1;
        Some(lane)
    })
}
