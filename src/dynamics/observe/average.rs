//! The mean of correlated values, and its standard error by blocking.

use crate::stored::stored;

/// The fewest blocks from which a standard error is estimated.
const FEWEST_BLOCKS: u64 = 6;

/// A running weighted mean, in memory that grows as the logarithm of the count.
#[derive(Clone, Debug, Default)]
pub struct Average {
    /// Level k averages the values in blocks of 2^k.
    levels: Vec<Level>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Level {
    blocks: u64,
    weight: f64,
    mean: f64,
    /// The weighted sum of squared differences from the mean.
    scatter: f64,
    /// The value and the weight of a block that waits to be merged with the next one.
    unpaired: Option<(f64, f64)>,
}

stored! { Average { levels } }
stored! { Level { blocks, weight, mean, scatter, unpaired } }

impl Average {
    /// Adds a value, weighted for example by the time it lasted. One with no weight is ignored.
    pub fn add(&mut self, value: f64, weight: f64) {
        let mut block = (weight > 0.0).then_some((value, weight));
        let mut depth = 0;
        while let Some((value, weight)) = block {
            if depth == self.levels.len() {
                self.levels.push(Level::default());
            }
            block = self.levels[depth].add(value, weight);
            depth += 1;
        }
    }

    /// The mean, once there is a value.
    pub fn mean(&self) -> Option<f64> {
        self.levels.first().map(|level| level.mean)
    }

    /// The standard error of the mean, from blocks that are long beside the correlation time.
    /// It is `None` until there are six such blocks, and while the values only drift.
    pub fn standard_error(&self) -> Option<f64> {
        let all = self.levels.first()?;
        let variance = |level: &Level| level.scatter / ((level.blocks - 1) as f64 * all.weight);
        let mut length = 1.0_f64;
        let mut inflation = 1.0_f64;
        for level in self
            .levels
            .iter()
            .take_while(|level| level.blocks >= FEWEST_BLOCKS)
        {
            // `inflation` is how much correlation raises the variance. Taking the largest so far
            // keeps a level from being chosen because its scatter was low by chance.
            inflation = inflation.max(variance(level) / variance(all));
            // Take the first level at which the bias from blocks being short is below the noise
            // from their being few.
            if length.powi(3) > 2.0 * all.blocks as f64 * inflation.powi(2) {
                return Some(variance(level).sqrt());
            }
            length *= 2.0;
        }
        None
    }
}

impl Level {
    /// Adds a block. Every second call returns the last two merged, as a block of the next level.
    fn add(&mut self, value: f64, weight: f64) -> Option<(f64, f64)> {
        let offset = value - self.mean;
        self.blocks += 1;
        self.weight += weight;
        self.mean += offset * (weight / self.weight);
        self.scatter += weight * offset * (value - self.mean);
        let Some((first, first_weight)) = self.unpaired.take() else {
            self.unpaired = Some((value, weight));
            return None;
        };
        let both = first_weight + weight;
        Some((first + (value - first) * (weight / both), both))
    }
}
