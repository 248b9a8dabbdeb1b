//! The shapes of walls.

use glam::{DAffine3, DQuat, DVec3};

use super::MeshSurface;
use crate::Domain;
use crate::query::DistanceField;

const AXES: [&str; 3] = ["x", "y", "z"];

/// Directions closer than this, in radians, are the same.
pub(super) const ALIGNED: f64 = 1e-12;

/// The shape of a wall. Its direction has unit length, unless the user gave one that is zero or not
/// finite, which [`fault`](Self::fault) then reports.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Surface {
    Plane {
        point: DVec3,
        normal: DVec3,
    },
    Sphere {
        centre: DVec3,
        radius: f64,
    },
    Cylinder {
        point: DVec3,
        axis: DVec3,
        radius: f64,
        holds_inside: bool,
    },
    /// A plane with two sides, and a round opening of this radius.
    Plate {
        centre: DVec3,
        normal: DVec3,
        radius: f64,
    },
    Field(Box<DistanceField>),
    Mesh(Box<MeshSurface>),
}

impl Surface {
    /// The surface's anchor, its normal or axis if it has one, and its radius. The anchor is the
    /// point or the centre that it was defined by.
    pub fn parts(&self) -> (DVec3, Option<DVec3>, f64) {
        match *self {
            Self::Plane { point, normal } => (point, Some(normal), 0.0),
            Self::Sphere { centre, radius } => (centre, None, radius),
            Self::Cylinder {
                point,
                axis,
                radius,
                ..
            } => (point, Some(axis), radius),
            Self::Plate {
                centre,
                normal,
                radius,
            } => (centre, Some(normal), radius),
            Self::Field(ref field) => (field.centre, None, 0.0),
            Self::Mesh(ref mesh) => (mesh.centre, None, 0.0),
        }
    }

    pub fn is_plane(&self) -> bool {
        matches!(self, Self::Plane { .. })
    }

    pub fn field(&self) -> Option<&DistanceField> {
        match self {
            Self::Field(field) => Some(field),
            _ => None,
        }
    }

    pub fn mesh(&self) -> Option<&MeshSurface> {
        match self {
            Self::Mesh(mesh) => Some(mesh),
            _ => None,
        }
    }

    /// The rotation from its own axes to the world's, and how far it reaches along those, if it is a
    /// field or a mesh.
    pub fn frame(&self) -> Option<(DQuat, DVec3)> {
        match self {
            Self::Field(field) => Some((field.turn, field.half_extents())),
            Self::Mesh(mesh) => Some((mesh.turn, mesh.tree.half_extents)),
            _ => None,
        }
    }

    /// The number of triangles or faces that can each have a contact with one body.
    pub fn faces(&self) -> u32 {
        match self {
            Self::Field(field) => field.faces(),
            Self::Mesh(mesh) => mesh.tree.len() as u32,
            _ => 1,
        }
    }

    /// About how far the two are apart, if they have the same shape and size. `size` is the distance at
    /// which to measure a change in the direction of an endless surface.
    pub fn distance_from(&self, other: &Self, size: f64) -> Option<f64> {
        let (from, faced, radius) = self.parts();
        let (to, faces, other_radius) = other.parts();
        let shift = match (self, other) {
            (Self::Plane { normal, .. }, Self::Plane { .. }) => normal.dot(to - from).abs(),
            (
                Self::Cylinder {
                    axis,
                    holds_inside: ours,
                    ..
                },
                Self::Cylinder { holds_inside, .. },
            ) if ours == holds_inside => (to - from).reject_from_normalized(*axis).length(),
            (Self::Sphere { .. }, Self::Sphere { .. })
            | (Self::Plate { .. }, Self::Plate { .. }) => to.distance(from),
            (Self::Field(a), Self::Field(b))
                if a.figure == b.figure && a.is_inverted == b.is_inverted =>
            {
                to.distance(from)
            }
            (Self::Mesh(a), Self::Mesh(b)) if a.has_triangles_of(b) => to.distance(from),
            _ => return None,
        };
        let turn = match self.frame().zip(other.frame()) {
            Some(((a, half), (b, _))) => 2.0 * (a * b.conjugate()).xyz().length() * half.length(),
            None => faced.zip(faces).map_or(0.0, |(a, b)| a.distance(b) * size),
        };
        (radius == other_radius).then_some(shift + turn)
    }

    /// The most that the distance can change along a path of unit length.
    pub fn steepness(&self) -> f64 {
        self.field().map_or(1.0, |_| DistanceField::STEEPEST)
    }

    /// The signed distance from the surface to a point, negative behind it, and the direction in
    /// which that distance grows. A plate and a mesh have nothing behind them.
    #[inline(always)]
    pub fn distance(&self, position: DVec3) -> (f64, DVec3) {
        match *self {
            Self::Plane { point, normal } => (normal.dot(position - point), normal),
            Self::Sphere { centre, radius } => {
                let offset = position - centre;
                (offset.length() - radius, offset.normalize_or(DVec3::Y))
            }
            Self::Cylinder {
                point,
                axis,
                radius,
                holds_inside,
            } => {
                let (from_axis, outward) = across(position - point, axis);
                match holds_inside {
                    true => (radius - from_axis, -outward),
                    false => (from_axis - radius, outward),
                }
            }
            Self::Plate {
                centre,
                normal,
                radius,
            } => {
                let (from_axis, outward) = across(position - centre, normal);
                let from_rim = outward * (from_axis - radius).min(0.0);
                let offset = normal * normal.dot(position - centre) + from_rim;
                (offset.length(), offset.normalize_or(normal))
            }
            Self::Field(ref field) => field.distance_and_normal(position),
            Self::Mesh(ref mesh) => mesh.distance(position, 0.0, &Domain::OPEN),
        }
    }

