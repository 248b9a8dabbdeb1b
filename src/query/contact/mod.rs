//! Where two shapes touch.

mod box_box;
mod boxes;
mod spheres;

use glam::DVec3;

pub use box_box::contact_box_box;
pub(crate) use box_box::separating_axis;
pub(crate) use boxes::nearest_to_box;
pub use boxes::{contact_box_plane, contact_box_sphere};
pub use spheres::{contact_sphere_plane, contact_sphere_sphere, contact_sphere_triangle};

/// Two quadrilaterals overlap in at most an octagon, and a box has as many corners.
const MAX_POINTS: usize = 8;

/// NaN would fail every comparison, and hide even a deep overlap.
#[inline(always)]
fn usable(margin: f64) -> f64 {
    if margin.is_nan() { 0.0 } else { margin }
}

/// The kind of part by which a shape touches. A sphere and a plane are all face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    /// A corner.
    Vertex,
    /// An edge, away from its ends.
    Edge,
    /// A face, away from its edges.
    Face,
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

/// How two shapes touch, or nearly do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    normal: DVec3,
    depth: f64,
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

    /// The part of the first shape and of the second that go deepest.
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

    /// A contact at one point of the first shape's surface.
    #[inline(always)]
    pub(crate) fn at(surface: DVec3, normal: DVec3, depth: f64, features: [Feature; 2]) -> Self {
        let mut contact = Self::new(normal, depth, features);
        contact.push(surface - normal * (0.5 * depth), depth);
        contact
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, position: DVec3, depth: f64) {
        if let Some(point) = self.points.get_mut(usize::from(self.count)) {
            (point.position, point.depth) = (position.into(), depth);
            self.count += 1;
        }
    }
}

impl Feature {
    /// A box's part that lies at an end of this many of its axes.
    fn at_ends(axes: u32) -> Self {
        match axes {
            0 | 1 => Self::Face,
            2 => Self::Edge,
            _ => Self::Vertex,
        }
    }

    /// A box's part that reaches furthest along a unit vector, given in the box's own axes.
    fn furthest_along(direction: DVec3) -> Self {
        Self::at_ends(
            direction
                .abs()
                .cmpgt(DVec3::splat(1e-9))
                .bitmask()
                .count_ones(),
        )
    }
}
