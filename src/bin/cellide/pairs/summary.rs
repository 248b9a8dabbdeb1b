//! What `cellide pairs` prints.

use std::fmt;

#[derive(serde::Serialize)]
pub struct Summary {
    pub step: Option<u64>,
    pub bodies: usize,
    pub against: Option<usize>,
    pub dim: usize,
    pub periodic: String,
    pub pairs: usize,
    pub backend: String,
    pub adapter: Option<String>,
    pub hash: String,
    pub seconds: f64,
    pub bytes: usize,
    pub clusters: Option<usize>,
    pub largest_cluster: Option<u32>,
    /// The back end that gave the same pairs.
    pub verified: Option<String>,
}

/// The summary of every frame, with the sums of their pairs and their times.
#[derive(serde::Serialize)]
pub struct Trajectory {
    pairs: usize,
    seconds: f64,
    frames: Vec<Summary>,
}

impl Trajectory {
    pub fn new(frames: Vec<Summary>) -> Self {
        Self {
            pairs: frames.iter().map(|frame| frame.pairs).sum(),
            seconds: frames.iter().map(|frame| frame.seconds).sum(),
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
        writeln!(out, "backend   {}{adapter}", self.backend)?;
        writeln!(out, "seconds   {:.6}", self.seconds)?;
        writeln!(out, "hash      {}", self.hash)?;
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
            let (step, count) = (cell(frame.step), cell(frame.clusters));
            let largest = cell(frame.largest_cluster);
            write!(
                out,
                "{number:>6} {step:>10} {bodies:>10} {pairs:>10} {count:>10} "
            )?;
            let verified = frame.verified.as_ref().map_or("", |_| "  verified");
            writeln!(out, "{largest:>10}  {backend:<7}  {hash}{verified}")?;
        }
        writeln!(out, "{} pairs in {:.6} seconds", self.pairs, self.seconds)
    }
}
