//! `cellide bench`: every back end on the built-in scenes, timed by stage and verified.

mod bed;
mod gas;
pub mod methods;

use std::fmt;

use cellide::scene::{BodySet, Preset, Sample, Scene};
use cellide::{Backend, Bodies, Error, Method, Pair, PairFinder, Report};

use self::bed::{Bed, Plan};
use self::gas::{GasArgs, Run};
use self::methods::MethodArgs;
use crate::common::{Common, count, one_of, other_backend};
use crate::timing::{Stage, Timed, best_of, compare, hash};
use crate::{Result, console};

/// The brute-force check takes as many bodies as this many pair tests allow.
const BRUTE_FORCE_TESTS: usize = 50_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The scenes to time [default: all but gas and bed, which are simulations]
    #[arg(value_parser = subject_name())]
    scenes: Vec<Subject>,
    /// The number of bodies, or several with commas between [default: 1000000, or 200000 boxes, or 30000 grains]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = count)]
    bodies: Vec<usize>,
    /// Search K times, and report the best
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// The scenes' seed
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The steps of a simulation to time [default: 20 for gas, 2500 for bed]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    steps: Option<u32>,
    /// Let the bed fall for this long first; by 10 it has settled
    #[arg(long, value_name = "T", default_value_t = 0.0)]
    warmup: f64,
    #[command(flatten)]
    gas: GasArgs,
    #[command(flatten)]
    methods: MethodArgs,
}

#[derive(Clone, Copy)]
enum Subject {
    Search(Scene),
    Gas,
    Bed,
}

fn subject_name() -> impl clap::builder::TypedValueParser<Value = Subject> {
    let searches = Scene::ALL
        .iter()
        .map(|&scene| (scene.name(), Subject::Search(scene)));
    one_of(
        &searches
            .chain([("gas", Subject::Gas), ("bed", Subject::Bed)])
            .collect::<Vec<_>>(),
    )
}

#[derive(serde::Serialize)]
struct Summary {
    threads: usize,
    repeat: u32,
    searches: Vec<Search>,
    gases: Vec<Run>,
    beds: Vec<Bed>,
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
    verified_against: Vec<String>,
}

pub fn run(args: &Args, common: &Common) -> Result {
    if args.methods.are_wanted()? {
        return methods::run(args, common);
    }
    let backends = backends(common)?;
    let (mut scenes, mut gases, mut beds) = (Vec::new(), Vec::new(), Vec::new());
    if args.scenes.is_empty() {
        scenes.extend(Scene::ALL);
    }
    for &subject in &args.scenes {
        match subject {
            Subject::Search(scene) => scenes.push(scene),
            Subject::Bed => {
                for bodies in args.sizes(Preset::Bed.usual_bodies()) {
                    let plan = Plan {
                        bodies,
                        seed: args.seed,
                        warmup: args.warmup,
                        steps: args.steps.unwrap_or(bed::USUAL_STEPS),
                    };
                    beds.extend(plan.time_all(&backends)?);
                }
            }
            Subject::Gas => {
                for bodies in args.sizes(gas::USUAL_BODIES) {
                    let steps = args.steps.unwrap_or(gas::USUAL_STEPS);
                    gases.extend(args.gas.time_all((bodies, steps), args.seed, &backends)?);
                }
            }
        }
    }
    common.print(&Summary {
        threads: rayon::current_num_threads(),
        repeat: args.repeat,
        searches: time_searches(args, &scenes, &backends)?,
        gases,
        beds,
    })
}

impl Args {
    fn sizes(&self, usual: usize) -> impl Iterator<Item = usize> {
        let usual = self.bodies.is_empty().then_some(usual);
        self.bodies.iter().copied().chain(usual)
    }
}

fn time_searches(args: &Args, scenes: &[Scene], backends: &[Backend]) -> Result<Vec<Search>> {
    let runs = scenes.len() * args.bodies.len().max(1) * backends.len() * args.repeat as usize;
    let bar = console::progress("timing", Some(runs as u64));
    let mut searches = Vec::new();
    for &scene in scenes {
        for bodies in args.sizes(scene.usual_bodies()) {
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
    Ok(searches)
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

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.searches.is_empty() {
            true => writeln!(out, "On {} threads.", self.threads)?,
            false => writeln!(
                out,
                "Best of {} searches, on {} threads.",
                self.repeat, self.threads
            )?,
        }
        (self.searches.iter()).try_for_each(|search| write!(out, "\n{search}"))?;
        (self.gases.iter()).try_for_each(|run| write!(out, "\n{run}"))?;
        (self.beds.iter()).try_for_each(|bed| write!(out, "\n{bed}"))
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
        let adapter = self.adapter.as_deref().map(|name| (name, self.software));
        write_stages(out, adapter, &self.stages, self.seconds)?;
        writeln!(
            out,
            "  {bytes_per_body:.0} bytes a body, pairs included; agrees with {}",
            self.verified_against.join(" and with the ")
        )
    }
}

fn is_software(report: &Report) -> bool {
    report.adapter.as_ref().is_some_and(|name| {
        (cellide::adapters().iter()).any(|adapter| adapter.is_software && adapter.name == *name)
    })
}

/// The adapter comes with whether it is a software one.
fn write_stages(
    out: &mut fmt::Formatter,
    adapter: Option<(&str, bool)>,
    stages: &[Stage],
    total: f64,
) -> fmt::Result {
    match adapter {
        Some((name, true)) => writeln!(
            out,
            "  {name}, a software adapter: these are not a GPU's times"
        )?,
        Some((name, false)) => writeln!(out, "  {name}")?,
        None => {}
    }
    let stages = stages.iter().map(|stage| (stage.name, stage.seconds));
    (stages.chain([("total", total)]))
        .try_for_each(|(name, seconds)| writeln!(out, "  {name:<20} {:>10.3} ms", 1e3 * seconds))
}
