//! A spatial hash grid, which stores only its occupied cells. A body is listed in each cell that it
//! overlaps.
//!
//! A body that would overlap too many cells goes to a coarser level, whose cells are four times as
//! wide.

use std::array::from_fn;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash, Hasher};

use super::bounds::{Bounds, Entry, centre_percentiles, percentiles};
use super::naive::Naive;
use super::spatial::{SpatialStructure, Visitor, bytes_of, swap_remove_first};

/// The most cells that a body is listed in.
const MAX_CELLS_PER_BODY: f64 = 64.0;

/// The default width of a cell, in median body widths.
const CELL_WIDTH_IN_BODIES: f64 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Cell([i32; 3]);

type Cells = HashMap<Cell, Vec<u32>, BuildHasherDefault<CellHasher>>;

/// A range of cells on one level, with both ends included.
#[derive(Clone, Copy, PartialEq)]
struct Block {
    level: usize,
    low: [i32; 3],
    high: [i32; 3],
}

pub(super) struct Grid {
    /// The bounds of each body, by slot.
    bodies: Naive,
    levels: Vec<Cells>,
    /// The reciprocal of the cell size on the finest level.
    inverse_cell_size: [f64; 3],
    count: usize,
    /// The number of bodies from which the cell size was chosen, or `None` if the user gave it.
    count_at_build: Option<usize>,
}

impl Grid {
    pub fn new(dim: usize, cell_size: Option<[f64; 3]>, entries: Vec<Entry>) -> Self {
        let sizes = cell_size.unwrap_or_else(|| default_cell_size(dim, &entries));
        let mut grid = Self {
            bodies: Naive::new(Vec::new()),
            levels: Vec::new(),
            inverse_cell_size: from_fn(|axis| {
                if axis < dim {
                    sizes[axis].recip().clamp(1e-200, 1e200)
                } else {
                    1.0
                }
            }),
            count: 0,
            count_at_build: cell_size.is_none().then_some(entries.len()),
        };
        entries.into_iter().for_each(|entry| grid.insert(entry));
        grid
    }

    /// The cells of the finest level that `bounds` overlaps. The cast saturates, so very distant
    /// cells merge but stay in order.
    #[inline(always)]
    fn finest(&self, bounds: &Bounds) -> Block {
        let cell = |corner: &[f32; 3]| {
            from_fn(|axis| (f64::from(corner[axis]) * self.inverse_cell_size[axis]).floor() as i32)
        };
        Block {
            level: 0,
            low: cell(&bounds.min),
            high: cell(&bounds.max),
        }
    }

    /// The cells that a body is listed in, on the finest level where there are few enough.
    fn cells_of(&self, bounds: &Bounds) -> Block {
        let mut block = self.finest(bounds);
        while block.count() > MAX_CELLS_PER_BODY {
            block = block.coarser();
        }
        block
    }

    /// Lists a body in the cells of `block` that are not in `except`.
    fn add_to_cells(&mut self, slot: u32, block: Block, except: Option<Block>) {
        self.levels
            .resize_with(self.levels.len().max(block.level + 1), Cells::default);
        block.for_each(except, |cell| {
            self.levels[block.level].entry(cell).or_default().push(slot)
        });
    }

    /// Removes a body from the cells of `block` that are not in `except`.
    fn remove_from_cells(&mut self, slot: u32, block: Block, except: Option<Block>) {
        let cells = &mut self.levels[block.level];
        block.for_each(except, |cell| {
            if let Some(slots) = cells.get_mut(&cell) {
                swap_remove_first(slots, |&other| other == slot);
                if slots.is_empty() {
                    cells.remove(&cell);
                }
            }
        });
        // A wide search walks the whole table, so it should not stay as large as it once was.
        if cells.capacity() > 8 * cells.len() + 64 {
            cells.shrink_to(2 * cells.len());
        }
    }
}

/// The default cell size: about two bodies wide, or the mean spacing if the bodies are tiny.
fn default_cell_size(dim: usize, entries: &[Entry]) -> [f64; 3] {
    let widths = centre_percentiles(entries).map(|[low, _, high]| high - low);
    let widest = widths.into_iter().fold(0.0, f64::max);
    let spacing = widest / (entries.len().max(1) as f64).powf(1.0 / dim as f64);
    from_fn(|axis| {
        let [_, half_width, _] = percentiles(entries.len(), |index| {
            entries[index].bounds.half_width(axis)
        });
        let size = 2.0 * CELL_WIDTH_IN_BODIES * half_width;
        // The mean spacing is far too coarse for a clustered scene, so it is used only for bodies
        // that are nearly points.
        if size > 1e-3 * spacing {
            size
        } else if spacing > 0.0 {
            spacing
        } else {
            1.0
        }
    })
}

impl Block {
    fn count(&self) -> f64 {
        (0..3)
            .map(|axis| f64::from(self.high[axis]) - f64::from(self.low[axis]) + 1.0)
            .product()
    }

