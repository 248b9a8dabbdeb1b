//! A simulation put aside, to be carried on bit for bit.

use std::io::{self, Write};

use super::builder::check_step;
use super::engine::Engine;
use super::event::EventSolver;
use super::impulse::ImpulseSolver;
use super::ledger::Ledger;
use super::migration::{VERSION, migrations_from};
use super::observe::{Distribution, PressureGauge, Series};
use super::rigid::RigidSolver;
use super::soft::{Granular, SoftSolver};
use super::solver::Physics;
use super::thermostat::Thermostat;
use super::{Particle, Response, Simulation, Solver, Totals};
use crate::Ranks;
use crate::contact::{Drive, ServoState};
use crate::stored::{Sections, Stored, ensure, stored};
use crate::{Backend, Domain, Error, Result, Wall, check_memory};

/// A running solver takes up to about this many times the bytes of its checkpoint.
const EXPANSION: usize = 4;

pub(crate) const MAGIC: &[u8; 8] = b"CELLIDE\x1a";

/// Everything that a [`Simulation`] needs to carry on as if it had never stopped, and whatever you
/// keep with it. Every later release opens it.
///
/// ```
/// use cellide::{Backend, Checkpoint, Simulation, scene::Gas};
///
/// let (particles, domain) = Gas::new(100).generate()?;
/// let mut simulation = Simulation::builder(particles).domain(domain).build()?;
/// let mut bytes = Vec::new();
/// simulation.checkpoint()?.write_to(&mut bytes)?;
///
/// let mut resumed = Checkpoint::from_bytes(&bytes)?.resume(Backend::Auto)?;
/// simulation.advance(1.0)?;
/// resumed.advance(1.0)?;
/// assert_eq!(resumed.state()?.hash(), simulation.state()?.hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Checkpoint {
    /// On many ranks, a list with an item for each body holds only this rank's block.
    pub(crate) sections: Sections,
}

/// What [`Checkpoint::keep`] takes: text, numbers and the observers. It is sealed.
pub trait Keepable: Stored {}

impl Keepable for String {}
impl Keepable for Vec<i64> {}
impl Keepable for Vec<f64> {}
impl Keepable for Series {}
impl Keepable for PressureGauge {}
impl Keepable for Distribution {}

/// The builder's settings, with the defaults that it worked out filled in.
struct Settings {
    solver: Solver,
    domain: Domain,
    gravity: [f64; 3],
    restitution: f64,
    wall_restitution: Option<f64>,
    response: Response,
    max_rounds: u32,
    dt: f64,
    temperature: Option<f64>,
    keep_impacts: bool,
}

stored! { Settings {
    solver, domain, gravity, restitution, wall_restitution, response, max_rounds, dt, temperature,
    keep_impacts,
} }

/// The part of the [`Ledger`] that outlasts a step.
struct Clock {
    time: f64,
    age: f64,
    totals: Totals,
}

stored! { Clock { time, age, totals } }
stored! { enum Solver { 0 => Impulse, 1 => Event, 2 => Soft, 3 => Rigid } }
stored! { enum Response { 0 => Rewind, 1 => Project, 2 => Reflect, 3 => Report } }
stored! { Particle { position, velocity, spin, radius, mass, kind, is_frozen } }
stored! { Totals {
    steps, collisions, wall_impacts, virial, kinetic_integral, projections, stalls, inserted,
    backlog, removed, removed_mass,
} }

