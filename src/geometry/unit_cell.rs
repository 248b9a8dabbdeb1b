//! A periodic cell given by any three edge vectors, and the reduction of its lattice.

use glam::{DMat3, DVec3};

use super::domain::Domain;
use super::shape::MAX_MAGNITUDE;
use crate::{Error, Result};

/// Unit edges that span less volume than this lie in one plane, to within rounding.
const MIN_VOLUME: f64 = 1e-14;

/// Each round of reduction cuts the skew by a factor, so this is far more than any cell needs.
const MAX_ROUNDS: usize = 1000;

/// The cell of a [`NeighbourFinder`](crate::NeighbourFinder): three edge vectors, and which of them
/// repeat. Unlike a [`Domain`], from which it converts, it may be rotated, left-handed or strongly
/// skewed. It needs no origin, since bodies may lie outside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitCell {
    edges: [[f64; 3]; 3],
    periodic: [bool; 3],
    /// Whether it came from a 2D domain, so that z is ignored.
    pub(crate) is_flat: bool,
}

impl UnitCell {
    /// All of 3D space.
    pub const OPEN: Self = Self {
        edges: [[0.0; 3]; 3],
        periodic: [false; 3],
        is_flat: false,
    };

    /// A cell from its edges as rows, as in ASE. An edge that is not periodic is ignored, and may be
    /// zero.
    ///
    /// # Errors
    /// If the periodic edges are out of range, or are singular: zero, parallel or in one plane.
    pub fn new(edges: [[f64; 3]; 3], periodic: [bool; 3]) -> Result<Self> {
        let basis = Basis::new(edges, periodic).periodic_part();
        let refuse = |fault: &str| {
            let given: Vec<_> = (0..3)
                .filter(|&axis| periodic[axis])
                .map(|axis| edges[axis])
                .collect();
            Err(Error::setting(
                "cell",
                format!("the periodic edges {given:?} {fault}"),
            ))
        };
        if basis.periodic != periodic || basis.is_finite() && !basis.has_volume() {
            return refuse("are singular: one is zero, or they are parallel or lie in one plane");
        }
        let is_in_range =
            |axis: usize| (1e-140..=MAX_MAGNITUDE).contains(&basis.edges[axis].length());
        if !basis.periodic_axes().all(is_in_range) {
            return refuse("must be finite, with lengths from 1e-140 to 1e150");
        }
        Ok(Self {
            edges: basis.edges.map(Into::into),
            periodic,
            is_flat: false,
        })
    }

    /// The periodic edges as rows. The other rows are zero.
    pub fn edges(&self) -> [[f64; 3]; 3] {
        self.edges
    }

    /// The vector from one position to an image of another: `(to - from) + shift · edges`.
    #[inline(always)]
    pub fn separation(&self, from: [f64; 3], to: [f64; 3], shift: [i32; 3]) -> [f64; 3] {
        let [a, b, c] = self.edges.map(DVec3::from);
        let offset = a * f64::from(shift[0]) + b * f64::from(shift[1]) + c * f64::from(shift[2]);
        let vector = (DVec3::from(to) - DVec3::from(from)) + offset;
        [
            vector.x,
            vector.y,
            if self.is_flat { 0.0 } else { vector.z },
        ]
    }

    pub(crate) fn any_periodic(&self) -> bool {
        self.periodic.contains(&true)
    }

    pub(crate) fn basis(&self) -> Basis {
        Basis::new(self.edges, self.periodic)
    }
}

impl From<Domain> for UnitCell {
    fn from(domain: Domain) -> Self {
        let periodic = [0, 1, 2].map(|axis| domain.is_periodic(axis));
        let edge = |axis: usize| {
            if periodic[axis] {
                domain.edge(axis)
            } else {
                [0.0; 3]
            }
        };
        Self {
            edges: [0, 1, 2].map(edge),
            periodic,
            is_flat: domain.dim() == 2,
        }
    }
}

/// Edges of a lattice, and how they relate to those that it was given by.
#[derive(Clone, Copy)]
pub(crate) struct Basis {
    pub edges: [DVec3; 3],
    pub periodic: [bool; 3],
    /// Converts counts of the given edges to counts of these.
    pub from_given: DMat3,
    /// Its inverse.
    pub to_given: DMat3,
}

