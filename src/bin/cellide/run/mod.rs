//! `cellide run`: a simulation of a preset, a scene file or a file's bodies.
//!
//! The library's `job` module does the running. `start.rs`, `physics.rs`, `materials.rs` and
//! `walls.rs` each hold a group of options, and translate them to keys of a scene. `schedule.rs` and
//! `outputs.rs` hold the options that also apply to a resumed run. `verify.rs` repeats the run
//! on the other back end, and `summary.rs` prints the result.

mod materials;
mod outputs;
mod physics;
mod schedule;
pub mod start;
mod summary;
mod verify;
mod walls;

use std::ops::ControlFlow;
use std::path::PathBuf;

use cellide::job::{Job, Plan, Runner, SceneFile};
use cellide::scene::Preset;
use cellide::{Backend, Error, PairFinder, Totals};

use self::materials::MaterialOptions;
use self::outputs::OutputOptions;
use self::physics::PhysicsOptions;
use self::schedule::Schedule;
use self::start::{GasOptions, Source, set};
use self::summary::Printed;
use self::walls::WallOptions;
use crate::common::{Common, other_backend};
use crate::input::Input;
use crate::signals::{self, Interrupted};
use crate::{Result, console, launch};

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
    /// Carry on from a checkpoint, which holds the scene, its settings and its outputs. With a scene file,
    /// --set or an option that changes the physics, start a branch that has outputs of its own
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "file", "bodies", "seed", "warmup", "GasOptions", "WallOptions", "Input",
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

pub fn run(args: &Args, common: &Common) -> Result {
    args.schedule.check()?;
    launch::refuse("--verify", common.verify)?;
    let mut plan = args.plan()?;
    let checkpoint = plan.outputs_mut().checkpoint.clone();
    let plan_to_verify = common.verify.then(|| plan.clone());
    let mut runner = args.start(plan, common.backend)?;
    // Looked for now, so that a missing back end does not waste the run.
    let used = runner.job().simulation().search_report().backend;
    let find_other = || other_backend(used, |other| PairFinder::new(other).map(|_| other));
    let other = common.verify.then(find_other).transpose()?;

    run_to_end(&mut runner, checkpoint)?;

    let simulation = runner.job().simulation();
    let Totals {
        steps, projections, ..
    } = simulation.totals();
    if projections > 0 {
        console::note(format_args!(
            "note: overlapping bodies were projected apart in {projections} of {steps} steps"
        ));
    }
    let mut verified_within = None;
    if let Some((plan, other)) = plan_to_verify.zip(other) {
        let _spinner = console::progress("verifying", None);
        verified_within = verify::check(simulation, other, |backend| {
            let mut job = plan.clone().into_job(backend)?;
            args.schedule.limit(&mut job);
            Ok(job)
        })?;
    }
    let spinner = console::progress("writing", None);
    let mut summary = runner.finish()?;
    drop(spinner);
    summary.verified = other.map(|other| other.to_string());
    summary.verified_within = verified_within;
    common.print(&Printed(summary))
}

/// Steps with a progress bar. If the run has a `checkpoint`, the first signal writes it and gives
/// [`Interrupted`].
fn run_to_end(runner: &mut Runner, checkpoint: Option<PathBuf>) -> Result {
    let bar = console::progress("stepping", Some(runner.job().steps_left()));
    let progress = |job: &Job, steps| {
        if !bar.is_hidden() {
            bar.set_message(activity(job).to_owned());
            bar.inc(steps);
            bar.set_length(bar.position().saturating_add(job.steps_left()));
        }
        match signals::deferred() {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    };
    let has_ended = match checkpoint {
        Some(_) => signals::defer(|| runner.run(progress)),
        None => runner.run(progress),
    }?;
    match checkpoint {
        Some(checkpoint) if !has_ended => {
            // It may have been another rank that got the signal.
            let signal = signals::deferred().unwrap_or(signal_hook::consts::SIGTERM as u8);
            let step = runner.job().simulation().totals().steps;
            Err(Interrupted {
                signal,
                step,
                checkpoint,
            }
            .into())
        }
        _ => Ok(()),
    }
}

fn activity(job: &Job) -> &str {
    match job.stage() {
        Some(stage) => stage,
        None if job.is_warming_up() => "warming up",
        None => "stepping",
    }
}

impl Args {
    fn plan(&self) -> Result<Plan> {
        let mut scene = SceneFile::default();
        match &self.scene {
            Some(Source::File(path)) => scene = SceneFile::open(path)?,
            Some(Source::Preset(preset)) => set(&mut scene, "preset", Some(Preset::name(*preset)))?,
            None => {}
        }
        scene.set_ranks(&launch::ranks());
        // A file that the scene names stays protected, even if `--set` names another in its place.
        let mut inputs = scene.inputs();
        inputs.extend(self.file.clone());
        self.set.iter().try_for_each(|keys| scene.set(keys))?;
        self.gas.apply(&mut scene, self.bodies, self.seed)?;
        self.physics.apply(&mut scene)?;
        self.materials.apply(&mut scene)?;
        self.schedule.apply(&mut scene)?;
        if let Some(path) = &self.resume {
            return Ok(self
                .outputs
                .apply(match self.scene.is_none() && scene.is_empty() {
                    true => Plan::resume_on(path, &launch::ranks())?,
                    false => Plan::branch(path, scene)?,
                }));
        }
        // The outputs are checked before the bodies are read, which may take long.
        self.outputs
            .apply(Plan::new(scene.clone())?)
            .check(&inputs)?;
        if let Some(path) = &self.file {
            scene.set_bodies(self.input.read_for(path, scene.preset()?)?)?;
        }
        self.walls.apply(&mut scene)?;
        Ok(self.outputs.apply(Plan::new(scene)?))
    }

    fn start(&self, plan: Plan, backend: Backend) -> Result<Runner> {
        let _spinner = console::progress("preparing", None);
        let mut runner = match (plan.start(backend), &self.file) {
            (
                Err(error @ (Error::Body { .. } | Error::Setting { name: "bodies", .. })),
                Some(path),
            ) => {
                return Err(format!("{}: {error}", path.display()).into());
            }
            (started, _) => started?,
        };
        self.materials.warn_of_missing_types(runner.job().labels());
        self.schedule.limit(runner.job_mut());
        if self.resume.is_some() && runner.job().is_finished() {
            console::note(
                "note: the run had come to its end; give --steps or --time to go further",
            );
        }
        Ok(runner)
    }
}
