//! The two ends of a contact, and pushing them apart.

use glam::DVec3;

use crate::dynamics::batches::Span;

/// The two bodies of a contact, as a sweep over the contacts needs them.
#[derive(Clone, Copy, Debug)]
pub(super) struct BodyPair {
    /// A wall's rank is past the last body's.
    pub ranks: [u32; 2],
    /// A wall's is zero.
    pub inverse_mass: [f64; 2],
}

impl BodyPair {
    pub fn reduced_mass(&self) -> f64 {
        1.0 / (self.inverse_mass[0] + self.inverse_mass[1])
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
    pub(super) fn difference(&self, pair: &BodyPair) -> DVec3 {
        pair.difference_from(self.first, self.values)
    }

    /// Gives the first body `push` and the second its opposite, each divided by its mass.
    #[inline]
    pub(super) fn push(&mut self, pair: &BodyPair, push: DVec3) {
        *self.at(pair.ranks[0]) += push * pair.inverse_mass[0];
        if let Some(second) = self.get(pair.ranks[1]) {
            *second -= push * pair.inverse_mass[1];
        }
    }
}
