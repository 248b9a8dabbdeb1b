//! References to neighbours, and a body's list of them.

use glam::IVec3;

use super::body::prefetch;
use crate::stored::stored;

const IMAGE_BITS: u32 = 7;

/// The most bodies that links can tell apart.
pub(super) const MAX_SLOTS: usize = 1 << (32 - IMAGE_BITS);

/// How many codes for images there is room for.
pub(super) const IMAGE_CODES: usize = 1 << IMAGE_BITS;

/// A neighbour is at most this many periods away along an axis.
pub(super) const MAX_PERIODS: i32 = 2;

/// A body's slot, and which of its periodic images is meant.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Link(u32);

stored! { Link { 0 } }

impl Link {
    #[inline(always)]
    pub fn new(slot: usize, code: usize) -> Self {
        Self((slot as u32) << IMAGE_BITS | code as u32)
    }

    #[inline(always)]
    pub fn code_of(periods: IVec3) -> usize {
        (periods + MAX_PERIODS).dot(IVec3::new(1, 5, 25)) as usize
    }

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

    /// The link that leads back to `owner`.
    #[inline(always)]
    pub fn back_to(self, owner: usize) -> Self {
        Self::new(owner, 2 * Self::code_of(IVec3::ZERO) - self.code())
    }
}

const INLINE: usize = 25;

/// A list that needs no pointer followed unless it is long. Its first cache line holds the
/// length and 15 links.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Links {
    len: u32,
    inline: [Link; INLINE],
    /// All the links, while there are too many.
    spilt: Vec<Link>,
}

impl Links {
    #[inline(always)]
    pub fn as_slice(&self) -> &[Link] {
        self.inline.get(..self.len as usize).unwrap_or(&self.spilt)
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.len);
        prefetch(&self.inline[INLINE - 1]);
    }

    pub fn replace(&mut self, links: &[Link]) {
        self.len = links.len() as u32;
        match self.inline.get_mut(..links.len()) {
            Some(inline) => inline.copy_from_slice(links),
            None => links.clone_into(&mut self.spilt),
        }
    }

    #[inline]
    pub fn push(&mut self, link: Link) {
        let len = self.len as usize;
        self.len += 1;
        if len < INLINE {
            self.inline[len] = link;
            return;
        }
        if len == INLINE {
            self.inline[..].clone_into(&mut self.spilt);
        }
        self.spilt.push(link);
    }

    #[inline]
    pub fn remove(&mut self, link: Link) {
        let Some(index) = self.as_slice().iter().position(|&held| held == link) else {
            return;
        };
        self.len -= 1;
        let len = self.len as usize;
        if len < INLINE {
            self.inline[index] = self.inline[len];
            return;
        }
        self.spilt.swap_remove(index);
        if len == INLINE {
            self.inline.copy_from_slice(&self.spilt);
        }
    }
}
