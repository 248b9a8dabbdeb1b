//! `cellide generate`: a seeded scene, written to a file.

use std::fmt;
use std::path::PathBuf;

use cellide::io::{Frame, Geometry};
use cellide::scene::{BodySet, Preset, Scene};
use cellide::{Aabb, Sphere};

use crate::common::{Common, count, one_of, open_output};
use crate::run::start::{GasOptions, Start, box_options};
use crate::{Result, console};

#[derive(clap::Args)]
pub struct Args {
    /// The scene or preset to write
    #[arg(value_parser = source_name())]
    scene: Source,
    /// The number of bodies [default: the scene's usual]
    #[arg(long, value_name = "N", value_parser = count)]
    bodies: Option<usize>,
    #[command(flatten)]
    gas: GasOptions,
    /// The same seed gives the same bodies
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// A .csv, .npy or .data file
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Write the scene's second set, the static part of `level`, instead of its first
    #[arg(long)]
    second_set: bool,
}

#[derive(Clone, Copy)]
enum Source {
    Scene(Scene),
    Preset(Preset),
}

impl Source {
    fn name(self) -> &'static str {
        match self {
            Self::Scene(scene) => scene.name(),
            Self::Preset(preset) => preset.name(),
        }
    }
}

fn source_name() -> impl clap::builder::TypedValueParser<Value = Source> {
    let sources = Scene::ALL
        .iter()
        .map(|&scene| Source::Scene(scene))
        .chain(Preset::ALL.iter().map(|&preset| Source::Preset(preset)));
    one_of(
        &sources
            .map(|source| (source.name(), source))
            .collect::<Vec<_>>(),
    )
}

#[derive(serde::Serialize)]
struct Summary {
    scene: &'static str,
    bodies: usize,
    seed: u64,
    output: String,
    /// As the options that give it.
    domain: Option<String>,
}

pub fn run(args: &Args, common: &Common) -> Result {
    let output = open_output(&args.output, [])?;
    let spinner = console::progress("generating", None);
    let frame = match args.scene {
        source if args.second_set && !matches!(source, Source::Scene(Scene::Level)) => {
            return Err(format!("{} has no second set; only level has", source.name()).into());
        }
        Source::Preset(preset) => {
            let start = Start::preset(preset, args.bodies, args.seed, &args.gas)?;
            start.labels.frame_of(&start.particles)
        }
        Source::Scene(scene) if args.gas.are_given() => {
            return Err(
                format!("--packing, --dim, --sizes and --lattice do not apply to {scene}").into(),
            );
        }
        Source::Scene(scene) => {
            let sample = scene.generate(args.bodies.unwrap_or(scene.usual_bodies()), args.seed)?;
            if sample.margin > 0.0 {
                log::warn!(
                    "the file does not hold the margin; search it with --margin {}",
                    sample.margin
                );
            }
            let second = sample.against.as_ref().filter(|_| args.second_set);
            frame_of(second.unwrap_or(&sample.bodies))?
        }
    };
    output.write_frame(&frame)?;
    drop(spinner);
    common.print(&Summary {
        scene: args.scene.name(),
        bodies: frame.len(),
        seed: args.seed,
        output: args.output.display().to_string(),
        domain: box_options(&frame.domain),
    })
}

fn frame_of(set: &BodySet) -> Result<Frame> {
    let wide = |point: [f32; 3]| point.map(f64::from);
    let mut frame = Frame::new(match set {
        BodySet::Spheres(spheres) => Geometry::Spheres(
            spheres
                .iter()
                .map(|sphere| Sphere::new(wide(sphere.centre), sphere.radius.into()))
                .collect(),
        ),
        BodySet::Boxes(boxes) => Geometry::Boxes(
            boxes
                .iter()
                .map(|aabb| Aabb::new(wide(aabb.min), wide(aabb.max)))
                .collect(),
        ),
        _ => return Err("no file format holds this scene's shapes".into()),
    });
    frame.single_precision = true;
    Ok(frame)
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            scene,
            bodies,
            seed,
            output,
            domain,
        } = self;
        write!(
            out,
            "wrote {bodies} bodies of {scene}, seed {seed}, to {output}"
        )?;
        (domain.iter()).try_for_each(|options| write!(out, "\nread it with {options}"))
    }
}