impl Simulation {
    /// A copy of all that the next steps depend on. Taking it changes none of them.
    ///
    /// # Errors
    /// As for [`state`](Self::state).
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        let physics = &self.physics;
        let ledger = &self.ledger;
        let mut sections = Sections::default();
        let settings = Settings {
            solver: physics.solver,
            domain: physics.domain,
            gravity: physics.gravity.into(),
            restitution: physics.restitution,
            wall_restitution: physics.wall_restitution,
            response: physics.response,
            max_rounds: physics.max_rounds,
            dt: self.dt,
            temperature: self.thermostat.map(Thermostat::temperature),
            keep_impacts: ledger.impacts.is_some(),
        };
        sections.put("settings", &settings);
        sections.put(
            "clock",
            &Clock {
                time: ledger.time,
                age: ledger.age,
                totals: ledger.totals,
            },
        );
        let walls = physics.walls.added().iter().cloned();
        sections.put_all("walls", walls.zip(physics.walls.births().iter().copied()));
        let states = physics.walls.servo_states[physics.walls.box_walls()..]
            .iter()
            .copied();
        let drives: Vec<_> = physics
            .walls
            .added()
            .iter()
            .map(|wall| wall.motion.drive)
            .zip(states)
            .collect();
        if drives.iter().any(|(drive, _)| *drive != Drive::default()) {
            sections.put("walls/drives", &drives);
        }
        physics.granular.store(&mut sections);
        sections.put("carried", &self.carried);
        self.engine.integrator().save(&mut sections)?;
        Ok(Checkpoint { sections })
    }
}

impl Checkpoint {
    /// The simulation as it was. Its stages' times and its last step's impacts start empty. A soft
    /// run goes on to the same bits only on the back end and the adapter that it was on.
    ///
    /// # Errors
    /// If the contents make no simulation, or [`Backend::Gpu`] finds no adapter.
    pub fn resume(&self, backend: Backend) -> Result<Simulation> {
        self.resume_on(backend, &Ranks::default())
    }

    pub(crate) fn resume_on(&self, backend: Backend, ranks: &Ranks) -> Result<Simulation> {
        let sections = &self.sections;
        let words = sections.0.values().map(Vec::len).sum::<usize>();
        check_memory(8 * words, "bytes of checkpoint", EXPANSION)?;
        let settings: Settings = sections.take("settings")?;
        let physics = self.physics(&settings, ranks)?;
        check_step(settings.dt)?;
        let Clock { time, age, totals } = sections.take("clock")?;
        ensure(time.is_finite() && age.is_finite(), "clock")?;
        let engine = match settings.solver {
            Solver::Impulse => Engine::Impulse(Box::new(ImpulseSolver::restore(
                backend, &physics, sections,
            )?)),
            Solver::Event => {
                Engine::Event(Box::new(EventSolver::restore(backend, &physics, sections)?))
            }
            Solver::Rigid => Engine::Rigid(Box::new(RigidSolver::restore(
                backend,
                &physics,
                settings.dt,
                sections,
            )?)),
            Solver::Soft => Engine::Soft(Box::new(SoftSolver::restore(
                backend, &physics, sections, age,
            )?)),
        };
        Ok(Simulation {
            engine,
            physics,
            ledger: Ledger {
                time,
                age,
                totals,
                ..Ledger::new(settings.keep_impacts)
            },
            dt: settings.dt,
            carried: sections.take("carried")?,
            thermostat: settings.temperature.map(Thermostat::new).transpose()?,
        })
    }

    /// Rebuilds the physics through the builder, so that every stored setting is validated.
    fn physics(&self, settings: &Settings, ranks: &Ranks) -> Result<Physics> {
        let (mut walls, births): (Vec<Wall>, Vec<f64>) =
            (self.sections.take::<Vec<(Wall, f64)>>("walls")?.into_iter()).unzip();
        let drives: Vec<(Drive, ServoState)> = (self.sections.take_optional("walls/drives")?)
            .unwrap_or_else(|| vec![Default::default(); walls.len()]);
        let is_finite =
            |(_, state): &(_, ServoState)| state.travel.is_finite() && state.speed.is_finite();
        ensure(
            drives.len() == walls.len() && drives.iter().all(is_finite),
            "walls/drives",
        )?;
        (walls.iter_mut().zip(&drives)).for_each(|(wall, &(drive, _))| wall.motion.drive = drive);
        let granular = Granular::restore(&self.sections)?;
        let mut builder = Simulation::builder([])
            .on(ranks)
            .solver(settings.solver)
            .domain(settings.domain)
            .gravity(settings.gravity)
            .restitution(settings.restitution)
            .response(settings.response)
            .max_rounds(settings.max_rounds);
        if let Some(restitution) = settings.wall_restitution {
            builder = builder.wall_restitution(restitution);
        }
        let mut physics = builder.physics()?;
        physics.set_walls(&walls, 0.0)?;
        physics.walls.births_mut().copy_from_slice(&births);
        let states = physics.walls.servo_states.iter_mut().rev();
        (states.zip(drives.iter().rev())).for_each(|(state, &(_, stored))| *state = stored);
        physics.set_flow(granular.inlets, granular.outlets)?;
        physics.granular.materials = granular.materials;
        Ok(physics)
    }

