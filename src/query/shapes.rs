//! The 3D shapes that queries take. Each is checked when it is made, so no query can fail.

use glam::{DMat3, DQuat, DVec3, DVec4};

use crate::{Error, Result};

/// Queries multiply four coordinates together, which must not overflow.
pub(super) const MAX_VALUE: f64 = 1e60;

pub(crate) fn finite(name: &'static str, vector: [f64; 3]) -> Result<DVec3> {
    if !vector.iter().all(|part| part.abs() <= MAX_VALUE) {
        let reason = format!("is {vector:?}, and must be finite and within ±1e60");
        return Err(Error::setting(name, reason));
    }
    Ok(vector.into())
}

pub(super) fn size(name: &'static str, value: f64) -> Result<f64> {
    if !(0.0..=MAX_VALUE).contains(&value) {
        let reason = format!("is {value:?}, and must be from 0 to 1e60");
        return Err(Error::setting(name, reason));
    }
    Ok(value)
}

/// A solid sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball {
    pub(crate) centre: DVec3,
    pub(crate) radius: f64,
}

impl Ball {
    /// A radius of zero makes a point.
    ///
    /// # Errors
    /// If the radius is negative, or a value is not finite and within ±1e60.
    pub fn new(centre: [f64; 3], radius: f64) -> Result<Self> {
        let centre = finite("centre", centre)?;
        let radius = size("radius", radius)?;
        Ok(Self { centre, radius })
    }

    /// Its centre.
    pub fn centre(&self) -> [f64; 3] {
        self.centre.into()
    }

    /// Its radius.
    pub fn radius(&self) -> f64 {
        self.radius
    }
}

/// An infinite plane. The half-space behind it is solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub(crate) point: DVec3,
    pub(crate) normal: DVec3,
}

impl Plane {
    /// Through `point`, and facing along `normal`, of any length.
    ///
    /// # Errors
    /// If the normal is zero, or a value is not finite and within ±1e60.
    pub fn new(point: [f64; 3], normal: [f64; 3]) -> Result<Self> {
        let point = finite("point", point)?;
        let given = finite("normal", normal)?;
        let normal = (given / given.abs().max_element()).try_normalize();
        let normal =
            normal.ok_or_else(|| Error::setting("normal", "is zero, and has no direction"))?;
        Ok(Self { point, normal })
    }

    /// The point that it was made with.
    pub fn point(&self) -> [f64; 3] {
        self.point.into()
    }

    /// Its normal, of unit length.
    pub fn normal(&self) -> [f64; 3] {
        self.normal.into()
    }

    /// The signed distance of a point in front of the plane.
    pub(crate) fn height_of(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }
}

/// A line segment, which may have no length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment(pub(crate) [DVec3; 2]);

impl Segment {
    /// From one end to the other.
    ///
    /// # Errors
    /// If a value is not finite and within ±1e60.
    pub fn new(from: [f64; 3], to: [f64; 3]) -> Result<Self> {
        Ok(Self([finite("end", from)?, finite("end", to)?]))
    }

    /// Its ends.
    pub fn ends(&self) -> [[f64; 3]; 2] {
        self.0.map(Into::into)
    }
}

/// A two-sided triangle, which may have no area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle(pub(crate) [DVec3; 3]);

impl Triangle {
    /// From its corners.
    ///
    /// # Errors
    /// If a value is not finite and within ±1e60.
    pub fn new(corners: [[f64; 3]; 3]) -> Result<Self> {
        let [a, b, c] = corners.map(|corner| finite("corner", corner));
        Ok(Self([a?, b?, c?]))
    }

    /// Its corners.
    pub fn corners(&self) -> [[f64; 3]; 3] {
        self.0.map(Into::into)
    }
}

/// A solid box at any angle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrientedBox {
    pub(crate) centre: DVec3,
    pub(crate) half: DVec3,
    /// A rotation, whose columns are the box's own axes.
    pub(crate) axes: DMat3,
}

impl OrientedBox {
    /// `orientation` is a quaternion `[x, y, z, w]` of any length. `[0, 0, 0, 1]` is no rotation.
    ///
    /// # Errors
    /// If a half extent is negative, the quaternion is zero, or a value is NaN or lies outside
    /// ±1e60.
    pub fn new(centre: [f64; 3], half_extents: [f64; 3], orientation: [f64; 4]) -> Result<Self> {
        let [x, y, z] = half_extents.map(|half| size("half extent", half));
        let given = DVec4::from(orientation);
        let Some(turn) = (given / given.abs().max_element()).try_normalize() else {
            let reason = format!("is {orientation:?}, and must be a finite quaternion, not zero");
            return Err(Error::setting("orientation", reason));
        };
        Ok(Self {
            centre: finite("centre", centre)?,
            half: DVec3::new(x?, y?, z?),
            axes: DMat3::from_quat(DQuat::from_vec4(turn)),
        })
    }

    /// Its centre.
    pub fn centre(&self) -> [f64; 3] {
        self.centre.into()
    }

    /// Half its length along each of its own axes.
    pub fn half_extents(&self) -> [f64; 3] {
        self.half.into()
    }

    /// A unit quaternion `[x, y, z, w]`.
    pub fn orientation(&self) -> [f64; 4] {
        DQuat::from_mat3(&self.axes).to_array()
    }

    /// Its corners. Bit k of an index is set for the upper end of axis k.
    pub fn corners(&self) -> [[f64; 3]; 8] {
        std::array::from_fn(|index| self.corner(index).into())
    }

    #[inline]
    pub(crate) fn corner(&self, index: usize) -> DVec3 {
        let signs = [1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 });
        self.centre + self.axes * (self.half * DVec3::from(signs))
    }

    /// Converts a direction from the world's axes to the box's own.
    #[inline]
    pub(crate) fn along_axes(&self, vector: DVec3) -> DVec3 {
        self.axes.transpose() * vector
    }

    /// How far it reaches from its centre along a unit vector.
    #[inline]
    pub(crate) fn reach(&self, direction: DVec3) -> f64 {
        self.along_axes(direction).abs().dot(self.half)
    }
}
