//! Scene files: a whole job in TOML. `docs/scenes.md` describes the keys.

mod bodies;
mod domain;
mod fields;
mod job;
mod keys;
mod labels;
mod node;
mod outputs;
mod parts;
mod physics;
mod shape;
mod skin;
mod stage;

use std::io::{Read as _, Write as _};
use std::path::{Path, PathBuf};

use self::job::Progress;
use self::node::{Node, Read};
use self::parts::{Context, Parts};
use self::stage::{Span, Stage};
use crate::io::fault::{Fault, Outcome};
use crate::io::{Frame, atomic};
use crate::scene::Preset;
use crate::{Backend, Checkpoint, Error, Result, SimulationBuilder, Solver};

pub use job::Job;
pub use labels::Labels;
pub use outputs::Outputs;
#[cfg(feature = "render")]
pub(crate) use skin::Skin;

const MOST_BYTES: u64 = 16 << 20;
const USUAL_STEPS: u64 = 100;
const USUAL_GROWTH_RATE: f64 = 0.01;

/// A job, described in TOML: the bodies, their physics, the stages and the outputs.
///
/// ```no_run
/// use cellide::{Backend, io::SceneFile};
///
/// let mut job = SceneFile::open("silo.toml")?.start(Backend::Auto)?;
/// while !job.is_finished() {
///     job.advance(1000)?;
///     println!("{:?} at {}", job.stage(), job.simulation().time());
/// }
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SceneFile {
    path: PathBuf,
    text: String,
    overrides: Vec<String>,
    root: Node,
    bodies: Option<Frame>,
    /// Empty until the start.
    meshes: fields::Meshes,
}

