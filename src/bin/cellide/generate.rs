//! `cellide generate`: a seeded scene, written to a file.

use std::fmt;
use std::path::PathBuf;

use cellide::io::{Frame, Geometry};
use cellide::job::{SceneFile, box_options};
use cellide::scene::{BodySet, Preset, Scene};
use cellide::{Aabb, Solver, Sphere};

use crate::common::{Common, check_bodies, count, one_of, open_output};
use crate::run::start::{GasOptions, is_scene_file};
use crate::{Result, console};

/// Commented-out tables for the scene file of a soft preset. The words with `@` are filled in.
const SOFT_EXAMPLES: &str = "
# What the grains and walls are made of. With a type, it is for those alone.
#[[material]]
#modulus = 1e5
#friction = 0.5

# It adds this many grains per unit time.
#[[inlet]]
#min = [@near, 100]
#max = [@far, 103]
#rate = 10
#limit = 100
";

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
    /// A particle file, or for a preset a .toml scene file to edit and run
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
    /// The options that give a reader the domain.
    box_options: Option<String>,
}

pub fn run(args: &Args, common: &Common) -> Result {
    if is_scene_file(&args.output) {
        return write_scene(args, common);
    }
    let output = open_output(&args.output, [])?;
    let spinner = console::progress("generating", None);
    let frame = match args.scene {
        source if args.second_set && !matches!(source, Source::Scene(Scene::Level)) => {
            return Err(format!("{} has no second set; only level has", source.name()).into());
        }
        Source::Preset(preset) => scene_of(preset, args)?.0,
        Source::Scene(scene) if args.gas.are_given() => {
            return Err(
                format!("--packing, --dim, --sizes and --lattice do not apply to {scene}").into(),
            );
        }
        Source::Scene(scene) => {
            let bodies = args.bodies.unwrap_or(scene.usual_bodies());
            // The scene, and its copy in `f64`.
            check_bodies(bodies, size_of::<(Aabb, Aabb<f64>)>())?;
            let sample = scene.generate(bodies, args.seed)?;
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
        box_options: box_options(&frame.domain),
    })
}

fn write_scene(args: &Args, common: &Common) -> Result {
    let (Source::Preset(preset), false) = (args.scene, args.second_set) else {
        return Err(
            "only a preset can be simulated; write this scene as a particle file, such as .npy"
                .into(),
        );
    };
    let (frame, text) = scene_of(preset, args)?;
    SceneFile::parse(&text, &args.output)?.save()?;
    common.print(&Summary {
        scene: preset.name(),
        bodies: frame.len(),
        seed: args.seed,
        output: args.output.display().to_string(),
        box_options: None,
    })
}

/// The bodies of the preset with the options, and its commented scene file.
fn scene_of(preset: Preset, args: &Args) -> Result<(Frame, String)> {
    let dim = args.gas.dim.unwrap_or(3);
    let seed = args.seed.cast_signed();
    let top = format!("preset = {:?}\nseed = {seed}\ndim = {dim}", preset.name());
    let keys = args
        .gas
        .keys(Some(args.bodies.unwrap_or(preset.usual_bodies())));
    let bodies: Vec<_> = keys
        .map(|(key, value)| format!("{key} = {value}"))
        .collect();
    let soft = if preset.solver() == Solver::Soft {
        SOFT_EXAMPLES
    } else {
        ""
    };
    let sideways = if dim == 2 {
        ["0", "3"]
    } else {
        ["0, 0", "3, 3"]
    };
    let text = include_str!("generate.toml")
        .replace("@top", &top)
        .replace("@bodies", &bodies.join("\n"))
        .replace("@solver", &format!("name = \"{}\"", preset.solver()))
        .replace("@soft", soft)
        .replace("@near", sideways[0])
        .replace("@far", sideways[1]);
    // The text is applied as an override, so that a bad option's error cites no line of a file that
    // the user has never seen.
    let mut scene = SceneFile::default();
    scene.set(&text)?;
    Ok((scene.frame()?, text))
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
            box_options,
        } = self;
        write!(
            out,
            "wrote {bodies} bodies of {scene}, seed {seed}, to {output}"
        )?;
        (box_options.iter()).try_for_each(|options| write!(out, "\nread it with {options}"))
    }
}
