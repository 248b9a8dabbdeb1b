//! The arrays of grains, cut into patches, and their conversion to and from a snapshot.

use super::forces::Motion;
use super::motion::{Outcome, PatchView};
use super::order::{arrange, patch_size};
use super::patch::{PairHistory, Patch, bytes, ids_of, key, refill};
use crate::dynamics::soft::history::{ContactKey, History, SavedContact};
use crate::dynamics::soft::stepper::{Grain, Snapshot};
use crate::dynamics::soft::wall_contacts::WallContact;
use crate::{Sphere, parallel};

/// A grain's id is its index in the snapshot. Arrays are by slot, unless they say otherwise.
#[derive(Default)]
pub struct Store {
    /// As they were at the end of the last step.
    pub grains: Vec<Grain>,
    pub ids: Vec<u32>,
    /// The slot of each id.
    pub slots: Vec<u32>,
    pub rows: Vec<u8>,
    /// Where the grains will be at the middle of the next step.
    pub places: Vec<Sphere<f64>>,
    pub motions: Vec<Motion>,
    pub patches: Vec<Patch>,
    pub patch_size: usize,
    /// The slots that are in patches. The rest hold ghosts, which only have a place and a motion.
    pub owned: usize,
}

impl Store {
    /// `length` is the world's unit of length. Before the next step, the caller must fill `places`
    /// and `motions`, and rebuild the lists.
    pub fn load(
        &mut self,
        Snapshot { grains, contacts }: Snapshot,
        is_ghost: &[bool],
        length: f64,
    ) {
        let count = grains.len() as u32;
        self.grains = grains;
        self.grains.shrink_to_fit();
        self.ids = (0..count).collect();
        self.owned = self.grains.len();
        for slot in (0..is_ghost.len()).rev().filter(|&slot| is_ghost[slot]) {
            self.owned -= 1;
            self.grains.swap(slot, self.owned);
            self.ids.swap(slot, self.owned);
        }
        refill(&mut self.places, self.grains.len());
        refill(&mut self.motions, self.grains.len());
        self.assign_patches();
        for SavedContact {
            key: ContactKey { grain, partner },
            history,
        } in contacts
        {
            match partner.checked_sub(count) {
                Some(part) => self.add_wall_contact(grain, part, history),
                None => self.add_pair_history(PairHistory {
                    key: key(grain, partner),
                    numbers: history.pack(length),
                }),
            }
        }
    }

    /// Cuts the patches afresh, once they have mixed. The caller must then do the same as after a
    /// load.
    pub fn regroup(&mut self) {
        let take = |patch: &mut Patch| {
            let mut histories = own_histories(patch, &self.ids, &self.slots, self.owned);
            histories.shrink_to_fit();
            (patch.pairs, patch.histories, patch.thresholds) = Default::default();
            histories
        };
        let histories = parallel::map(&mut self.patches, take);
        let wall_contacts = self.patches.iter().flat_map(|patch| &patch.wall_contacts);
        let wall_contacts: Vec<_> = wall_contacts
            .map(|&listed| (self.ids[listed.slot as usize], listed))
            .collect();
        self.assign_patches();
        for history in histories.into_iter().flatten() {
            self.add_pair_history(history);
        }
        for (id, listed) in wall_contacts {
            self.add_wall_contact(id, listed.part, listed.history);
        }
    }

    /// Sorts the grains into compact patches, which have no lists yet.
    fn assign_patches(&mut self) {
        let count = self.owned;
        let size = patch_size(count);
        arrange(&mut self.grains[..count], &mut self.ids[..count], size);
        refill(&mut self.slots, self.grains.len());
        refill(&mut self.rows, self.grains.len());
        for (slot, (&id, grain)) in self.ids.iter().zip(&self.grains).enumerate() {
            self.slots[id as usize] = slot as u32;
            self.rows[slot] = grain.row;
        }
        self.patch_size = size;
        self.patches
            .resize_with(count.div_ceil(size), Patch::default);
        for (patch, start) in self.patches.iter_mut().zip((0..).step_by(size)) {
            patch.reset(start..count.min(start + size));
        }
    }

    /// `None` for a ghost.
    #[inline]
    pub fn patch_of(&self, slot: u32) -> Option<usize> {
        ((slot as usize) < self.owned).then(|| (slot / self.patch_size as u32) as usize)
    }

    fn add_pair_history(&mut self, history: PairHistory) {
        let [first, second] = ids_of(history.key).map(|id| self.patch_of(self.slots[id as usize]));
        for patch in first.into_iter().chain(second.filter(|_| second != first)) {
            self.patches[patch].inherited.push(history);
        }
    }

    fn add_wall_contact(&mut self, id: u32, part: u32, history: History) {
        let slot = self.slots[id as usize];
        if let Some(patch) = self.patch_of(slot) {
            (self.patches[patch].wall_contacts).push(WallContact::new(slot, part, history));
        }
    }

    pub fn grains_by_id(&self) -> Vec<Grain> {
        self.slots
            .iter()
            .map(|&slot| self.grains[slot as usize])
            .collect()
    }

    pub fn contacts(&self, length: f64) -> Vec<SavedContact> {
        let mut contacts = Vec::new();
        for patch in &self.patches {
            for history in own_histories(patch, &self.ids, &self.slots, self.owned) {
                let [grain, partner] = ids_of(history.key);
                contacts.push(SavedContact {
                    key: ContactKey { grain, partner },
                    history: History::unpack(&history.numbers, length),
                });
            }
            let remembering = patch
                .wall_contacts
                .iter()
                .filter(|listed| listed.history != History::default());
            contacts.extend(remembering.map(|listed| SavedContact {
                key: ContactKey {
                    grain: self.ids[listed.slot as usize],
                    partner: self.grains.len() as u32 + listed.part,
                },
                history: listed.history,
            }));
        }
        contacts.sort_unstable_by_key(|saved| saved.key);
        contacts
    }

    /// Runs `work` on every patch in parallel, with that patch's part of each array.
    pub fn for_each_patch(&mut self, work: impl Fn(PatchView) -> Outcome + Sync) -> Outcome {
        let size = self.patch_size;
        let mut views = Vec::with_capacity(self.patches.len());
        let grains = self
            .ids
            .chunks(size)
            .zip(self.grains[..self.owned].chunks_mut(size));
        let published = self
            .places
            .chunks_mut(size)
            .zip(self.motions.chunks_mut(size));
        for (((ids, grains), (places, motions)), patch) in
            grains.zip(published).zip(&mut self.patches)
        {
            views.push(PatchView {
                patch,
                ids,
                grains,
                places,
                motions,
            });
        }
        parallel::map(views, work)
            .into_iter()
            .fold(Outcome::default(), Outcome::merge)
    }

    pub fn bytes(&self) -> usize {
        let labels = bytes(&self.ids) + bytes(&self.slots) + bytes(&self.rows);
        let published = bytes(&self.places) + bytes(&self.motions);
        bytes(&self.grains)
            + labels
            + published
            + self.patches.iter().map(Patch::bytes).sum::<usize>()
    }
}

/// The histories of the pairs whose first grain is in this patch, or is a ghost. So a pair that spans
/// two patches is counted once.
fn own_histories(patch: &Patch, ids: &[u32], slots: &[u32], owned: usize) -> Vec<PairHistory> {
    let mut histories = patch.saved_histories(ids);
    let slot = |history: &PairHistory| slots[ids_of(history.key)[0] as usize] as usize;
    histories.retain(|history| patch.slots.contains(&slot(history)) || slot(history) >= owned);
    histories
}
