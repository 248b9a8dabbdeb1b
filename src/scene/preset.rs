//! Ready-made simulations.

use glam::DVec3;

use super::gas::Gas;
use super::grains::{UnplacedGrains, random_form};
use crate::Ranks;
use crate::{Domain, Form, Particle, Result, Solver};

/// A starting state and the physics that go with it.
///
/// ```
/// use cellide::Simulation;
/// use cellide::scene::{Gas, Preset};
///
/// let (particles, domain) = Preset::Pile.generate(Gas::new(200).seed(1))?;
/// let builder = Preset::Pile.configure(Simulation::builder(particles), domain);
/// builder.build()?.advance(1.0)?;
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// An elastic gas in a periodic box.
    Gas,
    /// An elastic gas in a walled box. The lower half in x is of kind 0, and the upper of kind 1.
    /// Body 0 is a tracer of kind 2, which starts at the middle.
    Mix,
    /// A gas in a walled box that falls under unit gravity, with a restitution of 0.5.
    Pile,
    /// Twelve layers of soft grains that settle on a floor, periodic sideways. Their contacts are
    /// Hooke's, with a stiffness of 20,000, a damping rate of 50 and a friction of 0.5.
    Bed,
    /// Soft grains that drain from a cylinder, through an opening in its floor, to an outlet.
    Hopper,
    /// Soft grains with rolling friction on an endless floor. They start as a loose column, or
    /// are poured from its [inlet](Self::inlet).
    Heap,
    /// Rigid boxes and spheres that tumble into a walled bin under unit gravity, with a restitution
    /// of 0.2, a friction of 0.5 and a rolling friction of 0.1. The boxes are its [forms](Self::forms).
    Boxes,
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[
        Self::Gas,
        Self::Mix,
        Self::Pile,
        Self::Bed,
        Self::Hopper,
        Self::Heap,
        Self::Boxes,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gas => "gas",
            Self::Mix => "mix",
            Self::Pile => "pile",
            Self::Bed => "bed",
            Self::Hopper => "hopper",
            Self::Heap => "heap",
            Self::Boxes => "boxes",
        }
    }

    /// The number of bodies that the command line uses unless told otherwise.
    pub fn usual_bodies(self) -> usize {
        match self {
            Self::Gas => 100_000,
            Self::Bed => 30_000,
            Self::Boxes => 1_000,
            Self::Mix | Self::Pile | Self::Hopper | Self::Heap => 5_000,
        }
    }

    /// The solver that it is meant for.
    pub fn solver(self) -> Solver {
        match self {
            Self::Gas | Self::Mix | Self::Pile => Solver::Impulse,
            Self::Bed | Self::Hopper | Self::Heap => Solver::Soft,
            Self::Boxes => Solver::Rigid,
        }
    }

    /// Which axes of its box are periodic, in this dimension.
    pub fn periodic(self, dim: usize) -> [bool; 3] {
        [0, 1, 2].map(|axis| self == Self::Gas || (self == Self::Bed && axis + 1 < dim))
    }

    /// The bodies and their box, with the number, sizes, packing and seed of `gas`. Soft grains
    /// start at rest, and at packing 0.45 unless `gas` sets one.
    ///
    /// # Errors
    /// As for [`Gas::generate`].
    pub fn generate(self, gas: Gas) -> Result<(Vec<Particle>, Domain)> {
        self.generate_block(gas, &Ranks::default())
    }

    /// This rank's block of those bodies. Only soft grains are made without the rest.
    pub(crate) fn generate_block(self, gas: Gas, ranks: &Ranks) -> Result<(Vec<Particle>, Domain)> {
        if !ranks.is_alone() && self.solver() != Solver::Soft {
            return self
                .generate(gas)
                .map(|(all, domain)| (ranks.own_block(all), domain));
        }
        let (mut particles, domain) = match self {
            Self::Bed => UnplacedGrains::new(gas, ranks)?.bed(),
            Self::Hopper => UnplacedGrains::new(gas, ranks)?.column(2.0, 10.0),
            Self::Heap => UnplacedGrains::new(gas, ranks)?.column(1.0, 3.0),
            Self::Boxes => UnplacedGrains::new(gas, ranks)?.bin(),
            _ => gas.periodic(self.periodic(gas.dim)).generate(),
        }?;
        if self == Self::Mix {
            assign_mix_kinds(&mut particles, &domain);
        }
        Ok((particles, domain))
    }

    /// The [forms](crate::SimulationBuilder::forms) for the bodies that it generated. Only `Boxes` has
    /// any.
    pub fn forms(self, particles: &[Particle]) -> Vec<Form> {
        match self {
            Self::Boxes => particles.iter().map(random_form).collect(),
            _ => Vec::new(),
        }
    }
}

/// Gives each half of the box its kind, and makes the body nearest the middle the tracer.
fn assign_mix_kinds(particles: &mut [Particle], domain: &Domain) {
    let middle = DVec3::from(domain.min()).midpoint(domain.max().into());
    for particle in &mut *particles {
        particle.kind = u32::from(particle.position[0] >= middle.x);
    }
    let distance = |index: &usize| middle.distance(particles[*index].position.into());
    if let Some(tracer) = (0..particles.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))) {
        particles.swap(0, tracer);
        particles[0].kind = 2;
    }
}
