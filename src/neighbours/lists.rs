//! Listing the neighbours. Threads list the keys in cell order, and then write out the bodies and the
//! shifts in the order of the input.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, dispatch, i32x16, prelude::*};

use super::cutoff::Cutoffs;
use super::finder::NeighbourFinder;
use super::neighbourhood::Neighbourhood;
use super::system::{BODIES_PER_TASK, Rows};
use super::window::Side;
use crate::prefetch::prefetch;
use crate::{Error, NeighbourLists, Result, check_memory, interrupt, parallel};

/// The total is brought up to date after this many entries, and the free memory is checked after this
/// many in all.
const ENTRIES_PER_COUNT: usize = 1 << 14;
const ENTRIES_PER_MEMORY_CHECK: usize = 1 << 23;

/// Below this many neighbours, counting the lower keys for each beats a sort that branches.
const MOST_RANKED: usize = 128;
const RANKED_AT_ONCE: usize = 16;

/// Rows are read from all over memory, so each is asked for this many rows early.
const ROWS_AHEAD: usize = 8;

impl NeighbourFinder {
    /// Lists each body's neighbours, on all threads. The lists' memory is used again by the next call,
    /// unless you [take](std::mem::take) them.
    ///
    /// # Errors
    /// If there are more than `max_pairs` entries, memory runs out, or both half lists and only the
    /// nearest were asked for.
    pub fn lists(&mut self) -> Result<&mut NeighbourLists> {
        if self.is_half && self.nearest.is_some() {
            let reason = "one body may be among another's nearest and not the reverse, so the nearest need a full list";
            return Err(Error::setting("half", reason));
        }
        // With one cut-off, the cells alone decide nearly every candidate.
        let is_uniform = matches!(self.source().cutoffs, Cutoffs::Uniform { .. });
        let has_stored = self
            .systems
            .iter()
            .any(|system| !system.stored.starts.is_empty());
        if !is_uniform || has_stored || self.nearest.is_some() {
            self.fill_sites();
        }
        let flag = interrupt::flag();
        let tasks: Vec<_> = parallel::ranges(self.order().len(), BODIES_PER_TASK).collect();
        // Counting is far quicker than listing, and takes no memory. A sphere fills about four cells.
        let expected = self
            .systems
            .iter()
            .map(|system| 4.0 * system.cells.load * system.homes.len() as f64);
        if self.nearest.is_none() && expected.sum::<f64>() > 2.0 * self.max_pairs as f64 {
            let total = AtomicUsize::new(0);
            parallel::try_for_each(tasks.clone(), |ranks| {
                self.list_keys(ranks, None, &total, flag.as_deref())
            })?;
        }
        let mut parts = std::mem::take(&mut self.parts);
        parts.resize_with(tasks.len(), Rows::default);
        let total = AtomicUsize::new(0);
        parallel::try_for_each(tasks.into_iter().zip(&mut parts), |(ranks, part)| {
            self.list_keys(ranks, Some(part), &total, flag.as_deref())
        })?;
        self.parts = parts;
        self.check_room(total.into_inner())?;
        let mut lists = std::mem::take(&mut self.lists);
        self.join_parts(&mut lists);
        self.lists = lists;
        Ok(&mut self.lists)
    }

    fn has_shifts(&self) -> bool {
        self.systems.iter().any(|system| system.cell.any_periodic())
    }

    /// Adds the neighbours of these bodies to `total`, and lists them if there is a `part`.
    fn list_keys(
        &self,
        ranks: Range<usize>,
        mut part: Option<&mut Rows>,
        total: &AtomicUsize,
        flag: Option<&AtomicBool>,
    ) -> Result<()> {
        let side = if self.is_half {
            Side::HigherKeys
        } else {
            Side::All
        };
        let mut near = Neighbourhood::new(self.source(), side);
        if let Some(part) = &mut part {
            part.restart();
        }
        let mut uncounted = 0;
        let mut scratch = [[0; _]; 2];
        for ((number, row), rank) in self.rows(ranks.clone()).zip(ranks.clone()) {
            interrupt::check_flag(flag)?;
            near.find(&self.systems[number], row, self.nearest);
            uncounted += near.slots().len();
            if uncounted >= ENTRIES_PER_COUNT || rank + 1 == ranks.end {
                let before = total.fetch_add(uncounted, Relaxed);
                let after = before + std::mem::take(&mut uncounted);
                if after > self.max_pairs {
                    return Err(self.too_many_pairs(number));
                }
                if part.is_some()
                    && after / ENTRIES_PER_MEMORY_CHECK > before / ENTRIES_PER_MEMORY_CHECK
                {
                    self.check_room(after)?;
                }
            }
            if let Some(part) = &mut part {
                let keys = &self.systems[number].cells.keys[..];
                let start = part.values.len();
                part.values
                    .extend(near.slots().iter().map(|&slot| keys[slot as usize]));
                part.starts.push(part.values.len());
                if self.is_sorted {
                    sort(self.source().level, &mut part.values[start..], &mut scratch);
                }
            }
        }
        Ok(())
    }

