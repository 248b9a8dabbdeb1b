//! The candidate pairs, as a graph that is linked so that any pair is added or removed in constant
//! time, even one of the many on a floor.

use crate::Pair;

const NONE: u32 = u32::MAX;

/// A candidate is in the doubly linked lists of both its bodies. A *link* names its place in one of
/// them: twice the candidate's index, plus 0 for its first body or 1 for its second.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub slots: [u32; 2],
    pub is_touching: bool,
    next: [u32; 2],
    previous: [u32; 2],
}

pub struct PairCache {
    /// Those that are free are never touching, and have `NONE` as their slots.
    candidates: Vec<Candidate>,
    /// For each slot, the first link of its list.
    first: Vec<u32>,
    /// The first free candidate. Each names the next in `next[0]`.
    free: u32,
    len: usize,
}

impl PairCache {
    pub fn new() -> Self {
        Self {
            candidates: Vec::new(),
            first: Vec::new(),
            free: NONE,
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.candidates.capacity()
    }

    /// Makes room for this many candidates in all.
    pub fn reserve(&mut self, total: usize) {
        let more = total.saturating_sub(self.candidates.len());
        self.candidates.reserve(more);
    }

    pub fn add_slot(&mut self) {
        self.first.push(NONE);
    }

    pub fn clear(&mut self) {
        self.candidates.clear();
        self.first.fill(NONE);
        self.free = NONE;
        self.len = 0;
    }

    #[inline]
    pub fn insert(&mut self, pair: Pair, is_touching: bool) {
        let slots = [pair.i, pair.j];
        let candidate = Candidate {
            slots,
            is_touching,
            next: slots.map(|slot| self.first[slot as usize]),
            previous: [NONE; 2],
        };
        let mut index = self.free;
        if let Some(reused) = self.candidates.get_mut(index as usize) {
            self.free = std::mem::replace(reused, candidate).next[0];
        } else {
            index = self.candidates.len() as u32;
            self.candidates.push(candidate);
        }
        for (side, slot) in slots.into_iter().enumerate() {
            let link = 2 * index + side as u32;
            self.first[slot as usize] = link;
            self.set_previous(candidate.next[side], link);
        }
        self.len += 1;
    }

    /// Removes one of a body's candidates, if it has any left.
    #[inline]
    pub fn pop(&mut self, slot: u32) -> Option<Candidate> {
        let index = self.first[slot as usize] / 2;
        let candidate = *self.candidates.get(index as usize)?;
        for (side, slot) in candidate.slots.into_iter().enumerate() {
            let (previous, next) = (candidate.previous[side], candidate.next[side]);
            match self.candidates.get_mut(previous as usize / 2) {
                Some(before) => before.next[previous as usize % 2] = next,
                None => self.first[slot as usize] = next,
            }
            self.set_previous(next, previous);
        }
        self.candidates[index as usize] = Candidate {
            slots: [NONE; 2],
            is_touching: false,
            next: [self.free, NONE],
            previous: [NONE; 2],
        };
        self.free = index;
        self.len -= 1;
        Some(candidate)
    }

    #[inline]
    pub fn for_each_of(&mut self, slot: u32, mut visit: impl FnMut(&mut Candidate)) {
        let mut link = self.first[slot as usize];
        while let Some(candidate) = self.candidates.get_mut(link as usize / 2) {
            link = candidate.next[link as usize % 2];
            visit(candidate);
        }
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Candidate> {
        (self.candidates.iter_mut()).filter(|candidate| candidate.slots[0] != NONE)
    }

    pub fn touching(&self) -> impl Iterator<Item = [u32; 2]> {
        let touching = (self.candidates.iter()).filter(|candidate| candidate.is_touching);
        touching.map(|candidate| candidate.slots)
    }

    /// The slots of the bodies that touch this one.
    pub fn partners(&self, slot: u32) -> impl Iterator<Item = u32> {
        let at = |link: u32| Some((self.candidates.get(link as usize / 2)?, link as usize % 2));
        let first = at(self.first[slot as usize]);
        std::iter::successors(first, move |&(candidate, side)| at(candidate.next[side]))
            .filter(|(candidate, _)| candidate.is_touching)
            .map(|(candidate, side)| candidate.slots[1 - side])
    }

    #[inline(always)]
    fn set_previous(&mut self, link: u32, previous: u32) {
        if let Some(candidate) = self.candidates.get_mut(link as usize / 2) {
            candidate.previous[link as usize % 2] = previous;
        }
    }
}