    fn coarser(self) -> Self {
        let [low, high] = [self.low, self.high].map(|corner| corner.map(|at| at >> 2));
        Self {
            level: self.level + 1,
            low,
            high,
        }
    }

    #[inline(always)]
    fn contains(&self, Cell(cell): Cell) -> bool {
        (0..3).all(|axis| (self.low[axis]..=self.high[axis]).contains(&cell[axis]))
    }

    #[inline(always)]
    fn for_each(&self, except: Option<Self>, mut visit: impl FnMut(Cell)) {
        let except = except.filter(|other| other.level == self.level);
        for z in self.low[2]..=self.high[2] {
            for y in self.low[1]..=self.high[1] {
                let row = (self.low[0]..=self.high[0]).map(|x| Cell([x, y, z]));
                row.filter(|&cell| !except.is_some_and(|other| other.contains(cell)))
                    .for_each(&mut visit);
            }
        }
    }
}

impl SpatialStructure for Grid {
    fn insert(&mut self, entry: Entry) {
        self.bodies.insert(entry);
        self.add_to_cells(entry.slot, self.cells_of(&entry.bounds), None);
        self.count += 1;
    }

    fn remove(&mut self, entry: Entry) {
        self.bodies.remove(entry);
        self.remove_from_cells(entry.slot, self.cells_of(&entry.bounds), None);
        self.count -= 1;
    }

    fn update(&mut self, entry: Entry, bounds: Bounds) {
        self.bodies.insert(Entry { bounds, ..entry });
        let from = self.cells_of(&entry.bounds);
        let to = self.cells_of(&bounds);
        if from != to {
            self.remove_from_cells(entry.slot, from, Some(to));
            self.add_to_cells(entry.slot, to, Some(from));
        }
    }

    fn search(&self, bounds: &Bounds, visitor: &mut impl Visitor) {
        let mut block = self.finest(bounds);
        for cells in &self.levels {
            let mut look_in = |Cell(cell): Cell, slots: &Vec<u32>| {
                visitor.node();
                for entry in slots.iter().map(|&slot| self.bodies.get(slot)) {
                    // A body and the query may share several cells. Only the lowest of those
                    // reports the body, so that it is reported once.
                    let is_lowest = |axis: usize| {
                        let own = || {
                            (f64::from(entry.bounds.min[axis]) * self.inverse_cell_size[axis])
                                .floor() as i32
                        };
                        cell[axis] == block.low[axis]
                            || cell[axis] == own() >> (2 * block.level).min(31)
                    };
                    match entry.bounds.overlaps(bounds) {
                        true if (0..3).all(is_lowest) => visitor.candidate(entry.slot),
                        true => {}
                        false => visitor.miss(entry.slot),
                    }
                }
            };
            if block.count() > cells.len() as f64 {
                let within = cells.iter().filter(|(cell, _)| block.contains(**cell));
                within.for_each(|(cell, slots)| look_in(*cell, slots));
            } else {
                block.for_each(None, |cell| {
                    cells
                        .get(&cell)
                        .into_iter()
                        .for_each(|slots| look_in(cell, slots))
                });
            }
            block = block.coarser();
        }
    }

    fn entries(&self) -> Vec<Entry> {
        self.bodies.entries()
    }

    fn is_stale(&self) -> bool {
        self.count_at_build
            .is_some_and(|first| self.count > 2 * first)
    }

    fn for_each_node(&self, visit: &mut dyn FnMut(Bounds, u32)) {
        for (cells, level) in self.levels.iter().zip(0..) {
            for Cell(cell) in cells.keys() {
                let [min, max] = [0.0, 1.0].map(|side| {
                    from_fn(|axis| {
                        ((f64::from(cell[axis]) + side) * 4_f64.powi(level)
                            / self.inverse_cell_size[axis]) as f32
                    })
                });
                visit(Bounds { min, max }, level as u32);
            }
        }
    }

    fn bytes(&self) -> usize {
        let of_level = |cells: &Cells| {
            cells.capacity() * (size_of::<(Cell, Vec<u32>)>() + 1)
                + cells.values().map(bytes_of).sum::<usize>()
        };
        self.bodies.bytes() + self.levels.iter().map(of_level).sum::<usize>()
    }

    #[cfg(test)]
    fn check(&self) {
        let mut listings = 0;
        for entry in self.entries() {
            let block = self.cells_of(&entry.bounds);
            block.for_each(None, |cell| {
                assert!(self.levels[block.level][&cell].contains(&entry.slot))
            });
            listings += block.count() as usize;
        }
        let lists = || self.levels.iter().flat_map(Cells::values);
        assert_eq!(lists().map(Vec::len).sum::<usize>(), listings);
        assert!(lists().all(|slots| !slots.is_empty()));
    }
}

impl Hash for Cell {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0
            .iter()
            .for_each(|&at| hasher.write_u32(at.cast_unsigned()));
    }
}

/// A fast hash with no random seed, so that answers come in the same order in every run.
#[derive(Default)]
struct CellHasher(u64);

impl Hasher for CellHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.0 = (self.0.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 32
    }
}
