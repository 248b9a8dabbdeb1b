//! The two ends of a contact, and pushing them apart.

use glam::DVec3;

use crate::dynamics::batches::Span;

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// A wall's rank is past the last body's.
    pub ranks: [u32; 2],
    /// The inverse masses.
    pub mobility: [f64; 2],
}

impl Link {
    pub fn reduced_mass(&self) -> f64 {
        1.0 / (self.mobility[0] + self.mobility[1])
    }

    /// The first body's value less the second's, where a wall's is zero.
    #[inline]
    pub fn difference(&self, values: &[DVec3]) -> DVec3 {
        self.difference_from(0, values)
    }

    #[inline]
    fn difference_from(&self, first: u32, values: &[DVec3]) -> DVec3 {
        let second = values.get((self.ranks[1] - first) as usize);
        values[(self.ranks[0] - first) as usize] - second.copied().unwrap_or(DVec3::ZERO)
    }
}

impl Span<'_, DVec3> {
    #[inline]
    pub(super) fn difference(&self, link: &Link) -> DVec3 {
        link.difference_from(self.first, self.values)
    }

    /// Gives the first body `push` and the second its opposite, each divided by its mass.
    #[inline]
    pub(super) fn push(&mut self, link: &Link, push: DVec3) {
        *self.at(link.ranks[0]) += push * link.mobility[0];
        if let Some(second) = self.get(link.ranks[1]) {
            *second -= push * link.mobility[1];
        }
    }
}
