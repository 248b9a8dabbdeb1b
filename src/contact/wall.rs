//! The surfaces that bodies run into.

use glam::DVec3;

use super::motion::Motion;
use super::parabola::{plane_meeting, sphere_meeting};
use super::surface::{Surface, direction_of};
use super::{Approach, MeshSurface, Servo};
use crate::query::{
    Ball, DistanceField, Figure, Mesh, Plane, PreparedSurface, Solid, TriangleTree,
};
use crate::{Domain, Result};

/// A surface of infinite mass. It is checked when the simulation is built.
///
/// Every solver takes planes and spheres that stand still. The impulse solver also takes a still
/// [mesh](Self::mesh) or [distance field](Self::field).
/// [`Solver::Soft`](crate::Solver::Soft) takes every wall.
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
    pub(crate) surface: Surface,
    pub(crate) restitution: Option<f64>,
    pub(crate) kind: u32,
    pub(crate) motion: Motion,
}

impl Wall {
    /// An endless plane through `point`. Bodies stay on the side that `normal`, of any length,
    /// points to. It must run along every periodic axis.
    pub fn plane(point: [f64; 3], normal: [f64; 3]) -> Self {
        let point = point.into();
        let normal = direction_of(normal);
        Self::new(Surface::Plane { point, normal })
    }

    /// A sphere, or a disk in 2D, that bodies stay outside. It repeats along periodic axes.
    pub fn sphere(centre: [f64; 3], radius: f64) -> Self {
        let centre = centre.into();
        Self::new(Surface::Sphere { centre, radius })
    }

    /// An endless cylinder that bodies stay inside. Its axis passes through `point`.
    pub fn cylinder(point: [f64; 3], axis: [f64; 3], radius: f64) -> Self {
        Self::round(point, axis, radius, true)
    }

    /// An endless cylinder that bodies stay outside.
    pub fn pillar(point: [f64; 3], axis: [f64; 3], radius: f64) -> Self {
        Self::round(point, axis, radius, false)
    }

    /// An endless plate with two sides and no thickness. It has a round opening of this radius
    /// about `centre`, which is a gap in 2D.
    pub fn plate(centre: [f64; 3], normal: [f64; 3], opening_radius: f64) -> Self {
        Self::new(Surface::Plate {
            centre: centre.into(),
            normal: direction_of(normal),
            radius: opening_radius,
        })
    }

    /// The solid of a distance field, in 3D. Bodies stay outside it, or within an
    /// [inverted](DistanceField::inverted) one. A soft grain in an inner corner of a box or a cylinder
    /// touches each face. Otherwise a body touches it at one point at a time.
    pub fn field(field: impl Into<DistanceField>) -> Self {
        let field: DistanceField = field.into();
        match field.figure {
            Figure::HalfSpace => Self::plane(field.centre.into(), field.normal([0.0; 3])),
            _ => Self::new(Surface::Field(Box::new(field))),
        }
    }

    /// The triangles of a mesh, in 3D. It may be open or closed, has no thickness, and is touched from
    /// either side. A soft grain has a contact with each face that bears on it.
    ///
    /// Degenerate and doubled triangles are dropped, with a warning that counts them. If the mesh is
    /// closed, so is whatever is buried in another of its solids.
    ///
    /// ```
    /// use cellide::{Particle, Simulation, Solver, Wall, query::Mesh};
    ///
    /// let sheet = Mesh::welded(&[[[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]]])?;
    /// let ball = Particle::new([0.0, 0.0, -1.0], 0.5).with_velocity([0.0, 0.0, 1.0]);
    /// let builder = Simulation::builder([ball]).solver(Solver::Soft);
    /// let mut simulation = builder.wall(Wall::mesh(&sheet)?).build()?;
    /// simulation.advance(2.0)?;
    /// assert!(simulation.state()?.particles()[0].velocity[2] < -0.99);
    /// # Ok::<(), cellide::Error>(())
    /// ```
    ///
    /// # Errors
    /// If no triangle has any area, or memory runs out.
    pub fn mesh(mesh: &Mesh) -> Result<Self> {
        let PreparedSurface {
            tree,
            is_closed,
            dropped,
        } = PreparedSurface::of(mesh)?;
        if dropped.degenerate + dropped.doubled > 0 {
            log::warn!(
                "{} degenerate and {} doubled triangles were dropped from a mesh of {}",
                dropped.degenerate,
                dropped.doubled,
                mesh.triangles().len()
            );
        }
        if dropped.solids > 0 {
            log::warn!(
                "{} of a mesh's solids lie wholly inside another, and so are no wall; give a part \
                 that stands in a container a mesh of its own",
                dropped.solids
            );
        }
        Ok(Self::new(Surface::Mesh(Box::new(MeshSurface::new(
            tree, is_closed,
        )))))
    }

    /// The triangles of a [mesh](Self::mesh) wall, as its loads number them. They are not in the order in
    /// which they were given.
    pub fn triangles(&self) -> Option<Mesh> {
        let surface = self.surface.mesh()?;
        let TriangleTree { mesh, centre, .. } = &*surface.tree;
        mesh.map(|vertex| surface.in_world(DVec3::from(vertex) - *centre).into())
            .ok()
    }

    /// The same wall with a restitution of its own, from 0 to 1. Without one it takes the
    /// simulation's [`wall_restitution`](crate::SimulationBuilder::wall_restitution).
    pub fn with_restitution(mut self, restitution: f64) -> Self {
        self.restitution = Some(restitution);
        self
    }

