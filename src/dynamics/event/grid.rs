//! A grid of the shells of one size class, which can be updated one shell at a time.

use std::ops::Range;

use glam::{DVec3, IVec3};

use super::neighbour_list::{MAX_PERIODS, Neighbour};
use super::space::Space;

/// The sphere that a body stays inside until its neighbours are listed again.
#[derive(Clone, Copy)]
pub(super) struct Shell {
    pub centre: DVec3,
    /// The shell's radius.
    pub reach: f64,
    pub slot: u32,
}

/// Cell coordinates are wrapped modulo a power of two to find their bucket. Memory then follows the
/// number of bodies, however large or open the space is.
pub(super) struct Grid {
    /// The largest radius among its shells.
    reach: f64,
    /// Cells per unit of each of [`Space`]'s coordinates.
    density: DVec3,
    /// The lowest and highest cell on each axis.
    limits: [(i64, i64); 3],
    /// The number of buckets along each axis.
    sizes: [usize; 3],
    buckets: Vec<Vec<Shell>>,
}

impl Grid {
    /// An empty grid for `count` shells up to `reach`, whose coordinates span `extent`.
    pub fn new(space: &Space, reach: f64, count: usize, extent: DVec3) -> Self {
        const FAR: i64 = 1 << 50;
        let mut density = (space.stretch * (2.0 * reach)).recip();
        let mut limits = [(-FAR, FAR); 3];
        let mut sizes = [1; 3];
        for axis in 0..3 {
            let mut cells = (extent[axis] * density[axis]).ceil();
            if space.periodic[axis] {
                cells = density[axis].floor().clamp(1.0, FAR as f64);
                density[axis] = cells;
                limits[axis] = (0, cells as i64 - 1);
            }
            sizes[axis] = (cells as usize).clamp(1, 1 << 20).next_power_of_two();
        }
        while sizes.iter().map(|&size| size as u64).product::<u64>() > 4 * count as u64 {
            let longest = (0..3).max_by_key(|&axis| sizes[axis]).unwrap_or(0);
            sizes[longest] /= 2;
        }
        Self {
            reach,
            density,
            limits,
            sizes,
            buckets: vec![Vec::new(); sizes.iter().product()],
        }
    }

    #[inline(always)]
    fn cell(&self, axis: usize, coordinate: f64) -> i64 {
        let scaled = coordinate * self.density[axis];
        // `floor` is a library call on baseline x86-64.
        let truncated = scaled as i64;
        let cell = truncated.saturating_sub(i64::from(truncated as f64 > scaled));
        cell.max(self.limits[axis].0).min(self.limits[axis].1)
    }

    #[inline(always)]
    fn index(&self, cell: [i64; 3]) -> usize {
        let [x, y, z] = [0, 1, 2].map(|axis| cell[axis] as usize & (self.sizes[axis] - 1));
        (z * self.sizes[1] + y) * self.sizes[0] + x
    }

    fn bucket(&mut self, space: &Space, centre: DVec3) -> &mut Vec<Shell> {
        let at = space.coordinates(centre);
        let index = self.index([0, 1, 2].map(|axis| self.cell(axis, at[axis])));
        &mut self.buckets[index]
    }

    pub fn insert(&mut self, space: &Space, shell: Shell) {
        self.bucket(space, shell.centre).push(shell);
    }

    pub fn remove(&mut self, space: &Space, centre: DVec3, slot: usize) {
        let bucket = self.bucket(space, centre);
        if let Some(index) = bucket.iter().position(|held| held.slot as usize == slot) {
            bucket.swap_remove(index);
        }
    }

    /// Appends every periodic image of a shell in the grid that overlaps `shell`, which must not
    /// itself be in the grid.
    pub fn gather(&self, space: &Space, shell: &Shell, found: &mut Vec<Neighbour>) {
        let at = space.coordinates(shell.centre);
        let span = space.stretch * (shell.reach + self.reach);
        let low = at - span;
        let high = at + span;
        let [along_x, along_y, along_z] = [0, 1, 2].map(|axis| match space.periodic[axis] {
            true => period(low[axis])..period(high[axis]) + 1,
            false => 0..1,
        });
        for z in along_z {
            for y in along_y.clone() {
                for x in along_x.clone() {
                    let periods = IVec3::new(x, y, z);
                    let low = low - periods.as_dvec3();
                    let high = high - periods.as_dvec3();
                    let cells = [0, 1, 2].map(|axis| self.cells(axis, low[axis], high[axis]));
                    let code = Neighbour::code_of(periods);
                    let centre = shell.centre - space.shifts[code];
                    self.scan(cells, centre, shell.reach, code, found);
                }
            }
        }
    }

    /// The cells between two coordinates, cut short so that no bucket is visited twice.
    #[inline(always)]
    fn cells(&self, axis: usize, low: f64, high: f64) -> Range<i64> {
        let first = self.cell(axis, low);
        first..(self.cell(axis, high) + 1).min(first + self.sizes[axis] as i64)
    }

    #[inline(always)]
    fn scan(
        &self,
        cells: [Range<i64>; 3],
        centre: DVec3,
        reach: f64,
        code: usize,
        found: &mut Vec<Neighbour>,
    ) {
        let [along_x, along_y, along_z] = cells;
        for z in along_z {
            for y in along_y.clone() {
                for x in along_x.clone() {
                    for other in &self.buckets[self.index([x, y, z])] {
                        let limit = reach + other.reach;
                        let meets = centre.distance_squared(other.centre) <= limit * limit;
                        // Pushing and then truncating avoids a branch that the processor could not
                        // predict.
                        found.push(Neighbour::new(other.slot as usize, code));
                        found.truncate(found.len() - usize::from(!meets));
                    }
                }
            }
        }
    }
}

/// The period that a coordinate near the box lies in.
#[inline(always)]
fn period(coordinate: f64) -> i32 {
    let shifted = (coordinate + f64::from(MAX_PERIODS)) as i32;
    shifted.clamp(0, 2 * MAX_PERIODS) - MAX_PERIODS
}
