//! `cellide run`: a simulation of a preset or of a file's bodies.

mod files;
mod growth;
mod observe;
mod physics;
mod schedule;
pub mod start;
mod summary;
mod walls;

use std::path::PathBuf;

use cellide::scene::Preset;
use cellide::{PairFinder, Simulation, SimulationBuilder, Solver};

use self::files::{OutputOptions, check_distinct};
use self::growth::GrowthOptions;
use self::observe::ObserveOptions;
use self::physics::PhysicsOptions;
use self::schedule::Schedule;
use self::start::{GasOptions, Labels, Start, preset_name};
use self::summary::{Summary, warn_of_repairs};
use self::walls::WallOptions;
use crate::common::{Common, count, other_backend, solver_name};
use crate::input::Input;
use crate::{Result, console};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_group("Input", |group| group.requires("file").conflicts_with_all(["bodies", "GasOptions"])))]
#[command(mut_group("GasOptions", |group| group.conflicts_with("file")))]
pub struct Args {
    /// The scene to simulate
    #[arg(required_unless_present = "file", value_parser = preset_name())]
    preset: Option<Preset>,
    /// The starting bodies, with walls on the box's axes that are not periodic
    #[arg(long = "input", value_name = "FILE")]
    file: Option<PathBuf>,
    /// The preset's number of bodies [default: 100000 for gas, 5000 for mix and pile]
    #[arg(long, value_name = "N", value_parser = count, conflicts_with = "file")]
    bodies: Option<usize>,
    #[command(flatten)]
    gas: GasOptions,
    /// The same seed gives the same run
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How bodies are moved [default: the preset's, or impulse]
    #[arg(long, value_parser = solver_name())]
    solver: Option<Solver>,
    #[command(flatten)]
    physics: PhysicsOptions,
    #[command(flatten)]
    growth: GrowthOptions,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    walls: WallOptions,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    observe: ObserveOptions,
}

pub fn run(args: &Args, common: &Common) -> Result {
    args.schedule.check()?;
    let outputs = args.output.path().into_iter().chain(args.observe.paths());
    check_distinct(args.file.as_deref(), outputs)?;
    let mut states = args.output.open()?;
    let (builder, labels) = args.builder()?;
    let spare = common.verify.then(|| builder.clone());
    let simulation = args.build(builder.backend(common.backend))?;
    if simulation.totals().projections > 0 {
        console::note("warning: bodies overlapped at the start, and were projected apart");
    }
    // Asked now, so that a missing back end does not waste the run.
    let used = simulation.search_report().backend;
    let available = || other_backend(used, |other| PairFinder::new(other).map(|_| other));
    let other = common.verify.then(available).transpose()?;

    let mut observers = args.observe.open(&simulation)?;
    let outcome = args.schedule.run(simulation, |simulation, is_last| {
        states.observe(simulation, &labels, is_last)?;
        observers.observe(simulation, is_last)
    })?;
    warn_of_repairs(&outcome.simulation);
    let (mut summary, state) = Summary::of(args.solver(), outcome)?;
    if let Some((builder, other)) = spare.zip(other) {
        let again = args
            .schedule
            .run(args.build(builder.backend(other))?, |_, _| Ok(()))?;
        summary.verify(other, &again.simulation.state()?)?;
    }
    states.finish(&state, &labels)?;
    observers.finish()?;
    common.print(&summary)
}

impl Args {
    fn solver(&self) -> Solver {
        (self.solver.or(self.preset.map(Preset::solver))).unwrap_or_default()
    }

    fn builder(&self) -> Result<(SimulationBuilder, Labels)> {
        let Start { particles, labels } = match &self.file {
            Some(path) => Start::read(path, &self.input, self.preset)?,
            None => {
                let _spinner = console::progress("generating", None);
                Start::preset(
                    self.preset.unwrap_or(Preset::Gas),
                    self.bodies,
                    self.seed,
                    &self.gas,
                )?
            }
        };
        let mut builder = Simulation::builder(particles)
            .domain(labels.domain)
            .keep_impacts(false);
        if let Some(preset) = self.preset {
            builder = preset.configure(builder, labels.domain);
        }
        builder = self
            .physics
            .configure(builder.solver(self.solver()), labels.domain.dim())?;
        Ok((self.walls.apply(builder, labels.domain.dim())?, labels))
    }

    fn build(&self, builder: SimulationBuilder) -> Result<Simulation> {
        let spinner = console::progress("preparing", None);
        let built: Result<_> = builder.build().map_err(|error| match (&error, &self.file) {
            (cellide::Error::Body { .. }, Some(path)) => {
                format!("{}: {error}", path.display()).into()
            }
            _ => error.into(),
        });
        drop(spinner);
        let mut simulation = built?;
        self.growth.apply(&mut simulation)?;
        Ok(simulation)
    }
}
