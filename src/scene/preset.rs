//! Ready-made simulations.

use glam::DVec3;

use super::Gas;
use crate::{Domain, Particle, Result, SimulationBuilder};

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
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Gas, Self::Mix, Self::Pile];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gas => "gas",
            Self::Mix => "mix",
            Self::Pile => "pile",
        }
    }

    /// The number of bodies that the command line uses unless told otherwise.
    pub fn usual_bodies(self) -> usize {
        match self {
            Self::Gas => 100_000,
            Self::Mix | Self::Pile => 5_000,
        }
    }

    /// Which axes of its box are periodic. The others are walled.
    pub fn periodic(self) -> [bool; 3] {
        [self == Self::Gas; 3]
    }

    /// The bodies and their box, with the number, sizes, packing and seed of `gas`.
    ///
    /// # Errors
    /// As for [`Gas::generate`].
    pub fn generate(self, gas: Gas) -> Result<(Vec<Particle>, Domain)> {
        let (mut particles, domain) = gas.periodic(self.periodic()).generate()?;
        if self == Self::Mix {
            colour(&mut particles, &domain);
        }
        Ok((particles, domain))
    }

    /// Sets the box and the preset's physics. The bodies and the box need not be its own.
    pub fn configure(self, builder: SimulationBuilder, domain: Domain) -> SimulationBuilder {
        let (builder, mut down) = (builder.domain(domain), [0.0; 3]);
        down[domain.dim() - 1] = -1.0;
        match self {
            Self::Gas | Self::Mix => builder,
            Self::Pile => builder.gravity(down).restitution(0.5),
        }
    }
}

fn colour(particles: &mut [Particle], domain: &Domain) {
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
