//! The result of timing a search from host to host, and its check against brute force.

use std::fmt;

use cellide::scene::{BodySet, Sample, Scene};
use cellide::{Backend, Bodies, Method, Pair, PairFinder};

use super::report::{is_software, write_stages};
use crate::Result;
use crate::timing::{Stage, Timed, compare, hash};

/// The brute-force check takes as many bodies as this many pair tests allow.
const BRUTE_FORCE_TESTS: usize = 50_000_000;

#[derive(serde::Serialize)]
pub struct Search {
    scene: &'static str,
    bodies: usize,
    pairs: usize,
    backend: String,
    adapter: Option<String>,
    /// Whether the adapter runs on the CPU, so that its times say nothing about a GPU.
    software: bool,
    seconds: f64,
    bytes_per_body: f64,
    hash: String,
    stages: Vec<Stage>,
    /// What the pairs were compared with.
    verified_against: Vec<String>,
}

/// Checks each result against brute force and the others. Returns what each was compared with.
pub fn verify(sample: &Sample, results: &[Timed]) -> Result<Vec<Vec<String>>> {
    let (checked, expected) = brute_force_start(sample)?;
    let mut all_checks = Vec::new();
    for timed in results {
        let name = timed.report.backend.to_string();
        let start = &timed.pairs[..timed
            .pairs
            .partition_point(|pair| (pair.i as usize) < checked)];
        compare((&name, start), ("brute force", &expected))?;
        let mut checks = vec![format!("brute force on {checked} bodies")];
        for other in results
            .iter()
            .filter(|other| other.report.backend != timed.report.backend)
        {
            let other_name = other.report.backend.to_string();
            compare((&name, &timed.pairs), (&other_name, &other.pairs))?;
            checks.push(other_name);
        }
        all_checks.push(checks);
    }
    Ok(all_checks)
}

/// Finds by brute force the pairs of the first few bodies. Returns how many bodies that was, and their
/// sorted pairs. The scenes are in random order, so the first bodies are a fair sample.
fn brute_force_start(sample: &Sample) -> Result<(usize, Vec<Pair>)> {
    let partners = Bodies::from(sample.against.as_ref().unwrap_or(&sample.bodies));
    let checked = BRUTE_FORCE_TESTS
        .div_ceil(partners.len().max(1))
        .min(Bodies::from(&sample.bodies).len());
    let start: Bodies = match &sample.bodies {
        BodySet::Spheres(spheres) => spheres[..checked].into(),
        BodySet::Boxes(boxes) => boxes[..checked].into(),
        _ => return Err("this scene's shapes cannot be sampled".into()),
    };
    let mut finder = PairFinder::new(Backend::Cpu)?;
    finder.set_method(Method::Brute).set_margin(sample.margin);
    let pairs = finder.find_between(start, partners)?.sort().into_iter();
    Ok((
        checked,
        pairs
            .filter(|pair| sample.against.is_some() || pair.i < pair.j)
            .collect(),
    ))
}

impl Search {
    pub fn new(scene: Scene, sample: &Sample, timed: &Timed, verified: Vec<String>) -> Self {
        let bodies = Bodies::from(&sample.bodies).len();
        let against = sample
            .against
            .as_ref()
            .map_or(0, |set| Bodies::from(set).len());
        let report = &timed.report;
        Self {
            scene: scene.name(),
            bodies,
            pairs: timed.pairs.len(),
            backend: report.backend.to_string(),
            adapter: report.adapter.clone(),
            software: is_software(report),
            seconds: timed.seconds,
            bytes_per_body: report.bytes as f64 / (bodies + against).max(1) as f64,
            hash: hash(&timed.pairs),
            stages: report.stages.iter().map(Stage::from).collect(),
            verified_against: verified,
        }
    }
}

impl fmt::Display for Search {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            scene,
            bodies,
            pairs,
            backend,
            hash,
            bytes_per_body,
            ..
        } = self;
        writeln!(
            out,
            "{scene} on the {backend}: {bodies} bodies, {pairs} pairs, hash {hash}"
        )?;
        write_stages(
            out,
            self.adapter.as_deref(),
            self.software,
            &self.stages,
            self.seconds,
        )?;
        writeln!(
            out,
            "  {bytes_per_body:.0} bytes a body, pairs included; agrees with {}",
            self.verified_against.join(" and with the ")
        )
    }
}
