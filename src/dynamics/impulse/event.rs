//! Things that happen within a step, and the one order in which they do.

use std::cmp::Ordering;

use crate::dynamics::Partner;

/// In place of a second body's id: wall number 0. The other walls follow.
pub(super) const FIRST_WALL: u32 = 1 << 31;

/// In place of a second body's id: the first body may be leaving its envelope.
pub(super) const ESCAPE: u32 = u32::MAX;

/// The body or the wall that a second id stands for.
pub(super) fn partner(id: u32) -> Partner {
    id.checked_sub(FIRST_WALL)
        .map_or(Partner::Body(id), Partner::Wall)
}

/// An impact or an escape. Events are ordered by time, depth and ids, none of which depends on the
/// slots.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    /// From the start of the step.
    pub time: f64,
    /// The length of the chain of impacts at this same time that caused it. In a row of touching
    /// bodies, it sorts each impact after its cause.
    pub depth: u32,
    /// The lower id first.
    pub ids: [u32; 2],
    /// In the order of `ids`.
    pub slots: [u32; 2],
    /// The [entries](super::body::Leg::entry) of the legs that it was predicted from. It happens
    /// only if the bodies are still on those.
    pub legs: [u32; 2],
}

impl Event {
    /// A marker that sorts before every event at `time`.
    pub fn before_all_at(time: f64) -> Self {
        Self {
            time,
            depth: 0,
            ids: [0; 2],
            slots: [0; 2],
            legs: [0; 2],
        }
    }

    pub fn is_escape(&self) -> bool {
        self.ids[1] == ESCAPE
    }

    /// What the first body hits, in an event that is not an escape.
    pub fn partner(&self) -> Partner {
        partner(self.ids[1])
    }

    /// The slots of the one or two bodies involved.
    pub fn bodies(&self) -> &[u32] {
        &self.slots[..1 + usize::from(self.ids[1] < FIRST_WALL)]
    }
}

impl Ord for Event {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let ties = || (self.depth, self.ids).cmp(&(other.depth, other.ids));
        // Times are never negative, so their bits are in order.
        (self.time.to_bits().cmp(&other.time.to_bits())).then_with(ties)
    }
}

impl PartialOrd for Event {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Event {}
