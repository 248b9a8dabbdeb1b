//! The impacts that the bodies of one block have had in a window, kept so that they can be undone.

use std::cmp::Ordering;

use glam::DVec3;

use super::body::{Body, Leg, NO_ENTRY};
use super::event::{Event, FIRST_WALL};
use super::rules::Kick;
use super::sum::ExactSum;
use crate::dynamics::Totals;

/// One body's side of an impact. The impact's time and depth are in the leg that it began.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The leg that the impact ended, which an undo restores.
    pub ended: Leg,
    pub partner_id: u32,
    pub partner_slot: u32,
    virial: f64,
}

/// Sums over the impacts that have not been undone. An impact between two bodies is counted from
/// the side with the lower id.
#[derive(Default)]
pub(super) struct Tally {
    collisions: u64,
    wall_impacts: u64,
    virial: ExactSum,
}

impl Tally {
    /// Counts the entry of the body with this id, or with a `sign` of -1 takes it out again.
    #[inline(always)]
    fn count(&mut self, id: u32, entry: &Entry, sign: i64) {
        if entry.partner_id >= FIRST_WALL {
            self.wall_impacts = self.wall_impacts.wrapping_add_signed(sign);
        } else if id < entry.partner_id {
            self.collisions = self.collisions.wrapping_add_signed(sign);
            self.virial.add(entry.virial * sign as f64);
        }
    }

    pub fn add_to(self, totals: &mut Totals) {
        totals.collisions += self.collisions;
        totals.wall_impacts += self.wall_impacts;
        totals.virial += self.virial.total();
    }
}

/// Entries are only ever added, so within a window an entry's index names the leg that it began.
#[derive(Default)]
pub(super) struct Log {
    entries: Vec<Entry>,
    /// The impulse of each entry, if the user keeps impacts.
    impulses: Option<Vec<DVec3>>,
    tally: Tally,
}

impl Log {
    /// Readies an empty log for a window.
    pub fn keep_impulses(&mut self, is_wanted: bool) {
        self.impulses = is_wanted.then(|| self.impulses.take().unwrap_or_default());
    }

    /// Logs the end of the body's leg in `event`, in which it is `side` 0 or 1. Returns the index.
    #[inline(always)]
    pub fn push(&mut self, body: &Body, event: &Event, side: usize, kick: &Kick) -> u32 {
        let entry = Entry {
            ended: body.leg,
            partner_id: event.ids[1 - side],
            partner_slot: event.slots[1 - side],
            virial: kick.virial,
        };
        self.tally.count(body.id, &entry, 1);
        if let Some(impulses) = &mut self.impulses {
            impulses.push(kick.impulse);
        }
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }

    /// The entry of the impact that began a leg, if that was in this window.
    #[inline(always)]
    pub fn origin(&self, leg: &Leg) -> Option<&Entry> {
        self.entries.get(leg.entry as usize)
    }

    /// What the first body gained in the impact that began a leg, if impulses are kept.
    pub fn impulse(&self, leg: &Leg) -> Option<DVec3> {
        self.impulses.as_ref()?.get(leg.entry as usize).copied()
    }

    /// Compares the beginning of a leg, of the body with this id, with `event`. A leg from before
    /// the window comes before every event.
    #[inline(always)]
    pub fn compare(&self, id: u32, leg: &Leg, event: &Event) -> Ordering {
        // Most comparisons end here, and so never wait for the entry to come from memory.
        if leg.start < event.time || leg.entry == NO_ENTRY {
            return Ordering::Less;
        }
        self.event_of(id, leg).cmp(event)
    }

    /// The impact that began a logged leg, with only the fields that order events.
    #[inline(always)]
    pub fn event_of(&self, id: u32, leg: &Leg) -> Event {
        let partner = self.entries[leg.entry as usize].partner_id;
        Event {
            depth: leg.depth,
            ids: [id.min(partner), id.max(partner)],
            ..Event::before_all_at(leg.start)
        }
    }

    /// Undoes the body's latest impact, unless that came before `event`. Returns the impact, and
    /// the partner's slot.
    #[inline(always)]
    pub fn undo_latest(&mut self, body: &mut Body, event: &Event) -> Option<Undone> {
        if self.compare(body.id, &body.leg, event).is_lt() {
            return None;
        }
        let entry = &self.entries[body.leg.entry as usize];
        let undone = Undone {
            event: self.event_of(body.id, &body.leg),
            partner_slot: (entry.partner_id < FIRST_WALL).then_some(entry.partner_slot),
        };
        self.tally.count(body.id, entry, -1);
        body.leg = entry.ended;
        Some(undone)
    }

    /// Empties the log at the end of a window, and moves its sums to `tally`.
    pub fn drain_into(&mut self, tally: &mut Tally) {
        let own = std::mem::take(&mut self.tally);
        tally.collisions += own.collisions;
        tally.wall_impacts += own.wall_impacts;
        tally.virial.merge(&own.virial);
        self.entries.clear();
        self.impulses.iter_mut().for_each(Vec::clear);
    }
}

/// An impact that one of its bodies has taken back.
pub(super) struct Undone {
    pub event: Event,
    /// The body that must take it back too. A wall has no slot.
    pub partner_slot: Option<u32>,
}
