//! Generational handles to the bodies of an index.

/// Identifies a body in one [`Index`](super::Index). It stays valid through any edits, until that body is
/// removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle {
    pub(super) slot: u32,
    pub(super) generation: u32,
}

impl Handle {
    /// A small index for your own arrays, which pairs also use. The bodies given to
    /// [`Index::build`](super::Index::build) have the slots 0, 1, 2 and so on. A removed body's slot is reused.
    pub fn slot(self) -> usize {
        self.slot as usize
    }

    /// The handle as one number, to be kept outside Rust. Until a slot is reused, it equals the
    /// slot.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// Undoes [`to_bits`](Self::to_bits). Any other number gives a handle that is stale, or another body's.
    pub fn from_bits(bits: u64) -> Self {
        Self {
            slot: bits as u32,
            generation: (bits >> 32) as u32,
        }
    }
}
