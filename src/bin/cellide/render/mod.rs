//! `cellide render`: the viewer's picture, with no window.

pub mod options;

use std::fmt;
use std::path::PathBuf;

use cellide::job::Job;
use cellide::render::{Picture, PictureOptions, Renderer, Source, Subject, View};

use self::options::PictureArgs;
use crate::common::{Common, count, refuse_inputs};
use crate::input::Input;
use crate::{Result, console};

/// The points of a tracer's trail.
const TRAIL_POINTS: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// A particle file, a checkpoint, a scene file or a preset
    file: PathBuf,
    /// The picture, a .png file
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The number of a preset's or a scene's bodies
    #[arg(long, value_name = "N", value_parser = count)]
    bodies: Option<usize>,
    /// The dimension of a preset or a scene
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..=3))]
    dim: Option<u8>,
    /// Override a scene's key, such as 'seed = 7'
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Take this many steps first
    #[arg(long, value_name = "N", value_parser = count)]
    steps: Option<usize>,
    /// Run for this long first
    #[arg(long, value_name = "T", conflicts_with = "steps")]
    time: Option<f64>,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    input: Input,
}

#[derive(serde::Serialize)]
struct Summary<'a> {
    output: String,
    size: [u32; 2],
    adapter: &'a str,
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [width, height] = self.size;
        write!(
            out,
            "{}: {width}x{height}, drawn on {}",
            self.output, self.adapter
        )
    }
}

pub fn run(args: &Args, common: &Common) -> Result {
    refuse_inputs(&args.output, [&*args.file])?;
    Picture::check_path(&args.output)?;
    let options = args.picture.options()?;
    let bodies = args.bodies.map(|count| format!("bodies.count = {count}"));
    let dim = args.dim.map(|dim| format!("dim = {dim}"));
    let keys = bodies.into_iter().chain(dim).chain(args.set.clone());
    let source = keys.fold(Source::new(&args.file).backend(common.backend), Source::set);
    let name = args.file.display();
    let mut job = source.job()?;
    let frame;
    let (mut renderer, subject, view): (_, Subject, _) = match &mut job {
        Some(_) if args.input.is_given() => {
            return Err(format!("{name} is no particle file, so the options for reading bodies do not apply; use --set").into());
        }
        Some(job) => {
            let mut renderer = Renderer::new()?;
            let view = args.advance(job, &mut renderer, &options)?;
            (renderer, (&*job).into(), view)
        }
        None if args.steps.is_some() || args.time.is_some() => {
            return Err(format!("{name} is a particle file, and does not run; choose a --frame, or use `cellide run --input`").into());
        }
        None => {
            frame = args.input.read(&args.file)?;
            (Renderer::new()?, (&frame).into(), options.view(&frame)?)
        }
    };
    let size = options.size();
    renderer.render(subject, &view, size)?.save(&args.output)?;
    let output = args.output.display().to_string();
    common.print(&Summary {
        output,
        size,
        adapter: renderer.adapter(),
    })
}

impl Args {
    /// Runs the job for as long as was asked, and gives a view of where it ends.
    fn advance(
        &self,
        job: &mut Job,
        renderer: &mut Renderer,
        options: &PictureOptions,
    ) -> Result<View> {
        let first = options.view(&*job)?;
        match (self.steps, self.time) {
            (Some(steps), _) => job.stop_after_steps(steps as u64),
            (_, Some(time)) if time >= 0.0 && time.is_finite() => job.stop_after_time(time),
            (_, Some(time)) => {
                return Err(
                    format!("--time is {time}, and must be finite and not negative").into(),
                );
            }
            _ => return Ok(first),
        }
        let progress = console::progress("running", Some(job.steps_left()));
        let stride = job.steps_left().div_ceil(TRAIL_POINTS).max(1);
        while !job.is_finished() {
            renderer.follow(&*job, &first)?;
            progress.inc(job.advance(stride)?);
        }
        Ok(options.view(&*job)?)
    }
}
