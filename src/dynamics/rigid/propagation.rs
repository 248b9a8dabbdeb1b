//! Impacts among supported bodies, and their propagation through resting contacts.
//!
//! Solving all of an island's contacts at once would stop a ball that strikes a row of others, and
//! move the row off as one lump. An impact is therefore resolved for its two bodies alone. That may
//! leave either of them approaching a neighbour, which is the next impact, and so on down the
//! chain. Each of these impacts conserves momentum, and none adds energy.
//!
//! This is an event loop over one substep, on the support stage's own constraints, in which each
//! gap is linear in time. It runs before the substep. A body whose velocity changes partway through
//! is displaced backwards, so that a whole substep at its new velocity ends in the right place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::constraint::{Closing, Motion};
use super::group::{Entry, Group};
use super::manifold::{MAX_POINTS, Manifold};
use super::pairs::PairsByBody;
use super::record::Record;
use super::step::Step;
use crate::dynamics::batches::Batches;
use crate::pairs::Clusters;

/// In a substep, an island has at most this many impacts, plus [`IMPACTS_PER_BODY`] for each of its
/// bodies. The support stage stops any approach that is left, without a rebound. A body that is a
/// million times as heavy as the one that it drives into a wall needs 3,141 impacts.
const IMPACT_ALLOWANCE: usize = 4096;
const IMPACTS_PER_BODY: usize = 8;

/// Inelastic impacts in a chain may go on for ever, each slower than the last. They are followed
/// down to this share of the speed of the impact that started them.
const CUTOFF: f64 = 1e-3;

/// In deciding whether to follow a chain, a lower restitution counts as this. A hard blow must
/// cross even a contact that has no rebound, since the next contact may have one.
const LEAST_RESTITUTION: f64 = 0.1;

/// Where a contact's constraint is stored, and when it next has an impact.
struct Contact {
    group: u32,
    entry: u32,
    /// The time of its event in the queue, or infinity. Its other events there are stale.
    due: f64,
}

/// Events are ordered by their fields, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// From the start of the substep. It is never negative, so its bits sort as it does.
    time_bits: u64,
    /// Impacts at one time go in the order in which they were caused, as a wave does.
    sequence: usize,
    contact: u32,
    /// The slowest approach that this chain of impacts is followed to.
    cutoff_bits: u64,
}

pub(super) struct Propagation<'a> {
    step: &'a Step<'a>,
    manifolds: &'a [Manifold],
    islands: &'a Clusters,
    substep: f64,
    contacts: Vec<Contact>,
    /// For each supported body, by rank, the contacts that it is in.
    contacts_by_body: PairsByBody,
    events: BinaryHeap<Reverse<Event>>,
    /// Counts the events.
    sequence: usize,
    /// The contacts that may have an impact in a later substep.
    closing: Vec<u32>,
    pub records: Vec<Record>,
}

impl<'a> Propagation<'a> {
    /// Returns `None` if no contact can have an impact in this step.
    pub fn new(
        batches: &Batches<Group>,
        bodies: usize,
        manifolds: &'a [Manifold],
        islands: &'a Clusters,
        substep: f64,
        step: &'a Step<'a>,
    ) -> Option<Self> {
        if batches.iter().all(|group| group.closing.is_empty()) {
            return None;
        }
        let mut contacts = Vec::with_capacity(manifolds.len());
        let mut pairs = Vec::with_capacity(manifolds.len());
        let mut closing = Vec::new();
        for (group, index) in batches.iter().zip(0..) {
            let first = contacts.len() as u32;
            closing.extend(group.closing.iter().map(|entry| first + entry));
            pairs.extend(group.entries.iter().map(|entry| entry.ranks));
            contacts.extend((0..group.entries.len() as u32).map(|entry| Contact {
                group: index,
                entry,
                due: f64::INFINITY,
            }));
        }
        Some(Self {
            step,
            manifolds,
            islands,
            substep,
            contacts,
            contacts_by_body: PairsByBody::new(bodies, &pairs),
            events: BinaryHeap::new(),
            sequence: 0,
            closing,
            records: Vec::new(),
        })
    }

    /// Resolves the impacts of the substep that begins at `start`.
    pub fn resolve(&mut self, batches: &mut Batches<Group>, motions: &mut [Motion], start: f64) {
        let groups: &mut Vec<_> = &mut batches.0.iter_mut().flatten().flatten().collect();
        let mut closing = std::mem::take(&mut self.closing);
        closing.sort_unstable();
        closing.dedup();
        for contact in closing {
            self.predict(contact, groups, motions, 0.0, 0.0);
        }
        let mut impacts_by_island = vec![0; self.islands.sizes().len()];
        let mut neighbours = Vec::new();
        while let Some(Reverse(event)) = self.events.pop() {
            let time = f64::from_bits(event.time_bits);
            let contact = &mut self.contacts[event.contact as usize];
            if contact.due != time {
                continue;
            }
            contact.due = f64::INFINITY;
            let group = &mut *groups[contact.group as usize];
            let entry = contact.entry as usize;
            let ranks = group.entries[entry].ranks;
            let [body, _] = self.manifolds[group.entries[entry].manifold as usize].pair;
            let island = self.islands.labels()[body as usize] as usize;
            let size = self.islands.sizes()[island] as usize;
            impacts_by_island[island] += 1;
            if impacts_by_island[island] > IMPACT_ALLOWANCE + IMPACTS_PER_BODY * size {
                continue;
            }
            let cutoff = f64::from_bits(event.cutoff_bits);
            let Some(speed) = self.solve_impact(group, entry, motions, start, time, cutoff) else {
                continue;
            };
            let cutoff = cutoff.max(CUTOFF * speed);
            for rank in ranks
                .into_iter()
                .filter(|&rank| (rank as usize) < motions.len())
            {
                let of_body = self.contacts_by_body.of(rank).iter();
                neighbours.extend(of_body.filter(|&&other| other != event.contact));
            }
            // The rebound at one corner of a box may drive another corner in.
            neighbours.push(event.contact);
            for contact in neighbours.drain(..) {
                self.predict(contact, groups, motions, time, cutoff);
            }
        }
    }

