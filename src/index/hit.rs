//! What a cast or a search for the nearest bodies finds.

use super::handle::Handle;

/// A body, and how far away its surface is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub handle: Handle,
    /// The distance to the body's surface, or zero from inside the body.
    pub distance: f64,
    /// The body's id in a [`BroadPhase`](crate::BroadPhase), or its slot in an
    /// [`Index`](super::Index).
    pub id: u64,
    /// Add this to the body's position to get the periodic image that was found. It is zero if no
    /// axis is periodic.
    pub shift: [f64; 3],
}

impl Hit {
    pub(super) fn new(handle: Handle, distance: f64, shift: [f64; 3]) -> Self {
        Self {
            handle,
            distance,
            id: handle.slot.into(),
            shift,
        }
    }

    /// The nearer hit comes first, and of two that are equally far, the one in the lower slot.
    pub(super) fn order(&self, other: &Self) -> std::cmp::Ordering {
        let by_slot = self.handle.slot.cmp(&other.handle.slot);
        self.distance.total_cmp(&other.distance).then(by_slot)
    }
}
