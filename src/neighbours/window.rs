//! The quick test in f32, which picks a body's candidates from the cells around it.
//!
//! Bodies that follow each other in a row of cells have much the same neighbours. So the images near
//! such a *group* are gathered once, from nine short runs of slots into one *window*. Each body then
//! tests the whole window, in a loop whose length the processor can predict.

use std::ops::Range;

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*, u32x8};
use glam::Vec3;

use super::cells::{CellList, LANES};

/// A group covers one cell width. It is cut short at the first of these sizes, and goes on for a few
/// more widths if it is below the second.
const LARGEST_GROUP: usize = 32;
const SMALLEST_GROUP: usize = 8;

/// Which of a body's neighbours are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    All,
    /// Those with a higher key than its home: a half list.
    HigherKeys,
    /// Those in later slots. That takes half the work, but meets each pair once only if there are no
    /// ghosts.
    LaterSlots,
}

#[derive(Default)]
pub struct Window {
    /// The three coordinates as bits, the slot, and for [`Side::HigherKeys`] the key. They are padded to
    /// whole vectors with images that are out of reach.
    columns: [Vec<u32>; 5],
    len: usize,
}

/// How many of these homes, from the first, make a group.
pub fn group_size(cells: &CellList, homes: &[u32]) -> usize {
    let [near, far] = [1, 6].map(|widths| cells.slot_after(homes[0] as usize, widths));
    let belongs =
        |&(place, &slot): &(usize, &u32)| slot < near || place < SMALLEST_GROUP && slot < far;
    homes
        .iter()
        .enumerate()
        .take(LARGEST_GROUP)
        .take_while(belongs)
        .count()
}

impl Window {
    /// Gathers the images that may be within `reach` of the box around a group, in order of slot.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        cells: &CellList,
        group: &[u32],
        reach: f64,
        side: Side,
    ) {
        let members = group.iter().map(|&slot| cells.coordinates(slot as usize));
        let low = members.clone().fold(Vec3::MAX, Vec3::min);
        let high = members.fold(Vec3::MIN, Vec3::max);
        let [_, outer] = cells.limits(reach);
        let first_slot = if side == Side::LaterSlots {
            group[0] as usize + 1
        } else {
            0
        };
        self.len = 0;
        let [first, last] = [cells.cell_of(low - outer), cells.cell_of(high + outer)];
        for z in first.z..last.z + 1 {
            for y in first.y..last.y + 1 {
                let run = cells.run(first.x..last.x + 1, y, z);
                let run = run.start.max(first_slot)..run.end;
                self.make_room(run.len());
                self.gather_run(simd, cells, run, [low, high], outer, side);
            }
        }
        self.make_room(0);
        self.columns[0][self.len..][..LANES].fill(f32::INFINITY.to_bits());
        self.len = self.len.next_multiple_of(LANES);
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        let needed = self.len + more + LANES;
        if self.columns[0].len() < needed {
            self.columns
                .iter_mut()
                .for_each(|column| column.resize((2 * needed).max(512), 0));
        }
    }

    #[inline(always)]
    fn gather_run<S: Simd>(
        &mut self,
        simd: S,
        cells: &CellList,
        run: Range<usize>,
        [low, high]: [Vec3; 2],
        reach: f32,
        side: Side,
    ) {
        let lanes = u32x8::load_array_ref(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let [xs, ys, zs, all_slots, all_keys] = &mut self.columns;
        let size = xs.len();
        let mut columns = [
            &mut xs[..],
            &mut ys[..size],
            &mut zs[..size],
            &mut all_slots[..size],
            &mut all_keys[..size],
        ];
        let keys = &cells.keys[..];
        let [xs, ys, zs] = &cells.columns;
        let coordinates = [&xs[..keys.len()], &ys[..keys.len()], &zs[..keys.len()]];
        let mut len = self.len;
        let mut start = run.start;
        while start < run.end {
            let slots = lanes + start as u32;
            let mut values = [slots; 4];
            let mut squares = f32x8::splat(simd, 0.0);
            for axis in 0..3 {
                let along = f32x8::from_slice(simd, &coordinates[axis][start..start + LANES]);
                let gap = along - along.max(low[axis]).min(high[axis]);
                squares = gap.mul_add(gap, squares);
                values[axis] = along.bitcast();
            }
            let is_near = squares.simd_le(reach * reach)
                & slots.bitcast::<i32x8<S>>().simd_lt(run.end as i32);
            for (column, values) in columns.iter_mut().zip(values) {
                values
                    .compress(is_near)
                    .store_slice(&mut column[len..len + LANES]);
            }
            if side == Side::HigherKeys {
                let keys = u32x8::from_slice(simd, &keys[start..start + LANES]);
                keys.compress(is_near)
                    .store_slice(&mut columns[4][len..len + LANES]);
            }
            len += is_near.to_bitmask().count_ones() as usize;
            start += LANES;
        }
        self.len = len;
    }

    /// Puts the slots of the images that may be within `reach` of a member of the group at the start of
    /// `found`. Returns their number, and whether all are surely within reach.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &self,
        simd: S,
        cells: &CellList,
        slot: usize,
        reach: f64,
        side: Side,
        found: &mut Vec<u32>,
    ) -> (usize, bool) {
        if found.len() < self.len {
            found.resize(2 * self.len, 0);
        }
        let own = match side {
            Side::HigherKeys => (cells.coordinates(slot), cells.keys[slot], 4),
            _ => (cells.coordinates(slot), slot as u32, 3),
        };
        let (len, is_sure) = match side {
            Side::All => self.test::<S, true>(simd, own, cells.limits(reach), found),
            _ => self.test::<S, false>(simd, own, cells.limits(reach), found),
        };
        (len, is_sure && !cells.is_clamped)
    }

    /// A *tag* is the key or the slot, by which the side is chosen.
    #[inline(always)]
    fn test<S: Simd, const IS_FULL: bool>(
        &self,
        simd: S,
        (centre, own_tag, tag_column): (Vec3, u32, usize),
        [inner, outer]: [f32; 2],
        found: &mut [u32],
    ) -> (usize, bool) {
        let blocks = |column: usize| self.columns[column][..self.len].as_chunks::<LANES>().0;
        let positions = blocks(0).iter().zip(blocks(1)).zip(blocks(2));
        let mut len = 0;
        let mut close_calls = mask32x8::splat(simd, false);
        for (((x, y), z), (slots, tags)) in positions.zip(blocks(3).iter().zip(blocks(tag_column)))
        {
            let dx = u32x8::load_array_ref(simd, x).bitcast::<f32x8<S>>() - centre.x;
            let dy = u32x8::load_array_ref(simd, y).bitcast::<f32x8<S>>() - centre.y;
            let dz = u32x8::load_array_ref(simd, z).bitcast::<f32x8<S>>() - centre.z;
            let squares = dx.mul_add(dx, dy.mul_add(dy, dz * dz));
            // Tags are below 2³¹, and only a signed comparison is one instruction everywhere.
            let tags = u32x8::load_array_ref(simd, tags).bitcast::<i32x8<S>>();
            let is_wanted = if IS_FULL {
                !tags.simd_eq(own_tag as i32)
            } else {
                tags.simd_gt(own_tag as i32)
            };
            let hits = squares.simd_le(outer * outer) & is_wanted;
            close_calls |= hits & squares.simd_ge(inner * inner);
            u32x8::load_array_ref(simd, slots)
                .compress(hits)
                .store_slice(&mut found[len..len + LANES]);
            len += hits.to_bitmask().count_ones() as usize;
        }
        (len, !close_calls.any_true())
    }
}
