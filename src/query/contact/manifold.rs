//! The result of a contact query.

use glam::DVec3;

use crate::query::feature::Feature;

/// Two quadrilaterals overlap in at most an octagon, and a box has eight corners to touch a plane
/// with.
const MAX_POINTS: usize = 8;

/// Treats a NaN margin as zero. It would otherwise fail every comparison, and hide even a deep
/// overlap.
#[inline(always)]
pub(super) fn zero_if_nan(margin: f64) -> f64 {
    if margin.is_nan() { 0.0 } else { margin }
}

/// One point of a [`Contact`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// Halfway between the two surfaces.
    pub position: [f64; 3],
    /// How far they overlap there; negative across a gap.
    pub depth: f64,
}

/// A contact manifold: how two shapes touch, or nearly do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    normal: DVec3,
    pub(super) depth: f64,
    features: [Feature; 2],
    count: u8,
    points: [ContactPoint; MAX_POINTS],
}

impl Contact {
    /// The unit vector from the first shape towards the second.
    pub fn normal(&self) -> [f64; 3] {
        self.normal.into()
    }

    /// How far the second shape must move along the normal to just touch; negative across a gap.
    pub fn depth(&self) -> f64 {
        self.depth
    }

    /// The feature of the first shape, and of the second, that goes deepest.
    pub fn features(&self) -> [Feature; 2] {
        self.features
    }

    /// From one to eight points. Faces that rest on each other give every corner of their overlap.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.count.into()]
    }

    /// The same contact, as from the second shape to the first.
    #[must_use]
    pub fn flipped(mut self) -> Self {
        self.normal = -self.normal;
        self.features.reverse();
        self
    }

    #[inline(always)]
    pub(crate) fn new(normal: DVec3, depth: f64, features: [Feature; 2]) -> Self {
        Self {
            normal,
            depth,
            features,
            count: 0,
            points: Default::default(),
        }
    }

    /// A contact with one point, given where it is on the first shape's surface.
    #[inline(always)]
    pub(crate) fn at(surface: DVec3, normal: DVec3, depth: f64, features: [Feature; 2]) -> Self {
        let mut contact = Self::new(normal, depth, features);
        contact.push(surface - normal * (0.5 * depth), depth);
        contact
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, position: DVec3, depth: f64) {
        if let Some(point) = self.points.get_mut(usize::from(self.count)) {
            point.position = position.into();
            point.depth = depth;
            self.count += 1;
        }
    }
}
