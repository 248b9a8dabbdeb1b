//! Temperature, and holding it by scaling the velocities.

use glam::DVec3;

use super::Particle;
use super::particle::{MAX_VALUE, admit};
use super::solver::{Integrator, Physics};
use crate::Ranks;
use crate::{Error, Result};

/// Thermal motion below this share of the drift's energy is only the rounding of a common velocity,
/// and must not be scaled up.
const ROUNDING: f64 = 1e-24;

/// The bodies' motion, split into that of the centre of mass and the rest.
pub(super) struct Heat {
    /// The total mass.
    pub mass: f64,
    /// The velocity of the centre of mass.
    pub drift: DVec3,
    /// kT, from the velocities relative to `drift`.
    pub temperature: f64,
}

impl Heat {
    pub fn of(particles: &[Particle], dim: usize, ranks: &Ranks) -> Self {
        let each = || (particles.iter()).map(|body| (body.mass, DVec3::from(body.velocity)));
        let mass = ranks.sum(each().map(|(mass, _)| mass));
        let momentum = ranks.sum_vectors(each().map(|(mass, velocity)| velocity * mass));
        let drift = momentum / mass.max(f64::MIN_POSITIVE);
        let squares = each().map(|(mass, velocity)| mass * velocity.distance_squared(drift));
        let temperature = ranks.sum(squares) / (dim * ranks.total(particles.len()).max(1)) as f64;
        Self {
            mass,
            drift,
            temperature,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Thermostat {
    temperature: f64,
}

impl Thermostat {
    pub fn new(temperature: f64) -> Result<Self> {
        if !(temperature > 0.0 && temperature <= MAX_VALUE) {
            let reason = format!("is {temperature:?}, and must be above 0 and at most 1e60");
            return Err(Error::setting("temperature", reason));
        }
        Ok(Self { temperature })
    }

    pub fn temperature(self) -> f64 {
        self.temperature
    }

    /// Scales the velocities of bodies that are not yet in a solver. It is an error if they have no
    /// thermal motion.
    pub fn start(self, particles: &mut [Particle], physics: &Physics) -> Result<()> {
        let Some(velocities) = self.scaled(particles, physics) else {
            let reason = "cannot be reached by scaling, since no body moves relative to another; \
                          give the bodies velocities";
            return Err(Error::setting("temperature", reason));
        };
        for (body, velocity) in particles.iter_mut().zip(velocities) {
            body.velocity = velocity.into();
        }
        admit(particles, &crate::Domain::OPEN)
    }

    /// Brings a solver's bodies to the temperature, unless they have come to rest.
    pub fn hold(self, solver: &mut dyn Integrator, physics: &Physics) -> Result<()> {
        let velocities = self.scaled(&solver.read()?.0, physics);
        velocities.map_or(Ok(()), |all| solver.set_velocities(&all, physics))
    }

    /// The velocities at the target temperature, or `None` if there is no thermal motion to scale.
    fn scaled(self, particles: &[Particle], physics: &Physics) -> Option<Vec<DVec3>> {
        let heat = Heat::of(particles, physics.domain.dim(), &physics.ranks);
        let count = physics.ranks.total(particles.len());
        let noise = ROUNDING * heat.drift.length_squared() * heat.mass / count as f64;
        let factor = (self.temperature / heat.temperature).sqrt();
        let scale =
            |body: &Particle| heat.drift + (DVec3::from(body.velocity) - heat.drift) * factor;
        (heat.temperature > noise && factor.is_finite())
            .then(|| particles.iter().map(scale).collect())
    }
}
