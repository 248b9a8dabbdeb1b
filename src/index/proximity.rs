//! Stochastic proximity: the close edges of two deforming meshes, found by sampling.

use std::collections::HashSet;

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::edges::Edges;
use crate::query::{Mesh, between_segments};
use crate::{Error, Result};

const MAX_SAMPLES: usize = 1 << 24;
const MAX_PAIRS: usize = 1 << 22;
/// One sample in this many is refined, which costs some hundreds of tests.
const REFINED_ONE_IN: usize = 8;
/// How many places that are not yet within the distance are watched.
const WATCHED: usize = 64;

/// Follows where the edges of two deforming meshes come close. It is **approximate**: every pair that
/// it reports is true, but it can miss some. `docs/proximity.md` measures how many.
///
/// The same seed and the same calls give the same pairs.
#[derive(Clone)]
pub struct Proximity {
    edges: [Edges; 2],
    rng: Xoshiro256PlusPlus,
    samples: usize,
    /// The closest pair of each place that the last update found.
    carried: Vec<Trial>,
    close: Vec<EdgePair>,
    tests: u64,
}

/// An edge of each mesh, and where they are nearest. Each array has the first mesh's part first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EdgePair {
    /// Each edge's two vertices, the lower index first.
    pub edges: [[u32; 2]; 2],
    /// The point of each edge that is nearest to the other.
    pub points: [[f64; 3]; 2],
    /// The distance between the points.
    pub distance: f64,
}

/// The numbers of two edges, and their distance.
#[derive(Clone, Copy)]
struct Trial {
    pair: [u32; 2],
    distance: f64,
}

impl Proximity {
    /// Lists the meshes' edges. Each update takes 1,000 samples unless told otherwise.
    pub fn new(first: &Mesh, second: &Mesh, seed: u64) -> Self {
        Self {
            edges: [first, second].map(Edges::of),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            samples: 1000,
            carried: Vec::new(),
            close: Vec::new(),
            tests: 0,
        }
    }

    /// Sets how many pairs of edges each update draws. With none it only follows what it has found.
    ///
    /// # Errors
    /// If that is over 16,777,216.
    pub fn set_samples(&mut self, samples: usize) -> Result<&mut Self> {
        if samples > MAX_SAMPLES {
            let reason = format!("is {samples}, and must be at most {MAX_SAMPLES}");
            return Err(Error::setting("samples", reason));
        }
        self.samples = samples;
        Ok(self)
    }

    /// Takes the meshes as they are now, and returns the pairs of edges that it finds at most
    /// `distance` apart, the closest first.
    ///
    /// # Errors
    /// If a mesh's triangles are not those that were given to [`new`](Self::new), `distance` is
    /// negative or not finite, or over 4,194,304 pairs are found. Nothing is then changed.
    pub fn update(&mut self, first: &Mesh, second: &Mesh, distance: f64) -> Result<&[EdgePair]> {
        if !(0.0..f64::INFINITY).contains(&distance) {
            let reason = format!("is {distance:?}, and must be finite and 0 or more");
            return Err(Error::setting("distance", reason));
        }
        self.edges[0].check("first", first)?;
        self.edges[1].check("second", second)?;
        let mut search = Search {
            edges: &self.edges,
            meshes: [first, second],
            tests: 0,
        };
        let mut rng = self.rng.clone();

        let mut draw = || {
            self.edges
                .each_ref()
                .map(|edges| rng.random_range(0..edges.len()))
        };
        let mut trials: Vec<_> = (0..self.samples).map(|_| search.test(draw())).collect();
        sort(&mut trials);
        let within = trials.partition_point(|trial| trial.distance <= distance);
        trials.truncate(within.max(self.samples.div_ceil(REFINED_ONE_IN)));
        trials.extend(self.carried.iter().map(|old| search.test(old.pair)));

        let mut passed = HashSet::new();
        let refined = trials
            .into_iter()
            .filter_map(|trial| search.descend(trial, &mut passed));
        let mut minima: Vec<_> = refined.collect();
        sort(&mut minima);
        let within = minima.partition_point(|trial| trial.distance <= distance);
        let mut close = search.spread(&minima[..within], distance)?;
        sort(&mut close);
        minima.truncate(within + WATCHED);

        self.close = close
            .iter()
            .map(|trial| search.measure(trial.pair))
            .collect();
        (self.carried, self.rng, self.tests) = (minima, rng, search.tests);
        Ok(&self.close)
    }

    /// How many pairs of edges the last update tested.
    pub fn tests(&self) -> u64 {
        self.tests
    }
}

impl std::fmt::Debug for Proximity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Proximity");
        fields
            .field("samples", &self.samples)
            .finish_non_exhaustive()
    }
}

fn sort(trials: &mut [Trial]) {
    trials.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.pair.cmp(&b.pair)));
}

/// The work of one update.
struct Search<'a> {
    edges: &'a [Edges; 2],
    meshes: [&'a Mesh; 2],
    tests: u64,
}

impl<'a> Search<'a> {
    fn measure(&self, pair: [u32; 2]) -> EdgePair {
        let edges = [0, 1].map(|side| self.edges[side].ends(pair[side]));
        let [first, second] = [0, 1].map(|side| {
            edges[side].map(|end| DVec3::from(self.meshes[side].vertices()[end as usize]))
        });
        let points = between_segments(first, second);
        EdgePair {
            edges,
            points: points.map(Into::into),
            distance: points[0].distance(points[1]),
        }
    }

    fn test(&mut self, pair: [u32; 2]) -> Trial {
        self.tests += 1;
        let distance = self.measure(pair).distance;
        Trial { pair, distance }
    }

    /// The pairs in which one edge is swapped for another that shares a vertex with it.
    fn neighbours(&self, [first, second]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> + use<'a> {
        let [these, those] = self.edges;
        let swapped = these.neighbours(first).map(move |edge| [edge, second]);
        swapped.chain(those.neighbours(second).map(move |edge| [first, edge]))
    }

    /// Walks to a pair with no closer neighbour, unless it joins the path of an earlier walk.
    fn descend(&mut self, mut trial: Trial, passed: &mut HashSet<[u32; 2]>) -> Option<Trial> {
        while passed.insert(trial.pair) {
            let around = self.neighbours(trial.pair).map(|pair| self.test(pair));
            match around.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
                Some(next) if next.distance < trial.distance => trial = next,
                _ => return Some(trial),
            }
        }
        None
    }

    /// Every pair within the distance that is joined to one of the seeds through such pairs.
    fn spread(&mut self, seeds: &[Trial], distance: f64) -> Result<Vec<Trial>> {
        let mut seen: HashSet<_> = seeds.iter().map(|seed| seed.pair).collect();
        let (mut close, mut done) = (seeds.to_vec(), 0);
        while let Some(&Trial { pair, .. }) = close.get(done) {
            let fresh = self.neighbours(pair).filter(|&pair| seen.insert(pair));
            close.extend(
                fresh
                    .map(|pair| self.test(pair))
                    .filter(|trial| trial.distance <= distance),
            );
            if close.len() > MAX_PAIRS {
                let reason = format!(
                    "is {distance:?}, and over {MAX_PAIRS} pairs of edges are that close; use a smaller one"
                );
                return Err(Error::setting("distance", reason));
            }
            done += 1;
        }
        Ok(close)
    }
}
