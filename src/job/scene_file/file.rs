//! A parsed scene file, and how it becomes a simulation.

use std::io::{Read as _, Write as _};
use std::path::{Path, PathBuf};

use super::node::{Node, Read, SceneError};
use super::parts::{self, Context, Parts};
use super::solid_walls::{self, Meshes};
use super::stage::{PartNames, Span, Stage};
use super::warnings::{self, Review};
use super::{bodies, keys, outputs, physics};
use crate::Ranks;
use crate::io::Input;
use crate::io::Labels;
use crate::io::fault::{Fault, Outcome};
use crate::io::{Frame, atomic, read_mesh};
use crate::job::outputs::Outputs;
use crate::query::Mesh;
use crate::scene::Preset;
use crate::{Backend, Checkpoint, Error, Result, Simulation, SimulationBuilder, Solver};

const MAX_BYTES: u64 = 16 << 20;
const DEFAULT_STEPS: u64 = 100;
const DEFAULT_GROWTH_RATE: f64 = 0.01;

/// A checkpoint that has meshes and lacks this section is of a release that sampled them.
const WALL_KIND: &str = "job/mesh walls";

/// A job, described in TOML: the bodies, their physics, the stages and the outputs.
///
/// [`start`](Self::start) gives a job that writes nothing. For the outputs too, make a
/// [`Plan`](crate::job::Plan) of it.
///
/// ```no_run
/// use cellide::{Backend, job::SceneFile};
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
    pub(super) path: PathBuf,
    pub(super) text: String,
    /// The pieces of TOML that `set` was given. A checkpoint holds them with the text.
    pub(super) overrides: Vec<String>,
    /// The text, with the overrides merged in.
    pub(super) root: Node,
    /// What `set_bodies` was given.
    pub(super) bodies: Option<Frame>,
    /// The walls' meshes. They are read at the start.
    pub(super) meshes: Meshes,
    pub(in crate::job) ranks: Ranks,
}

/// Everything that a job needs from its scene in order to begin.
pub struct Built<S = Simulation> {
    /// The simulation, or the builder that will make it.
    pub simulation: S,
    pub labels: Labels,
    pub stages: Vec<Stage>,
    pub names: PartNames,
    pub warmup: Option<f64>,
    /// None if the job ends with its last stage.
    pub length: Option<Span>,
}

/// The `[growth]` table.
struct Growth<'a> {
    table: &'a Node,
    packing: f64,
    rate: f64,
}

