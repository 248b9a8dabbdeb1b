//! `cellide run`: a simulation of a preset or of a file's bodies.

mod files;
mod grains;
mod growth;
mod labels;
mod materials;
mod observe;
mod physics;
mod schedule;
pub mod start;
mod summary;
mod walls;

use std::path::PathBuf;

use cellide::scene::{Preset, Setup};
use cellide::{PairFinder, Simulation, SimulationBuilder, Solver};

use self::files::{OutputOptions, check_distinct};
use self::growth::GrowthOptions;
use self::labels::Labels;
use self::materials::MaterialOptions;
use self::observe::ObserveOptions;
use self::physics::PhysicsOptions;
use self::schedule::Schedule;
use self::start::{GasOptions, Start, preset_name};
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
    /// The preset's number of bodies [default: 100000 for gas, 30000 for bed, 5000 for the others]
    #[arg(long, value_name = "N", value_parser = count, conflicts_with = "file")]
    bodies: Option<usize>,
    #[command(flatten)]
    gas: GasOptions,
    /// The diameter of the hopper's opening [default: a third of the hopper's, and at least 5 grains]
    #[arg(long, value_name = "D")]
    opening: Option<f64>,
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
    materials: MaterialOptions,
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
    let (builder, mut labels) = args.builder()?;
    if labels.has_flow {
        args.output.check_count_may_change()?;
    }
    let spare = common.verify.then(|| builder.clone());
    let simulation = args.build(builder.backend(common.backend))?;
    // A preset may have opened the box.
    labels.domain = simulation.domain();
    if simulation.totals().projections > 0 {
        console::note("warning: bodies overlapped at the start, and were projected apart");
    }
    let is_soft = simulation.solver() == Solver::Soft;
    if is_soft {
        grains::warn_of_overlaps(&simulation)?;
    }
    // Asked now, so that a missing back end does not waste the run.
    let used = simulation.search_report().backend;
    let available = || other_backend(used, |other| PairFinder::new(other).map(|_| other));
    let other = common.verify.then(available).transpose()?;

    let mut observers = args.observe.open(&simulation)?;
    let periods: Vec<u64> = args
        .output
        .every()
        .into_iter()
        .chain(observers.every())
        .collect();
    let outcome = args
        .schedule
        .run(simulation, &periods, |simulation, is_last| {
            states.observe(simulation, &labels, is_last)?;
            observers.observe(simulation, is_last)
        });
    let outcome = outcome.map_err(|error| with_file_id(error, &labels))?;
    warn_of_repairs(&outcome.simulation);
    let (mut summary, state, forces) = Summary::of(outcome)?;
    if let Some((builder, other)) = spare.zip(other) {
        if is_soft {
            let build = |backend| args.build(builder.clone().backend(backend));
            summary.agrees_within(other, grains::verify(build, &state)?);
        } else {
            let again = args
                .schedule
                .run(args.build(builder.backend(other))?, &[], |_, _| Ok(()))?;
            summary.verify(other, &again.simulation.state()?)?;
        }
    }
    states.finish(&state, &labels)?;
    observers.finish(forces.as_ref())?;
    common.print(&summary)
}

/// The library numbers grains from zero, and the user's file may not.
fn with_file_id(error: Box<dyn std::error::Error>, labels: &Labels) -> Box<dyn std::error::Error> {
    match error.downcast_ref() {
        Some(&cellide::Error::BlowUp { id, .. }) => match labels.file_id(id) {
            Some(theirs) => format!("{error} (grain {id} has the id {theirs} in the input)").into(),
            None => error,
        },
        _ => error,
    }
}

impl Args {
    fn solver(&self) -> Solver {
        (self.solver.or(self.preset.map(Preset::solver))).unwrap_or_default()
    }

    fn builder(&self) -> Result<(SimulationBuilder, Labels)> {
        let Start {
            particles,
            mut labels,
        } = match &self.file {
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
        let domain = labels.domain;
        let inlet = self
            .preset
            .filter(|_| self.file.is_none())
            .and_then(|preset| preset.inlet(&particles, domain));
        labels.has_spins |= self.solver() == Solver::Soft;
        labels.has_flow =
            inlet.is_some() || self.preset == Some(Preset::Hopper) || self.walls.has_outlet();
        let mut builder = match inlet {
            Some(inlet) => Simulation::builder([]).inlet(inlet.with_seed(self.seed)),
            None => Simulation::builder(particles),
        };
        builder = match self.setup()? {
            Some(setup) => setup.configure(builder, domain),
            None => builder.domain(domain),
        };
        builder = builder.solver(self.solver()).keep_impacts(false);
        builder = self.physics.configure(builder, domain.dim())?;
        builder = self.materials.apply(builder, &labels)?;
        Ok((self.walls.apply(builder, domain.dim())?, labels))
    }

    fn setup(&self) -> Result<Option<Setup>> {
        let mut setup = self.preset.map(Setup::new);
        if let Some(opening) = self.opening {
            if self.preset != Some(Preset::Hopper) {
                return Err("--opening is the hopper's; in other scenes add a --plate".into());
            }
            if !(opening.is_finite() && opening >= 0.0) {
                return Err(
                    format!("--opening is {opening}, and must be finite and not negative").into(),
                );
            }
            setup = setup.map(|setup| setup.opening(opening));
        }
        // The bed's own constants would override a material's.
        if self.solver() != Solver::Soft
            || (self.preset == Some(Preset::Bed) && self.materials.has_material())
        {
            setup = setup.map(Setup::without_materials);
        }
        Ok(setup)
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
