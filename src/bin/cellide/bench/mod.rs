//! `cellide bench`: every back end on the built-in scenes, timed by stage and verified.
//!
//! `search.rs` reports searches from host to host, and `resident.rs` times those that stay on the
//! GPU. `gas.rs` and `bed.rs` time simulations. `methods/` compares the CPU's structures instead.
//! `subject.rs` names what can be timed, and `report.rs` prints the stages.

mod bed;
mod gas;
pub mod methods;
mod report;
mod resident;
mod search;
mod subject;

use std::fmt;

use cellide::scene::{Preset, Scene};
use cellide::{Backend, Error, PairFinder};

use self::bed::{Bed, Plan};
use self::gas::{GasArgs, Run};
use self::methods::MethodArgs;
use self::report::is_software;
use self::resident::{Engine, Resident};
use self::search::{Search, verify};
use self::subject::{Subject, subject_name};
use crate::common::{Common, check_bodies, count, other_backend};
use crate::timing::best_of;
use crate::{Result, console};

/// With a hardware GPU and no choice of scene or size, `uniform` is also timed with this many.
const LARGE_BODIES: usize = 16_000_000;

/// About the least memory for each body. A size with no room for it is refused before any is timed.
const SEARCH_BYTES: usize = 130;
const SIMULATION_BYTES: usize = 490;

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

#[derive(serde::Serialize)]
struct Summary {
    threads: usize,
    repeat: u32,
    searches: Vec<Search>,
    resident: Vec<Resident>,
    gases: Vec<Run>,
    beds: Vec<Bed>,
}

pub fn run(args: &Args, common: &Common) -> Result {
    let is_simulation = |subject: &Subject| !matches!(subject, Subject::Search(_));
    let bytes_each = match args.scenes.iter().any(is_simulation) {
        true => SIMULATION_BYTES,
        false => SEARCH_BYTES,
    };
    for &bodies in &args.bodies {
        check_bodies(bodies, bytes_each)?;
    }
    if args.methods.are_wanted()? {
        let request = methods::Request {
            options: &args.methods,
            subjects: &args.scenes,
            sizes: args.sizes(methods::DEFAULT_BODIES).collect(),
            repeat: args.repeat,
            seed: args.seed,
        };
        return methods::run(&request, common);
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
    let has_hardware_gpu = backends.contains(&Backend::Gpu) && has_hardware_gpu()?;
    for (subject, bodies) in args.trials(has_hardware_gpu) {
        match subject {
            Subject::Search(scene) => time_search(args, scene, bodies, &backends, &mut summary)?,
            Subject::Bed => {
                let plan = Plan {
                    bodies,
                    seed: args.seed,
                    warmup: args.warmup,
                    steps: args.steps.unwrap_or(bed::DEFAULT_STEPS),
                };
                summary.beds.extend(plan.time_all(&backends)?);
            }
            Subject::Gas => {
                let steps = args.steps.unwrap_or(gas::DEFAULT_STEPS);
                let runs = args.gas.time_all(bodies, steps, args.seed, &backends)?;
                summary.gases.extend(runs);
            }
        }
    }
    common.print(&summary)
}

impl Args {
    /// The values of `--bodies`, or else `usual` alone.
    fn sizes(&self, usual: usize) -> impl Iterator<Item = usize> {
        let usual = self.bodies.is_empty().then_some(usual);
        self.bodies.iter().copied().chain(usual)
    }

    /// What to time, and with how many bodies. With a hardware GPU and no choices, that includes the
    /// simulations and a large search, which would take too long on a software adapter.
    fn trials(&self, has_hardware_gpu: bool) -> Vec<(Subject, usize)> {
        let mut subjects = self.scenes.clone();
        let wants_headlines = has_hardware_gpu && subjects.is_empty() && self.bodies.is_empty();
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
                Subject::Gas => gas::DEFAULT_BODIES,
                Subject::Bed => Preset::Bed.usual_bodies(),
            };
            trials.extend(self.sizes(usual).map(|bodies| (subject, bodies)));
        }
        trials.extend(wants_headlines.then_some((Subject::Search(Scene::Uniform), LARGE_BODIES)));
        trials
    }
}

/// Whether the adapter that the GPU back end takes is hardware.
fn has_hardware_gpu() -> Result<bool> {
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

/// The back ends to time. With `auto`, that is every one that is available.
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
    fn only_a_hardware_gpu_with_no_choices_gets_the_headlines() {
        let trials = |line: &str, has_hardware_gpu| {
            Command::parse_from(line.split(' '))
                .args
                .trials(has_hardware_gpu)
        };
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
