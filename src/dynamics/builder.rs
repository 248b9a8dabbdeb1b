//! Setting a simulation up.

use super::carried::Carried;
use super::engine::Engine;
use super::event::EventSolver;
use super::impulse::ImpulseSolver;
use super::ledger::Ledger;
use super::particle::MAX_VALUE;
use super::rigid::RigidSolver;
use super::scales::{TypicalScales, typical_scales};
use super::soft::{Granular, SoftSolver};
use super::solver::Physics;
use super::thermostat::Thermostat;
use super::{Form, Inlet, Outlet, Particle, Response, Simulation, Solver};
use crate::Ranks;
use crate::contact::Materials;
use crate::contact::{Wall, Walls};
use crate::geometry::Lattice;
use crate::{Backend, Boundary, ContactLaw, Domain, Error, Interaction, Material, Result};

/// On all ranks together. Contacts name grains and triangles in 32 bits.
const MAX_SHARED_BODIES: u64 = 2_000_000_000;

/// The share of the mean diameter that a typical body moves in a default step.
const DEFAULT_TRAVEL: f64 = 0.1;
/// The same, under the rigid solver.
const RIGID_TRAVEL: f64 = 0.2;

/// The settings of a [`Simulation`]. They are checked by [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct SimulationBuilder {
    particles: Vec<Particle>,
    forms: Vec<Form>,
    domain: Domain,
    solver: Solver,
    backend: Backend,
    gravity: [f64; 3],
    restitution: Option<f64>,
    granular: Granular,
    response: Response,
    walls: Vec<Wall>,
    wall_restitution: Option<f64>,
    dt: Option<f64>,
    max_rounds: u32,
    keep_impacts: bool,
    temperature: Option<f64>,
    pub(crate) ranks: Ranks,
}

impl SimulationBuilder {
    pub(super) fn new(particles: Vec<Particle>) -> Self {
        Self {
            particles,
            forms: Vec::new(),
            domain: Domain::OPEN,
            solver: Solver::default(),
            backend: Backend::default(),
            gravity: [0.0; 3],
            restitution: None,
            granular: Granular::default(),
            response: Response::default(),
            walls: Vec::new(),
            wall_restitution: None,
            dt: None,
            max_rounds: 4096,
            keep_impacts: true,
            temperature: None,
            ranks: Ranks::default(),
        }
    }

    /// Makes its bodies this rank's even block of them all.
    pub(crate) fn on(mut self, ranks: &Ranks) -> Self {
        self.ranks = ranks.clone();
        self
    }

    pub(crate) fn particles(&self) -> &[Particle] {
        &self.particles
    }

    /// Each body's shape and orientation, for [`Solver::Rigid`]. The default is upright spheres.
    pub fn forms(mut self, forms: impl Into<Vec<Form>>) -> Self {
        self.forms = forms.into();
        self
    }

    /// The dimension, the walls and the periodic axes. The default is open 3D space.
    pub fn domain(mut self, domain: Domain) -> Self {
        self.domain = domain;
        self
    }

    /// How the bodies are moved. The default is [`Solver::Impulse`].
    pub fn solver(mut self, solver: Solver) -> Self {
        self.solver = solver;
        self
    }

    /// Where the work is done. Hard and rigid bodies use it only to find pairs, which never changes
    /// the result. Soft grains are also moved there, which changes the rounding. The default is
    /// [`Backend::Auto`].
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// The acceleration of every body. The default is none. In 2D, z must be zero.
    pub fn gravity(mut self, gravity: [f64; 3]) -> Self {
        self.gravity = gravity;
        self
    }

    /// The ratio of parting to closing speed in every impact, from 0 to the default of 1. For
    /// soft grains it replaces the damping of the materials and of
    /// [`interaction`](Self::interaction).
    pub fn restitution(mut self, restitution: f64) -> Self {
        self.restitution = Some(restitution);
        self
    }

    /// The force between soft grains. The default is [`ContactLaw::Hertz`].
    pub fn contact_law(mut self, law: ContactLaw) -> Self {
        self.granular.materials.law = law;
        self
    }

    /// Whether the damping between soft grains is kept from pulling them together as they part. They
    /// then rebound faster than their restitution says. The default is false.
    pub fn limit_damping(mut self, is_limited: bool) -> Self {
        self.granular.materials.limits_damping = is_limited;
        self
    }

    /// What soft grains and walls are made of, unless their kind has a material of its own. With no
    /// material and no stiffness at all, grains are smooth, elastic and just stiff enough.
    pub fn material(mut self, material: Material) -> Self {
        self.granular.materials.common = Some(material);
        self
    }

    /// What the soft grains and walls of one kind are made of.
    pub fn material_of(mut self, kind: u32, material: Material) -> Self {
        self.granular.materials.by_kind.insert(kind, material);
        self
    }