    /// Queues a contact's next impact if that is in this substep, or else notes it for later.
    fn predict(
        &mut self,
        index: u32,
        groups: &mut [&mut Group],
        motions: &[Motion],
        now: f64,
        cutoff: f64,
    ) {
        let contact = &mut self.contacts[index as usize];
        let group = &mut *groups[contact.group as usize];
        let entry = &group.entries[contact.entry as usize];
        let least_speed = least_speed(entry, cutoff);
        let mut pair = motions_of(entry.ranks, motions);
        // Gravity may yet close this much of a gap within the substep.
        let fall = 2.0 * self.step.physics.gravity.length() * self.substep * self.substep;
        let mut due = f64::INFINITY;
        let mut closes_later = false;
        let view = group.view(contact.entry as usize);
        for Closing { gap, speed } in view.closings(&pair.each_mut()) {
            if speed > least_speed {
                if gap <= speed * self.substep + fall {
                    let time = (gap / speed).min(self.substep);
                    due = due.min(if time > now { time } else { now });
                }
                closes_later |= gap < (speed + self.step.resting_speed) * self.step.dt;
            }
        }
        if due.is_infinite() {
            self.closing.extend(closes_later.then_some(index));
        } else if due != contact.due {
            self.sequence += 1;
            self.events.push(Reverse(Event {
                time_bits: due.to_bits(),
                sequence: self.sequence,
                contact: index,
                cutoff_bits: cutoff.to_bits(),
            }));
        }
        contact.due = due;
    }

    /// Applies the impact at one contact, `time` into the substep. Returns its speed of approach.
    fn solve_impact(
        &mut self,
        group: &mut Group,
        entry: usize,
        motions: &mut [Motion],
        start: f64,
        time: f64,
        cutoff: f64,
    ) -> Option<f64> {
        let least_speed = least_speed(&group.entries[entry], cutoff);
        let ranks = group.entries[entry].ranks;
        let slop = group.entries[entry].slop;
        let manifold = &self.manifolds[group.entries[entry].manifold as usize];
        let view = group.view(entry);
        let mut pair = motions_of(ranks, motions);
        let mut gaps = [f64::INFINITY; MAX_POINTS];
        let mut nearest = f64::INFINITY;
        let mut speed = 0.0_f64;
        for (closing, gap) in view.closings(&pair.each_mut()).zip(&mut gaps) {
            *gap = closing.gap - closing.speed * time;
            if closing.speed > least_speed {
                nearest = nearest.min(*gap);
                speed = speed.max(closing.speed);
            }
        }
        if nearest.is_infinite() {
            return None;
        }
        let touches = gaps.map(|gap| gap <= nearest.max(0.0) + slop);

        // The speed that gravity has added by this time makes up exactly for the potential energy
        // of the displacement below.
        for (motion, rank) in pair.iter_mut().zip(ranks) {
            if (rank as usize) < motions.len() {
                motion.velocity += self.step.physics.gravity * time;
            }
        }
        let before = pair;
        let impulse = view.solve_impact_at(touches, &mut pair.each_mut())?;
        for ((rank, before), after) in ranks.into_iter().zip(before).zip(pair) {
            if let Some(motion) = motions.get_mut(rank as usize) {
                let velocity_change = after.velocity - before.velocity;
                let spin_change = after.spin - before.spin;
                motion.velocity += velocity_change;
                motion.spin += spin_change;
                motion.shift -= velocity_change * time;
                motion.turn -= spin_change * time;
            }
        }
        self.records
            .push(Record::new(start + time, manifold, impulse));
        Some(speed)
    }
}

/// The slowest approach that is an impact at a contact. `cutoff` is that of the chain of impacts
/// that has reached it, or zero if none has.
///
/// A chain is followed only while the rebound too is faster than a resting contact. Most impacts in
/// a falling pile are slower, and the contact solver does the same work for much less.
fn least_speed(entry: &Entry, cutoff: f64) -> f64 {
    if cutoff == 0.0 {
        return entry.impact_speed;
    }
    let restitution = entry.constraint.restitution().max(LEAST_RESTITUTION);
    cutoff.max(entry.impact_speed / restitution)
}

/// Copies of the motions of two bodies. A frozen body has no rank, and is still.
fn motions_of(ranks: [u32; 2], motions: &[Motion]) -> [Motion; 2] {
    ranks.map(|rank| motions.get(rank as usize).copied().unwrap_or_default())
}
