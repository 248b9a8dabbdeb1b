//! The impact stage: moves the bodies through a step, and resolves every impact at its own time.
//!
//! A queue holds the predicted impacts and the ends of legs, earliest first. Each event starts a
//! new leg for its bodies, which makes their other predictions stale.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::body::{Body, BodyPair, Status};
use super::constraint::{Constraint, ConstraintView, Motion};
use super::manifold::{IMPACT_MARGIN, Manifold};
use super::pairs::PairsByBody;
use super::path::{Mode, Path};
use super::record::Record;
use super::seams;
use super::step::{CHUNK, Step};
use super::support::Glide;
use super::warm_start::WarmStart;
use crate::Result;
use crate::parallel;

/// A body with this many impacts in one step is coming to rest. It is stopped, and left to the next
/// step's support stage.
pub(crate) const MAX_IMPACTS: u32 = 64;

/// A body that needs more legs than this turns through hundreds of radians in a step.
const MAX_LEGS: u32 = 20_000;

/// An impact, or the end of a leg. Events are ordered by their fields, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// The time is never negative, so its bits sort as it does.
    time_bits: u64,
    /// At the end of a leg, this is the same body twice.
    pair: BodyPair,
    /// The legs that it was predicted from. It is stale once either body is on another.
    legs: [u32; 2],
}

struct EventLoop<'a> {
    step: &'a Step<'a>,
    /// The bodies as they were at the start of the step.
    bodies: &'a [Body],
    pairs: &'a [BodyPair],
    /// Built at the first event, since many steps have none.
    pairs_by_body: OnceCell<PairsByBody>,
    events: BinaryHeap<Reverse<Event>>,
    paths: Vec<Path>,
    records: Vec<Record>,
}

/// Moves every body to the end of the step. Returns the paths, and the impacts on the way.
pub(super) fn advance_all(
    bodies: &[Body],
    glides: &[Glide],
    pairs: &[BodyPair],
    step: &Step,
) -> Result<(Vec<Path>, Vec<Record>)> {
    let mut motions = vec![None; bodies.len()];
    glides
        .iter()
        .for_each(|glide| motions[glide.body as usize] = Some(&glide.motion));
    let paths = parallel::collect(bodies.len(), CHUNK, |index| {
        Path::new(&bodies[index], motions[index], step)
    });
    let by_chunk: Vec<Vec<_>> = parallel::map(pairs.chunks(CHUNK), |chunk| {
        let predict = |&pair| predict_impact(&paths, pair, 0.0, step);
        chunk.iter().filter_map(predict).collect()
    });
    let mut events = by_chunk.concat();
    drop(by_chunk);
    events.extend(
        paths
            .iter()
            .zip(0..)
            .filter_map(|(path, body)| leg_end(path, body, step)),
    );
    let mut event_loop = EventLoop {
        step,
        bodies,
        pairs,
        pairs_by_body: OnceCell::new(),
        events: events.into(),
        paths,
        records: Vec::new(),
    };
    while let Some(Reverse(Event {
        time_bits,
        pair,
        legs,
    })) = event_loop.events.pop()
    {
        if pair.map(|body| event_loop.paths[body as usize].leg) == legs {
            event_loop.handle(f64::from_bits(time_bits), pair)?;
        }
    }
    let mut paths = event_loop.paths;
    let records = event_loop.records;
    parallel::for_each(paths.chunks_mut(CHUNK), |chunk| {
        chunk
            .iter_mut()
            .for_each(|path| path.advance(step.dt, step));
    });
    Ok((paths, records))
}

fn predict_impact(paths: &[Path], pair: BodyPair, now: f64, step: &Step) -> Option<Reverse<Event>> {
    let [a, b] = pair.map(|body| &paths[body as usize]);
    let time = a.time_of_impact(b, now, step)?.min(a.end).min(b.end);
    Some(Reverse(Event {
        time_bits: time.to_bits(),
        pair,
        legs: [a.leg, b.leg],
    }))
}

fn leg_end(path: &Path, body: u32, step: &Step) -> Option<Reverse<Event>> {
    (path.end < step.dt).then(|| {
        Reverse(Event {
            time_bits: path.end.to_bits(),
            pair: [body; 2],
            legs: [path.leg; 2],
        })
    })
}

