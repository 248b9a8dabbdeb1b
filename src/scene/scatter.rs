//! Bodies of any size, spread over a region that the user chose.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::gas::thermalise;
use super::sizes::Size;
use super::{Gas, Sizes};
use crate::{Error, Particle, Result};

/// A recipe for `count` bodies whose mean diameter is `diameter`. A body of that diameter has unit
/// mass.
pub struct Scatter {
    pub count: usize,
    pub dim: usize,
    pub sizes: Sizes,
    pub diameter: f64,
    pub seed: u64,
}

impl Scatter {
    /// The bodies, at rest at the origin.
    pub fn unplaced(&self) -> Result<Vec<Particle>> {
        self.draw(&mut Xoshiro256PlusPlus::seed_from_u64(self.seed))
    }

    fn draw(&self, random: &mut Xoshiro256PlusPlus) -> Result<Vec<Particle>> {
        Gas::new(self.count).dim(self.dim).validate(self.count)?;
        let body = |Size {
                        diameter: size,
                        kind,
                    }| {
            let body = Particle::new([0.0; 3], 0.5 * size * self.diameter);
            body.with_mass(size.powi(self.dim as i32)).with_kind(kind)
        };
        Ok(self
            .sizes
            .draw(self.count, random)?
            .into_iter()
            .map(body)
            .collect())
    }

    /// The bodies at kT = 1, wholly between two corners. The region is cut into cells, and each
    /// body is placed at random within a cell of its own, so that none overlap.
    pub fn between(&self, [min, max]: [[f64; 3]; 2]) -> Result<Vec<Particle>> {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut bodies = self.draw(random)?;
        let largest = bodies
            .iter()
            .fold(0.0, |most, body| f64::max(most, 2.0 * body.radius));
        let axes = 0..self.dim;
        let side = |axis: usize| max[axis] - min[axis];
        let capacity: f64 = axes
            .clone()
            .map(|axis| (side(axis) / largest).floor().max(0.0))
            .product();
        if capacity < self.count as f64 {
            let reason = format!(
                "is {}, and only {capacity} bodies up to {largest} wide fit between {min:?} and {max:?}",
                self.count
            );
            return Err(Error::setting("count", reason));
        }
        let mut cells = [1_usize; 3];
        while cells.iter().product::<usize>() < self.count {
            let width = |axis: usize| side(axis) / (cells[axis] + 1) as f64;
            let widest = axes.clone().max_by(|&a, &b| width(a).total_cmp(&width(b)));
            cells[widest.unwrap_or(0)] += 1;
        }
        let total = cells.iter().product::<usize>();
        let mut placed = 0;
        for index in 0..total {
            if random.random_range(0..(total - index) as u64) >= (self.count - placed) as u64 {
                continue;
            }
            let cell = [
                index % cells[0],
                index / cells[0] % cells[1],
                index / (cells[0] * cells[1]),
            ];
            for axis in axes.clone() {
                let width = side(axis) / cells[axis] as f64;
                let shift =
                    (width - 2.0 * bodies[placed].radius) * random.random_range(-0.499..0.499);
                bodies[placed].position[axis] =
                    min[axis] + (cell[axis] as f64 + 0.5) * width + shift;
            }
            placed += 1;
        }
        thermalise(&mut bodies, self.dim, random);
        Ok(bodies)
    }
}