    /// Sets constants of every contact directly. They override the materials and earlier calls.
    pub fn interaction(mut self, interaction: Interaction) -> Self {
        let everywhere = &mut self.granular.materials.everywhere;
        *everywhere = interaction.over(*everywhere);
        self
    }

    /// Sets constants of the contacts between two kinds. They override all other settings.
    pub fn interaction_between(mut self, a: u32, b: u32, interaction: Interaction) -> Self {
        let by_pair = &mut self.granular.materials.by_pair;
        let known = by_pair.entry((a.min(b), a.max(b))).or_default();
        *known = interaction.over(*known);
        self
    }

    /// Adds a source of soft grains.
    pub fn inlet(mut self, inlet: Inlet) -> Self {
        self.granular.inlets.push(inlet);
        self
    }

    /// Adds a sink for soft grains.
    pub fn outlet(mut self, outlet: Outlet) -> Self {
        self.granular.outlets.push(outlet);
        self
    }

    /// Holds the [temperature](super::State::temperature) at this kT, by scaling the velocities
    /// about that of the centre of mass, at the start and after every step. It keeps the momentum.
    pub fn thermostat(mut self, temperature: f64) -> Self {
        self.temperature = Some(temperature);
        self
    }

    /// How the impulse solver responds to contacts. The default is [`Response::Rewind`].
    pub fn response(mut self, response: Response) -> Self {
        self.response = response;
        self
    }

    /// Adds a wall. The cost of a hard solver's step grows with the number of planes, but only with
    /// the logarithm of the number of obstacles. The soft solver takes 256 walls in all.
    pub fn wall(mut self, wall: Wall) -> Self {
        self.walls.push(wall);
        self
    }

    /// The restitution at the box's walls, and at added walls that have none of their own. The
    /// default is the [`restitution`](Self::restitution) between bodies.
    pub fn wall_restitution(mut self, restitution: f64) -> Self {
        self.wall_restitution = Some(restitution);
        self
    }

    /// The time step. By default a body moves 0.1 of the mean diameter in it, or 0.2 under
    /// [`Solver::Rigid`], at the rms speed or at twice the speed of a fall through the scene,
    /// whichever is higher. The soft solver takes a safe share of its stability limit, and refuses
    /// a step above that limit.
    pub fn dt(mut self, dt: f64) -> Self {
        self.dt = Some(dt);
        self
    }

    /// The most impacts that one body takes in a step of the impulse solver; 4,096 by default. A
    /// body that reaches it stands still for the rest of the step, and the overlaps that follow
    /// are projected apart.
    pub fn max_rounds(mut self, max_rounds: u32) -> Self {
        self.max_rounds = max_rounds;
        self
    }

    /// Whether [`Simulation::impacts`] is filled, at 48 bytes an impact. The default is true.
    pub fn keep_impacts(mut self, keep: bool) -> Self {
        self.keep_impacts = keep;
        self
    }

    /// Checks everything, and moves overlapping bodies apart, which
    /// [`Totals::projections`](super::Totals::projections) then shows. [`Solver::Event`] refuses
    /// overlaps instead, and [`Solver::Soft`] those deeper than 0.1 of a diameter.
    ///
    /// # Errors
    /// If a setting or a body is out of range, the bodies do not fit without overlap or in
    /// memory, or [`Backend::Gpu`] finds no adapter.
    pub fn build(mut self) -> Result<Simulation> {
        let mut physics = self.physics()?;
        let (block, total) = self.ranks.locate(self.particles.len());
        if total > MAX_SHARED_BODIES && !self.ranks.is_alone() {
            return Err(Error::setting(
                "bodies",
                format!("there are {total}, and the limit is {MAX_SHARED_BODIES}"),
            ));
        }
        (physics.admit(&mut self.particles, &mut self.forms))
            .and_then(|()| physics.check_bodies(&self.particles, 0.0))
            .map_err(|error| error.in_block(block.start))?;
        physics.warn_of_coarse_fields(&self.particles);
        let thermostat = self.temperature.map(Thermostat::new).transpose()?;
        if let Some(thermostat) = thermostat {
            thermostat.start(&mut self.particles, &physics)?;
        }
        let TypicalScales { length, speed } = typical_scales(&self.particles, &physics);
        let crossing_time = if speed > 0.0 { length / speed } else { 1.0 };
        let travel = if self.solver == Solver::Rigid {
            RIGID_TRAVEL
        } else {
            DEFAULT_TRAVEL
        };
        let mut dt = (self.dt).unwrap_or((travel * crossing_time).min(MAX_VALUE));
        check_step(dt)?;
        let mut engine = match self.solver {
            Solver::Impulse => {
                Engine::Impulse(Box::new(ImpulseSolver::new(self.backend, physics.domain)?))
            }
            Solver::Event => Engine::Event(Box::new(EventSolver::new(self.backend, &physics)?)),
            Solver::Rigid => {
                let mut solver = RigidSolver::new(self.backend, &physics, dt)?;
                solver.place(&self.particles, &self.forms, &physics)?;
                Engine::Rigid(Box::new(solver))
            }
            Solver::Soft => {
                if !physics.granular.materials.has_stiffness() {
                    (physics.granular).improvise(
                        &self.particles,
                        length / crossing_time,
                        &self.ranks,
                    );
                }
                let ceiling = if speed > 0.0 { 0.1 * dt } else { MAX_VALUE };
                let solver =
                    SoftSolver::new(self.backend, &self.particles, &physics, self.dt, ceiling)?;
                dt = solver.dt();
                Engine::Soft(Box::new(solver))
            }
        };
        let mut ledger = Ledger::new(self.keep_impacts);
        let mut carried = Carried::default();
        if self.solver.is_smooth() {
            engine
                .integrator_mut()
                .load(&self.particles, &physics, &mut ledger)?;
            carried = Carried::new(&self.particles, &[]);
        }
        Ok(Simulation {
            engine,
            physics,
            ledger,
            dt,
            carried,
            thermostat,
        })
    }

