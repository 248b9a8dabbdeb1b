//! The fixed surfaces that bodies run into.

use glam::DVec3;

use super::Approach;
use super::parabola::{plane_meeting, sphere_meeting};
use crate::{Boundary, Domain};

/// A fixed surface of infinite mass: a plane, or a sphere as an obstacle. It is checked when the
/// simulation is built.
///
/// ```
/// use cellide::{Particle, Simulation, Wall};
///
/// let ball = Particle::new([0.1, 0.0, 3.0], 0.5);
/// let mut simulation = Simulation::builder([ball])
///     .gravity([0.0, 0.0, -1.0])
///     .wall(Wall::sphere([0.0; 3], 1.0))
///     .wall(Wall::plane([0.0, 0.0, -2.0], [0.1, 0.0, 1.0]).with_restitution(0.5))
///     .build()?;
/// simulation.advance(2.0)?;
/// assert_eq!(simulation.totals().wall_impacts, 1);
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Wall {
    pub(super) surface: Surface,
    pub(super) restitution: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Surface {
    /// The normal has unit length, unless it could not be given one.
    Plane {
        point: DVec3,
        normal: DVec3,
    },
    Sphere {
        centre: DVec3,
        radius: f64,
    },
}

impl Wall {
    /// An endless plane through `point`. Bodies stay on the side that `normal`, of any length,
    /// points to. It must run along every periodic axis.
    pub fn plane(point: [f64; 3], normal: [f64; 3]) -> Self {
        let (point, given) = (point.into(), DVec3::from(normal));
        let normal = (given / given.abs().max_element()).normalize_or(given);
        Self::new(Surface::Plane { point, normal })
    }

    /// A sphere, or a disk in 2D, that bodies stay outside. It repeats along periodic axes.
    pub fn sphere(centre: [f64; 3], radius: f64) -> Self {
        let centre = centre.into();
        Self::new(Surface::Sphere { centre, radius })
    }

    /// The same wall with a restitution of its own, from 0 to 1. Without one it takes the
    /// simulation's [`wall_restitution`](crate::SimulationBuilder::wall_restitution).
    pub fn with_restitution(mut self, restitution: f64) -> Self {
        self.restitution = Some(restitution);
        self
    }

    /// How far `point` is from the surface; negative behind a plane or inside a sphere.
    pub fn distance(&self, point: [f64; 3]) -> f64 {
        self.gap(point.into(), 0.0)
    }

    fn new(surface: Surface) -> Self {
        Self {
            surface,
            restitution: None,
        }
    }

    pub(crate) fn restitution(&self) -> f64 {
        self.restitution.unwrap_or(1.0)
    }

    /// The centre and the radius, unless it is a plane.
    pub(crate) fn obstacle(&self) -> Option<(DVec3, f64)> {
        match self.surface {
            Surface::Plane { .. } => None,
            Surface::Sphere { centre, radius } => Some((centre, radius)),
        }
    }

    /// The distance to a sphere's surface, negative if it pokes through.
    #[inline]
    pub(crate) fn gap(&self, position: DVec3, body_radius: f64) -> f64 {
        match self.surface {
            Surface::Plane { point, normal } => normal.dot(position - point) - body_radius,
            Surface::Sphere { centre, radius } => position.distance(centre) - radius - body_radius,
        }
    }

    /// The direction in which a body at `position` would widen its gap.
    #[inline]
    pub(crate) fn normal_at(&self, position: DVec3) -> DVec3 {
        match self.surface {
            Surface::Plane { normal, .. } => normal,
            Surface::Sphere { centre, .. } => (position - centre).normalize_or(DVec3::Y),
        }
    }

    /// When a sphere that falls freely runs into the wall. One that pokes through meets it at once
    /// if it is closing; one too slow to climb out meets it on sinking back to where it is.
    #[inline]
    pub(crate) fn meeting(
        &self,
        position: DVec3,
        velocity: DVec3,
        body_radius: f64,
        gravity: DVec3,
    ) -> Option<Approach> {
        match self.surface {
            Surface::Plane { normal, .. } => {
                let gap = self.gap(position, body_radius);
                plane_meeting(gap, -normal.dot(velocity), -normal.dot(gravity))
            }
            Surface::Sphere { centre, radius } => {
                sphere_meeting(position - centre, velocity, gravity, radius + body_radius)
            }
        }
    }

    /// Why the wall cannot stand in this domain.
    pub(super) fn fault(&self, domain: &Domain) -> Option<String> {
        let restitution = self.restitution();
        let (Surface::Plane { point, .. } | Surface::Sphere { centre: point, .. }) = self.surface;
        if !(0.0..=1.0).contains(&restitution) {
            return Some(format!(
                "has a restitution of {restitution:?}, which must be from 0 to 1"
            ));
        }
        if !point.abs().cmple(DVec3::splat(1e60)).all() {
            return Some(format!(
                "is at {point}, which must be finite and within ±1e60"
            ));
        }
        match self.surface {
            Surface::Plane { normal, .. } => plane_fault(normal, domain),
            Surface::Sphere { centre, radius } => sphere_fault(centre, radius, domain),
        }
    }
}

fn plane_fault(normal: DVec3, domain: &Domain) -> Option<String> {
    if !normal.is_normalized() {
        return Some(format!(
            "has the normal {normal}, which must be finite and not zero"
        ));
    }
    if domain.dim() == 2 && normal.z != 0.0 {
        return Some(format!(
            "has the normal {normal}, which must have no z in 2D"
        ));
    }
    let crosses = |axis: usize| normal.dot(domain.edge(axis).into()).abs() / domain.length(axis);
    let axis = (0..3).find(|&axis| domain.is_periodic(axis) && crosses(axis) > 1e-12)?;
    let name = ["x", "y", "z"][axis];
    Some(format!(
        "has the normal {normal}, so it crosses the periodic axis {name}; turn the plane along \
         {name}, or tilt gravity instead"
    ))
}

fn sphere_fault(centre: DVec3, radius: f64, domain: &Domain) -> Option<String> {
    if !(0.0..=1e60).contains(&radius) {
        return Some(format!(
            "has a radius of {radius:?}, which must be from 0 to 1e60"
        ));
    }
    if domain.dim() == 2 && centre.z != 0.0 {
        return Some(format!("is at {centre}, which must have no z in 2D"));
    }
    let mut periodic = (0..3).filter(|&axis| domain.boundaries()[axis] == Boundary::Periodic);
    periodic.find_map(|axis| {
        let (name, period) = (["x", "y", "z"][axis], domain.length(axis));
        let is_far = (centre[axis] - domain.min()[axis]).abs() > 4.0 * period;
        (radius > period || is_far).then(|| {
            format!(
                "is at {centre} with a radius of {radius:?}; the radius must be at most the \
                 period of {name}, {period:?}, and the centre within 4 periods of the box"
            )
        })
    })
}
