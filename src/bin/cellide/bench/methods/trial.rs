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
const MOST_SAMPLES: usize = 10_000;
/// The clock is read after each such run of samples.
const RUN: usize = 50;
/// The share of the time limit after which no more samples are taken.
const SAMPLING_SHARE: f64 = 0.05;
/// The furthest that a body moves along an axis, as a share of its width.
const STEP: f32 = 0.1;

pub struct Trial<'a, B> {
    bodies: &'a [B],
    moved: Vec<B>,
    /// Bodies in random order, and the shapes that they start with.
    slots: Vec<usize>,
    probes: Vec<B>,
    domain: Domain,
    repeat: u32,
    time_limit: f64,
    /// The batch grid's, sorted.
    pub pairs: Vec<Pair>,
}

impl<'a, B: Body> Trial<'a, B> {
    pub fn new(
        bodies: &'a [B],
        domain: Domain,
        (repeat, time_limit): (u32, f64),
        seed: u64,
    ) -> Result<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let samples = bodies.len().min(MOST_SAMPLES);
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

    /// It stands as a static set, takes its queries together, and cannot move a body.
    pub fn time_grid(&self, method: &'static str) -> Result<Row> {
        let (bodies, probes) = (B::set(self.bodies), B::set(&self.probes));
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
        let (query, queries) = self.ask(&index, self.bodies)?;

        let foretold = query * count / rayon::current_num_threads() as f64;
        let mut pairs = None;
        if foretold <= self.time_limit {
            let (seconds, mut found) = self.best(|| Ok(index.pairs()?))?;
            compare((method, found.sort()), ("the grid", &self.pairs))?;
            pairs = Some(seconds);
        }

        let handles: Vec<_> = (self.slots.iter().filter_map(|&slot| index.handle(slot))).collect();
        let (move_one, moves) =
            self.sample(|at| index.move_to(handles[at], self.moved[self.slots[at]]))?;
        let mut partly = self.bodies.to_vec();
        (self.slots[..moves].iter()).for_each(|&slot| partly[slot] = self.moved[slot]);
        self.ask(&index, &partly)?;

        // Back and forth, so that every repeat has as far to go.
        let mut places = [self.bodies, &self.moved];
        let (move_all, ()) = self.best(|| {
            places.reverse();
            Ok(index.move_all(places[0])?)
        })?;
        self.ask(&index, places[0])?;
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
            estimated_pairs_seconds: pairs.is_none().then_some(foretold),
            bytes_per_body: bytes as f64 / count,
        })
    }

    /// Samples queries of an index that should hold `bodies`, and checks the answers.
    fn ask(&self, index: &Index<B::Real>, bodies: &[B]) -> Result<(f64, usize)> {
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
        let (started, mut done) = (Instant::now(), 0);
        loop {
            let end = self.slots.len().min(done + RUN);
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
        let (mut best, mut total, mut runs) = (f64::INFINITY, 0.0, 0);
        loop {
            let started = Instant::now();
            let result = task()?;
            let seconds = started.elapsed().as_secs_f64();
            (best, total, runs) = (best.min(seconds), total + seconds, runs + 1);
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
