//! The tasks at which a method is timed, each checked against the batch grid.

use std::time::Instant;

use cellide::index::{Index, Structure};
use cellide::{Backend, Domain, Pair, PairFinder, StaticSet};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::body::Body;
use super::table::{Row, Times};
use crate::Result;
use crate::timing::compare;

/// The most bodies that are asked about, or moved, one at a time.
const MAX_SAMPLES: usize = 10_000;
/// The clock is read once in this many samples.
const SAMPLES_PER_READING: usize = 50;
/// The share of the time limit after which no more samples are taken.
const SAMPLING_SHARE: f64 = 0.05;
/// The furthest that a body moves along an axis, as a share of its width.
const STEP: f32 = 0.1;

pub struct Trial<'a, B> {
    bodies: &'a [B],
    /// Each body after a small random move.
    moved: Vec<B>,
    /// The bodies that are sampled, in random order.
    slots: Vec<usize>,
    /// Their shapes before the move, which serve as the queries.
    probes: Vec<B>,
    domain: Domain,
    repeat: u32,
    time_limit: f64,
    /// The sorted pairs that the batch grid finds.
    pub pairs: Vec<Pair>,
}

impl<'a, B: Body> Trial<'a, B> {
    pub fn new(
        bodies: &'a [B],
        domain: Domain,
        repeat: u32,
        time_limit: f64,
        seed: u64,
    ) -> Result<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let samples = bodies.len().min(MAX_SAMPLES);
        let slots = rand::seq::index::sample(&mut rng, bodies.len(), samples).into_vec();
        let step = |body: &B| body.moved([(); 3].map(|()| rng.random_range(-STEP..STEP)));
        Ok(Self {
            bodies,
            moved: bodies.iter().map(step).collect(),
            probes: slots.iter().map(|&slot| bodies[slot]).collect(),
            slots,
            domain,
            repeat,
            time_limit,
            pairs: finder(domain)?.find(B::set(bodies))?.sort().to_vec(),
        })
    }

    /// The batch grid is built as a static set, and takes all its queries in one call. It has no way to
    /// move a body.
    pub fn time_grid(&self, method: &'static str) -> Result<Row> {
        let bodies = B::set(self.bodies);
        let probes = B::set(&self.probes);
        let mut finder = finder(self.domain)?;
        let (pairs, _) = self.best(|| Ok(finder.find(bodies)?.len()))?;
        let bytes = finder.report().bytes;
        let (build, fixed) = self.best(|| {
            let fixed = StaticSet::new(bodies);
            finder.find_between(B::set(&self.probes[..1]), &fixed)?;
            Ok(fixed)
        })?;
        let (queries, _) = self.best(|| Ok(finder.find_between(probes, &fixed)?.len()))?;
        Ok(Row {
            method,
            seconds: Times {
                build: Some(build),
                query: Some(queries / probes.len() as f64),
                move_one: None,
                move_all: None,
                pairs: Some(pairs),
            },
            queries: probes.len(),
            moves: 0,
            estimated_pairs_seconds: None,
            bytes_per_body: bytes as f64 / bodies.len() as f64,
        })
    }

    pub fn time_index(&self, method: &'static str, structure: Structure) -> Result<Row> {
        let count = self.bodies.len() as f64;
        let (build, mut index) =
            self.best(|| Ok(Index::build(structure, self.domain, self.bodies)?))?;
        let bytes = index.census().bytes;
        let (query, queries) = self.time_queries(&index, self.bodies)?;

        let predicted = query * count / rayon::current_num_threads() as f64;
        let mut pairs = None;
        if predicted <= self.time_limit {
            let (seconds, mut found) = self.best(|| Ok(index.pairs()?))?;
            compare((method, found.sort()), ("the grid", &self.pairs))?;
            pairs = Some(seconds);
        }

        let handles: Vec<_> = (self.slots.iter().filter_map(|&slot| index.handle(slot))).collect();
        let (move_one, moves) =
            self.sample(|at| index.move_to(handles[at], self.moved[self.slots[at]]))?;
        let mut partly_moved = self.bodies.to_vec();
        (self.slots[..moves].iter()).for_each(|&slot| partly_moved[slot] = self.moved[slot]);
        self.time_queries(&index, &partly_moved)?;

        // Back and forth, so that every repeat has as far to go.
        let mut places = [self.bodies, &self.moved];
        let (move_all, ()) = self.best(|| {
            places.reverse();
            Ok(index.move_all(places[0])?)
        })?;
        self.time_queries(&index, places[0])?;
        Ok(Row {
            method,
            seconds: Times {
                build: Some(build),
                query: Some(query),
                move_one: Some(move_one),
                move_all: Some(move_all),
                pairs,
            },
            queries,
            moves,
            estimated_pairs_seconds: pairs.is_none().then_some(predicted),
            bytes_per_body: bytes as f64 / count,
        })
    }

    /// Samples queries of an index that should hold `bodies`, and checks the answers.
    fn time_queries(&self, index: &Index<B::Real>, bodies: &[B]) -> Result<(f64, usize)> {
        let mut found = Vec::new();
        let (seconds, asked) = self.sample(|at| {
            index.query(self.probes[at], |hit| {
                found.push(Pair::new(at as u32, hit.slot() as u32))
            })
        })?;
        found.sort_unstable();
        let mut finder = finder(self.domain)?;
        let expected = finder.find_between(B::set(&self.probes[..asked]), B::set(bodies))?;
        compare(("its queries", &found), ("the grid", expected.sort()))?;
        Ok((seconds, asked))
    }

    /// The mean time of a sample, and how many there was time for.
    fn sample(&self, mut task: impl FnMut(usize) -> cellide::Result<()>) -> Result<(f64, usize)> {
        let started = Instant::now();
        let mut done = 0;
        loop {
            let end = self.slots.len().min(done + SAMPLES_PER_READING);
            (done..end).try_for_each(&mut task)?;
            done = end;
            let seconds = started.elapsed().as_secs_f64();
            if done == self.slots.len() || seconds > SAMPLING_SHARE * self.time_limit {
                return Ok((seconds / done as f64, done));
            }
        }
    }

    /// The best time of the repeats that there is time for, and the last result.
    fn best<R>(&self, mut task: impl FnMut() -> Result<R>) -> Result<(f64, R)> {
        let mut best = f64::INFINITY;
        let mut total = 0.0;
        let mut runs = 0;
        loop {
            let started = Instant::now();
            let result = task()?;
            let seconds = started.elapsed().as_secs_f64();
            best = best.min(seconds);
            total += seconds;
            runs += 1;
            if runs == self.repeat || total + best > self.time_limit {
                return Ok((best, result));
            }
        }
    }
}

fn finder(domain: Domain) -> Result<PairFinder> {
    let mut finder = PairFinder::new(Backend::Cpu)?;
    finder.set_domain(domain);
    Ok(finder)
}
