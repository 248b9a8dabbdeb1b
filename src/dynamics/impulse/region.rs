//! Takes a region's events through a window in time order, ignoring the bodies outside it.
//!
//! Every impact is logged with the leg that it ended. An impact that turns out to come earlier in
//! a body's history undoes the later ones, and all that followed from them.
//!
//! That also allows impacts to be taken a batch at a time, before looking ahead from any of them.
//! The few that this takes too soon are undone. In return, each loop runs over independent work,
//! which fills the vector lanes and lets the processor overlap its cache misses.

use std::cmp::Ordering;

use super::blocks::{BLOCK, middle};
use super::body::{Body, Leg, NO_ENTRY};
use super::event::Event;
use super::log::{Log, Undone};
use super::queue::Queue;
use super::rules::{Flight, Kick, Rules};
use super::slot_pairs::SlotPairs;
use super::swept::{Change, Paths, SweptTest};
use super::trace::{Trace, Tracer};
use crate::Pair;
use crate::dynamics::Partner;

/// The events in a batch. It is small beside a block, so that few of them share a body.
const BATCH: usize = if cfg!(test) { 6 } else { 48 };

/// The bodies of some whole blocks, with all that changes along with them.
pub(super) struct Blocks<'a> {
    /// The slot of the first body.
    pub first: u32,
    pub bodies: &'a mut [Body],
    pub traces: &'a mut [Trace],
    pub logs: &'a mut [Log],
}

impl Blocks<'_> {
    /// There must be two blocks at least.
    pub fn halves(&mut self) -> [Blocks<'_>; 2] {
        let middle = middle(self.bodies.len());
        let (low_bodies, high_bodies) = self.bodies.split_at_mut(middle);
        let (low_traces, high_traces) = self.traces.split_at_mut(middle);
        let (low_logs, high_logs) = self.logs.split_at_mut(middle / BLOCK);
        let low = Blocks {
            first: self.first,
            bodies: low_bodies,
            traces: low_traces,
            logs: low_logs,
        };
        let high = Blocks {
            first: self.first + middle as u32,
            bodies: high_bodies,
            traces: high_traces,
            logs: high_logs,
        };
        [low, high]
    }

    #[inline(always)]
    fn log(&self, slot: u32) -> &Log {
        &self.logs[(slot - self.first) as usize / BLOCK]
    }

    #[inline(always)]
    fn latest(&self, slot: u32) -> Flight<'_> {
        let body = &self.bodies[(slot - self.first) as usize];
        let leg = &body.leg;
        Flight { slot, body, leg }
    }

    /// The same body's flight before this one, if that ended in this window.
    #[inline(always)]
    fn before<'s>(&'s self, flight: Flight<'s>) -> Option<Flight<'s>> {
        let leg = &self.log(flight.slot).origin(flight.leg)?.ended;
        Some(Flight { leg, ..flight })
    }

    /// Visits the body's flights that end after `time`, from the latest back, each with its end.
    #[inline(always)]
    fn flights_since(&self, slot: u32, time: f64, mut visit: impl FnMut(Flight, f64)) {
        let mut next = Some(self.latest(slot));
        let mut end = f64::INFINITY;
        while let Some(flight) = next {
            visit(flight, end);
            end = flight.leg.start;
            if end < time {
                break;
            }
            next = self.before(flight);
        }
    }

    /// The traces from this share of the window on.
    #[inline(always)]
    fn paths(&self, from: f32) -> Paths<'_> {
        Paths {
            first: self.first,
            traces: self.traces,
            from,
        }
    }
}

/// What the regions of a window share.
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    pub rules: Rules<'a>,
    pub tracer: Tracer,
    pub swept_test: SweptTest,
}

/// How far a region got, and what is left for when it is joined to its neighbour.
pub(super) struct Outcome {
    /// Every event before this one has been taken. Later ones may be missing.
    pub horizon: Event,
    /// The pairs that may meet, of a slot `i` in the region and a slot `j` outside it.
    pub outward: SlotPairs,
}

/// Whole blocks, and the events that await them.
pub(super) struct Region<'a> {
    window: Window<'a>,
    blocks: Blocks<'a>,
    queue: Queue,
    outward: SlotPairs,
    /// The bodies whose paths this batch has changed.
    changes: Vec<Change>,
    /// Whether the batch has undone any impact.
    has_undone: bool,
    /// Each changed body paired with each of its neighbours.
    listed: SlotPairs,
    /// Those of the `listed` pairs that pass the swept test.
    candidates: SlotPairs,
}