impl Basis {
    /// A slab or a wire has edges of zero on its open axes. Those are never periodic.
    pub fn new(edges: [[f64; 3]; 3], periodic: [bool; 3]) -> Self {
        Self {
            edges: edges.map(DVec3::from),
            periodic: [0, 1, 2].map(|axis| periodic[axis] && edges[axis] != [0.0; 3]),
            from_given: DMat3::IDENTITY,
            to_given: DMat3::IDENTITY,
        }
    }

    /// The edges as columns.
    pub fn matrix(&self) -> DMat3 {
        DMat3::from_cols(self.edges[0], self.edges[1], self.edges[2])
    }

    pub fn is_finite(&self) -> bool {
        self.matrix().is_finite()
    }

    /// Infinite if no axis is periodic. Once reduced, this is the lattice's shortest vector.
    pub fn shortest_period(&self) -> f64 {
        let lengths = self.periodic_axes().map(|axis| self.edges[axis].length());
        lengths.fold(f64::INFINITY, f64::min)
    }

    pub fn periodic_axes(&self) -> impl Iterator<Item = usize> + use<> {
        let periodic = self.periodic;
        (0..3).filter(move |&axis| periodic[axis])
    }

    /// The basis with every edge that is not periodic set to zero.
    pub fn periodic_part(mut self) -> Self {
        for axis in (0..3).filter(|&axis| !self.periodic[axis]) {
            self.edges[axis] = DVec3::ZERO;
        }
        self
    }

    pub fn has_volume(&self) -> bool {
        let [a, b, c] = self.completed().map(DVec3::normalize_or_zero);
        DMat3::from_cols(a, b, c).determinant().abs() > MIN_VOLUME
    }

    /// The edges, with each zero replaced by a direction at right angles to the others.
    pub fn completed(&self) -> [DVec3; 3] {
        let mut edges = self.edges;
        if edges == [DVec3::ZERO; 3] {
            return DVec3::AXES;
        }
        let next = |axis: usize| [(axis + 1) % 3, (axis + 2) % 3];
        for axis in 0..3 {
            // A lone edge leaves a choice. This one needs no rotation if the edge is on its axis.
            let [second, third] = next(axis);
            if edges[axis] != DVec3::ZERO && [edges[second], edges[third]] == [DVec3::ZERO; 2] {
                let across = DVec3::AXES[third].cross(edges[axis]);
                edges[second] = across.normalize_or(DVec3::AXES[second]);
            }
        }
        if let Some(axis) = edges.iter().position(|&edge| edge == DVec3::ZERO) {
            let [second, third] = next(axis).map(|other| edges[other].normalize_or_zero());
            edges[axis] = second.cross(third);
        }
        edges
    }

    /// Minkowski reduction: subtracts whole periodic edges from each other until none gets shorter.
    pub fn reduced(mut self) -> Self {
        for _ in 0..MAX_ROUNDS {
            let before = self.edges;
            self.periodic_axes().for_each(|axis| self.shorten(axis));
            if self.edges == before {
                break;
            }
        }
        self
    }

    /// Shortens an edge by multiples of each other periodic edge, of their sum and of their
    /// difference.
    fn shorten(&mut self, axis: usize) {
        let [first, second] = [(axis + 1) % 3, (axis + 2) % 3]
            .map(|other| DVec3::AXES[other] * f64::from(self.periodic[other]));
        for step in [first, second, first + second, first - second] {
            let vector = self.matrix() * step;
            let multiple = self.edges[axis].dot(vector) / vector.length_squared();
            // At exactly a half both choices are equally long, and rounding could swap them for
            // ever.
            if multiple.is_finite() && multiple.abs() > 0.501 {
                let whole = multiple.round();
                self.edges[axis] -= whole * vector;
                // The old edge is the new one plus what was subtracted.
                let mut change = DMat3::IDENTITY;
                *change.col_mut(axis) += whole * step;
                self.from_given = change * self.from_given;
                let subtracted = self.to_given * (whole * step);
                *self.to_given.col_mut(axis) -= subtracted;
            }
        }
    }
}
