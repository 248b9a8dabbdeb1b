//! Some of the grains, on their way between ranks.

use glam::DVec3;

use crate::dynamics::soft::history::{ContactKey, History, SavedContact};
use crate::dynamics::soft::stepper::{Grain, Snapshot};
use crate::ranks::{Extent, Routes};
use crate::{Domain, Ranks, Result};

/// The work of a contact, over that of moving a grain.
const CONTACT_WORK: f64 = 1.5;

pub struct Share {
    /// Each grain's index among all the grains, in ascending order.
    pub indices: Vec<u32>,
    pub grains: Vec<Grain>,
    /// The contacts of which these are the first grains, sorted. Keys count over all ranks.
    pub contacts: Vec<SavedContact>,
}

impl Share {
    /// The grains of a rank's stepper that are not ghosts. `indices` has the index of each among all `total`.
    pub fn owned(
        Snapshot {
            mut grains,
            mut contacts,
        }: Snapshot,
        indices: &[u32],
        is_ghost: &[bool],
        total: u32,
    ) -> Self {
        let global = |id: u32| {
            indices
                .get(id as usize)
                .map_or_else(|| id - indices.len() as u32 + total, |&index| index)
        };
        contacts.retain(|saved| !is_ghost[saved.key.grain as usize]);
        for ContactKey { grain, partner } in contacts.iter_mut().map(|saved| &mut saved.key) {
            [*grain, *partner] = [*grain, *partner].map(global);
        }
        let mut flags = is_ghost.iter();
        grains.retain(|_| flags.next() == Some(&false));
        let each = indices.iter().zip(is_ghost);
        Self {
            indices: each
                .filter(|(_, is_ghost)| !**is_ghost)
                .map(|(&index, _)| index)
                .collect(),
            grains,
            contacts,
        }
    }

    /// The indices, and a snapshot of just these grains. Contacts with others are left out.
    pub fn into_local(self, total: u32) -> (Vec<u32>, Snapshot) {
        let Self {
            indices,
            grains,
            mut contacts,
        } = self;
        let local = |index: u32| match index.checked_sub(total) {
            Some(part) => Some(indices.len() as u32 + part),
            None => indices.binary_search(&index).ok().map(|id| id as u32),
        };
        contacts.retain_mut(|saved| renumber(saved, local));
        (indices, Snapshot { grains, contacts })
    }

    /// Drops the grains at the ascending indices `leaving`, of `total`, and makes way for `added` more at the end.
    pub fn remove(&mut self, leaving: &[u32], total: u32, added: u32) {
        let number = |index: u32| {
            let gone_before = leaving.binary_search(&index).err()? as u32;
            Some(index - gone_before + if index < total { 0 } else { added })
        };
        self.contacts.retain_mut(|saved| renumber(saved, number));
        let mut numbers = self.indices.iter().map(|&index| number(index));
        self.grains.retain(|_| numbers.next().flatten().is_some());
        self.indices = self
            .indices
            .iter()
            .filter_map(|&index| number(index))
            .collect();
    }

    /// Where each grain's contacts start, and then their number.
    fn contact_starts(&self) -> Vec<u32> {
        let mut next = 0;
        let start_of = |&index: &u32| {
            next += self.contacts[next..]
                .iter()
                .take_while(|saved| saved.key.grain < index)
                .count();
            next as u32
        };
        self.indices
            .iter()
            .map(start_of)
            .chain([self.contacts.len() as u32])
            .collect()
    }

    /// This rank's grains and ghosts after a new partition, the owner of each, and the imbalance.
    pub fn partitioned(
        self,
        ranks: &Ranks,
        margin: f64,
        domain: &Domain,
    ) -> Result<(Self, Vec<u32>, f64)> {
        let starts = self.contact_starts();
        let extent = |at: usize| Extent {
            centre: self.grains[at].position,
            half: DVec3::splat(self.grains[at].radius),
            work: 1.0 + CONTACT_WORK * f64::from(starts[at + 1] - starts[at]),
        };
        let routes = Routes::new(ranks, self.grains.len(), extent, margin, domain)?;
        let mut owners = routes.column(|at| (self.indices[at], routes.owners[at]))?;
        owners.sort();
        let share = self.sent(ranks, &routes.bodies)?;
        Ok((
            share,
            owners.into_iter().map(|(_, owner)| owner).collect(),
            routes.imbalance,
        ))
    }

    /// This rank's even block of all `total` grains.
    pub fn into_block(self, ranks: &Ranks, total: u32) -> Result<Snapshot> {
        let mut routes = vec![Vec::new(); ranks.count()];
        for (&index, at) in self.indices.iter().zip(0..) {
            routes[ranks.holder_of(index as usize, total as usize)].push(at);
        }
        let Self {
            grains, contacts, ..
        } = self.sent(ranks, &routes)?;
        Ok(Snapshot { grains, contacts })
    }

    /// Sends each rank the grains at the positions in its route, with their contacts, and returns what came here.
    fn sent(self, ranks: &Ranks, routes: &[Vec<u32>]) -> Result<Self> {
        let starts = self.contact_starts();
        let Self {
            indices,
            grains,
            contacts,
        } = self;
        let positions = |rank: usize| routes[rank].iter().map(|&at| at as usize);
        let received = ranks.deal(|rank| {
            let own = positions(rank)
                .flat_map(|at| &contacts[starts[at] as usize..starts[at + 1] as usize]);
            own.map(|saved| (saved.key, saved.history.0)).collect()
        })?;
        drop(contacts);
        let saved = |(key, numbers)| SavedContact {
            key,
            history: History(numbers),
        };
        let mut contacts = Vec::with_capacity(received.iter().map(Vec::len).sum());
        contacts.extend(received.into_iter().flatten().map(saved));
        contacts.sort_unstable_by_key(|saved| saved.key);

        let received = ranks.deal(|rank| {
            positions(rank)
                .map(|at| (indices[at], grains[at]))
                .collect()
        })?;
        drop(grains);
        // Grains are large, so only their places in the lists are sorted.
        let places = (received.iter().zip(0_u32..)).flat_map(|(list, rank)| {
            list.iter()
                .zip(0_u32..)
                .map(move |(each, at)| (each.0, rank, at))
        });
        let mut places: Vec<_> = places.collect();
        places.sort();
        let grain =
            |&(index, rank, at): &(u32, u32, u32)| (index, received[rank as usize][at as usize].1);
        let (indices, grains) = places.iter().map(grain).unzip();
        Ok(Self {
            indices,
            grains,
            contacts,
        })
    }
}

/// Gives both sides of a contact their new numbers, or returns false if either has none.
fn renumber(saved: &mut SavedContact, number: impl Fn(u32) -> Option<u32>) -> bool {
    let sides = number(saved.key.grain).zip(number(saved.key.partner));
    sides
        .map(|(grain, partner)| saved.key = ContactKey { grain, partner })
        .is_some()
}
