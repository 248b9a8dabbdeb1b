//! One window on all cores, with the result of taking every event in order on one.
//!
//! Each block first runs alone. Regions are then joined two by two: the pairs across the seam are
//! tested against the logged histories, and only what they disturb is redone. A join is one pass
//! forward in time, so nothing is iterated, and the work at a seam follows its area.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::body::{Body, NO_ENTRY};
use super::event::Event;
use super::region::{BLOCK, Entry, Region};
use super::rules::Rules;
use crate::Pair;
use crate::dynamics::Impact;
use crate::dynamics::ledger::Ledger;

/// The buffers that windows reuse.
#[derive(Default)]
pub(super) struct Windows {
    logs: Vec<Vec<Entry>>,
    /// The time, the block and the entry of each impact that stands.
    impacts: Vec<(u64, u32, u32)>,
}

impl Windows {
    /// Takes every impact up to the end of the window, or up to an event that cuts it short, and
    /// returns where it stopped.
    pub fn run(&mut self, rules: Rules, bodies: &mut [Body], ledger: &mut Ledger) -> Event {
        let blocks = bodies.len().div_ceil(BLOCK).max(1);
        self.logs.resize_with(blocks, Vec::new);
        let end = AtomicU64::new(rules.end.to_bits());
        let (horizon, _) = solve(rules, &end, 0, bodies, &mut self.logs);
        ledger.watch.lap("response");
        self.commit(&horizon, bodies, ledger);
        ledger.watch.lap("ordering");
        horizon
    }

    /// Undoes what lies past the horizon, and records the rest for good.
    fn commit(&mut self, horizon: &Event, bodies: &mut [Body], ledger: &mut Ledger) {
        let blocks = bodies.par_chunks_mut(BLOCK).zip(&mut self.logs).enumerate();
        self.impacts.clear();
        self.impacts
            .par_extend(blocks.flat_map_iter(|(block, (bodies, log))| {
                let latest_first = log.iter().enumerate().rev();
                let taken = latest_first.filter(|(_, entry)| !entry.is_undone);
                taken.filter_map(move |(index, entry)| {
                    let leg = &mut bodies[entry.slot as usize % BLOCK].leg;
                    let stands = entry.event < *horizon;
                    if !stands {
                        *leg = entry.ended;
                    }
                    leg.previous = NO_ENTRY;
                    let key = (entry.event.time.to_bits(), block as u32, index as u32);
                    (stands && entry.slot == entry.event.slots[0]).then_some(key)
                })
            }));
        let entry = |key: &(u64, u32, u32)| &self.logs[key.1 as usize][key.2 as usize];
        self.impacts.par_sort_unstable_by(|a, b| {
            (a.0.cmp(&b.0)).then_with(|| entry(a).event.cmp(&entry(b).event))
        });
        for Entry { event, kick, .. } in self.impacts.iter().map(entry) {
            let impact = Impact {
                time: ledger.time + event.time,
                body: event.ids[0],
                partner: event.partner(),
                impulse: kick.impulse.into(),
            };
            ledger.record(impact, kick.virial);
        }
        self.logs.iter_mut().for_each(Vec::clear);
    }
}

/// Solves the blocks from slot `first` on. Returns the event before which their histories are
/// complete, and their pairs with later slots. `end` holds the bits of a time past which some
/// region has already found the window cut, which spares the others from going further.
fn solve(
    mut rules: Rules,
    end: &AtomicU64,
    first: usize,
    bodies: &mut [Body],
    logs: &mut [Vec<Entry>],
) -> (Event, Vec<Pair>) {
    let halves = (logs.len() > 1).then(|| {
        let (low_logs, high_logs) = logs.split_at_mut(logs.len() / 2);
        let (low, high) = bodies.split_at_mut(low_logs.len() * BLOCK);
        let middle = first + low.len();
        rayon::join(
            || solve(rules, end, first, low, low_logs),
            || solve(rules, end, middle, high, high_logs),
        )
    });
    rules.end = f64::from_bits(end.load(Relaxed));
    let mut horizon = Event::opening(rules.end);
    let mut region = Region::new(rules, first, bodies, logs);
    let outward = match halves {
        None => region.queue_all(),
        Some(((low_horizon, seam), (high_horizon, beyond))) => {
            horizon = horizon.min(low_horizon).min(high_horizon);
            [region.queue_pairs(seam), beyond].concat()
        }
    };
    let horizon = region.run(horizon);
    end.fetch_min(horizon.time.next_up().to_bits(), Relaxed);
    (horizon, outward)
}
