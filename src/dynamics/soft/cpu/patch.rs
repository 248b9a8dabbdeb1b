//! A compact run of grains that one thread works on, with every pair that any of them is in.
//!
//! Pairs are listed in order of their ids, so adding their forces in turn gives each grain its
//! contacts in the order of its partners. A pair that spans two patches is in both, and both
//! compute the same bits.

use std::ops::Range;

use super::lanes::LANES;
use super::walls::Berth;

/// The force on a grain, a spare, the torque, and how many contacts crush it.
pub type Load = [f32; 8];

/// The ids of two grains, the lower in the high half.
pub type Key = u64;

pub fn key(first: u32, second: u32) -> Key {
    Key::from(first) << 32 | Key::from(second)
}

pub fn ids_of(key: Key) -> [u32; 2] {
    [(key >> 32) as u32, key as u32]
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Listed {
    pub slide: [f32; 3],
    /// The grain of lower id comes first.
    pub slots: [u32; 2],
}

/// A pair's springs while it is in no list, in the world's units.
#[derive(Clone, Copy)]
pub struct History {
    pub key: Key,
    pub slide: [f32; 3],
    pub roll: [f32; 3],
}

#[derive(Default)]
pub struct Patch {
    pub slots: Range<usize>,
    /// The last is a spare, which pairs slot 0 with itself and fills up vectors.
    pub pairs: Vec<Listed>,
    /// For each pair, if any law has rolling friction: its roll, and a spare.
    pub rolls: Vec<[f32; 4]>,
    /// For each pair, how far gaps must close before it can touch. It has whole vectors.
    pub dues: Vec<f32>,
    /// One for each slot, and a last that takes the forces on other patches' grains.
    pub loads: Vec<Load>,
    /// Sorted by slot and wall.
    pub berths: Vec<Berth>,
    /// What the next list inherits, in any order, after grains have changed patches.
    pub inherited: Vec<History>,
}

impl Patch {
    /// The pairs whose springs are not slack, in order.
    pub fn histories(&self, ids: &[u32]) -> Vec<History> {
        let mut histories = Vec::with_capacity(self.pairs.len());
        for (index, &Listed { slide, slots }) in self.pairs.iter().enumerate() {
            let [roll @ .., _] = self.rolls.get(index).copied().unwrap_or_default();
            if slide != [0.0; 3] || roll != [0.0; 3] {
                let key = key(ids[slots[0] as usize], ids[slots[1] as usize]);
                histories.push(History { key, slide, roll });
            }
        }
        histories.extend(&self.inherited);
        histories
    }

    /// Replaces the list. Pairs that were in the old one keep their springs.
    pub fn relist(
        &mut self,
        mut keys: Vec<Key>,
        (ids, slots): (&[u32], &[u32]),
        has_rolling: bool,
    ) {
        self.inherited.sort_unstable_by_key(|history| history.key);
        let mut histories = self.histories(ids).into_iter().peekable();
        self.inherited = Vec::new();
        keys.sort_unstable();
        let count = keys.len() + 1;
        refill(&mut self.pairs, count);
        refill(&mut self.rolls, if has_rolling { count } else { 0 });
        refill(&mut self.dues, count.next_multiple_of(LANES));
        self.dues[keys.len()..].fill(f32::INFINITY);
        for (index, (pair, key)) in self.pairs.iter_mut().zip(keys).enumerate() {
            pair.slots = ids_of(key).map(|id| slots[id as usize]);
            while histories.next_if(|history| history.key < key).is_some() {}
            if let Some(history) = histories.next_if(|history| history.key == key) {
                pair.slide = history.slide;
                if let Some(roll) = self.rolls.get_mut(index) {
                    roll[..3].copy_from_slice(&history.roll);
                }
            }
        }
    }

    /// Empties it, and gives it these slots.
    pub fn reset(&mut self, slots: Range<usize>) {
        self.pairs.clear();
        self.rolls.clear();
        self.berths.clear();
        self.inherited.clear();
        refill(&mut self.loads, slots.len() + 1);
        self.slots = slots;
    }

    pub fn bytes(&self) -> usize {
        let lists = bytes(&self.pairs) + bytes(&self.rolls) + bytes(&self.dues);
        lists + bytes(&self.berths) + bytes(&self.loads) + bytes(&self.inherited)
    }
}

pub fn bytes<T>(buffer: &Vec<T>) -> usize {
    buffer.capacity() * size_of::<T>()
}

/// Fills a buffer with defaults. Unlike `resize`, it never doubles the allocation.
pub fn refill<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    buffer.clear();
    if !(len..=2 * len).contains(&buffer.capacity()) {
        *buffer = Vec::with_capacity(len + len / 32);
    }
    buffer.resize(len, T::default());
}
