//! A cell list in f32.
//!
//! The pair finder's grid meets each pair from only one side, and so cannot hand over a whole
//! neighbourhood. Here a cell is one reach wide in y and z, and a slice of that in x, so a body's
//! candidates lie in nine runs of slots.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{DVec3, IVec3, Vec3};

use crate::parallel;

pub const LANES: usize = 8;
const SLICES_IN_X: usize = 4;
/// A sparser scene gets wider cells, so that the table's size follows the number of images.
const MOST_CELLS_PER_IMAGE: f64 = 16.0;

#[derive(Default)]
pub struct CellList {
    /// The key in each slot. [`LANES`] of padding follow.
    pub keys: Vec<u32>,
    /// The coordinates in each slot, in cell widths from the lowest corner. They are padded too.
    pub columns: [Vec<f32>; 3],
    /// The first slot of each cell, and then the number of slots.
    starts: Vec<u32>,
    /// The number of cells along each axis.
    counts: IVec3,
    pub width: f64,
    inverse_width: f64,
    /// Bounds the error in a distance, in cell widths.
    rounding: f64,
    /// Whether outliers were moved to the faces of the grid. That can only shorten distances.
    pub is_clamped: bool,
    /// The mean number of images in a cube of one width around an image.
    pub load: f64,
}

/// What sorting needs, and the finished list does not.
#[derive(Default)]
pub struct SortScratch {
    /// For each key, its coordinates, and its cell. Sorting replaces the cell with the slot.
    placed: Vec<(Vec3, u32)>,
    /// A bit for each slot.
    marks: Vec<u64>,
}