impl<'a> Region<'a> {
    fn new(window: Window<'a>, blocks: Blocks<'a>, expected_events: usize) -> Self {
        Self {
            queue: Queue::new(window.rules.start, window.rules.end, expected_events),
            window,
            blocks,
            outward: SlotPairs::default(),
            changes: Vec::new(),
            has_undone: false,
            listed: SlotPairs::default(),
            candidates: SlotPairs::default(),
        }
    }

    /// A region of one block, at the start of the window. `candidates` are the pairs that passed
    /// the swept test and whose `i` is in the block.
    pub fn of_block(window: Window<'a>, block: Blocks<'a>, candidates: &SlotPairs) -> Self {
        let mut region = Self::new(window, block, candidates.len());
        let blocks = &region.blocks;
        let rules = &window.rules;
        let slots = blocks.first..blocks.first + blocks.bodies.len() as u32;
        // Reading the block's data in order now is far faster than missing the cache at each event
        // later.
        load_into_cache(bytemuck::cast_slice(blocks.traces));
        load_into_cache(rules.neighbours.rows().of_all(slots.clone()));
        for slot in slots {
            if let Some(event) = rules.wall_or_escape_event(blocks.latest(slot)) {
                region.queue.push(event);
            }
        }
        let inside = &mut region.candidates;
        (window.swept_test).partition(candidates, &blocks.paths(0.0), inside, &mut region.outward);
        for pair in inside.iter() {
            if let Some(event) = rules.pair_impact(blocks.latest(pair.i), blocks.latest(pair.j)) {
                region.queue.push(event);
            }
        }
        region
    }

    /// Joins two regions that have each been run, and queues the impacts across the seam between
    /// them.
    pub fn of_halves(window: Window<'a>, blocks: Blocks<'a>, halves: [SlotPairs; 2]) -> Self {
        let paths = &blocks.paths(0.0);
        let mut outward = SlotPairs::default();
        let mut across = SlotPairs::default();
        for half in &halves {
            (window.swept_test).partition(half, paths, &mut across, &mut outward);
        }
        let mut candidates = SlotPairs::default();
        window.swept_test.filter(&across, paths, &mut candidates);
        // Both halves may have listed a pair.
        let in_order = |pair: Pair| Pair::new(pair.i.min(pair.j), pair.i.max(pair.j));
        let mut seam: Vec<Pair> = candidates.iter().map(in_order).collect();
        seam.sort_unstable_by_key(|pair| u64::from(pair.i) << 32 | u64::from(pair.j));
        seam.dedup();

        let mut region = Self::new(window, blocks, seam.len());
        region.outward = outward;
        for pairs in seam.chunks(BATCH) {
            region.prefetch(pairs.iter().flat_map(|pair| [pair.i, pair.j]));
            for &pair in pairs {
                region.predict_since(pair, f64::NEG_INFINITY);
            }
        }
        region
    }

    /// Whether prefetching is needless: a single block was loaded whole when its region was made.
    fn is_in_cache(&self) -> bool {
        self.blocks.logs.len() == 1
    }

    /// Loads these slots' last two legs in loops with no branch to wait on, so that their cache
    /// misses overlap.
    #[inline(always)]
    fn prefetch(&self, slots: impl Iterator<Item = u32> + Clone) {
        if self.is_in_cache() {
            return;
        }
        let ends = |leg: &Leg| leg.position.x.to_bits() ^ u64::from(leg.entry);
        let flights = slots.map(|slot| self.blocks.latest(slot));
        let mut sum = 0;
        for flight in flights.clone() {
            sum ^= ends(flight.leg) ^ u64::from(flight.body.id);
        }
        for flight in flights {
            sum ^= ends(self.blocks.before(flight).unwrap_or(flight).leg);
        }
        std::hint::black_box(sum);
    }

