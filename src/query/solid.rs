//! Any one of the solid shapes, for sets that mix them.

use glam::DVec3;

use super::contact::{
    Contact, contact_box_box, contact_box_plane, contact_box_sphere, contact_sphere_plane,
    contact_sphere_sphere, nearest_to_box, separating_axis,
};
use super::shapes::{Ball, OrientedBox, Plane};

/// A sphere, a box or a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Solid {
    /// A sphere.
    Ball(Ball),
    /// A box at any angle.
    Box(OrientedBox),
    /// All that is behind a plane.
    Plane(Plane),
}

impl Solid {
    /// The contact with `other`, if the gap is at most `margin`. Two planes have none.
    #[inline]
    pub fn contact(&self, other: &Self, margin: f64) -> Option<Contact> {
        match (self, other) {
            (Self::Ball(a), Self::Ball(b)) => contact_sphere_sphere(a, b, margin),
            (Self::Ball(a), Self::Plane(b)) => contact_sphere_plane(a, b, margin),
            (Self::Box(a), Self::Ball(b)) => contact_box_sphere(a, b, margin),
            (Self::Box(a), Self::Box(b)) => contact_box_box(a, b, margin),
            (Self::Box(a), Self::Plane(b)) => contact_box_plane(a, b, margin),
            (Self::Plane(_), Self::Plane(_)) => None,
            _ => other.contact(self, margin).map(Contact::flipped),
        }
    }

    /// The signed gap between two solids, which is the negative of a contact's depth. It works at
    /// any distance, and skips finding the points.
    pub(crate) fn gap(&self, other: &Self) -> f64 {
        const FAR: f64 = f64::INFINITY;
        match (self, other) {
            (Self::Ball(a), Self::Ball(b)) => a.centre.distance(b.centre) - a.radius - b.radius,
            (Self::Ball(a), Self::Plane(b)) => b.height_of(a.centre) - a.radius,
            (Self::Box(a), Self::Ball(b)) => {
                nearest_to_box(a, b.centre, FAR).map_or(FAR, |(distance, ..)| distance - b.radius)
            }
            (Self::Box(a), Self::Box(b)) => separating_axis(a, b, FAR).map_or(FAR, |axis| axis.gap),
            (Self::Box(a), Self::Plane(b)) => b.height_of(a.centre) - a.reach(b.normal),
            (Self::Plane(_), Self::Plane(_)) => FAR,
            _ => other.gap(self),
        }
    }

    /// The solid with a layer of this thickness removed. No size goes below zero.
    pub(crate) fn shrunk(mut self, by: f64) -> Self {
        match &mut self {
            Self::Ball(ball) => ball.radius = (ball.radius - by).max(0.0),
            Self::Box(solid) => solid.half = (solid.half - by).max(DVec3::ZERO),
            Self::Plane(plane) => plane.point -= plane.normal * by,
        }
        self
    }

    #[inline]
    pub(crate) fn shifted(mut self, by: DVec3) -> Self {
        *match &mut self {
            Self::Ball(ball) => &mut ball.centre,
            Self::Box(solid) => &mut solid.centre,
            Self::Plane(plane) => &mut plane.point,
        } += by;
        self
    }
}

impl From<Ball> for Solid {
    fn from(ball: Ball) -> Self {
        Self::Ball(ball)
    }
}

impl From<OrientedBox> for Solid {
    fn from(solid: OrientedBox) -> Self {
        Self::Box(solid)
    }
}

impl From<Plane> for Solid {
    fn from(plane: Plane) -> Self {
        Self::Plane(plane)
    }
}
