//! A run of slots taken through a window in time order, blind to the bodies outside it.
//!
//! Every impact is logged with the leg that it ended. An impact that turns out to come earlier in
//! a body's history undoes the later ones, and all that followed from them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::body::{Body, Leg, NO_ENTRY};
use super::event::Event;
use super::rules::{Flight, Kick, Rules};
use crate::Pair;
use crate::dynamics::Partner;

/// Each block of this many slots has a log, and starts a window as a region of its own.
pub(super) const BLOCK: usize = if cfg!(test) { 32 } else { 4096 };

/// One body's side of an impact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub event: Event,
    pub slot: u32,
    pub ended: Leg,
    pub kick: Kick,
    pub is_undone: bool,
}

/// Whole blocks, with their logs and the events that await them.
pub(super) struct Region<'a> {
    rules: Rules<'a>,
    first: u32,
    bodies: &'a mut [Body],
    logs: &'a mut [Vec<Entry>],
    queue: BinaryHeap<Reverse<Event>>,
}

impl<'a> Region<'a> {
    pub fn new(
        rules: Rules<'a>,
        first: usize,
        bodies: &'a mut [Body],
        logs: &'a mut [Vec<Entry>],
    ) -> Self {
        Self {
            rules,
            first: first as u32,
            bodies,
            logs,
            queue: BinaryHeap::new(),
        }
    }

    /// Queues the events of bodies that have no history yet. Returns their pairs with later slots
    /// outside the region.
    pub fn queue_all(&mut self) -> Vec<Pair> {
        let (mut events, mut outward) = (Vec::new(), Vec::new());
        let slots = self.first..self.first + self.bodies.len() as u32;
        // A pass of its own streams the block into the cache, before the pairs jump about in it.
        for slot in slots.clone() {
            if let Some(event) = self.rules.lone_event(self.latest(slot)) {
                events.push(Reverse(event));
            }
        }
        for slot in slots {
            let flight = self.latest(slot);
            for &other in self.rules.neighbours.after(slot) {
                if !self.holds(other) {
                    outward.push(Pair::new(slot, other));
                } else if let Some(event) = self.rules.pair_impact(flight, self.latest(other)) {
                    events.push(Reverse(event));
                }
            }
        }
        self.queue = events.into();
        outward
    }

    /// Queues the impacts that the histories of these pairs have overlooked. Returns the pairs
    /// that reach outside the region.
    pub fn queue_pairs(&mut self, pairs: Vec<Pair>) -> Vec<Pair> {
        let mut queue = std::mem::take(&mut self.queue);
        let (inside, outward): (Vec<Pair>, _) =
            pairs.into_iter().partition(|pair| self.holds(pair.j));
        for pairs in inside.chunks(64) {
            self.prefetch(bytemuck::cast_slice(pairs));
            for pair in pairs {
                let mut flight = Some(self.latest(pair.i));
                while let Some(current) = flight {
                    self.predict_against(current, pair.j, &mut queue);
                    flight = self.before(current);
                }
            }
        }
        self.queue = queue;
        outward
    }

    /// Loads these slots' last two legs in loops with no branch to wait on, so that their cache
    /// misses overlap.
    #[inline(always)]
    fn prefetch(&self, slots: &[u32]) {
        let ends = |leg: &Leg| leg.position.x.to_bits() ^ u64::from(leg.previous);
        let bodies = || slots.iter().map(|slot| (slot - self.first) as usize);
        let mut sum = 0;
        for body in bodies().map(|index| &self.bodies[index]) {
            sum ^= ends(&body.leg) ^ body.radius.to_bits();
        }
        for index in bodies() {
            let (log, entry) = (
                &self.logs[index / BLOCK],
                self.bodies[index].leg.previous as usize,
            );
            let entry = log.get(entry.min(log.len().wrapping_sub(1)));
            sum ^= entry.map_or(0, |entry| ends(&entry.ended));
        }
        std::hint::black_box(sum);
    }

    /// Takes the events before `horizon`. Returns the event that it had to stop at: `horizon`, an
    /// escape, or the impact that would have made the logs too long.
    pub fn run(&mut self, horizon: Event) -> Event {
        let mut budget = self.bodies.len() / 2 + BLOCK / 4;
        let mut changed = Vec::new();
        while let Some(Reverse(event)) = self.queue.pop().filter(|next| next.0 < horizon) {
            if !self.is_due(&event) {
                continue;
            }
            if event.is_escape() || budget == 0 {
                return event;
            }
            budget -= 1;
            self.undo_from(&event, &mut changed);
            self.respond(&event);
            let mut queue = std::mem::take(&mut self.queue);
            for slot in changed.drain(..) {
                self.predict(slot, &mut queue);
            }
            self.queue = queue;
        }
        horizon
    }

    /// Whether the legs that lead up to a queued event still give it, and it is not yet taken.
    fn is_due(&self, event: &Event) -> bool {
        let Some(a) = self.leading_to(event, event.slots[0]) else {
            return false;
        };
        let predicted = match *event.bodies() {
            [_, other] => {
                (self.leading_to(event, other)).and_then(|b| self.rules.pair_impact(a, b))
            }
            _ => self.rules.lone_event(a),
        };
        predicted == Some(*event)
    }

