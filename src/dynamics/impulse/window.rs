//! One window on all cores, with the result of taking every event in order on one.
//!
//! Each block first runs alone. Regions are then joined two by two: the pairs across the seam are
//! tested against the logged histories, and only what they disturb is redone. A join is one pass
//! forward in time, so nothing is iterated, and the work at a seam follows its area.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::DVec3;
use rayon::slice::ParallelSliceMut;

use super::blocks::BLOCK;
use super::body::{Body, CHUNK, NO_ENTRY};
use super::event::Event;
use super::log::{Log, Tally};
use super::region::{Blocks, Outcome, Region, Window};
use super::rules::Rules;
use super::slot_pairs::SlotPairs;
use super::swept::SweptTest;
use super::trace::{Trace, Tracer, Traces};
use crate::dynamics::ledger::Ledger;
use crate::dynamics::{Impact, Totals};
use crate::{Pair, PairFinder, Result, parallel};

/// The buffers that windows reuse, and the sums over the windows of a step.
#[derive(Default)]
pub(super) struct Windows {
    /// The pairs that the cull left, by the block of their first slot.
    candidates_by_block: Vec<SlotPairs>,
    /// The same as they come from a GPU.
    candidates: Vec<Pair>,
    logs: Vec<Log>,
    tally: Tally,
}

impl Windows {
    /// Takes every impact up to the end of the window, or up to an event that cuts it short, and
    /// returns where it stopped.
    pub fn run(
        &mut self,
        rules: Rules,
        bodies: &mut [Body],
        traces: &mut Traces,
        finder: &mut PairFinder,
        ledger: &mut Ledger,
    ) -> Result<Event> {
        let frame = rules.neighbours.frame();
        let window = Window {
            rules,
            tracer: Tracer::new(*frame, rules.physics.gravity, rules.start, rules.end),
            swept_test: SweptTest::new(rules.physics, frame),
        };
        let traces = traces.for_window(bodies, &window.tracer);
        ledger.watch.lap("traces");

        let block_count = bodies.len().div_ceil(BLOCK).max(1);
        self.cull(&window, traces, block_count, finder, ledger)?;
        ledger.watch.lap("swept cull");

        self.logs.resize_with(block_count, Log::default);
        for log in &mut self.logs {
            log.keep_impulses(ledger.impacts.is_some());
        }
        let blocks = Blocks {
            first: 0,
            bodies,
            traces,
            logs: &mut self.logs,
        };
        let end = AtomicU64::new(rules.end.to_bits());
        let horizon = solve(window, &end, blocks, &self.candidates_by_block).horizon;
        self.commit(&horizon, horizon.time < rules.end, bodies, ledger);
        ledger.watch.lap("response");
        Ok(horizon)
    }

    /// Finds the listed pairs that may meet in the window, on the GPU if that holds the list.
    fn cull(
        &mut self,
        window: &Window,
        traces: &[Trace],
        block_count: usize,
        finder: &mut PairFinder,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let by_block = &mut self.candidates_by_block;
        by_block.resize_with(block_count, SlotPairs::default);
        by_block.iter_mut().for_each(SlotPairs::clear);
        let periods = window.swept_test.periods();
        let words = bytemuck::cast_slice(traces);
        if finder.cull_on_gpu(&periods, words, &mut self.candidates, &mut ledger.watch)? {
            for &pair in &self.candidates {
                by_block[pair.i as usize / BLOCK].push(pair);
            }
        } else {
            let rows = window.rules.neighbours.rows();
            window.swept_test.cull(rows, traces, by_block);
        }
        Ok(())
    }

    /// Adds the sums of a step to the totals. Doing so after each window would make their rounding
    /// depend on where the windows were cut.
    pub fn finish_step(&mut self, totals: &mut Totals) {
        std::mem::take(&mut self.tally).add_to(totals);
    }

    /// Undoes the impacts past the horizon, where the window stopped, and makes the others final.
    fn commit(&mut self, horizon: &Event, is_cut: bool, bodies: &mut [Body], ledger: &mut Ledger) {
        if is_cut {
            let blocks = bodies.chunks_mut(BLOCK).zip(&mut self.logs);
            parallel::for_each(blocks, |(bodies, log)| {
                for body in bodies {
                    while log.undo_latest(body, horizon).is_some() {}
                }
            });
        }
        if let Some(impacts) = &mut ledger.impacts {
            list_impacts(bodies, &self.logs, ledger.time, impacts);
        }
        // The last window of a step need not clear the entries, since every leg is about to be
        // replaced.
        if is_cut {
            parallel::for_each(bodies.chunks_mut(CHUNK), |chunk| {
                chunk.iter_mut().for_each(|body| body.leg.entry = NO_ENTRY);
            });
        }
        for log in &mut self.logs {
            log.drain_into(&mut self.tally);
        }
    }
}

/// Runs some blocks as one region, by running its halves in parallel and joining them. `end` holds
/// the bits of the earliest time at which any region has had to stop, which spares the others from
/// going further.
fn solve(
    mut window: Window,
    end: &AtomicU64,
    mut blocks: Blocks,
    candidates_by_block: &[SlotPairs],
) -> Outcome {
    let halves = (blocks.logs.len() > 1).then(|| {
        let [low, high] = blocks.halves();
        parallel::join(
            || solve(window, end, low, candidates_by_block),
            || solve(window, end, high, candidates_by_block),
        )
    });
    window.rules.end = f64::from_bits(end.load(Relaxed));
    let horizon = Event::before_all_at(window.rules.end);
    let outcome = match halves {
        None => {
            let candidates = &candidates_by_block[blocks.first as usize / BLOCK];
            Region::of_block(window, blocks, candidates).run(horizon)
        }
        Some((low, high)) => Region::of_halves(window, blocks, [low.outward, high.outward])
            .run(horizon.min(low.horizon).min(high.horizon)),
    };
    end.fetch_min(outcome.horizon.time.next_up().to_bits(), Relaxed);
    outcome
}

/// Appends the logged impacts in their order, for a step that began at `step_start`.
fn list_impacts(bodies: &[Body], logs: &[Log], step_start: f64, impacts: &mut Vec<Impact>) {
    #[derive(Clone, Copy)]
    struct Logged {
        event: Event,
        impulse: DVec3,
    }
    let blocks = bodies.chunks(BLOCK).zip(logs);
    let of_blocks = parallel::map(blocks, |(bodies, log)| {
        let mut found = Vec::new();
        for body in bodies {
            let mut leg = &body.leg;
            while let Some((entry, impulse)) = log.origin(leg).zip(log.impulse(leg)) {
                if body.id < entry.partner_id {
                    let event = log.event_of(body.id, leg);
                    found.push(Logged { event, impulse });
                }
                leg = &entry.ended;
            }
        }
        found
    });
    let mut logged = of_blocks.concat();
    drop(of_blocks);
    logged.par_sort_unstable_by(|a, b| a.event.cmp(&b.event));
    impacts.extend(logged.iter().map(|Logged { event, impulse }| Impact {
        time: step_start + event.time,
        body: event.ids[0],
        partner: event.partner(),
        impulse: (*impulse).into(),
    }));
}
