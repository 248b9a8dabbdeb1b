//! Wraps bodies into their cell, and adds the ghosts: every other image within reach of the cell.

use std::f64::consts::PI;

use glam::{BVec3, DMat3, DVec3, IVec3};

use crate::geometry::REACH_PAD;
use crate::{Error, Result, UnitCell, memory};

/// The difference of two shifts below this fits in an `i32`.
const MAX_SHIFT: f64 = 1e9;

/// One periodic image of a body.
#[derive(Clone, Copy)]
pub struct Image {
    pub body: u32,
    /// How many of each given edge take the body's given position to this image.
    pub shift: [i32; 3],
}

impl Image {
    /// The shift at which the body of `home` sees it.
    #[inline(always)]
    pub fn shift_from(&self, home: &Self) -> [i32; 3] {
        (IVec3::from(self.shift) - IVec3::from(home.shift)).into()
    }
}

/// Where a system's images are written, in order of body and then of shift.
pub struct NewImages<'a> {
    pub images: &'a mut Vec<Image>,
    /// They are rotated so that the cell is upright, which makes the box around them small.
    pub positions: &'a mut Vec<[f64; 3]>,
    pub home_keys: &'a mut Vec<u32>,
}

/// A cell with the shortest edges of its lattice, which need the fewest ghosts.
#[derive(Clone, Copy)]
pub struct ReducedCell {
    /// As columns. Those of open axes are zero.
    edges: DMat3,
    /// Converts a position to fractions of the edges, which are zero on open axes.
    to_fractions: DMat3,
    /// Converts counts of these edges to counts of the given ones.
    to_given: DMat3,
    /// Its rows are at right angles, and those of the periodic axes span the lattice.
    rotation: DMat3,
    periodic: BVec3,
    /// For each edge, the reciprocal of the cell's height across it, or zero if it is open.
    inverse_heights: DVec3,
    /// For each edge, the total length of the given ones that add up to it. That sets its rounding error.
    spans: DVec3,
    /// Each edge after the rotation, and as counts of the given edges.
    upright_edges: [DVec3; 3],
    steps: [IVec3; 3],
}

impl ReducedCell {
    pub fn new(cell: &UnitCell) -> Self {
        let given = cell.basis();
        let mut basis = given.reduced();
        let edges = given.matrix() * basis.to_given;
        basis.edges = edges.to_cols_array_2d().map(DVec3::from);
        let periodic = BVec3::from(basis.periodic);
        // Unit vectors keep the products below in range, whatever the cell's size.
        let completed = basis.completed();
        let [a, b, c] = completed.map(DVec3::normalize);
        let across = [b.cross(c), c.cross(a), a.cross(b)];
        let rows = [0, 1, 2].map(|axis| match basis.periodic[axis] {
            true => across[axis] / across[axis].dot(completed[axis]),
            false => DVec3::ZERO,
        });
        let z = across[2].normalize();
        let lengths = DVec3::from(given.edges.map(DVec3::length));
        let rotation = DMat3::from_cols(a, z.cross(a), z).transpose();
        Self {
            edges,
            to_fractions: DMat3::from_cols(rows[0], rows[1], rows[2]).transpose(),
            to_given: basis.to_given,
            rotation,
            periodic,
            inverse_heights: rows.map(DVec3::length).into(),
            spans: basis.to_given.abs().transpose() * lengths,
            upright_edges: basis.edges.map(|edge| rotation * edge),
            steps: [0, 1, 2].map(|axis| basis.to_given.col(axis).as_ivec3()),
        }
    }

    /// About how many images each body has.
    pub fn images_per_body(&self, reach: f64) -> f64 {
        (1.0 + 2.0 * reach * self.inverse_heights).element_product()
    }

    /// A lower bound on the entries in a full list, wherever the points lie in the cell.
    pub fn least_entries(&self, points: &[[f64; 3]], cutoff: f64) -> f64 {
        let turned = points
            .iter()
            .map(|&point| self.rotation * DVec3::from(point));
        let extent =
            turned.clone().fold(DVec3::MIN, DVec3::max) - turned.fold(DVec3::MAX, DVec3::min);
        // An open axis is as good as a periodic one whose images are out of reach.
        let edges = [0, 1, 2].map(|axis| match self.periodic.test(axis) {
            true => self.upright_edges[axis] / cutoff,
            false => DVec3::AXES[axis] * (extent[axis] / cutoff + 1.0),
        });
        let volume = edges[0].dot(edges[1].cross(edges[2])).abs();
        // In cut-offs: balls of a half overlap only around neighbours, and a ball of one holds all the
        // cells that touch a ball that is smaller by half their edges.
        let radius = (1.0 - 0.5 * edges.map(DVec3::length).iter().sum::<f64>()).max(0.5);
        let count = points.len() as f64;
        (count * count * 4.0 / 3.0 * PI * radius.powi(3) / volume - count).max(0.0)
    }

    /// Names the first body whose images would have shifts that are too large.
    #[cold]
    fn check_shifts(&self, points: &[[f64; 3]], first: usize, reach: f64) -> Result<()> {
        let is_far = |&point: &[f64; 3]| {
            let periods =
                (self.to_fractions * DVec3::from(point)).abs() + reach * self.inverse_heights + 3.0;
            (self.to_given.abs() * periods).max_element() > MAX_SHIFT
        };
        let Some(at) = points.iter().position(is_far) else {
            return Ok(());
        };
        let reason = format!(
            "{:?} is over 1e9 edges from its cell, so its shifts would overflow; wrap it",
            points[at]
        );
        Err(Error::body(first + at, reason))
    }