impl SceneFile {
    /// Reads a file, and checks its keys. Most values are checked at the [start](Self::start).
    ///
    /// # Errors
    /// If it cannot be read, is over 16 MiB, is not TOML or has an unknown key.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || -> Outcome<String> {
            let mut text = String::new();
            std::fs::File::open(path)?
                .take(MOST_BYTES + 1)
                .read_to_string(&mut text)?;
            match text.len() as u64 > MOST_BYTES {
                true => Err(Fault::new(
                    "it is over 16 MiB; keep the bodies in a particle file",
                )),
                false => Ok(text),
            }
        };
        Self::parse(&read().map_err(|fault| fault.in_file(path))?, path)
    }

    /// Takes `text` as if it were in the file `path`, which need not exist.
    ///
    /// # Errors
    /// If it is not TOML, or has an unknown key.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let root = Node::parse(text, &keys::SCENE, true).map_err(|flaw| flaw.in_file(&path))?;
        Ok(Self {
            path,
            text: text.to_owned(),
            overrides: Vec::new(),
            root,
            bodies: None,
            meshes: Default::default(),
        })
    }

    /// Writes its text, without the overrides, to its path: whole or not at all.
    ///
    /// # Errors
    /// If writing fails.
    #[doc(hidden)]
    pub fn save(&self) -> Result<()> {
        let written = atomic::replace(&self.path, |out| Ok(out.write_all(self.text.as_bytes())?));
        written.map(drop).map_err(|fault| fault.in_file(&self.path))
    }

    /// Overrides keys with a piece of TOML, such as `solver.dt = 0.01`. `bodies.count` and its like
    /// go to the first group, and a list of tables such as `[[wall]]` is added to the file's.
    ///
    /// # Errors
    /// As for [`parse`](Self::parse).
    pub fn set(&mut self, keys: &str) -> Result<()> {
        self.root
            .merge(self.located(Node::parse(keys, &keys::SCENE, false))?);
        self.overrides.push(keys.to_owned());
        Ok(())
    }

    /// Replaces every group of bodies with a frame's, and the box too if the frame has one.
    ///
    /// # Errors
    /// If the frame's columns differ in length.
    pub fn set_bodies(&mut self, frame: Frame) -> Result<()> {
        frame.check_lengths()?;
        self.bodies = Some(frame);
        Ok(())
    }

    /// The preset that it builds on.
    ///
    /// # Errors
    /// If none has that name.
    pub fn preset(&self) -> Result<Option<Preset>> {
        let named: Vec<_> = Preset::ALL
            .iter()
            .map(|&preset| (preset.name(), preset))
            .collect();
        self.located(self.root.read("preset", |name| name.choice(&named)))
    }

    /// The particle files and meshes that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let names = self
            .root
            .all("bodies")
            .iter()
            .flat_map(|group| [group.get("file"), group.get("mesh")])
            .filter_map(|name| name?.text().ok());
        let names = names.chain(self.mesh_files().map(|(_, name)| name));
        names.map(|name| self.folder().join(name)).collect()
    }

    /// The files that it asks for.
    ///
    /// # Errors
    /// If a value under `[output]` is bad.
    #[doc(hidden)]
    pub fn outputs(&self) -> Result<Outputs> {
        self.located(
            self.root
                .table("output")
                .and_then(|table| Outputs::read(table, self.folder())),
        )
    }

    /// The bodies and their box as described, before any inlet, projection or growth.
    ///
    /// # Errors
    /// If they cannot be generated or read.
    pub fn frame(&self) -> Result<Frame> {
        let start = self.located(bodies::start(
            &self.root,
            self.folder(),
            self.preset()?,
            self.bodies.clone(),
        ))?;
        Ok(start.labels.frame_of(&start.particles, &start.forms))
    }

    /// Checks every value, builds the simulation and grows the bodies.
    ///
    /// # Errors
    /// If a value is bad, with its line, or as for [`SimulationBuilder::build`].
    pub fn start(self, backend: Backend) -> Result<Job> {
        self.start_with(|builder, _| Ok(builder.backend(backend)))
    }

    /// The same, with a last word on the builder.
    ///
    /// # Errors
    /// As for [`start`](Self::start), and those of `adjust`.
    #[doc(hidden)]
    pub fn start_with<E: From<Error>>(
        mut self,
        adjust: impl FnOnce(SimulationBuilder, &Labels) -> Result<SimulationBuilder, E>,
    ) -> Result<Job, E> {
        self.meshes = self.read_meshes()?;
        let (preset, given) = (self.preset()?, self.bodies.take());
        let (builder, labels, stages, progress) = self.located(self.plan(preset, given))?;
        let growth = self.located(self.growth())?;
        let built = adjust(builder.keep_impacts(false), &labels)?.build();
        let mut simulation = built.map_err(|error| self.blame(error))?;
        if let Some((table, wanted, rate)) = growth {
            let reached = self.located(
                simulation
                    .grow(wanted, rate)
                    .map_err(|error| table.blame(error)),
            )?;
            if reached < wanted {
                log::warn!(
                    "the bodies jammed at packing {reached:.5}, short of {wanted}; jammed bodies collide \
                     almost without pause, so use --steps 0 to only write them"
                );
            }
        }
        let mut job = Job {
            simulation,
            labels,
            scene: self,
            stages,
            progress,
        };
        job.take_stock();
        Ok(job)
    }

    fn plan(
        &self,
        preset: Option<Preset>,
        given: Option<Frame>,
    ) -> Read<(SimulationBuilder, Labels, Vec<Stage>, Progress)> {
        let (root, run) = (&self.root, self.root.table("run")?);
        let (solver, stop) = (physics::solver(root, preset)?, Span::read(run)?);
        let has_bodies = given.is_some() || preset.is_some() || root.has("bodies");
        let mut tables = root.all("stage").iter().chain([root]);
        if !has_bodies && !tables.any(|table| table.has("inlet")) {
            let reason = "it describes no bodies; add [[bodies]], an [[inlet]] or a preset";
            return Err(Fault::new(reason).in_file(&self.path).into());
        }
        let mut start = bodies::start(root, self.folder(), preset, given)?;
        let solver = solver.unwrap_or_else(|| start.usual_solver());
        let (mut builder, mut names) = physics::begin(root, preset, &mut start, solver)?;
        let mut labels = start.labels;
        let (parts, stages) = self.stages(&mut labels, solver)?;
        builder = Context {
            labels: &mut labels,
            solver,
            seed: 0,
            meshes: &self.meshes,
        }
        .configure(root, builder)?;
        for (name, wall) in parts.walls {
            builder = builder.wall(wall);
            names.walls.push(name);
        }
        for (name, inlet) in parts.inlets {
            builder = builder.inlet(inlet);
            names.inlets.push(name);
        }
        for (name, outlet) in parts.outlets {
            builder = builder.outlet(outlet);
            names.outlets.push(name);
        }
        Stage::check_names(&stages, root, names.clone())?;
        let progress = Progress {
            warmup_end: run.read("warmup", Node::amount)?.filter(|&time| time > 0.0),
            stop: stop.or(stages.is_empty().then_some(Span::Steps(USUAL_STEPS))),
            names,
            ..Progress::default()
        };
        Ok((builder, labels, stages, progress))
    }

    /// The scene's own parts, and its stages.
    fn stages(&self, labels: &mut Labels, solver: Solver) -> Read<(Parts, Vec<Stage>)> {
        let seed = self.root.read("seed", Node::seed)?.unwrap_or(0);
        let mut context = Context {
            labels,
            solver,
            seed,
            meshes: &self.meshes,
        };
        Ok((
            context.parts(&self.root)?,
            Stage::read_all(&self.root, &mut context)?,
        ))
    }

    fn growth(&self) -> Read<Option<(&Node, f64, f64)>> {
        self.root.read("growth", |_| {
            let table = self.root.table("growth")?;
            let rate = table
                .read("rate", Node::number)?
                .unwrap_or(USUAL_GROWTH_RATE);
            Ok((table, table.need("packing")?.number()?, rate))
        })
    }

    /// Finds the line of a setting that was refused only together with the bodies.
    fn blame(&self, error: Error) -> Error {
        let key = match &error {
            Error::Setting { name, .. } => self
                .root
                .get(name)
                .or(self.root.get("solver").and_then(|solver| solver.get(name))),
            _ => None,
        };
        match key {
            Some(node) => node.blame(error).in_file(&self.path),
            None => error,
        }
    }

    fn located<T>(&self, read: Read<T>) -> Result<T> {
        read.map_err(|flaw| flaw.in_file(&self.path))
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn keep(&self, checkpoint: &mut Checkpoint) {
        checkpoint.keep("job/scene", &self.text);
        self.keep_meshes(checkpoint);
        for (number, keys) in self.overrides.iter().enumerate() {
            checkpoint.keep(&format!("job/override/{number}"), keys);
        }
    }

    fn kept(checkpoint: &Checkpoint) -> Result<Self> {
        let text: Option<String> = checkpoint.kept("job/scene")?;
        let mut scene = Self::parse(&text.unwrap_or_default(), "the checkpoint's scene")?;
        while let Some(keys) =
            checkpoint.kept::<String>(&format!("job/override/{}", scene.overrides.len()))?
        {
            scene.set(&keys)?;
        }
        scene.meshes = scene.kept_meshes(checkpoint)?;
        Ok(scene)
    }
}

/// An empty scene, to be filled by [`set`](Self::set).
impl Default for SceneFile {
    fn default() -> Self {
        Self::parse("", "").expect("no text is valid TOML")
    }
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::setting(
        "checkpoint",
        format!("its job is not as cellide writes it: {error}"),
    )
}