    pub fn moved(mut self, by: &DAffine3) -> Self {
        let (anchor, direction) = match &mut self {
            Self::Sphere { centre, .. } => (centre, None),
            Self::Plane { point, normal } => (point, Some(normal)),
            Self::Cylinder { point, axis, .. } => (point, Some(axis)),
            Self::Plate { centre, normal, .. } => (centre, Some(normal)),
            Self::Field(field) => {
                field.shift(by);
                return self;
            }
            Self::Mesh(mesh) => {
                mesh.shift(by);
                return self;
            }
        };
        *anchor = by.transform_point3(*anchor);
        if let Some(direction) = direction {
            *direction = by.transform_vector3(*direction);
        }
        self
    }

    /// Why this surface is not valid in this domain, if it is not.
    pub(super) fn fault(&self, domain: &Domain) -> Option<String> {
        let (anchor, direction, radius) = self.parts();
        if !anchor.abs().cmple(DVec3::splat(1e60)).all() {
            return Some(format!(
                "is at {anchor}, which must be finite and within ±1e60"
            ));
        }
        if !(0.0..=1e60).contains(&radius) {
            return Some(format!(
                "has a radius of {radius:?}, which must be from 0 to 1e60"
            ));
        }
        if domain.dim() == 2 && self.field().is_some() {
            return Some("is a distance field, which needs a 3D domain".to_owned());
        }
        if domain.dim() == 2 && self.mesh().is_some() {
            return Some("is a mesh, which needs a 3D domain".to_owned());
        }
        if domain.dim() == 2 && anchor.z != 0.0 && !self.is_plane() {
            return Some(format!("is at {anchor}, which must have no z in 2D"));
        }
        let of_direction = direction.and_then(|direction| self.direction_fault(direction, domain));
        let mut periodic = (0..3).filter(|&axis| domain.is_periodic(axis));
        of_direction.or_else(|| periodic.find_map(|axis| self.periodic_fault(axis, domain)))
    }

    fn direction_fault(&self, direction: DVec3, domain: &Domain) -> Option<String> {
        let is_cylinder = matches!(self, Self::Cylinder { .. });
        let name = if is_cylinder { "axis" } else { "normal" };
        let rule = match domain.dim() {
            _ if !direction.is_normalized() => "be finite and not zero",
            2 if is_cylinder && direction.truncate() != glam::DVec2::ZERO => "be along z in 2D",
            2 if !is_cylinder && direction.z != 0.0 => "have no z in 2D",
            _ => return None,
        };
        Some(format!("has the {name} {direction}, which must {rule}"))
    }

    fn periodic_fault(&self, axis: usize, domain: &Domain) -> Option<String> {
        let (anchor, direction, radius) = self.parts();
        let name = AXES[axis];
        let period = domain.length(axis);
        let edge = DVec3::from(domain.edge(axis)) / period;
        let is_across = direction.is_none_or(|direction| direction.dot(edge).abs() <= ALIGNED);
        let is_along = direction.is_some_and(|direction| direction.cross(edge).length() <= ALIGNED);
        let direction = direction.unwrap_or_default();
        if self.is_plane() {
            return (!is_across).then(|| {
                format!(
                    "has the normal {direction}, so it crosses the periodic axis {name}; turn the \
                     plane along {name}, or tilt gravity instead"
                )
            });
        }
        if !is_across && !is_along {
            return Some(format!(
                "has the direction {direction}, which must be along the periodic axis {name} or \
                 at a right angle to it"
            ));
        }
        let widest = match self {
            Self::Sphere { .. } => period,
            _ if is_along => 1e60,
            _ => 0.5 * period,
        };
        let is_far = (anchor[axis] - domain.min()[axis]).abs() > 4.0 * period;
        (radius > widest || is_far).then(|| {
            format!(
                "is at {anchor} with a radius of {radius:?}; with a period of {period:?} in \
                 {name}, the radius must be at most {widest:?}, and the centre within 4 periods of \
                 the box"
            )
        })
    }
}

/// The length and the direction of the part of `offset` that is across `axis`.
#[inline]
fn across(offset: DVec3, axis: DVec3) -> (f64, DVec3) {
    let part = offset.reject_from_normalized(axis);
    let direction = part.try_normalize();
    (
        part.length(),
        direction.unwrap_or_else(|| axis.any_orthonormal_vector()),
    )
}

/// The direction of a vector of any size, or the vector itself if it has none.
pub(crate) fn direction_of(vector: [f64; 3]) -> DVec3 {
    let given = DVec3::from(vector);
    (given / given.abs().max_element()).normalize_or(given)
}