    /// Loads all that the events' bodies will need in an impact and after it.
    fn prefetch_for(&self, events: &[Event]) {
        if self.is_in_cache() {
            return;
        }
        let mut slots = [0; 2 * BATCH];
        for (slots, event) in slots.as_chunks_mut().0.iter_mut().zip(events) {
            *slots = [event.slots[0], event.bodies()[event.bodies().len() - 1]];
        }
        let slots = &slots[..2 * events.len()];
        let neighbours = self.window.rules.neighbours;
        let mut sum = 0;
        for &slot in slots {
            sum ^= self.blocks.traces[(slot - self.blocks.first) as usize].history;
            let envelope = neighbours.envelope(slot);
            sum ^= (envelope.centre[0].to_bits() ^ envelope.radius.to_bits()) as u32;
            sum ^= neighbours.rows().starts[slot as usize];
        }
        self.prefetch(slots.iter().copied());
        for &slot in slots {
            let row = neighbours.rows().of(slot);
            sum ^= row.first().unwrap_or(&0) ^ row.last().unwrap_or(&0);
        }
        std::hint::black_box(sum);
    }

    /// Takes the events before `horizon`. It stops sooner at an escape, or at the impact that
    /// would have made the logs too long.
    pub fn run(mut self, mut horizon: Event) -> Outcome {
        let mut budget = self.blocks.bodies.len() / 2 + BLOCK / 4;
        let mut batch = Vec::with_capacity(BATCH);
        'batches: loop {
            batch.clear();
            let due = std::iter::from_fn(|| self.queue.pop().filter(|next| *next < horizon));
            batch.extend(due.take(BATCH));
            let Some(earliest) = batch.first() else {
                break;
            };
            self.prefetch_for(&batch);
            for (place, event) in batch.iter().enumerate() {
                if !self.is_due(event) {
                    continue;
                } else if !event.is_escape() && budget > 0 {
                    budget -= 1;
                    self.undo_from(event);
                    self.respond(event);
                } else if self.changes.is_empty() {
                    horizon = *event;
                    break 'batches;
                } else {
                    // The batch's changes may yet lead to something earlier.
                    batch[place..]
                        .iter()
                        .for_each(|&event| self.queue.push(event));
                    break;
                }
            }
            self.look_ahead(earliest.time);
        }
        Outcome {
            horizon,
            outward: self.outward,
        }
    }

    /// Whether the legs that gave a queued event still lead up to it, and it is not yet taken.
    #[inline(always)]
    fn is_due(&self, event: &Event) -> bool {
        let mut sides = event.bodies().iter().zip(event.legs);
        sides.all(|(&slot, leg)| {
            let latest = self.blocks.latest(slot);
            latest.leg.entry == leg || self.leg_before(latest, event) == Some(leg)
        })
    }

    /// The body's leg just before `event`, unless its history already has that event.
    #[inline(always)]
    fn leg_before<'s>(&'s self, mut flight: Flight<'s>, event: &Event) -> Option<u32> {
        let log = self.blocks.log(flight.slot);
        loop {
            match log.compare(flight.body.id, flight.leg, event) {
                Ordering::Less => return Some(flight.leg.entry),
                Ordering::Equal => return None,
                Ordering::Greater => flight = self.blocks.before(flight)?,
            }
        }
    }

    /// Undoes whatever the event's bodies did after it, and whatever depended on that.
    #[inline(always)]
    fn undo_from(&mut self, event: &Event) {
        let mut pending = Vec::new();
        for (&slot, leg) in event.bodies().iter().zip(event.legs) {
            if self.blocks.latest(slot).leg.entry != leg {
                self.rewind(slot, event, &mut pending);
            }
        }
        while let Some(undone) = pending.pop() {
            if let Some(slot) = undone.partner_slot
                && self.rewind(slot, &undone.event, &mut pending)
            {
                self.has_undone = true;
                self.changes.push(Change {
                    slot,
                    except: slot,
                    lists_outside: false,
                });
            }
        }
    }

    /// Takes one body back to just before `event`, and notes the impacts that its partners must
    /// undo too. Returns whether there were any.
    fn rewind(&mut self, slot: u32, event: &Event, pending: &mut Vec<Undone>) -> bool {
        let index = (slot - self.blocks.first) as usize;
        let body = &mut self.blocks.bodies[index];
        let log = &mut self.blocks.logs[index / BLOCK];
        let latest = body.leg.entry;
        pending.extend(std::iter::from_fn(|| log.undo_latest(body, event)));
        let has_changed = body.leg.entry != latest;
        if has_changed {
            let trace = &mut self.blocks.traces[index];
            *trace = self.window.tracer.after_undo(body, trace);
        }
        has_changed
    }

    #[inline(always)]
    fn respond(&mut self, event: &Event) {
        let rules = &self.window.rules;
        let flight = self.blocks.latest(event.slots[0]);
        match event.partner() {
            Partner::Wall(wall) => {
                let kick = rules.wall_kick(flight, wall, event.time);
                self.begin_leg(event, 0, &kick);
            }
            Partner::Body(_) => {
                let kick = rules.pair_kick(flight, self.blocks.latest(event.slots[1]), event.time);
                self.begin_leg(event, 0, &kick);
                self.begin_leg(event, 1, &kick);
            }
        }
    }

    /// Logs the impact for one of its bodies, and starts that body's next leg. `side` is 0 for the
    /// first body and 1 for the second.
    #[inline(always)]
    fn begin_leg(&mut self, event: &Event, side: usize, kick: &Kick) {
        let index = (event.slots[side] - self.blocks.first) as usize;
        let body = &mut self.blocks.bodies[index];
        let entry = self.blocks.logs[index / BLOCK].push(body, event, side, kick);
        let (position, velocity) = body.leg.at(event.time, self.window.rules.physics.gravity);
        let change = [kick.impulse, -kick.impulse][side] / body.mass;
        body.leg = Leg {
            position,
            velocity: velocity + change,
            start: event.time,
            depth: event.depth,
            rounds: body.leg.rounds + 1,
            entry,
        };
        let trace = &mut self.blocks.traces[index];
        *trace = self.window.tracer.after_impact(body, trace, change);
        self.changes.push(Change {
            slot: event.slots[side],
            except: event.slots[0],
            // The window's first swept test covered only first legs. So at a body's first impact,
            // all its neighbours outside the region become candidates.
            lists_outside: event.legs[side] == NO_ENTRY,
        });
    }

    /// Queues the events that follow from the changes of a batch that began at `time`.
    fn look_ahead(&mut self, time: f64) {
        let Window {
            rules,
            tracer,
            swept_test,
        } = &self.window;
        let paths = &self.blocks.paths(tracer.share(time));
        self.listed.clear();
        self.candidates.clear();
        let rows = rules.neighbours.rows();
        swept_test.list_neighbours(
            rows,
            &self.changes,
            paths,
            &mut self.listed,
            &mut self.outward,
        );
        swept_test.filter(&self.listed, paths, &mut self.candidates);

        // Usually only a changed body's latest leg needs predictions. After an undo, a body may
        // have gone back to an earlier leg that a later event of the batch then ended, so every leg
        // since the start of the batch is predicted again.
        let since = match std::mem::take(&mut self.has_undone) {
            true => time,
            false => f64::INFINITY,
        };
        for change in self.changes.drain(..) {
            self.blocks.flights_since(change.slot, since, |flight, _| {
                if let Some(event) = rules.wall_or_escape_event(flight) {
                    self.queue.push(event);
                }
            });
        }
        let candidates = std::mem::take(&mut self.candidates);
        self.prefetch(candidates.iter().map(|pair| pair.j));
        for pair in candidates.iter() {
            self.predict_since(pair, since);
        }
        self.candidates = candidates;
    }

    /// Queues the impacts of `j` with each flight of `i` that ends after `time`.
    #[inline(always)]
    fn predict_since(&mut self, pair: Pair, time: f64) {
        let Self {
            window,
            blocks,
            queue,
            ..
        } = self;
        blocks.flights_since(
            pair.i,
            time,
            #[inline(always)]
            |own, own_end| {
                blocks.flights_since(
                    pair.j,
                    own.leg.start,
                    #[inline(always)]
                    |other, other_end| {
                        // An impact after either leg's end is dropped. If that end is ever undone,
                        // the impact is predicted again.
                        let end = if own_end < other_end {
                            own_end
                        } else {
                            other_end
                        };
                        if other.leg.start <= end
                            && own.leg.start <= end
                            && let Some(event) = window.rules.pair_impact(own, other)
                            && event.time <= end
                        {
                            queue.push(event);
                        }
                    },
                );
            },
        );
    }
}

/// Reads a word from each cache line.
fn load_into_cache(words: &[u32]) {
    std::hint::black_box(words.iter().step_by(16).fold(0, |sum, word| sum ^ word));
}