    /// Splits a move into a lattice vector and what is left. Returns the vector, and its counts of the
    /// given edges.
    pub fn nearest_lattice_vector(&self, moved: DVec3) -> (DVec3, DVec3) {
        let counts = (self.to_fractions * moved).round();
        (self.edges * counts, self.to_given * counts)
    }
}

impl NewImages<'_> {
    /// `first` is the index of the first of `points` among all the bodies. Returns a bound on the error
    /// in the distance between two of the positions.
    #[inline(always)]
    pub fn generate(
        &mut self,
        cell: &ReducedCell,
        points: &[[f64; 3]],
        first: usize,
        reach: f64,
    ) -> Result<f64> {
        let furthest = (points.iter()).fold(DVec3::ZERO, |most, &point| {
            most.max(DVec3::from(point).abs())
        });
        let periods = (cell.to_fractions.abs() * furthest + reach * cell.inverse_heights) + 3.0;
        if (cell.to_given.abs() * periods).max_element() > MAX_SHIFT {
            cell.check_shifts(points, first, reach)?;
        }
        let magnitude = furthest.element_sum() + reach + periods.dot(cell.spans);
        let slack = 16.0 * f64::EPSILON * magnitude + REACH_PAD;
        // Rounding must not make a halo of many cells out of a short cut-off.
        if slack * cell.inverse_heights.max_element() > 0.5 {
            let reason = format!(
                "is too thin to place positions as large as {:?} in it",
                furthest.max_element()
            );
            return Err(Error::setting("cell", reason));
        }

        let halo = (reach + 2.0 * slack) * cell.inverse_heights;
        let ends = DVec3::select(cell.periodic, 1.0 + halo, DVec3::ZERO);
        let expected = points.len() as f64 * cell.images_per_body(reach);
        self.positions.clear();
        self.home_keys.clear();
        self.home_keys.reserve(points.len());
        self.reserve((1.1 * expected) as usize + 64)?;
        for (body, &point) in (first as u32..).zip(points) {
            self.add_body(cell, body, point.into(), [-halo, ends])?;
        }
        Ok(slack)
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) -> Result<()> {
        memory::reserve(self.images, more, "periodic images")?;
        memory::reserve(self.positions, more, "periodic images")
    }

    /// Adds the images whose fractional coordinates are between the two `limits`.
    #[inline(always)]
    fn add_body(
        &mut self,
        cell: &ReducedCell,
        body: u32,
        point: DVec3,
        limits: [DVec3; 2],
    ) -> Result<()> {
        let fractions = cell.to_fractions * point;
        let wraps = fractions.floor();
        let fractions = fractions - wraps;
        let home = cell.rotation * (point - cell.edges * wraps);
        let home_shift = match wraps == DVec3::ZERO {
            true => IVec3::ZERO,
            false => (cell.to_given * -wraps).as_ivec3(),
        };
        // In a large cell, most bodies are out of reach of every face.
        if ((fractions - 1.0).cmplt(limits[0]) & (fractions + 1.0).cmpgt(limits[1])).all() {
            self.home_keys.push(self.images.len() as u32);
            self.positions.push(home.into());
            let shift = home_shift.into();
            self.images.push(Image { body, shift });
            return Ok(());
        }
        let low = (limits[0] - fractions).ceil().as_ivec3().min(IVec3::ZERO);
        let high = (limits[1] - fractions).floor().as_ivec3().max(IVec3::ZERO) + 1;
        let counts = (high - low).as_usizevec3();
        let start = self.images.len();
        self.reserve(counts.element_product())?;
        let [edge_a, edge_b, edge_c] = cell.upright_edges;
        let [step_a, step_b, step_c] = cell.steps;
        for a in low.x..high.x {
            for b in low.y..high.y {
                let position = home + edge_a * f64::from(a) + edge_b * f64::from(b);
                let shift = home_shift + step_a * a + step_b * b;
                for c in low.z..high.z {
                    self.positions
                        .push((position + edge_c * f64::from(c)).into());
                    let shift = (shift + step_c * c).into();
                    self.images.push(Image { body, shift });
                }
            }
        }
        let before = (-low).as_usizevec3();
        let mut home = (before.x * counts.y + before.y) * counts.z + before.z;
        if cell.steps != IVec3::AXES && self.images.len() > start + 1 {
            self.sort_by_shift(start);
            home = self.images[start..].partition_point(|image| image.shift < home_shift.into());
        }
        self.home_keys.push((start + home) as u32);
        Ok(())
    }

    #[inline(never)]
    fn sort_by_shift(&mut self, start: usize) {
        let mut both: Vec<_> = self
            .images
            .drain(start..)
            .zip(self.positions.drain(start..))
            .collect();
        both.sort_unstable_by_key(|(image, _)| image.shift);
        self.images.extend(both.iter().map(|&(image, _)| image));
        self.positions
            .extend(both.iter().map(|&(_, position)| position));
    }
}
