//! The grains in their slots, and the way to and from a snapshot.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::forces::Motion;
use super::motion::{Outcome, Share};
use super::order::{arrange, patch_size};
use super::patch::{History, Patch, bytes, ids_of, key, refill};
use super::walls::Berth;
use crate::Sphere;
use crate::dynamics::soft::law::Springs;
use crate::dynamics::soft::stepper::{Grain, Link, Snapshot};

/// A grain's id is its index in the snapshot. Arrays are by slot, unless they say otherwise.
#[derive(Default)]
pub struct Store {
    /// As they were at the end of the last step.
    pub grains: Vec<Grain>,
    pub ids: Vec<u32>,
    /// By id.
    pub slots: Vec<u32>,
    pub rows: Vec<u8>,
    /// Where the grains will be at the middle of the next step.
    pub places: Vec<Sphere<f64>>,
    pub motions: Vec<Motion>,
    pub patches: Vec<Patch>,
    pub patch_size: usize,
}

impl Store {
    /// `length` is the world's unit. The places must be prepared next, and then the lists.
    pub fn load(&mut self, Snapshot { grains, links }: Snapshot, length: f64) {
        let count = grains.len() as u32;
        self.grains = grains;
        self.grains.shrink_to_fit();
        self.ids = (0..count).collect();
        self.deal();
        for Link {
            first,
            second,
            springs,
        } in links
        {
            match second.checked_sub(count) {
                Some(wall) => self.moor(first, wall, springs),
                None => self.bequeath(History {
                    key: key(first, second),
                    slide: (springs.slide / length).as_vec3().into(),
                    roll: springs.roll.as_vec3().into(),
                }),
            }
        }
    }

    /// Makes the patches compact again. It leaves the same to be done as a load.
    pub fn regroup(&mut self) {
        let take = |patch: &mut Patch| {
            let mut histories = own_histories(patch, &self.ids, &self.slots);
            histories.shrink_to_fit();
            (patch.pairs, patch.rolls, patch.dues) = Default::default();
            histories
        };
        let histories: Vec<_> = self.patches.par_iter_mut().map(take).collect();
        let berths = self.patches.iter().flat_map(|patch| &patch.berths);
        let berths: Vec<_> = berths
            .map(|&berth| (self.ids[berth.slot as usize], berth))
            .collect();
        self.deal();
        for history in histories.into_iter().flatten() {
            self.bequeath(history);
        }
        for (id, berth) in berths {
            self.moor(id, berth.wall, berth.springs);
        }
    }

    /// Shares the grains out among empty patches.
    fn deal(&mut self) {
        let (count, size) = (self.grains.len(), patch_size(self.grains.len()));
        arrange(&mut self.grains, &mut self.ids, size);
        refill(&mut self.slots, count);
        refill(&mut self.rows, count);
        refill(&mut self.places, count);
        refill(&mut self.motions, count);
        for (slot, (&id, grain)) in self.ids.iter().zip(&self.grains).enumerate() {
            (self.slots[id as usize], self.rows[slot]) = (slot as u32, grain.row);
        }
        self.patch_size = size;
        self.patches
            .resize_with(count.div_ceil(size), Patch::default);
        for (patch, start) in self.patches.iter_mut().zip((0..).step_by(size)) {
            patch.reset(start..count.min(start + size));
        }
    }

    fn bequeath(&mut self, history: History) {
        let patch = |id: u32| self.slots[id as usize] as usize / self.patch_size;
        let [first, second] = ids_of(history.key).map(patch);
        self.patches[first].inherited.push(history);
        if second != first {
            self.patches[second].inherited.push(history);
        }
    }

    fn moor(&mut self, id: u32, wall: u32, springs: Springs) {
        let slot = self.slots[id as usize];
        let patch = &mut self.patches[slot as usize / self.patch_size];
        patch.berths.push(Berth {
            slot,
            wall,
            springs,
        });
    }

    pub fn grains_by_id(&self) -> Vec<Grain> {
        self.slots
            .iter()
            .map(|&slot| self.grains[slot as usize])
            .collect()
    }

    pub fn links(&self, length: f64) -> Vec<Link> {
        let mut links = Vec::new();
        for patch in &self.patches {
            for history in own_histories(patch, &self.ids, &self.slots) {
                let [first, second] = ids_of(history.key);
                let [slide, roll] =
                    [history.slide, history.roll].map(|each| DVec3::from(Vec3::from(each)));
                let springs = Springs {
                    slide: slide * length,
                    roll,
                };
                links.push(Link {
                    first,
                    second,
                    springs,
                });
            }
            let wound = patch
                .berths
                .iter()
                .filter(|berth| berth.springs != Springs::default());
            links.extend(wound.map(|berth| Link {
                first: self.ids[berth.slot as usize],
                second: self.grains.len() as u32 + berth.wall,
                springs: berth.springs,
            }));
        }
        links.sort_unstable_by_key(|link| key(link.first, link.second));
        links
    }

    /// Works on each patch with its own grains.
    pub fn each_share(&mut self, work: impl Fn(Share) -> Outcome + Sync) -> Outcome {
        let size = self.patch_size;
        let mut shares = Vec::with_capacity(self.patches.len());
        let grains = self.ids.chunks(size).zip(self.grains.chunks_mut(size));
        let seen = self
            .places
            .chunks_mut(size)
            .zip(self.motions.chunks_mut(size));
        for (((ids, grains), (places, motions)), patch) in grains.zip(seen).zip(&mut self.patches) {
            shares.push(Share {
                patch,
                ids,
                grains,
                places,
                motions,
            });
        }
        spread(shares, work)
            .into_iter()
            .fold(Outcome::default(), Outcome::merge)
    }

    pub fn bytes(&self) -> usize {
        let labels = bytes(&self.ids) + bytes(&self.slots) + bytes(&self.rows);
        let seen = bytes(&self.places) + bytes(&self.motions);
        bytes(&self.grains) + labels + seen + self.patches.iter().map(Patch::bytes).sum::<usize>()
    }
}

/// Leaves out the pairs whose first grain is in another patch, which has them too.
fn own_histories(patch: &Patch, ids: &[u32], slots: &[u32]) -> Vec<History> {
    let mut histories = patch.histories(ids);
    let slot = |history: &History| slots[ids_of(history.key)[0] as usize] as usize;
    histories.retain(|history| patch.slots.contains(&slot(history)));
    histories
}

/// Gives each item to a thread, unless there is only one.
pub fn spread<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    match items.len() {
        0 | 1 => items.into_iter().map(work).collect(),
        _ => items.into_par_iter().with_max_len(1).map(&work).collect(),
    }
}
