//! Converts contact histories between a snapshot and the shaders' stash and neighbour lists.

use std::ops::Range;

use super::layout::{Body, IdData, Setup, SlotData, TOUCHING};
use crate::dynamics::soft::history::{
    ContactKey, History, PackedHistory, SavedContact, used_columns,
};
use crate::dynamics::soft::stepper::{Snapshot, World};
use crate::parallel;

/// How the shaders store a history: the numbers of the terms that are on, and then any padding.
pub struct Format {
    /// The column of a [`History`] that each word holds.
    columns: Vec<usize>,
    /// The words, padding included.
    width: usize,
    length_unit: f64,
}

impl Format {
    pub fn new(world: &World, setup: &Setup) -> Self {
        Self {
            columns: used_columns(world.terms()),
            width: setup.width as usize,
            length_unit: world.units.length,
        }
    }

    fn saved(&self, ids: [u32; 2], words: &[u32]) -> SavedContact {
        let mut packed = PackedHistory::default();
        for (&column, &word) in self.columns.iter().zip(words) {
            // Adding zero clears the sign of a zero, which the shaders may or may not keep.
            packed[column] = f32::from_bits(word) + 0.0;
        }
        SavedContact {
            key: ContactKey {
                grain: ids[0].min(ids[1]),
                partner: ids[0].max(ids[1]),
            },
            history: History::unpack(&packed, self.length_unit),
        }
    }

    /// Packs a snapshot's contacts as the stash, and notes in `id_data` where each grain's are. A
    /// contact belongs to its grain of lower id, unless that one is frozen.
    pub fn stash(&self, snapshot: &Snapshot, id_data: &mut [IdData]) -> Vec<u32> {
        let owner_first =
            |saved: &SavedContact| match snapshot.grains[saved.key.grain as usize].is_frozen {
                true => [saved.key.partner, saved.key.grain],
                false => [saved.key.grain, saved.key.partner],
            };
        let mut contacts: Vec<&SavedContact> = snapshot.contacts.iter().collect();
        // A grain that was just frozen may still have contacts with walls, which now have no owner.
        contacts.retain(|saved| (owner_first(saved)[0] as usize) < id_data.len());
        contacts.sort_by_key(|saved| owner_first(saved));
        let mut words = Vec::with_capacity(contacts.len() * (1 + self.width));
        for (saved, record) in contacts.into_iter().zip(0..) {
            let [owner, partner] = owner_first(saved);
            let data = &mut id_data[owner as usize];
            data.first = record - data.count;
            data.count += 1;
            let packed = saved.history.pack(self.length_unit);
            words.push(partner);
            words.extend(self.columns.iter().map(|&column| packed[column].to_bits()));
            words.extend(std::iter::repeat_n(0, self.width - self.columns.len()));
        }
        words
    }

    pub fn stashed_contacts(&self, id_data: &[IdData], stash: &[u32]) -> Vec<SavedContact> {
        let mut contacts = Vec::new();
        for (data, id) in id_data.iter().zip(0..) {
            for record in data.first..data.first + data.count {
                let words = &stash[record as usize * (1 + self.width)..];
                contacts.push(self.saved([id, words[0]], &words[1..]));
            }
        }
        contacts
    }

    /// The contacts in the neighbour lists. `slots` has each grain's slot by id, and going through
    /// the grains in that order leaves the result sorted, but for contacts with frozen grains.
    pub fn listed_contacts(
        &self,
        slots: &[usize],
        bodies: &[Body],
        slot_data: &[SlotData],
        partners: &[u32],
        histories: &[u32],
    ) -> Vec<SavedContact> {
        let of_grains = |ids: Range<usize>| {
            let mut contacts = Vec::new();
            for id in ids {
                let own = &slot_data[slots[id]];
                let entries = own.first as usize..(own.first + own.count) as usize;
                for entry in entries.filter(|&entry| partners[entry] & TOUCHING != 0) {
                    let partner = partners[entry] & !TOUCHING;
                    let other = bodies.get(partner as usize);
                    let ids = [id as u32, other.map_or(partner, Body::id)];
                    // Both grains list a contact, unless one is frozen and so has no list.
                    if ids[0] < ids[1] || other.is_some_and(|other| other.inverse_mass == 0.0) {
                        contacts.push(self.saved(ids, &histories[entry * self.width..]));
                    }
                }
            }
            contacts
        };
        let parts = parallel::map(parallel::ranges(slots.len(), 4096), of_grains);
        let mut contacts = Vec::with_capacity(parts.iter().map(Vec::len).sum());
        parts.into_iter().for_each(|part| contacts.extend(part));
        contacts
    }
}