    /// The same wall, made of the [material](crate::SimulationBuilder::material_of) of this kind.
    /// The default is 0, as for the box's walls.
    pub fn with_kind(mut self, kind: u32) -> Self {
        self.kind = kind;
        self
    }

    /// The same wall, moving steadily from when it is added.
    pub fn with_velocity(mut self, velocity: [f64; 3]) -> Self {
        self.motion.velocity = velocity.into();
        self
    }

    /// The same wall, turning about an axis through `pivot`. `spin` is along that axis, in radians
    /// per unit time. The pivot moves with the wall. Torques are measured about it, so give one with a
    /// spin of zero to choose that point. The default is the origin.
    pub fn with_rotation(mut self, pivot: [f64; 3], spin: [f64; 3]) -> Self {
        self.motion.pivot = pivot.into();
        self.motion.spin = spin.into();
        self
    }

    /// The same wall, displaced by `amplitude` × sin(2π × `frequency` × t).
    pub fn with_vibration(mut self, amplitude: [f64; 3], frequency: f64) -> Self {
        self.motion.amplitude = amplitude.into();
        self.motion.frequency = frequency;
        self
    }

    /// The same wall, with a surface that slides while the wall stays, as a conveyor belt's does. At each
    /// contact it moves at the part of `velocity` that is along the surface.
    pub fn with_surface_velocity(mut self, velocity: [f64; 3]) -> Self {
        self.motion.drive.surface_velocity = velocity.into();
        self
    }

    /// The same wall, moved along `force` until it pushes the grains that hard, and back if they push
    /// harder. It moves no faster than `max_speed`. Up to eight walls can have a servo.
    pub fn with_servo(mut self, force: [f64; 3], max_speed: f64) -> Self {
        let force = force.into();
        self.motion.drive.servo = Some(Servo { force, max_speed });
        self
    }

    /// The point that it turns about, before it moves.
    pub fn pivot(&self) -> [f64; 3] {
        self.motion.pivot.into()
    }

    /// How far `point` is from the surface before it moves; negative where no body may be.
    pub fn distance(&self, point: [f64; 3]) -> f64 {
        self.gap(point.into(), 0.0)
    }

    fn new(surface: Surface) -> Self {
        Self {
            surface,
            restitution: None,
            kind: 0,
            motion: Motion::default(),
        }
    }

    fn round(point: [f64; 3], axis: [f64; 3], radius: f64, holds_inside: bool) -> Self {
        Self::new(Surface::Cylinder {
            point: point.into(),
            axis: direction_of(axis),
            radius,
            holds_inside,
        })
    }

    pub(crate) fn restitution(&self) -> f64 {
        self.restitution.unwrap_or(1.0)
    }

    /// Whether the time of an impact with it can be solved for directly: it is a plane or a sphere,
    /// and stands still.
    pub(crate) fn suits_hard_bodies(&self) -> bool {
        self.is_at_rest() && (self.surface.is_plane() || self.obstacle().is_some())
    }

    /// Whether neither it nor its surface moves.
    pub(crate) fn is_at_rest(&self) -> bool {
        self.motion.is_still() && self.motion.drive.surface_velocity == DVec3::ZERO
    }

    /// The centre and the radius, if it is a sphere.
    pub(crate) fn obstacle(&self) -> Option<(DVec3, f64)> {
        match self.surface {
            Surface::Sphere { centre, radius } => Some((centre, radius)),
            _ => None,
        }
    }

    /// The gap between the wall and a sphere, negative if they overlap.
    #[inline]
    pub(crate) fn gap(&self, position: DVec3, body_radius: f64) -> f64 {
        self.surface.distance(position).0 - body_radius
    }

    /// The gap between the wall and a sphere or a box. Boxes meet only planes and spheres.
    pub(crate) fn gap_to(&self, body: &Solid) -> f64 {
        match (body, &self.surface) {
            (Solid::Ball(ball), _) => self.gap(ball.centre, ball.radius),
            (_, &Surface::Plane { point, normal }) => body.gap(&Plane { point, normal }.into()),
            (_, &Surface::Sphere { centre, radius }) => body.gap(&Ball { centre, radius }.into()),
            _ => f64::INFINITY,
        }
    }

    /// The direction in which a body at `position` would widen its gap.
    #[inline]
    pub(crate) fn normal_at(&self, position: DVec3) -> DVec3 {
        self.surface.distance(position).1
    }

    /// When a sphere in free fall hits the wall. One that already overlaps it hits at once if it is
    /// closing. One that is leaving too slowly to get clear hits when it has fallen back to its
    /// present depth.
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
            // The hard solvers refuse these, or search along the path.
            Surface::Cylinder { .. }
            | Surface::Plate { .. }
            | Surface::Field(_)
            | Surface::Mesh(_) => None,
        }
    }

    /// Why this wall is not valid in this domain, if it is not.
    pub(super) fn fault(&self, domain: &Domain) -> Option<String> {
        let restitution = self.restitution();
        if !(0.0..=1.0).contains(&restitution) {
            return Some(format!(
                "has a restitution of {restitution:?}, which must be from 0 to 1"
            ));
        }
        (self.surface.fault(domain)).or_else(|| self.motion.fault(&self.surface, domain))
    }
}
