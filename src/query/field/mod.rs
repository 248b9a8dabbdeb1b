//! Signed distance fields.
//!
//! `analytic` has the solids with a formula. `grid` samples a mesh, taking distances from `tree`
//! and signs from `inside`. `stored` keeps a field in a checkpoint.

mod analytic;
mod grid;
mod inside;
mod stored;
mod tree;

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

pub(crate) use self::analytic::Analytic;
pub(crate) use self::grid::Grid;
use super::shapes::{finite, size};
use super::{Ball, Mesh, OrientedBox, Plane};
use crate::{Error, Result};

/// The distance from any point to the surface of a solid, negative inside it.
///
/// A [`Ball`], an [`OrientedBox`] and a [`Plane`] convert into one. Clones share their samples.
///
/// ```
/// use cellide::query::DistanceField;
///
/// let ring = DistanceField::torus([0.0; 3], [0.0, 0.0, 1.0], 2.0, 0.5)?;
/// assert_eq!(ring.distance([2.0, 0.0, 3.0]), 2.5);
/// assert_eq!(ring.normal([2.0, 0.0, 3.0]), [0.0, 0.0, 1.0]);
/// assert_eq!(ring.nearest_point([2.0, 0.0, 3.0]), [2.0, 0.0, 0.5]);
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceField {
    pub(crate) figure: Figure,
    pub(crate) centre: DVec3,
    /// The rotation from the figure's axes to the world's.
    pub(crate) turn: DQuat,
    pub(crate) is_inverted: bool,
}

/// The solid in its own frame, centred on the origin.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Figure {
    /// All that is below z = 0.
    HalfSpace,
    Analytic(Analytic),
    Sampled(Arc<Grid>),
}

impl DistanceField {
    /// A bound on the length of any field's gradient. Interpolation can have a slope of one along
    /// each axis, which makes √3.
    pub(crate) const STEEPEST: f64 = 1.75;

    /// A cylinder with flat ends. `axis` may have any length.
    ///
    /// # Errors
    /// If the axis is zero, a size is negative, or a value is not finite and within ±1e60.
    pub fn cylinder(centre: [f64; 3], axis: [f64; 3], radius: f64, length: f64) -> Result<Self> {
        let radius = size("radius", radius)?;
        let length = size("length", length)?;
        Self::along(centre, axis, Analytic::revolved(0.0, [radius, length], 0.0))
    }

    /// A cylinder with a half sphere added to each end.
    ///
    /// # Errors
    /// As for [`cylinder`](Self::cylinder).
    pub fn capsule(centre: [f64; 3], axis: [f64; 3], radius: f64, length: f64) -> Result<Self> {
        let radius = size("radius", radius)?;
        let length = size("length", length)?;
        Self::along(centre, axis, Analytic::revolved(0.0, [0.0, length], radius))
    }

    /// All that is within `tube_radius` of a circle about the axis.
    ///
    /// # Errors
    /// As for [`cylinder`](Self::cylinder), or if the tube's radius is the greater.
    pub fn torus(centre: [f64; 3], axis: [f64; 3], radius: f64, tube_radius: f64) -> Result<Self> {
        let ring = size("radius", radius)?;
        let tube = size("tube_radius", tube_radius)?;
        if tube > ring {
            let reason = format!("is {tube:?}, and must be at most the radius, {ring:?}");
            return Err(Error::setting("tube_radius", reason));
        }
        Self::along(centre, axis, Analytic::revolved(ring, [0.0; 2], tube))
    }

    /// Samples the solid that a closed mesh of either winding bounds, on a grid with `resolution`
    /// cells along the mesh's longest side. The grid reaches an eighth of that side further.
    ///
    /// Within the grid, distances are interpolated, and are right to 0.87 of a cell at worst.
    /// Beyond it they are measured to the triangles. Faces that are buried in another of the mesh's
    /// solids do not count.
    ///
    /// # Errors
    /// If the mesh is not closed or holds no sample, the resolution is not from 4 to 1,024, or the
    /// grid would have more than 2²⁴ samples.
    pub fn from_mesh(mesh: &Mesh, resolution: u32) -> Result<Self> {
        let grid = Grid::new(mesh, resolution)?;
        let centre = grid.centre;
        Ok(Self::unrotated(Figure::Sampled(Arc::new(grid)), centre))
    }

    /// The same surface with its inside and outside exchanged, which makes a container.
    #[must_use]
    pub fn inverted(mut self) -> Self {
        self.is_inverted = !self.is_inverted;
        self
    }

    /// How far `point` is from the surface, negative inside the solid.
    pub fn distance(&self, point: [f64; 3]) -> f64 {
        self.measured(point.into(), Grid::anywhere).0
    }

    /// The unit vector along which the distance grows fastest: at the surface, out of the solid.
    pub fn normal(&self, point: [f64; 3]) -> [f64; 3] {
        self.measured(point.into(), Grid::anywhere).1.into()
    }

