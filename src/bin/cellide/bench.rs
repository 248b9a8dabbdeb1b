//! `cellide bench`: every back end on the built-in scenes, timed by stage and verified.

use std::fmt;

use cellide::scene::{BodySet, Sample, Scene};
use cellide::{Backend, Bodies, Error, Method, Pair, PairFinder};

use crate::common::{Common, count, other_backend};
use crate::generate::scene_name;
use crate::timing::{Timed, best_of, compare, hash};
use crate::{Result, console};

/// The brute-force check takes as many bodies as this many pair tests allow.
const BRUTE_FORCE_TESTS: usize = 50_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The scenes to time [default: all]
    #[arg(value_parser = scene_name())]
    scenes: Vec<Scene>,
    /// The number of bodies, or several with commas between [default: 1000000, or 200000 boxes]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = count)]
    bodies: Vec<usize>,
    /// Search K times, and report the best
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// The scenes' seed
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

#[derive(serde::Serialize)]
struct Summary {
    threads: usize,
    repeat: u32,
    searches: Vec<Search>,
}

#[derive(serde::Serialize)]
struct Search {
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
    verified: Vec<String>,
}

#[derive(serde::Serialize)]
struct Stage {
    name: &'static str,
    seconds: f64,
}

pub fn run(args: &Args, common: &Common) -> Result {
    let backends = backends(common)?;
    let scenes = if args.scenes.is_empty() {
        Scene::ALL
    } else {
        &args.scenes
    };
    let runs = scenes.len() * args.bodies.len().max(1) * backends.len() * args.repeat as usize;
    let bar = console::progress("timing", Some(runs as u64));
    let mut searches = Vec::new();
    for &scene in scenes {
        let usual = args.bodies.is_empty().then(|| scene.usual_bodies());
        for bodies in args.bodies.iter().copied().chain(usual) {
            let sample = scene.generate(bodies, args.seed)?;
            // A new finder each time, so that its memory is this scene's alone.
            let time = |&backend| {
                best_of(
                    args.repeat,
                    &mut PairFinder::new(backend)?,
                    &bar,
                    |finder| sample.search(finder),
                )
            };
            let results = backends
                .iter()
                .map(time)
                .collect::<cellide::Result<Vec<_>>>()?;
            let checks = verify(&sample, &results)
                .map_err(|error| format!("{scene}, {bodies} bodies: {error}"))?;
            searches.extend(
                results
                    .iter()
                    .zip(checks)
                    .map(|(timed, checks)| Search::new(scene, &sample, timed, checks)),
            );
        }
    }
    drop(bar);
    common.print(&Summary {
        threads: rayon::current_num_threads(),
        repeat: args.repeat,
        searches,
    })
}

/// `auto` means all that there are.
fn backends(common: &Common) -> Result<Vec<Backend>> {
    let both = vec![Backend::Cpu, Backend::Gpu];
    if common.verify {
        other_backend(Backend::Cpu, PairFinder::new)?;
        return Ok(both);
    }
    if common.backend != Backend::Auto {
        return Ok(vec![common.backend]);
    }
    match PairFinder::new(Backend::Gpu) {
        Err(error @ Error::NoAdapter { .. }) => {
            log::warn!("only the CPU is timed: {error}");
            Ok(vec![Backend::Cpu])
        }
        opened => Ok(opened.map(|_| both)?),
    }
}

/// Checks each result against brute force and the others. Returns what each was compared with.
fn verify(sample: &Sample, results: &[Timed]) -> Result<Vec<Vec<String>>> {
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

/// How many of the first bodies were checked, and their sorted pairs. The scenes are in random
/// order, so these are a fair sample.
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
    fn new(scene: Scene, sample: &Sample, timed: &Timed, verified: Vec<String>) -> Self {
        let bodies = Bodies::from(&sample.bodies).len();
        let against = sample
            .against
            .as_ref()
            .map_or(0, |set| Bodies::from(set).len());
        let report = &timed.report;
        let is_software = |name: &String| {
            cellide::adapters()
                .iter()
                .any(|adapter| adapter.is_software && adapter.name == *name)
        };
        Self {
            scene: scene.name(),
            bodies,
            pairs: timed.pairs.len(),
            backend: report.backend.to_string(),
            adapter: report.adapter.clone(),
            software: report.adapter.as_ref().is_some_and(is_software),
            seconds: timed.seconds,
            bytes_per_body: report.bytes as f64 / (bodies + against).max(1) as f64,
            hash: hash(&timed.pairs),
            stages: report
                .stages
                .iter()
                .map(|stage| Stage {
                    name: stage.name,
                    seconds: stage.seconds,
                })
                .collect(),
            verified,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "Best of {} searches, on {} threads.",
            self.repeat, self.threads
        )?;
        self.searches
            .iter()
            .try_for_each(|search| write!(out, "\n{search}"))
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
        if let Some(adapter) = &self.adapter {
            let caveat = if self.software {
                ", a software adapter: these are not a GPU's times"
            } else {
                ""
            };
            writeln!(out, "  {adapter}{caveat}")?;
        }
        let stages = self.stages.iter().map(|stage| (stage.name, stage.seconds));
        for (name, seconds) in stages.chain([("total", self.seconds)]) {
            writeln!(out, "  {name:<20} {:>10.3} ms", 1e3 * seconds)?;
        }
        writeln!(
            out,
            "  {bytes_per_body:.0} bytes a body, pairs included; agrees with {}",
            self.verified.join(" and with the ")
        )
    }
}
