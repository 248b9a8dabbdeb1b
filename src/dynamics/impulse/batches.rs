//! Sweeps over contacts on all cores, with the result of one fixed serial order.
//!
//! Bodies are ranked along a Morton curve and cut into blocks. The contacts within each block are
//! taken first, and then those across each seam as blocks are joined two by two.

use glam::DVec3;
use rayon::prelude::*;

/// Ranks in a block. It fixes the order of a sweep, so results depend on it.
pub(super) const RANKS: usize = 512;

/// The two ends of a contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// A wall's rank is past the last body's.
    pub ranks: [u32; 2],
    /// The inverse masses.
    pub mobility: [f64; 2],
}

/// The positions or the velocities of a run of ranks.
pub(super) struct Span<'a> {
    first: u32,
    values: &'a mut [DVec3],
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

impl Span<'_> {
    #[inline]
    pub fn difference(&self, link: &Link) -> DVec3 {
        link.difference_from(self.first, self.values)
    }

    /// Gives the first body `push` and the second its opposite, each divided by its mass.
    #[inline]
    pub fn push(&mut self, link: &Link, push: DVec3) {
        self.values[(link.ranks[0] - self.first) as usize] += push * link.mobility[0];
        if let Some(second) = self.values.get_mut((link.ranks[1] - self.first) as usize) {
            *second -= push * link.mobility[1];
        }
    }
}

/// Items by the block of their lower rank, and then by the joins it takes to reach the other.
pub(super) struct Batches<T>(pub Vec<Vec<Vec<T>>>);

/// How many joins bring two ranks into one span.
pub(super) fn joins_between(a: u32, b: u32) -> usize {
    (u32::BITS - ((a ^ b) / RANKS as u32).leading_zeros()) as usize
}

impl<T: Send + Sync> Batches<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten().flatten()
    }

    pub fn filter_map<'a, U: Send>(
        &'a self,
        map: impl Fn(&'a T) -> Option<U> + Sync,
    ) -> Batches<U> {
        let batch = |items: &'a Vec<T>| {
            let mut kept = Vec::with_capacity(items.len());
            kept.extend(items.iter().filter_map(&map));
            kept
        };
        let blocks = self.0.par_iter();
        Batches(
            blocks
                .map(|block| block.iter().map(batch).collect())
                .collect(),
        )
    }

    /// The order of the additions does not depend on the threads.
    pub fn sum(&self, term: impl Fn(&T) -> f64 + Sync) -> f64 {
        let of_block = |block: &Vec<Vec<T>>| block.iter().flatten().map(&term).sum();
        let sums: Vec<f64> = self.0.par_iter().map(of_block).collect();
        sums.into_iter().sum()
    }

    /// Lets each item in turn change the values of its ranks. Returns the most that one returned.
    pub fn sweep(
        &mut self,
        values: &mut [DVec3],
        visit: impl Fn(&mut T, &mut Span) -> f64 + Sync,
    ) -> f64 {
        sweep_blocks(&mut self.0, Span { first: 0, values }, &visit)
    }
}

fn sweep_blocks<T: Send>(
    blocks: &mut [Vec<Vec<T>>],
    mut span: Span,
    visit: &(impl Fn(&mut T, &mut Span) -> f64 + Sync),
) -> f64 {
    let joins = blocks.len().next_power_of_two().ilog2() as usize;
    let mut largest = 0.0;
    if joins > 0 {
        let (low_blocks, high_blocks) = blocks.split_at_mut(1 << (joins - 1));
        let (low, high) = span.values.split_at_mut(low_blocks.len() * RANKS);
        let (first, middle) = (span.first, span.first + low.len() as u32);
        let half = |blocks, first, values| sweep_blocks(blocks, Span { first, values }, visit);
        let (low, high) = rayon::join(
            || half(low_blocks, first, low),
            || half(high_blocks, middle, high),
        );
        largest = low.max(high);
    }
    for batch in blocks.iter_mut().filter_map(|block| block.get_mut(joins)) {
        for item in batch {
            let result = visit(item, &mut span);
            if result > largest {
                largest = result;
            }
        }
    }
    largest
}
