//! What every solver is given, and what it must do.

use glam::DVec3;

use super::form::admit_forms;
use super::ledger::Ledger;
use super::particle::{admit, check_each};
use super::soft::Granular;
use super::{Forces, Form, Inlet, Outlet, Particle, Response};
use crate::Ranks;
use crate::contact::{Wall, Walls};
use crate::geometry::Lattice;
use crate::stored::Sections;
use crate::{Domain, Error, Report, Result, check_memory};

/// How a simulation moves its bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Solver {
    /// Hard spheres in fixed steps, with every impact of a step taken at its own time.
    #[default]
    Impulse,
    /// Hard spheres from one impact to the next, on one thread. A step only says when to stop.
    Event,
    /// Grains that overlap a little, with friction and rotation. On the GPU back end they stay on
    /// the device.
    Soft,
    /// Boxes and spheres that tumble, in 3D, with friction. Their shapes are their
    /// [`Form`](super::Form)s.
    Rigid,
}

impl Solver {
    /// The memory that a run takes for each body at its peak, beside the caller's own particles. It
    /// is measured on the presets. Rigid bodies need more as they gain contacts.
    pub(crate) fn bytes_per_body(self) -> usize {
        match self {
            Self::Impulse => 400,
            Self::Event | Self::Soft => 500,
            Self::Rigid => 1000,
        }
    }

    /// Refuses to run on many ranks, unless it is the soft solver.
    pub(crate) fn check_ranks(self, ranks: &Ranks) -> Result<()> {
        if self == Self::Soft || ranks.is_alone() {
            return Ok(());
        }
        let reason = format!(
            "is {self}, which runs on one rank, and there are {}; only the soft solver spans ranks",
            ranks.count()
        );
        Err(Error::setting("solver", reason))
    }

    /// Whether its bodies are spheres whose spin and kind play no part.
    pub(crate) fn is_smooth(self) -> bool {
        matches!(self, Self::Impulse | Self::Event)
    }
}

impl std::fmt::Display for Solver {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Impulse => "impulse",
            Self::Event => "event",
            Self::Soft => "soft",
            Self::Rigid => "rigid",
        })
    }
}

/// The world that the bodies move in, already validated.
#[derive(Clone, Debug)]
pub(super) struct Physics {
    pub domain: Domain,
    pub lattice: Lattice,
    pub gravity: DVec3,
    /// The restitution between two bodies. Each wall has its own.
    pub restitution: f64,
    pub walls: Walls,
    /// The restitution of walls that have none of their own.
    pub wall_restitution: Option<f64>,
    pub solver: Solver,
    /// The materials, inlets and outlets.
    pub granular: Granular,
    pub response: Response,
    /// The most impacts that one body takes in a step.
    pub max_rounds: u32,
    /// If there are several, each has a block of the bodies.
    pub ranks: Ranks,
}

impl Physics {
    /// Validates and replaces the walls that the user added. New ones start to move at this
    /// [age](Ledger::age).
    pub fn set_walls(&mut self, added: &[Wall], age: f64) -> Result<()> {
        let mut walls = Walls::new(self.domain, added, self.wall_restitution)?;
        let unsuited = added.iter().enumerate();
        for (number, wall) in unsuited.filter(|(_, wall)| !wall.suits_hard_bodies()) {
            if !wall.is_at_rest() || wall.surface.frame().is_none() {
                let what = format!("number {number} moves, or is a cylinder or a plate");
                self.require_soft("wall", &what)?;
            } else if !matches!(self.solver, Solver::Impulse | Solver::Soft) {
                let reason = format!(
                    "number {number} is {}, which needs the impulse or the soft solver, not {}",
                    wall.surface.mesh().map_or("a distance field", |_| "a mesh"),
                    self.solver
                );
                return Err(Error::setting("wall", reason));
            }
        }
        walls.follow(&self.walls, age);
        self.walls = walls;
        Ok(())
    }

    /// A sampled field rounds off, or loses, whatever is finer than its cells.
    pub fn warn_of_coarse_fields(&self, particles: &[Particle]) {
        let cells = self
            .walls
            .added()
            .iter()
            .map(|wall| wall.surface.field()?.cell());
        for (number, cell) in cells
            .enumerate()
            .filter_map(|(number, cell)| Some((number, cell?)))
        {
            let radii = particles
                .iter()
                .chain(self.granular.templates())
                .map(|body| body.radius);
            if let Some(least) = radii
                .filter(|&radius| radius > 0.0 && radius < cell)
                .reduce(f64::min)
            {
                log::warn!(
                    "wall number {number} is sampled in cells of {cell:.3e}, which are coarse for \
                     bodies with a radius of {least:.3e}: edges are rounded, and thin parts may \
                     leak; raise the resolution, or use a mesh wall"
                );
            }
        }
    }