    /// The body's flight just before `event`, unless its history already has that event.
    fn leading_to(&self, event: &Event, slot: u32) -> Option<Flight<'_>> {
        let mut flight = self.latest(slot);
        while let Some(entry) = self.origin(flight).filter(|entry| entry.event >= *event) {
            if entry.event == *event {
                return None;
            }
            flight.leg = &entry.ended;
        }
        Some(flight)
    }

    /// Undoes whatever the event's bodies did after it, and whatever depended on that. Lists every
    /// body whose future is now open.
    fn undo_from(&mut self, event: &Event, changed: &mut Vec<u32>) {
        let mut pending = Vec::new();
        for &slot in event.bodies() {
            self.rewind(slot, event, &mut pending);
            changed.push(slot);
        }
        while let Some((slot, undone)) = pending.pop() {
            if self.rewind(slot, &undone, &mut pending) {
                changed.push(slot);
            }
        }
    }

    /// Takes one body back to just before `event`, and notes the partners that must follow.
    /// Returns whether there was anything to undo.
    fn rewind(&mut self, slot: u32, event: &Event, partners: &mut Vec<(u32, Event)>) -> bool {
        let index = (slot - self.first) as usize;
        let (leg, log) = (&mut self.bodies[index].leg, &mut self.logs[index / BLOCK]);
        let latest = leg.previous;
        while let Some(entry) = log.get_mut(leg.previous as usize) {
            if entry.event < *event {
                break;
            }
            (*leg, entry.is_undone) = (entry.ended, true);
            let others = entry.event.bodies().iter().filter(|&&other| other != slot);
            partners.extend(others.map(|&other| (other, entry.event)));
        }
        leg.previous != latest
    }

    fn respond(&mut self, event: &Event) {
        let flight = self.latest(event.slots[0]);
        let kick = match event.partner() {
            Partner::Wall(wall) => self.rules.wall_kick(flight, wall, event.time),
            Partner::Body(_) => {
                let other = self.latest(event.slots[1]);
                self.rules.pair_kick(flight, other, event.time)
            }
        };
        for (&slot, impulse) in event.bodies().iter().zip([kick.impulse, -kick.impulse]) {
            self.begin_leg(slot, event, impulse, kick);
        }
    }

    fn begin_leg(&mut self, slot: u32, event: &Event, impulse: DVec3, kick: Kick) {
        let index = (slot - self.first) as usize;
        let (body, log) = (&mut self.bodies[index], &mut self.logs[index / BLOCK]);
        let ended = body.leg;
        let (position, velocity) = ended.at(event.time, self.rules.physics.gravity);
        body.leg = Leg {
            position,
            velocity: velocity + impulse / body.mass,
            start: event.time,
            depth: event.depth,
            rounds: ended.rounds + 1,
            previous: log.len() as u32,
        };
        log.push(Entry {
            event: *event,
            slot,
            ended,
            kick,
            is_undone: false,
        });
    }

    /// Queues all that a body's latest leg may run into.
    fn predict(&self, slot: u32, queue: &mut BinaryHeap<Reverse<Event>>) {
        let flight = self.latest(slot);
        if let Some(event) = self.rules.lone_event(flight) {
            queue.push(Reverse(event));
        }
        for &other in self.rules.neighbours.of(slot) {
            if self.holds(other) {
                self.predict_against(flight, other, queue);
            }
        }
    }

    /// Queues the flight's impacts with every leg of `other` that it may share a moment with.
    #[inline(always)]
    fn predict_against(&self, flight: Flight, other: u32, queue: &mut BinaryHeap<Reverse<Event>>) {
        let mut next = Some(self.latest(other));
        while let Some(other) = next {
            if let Some(event) = self.rules.pair_impact(flight, other) {
                queue.push(Reverse(event));
            }
            if (other.leg.start, other.leg.depth) < (flight.leg.start, flight.leg.depth) {
                break;
            }
            next = self.before(other);
        }
    }

    #[inline(always)]
    fn holds(&self, slot: u32) -> bool {
        (slot.wrapping_sub(self.first) as usize) < self.bodies.len()
    }

    #[inline(always)]
    fn latest(&self, slot: u32) -> Flight<'_> {
        let body = &self.bodies[(slot - self.first) as usize];
        let leg = &body.leg;
        Flight { slot, body, leg }
    }

    /// The entry of the impact that began a flight, if that was in this window.
    #[inline(always)]
    fn origin(&self, flight: Flight) -> Option<&Entry> {
        let (block, entry) = (
            (flight.slot - self.first) as usize / BLOCK,
            flight.leg.previous,
        );
        (entry != NO_ENTRY).then(|| &self.logs[block][entry as usize])
    }

    #[inline(always)]
    fn before<'s>(&'s self, flight: Flight<'s>) -> Option<Flight<'s>> {
        let leg = &self.origin(flight)?.ended;
        Some(Flight { leg, ..flight })
    }
}
