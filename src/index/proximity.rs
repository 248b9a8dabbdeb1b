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
/// One sample in this many, the closest, is refined to a local minimum. Each costs some hundreds of
/// tests.
const REFINED_ONE_IN: usize = 8;
/// The number of local minima beyond the distance that are kept for the next update, in case they
/// come closer.
const DISTANT_MINIMA: usize = 64;

/// Follows where the edges of two deforming meshes come close. It is **approximate**: every pair that
/// it reports is true, but it can miss some. `docs/meshes.md` measures how many.
///
/// The same seed and the same calls give the same pairs.
#[derive(Clone)]
pub struct Proximity {
    edges: [Edges; 2],
    rng: Xoshiro256PlusPlus,
    samples: usize,
    /// The local minima of distance that the last update found, from which the next one starts.
    last_minima: Vec<Candidate>,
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

/// The index of an edge of each mesh, and the distance between the two edges.
#[derive(Clone, Copy)]
struct Candidate {
    pair: [u32; 2],
    distance: f64,
}

impl Proximity {
    /// Lists the meshes' edges. Each update takes 1,000 samples, until
    /// [`set_samples`](Self::set_samples) changes that.
    pub fn new(first: &Mesh, second: &Mesh, seed: u64) -> Self {
        Self {
            edges: [first, second].map(Edges::of),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            samples: 1000,
            last_minima: Vec::new(),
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
        let mut candidates: Vec<_> = (0..self.samples).map(|_| search.test(draw())).collect();
        sort(&mut candidates);
        let within = candidates.partition_point(|candidate| candidate.distance <= distance);
        candidates.truncate(within.max(self.samples.div_ceil(REFINED_ONE_IN)));
        candidates.extend(self.last_minima.iter().map(|old| search.test(old.pair)));

        let mut visited = HashSet::new();
        let refined = candidates
            .into_iter()
            .filter_map(|candidate| search.descend(candidate, &mut visited));
        let mut minima: Vec<_> = refined.collect();
        sort(&mut minima);
        let within = minima.partition_point(|candidate| candidate.distance <= distance);
        let mut close = search.flood_fill(&minima[..within], distance)?;
        sort(&mut close);
        minima.truncate(within + DISTANT_MINIMA);

        self.close = close
            .iter()
            .map(|candidate| search.measure(candidate.pair))
            .collect();
        self.last_minima = minima;
        self.rng = rng;
        self.tests = search.tests;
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

fn sort(candidates: &mut [Candidate]) {
    candidates.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.pair.cmp(&b.pair)));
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

    fn test(&mut self, pair: [u32; 2]) -> Candidate {
        self.tests += 1;
        let distance = self.measure(pair).distance;
        Candidate { pair, distance }
    }

    /// The pairs in which one edge is swapped for another that shares a vertex with it.
    fn neighbours(&self, [first, second]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> + use<'a> {
        let [these, those] = self.edges;
        let swapped = these.neighbours(first).map(move |edge| [edge, second]);
        swapped.chain(those.neighbours(second).map(move |edge| [first, edge]))
    }

    /// Moves to ever closer neighbours, and returns the local minimum. Returns `None` on joining
    /// the path of an earlier descent, which would end at the same minimum.
    fn descend(
        &mut self,
        mut candidate: Candidate,
        visited: &mut HashSet<[u32; 2]>,
    ) -> Option<Candidate> {
        while visited.insert(candidate.pair) {
            let around = self.neighbours(candidate.pair).map(|pair| self.test(pair));
            match around.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
                Some(next) if next.distance < candidate.distance => candidate = next,
                _ => return Some(candidate),
            }
        }
        None
    }

    /// Flood-fills from the seeds to every connected pair that is within the distance.
    fn flood_fill(&mut self, seeds: &[Candidate], distance: f64) -> Result<Vec<Candidate>> {
        let mut seen: HashSet<_> = seeds.iter().map(|seed| seed.pair).collect();
        let mut close = seeds.to_vec();
        let mut done = 0;
        while let Some(&Candidate { pair, .. }) = close.get(done) {
            let fresh = self.neighbours(pair).filter(|&pair| seen.insert(pair));
            close.extend(
                fresh
                    .map(|pair| self.test(pair))
                    .filter(|candidate| candidate.distance <= distance),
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
