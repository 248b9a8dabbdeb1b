//! What `cellide pairs` prints.

use std::fmt;

use cellide::Report;
use cellide::index::{Census, Counters};

use crate::timing::Stage;

#[derive(Default, serde::Serialize)]
pub struct Summary {
    pub step: Option<u64>,
    pub bodies: usize,
    pub against: Option<usize>,
    pub dim: usize,
    pub periodic: String,
    pub pairs: usize,
    pub method: &'static str,
    pub backend: String,
    pub adapter: Option<String>,
    pub ranks: usize,
    pub hash: String,
    pub seconds: f64,
    /// The part of that in which the host only waited for a GPU.
    pub device_seconds: f64,
    pub bytes: usize,
    pub clusters: Option<usize>,
    pub largest_cluster: Option<u32>,
    /// The back end that gave the same pairs.
    pub verified: Option<String>,
    pub stats: Option<Stats>,
}

#[derive(serde::Serialize)]
pub struct Stats {
    stages: Vec<Stage>,
    /// The grid keeps no counters.
    #[serde(flatten)]
    work: Option<Work>,
}

#[derive(serde::Serialize)]
struct Work {
    tests: u64,
    hits: u64,
    nodes_visited: u64,
    depth: u32,
    nodes: usize,
}

impl Stats {
    pub fn new(report: &Report, work: Option<(Counters, Census)>) -> Self {
        Self {
            stages: report.stages.iter().map(Stage::from).collect(),
            work: work.map(|(counters, census)| Work {
                tests: counters.tests,
                hits: counters.hits,
                nodes_visited: counters.nodes_visited,
                depth: census.depth,
                nodes: census.nodes,
            }),
        }
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let time = |stage: &Stage| format!("{} {:.3} ms", stage.name, 1e3 * stage.seconds);
        let stages: Vec<_> = self.stages.iter().map(time).collect();
        writeln!(out, "stages    {}", stages.join(", "))?;
        let Some(work) = &self.work else {
            return writeln!(
                out,
                "tests     not counted by the grid; use --method tree, orthtree, sweep or brute"
            );
        };
        writeln!(out, "tests     {}", work.tests)?;
        writeln!(out, "hits      {}", work.hits)?;
        writeln!(out, "visited   {} nodes", work.nodes_visited)?;
        writeln!(out, "nodes     {}", work.nodes)?;
        writeln!(out, "depth     {}", work.depth)
    }
}

/// The summary of every frame, with the sums of their pairs and their times.
#[derive(serde::Serialize)]
pub struct Trajectory {
    pairs: usize,
    seconds: f64,
    device_seconds: f64,
    ranks: usize,
    frames: Vec<Summary>,
}

impl Trajectory {
    pub fn new(frames: Vec<Summary>) -> Self {
        Self {
            pairs: frames.iter().map(|frame| frame.pairs).sum(),
            seconds: frames.iter().map(|frame| frame.seconds).sum(),
            device_seconds: frames.iter().map(|frame| frame.device_seconds).sum(),
            ranks: 1,
            frames,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let against = self
            .against
            .map_or(String::new(), |count| format!(" against {count}"));
        let adapter = self
            .adapter
            .as_ref()
            .map_or(String::new(), |name| format!(" ({name})"));
        let periodic = if self.periodic.is_empty() {
            "none"
        } else {
            &self.periodic
        };
        writeln!(out, "bodies    {}{against}", self.bodies)?;
        writeln!(out, "domain    {}D, periodic axes: {periodic}", self.dim)?;
        writeln!(out, "pairs     {}", self.pairs)?;
        if let Some((count, largest)) = self.clusters.zip(self.largest_cluster) {
            writeln!(out, "clusters  {count}, the largest of {largest} bodies")?;
        }
        writeln!(out, "method    {}", self.method)?;
        writeln!(out, "backend   {}{adapter}", self.backend)?;
        if self.ranks > 1 {
            writeln!(out, "ranks     {}", self.ranks)?;
        }
        writeln!(out, "seconds   {:.6}", self.seconds)?;
        writeln!(out, "hash      {}", self.hash)?;
        if let Some(stats) = &self.stats {
            write!(out, "bytes     {}\n{stats}", self.bytes)?;
        }
        self.verified
            .iter()
            .try_for_each(|other| writeln!(out, "verified  the {other} back end agrees"))
    }
}

impl fmt::Display for Trajectory {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fn cell(value: Option<impl ToString>) -> String {
            value.map_or("-".to_owned(), |value| value.to_string())
        }
        writeln!(
            out,
            " frame       step     bodies      pairs   clusters    largest  backend  hash"
        )?;
        for (number, frame) in self.frames.iter().enumerate() {
            let Summary {
                bodies,
                pairs,
                backend,
                hash,
                ..
            } = frame;
            let step = cell(frame.step);
            let count = cell(frame.clusters);
            let largest = cell(frame.largest_cluster);
            write!(
                out,
                "{number:>6} {step:>10} {bodies:>10} {pairs:>10} {count:>10} "
            )?;
            let verified = frame.verified.as_ref().map_or("", |_| "  verified");
            writeln!(out, "{largest:>10}  {backend:<7}  {hash}{verified}")?;
            for line in frame
                .stats
                .iter()
                .map(Stats::to_string)
                .collect::<String>()
                .lines()
            {
                writeln!(out, "{:11}{line}", "")?;
            }
        }
        writeln!(out, "{} pairs in {:.6} seconds", self.pairs, self.seconds)
    }
}