    /// Stores a value of your own under a name, in place of any that had it.
    pub fn keep(&mut self, name: &str, value: &impl Keepable) {
        self.sections.put(&format!("kept/{name}"), value);
    }

    /// What was [kept](Self::keep) under this name, if anything was.
    ///
    /// # Errors
    /// If it cannot be read as a `T`.
    pub fn kept<T: Keepable>(&self, name: &str) -> Result<Option<T>> {
        self.sections.take_optional(&format!("kept/{name}"))
    }

    /// Writes the checkpoint format.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_to(&self, out: impl Write) -> io::Result<()> {
        let mut writer = SectionWriter::new(out, self.sections.0.len())?;
        for (name, words) in &self.sections.0 {
            writer.heading(name, words.len())?;
            writer.words(words)?;
        }
        writer.finish()
    }

    /// Reads what [`write_to`](Self::write_to) wrote.
    ///
    /// # Errors
    /// If the bytes are no checkpoint, are damaged or cut short, or come from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let refuse = |reason: &str| Error::setting("checkpoint", reason);
        if !bytes.starts_with(MAGIC) {
            return Err(refuse("it does not start as a cellide checkpoint does"));
        }
        let is_whole = |(body, sum): &(&[u8], &[u8; 8])| {
            u64::from_le_bytes(**sum) == u64::from(crc32fast::hash(body))
        };
        let Some((body, _)) = bytes.split_last_chunk().filter(is_whole) else {
            return Err(refuse(
                "it is damaged or cut short, since its checksum is wrong; use an earlier copy",
            ));
        };
        // The words are copied once whole, and again into sections that double as they grow.
        check_memory(body.len(), "bytes of checkpoint", 3)?;
        let words = body.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        let words: Vec<u64> = words.collect();
        let mut words = words[1..].iter();
        let malformed = || refuse("its sections are malformed");
        let migrations = migrations_from(*words.next().ok_or_else(malformed)?)?;
        let mut sections = Sections(Stored::take(&mut words).ok_or_else(malformed)?);
        for migrate in migrations {
            migrate(&mut sections)?;
        }
        Ok(Self { sections })
    }
}

/// Writes the checkpoint format, a piece at a time.
pub(crate) struct SectionWriter<W> {
    out: W,
    checksum: crc32fast::Hasher,
}

impl<W: Write> SectionWriter<W> {
    pub fn new(out: W, sections: usize) -> io::Result<Self> {
        let checksum = crc32fast::Hasher::new();
        let mut writer = Self { out, checksum };
        writer.words(&[u64::from_le_bytes(*MAGIC), VERSION, sections as u64])?;
        Ok(writer)
    }

    /// Starts a section of `length` words.
    pub fn heading(&mut self, name: &str, length: usize) -> io::Result<()> {
        let mut heading = Vec::new();
        (name.to_owned(), length).put(&mut heading);
        self.words(&heading)
    }

    pub fn words(&mut self, words: &[u64]) -> io::Result<()> {
        words.chunks(1 << 13).try_for_each(|chunk| {
            let bytes: Vec<u8> = chunk.iter().flat_map(|word| word.to_le_bytes()).collect();
            self.checksum.update(&bytes);
            self.out.write_all(&bytes)
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out
            .write_all(&u64::from(self.checksum.finalize()).to_le_bytes())
    }
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_tuple("Checkpoint");
        fields.field(&self.sections.0.keys()).finish()
    }
}
