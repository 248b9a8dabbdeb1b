//! Neighbour lists as C sees them.

use cellide::NeighbourLists;

use crate::pointers::start_of;

/// A list for each body, as in a compressed sparse row matrix. Body i's neighbours are `indices[k]`,
/// for k from `offsets[i]` up to but not including `offsets[i + 1]`, in increasing order.
#[derive(Default)]
#[repr(C)]
pub struct Lists {
    /// The number of bodies.
    pub count: usize,
    /// `count + 1` offsets.
    pub offsets: *const usize,
    /// `offsets[count]` indices, or NULL if there are none.
    pub indices: *const u32,
    /// Three integers S for each index j. The vector from i to that image of j is
    /// (x[j] - x[i]) + S[0] * edges[0] + S[1] * edges[1] + S[2] * edges[2]. It is NULL unless a neighbour
    /// finder found some neighbours in a cell with a periodic edge.
    pub shifts: *const i32,
}

impl From<&NeighbourLists> for Lists {
    fn from(lists: &NeighbourLists) -> Self {
        Self {
            count: lists.offsets().len() - 1,
            offsets: lists.offsets().as_ptr(),
            indices: start_of(lists.indices()),
            shifts: start_of(lists.shifts().as_flattened()),
        }
    }
}