impl SortScratch {
    /// Appends the slots that these keys were just given, in increasing order.
    pub fn slots_of(&mut self, keys: &[u32], slots: &mut Vec<u32>) {
        self.marks.clear();
        self.marks.resize(self.placed.len().div_ceil(64), 0);
        for slot in keys.iter().map(|&key| self.placed[key as usize].1) {
            self.marks[slot as usize / 64] |= 1 << (slot % 64);
        }
        slots.reserve(keys.len());
        for (mut word, first) in self.marks.iter().copied().zip((0..).step_by(64)) {
            while word != 0 {
                slots.push(first + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }
}

impl CellList {
    /// Sorts at least one image. The distance between two that are within `reach` is wrong by at most
    /// `slack` in these positions.
    pub fn build(
        &mut self,
        (level, per_task): (Level, usize),
        positions: &[[f64; 3]],
        reach: f64,
        slack: f64,
        scratch: &mut SortScratch,
    ) {
        let [low, high] = self.choose_cells(positions, reach + slack);
        let scale = self.width.recip();
        let extent = (high - low) * scale;
        self.inverse_width = scale;
        self.rounding =
            slack * scale + 4.0 * f64::from(f32::EPSILON) * (extent.max_element() + 2.0);
        self.counts = in_slices(extent.as_vec3()).as_ivec3() + 1;
        scratch.placed.resize(positions.len(), Default::default());
        let chunks = scratch
            .placed
            .chunks_mut(per_task)
            .zip(positions.chunks(per_task));
        parallel::for_each(chunks, |(placed, positions)| {
            dispatch!(level, _ => self.place(positions, [low, high], placed));
        });
        self.sort(&mut scratch.placed);

        self.columns
            .iter_mut()
            .for_each(|column| column.resize(self.keys.len(), 0.0));
        let [x, y, z] = self
            .columns
            .each_mut()
            .map(|column| column.chunks_mut(per_task));
        let chunks = self.keys[..positions.len()]
            .chunks(per_task)
            .zip(x.zip(y).zip(z));
        parallel::for_each(chunks, |(keys, ((x, y), z))| {
            for (&key, ((x, y), z)) in keys.iter().zip(x.iter_mut().zip(y).zip(z)) {
                [*x, *y, *z] = scratch.placed[key as usize].0.into();
            }
        });
    }

    #[inline(always)]
    fn place(&self, positions: &[[f64; 3]], [low, high]: [DVec3; 2], placed: &mut [(Vec3, u32)]) {
        for (&position, placed) in positions.iter().zip(placed) {
            let clamped = DVec3::from(position).max(low).min(high);
            let coordinates = ((clamped - low) * self.inverse_width).as_vec3();
            *placed = (coordinates, self.index_of(self.cell_of(coordinates)) as u32);
        }
    }

    /// A counting sort. Each cell's cursor is one place on in `starts`, and ends at the next one's start.
    fn sort(&mut self, placed: &mut [(Vec3, u32)]) {
        self.starts.clear();
        self.starts
            .resize(self.counts.element_product() as usize + 1, 0);
        let cursors = &mut self.starts[1..];
        placed
            .iter()
            .for_each(|&(_, cell)| cursors[cell as usize] += 1);
        let mut total = 0;
        let mut squares = 0;
        for cursor in cursors.iter_mut() {
            squares += u64::from(*cursor).pow(2);
            total += std::mem::replace(cursor, total);
        }
        self.load = SLICES_IN_X as f64 * squares as f64 / placed.len() as f64;
        self.keys.resize(placed.len() + LANES, 0);
        let keys = &mut self.keys[..];
        for ((_, place), key) in placed.iter_mut().zip(0..) {
            let cursor = &mut cursors[*place as usize];
            *place = *cursor;
            *cursor += 1;
            keys[*place as usize] = key;
        }
    }

    /// Sets the cells' width, and returns the corners of the grid.
    fn choose_cells(&mut self, positions: &[[f64; 3]], reach: f64) -> [DVec3; 2] {
        let widen = |[low, high]: [DVec3; 2], &position: &[f64; 3]| {
            [low.min(position.into()), high.max(position.into())]
        };
        let whole = positions.iter().fold([DVec3::MAX, DVec3::MIN], widen);
        let most_cells = (MOST_CELLS_PER_IMAGE * positions.len() as f64 + 64.0).min(1e9);
        let fits = |[low, high]: [DVec3; 2], width: f64| {
            SLICES_IN_X as f64 * ((high - low) / width + 1.0).element_product() <= most_cells
        };
        // With a little to spare, rounding seldom makes a body look at a fourth row.
        self.width = 1.001 * reach;
        let corners = if fits(whole, self.width) {
            whole
        } else {
            without_outliers(positions, whole)
        };
        self.is_clamped = corners != whole;
        self.width = self
            .width
            .max((corners[1] - corners[0]).max_element() / most_cells);
        while !fits(corners, self.width) {
            self.width *= 1.2;
        }
        corners
    }

    /// The nearest cell of the grid.
    #[inline(always)]
    pub fn cell_of(&self, coordinates: Vec3) -> IVec3 {
        in_slices(coordinates)
            .as_ivec3()
            .max(IVec3::ZERO)
            .min(self.counts - 1)
    }

    #[inline(always)]
    fn index_of(&self, cell: IVec3) -> usize {
        ((cell.z * self.counts.y + cell.y) * self.counts.x + cell.x) as usize
    }

    #[inline(always)]
    pub fn coordinates(&self, slot: usize) -> Vec3 {
        Vec3::new(
            self.columns[0][slot],
            self.columns[1][slot],
            self.columns[2][slot],
        )
    }

    /// Two distances in cell widths. Images that seem nearer than the first are within `reach`, and those
    /// that seem further than the second are not.
    #[inline(always)]
    pub fn limits(&self, reach: f64) -> [f32; 2] {
        let reach = reach * self.inverse_width;
        [
            (reach - self.rounding).max(0.0) as f32,
            (reach + self.rounding) as f32,
        ]
    }

    /// The first slot that is this many widths further along the row of cells than `slot`, or past it.
    pub fn slot_after(&self, slot: usize, widths: usize) -> u32 {
        let mut cell = self.cell_of(self.coordinates(slot));
        cell.x = self.counts.x.min(cell.x + (SLICES_IN_X * widths) as i32);
        self.starts[self.index_of(cell)]
    }

    /// The slots of some cells of one row.
    #[inline(always)]
    pub fn run(&self, xs: Range<i32>, y: i32, z: i32) -> Range<usize> {
        let slot = |x| self.starts[self.index_of(IVec3::new(x, y, z))] as usize;
        slot(xs.start)..slot(xs.end)
    }
}

#[inline(always)]
fn in_slices(coordinates: Vec3) -> Vec3 {
    coordinates.with_x(coordinates.x * SLICES_IN_X as f32)
}

/// The part of `whole` around most of the images, so that a few far ones do not widen every cell.
fn without_outliers(positions: &[[f64; 3]], whole: [DVec3; 2]) -> [DVec3; 2] {
    let sample = positions.iter().step_by(positions.len().div_ceil(256));
    let ends = [0, 1, 2].map(|axis| {
        let mut values: Vec<f64> = sample.clone().map(|position| position[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        let outliers = values.len() / 32;
        [values[outliers], values[values.len() - 1 - outliers]]
    });
    let [low, high] = [0, 1].map(|end| DVec3::from(ends.map(|both| both[end])));
    let spare = 0.5 * (high - low);
    [whole[0].max(low - spare), whole[1].min(high + spare)]
}