impl EventLoop<'_> {
    /// Handles one event: advances its bodies, applies any impact, and predicts their next events.
    fn handle(&mut self, time: f64, pair: BodyPair) -> Result<()> {
        let step = self.step;
        let is_impact = pair[0] != pair[1];
        let both_move = is_impact && !self.bodies[pair[1] as usize].is_frozen;
        let moved = &pair[..1 + usize::from(both_move)];
        for &body in moved {
            let path = &mut self.paths[body as usize];
            path.advance(time, step);
            path.cut_glide_short(step);
        }
        let counts = is_impact && self.collide(time, pair);
        for &body in moved {
            let path = &mut self.paths[body as usize];
            path.impacts += u32::from(counts);
            if path.impacts >= MAX_IMPACTS.min(step.physics.max_rounds) {
                path.mode = Mode::Standing;
                path.body.status = Status::Stalled;
            } else if path.mode == Mode::Gliding {
                // An impact makes the motion that the support stage found invalid. A slow body
                // waits for the next step to solve its contacts again. A fast one flies on, since
                // waiting would lose too much of its travel.
                path.mode = if path.is_fast(step) {
                    Mode::Flying
                } else {
                    Mode::Standing
                };
            }
            if path.leg > MAX_LEGS {
                return Err(
                    step.too_long(&format!("body {body} turns through hundreds of radians"))
                );
            }
            path.plan(step);
        }
        let mut events = std::mem::take(&mut self.events);
        for &body in moved {
            let pairs = self.pairs_of(body);
            events.extend(pairs.filter_map(|pair| predict_impact(&self.paths, pair, time, step)));
            events.extend(leg_end(&self.paths[body as usize], body, step));
        }
        self.events = events;
        Ok(())
    }

    fn pairs_of(&self, body: u32) -> impl Iterator<Item = BodyPair> {
        let build = || PairsByBody::new(self.bodies.len(), self.pairs);
        let indices = self.pairs_by_body.get_or_init(build).of(body);
        indices.iter().map(|&index| self.pairs[index as usize])
    }

    /// Applies the impact of a pair that has met. Returns false if a body has only reached the next
    /// tile of a surface that it slides along, which it may do any number of times in a step.
    fn collide(&mut self, time: f64, pair: BodyPair) -> bool {
        let Some(own) = self.manifold(pair) else {
            return true;
        };
        let joined = self.with_flush_tiles(own);
        self.solve_impact(time, &joined) || !(joined.spans_seam && own.gap() > 0.0)
    }

    fn manifold(&self, pair: BodyPair) -> Option<Manifold> {
        let bodies = pair.map(|body| &self.paths[body as usize].body);
        Manifold::at_impact(pair, bodies, self.step)
    }

    /// Joins a manifold on a tile with those on the flush tiles that its body also touches.
    fn with_flush_tiles(&self, own: Manifold) -> Manifold {
        let is_on_tile = |pair: BodyPair| seams::is_fixed_tile(&self.bodies[pair[1] as usize]);
        if !is_on_tile(own.pair) {
            return own;
        }
        let body = &self.paths[own.pair[0] as usize].body;
        let reach = own.gap().max(0.0) + IMPACT_MARGIN * body.inradius;
        let others = (self.pairs_of(own.pair[0]))
            .filter(|&pair| pair != own.pair && is_on_tile(pair))
            .filter_map(|pair| self.manifold(pair))
            .filter(|other| other.gap() <= reach);
        let mut manifolds: Vec<_> = std::iter::once(own).chain(others).collect();
        // Tiles that differ only in friction must still take the impact together, or a box that
        // lands flat on them would be sent tumbling.
        let restitution = |pair| self.step.coefficients(pair, self.bodies).restitution;
        let joined_to = seams::join(&mut manifolds, body, self.bodies, restitution);
        manifolds[joined_to[0]]
    }

    /// Returns false if the bodies were not approaching.
    fn solve_impact(&mut self, time: f64, manifold: &Manifold) -> bool {
        let pair = manifold.pair;
        let [a, b] = pair.map(|body| &self.paths[body as usize].body);
        let scalings = [a.inertia_scaling(), b.inertia_scaling()];
        let mut points = Vec::new();
        let coefficients = self.step.coefficients(pair, self.bodies);
        let (mut constraint, mut roll) = Constraint::new(
            manifold,
            [a, b],
            scalings.each_ref(),
            coefficients,
            0.0,
            &WarmStart::default(),
            &mut points,
        );
        let mut view = ConstraintView {
            constraint: &mut constraint,
            points: &mut points,
            roll: roll.as_mut(),
        };
        let mut motions = [a, b].map(Motion::of);
        if !view.solve_impact(&mut motions.each_mut()) {
            return false;
        }
        for ((body, motion), scaling) in pair.into_iter().zip(motions).zip(scalings) {
            let body = &mut self.paths[body as usize].body;
            body.velocity = motion.velocity;
            body.spin = scaling.transpose() * motion.spin;
        }
        self.records
            .push(Record::new(time, manifold, view.impulse()));
        true
    }
}
