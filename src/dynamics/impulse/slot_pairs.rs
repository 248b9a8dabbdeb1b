//! Lists of pairs that are filled and sifted a vector at a time, with no branch to mispredict.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use crate::Pair;
use crate::pairs::Rows;

pub(super) const LANES: usize = 16;

/// Pairs of slots, as two columns.
#[derive(Clone, Default)]
pub(super) struct SlotPairs {
    /// Unless `len` is zero, both columns extend at least one vector past it, so that a whole
    /// vector can always be loaded. The extra slots are stale.
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    len: usize,
}

/// Up to [`LANES`] pairs. The lanes that are not in use may hold any slots.
#[derive(Clone, Copy)]
pub(super) struct PairLanes<S: Simd> {
    pub firsts: u32x16<S>,
    pub seconds: u32x16<S>,
    pub in_use: mask32x16<S>,
}

impl<S: Simd> PairLanes<S> {
    /// A slot with its neighbours, from the entries `entries` of its row.
    #[inline(always)]
    pub fn of_row(simd: S, rows: &Rows, slot: u32, entries: Range<usize>) -> Self {
        Self {
            firsts: u32x16::splat(simd, slot),
            seconds: load(simd, &rows.slots[entries.start..]),
            in_use: first_lanes(simd, entries.len()),
        }
    }

    /// The lanes whose second slot is among these.
    #[inline(always)]
    pub fn has_second_in(&self, slots: &Range<u32>) -> mask32x16<S> {
        (self.seconds - slots.start).simd_lt(slots.end - slots.start)
    }
}

impl SlotPairs {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        let room = self.len + more + LANES;
        if self.firsts.len() < room {
            self.firsts.resize(room, 0);
            self.seconds.resize(room, 0);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, pair: Pair) {
        self.reserve(1);
        self.firsts[self.len] = pair.i;
        self.seconds[self.len] = pair.j;
        self.len += 1;
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Pair> + Clone {
        let columns = self.firsts[..self.len].iter().zip(&self.seconds);
        columns.map(|(&first, &second)| Pair::new(first, second))
    }

    /// A vector's worth of each column, from pair number `start` on.
    #[inline(always)]
    pub fn columns(&self, start: usize) -> [&[u32; LANES]; 2] {
        [&self.firsts, &self.seconds].map(|column| &column[start..][..LANES].as_chunks().0[0])
    }

    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S, start: usize) -> PairLanes<S> {
        let [firsts, seconds] = self.columns(start);
        PairLanes {
            firsts: u32x16::from_slice(simd, firsts),
            seconds: u32x16::from_slice(simd, seconds),
            in_use: first_lanes(simd, self.len - start),
        }
    }

    /// Makes room to append up to `most` pairs.
    #[inline(always)]
    pub fn appender(&mut self, most: usize) -> Appender<'_> {
        self.reserve(most);
        Appender {
            firsts: &mut self.firsts,
            seconds: &mut self.seconds,
            len: self.len,
            final_len: &mut self.len,
        }
    }
}

/// Appends to a list, with the length in a register until it is dropped.
pub(super) struct Appender<'a> {
    firsts: &'a mut [u32],
    seconds: &'a mut [u32],
    len: usize,
    final_len: &'a mut usize,
}

impl Appender<'_> {
    /// Appends the lanes that are in use and `wanted`.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, lanes: &PairLanes<S>, wanted: mask32x16<S>) {
        let kept = lanes.in_use & wanted;
        let places = self.len..self.len + LANES;
        (lanes.firsts.compress(kept)).store_slice(&mut self.firsts[places.clone()]);
        (lanes.seconds.compress(kept)).store_slice(&mut self.seconds[places]);
        self.len += kept.to_bitmask().count_ones() as usize;
    }
}

impl Drop for Appender<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.final_len = self.len;
    }
}

#[inline(always)]
fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x16<S> {
    u32x16::from_fn(simd, |lane| lane as u32).simd_lt(count.min(LANES) as u32)
}

/// The first slots, with zeros for any that are missing.
#[inline(always)]
fn load<S: Simd>(simd: S, slots: &[u32]) -> u32x16<S> {
    if let Some(slots) = slots.get(..LANES) {
        return u32x16::from_slice(simd, slots);
    }
    let mut padded = [0; LANES];
    padded[..slots.len()].copy_from_slice(slots);
    u32x16::from_slice(simd, &padded)
}
