//! Finding one body's neighbours after another's.

use std::ops::Range;

use fearless_simd::dispatch;

use super::cutoff::Cutoffs;
use super::neighbour::{Neighbour, Site};
use super::system::{Source, System};
use super::window::{Side, Window, group_size};

/// One thread's scratch space, which holds the neighbours of one body.
pub struct Neighbourhood<'a> {
    source: Source<'a>,
    side: Side,
    window: Window,
    /// The ranks of the group that the window is for.
    group: Range<usize>,
    /// The first `len` count. The rest is room for a whole vector to be stored.
    slots: Vec<u32>,
    len: usize,
    /// Each neighbour's squared distance as bits, its key and its slot.
    distances: Vec<(u64, u32, u32)>,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(source: Source<'a>, side: Side) -> Self {
        Self {
            source,
            side,
            window: Window::default(),
            group: 0..0,
            slots: Vec::new(),
            len: 0,
            distances: Vec::new(),
        }
    }

    #[inline]
    pub fn slots(&self) -> &[u32] {
        &self.slots[..self.len]
    }

    /// Finds the neighbours of the body that is at `row` among its system's homes, or only the
    /// `nearest` so many.
    pub fn find(&mut self, system: &System, row: usize, nearest: Option<usize>) {
        let is_sure = match system.stored.starts.is_empty() {
            true => self.scan(system, row, 0.0),
            false => {
                self.take_stored(system, row);
                false
            }
        };
        let Source {
            points, cutoffs, ..
        } = self.source;
        let nearest = nearest.filter(|&count| count < self.len);
        if is_sure && nearest.is_none() && matches!(cutoffs, Cutoffs::Uniform { .. }) {
            return;
        }
        let home = system.site(system.homes[row], points);
        let System { sites, cell, .. } = system;
        let sites = &sites[..];
        // The loops that matter get a copy each, with no test of these conditions inside.
        match (sites.is_empty(), system.images.is_empty()) {
            (false, true) => self.settle(
                system,
                &home,
                nearest,
                #[inline(always)]
                |slot| home.measure(&sites[slot as usize], cell, false),
            ),
            (false, false) => self.settle(
                system,
                &home,
                nearest,
                #[inline(always)]
                |slot| home.measure(&sites[slot as usize], cell, true),
            ),
            (true, _) => self.settle(system, &home, nearest, |slot| {
                home.measure(&system.site(slot, points), cell, true)
            }),
        }
    }

    /// Keeps the candidates that are within the cut-off, and then the nearest of those.
    #[inline(always)]
    fn settle(
        &mut self,
        system: &System,
        home: &Site,
        nearest: Option<usize>,
        measure: impl Fn(u32) -> Neighbour,
    ) {
        match self.source.cutoffs {
            &Cutoffs::Uniform { square, .. } => self.retain(
                #[inline(always)]
                |slot| measure(slot).distance_squared < square,
            ),
            cutoffs => self.retain(
                #[inline(always)]
                |slot| {
                    let other = measure(slot);
                    other.distance_squared.sqrt() < cutoffs.between(home.image.body, other.index)
                },
            ),
        }
        if let Some(count) = nearest.filter(|&count| count < self.len) {
            self.keep_nearest(system, count, measure);
        }
    }

    /// Finds from the cells the images that may be within `skin` of being neighbours. Returns whether
    /// all surely are, if there is just one cut-off.
    pub fn scan(&mut self, system: &System, row: usize, skin: f64) -> bool {
        let Source { level, cutoffs, .. } = self.source;
        let reach = |row: usize| system.reach(row, cutoffs) + skin;
        let System {
            cells,
            homes,
            bodies,
            ..
        } = system;
        let rank = bodies.start + row;
        if !self.group.contains(&rank) {
            let size = group_size(cells, &homes[row..]);
            let reach = (row..row + size).map(reach).fold(0.0, f64::max);
            dispatch!(level, simd => self.window.gather(simd, cells, &homes[row..row + size], reach, self.side));
            self.group = rank..rank + size;
        }
        let slot = homes[row] as usize;
        let reach = reach(row);
        let is_sure;
        (self.len, is_sure) = dispatch!(level, simd => self.window.scan(simd, cells, slot, reach, self.side, &mut self.slots));
        is_sure
    }

    fn take_stored(&mut self, system: &System, row: usize) {
        let home = system.homes[row];
        let mut stored = system.stored.row(row);
        if self.side == Side::LaterSlots {
            stored = &stored[stored.partition_point(|&slot| slot < home)..];
        }
        self.slots.clear();
        self.slots.extend_from_slice(stored);
        self.len = stored.len();
        if self.side == Side::HigherKeys {
            let keys = &system.cells.keys;
            self.retain(|slot| keys[slot as usize] > keys[home as usize]);
        }
    }

    #[inline(always)]
    fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        let slots = &mut self.slots[..self.len];
        let mut len = 0;
        // With the tests apart from the stores, no load waits to learn where a store will go.
        for start in (0..slots.len()).step_by(64) {
            let end = slots.len().min(start + 64);
            let mut kept = 0_u64;
            for &slot in slots[start..end].iter().rev() {
                kept = 2 * kept + u64::from(is_kept(slot));
            }
            while kept != 0 {
                slots[len] = slots[start + kept.trailing_zeros() as usize];
                len += 1;
                kept &= kept - 1;
            }
        }
        self.len = len;
    }

    /// A tie goes to the lower key.
    fn keep_nearest(&mut self, system: &System, count: usize, measure: impl Fn(u32) -> Neighbour) {
        // The bits of a non-negative float sort as its value does.
        let entry = |&slot: &u32| {
            (
                measure(slot).distance_squared.to_bits(),
                system.cells.keys[slot as usize],
                slot,
            )
        };
        self.distances.clear();
        self.distances
            .extend(self.slots[..self.len].iter().map(entry));
        self.distances.select_nth_unstable(count);
        self.slots.clear();
        self.slots
            .extend(self.distances[..count].iter().map(|&(.., slot)| slot));
        self.len = count;
    }
}