    /// The nearest point of the surface. For a mesh it lies exactly on a triangle.
    pub fn nearest_point(&self, point: [f64; 3]) -> [f64; 3] {
        let point = DVec3::from(point);
        if let Figure::Sampled(grid) = &self.figure {
            return self.in_world(grid.nearest(self.in_figure(point))).into();
        }
        let (distance, normal) = self.distance_and_normal(point);
        (point - normal * distance).into()
    }

    /// The distance and the normal that a wall uses. For a mesh they come from the samples alone,
    /// so they are continuous and match the GPU's.
    pub(crate) fn distance_and_normal(&self, point: DVec3) -> (f64, DVec3) {
        self.measured(point, Grid::interpolated)
    }

    /// How many faces a body can touch at once.
    pub(crate) fn faces(&self) -> u32 {
        match &self.figure {
            Figure::Analytic(analytic) if self.is_inverted => analytic.inner_faces(),
            _ => 1,
        }
    }

    /// The distance and the normal of one of those.
    pub(crate) fn face_distance(&self, face: u32, point: DVec3) -> (f64, DVec3) {
        match &self.figure {
            Figure::Analytic(analytic) if self.faces() > 1 => {
                let (distance, normal) = analytic.measure_face(face, self.in_figure(point));
                (-distance, -(self.turn * normal))
            }
            _ => self.distance_and_normal(point),
        }
    }

    /// The width of a cell, if it is sampled.
    pub(crate) fn cell(&self) -> Option<f64> {
        match &self.figure {
            Figure::Sampled(grid) => Some(grid.cell),
            _ => None,
        }
    }

    /// How far the surface reaches from the centre along each of the figure's axes.
    pub(crate) fn half_extents(&self) -> DVec3 {
        match &self.figure {
            Figure::HalfSpace => DVec3::INFINITY,
            Figure::Analytic(analytic) => analytic.half_extents(),
            Figure::Sampled(grid) => grid.half_extents,
        }
    }

    pub(crate) fn shift(&mut self, by: &DAffine3) {
        self.centre = by.transform_point3(self.centre);
        self.turn = (DQuat::from_mat3(&by.matrix3) * self.turn).normalize();
    }

    pub(crate) fn in_world(&self, point: DVec3) -> DVec3 {
        self.centre + self.turn * point
    }

    fn in_figure(&self, point: DVec3) -> DVec3 {
        self.turn.conjugate() * (point - self.centre)
    }

    fn measured(
        &self,
        point: DVec3,
        in_grid: impl Fn(&Grid, DVec3) -> (f64, DVec3),
    ) -> (f64, DVec3) {
        let point = self.in_figure(point);
        let (distance, normal) = match &self.figure {
            Figure::HalfSpace => (point.z, DVec3::Z),
            Figure::Analytic(analytic) => analytic.measure(point),
            Figure::Sampled(grid) => in_grid(grid, point),
        };
        let sign = if self.is_inverted { -1.0 } else { 1.0 };
        (sign * distance, self.turn * normal * sign)
    }

    fn unrotated(figure: Figure, centre: DVec3) -> Self {
        Self {
            figure,
            centre,
            turn: DQuat::IDENTITY,
            is_inverted: false,
        }
    }

    fn along(centre: [f64; 3], axis: [f64; 3], analytic: Analytic) -> Result<Self> {
        let centre = finite("centre", centre)?;
        let given = finite("axis", axis)?;
        let axis = (given / given.abs().max_element()).try_normalize();
        let axis = axis.ok_or_else(|| Error::setting("axis", "is zero, and has no direction"))?;
        Ok(Self::unrotated(Figure::Analytic(analytic), centre).facing(axis))
    }

    fn facing(mut self, axis: DVec3) -> Self {
        // `DQuat::from_rotation_arc` loses precision when the axis is nearly along z, and a basis
        // does not.
        let first = axis.any_orthonormal_pair().0;
        self.turn = DQuat::from_mat3(&glam::DMat3::from_cols(first, axis.cross(first), axis));
        self
    }
}

impl From<Ball> for DistanceField {
    fn from(ball: Ball) -> Self {
        let analytic = Analytic::revolved(0.0, [0.0; 2], ball.radius);
        Self::unrotated(Figure::Analytic(analytic), ball.centre)
    }
}

impl From<OrientedBox> for DistanceField {
    fn from(solid: OrientedBox) -> Self {
        Self {
            turn: DQuat::from_array(solid.orientation()),
            ..Self::unrotated(Figure::Analytic(Analytic::cuboid(solid.half)), solid.centre)
        }
    }
}

impl From<Plane> for DistanceField {
    fn from(plane: Plane) -> Self {
        Self::unrotated(Figure::HalfSpace, plane.point).facing(plane.normal)
    }
}
