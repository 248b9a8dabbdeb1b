//! References to neighbours, and a body's list of them.

use glam::IVec3;

use crate::prefetch::prefetch;
use crate::stored::stored;

const IMAGE_BITS: u32 = 7;

/// The most bodies whose slots fit beside an image code in 32 bits.
pub(super) const MAX_SLOTS: usize = 1 << (32 - IMAGE_BITS);

/// The number of image codes that fit in [`IMAGE_BITS`]. The first 5³ are used.
pub(super) const IMAGE_CODES: usize = 1 << IMAGE_BITS;

/// A neighbour is at most this many periods away along an axis.
pub(super) const MAX_PERIODS: i32 = 2;

/// A body's slot, and which of its periodic images is meant.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Neighbour(u32);

stored! { Neighbour { 0 } }

impl Neighbour {
    #[inline(always)]
    pub fn new(slot: usize, code: usize) -> Self {
        Self((slot as u32) << IMAGE_BITS | code as u32)
    }

    /// The code of the image that is this many periods away along each axis.
    #[inline(always)]
    pub fn code_of(periods: IVec3) -> usize {
        (periods + MAX_PERIODS).dot(IVec3::new(1, 5, 25)) as usize
    }

    /// The inverse of [`code_of`](Self::code_of).
    pub fn periods_of(code: usize) -> IVec3 {
        let code = code as i32;
        IVec3::new(code % 5, code / 5 % 5, code / 25) - MAX_PERIODS
    }

    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.0 >> IMAGE_BITS) as usize
    }

    #[inline(always)]
    pub fn code(self) -> usize {
        self.0 as usize % IMAGE_CODES
    }

    /// The matching entry in this neighbour's own list: `owner`, at the opposite image.
    #[inline(always)]
    pub fn back_to(self, owner: usize) -> Self {
        Self::new(owner, 2 * Self::code_of(IVec3::ZERO) - self.code())
    }
}

/// The most neighbours that are stored in place. The list then fills two cache lines.
const INLINE: usize = 25;

/// One body's neighbours. They are stored in place unless there are many, which saves a cache miss.
/// The first cache line holds the length and 15 of them.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct NeighbourList {
    len: u32,
    inline: [Neighbour; INLINE],
    /// Holds the whole list while it is longer than [`INLINE`].
    overflow: Vec<Neighbour>,
}

impl NeighbourList {
    #[inline(always)]
    pub fn as_slice(&self) -> &[Neighbour] {
        self.inline
            .get(..self.len as usize)
            .unwrap_or(&self.overflow)
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.len);
        prefetch(&self.inline[INLINE - 1]);
    }

    pub fn replace(&mut self, neighbours: &[Neighbour]) {
        self.len = neighbours.len() as u32;
        match self.inline.get_mut(..neighbours.len()) {
            Some(inline) => inline.copy_from_slice(neighbours),
            None => neighbours.clone_into(&mut self.overflow),
        }
    }

    #[inline]
    pub fn push(&mut self, neighbour: Neighbour) {
        let len = self.len as usize;
        self.len += 1;
        if len < INLINE {
            self.inline[len] = neighbour;
            return;
        }
        if len == INLINE {
            self.inline[..].clone_into(&mut self.overflow);
        }
        self.overflow.push(neighbour);
    }

    #[inline]
    pub fn remove(&mut self, neighbour: Neighbour) {
        let Some(index) = self
            .as_slice()
            .iter()
            .position(|&listed| listed == neighbour)
        else {
            return;
        };
        self.len -= 1;
        let len = self.len as usize;
        if len < INLINE {
            self.inline[index] = self.inline[len];
            return;
        }
        self.overflow.swap_remove(index);
        if len == INLINE {
            self.inline.copy_from_slice(&self.overflow);
        }
    }
}
