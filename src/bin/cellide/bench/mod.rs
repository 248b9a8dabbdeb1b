//! `cellide bench`: every back end on the built-in scenes, timed by stage and verified.

mod bed;
mod gas;
pub mod methods;
mod resident;

use std::fmt;

use cellide::scene::{BodySet, Preset, Sample, Scene};
use cellide::{Backend, Bodies, Error, Method, Pair, PairFinder, Report};

use self::bed::{Bed, Plan};
use self::gas::{GasArgs, Run};
use self::methods::MethodArgs;
use self::resident::{Engine, Resident};
use crate::common::{Common, count, one_of, other_backend};
use crate::timing::{Stage, Timed, best_of, compare, hash};
use crate::{Result, console};

/// The brute-force check takes as many bodies as this many pair tests allow.
const BRUTE_FORCE_TESTS: usize = 50_000_000;

/// With a hardware GPU and no choice of scene or size, `uniform` is also timed with this many.
const LARGE_BODIES: usize = 16_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The scenes to time [default: all the searches, and with a hardware GPU also gas and bed]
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

#[derive(Clone, Copy, Debug, PartialEq)]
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
    resident: Vec<Resident>,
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
    let mut summary = Summary {
        threads: rayon::current_num_threads(),
        repeat: args.repeat,
        searches: Vec::new(),
        resident: Vec::new(),
        gases: Vec::new(),
        beds: Vec::new(),
    };
    let has_card = backends.contains(&Backend::Gpu) && has_card()?;
    for (subject, bodies) in args.trials(has_card) {
        match subject {
            Subject::Search(scene) => time_search(args, scene, bodies, &backends, &mut summary)?,
            Subject::Bed => {
                let plan = Plan {
                    bodies,
                    seed: args.seed,
                    warmup: args.warmup,
                    steps: args.steps.unwrap_or(bed::USUAL_STEPS),
                };
                summary.beds.extend(plan.time_all(&backends)?);
            }
            Subject::Gas => {
                let steps = args.steps.unwrap_or(gas::USUAL_STEPS);
                let runs = args.gas.time_all((bodies, steps), args.seed, &backends)?;
                summary.gases.extend(runs);
            }
        }
    }
    common.print(&summary)
}

impl Args {
    fn sizes(&self, usual: usize) -> impl Iterator<Item = usize> {
        let usual = self.bodies.is_empty().then_some(usual);
        self.bodies.iter().copied().chain(usual)
    }

    /// What to time, and with how many bodies. A card's owner gets every headline figure unasked,
    /// which would take a software adapter too long.
    fn trials(&self, has_card: bool) -> Vec<(Subject, usize)> {
        let mut subjects = self.scenes.clone();
        let wants_headlines = has_card && subjects.is_empty() && self.bodies.is_empty();
        if subjects.is_empty() {
            subjects.extend(Scene::ALL.iter().copied().map(Subject::Search));
        }
        if wants_headlines {
            subjects.extend([Subject::Gas, Subject::Bed]);
        }
        let mut trials = Vec::new();
        for subject in subjects {
            let usual = match subject {
                Subject::Search(scene) => scene.usual_bodies(),
                Subject::Gas => gas::USUAL_BODIES,
                Subject::Bed => Preset::Bed.usual_bodies(),
            };
            trials.extend(self.sizes(usual).map(|bodies| (subject, bodies)));
        }
        trials.extend(wants_headlines.then_some((Subject::Search(Scene::Uniform), LARGE_BODIES)));
        trials
    }
}

/// Whether the adapter that the GPU back end takes is hardware.
fn has_card() -> Result<bool> {
    let mut finder = PairFinder::new(Backend::Gpu)?;
    finder.find(&[] as &[cellide::Sphere])?;
    Ok(!is_software(finder.report()))
}

/// Times one scene from host to host on each back end, and then resident if one of them is a GPU.
fn time_search(
    args: &Args,
    scene: Scene,
    bodies: usize,
    backends: &[Backend],
    summary: &mut Summary,
) -> Result {
    let runs = backends.len() as u64 * u64::from(args.repeat);
    let bar = console::progress(scene.name(), Some(runs));
    let sample = scene.generate(bodies, args.seed)?;
    let mut results = Vec::new();
    for &backend in backends {
        // A new finder each time, so that its memory is this scene's alone.
        let finder = &mut PairFinder::new(backend)?;
        results.push(best_of(args.repeat, finder, &bar, |finder| {
            sample.search(finder)
        })?);
    }
    let checks =
        verify(&sample, &results).map_err(|error| format!("{scene}, {bodies} bodies: {error}"))?;
    for (timed, checks) in results.iter().zip(checks) {
        (summary.searches).push(Search::new(scene, &sample, timed, checks));
        if let Some(adapter) = &timed.report.adapter {
            let resident =
                Engine::open(adapter)?.time(scene, &sample, &timed.pairs, args.repeat)?;
            summary.resident.extend(resident);
        }
    }
    Ok(())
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
        (self.resident.iter()).try_for_each(|search| write!(out, "\n{search}"))?;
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

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        args: Args,
    }

    #[test]
    fn only_a_card_with_no_choices_gets_the_headlines() {
        let trials =
            |line: &str, has_card| Command::parse_from(line.split(' ')).args.trials(has_card);
        let headlines = [
            (Subject::Gas, 1_000_000),
            (Subject::Bed, 30_000),
            (Subject::Search(Scene::Uniform), 16_000_000),
        ];
        assert_eq!(trials("bench", true)[Scene::ALL.len()..], headlines);
        assert_eq!(trials("bench", false).len(), Scene::ALL.len());
        assert_eq!(trials("bench --bodies 100", true).len(), Scene::ALL.len());
        assert_eq!(trials("bench gas", true), headlines[..1]);
    }
}