    /// Validates and replaces the inlets and the outlets.
    pub fn set_flow(&mut self, inlets: Vec<Inlet>, outlets: Vec<Outlet>) -> Result<()> {
        for (name, count) in [("inlet", inlets.len()), ("outlet", outlets.len())] {
            if count > 0 {
                self.require_soft(name, "was given")?;
            }
        }
        let inlets = inlets.into_iter().enumerate();
        let inlets = inlets.map(|(number, inlet)| inlet.admit(number, &self.domain));
        self.granular.inlets = inlets.collect::<Result<_>>()?;
        let outlets = outlets.into_iter().enumerate();
        let outlets = outlets.map(|(number, outlet)| outlet.admit(number, &self.domain));
        self.granular.outlets = outlets.collect::<Result<_>>()?;
        Ok(())
    }

    /// Under any solver but the soft one, refuses the setting `name` because of `what`.
    pub fn require_soft(&self, name: &'static str, what: &str) -> Result<()> {
        if self.solver == Solver::Soft {
            return Ok(());
        }
        let reason = format!("{what}, which needs the soft solver, not {}", self.solver);
        Err(Error::setting(name, reason))
    }

    /// Prepares bodies and their forms for the solver. The error names the first that is out of
    /// range.
    pub fn admit(&self, particles: &mut [Particle], forms: &mut Vec<Form>) -> Result<()> {
        check_memory(particles.len(), "bodies", self.solver.bytes_per_body())?;
        if self.solver != Solver::Rigid {
            if let Some(index) = forms.iter().position(|form| form.half_extents.is_some()) {
                let reason = format!(
                    "it is a box, which needs the rigid solver, not {}",
                    self.solver
                );
                return Err(Error::body(index, reason));
            }
            return admit(particles, &self.domain);
        }
        admit_forms(particles, forms)?;
        for (body, form) in particles.iter_mut().zip(&*forms) {
            if let Some(density) = self
                .granular
                .materials
                .of(body.kind)
                .and_then(|each| each.density)
            {
                body.mass = density * form.volume(body.radius);
            }
        }
        // A box need not fit the domain at every angle, so it is checked with its inradius in place
        // of its radius.
        let radii: Vec<f64> = (particles.iter_mut().zip(&*forms))
            .map(|(body, form)| {
                let least = form.inradius(body.radius);
                std::mem::replace(&mut body.radius, least)
            })
            .collect();
        admit(particles, &self.domain)?;
        (particles.iter_mut().zip(radii)).for_each(|(body, radius)| body.radius = radius);
        Ok(())
    }

    /// Names the first body that is behind a wall at this age, or that the solver cannot take.
    pub fn check_bodies(&self, particles: &[Particle], age: f64) -> Result<()> {
        let walls = self.walls.at(age);
        check_each(particles, &|body| match body.is_frozen {
            false => walls.fault_at(body.position.into()),
            true if matches!(self.solver, Solver::Soft | Solver::Rigid) => None,
            true => {
                let reason = "it is frozen, which needs the soft solver or the rigid one; make it \
                              an obstacle";
                Some(reason.to_owned())
            }
        })
    }
}

/// The particles in the user's order, and the periods that each has crossed along each axis.
pub(super) type Bodies = (Vec<Particle>, Vec<[i32; 3]>);

/// What a [`Simulation`](super::Simulation) asks of every solver. A solver may hold the bodies in
/// any layout and order.
pub(super) trait Integrator: Send {
    /// Replaces the bodies with ones that [`Physics::admit`] has passed. After an error the old
    /// ones are still in place.
    fn load(
        &mut self,
        particles: &[Particle],
        physics: &Physics,
        ledger: &mut Ledger,
    ) -> Result<()>;

    /// Moves the bodies and the ledger's clock on by `dt`, or after an error by a part of it.
    fn step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()>;

    /// Takes `count` steps, and counts those that it completes.
    fn steps(&mut self, count: u64, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        for _ in 0..count {
            ledger.impacts.iter_mut().for_each(Vec::clear);
            ledger.penetrations.clear();
            self.step(dt, physics, ledger)?;
            ledger.totals.steps += 1;
        }
        Ok(())
    }

    /// Gives the bodies new velocities, in the user's order, between steps. Positions and image
    /// counts stay, and whatever was predicted from the old velocities is void.
    fn set_velocities(&mut self, velocities: &[DVec3], physics: &Physics) -> Result<()>;

    /// The wrapped bodies and their image counts, in the user's order. Hard solvers leave out
    /// what is [carried](super::carried).
    fn read(&self) -> Result<Bodies>;

    /// Writes the checkpoint sections from which it can carry on bit for bit.
    fn save(&self, sections: &mut Sections) -> Result<()>;

    /// Reads the bodies for the last time, after freeing what only a further step would need.
    fn finish(self: Box<Self>, _age: f64) -> Result<(Bodies, Option<Forces>)> {
        Ok((self.read()?, None))
    }

    /// How the last pair search ran.
    fn search_report(&self) -> &Report;
}