    /// Validates the settings, apart from the bodies, the time step and the thermostat.
    pub(super) fn physics(&self) -> Result<Physics> {
        self.solver.check_ranks(&self.ranks)?;
        let domain = self.domain;
        let gravity = self.gravity;
        let restitution = self.restitution.unwrap_or(1.0);
        let at_walls = self.wall_restitution.unwrap_or(restitution);
        for (name, value) in [("restitution", restitution), ("wall_restitution", at_walls)] {
            if !(0.0..=1.0).contains(&value) {
                let reason = format!("is {value:?}, and must be from 0 to 1");
                return Err(Error::setting(name, reason));
            }
        }
        check_gravity(gravity, &domain)?;
        if self.response != Response::Rewind && self.solver != Solver::Impulse {
            let reason = format!(
                "is {:?}, which only the impulse solver offers",
                self.response
            );
            return Err(Error::setting("response", reason));
        }
        if self.max_rounds == 0 {
            return Err(Error::setting("max_rounds", "is 0, and must be at least 1"));
        }
        for (tilt, along) in domain.tilt().into_iter().zip([0, 0, 1]) {
            if tilt != 0.0 && domain.boundaries()[along] == Boundary::Wall {
                let name = ["x", "y"][along];
                let reason = format!(
                    "{tilt:?} would slant the walls of {name}; make {name} periodic, or use an \
                     upright box"
                );
                return Err(Error::setting("tilt", reason));
            }
        }
        let mut granular = self.granular.clone();
        granular.materials.check()?;
        let materials = &mut granular.materials;
        let needs_soft = match self.solver {
            Solver::Rigid => materials
                .has_springs()
                .then_some("has a stiffness, a damping or a contact law"),
            _ => (*materials != Materials::default()).then_some("was given"),
        };
        if let Some(restitution) = self.restitution {
            materials.everywhere = materials.everywhere.with_restitution(restitution);
        }
        let wall_restitution = match self.solver {
            Solver::Soft | Solver::Rigid => self.wall_restitution,
            _ => Some(at_walls),
        };
        let mut physics = Physics {
            domain,
            lattice: Lattice::new(domain),
            gravity: gravity.into(),
            restitution,
            response: self.response,
            walls: Walls::new(domain, &[], wall_restitution)?,
            wall_restitution,
            solver: self.solver,
            granular,
            max_rounds: self.max_rounds,
            ranks: self.ranks.clone(),
        };
        if let Some(key) = physics.granular.materials.soft_only_coefficient() {
            physics.require_soft(key, "was given")?;
        }
        if let Some(what) = needs_soft {
            physics.require_soft("material", what)?;
        }
        if self.solver == Solver::Rigid && domain.dim() == 2 {
            return Err(Error::setting(
                "solver",
                "is rigid, which needs a 3D domain",
            ));
        }
        physics.set_walls(&self.walls, 0.0)?;
        physics.set_flow(self.granular.inlets.clone(), self.granular.outlets.clone())?;
        Ok(physics)
    }
}

pub(super) fn check_step(dt: f64) -> Result<()> {
    if !(dt > 0.0 && dt <= MAX_VALUE) {
        let reason = format!("is {dt:?}, and must be above 0 and at most 1e60");
        return Err(Error::setting("dt", reason));
    }
    Ok(())
}

pub(super) fn check_gravity(gravity: [f64; 3], domain: &Domain) -> Result<()> {
    if !gravity.iter().all(|part| part.abs() <= MAX_VALUE) {
        let reason = format!("is {gravity:?}, and must be finite and within ±1e60");
        return Err(Error::setting("gravity", reason));
    }
    if domain.dim() == 2 && gravity[2] != 0.0 {
        let reason = format!("is {gravity:?}, and must have no z in 2D, where y is up");
        return Err(Error::setting("gravity", reason));
    }
    Ok(())
}