impl SceneFile {
    /// Reads a file, and checks its keys. Most values are checked at the [start](Self::start).
    ///
    /// # Errors
    /// If it cannot be read, is over 16 MiB, is not TOML or has an unknown key.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(Input { path, bytes: None })
    }

    pub(crate) fn read(input: Input) -> Result<Self> {
        let path = input.path;
        let read = || -> Outcome<String> {
            let mut text = String::new();
            input
                .open()?
                .take(MAX_BYTES + 1)
                .read_to_string(&mut text)?;
            match text.len() as u64 > MAX_BYTES {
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
        let root = Node::parse(text, &keys::SCENE, true).map_err(|error| error.in_file(&path))?;
        Ok(Self {
            path,
            text: text.to_owned(),
            overrides: Vec::new(),
            root,
            bodies: None,
            meshes: Default::default(),
            ranks: Ranks::default(),
        })
    }

    /// Writes its text, without the overrides, to its path: whole or not at all.
    ///
    /// # Errors
    /// If writing fails.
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
            .merge(self.in_file(Node::parse(keys, &keys::SCENE, false))?);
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

    /// Shares the job among these ranks, which must all have the same scene. A frame for
    /// [`set_bodies`](Self::set_bodies) is then this rank's block of the bodies. Only the soft solver spans ranks.
    pub fn set_ranks(&mut self, ranks: &Ranks) {
        self.ranks = ranks.clone();
    }

    /// Whether it has no key at all.
    pub fn is_empty(&self) -> bool {
        self.root.entries().is_empty()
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
        self.in_file(self.root.read("preset", |name| name.choice(&named)))
    }

    /// The particle files and meshes that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let names = self
            .root
            .all("bodies")
            .iter()
            .flat_map(|group| [group.get("file"), group.get("mesh")])
            .filter_map(|name| name?.text().ok());
        let names = names.chain(solid_walls::mesh_files(&self.root).map(|(_, name)| name));
        names.map(|name| self.folder().join(name)).collect()
    }

    /// 2 or 3, without generating any bodies.
    ///
    /// # Errors
    /// If the key `dim` is bad, or only a particle file can tell and it cannot be read.
    pub fn dim(&self) -> Result<usize> {
        let stated = self.in_file(bodies::stated_dim(&self.root))?;
        let has_corners = self.in_file(self.root.table("domain"))?.has("min");
        let starts_with_file =
            (self.root.all("bodies").first()).is_some_and(|first| first.has("file"));
        Ok(match (&self.bodies, stated) {
            (Some(frame), _) if !has_corners || frame.domain.min() != frame.domain.max() => {
                frame.domain.dim()
            }
            (_, Some(dim)) => dim,
            _ if starts_with_file => self.frame()?.domain.dim(),
            _ => 3,
        })
    }

    pub(in crate::job) fn path(&self) -> &Path {
        &self.path
    }

    pub(in crate::job) fn outputs(&self) -> Result<Outputs> {
        let table = self.in_file(self.root.table("output"))?;
        self.in_file(outputs::read(table, self.folder()))
    }

    /// The bodies and their box as described, before any inlet, projection or growth.
    ///
    /// # Errors
    /// If they cannot be generated or read.
    pub fn frame(&self) -> Result<Frame> {
        self.check_counts(Frame::BYTES_PER_BODY)?;
        let start = self.in_file(bodies::start(
            &self.root,
            self.folder(),
            self.preset()?,
            self.bodies.clone(),
            &self.ranks,
        ))?;
        Ok(start.labels.frame_of(&start.particles, &start.forms))
    }

    /// Checks every value, builds the simulation and grows the bodies.
    pub(in crate::job) fn build(&mut self, backend: Backend) -> Result<Built> {
        // No solver needs less. The builder checks again for the one that is chosen.
        self.check_counts(crate::Solver::Impulse.bytes_per_body())?;
        self.meshes = self.read_meshes()?;
        let given_bodies = self.bodies.take();
        let (read, mut warnings) = self.in_file(self.read_all(self.preset()?, given_bodies))?;
        let growth = self.in_file(self.growth())?;
        if let Some(Growth { table, .. }) = growth.as_ref().filter(|_| !self.ranks.is_alone()) {
            return self.in_file(Err(table.error("is event-driven, and runs on one rank; grow the bodies first, and start from their file")));
        }
        let builder = read.simulation.keep_impacts(false).backend(backend);
        let mut simulation = builder.build().map_err(|error| self.locate(error))?;
        self.set_probes(&mut simulation)?;
        let of_stages = Stage::check_contacts(&read.stages, self.root.all("stage"), &simulation);
        warnings.extend(self.in_file(of_stages)?);
        self.warn(warnings);
        if let Some(Growth {
            table,
            packing,
            rate,
        }) = growth
        {
            let grown = simulation.grow(packing, rate);
            let reached = self.in_file(grown.map_err(|error| table.locate(error)))?;
            if reached < packing {
                log::warn!(
                    "the bodies jammed at packing {reached:.5}, short of {packing}; jammed bodies \
                     collide almost without pause, so use `run.steps = 0` to only write them"
                );
            }
        }
        Ok(Built {
            simulation,
            labels: read.labels,
            stages: read.stages,
            names: read.names,
            warmup: read.warmup,
            length: read.length,
        })
    }

    pub(super) fn set_probes(&self, simulation: &mut Simulation) -> Result<()> {
        let mut probes = Vec::new();
        for table in self.root.all("probe") {
            probes.push(self.in_file(parts::probe(table, simulation.domain().dim()))?);
            self.in_file(
                simulation
                    .set_probes(&probes)
                    .map_err(|error| table.locate(error)),
            )?;
        }
        Ok(())
    }

    /// Logs warnings, in the order of their lines.
    pub(super) fn warn(&self, warnings: Vec<SceneError>) {
        let text = |warning: SceneError| (warning.line(), warning.in_file(&self.path).to_string());
        let mut texts: Vec<_> = warnings.into_iter().map(text).collect();
        texts.sort();
        for (_, text) in texts {
            log::warn!("{text}");
        }
    }

    /// Warns of the settings that no output reads. The caller may have changed the scene's `outputs`.
    pub(in crate::job) fn warn_of_unused_settings(&self, outputs: &Outputs) {
        self.warn(warnings::of_outputs(&self.root, outputs));
    }

    /// Warns if the scene's `[run]` ends before one of the `stages` can begin.
    pub(in crate::job) fn warn_of_unreached_stages(&self, stages: &[Stage], end: Span, dt: f64) {
        self.warn(warnings::of_stages(&self.root, stages, end, dt));
    }

    /// Reads every table but `[growth]` and `[output]`. Also returns the warnings about them.
    fn read_all(
        &self,
        preset: Option<Preset>,
        given: Option<Frame>,
    ) -> Read<(Built<SimulationBuilder>, Vec<SceneError>)> {
        let root = &self.root;
        let run = root.table("run")?;
        let solver = physics::solver(root, preset)?;
        solver.map_or(Ok(()), |solver| solver.check_ranks(&self.ranks))?;
        let length = Span::read(run)?;
        let has_bodies = given.is_some() || preset.is_some() || root.has("bodies");
        let mut tables = root.all("stage").iter().chain([root]);
        if !has_bodies && !tables.any(|table| table.has("inlet")) {
            let reason = "it describes no bodies; add [[bodies]], an [[inlet]] or a preset";
            return Err(Fault::new(reason).in_file(&self.path).into());
        }
        let has_given_bodies = given.is_some();
        let mut start = bodies::start(root, self.folder(), preset, given, &self.ranks)?;
        let solver = solver.unwrap_or_else(|| start.default_solver());
        let (parts, stages) = self.parts_and_stages(&mut start.labels, solver)?;
        let review = Review::new(
            root,
            preset,
            solver,
            &start,
            has_given_bodies,
            &parts,
            &stages,
        );
        let (mut builder, mut names) = physics::builder_for(root, preset, &mut start, solver)?;
        let mut labels = start.labels;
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
        Stage::check_names(&stages, root.all("stage"), names.clone())?;
        let warnings = review.warnings(&labels)?;
        let built = Built {
            simulation: builder,
            labels,
            warmup: run
                .read("warmup", Node::non_negative)?
                .filter(|&time| time > 0.0),
            length: length.or(stages.is_empty().then_some(Span::Steps(DEFAULT_STEPS))),
            stages,
            names,
        };
        Ok((built, warnings))
    }

    /// The stages alone, for a job that is resumed.
    pub(in crate::job) fn stages(&self, labels: &mut Labels, solver: Solver) -> Result<Vec<Stage>> {
        Ok(self.in_file(self.parts_and_stages(labels, solver))?.1)
    }

    /// The parts that are there from the start, and the stages.
    fn parts_and_stages(&self, labels: &mut Labels, solver: Solver) -> Read<(Parts, Vec<Stage>)> {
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

    fn growth(&self) -> Read<Option<Growth<'_>>> {
        self.root.read("growth", |_| {
            let table = self.root.table("growth")?;
            let rate = table
                .read("rate", Node::number)?
                .unwrap_or(DEFAULT_GROWTH_RATE);
            let packing = table.require("packing")?.number()?;
            Ok(Growth {
                table,
                packing,
                rate,
            })
        })
    }

    /// Gives a line to an error from building the whole simulation. Each setting has passed its own
    /// check by then, but may not suit the bodies, as with a time step above their stability limit.
    fn locate(&self, error: Error) -> Error {
        let key = match &error {
            Error::Setting { name, .. } => self
                .root
                .get(name)
                .or(self.root.get("solver").and_then(|solver| solver.get(name))),
            _ => None,
        };
        match key {
            Some(node) => node.locate(error).in_file(&self.path),
            None => error,
        }
    }

    /// Checks the memory for the groups' bodies, unless given bodies replace them.
    fn check_counts(&self, extra_bytes_each: usize) -> Result<()> {
        match self.bodies {
            Some(_) => Ok(()),
            None => self.in_file(bodies::check_counts(
                &self.root,
                extra_bytes_each,
                &self.ranks,
            )),
        }
    }

    /// Adds this file's name to an error that has a line.
    pub(super) fn in_file<T>(&self, read: Read<T>) -> Result<T> {
        read.map_err(|error| error.in_file(&self.path))
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(super) fn read_meshes(&self) -> Result<Meshes> {
        let read = |(node, name): (&Node, &str)| {
            let mesh = read_mesh(self.folder().join(name)).map_err(|error| node.locate(error));
            Ok((name.to_owned(), self.in_file(mesh)?))
        };
        Ok(Meshes {
            by_name: solid_walls::mesh_files(&self.root)
                .map(read)
                .collect::<Result<_>>()?,
            are_sampled: false,
        })
    }

    /// Stores the scene with its meshes, so that a resumed job needs none of its files, even for a
    /// stage that has not begun.
    pub(in crate::job) fn keep(&self, checkpoint: &mut Checkpoint) {
        checkpoint.keep("job/scene", &self.text);
        if !self.meshes.are_sampled && !self.meshes.by_name.is_empty() {
            checkpoint.keep(WALL_KIND, &"triangles".to_owned());
        }
        for (name, mesh) in &self.meshes.by_name {
            let corners = mesh.faces().flat_map(|face| face.corners());
            let numbers: Vec<f64> = corners.flatten().collect();
            checkpoint.keep(&format!("job/mesh/{name}"), &numbers);
        }
        for (number, keys) in self.overrides.iter().enumerate() {
            checkpoint.keep(&format!("job/override/{number}"), keys);
        }
    }

    /// The scene that [`keep`](Self::keep) stored, or an empty one.
    pub(in crate::job) fn kept(checkpoint: &Checkpoint) -> Result<Self> {
        let text: Option<String> = checkpoint.kept("job/scene")?;
        let mut scene = Self::parse(&text.unwrap_or_default(), "the checkpoint's scene")?;
        while let Some(keys) =
            checkpoint.kept::<String>(&format!("job/override/{}", scene.overrides.len()))?
        {
            scene.set(&keys)?;
        }
        for (_, name) in solid_walls::mesh_files(&scene.root) {
            let numbers: Option<Vec<f64>> = checkpoint.kept(&format!("job/mesh/{name}"))?;
            let corners = numbers.as_deref().unwrap_or_default().as_chunks().0;
            let mesh = Mesh::welded(corners.as_chunks().0).map_err(unreadable)?;
            scene.meshes.by_name.insert(name.to_owned(), mesh);
        }
        scene.meshes.are_sampled = checkpoint.kept::<String>(WALL_KIND)?.is_none();
        Ok(scene)
    }
}

/// An empty scene, to be filled by [`set`](Self::set).
impl Default for SceneFile {
    fn default() -> Self {
        Self::parse("", "").expect("empty text is valid TOML")
    }
}

/// The error for a checkpoint whose sections about the job make no sense.
pub fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::setting(
        "checkpoint",
        format!("its job is not as cellide writes it: {error}"),
    )
}
