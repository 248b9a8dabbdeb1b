//! What the caller sees of a neighbour, and the arithmetic in f64 that defines it.

use super::images::Image;
use crate::UnitCell;

/// One image of a body, as seen from a body that it is near.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// The body's position in the input.
    pub index: u32,
    /// How many of each of the cell's edges to add to its position, as it was given, to get this
    /// image. The body that sees it stays where it was given.
    pub shift: [i32; 3],
    /// The vector to it, which is [`UnitCell::separation`].
    pub vector: [f64; 3],
    /// The vector's squared length.
    pub distance_squared: f64,
}

/// The neighbours of one body. Each is measured as it is taken, so what you do not use costs nothing.
#[derive(Clone)]
pub struct Neighbours<'a> {
    pub(super) slots: std::slice::Iter<'a, u32>,
    pub(super) sites: &'a [Site],
    pub(super) home: Site,
    pub(super) cell: &'a UnitCell,
    /// Whether some image has a shift.
    pub(super) is_periodic: bool,
}

impl Neighbours<'_> {
    /// The body whose neighbours these are.
    #[inline(always)]
    pub(super) fn body(&self) -> usize {
        self.home.image.body as usize
    }
}

impl Iterator for Neighbours<'_> {
    type Item = Neighbour;

    #[inline(always)]
    fn next(&mut self) -> Option<Neighbour> {
        let site = &self.sites[*self.slots.next()? as usize];
        Some(self.home.measure(site, self.cell, self.is_periodic))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.slots.size_hint()
    }
}

impl ExactSizeIterator for Neighbours<'_> {}

impl std::fmt::Debug for Neighbours<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.clone()).finish()
    }
}

/// An image, with its body's position as it was given. So no vector depends on how a body was wrapped.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub position: [f64; 3],
    pub image: Image,
}

impl Site {
    /// How `other` looks from this home.
    #[inline(always)]
    pub fn measure(&self, other: &Self, cell: &UnitCell, is_periodic: bool) -> Neighbour {
        let [from, to] = [self.position, other.position];
        let mut vector = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
        let mut shift = [0; 3];
        if is_periodic && other.image.shift != self.image.shift {
            shift = other.image.shift_from(&self.image);
            vector = cell.separation(from, to, shift);
        }
        let [x, y, z] = vector;
        Neighbour {
            index: other.image.body,
            shift,
            vector,
            distance_squared: x * x + y * y + z * z,
        }
    }
}
