//! `cellide run`: a simulation of a preset, a scene file or a file's bodies.

mod files;
mod grains;
mod keeper;
mod materials;
mod observe;
mod options;
mod physics;
mod pictures;
mod schedule;
pub mod start;
mod summary;
mod walls;

use std::path::PathBuf;

use cellide::io::{Job, Labels, Outputs, SceneFile};
use cellide::scene::Preset;
use cellide::{Backend, Checkpoint, PairFinder, Solver};

use self::keeper::{Earlier, Keeper};
use self::materials::MaterialOptions;
use self::observe::Observers;
use self::options::OutputOptions;
use self::physics::PhysicsOptions;
use self::schedule::Schedule;
use self::start::{GasOptions, Source, set};
use self::summary::{Summary, warn_of_repairs};
use self::walls::WallOptions;
use crate::common::{Common, other_backend};
use crate::input::Input;
use crate::{Result, console};

pub use self::keeper::Interrupted;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_group("Input", |group| group.requires("file").conflicts_with_all(["bodies", "GasOptions"])))]
#[command(mut_group("GasOptions", |group| group.conflicts_with("file")))]
pub struct Args {
    /// A .toml scene file, whose keys the options override, or a preset: gas, mix, pile, bed, hopper, heap or boxes
    #[arg(required_unless_present_any = ["file", "resume"], value_parser = Source::parse)]
    scene: Option<Source>,
    /// The starting bodies, with walls on the box's axes that are not periodic
    #[arg(long = "input", value_name = "FILE")]
    file: Option<PathBuf>,
    /// Carry on from a checkpoint, which holds the scene, its settings and its outputs
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "scene", "file", "bodies", "seed", "set", "warmup", "GasOptions", "PhysicsOptions", "WallOptions", "MaterialOptions", "Input",
    ])]
    resume: Option<PathBuf>,
    /// The preset's number of bodies [default: 100000 for gas, 30000 for bed, 1000 for boxes, 5000 for the others]
    #[arg(long, value_name = "N", value_parser = crate::common::count, conflicts_with = "file")]
    bodies: Option<usize>,
    #[command(flatten)]
    gas: GasOptions,
    /// The same seed gives the same run [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Override any key of the scene, such as 'bodies.temperature = 2'
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    physics: PhysicsOptions,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    walls: WallOptions,
    #[command(flatten)]
    materials: MaterialOptions,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    outputs: OutputOptions,
}

/// What a job starts from.
#[derive(Clone)]
enum Origin {
    Scene(Box<SceneFile>),
    Checkpoint(Checkpoint),
}

pub fn run(args: &Args, common: &Common) -> Result {
    args.schedule.check()?;
    let (origin, earlier, outputs) = args.plan()?;
    let spare = common.verify.then(|| origin.clone());
    let mut job = args.start(origin, common.backend)?;
    let is_soft = job.simulation().solver() == Solver::Soft;
    if args.resume.is_none() {
        warn_of_overlaps(&mut job)?;
    } else if job.is_finished() {
        console::note("note: the run had come to its end; give --steps or --time to go further");
    }
    // Asked now, so that a missing back end does not waste the run.
    let used = job.simulation().search_report().backend;
    let available = || other_backend(used, |other| PairFinder::new(other).map(|_| other));
    let other = common.verify.then(available).transpose()?;

    let mut keeper = Keeper::new(&outputs)?;
    let mut observers = Observers::open(&outputs, earlier, &job)?;
    schedule::run(&mut job, &mut observers, &mut keeper)
        .map_err(|error| with_file_id(error, job.labels()))?;
    // It comes before the closing frame and sample, which a longer run would not have.
    let saved = keeper.save(&job, &observers);
    observers.observe(&job, true)?;

    warn_of_repairs(job.simulation());
    let end = (common.verify && is_soft).then(|| job.simulation().checkpoint());
    let stage = job.stage().map(str::to_owned);
    let (simulation, labels) = job.into_parts();
    let (mut summary, state, forces) = Summary::of(simulation, stage, &observers.tally)?;
    if let Some((origin, other)) = spare.zip(other) {
        if let Some(end) = end {
            let start = |backend| Ok(args.start(origin.clone(), backend)?.into_parts().0);
            summary.agrees_within(other, grains::verify(start, &end?)?);
        } else {
            let mut again = args.start(origin, other)?;
            while !again.is_finished() {
                again.advance(u64::MAX)?;
            }
            summary.verify(other, &again.simulation().state()?)?;
        }
    }
    observers.finish(&state, forces.as_ref(), &labels)?;
    saved?;
    common.print(&summary)
}

fn warn_of_overlaps(job: &mut Job) -> Result {
    if job.simulation().totals().projections > 0 {
        console::note("warning: bodies overlapped at the start, and were projected apart");
    }
    // The totals count steps, and the start is none.
    job.simulation_mut().reset_clock();
    Ok(())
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
    /// Settles what is read and what is written, before any long work.
    fn plan(&self) -> Result<(Origin, Earlier, Outputs)> {
        if let Some(path) = &self.resume {
            let checkpoint = Checkpoint::open(path)?;
            let earlier = Earlier::read(&checkpoint, path)?;
            let outputs = self.outputs.over(earlier.outputs.clone())?;
            files::check(&outputs, &[], Some(path))?;
            return Ok((Origin::Checkpoint(checkpoint), earlier, outputs));
        }
        let (mut scene, mut inputs) = (SceneFile::default(), Vec::from_iter(self.file.clone()));
        match &self.scene {
            Some(Source::File(path)) => {
                scene = SceneFile::open(path)?;
                inputs.extend(scene.inputs().into_iter().chain([path.clone()]));
            }
            Some(Source::Preset(preset)) => set(&mut scene, "preset", Some(Preset::name(*preset)))?,
            None => {}
        }
        self.set.iter().try_for_each(|keys| scene.set(keys))?;
        inputs.extend(scene.inputs());
        self.gas.apply(&mut scene, self.bodies, self.seed)?;
        self.physics.apply(&mut scene)?;
        self.materials.apply(&mut scene)?;
        self.schedule.apply(&mut scene)?;
        let outputs = self.outputs.over(scene.outputs()?)?;
        files::check(&outputs, &inputs, None)?;
        if let Some(path) = &self.file {
            scene.set_bodies(self.input.read_for(path, scene.preset()?)?)?;
        }
        Ok((Origin::Scene(scene.into()), Earlier::default(), outputs))
    }

    fn start(&self, origin: Origin, backend: Backend) -> Result<Job> {
        let _spinner = console::progress("preparing", None);
        let started = match origin {
            Origin::Checkpoint(checkpoint) => Ok(Job::resume(&checkpoint, backend)?),
            Origin::Scene(scene) => scene.start_with(|builder, labels| {
                self.walls
                    .apply(builder.backend(backend), labels.domain().dim())
            }),
        };
        let mut job = started.map_err(|error| match (error.downcast_ref(), &self.file) {
            (
                Some(cellide::Error::Body { .. } | cellide::Error::Setting { name: "bodies", .. }),
                Some(path),
            ) => format!("{}: {error}", path.display()).into(),
            _ => error,
        })?;
        if self.resume.is_some() && job.is_finished() {
            job.stop_after_stages();
        }
        self.schedule.limit(&mut job);
        Ok(job)
    }
}
