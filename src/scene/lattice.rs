//! Crystal lattices.

use std::array::from_fn;

use crate::{Error, Result};

/// A crystal for bodies to start on. The box is as near to a cube as whole unit cells allow, and
/// sites left over are vacancies, at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lattice {
    /// Simple cubic, or square in 2D.
    Cubic,
    /// Body-centred cubic; 3D only.
    BodyCentred,
    /// Face-centred cubic; 3D only.
    FaceCentred,
    /// Hexagonal close packing, or triangular in 2D.
    Hexagonal,
}

/// A block of unit cells. Lengths are in units of the distance between nearest sites.
pub(super) struct Crystal {
    cell: [f64; 3],
    /// The sites of one cell, as fractions of its sides.
    basis: &'static [[f64; 3]],
    repeats: [usize; 3],
}

impl Crystal {
    /// The nearly cubic block with the fewest sites that has at least `count` of them.
    pub fn new(lattice: Lattice, count: usize, dim: usize) -> Result<Self> {
        const CENTRED: [[f64; 3]; 4] =
            [[0.0; 3], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]];
        const LAYERED: [[f64; 3]; 4] = [
            CENTRED[0],
            CENTRED[1],
            [0.5, 1.0 / 6.0, 0.5],
            [0.0, 2.0 / 3.0, 0.5],
        ];
        let root = f64::sqrt;
        let (cell, basis): (_, &[_]) = match (lattice, dim) {
            (Lattice::Cubic, _) => ([1.0; 3], &CENTRED[..1]),
            (Lattice::Hexagonal, 2) => ([1.0, root(3.0), 1.0], &CENTRED[..2]),
            (Lattice::Hexagonal, _) => ([1.0, root(3.0), root(8.0 / 3.0)], &LAYERED),
            (Lattice::BodyCentred, 3) => ([root(4.0 / 3.0); 3], &[[0.0; 3], [0.5; 3]]),
            (Lattice::FaceCentred, 3) => ([root(2.0); 3], &CENTRED),
            _ => {
                return Err(Error::setting(
                    "lattice",
                    "in 2D it must be cubic or hexagonal",
                ));
            }
        };
        let cells = count.div_ceil(basis.len()).max(1);
        let side = (cells as f64 * cell[..dim].iter().product::<f64>()).powf(1.0 / dim as f64);
        let near = |axis: usize| match side / cell[axis] {
            _ if axis == dim => 1..=1,
            even => (0.85 * even).round().max(1.0) as usize..=(1.15 * even).ceil() as usize,
        };
        let blocks = near(2).flat_map(|z| near(1).map(move |y| [cells.div_ceil(y * z), y, z]));
        let longest = |block: &[usize; 3]| {
            let sides = (0..dim).map(|axis| block[axis] as f64 * cell[axis]);
            sides.fold(0.0, f64::max).to_bits()
        };
        let best = blocks.min_by_key(|block| (block.iter().product::<usize>(), longest(block)));
        Ok(Self {
            cell,
            basis,
            repeats: best.unwrap_or([cells, 1, 1]),
        })
    }

    pub fn count(&self) -> usize {
        self.basis.len() * self.repeats.iter().product::<usize>()
    }

    pub fn sides(&self) -> [f64; 3] {
        from_fn(|axis| self.cell[axis] * self.repeats[axis] as f64)
    }

    /// A site's position, as fractions of the block's sides.
    pub fn position(&self, index: usize) -> [f64; 3] {
        let [x, y, _] = self.repeats;
        let cell = index / self.basis.len();
        let cell = [cell % x, cell / x % y, cell / (x * y)];
        let site = self.basis[index % self.basis.len()];
        from_fn(|axis| (cell[axis] as f64 + site[axis]) / self.repeats[axis] as f64)
    }
}
