//! The shape and the orientation that a rigid body has in addition to its [`Particle`].

use glam::{DMat3, DQuat, DVec3, DVec4};

use super::Particle;
use super::particle::MAX_VALUE;
use crate::query::{Ball, OrientedBox, Solid};
use crate::{Error, Result};

/// The largest ratio of a box's sides. Beyond it, the rounding of its length would be significant
/// beside its thickness.
const MAX_ASPECT: f64 = 1e6;

/// A body's shape and orientation under [`Solver::Rigid`](super::Solver::Rigid). Its mass is spread
/// evenly through it.
///
/// ```
/// use cellide::{Form, Particle, Simulation, Solver, Wall};
///
/// let mut simulation = Simulation::builder([Particle::new([0.0, 0.0, 2.0], 0.0)])
///     .solver(Solver::Rigid)
///     .forms([Form::cuboid([1.0, 0.5, 0.25]).with_orientation([0.1, 0.2, 0.0, 1.0])])
///     .wall(Wall::plane([0.0; 3], [0.0, 0.0, 1.0]))
///     .gravity([0.0, 0.0, -9.8])
///     .restitution(0.2)
///     .build()?;
/// simulation.advance(5.0)?;
/// let height = simulation.state()?.particles()[0].position[2];
/// assert!((height - 0.25).abs() < 0.001);
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Form {
    /// Half of each side of a box, or `None` for a sphere of the particle's radius. A box's
    /// particle is given the radius that reaches its corners.
    pub half_extents: Option<[f64; 3]>,
    /// A quaternion `[x, y, z, w]` that turns the body's own axes into the world's. A simulation
    /// gives it unit length.
    pub orientation: [f64; 4],
}

impl Form {
    /// An upright sphere.
    pub const SPHERE: Self = Self {
        half_extents: None,
        orientation: [0.0, 0.0, 0.0, 1.0],
    };

    /// An upright box.
    pub const fn cuboid(half_extents: [f64; 3]) -> Self {
        Self {
            half_extents: Some(half_extents),
            ..Self::SPHERE
        }
    }

    /// The same shape, with this orientation.
    pub const fn with_orientation(mut self, orientation: [f64; 4]) -> Self {
        self.orientation = orientation;
        self
    }

    /// Half the shortest side, or the radius.
    pub(crate) fn inradius(&self, radius: f64) -> f64 {
        (self.half_extents).map_or(radius, |half| DVec3::from(half).min_element())
    }

    pub(crate) fn volume(&self, radius: f64) -> f64 {
        match self.half_extents {
            Some([x, y, z]) => 8.0 * x * y * z,
            None => 4.0 / 3.0 * std::f64::consts::PI * radius.powi(3),
        }
    }

    /// The moments of inertia about the body's own axes.
    pub(crate) fn inertia(&self, particle: &Particle) -> DVec3 {
        let per_mass = match self.half_extents.map(|half| half.map(|side| side * side)) {
            Some([x, y, z]) => DVec3::new(y + z, z + x, x + y) / 3.0,
            None => DVec3::splat(0.4 * particle.radius * particle.radius),
        };
        per_mass * particle.mass
    }

    /// The angular momentum about the body's centre.
    pub(crate) fn spin_momentum(&self, particle: &Particle) -> DVec3 {
        let turn = DQuat::from_array(self.orientation);
        turn * (self.inertia(particle) * (turn.conjugate() * DVec3::from(particle.spin)))
    }

    pub(crate) fn solid(&self, particle: &Particle) -> Solid {
        let centre = particle.position.into();
        let radius = particle.radius;
        match self.half_extents {
            None => Ball { centre, radius }.into(),
            Some(half) => {
                let axes = DMat3::from_quat(DQuat::from_array(self.orientation));
                let half = half.into();
                OrientedBox { centre, half, axes }.into()
            }
        }
    }

    /// Why a body of this form and radius cannot be simulated, if it cannot.
    pub(crate) fn fault(&self, radius: f64) -> Option<String> {
        let sizes = self.half_extents.unwrap_or([radius; 3]);
        let given = self.orientation;
        let longest = DVec3::from(sizes).max_element();
        if !sizes
            .iter()
            .all(|size| (1.0 / MAX_VALUE..=0.5 * MAX_VALUE).contains(size))
        {
            return Some(match self.half_extents {
                Some(_) => {
                    format!("the half extents are {sizes:?}, and must be from 1e-60 to 5e59")
                }
                None => format!(
                    "the radius is {radius:?}, and a rigid sphere's must be from 1e-60 to 5e59"
                ),
            });
        }
        if longest > MAX_ASPECT * self.inradius(radius) {
            return Some(format!(
                "the half extents are {sizes:?}, and may differ by a factor of at most 1e6"
            ));
        }
        let is_sound = given.iter().all(|part| part.is_finite()) && given != [0.0; 4];
        (!is_sound).then(|| {
            format!("the orientation is {given:?}, and must be a finite quaternion, not zero")
        })
    }
}

/// Prepares forms for the rigid solver. With no forms, every body becomes a sphere. Quaternions are
/// normalised, and each box's particle gets the radius of its corners. The error names the first
/// body that cannot be simulated.
pub(crate) fn admit_forms(particles: &mut [Particle], forms: &mut Vec<Form>) -> Result<()> {
    if forms.is_empty() {
        forms.resize(particles.len(), Form::SPHERE);
    }
    if forms.len() != particles.len() {
        let given = forms.len();
        let wanted = particles.len();
        let reason = format!("{given} were given for {wanted} bodies, and each body needs one");
        return Err(Error::setting("forms", reason));
    }
    for (index, (particle, form)) in particles.iter_mut().zip(forms).enumerate() {
        if let Some(reason) = form.fault(particle.radius) {
            return Err(Error::body(index, reason));
        }
        // A quaternion that already has unit length keeps its bits, so that a state can be handed
        // back unchanged.
        let turn = DVec4::from(form.orientation);
        if (turn.length_squared() - 1.0).abs() > 1e-14 {
            form.orientation = (turn / turn.abs().max_element()).normalize().into();
        }
        if let Some(half) = form.half_extents {
            particle.radius = DVec3::from(half).length();
        }
    }
    Ok(())
}
