//! `cellide run`: a simulation of a preset or of a file's bodies.

pub mod start;
mod summary;

use std::path::PathBuf;
use std::time::Instant;

use cellide::io::Output;
use cellide::scene::Preset;
use cellide::{PairFinder, Simulation, SimulationBuilder, Solver};

use self::start::{GasOptions, Labels, Start, preset_name};
use self::summary::{Summary, warn_of_repairs};
use crate::common::{Common, count, one_of, open_output, other_backend};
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
    /// How bodies are moved
    #[arg(long, default_value = "impulse", value_parser = one_of(&[("impulse", Solver::Impulse)]))]
    solver: Solver,
    /// Parting speed over closing speed in an impact, from 0 to 1 [default: 1, or the preset's]
    #[arg(long, value_name = "E")]
    restitution: Option<f64>,
    /// G pulls down along z, or along y in 2D; or give a vector, X,Y,Z
    #[arg(
        long,
        value_name = "G",
        allow_hyphen_values = true,
        value_delimiter = ','
    )]
    gravity: Vec<f64>,
    /// The time step [default: a typical body moves 0.1 diameters]
    #[arg(long)]
    dt: Option<f64>,
    /// The most impacts that one body takes in a step [default: 4096]
    #[arg(long, value_name = "N")]
    max_rounds: Option<u32>,
    /// Take this many steps
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = count)]
    steps: usize,
    /// Run until exactly this time instead
    #[arg(long, value_name = "T", conflicts_with = "steps")]
    time: Option<f64>,
    /// Run for this long first, and leave it out of the results
    #[arg(long, value_name = "T", default_value_t = 0.0)]
    warmup: f64,
    /// Write the final state to a .csv or .npy file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the start, every Nth step and the end instead
    #[arg(long, value_name = "N", requires = "output", value_parser = clap::value_parser!(u64).range(1..))]
    every: Option<u64>,
    #[command(flatten)]
    input: Input,
}

/// A finished run.
struct Outcome {
    simulation: Simulation,
    energy_at_start: f64,
    /// In stepping alone.
    seconds: f64,
}

pub fn run(args: &Args, common: &Common) -> Result {
    for (name, time) in [
        ("--time", args.time.unwrap_or(0.0)),
        ("--warmup", args.warmup),
    ] {
        if !(time.is_finite() && time >= 0.0) {
            return Err(format!("{name} is {time}, and must be finite and not negative").into());
        }
    }
    let open = |path: &PathBuf| open_output(path, args.file.as_deref());
    let mut output = args.output.as_ref().map(open).transpose()?;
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

    let trajectory = output.as_mut().zip(args.every);
    let outcome = args.simulate(simulation, trajectory, &labels)?;
    warn_of_repairs(&outcome.simulation);
    let (mut summary, state) = Summary::of(args.solver, outcome)?;
    if let Some((builder, other)) = spare.zip(other) {
        let again = args.simulate(args.build(builder.backend(other))?, None, &labels)?;
        summary.verify(other, &again.simulation.state()?)?;
    }
    if let Some(output) = output.filter(|_| args.every.is_none()) {
        let _spinner = console::progress("writing", None);
        output.write_frame(&labels.frame(&state))?;
    }
    common.print(&summary)
}

impl Args {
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
            .solver(self.solver)
            .keep_impacts(false);
        if let Some(preset) = self.preset {
            builder = preset.configure(builder, labels.domain);
        }
        if !self.gravity.is_empty() {
            builder = builder.gravity(self.gravity(labels.domain.dim())?);
        }
        if let Some(restitution) = self.restitution {
            builder = builder.restitution(restitution);
        }
        if let Some(dt) = self.dt {
            builder = builder.dt(dt);
        }
        if let Some(rounds) = self.max_rounds {
            builder = builder.max_rounds(rounds);
        }
        Ok((builder, labels))
    }

    fn gravity(&self, dim: usize) -> Result<[f64; 3]> {
        match self.gravity[..] {
            [down] if down < 0.0 => Err(format!(
                "--gravity is {down}, which would pull up; give {} to pull down, or a vector",
                -down
            )
            .into()),
            [down] if dim == 2 => Ok([0.0, -down, 0.0]),
            [down] => Ok([0.0, 0.0, -down]),
            [x, y] if dim == 2 => Ok([x, y, 0.0]),
            [x, y, z] => Ok([x, y, z]),
            _ => Err(
                format!("--gravity takes one number or {dim}, since the scene is {dim}D").into(),
            ),
        }
    }

    fn build(&self, builder: SimulationBuilder) -> Result<Simulation> {
        let _spinner = console::progress("preparing", None);
        builder.build().map_err(|error| match (&error, &self.file) {
            (cellide::Error::Body { .. }, Some(path)) => {
                format!("{}: {error}", path.display()).into()
            }
            _ => error.into(),
        })
    }

    /// Warms up and runs, adding a frame to the trajectory every so many steps.
    fn simulate(
        &self,
        mut simulation: Simulation,
        mut trajectory: Option<(&mut Output, u64)>,
        labels: &Labels,
    ) -> Result<Outcome> {
        warm_up(&mut simulation, self.warmup)?;
        let energy_at_start = simulation.state()?.kinetic_energy();
        let steps = self
            .time
            .map_or(self.steps as u64, |time| steps_in(time, &simulation));
        let bar = console::progress("stepping", Some(steps));
        let mut seconds = 0.0;
        loop {
            let step = simulation.totals().steps;
            let is_last = self
                .time
                .map_or(step == steps, |time| simulation.time() >= time);
            if let Some((output, every)) = &mut trajectory
                && (is_last || step.is_multiple_of(*every))
            {
                let mut frame = labels.frame(&simulation.state()?);
                (frame.step, frame.time) = (Some(step), Some(simulation.time()));
                output.append_frame(&frame)?;
            }
            if is_last {
                return Ok(Outcome {
                    simulation,
                    energy_at_start,
                    seconds,
                });
            }
            let started = Instant::now();
            match self.time {
                Some(time) => _ = simulation.step_towards(time)?,
                None => simulation.step()?,
            }
            seconds += started.elapsed().as_secs_f64();
            bar.inc(1);
        }
    }
}

fn warm_up(simulation: &mut Simulation, time: f64) -> Result {
    let bar = console::progress("warming up", Some(steps_in(time, simulation)));
    while simulation.step_towards(time)? {
        bar.inc(1);
    }
    simulation.reset_clock();
    Ok(())
}

fn steps_in(time: f64, simulation: &Simulation) -> u64 {
    (time / simulation.dt()).ceil() as u64
}
