//! The bodies that a simulation takes and gives back.

use crate::{Boundary, Domain, Error, MAX_BODIES, Result, parallel};

/// The largest magnitude of any input. A time of impact multiplies four of them, which must not
/// overflow.
pub(super) const MAX_VALUE: f64 = 1e60;

const AXES: [&str; 3] = ["x", "y", "z"];

/// A moving sphere, or a disk in a 2D domain, in any consistent units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// The centre. A 2D simulation sets z to zero.
    pub position: [f64; 3],
    /// The velocity. A 2D simulation sets z to zero.
    pub velocity: [f64; 3],
    /// The angular velocity. Only friction changes it. A 2D simulation keeps only z.
    pub spin: [f64; 3],
    /// Zero or more.
    pub radius: f64,
    /// Above zero.
    pub mass: f64,
    /// A colour or a type, which picks the material under the soft and the rigid solver.
    pub kind: u32,
    /// Whether it is held still, as an obstacle or a part of a rough wall. It needs the soft solver
    /// or the rigid one.
    pub is_frozen: bool,
}

impl Particle {
    /// A particle of unit mass and kind 0, at rest.
    pub const fn new(position: [f64; 3], radius: f64) -> Self {
        Self {
            position,
            velocity: [0.0; 3],
            spin: [0.0; 3],
            radius,
            mass: 1.0,
            kind: 0,
            is_frozen: false,
        }
    }

    /// The same particle with this velocity.
    #[must_use]
    pub const fn with_velocity(mut self, velocity: [f64; 3]) -> Self {
        self.velocity = velocity;
        self
    }

    /// The same particle with this angular velocity.
    #[must_use]
    pub const fn with_spin(mut self, spin: [f64; 3]) -> Self {
        self.spin = spin;
        self
    }

    /// The same particle, held still.
    #[must_use]
    pub const fn frozen(mut self) -> Self {
        self.is_frozen = true;
        self
    }

    /// The same particle with this mass.
    #[must_use]
    pub const fn with_mass(mut self, mass: f64) -> Self {
        self.mass = mass;
        self
    }

    /// The same particle with this kind.
    #[must_use]
    pub const fn with_kind(mut self, kind: u32) -> Self {
        self.kind = kind;
        self
    }

    pub(crate) fn speed_squared(&self) -> f64 {
        self.velocity.iter().map(|part| part * part).sum()
    }

    /// Why this body cannot be simulated in this domain, if it cannot.
    fn fault(&self, domain: &Domain) -> Option<String> {
        if !(0.0..=MAX_VALUE).contains(&self.radius) {
            let radius = self.radius;
            return Some(format!(
                "the radius is {radius:?}, and must be from 0 to 1e60"
            ));
        }
        if !(1.0 / MAX_VALUE..=MAX_VALUE).contains(&self.mass) {
            let mass = self.mass;
            return Some(format!(
                "the mass is {mass:?}, and must be from 1e-60 to 1e60"
            ));
        }
        (0..3).find_map(|axis| self.fault_on(axis, domain))
    }

    fn fault_on(&self, axis: usize, domain: &Domain) -> Option<String> {
        let name = AXES[axis];
        let at = self.position[axis];
        for (prefix, value) in [("", at), ("v", self.velocity[axis]), ("w", self.spin[axis])] {
            if !(-MAX_VALUE..=MAX_VALUE).contains(&value) {
                return Some(format!(
                    "{prefix}{name} is {value:?}, and must be finite and within ±1e60"
                ));
            }
        }
        let min = domain.min()[axis];
        let max = domain.max()[axis];
        let length = domain.length(axis);
        let diameter = 2.0 * self.radius;
        match domain.boundaries()[axis] {
            Boundary::Open => None,
            _ if diameter > length => Some(format!(
                "the diameter is {diameter:?}, and the box is only {length:?} long in {name}; \
                 use a larger box or smaller bodies"
            )),
            Boundary::Wall if at < min || at > max => Some(format!(
                "{name} is {at:?}, outside the walls at {min:?} and {max:?}; move the body or \
                 widen the box"
            )),
            Boundary::Periodic if (at - min).abs() > 1e9 * length => Some(format!(
                "{name} is {at:?}, over 1e9 periods from the periodic box; wrap it into the box"
            )),
            _ => None,
        }
    }
}

/// Prepares bodies for a solver: flattens them in a 2D domain, and stops the frozen ones. The error
/// names the first body that cannot be simulated.
pub(super) fn admit(particles: &mut [Particle], domain: &Domain) -> Result<()> {
    if particles.len() > MAX_BODIES {
        let reason = format!(
            "{} were given, and the limit is {MAX_BODIES}",
            particles.len()
        );
        return Err(Error::setting("bodies", reason));
    }
    for particle in &mut *particles {
        if domain.dim() == 2 {
            particle.position[2] = 0.0;
            particle.velocity[2] = 0.0;
            particle.spin[0] = 0.0;
            particle.spin[1] = 0.0;
        }
        if particle.is_frozen {
            (particle.velocity, particle.spin) = ([0.0; 3], [0.0; 3]);
        }
    }
    check_each(particles, &|particle| particle.fault(domain))
}

/// Returns an error that names the first body for which `fault` gives a reason.
pub(super) fn check_each(
    particles: &[Particle],
    fault: &(dyn Fn(&Particle) -> Option<String> + Sync),
) -> Result<()> {
    const CHUNK: usize = 4096;
    parallel::try_for_each(parallel::ranges(particles.len(), CHUNK), |mut range| {
        let error = range.find_map(|index| Some(Error::body(index, fault(&particles[index])?)));
        error.map_or(Ok(()), Err)
    })
}

/// Refuses bodies from a checkpoint that no solver could have held. They may be past the walls.
pub(super) fn check_stored(bodies: impl Iterator<Item = Particle>) -> Result<()> {
    admit(&mut bodies.collect::<Vec<_>>(), &Domain::OPEN)
}
