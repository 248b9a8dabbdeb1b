//! The parts of a shape: vertices, edges and faces.

use glam::DVec3;

/// The kind of feature by which a shape touches. On a sphere or a plane it is always a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    /// A corner.
    Vertex,
    /// An edge, away from its ends.
    Edge,
    /// A face, away from its edges.
    Face,
}

impl Feature {
    /// The feature of a box at a point that is at the end of this many of the box's axes.
    pub(super) fn at_ends(axes: u32) -> Self {
        match axes {
            0 | 1 => Self::Face,
            2 => Self::Edge,
            _ => Self::Vertex,
        }
    }

    /// The feature of a box that reaches furthest along a unit vector, given in the box's own axes.
    pub(super) fn furthest_along(direction: DVec3) -> Self {
        Self::at_ends(
            direction
                .abs()
                .cmpgt(DVec3::splat(1e-9))
                .bitmask()
                .count_ones(),
        )
    }
}
