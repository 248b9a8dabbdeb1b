//! The most that one search may ask of a device. Tests lower these to force tiles and windows.

use crate::device::recorder;

/// How large buffers may grow, besides the adapter's own limits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caps {
    pub binding_bytes: u64,
    /// Sets with more bodies than this go in tiles.
    pub bodies: usize,
    /// The most pairs that the output buffer may hold. A search that finds more is repeated for one
    /// window (a range of the sorted bodies) at a time.
    pub pairs: u32,
    /// The work in one submission. See [`recorder::BUDGET`].
    pub budget: u64,
}

impl Default for Caps {
    fn default() -> Self {
        Self {
            binding_bytes: u64::MAX,
            // A dispatch is never split, so one over more bodies would far exceed the budget.
            bodies: 1 << 25,
            pairs: 1 << 26,
            budget: recorder::BUDGET,
        }
    }
}