    /// Checks that the joined lists can have so many entries.
    fn check_room(&self, entries: usize) -> Result<()> {
        let more = entries.saturating_sub(self.lists.indices.capacity());
        check_memory(more, "neighbours", if self.has_shifts() { 16 } else { 4 })
    }

    fn join_parts(&self, lists: &mut NeighbourLists) {
        let rows: Vec<&[u32]> = parallel::collect(self.ranks.len(), 8192, |body| {
            let rank = self.ranks[body] as usize;
            self.parts[rank / BODIES_PER_TASK].row(rank % BODIES_PER_TASK)
        });
        let mut total = 0;
        lists.offsets.truncate(1);
        lists.offsets.extend(rows.iter().map(|row| {
            total += row.len();
            total
        }));
        let shift_count = if self.has_shifts() { total } else { 0 };
        let mut indices = emptied(&mut lists.indices, total);
        let mut shifts = emptied(&mut lists.shifts, shift_count);
        let tasks = parallel::ranges(rows.len(), 4 * BODIES_PER_TASK).map(|bodies| {
            let entries = lists.offsets[bodies.end] - lists.offsets[bodies.start];
            (
                bodies,
                front(&mut indices, entries),
                front(&mut shifts, entries),
            )
        });
        parallel::for_each(tasks, |(bodies, mut indices, mut shifts)| {
            for ((number, _), body) in self.rows(bodies.clone()).zip(bodies) {
                let ahead = rows.get(body + ROWS_AHEAD).copied().unwrap_or_default();
                for at in [0, 16, 32, 48] {
                    ahead.get(at).or(ahead.last()).map(prefetch);
                }
                let system = &self.systems[number];
                let keys = rows[body];
                let indices = front(&mut indices, keys.len());
                let shifts = front(&mut shifts, keys.len());
                if system.images.is_empty() {
                    let first = system.bodies.start as u32;
                    (indices.iter_mut().zip(keys))
                        .for_each(|(index, key)| _ = index.write(first + key));
                    shifts.fill(MaybeUninit::new([0; 3]));
                    continue;
                }
                let home = system.image(system.home_keys[body - system.bodies.start]);
                for (&key, (index, shift)) in keys.iter().zip(indices.iter_mut().zip(shifts)) {
                    let image = &system.images[key as usize];
                    index.write(image.body);
                    shift.write(image.shift_from(&home));
                }
            }
        });
        // SAFETY: the rows tile both lists, and the loop wrote every place of every row: a system with
        // images has shifts. A panic in it does not get this far.
        unsafe {
            lists.indices.set_len(total);
            lists.shifts.set_len(shift_count);
        }
    }
}

/// Puts distinct keys in increasing order, which is that of body and then shift.
fn sort(
    level: Level,
    keys: &mut [u32],
    [unsorted, sorted]: &mut [[i32; MOST_RANKED + RANKED_AT_ONCE]; 2],
) {
    if keys.len() >= MOST_RANKED {
        return keys.sort_unstable();
    }
    let keys: &mut [i32] = bytemuck::cast_slice_mut(keys);
    unsorted[..keys.len()].copy_from_slice(keys);
    unsorted[keys.len()..][..RANKED_AT_ONCE].fill(i32::MAX);
    let padded = &unsorted[..keys.len().next_multiple_of(RANKED_AT_ONCE)];
    dispatch!(level, simd => place_by_rank(simd, padded, sorted));
    keys.copy_from_slice(&sorted[..keys.len()]);
}

/// Each key goes to the place that is the number of lower keys.
#[inline(always)]
fn place_by_rank<S: Simd>(simd: S, keys: &[i32], sorted: &mut [i32; MOST_RANKED + RANKED_AT_ONCE]) {
    let blocks = keys.as_chunks::<RANKED_AT_ONCE>().0;
    let [ones, zeros] = [i32x16::splat(simd, 1), i32x16::splat(simd, 0)];
    for block in blocks {
        let own = i32x16::load_array_ref(simd, block);
        let mut ranks = zeros;
        for others in blocks {
            for &other in others {
                ranks += own.simd_gt(other).select(ones, zeros);
            }
        }
        for (&rank, &key) in ranks.as_slice().iter().zip(block) {
            sorted[rank as usize % MOST_RANKED] = key;
        }
    }
}

/// Empties a list, and returns room for `len` values. Zeroing it first would be a pass on one thread.
fn emptied<T>(list: &mut Vec<T>, len: usize) -> &mut [MaybeUninit<T>] {
    list.clear();
    if len > list.capacity() {
        // Lists that have grown once tend to go on growing.
        let spare = if list.capacity() == 0 { 0 } else { len / 16 };
        *list = Vec::new();
        list.reserve_exact(len + spare);
    }
    &mut list.spare_capacity_mut()[..len]
}

/// Takes the first `len` places off a list. An empty list gives none.
#[inline(always)]
fn front<'a, T>(rest: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    rest.split_off_mut(..len).unwrap_or_default()
}
