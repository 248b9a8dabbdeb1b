//! A box given by any three edge vectors, as in extended XYZ and LAMMPS's general triclinic files.
//!
//! A [`Domain`] is upright: its first edge lies along x, and its second in the xy plane. Any other
//! cell is rotated into that form together with its bodies, which changes no distance.

use glam::{DMat3, DQuat, DVec3};

use crate::io::frame::{Frame, Geometry};
use crate::{Boundary, Domain};

/// Unit edges that span less volume than this lie in one plane, to within rounding.
const MIN_VOLUME: f64 = 1e-14;

/// A search tries only so many periods of a tilted box. So a cell is reduced if skew alone makes it
/// this many times thinner than its lattice's shortest vector.
const MAX_THINNING: f64 = 16.0;

/// Each round of reduction cuts the skew by a factor, so this is far more than any cell needs.
const MAX_ROUNDS: usize = 1000;

#[derive(Clone, Copy)]
pub struct Cell {
    edges: [DVec3; 3],
    origin: DVec3,
    periodic: [bool; 3],
    /// Converts counts of the file's edges to counts of these edges, as image counts need.
    counts: DMat3,
}

/// A cell as a domain, and what must be done to its bodies to match.
pub struct Upright {
    /// It is 3D. An axis that is not periodic is walled, or open if its edge is zero.
    pub domain: Domain,
    rotation: DMat3,
    counts: DMat3,
    /// How the edges were replaced, if they were.
    warning: Option<&'static str>,
}

impl Cell {
    /// A slab or a wire has edges of zero on its open axes. Those are never periodic.
    pub fn new(edges: [[f64; 3]; 3], origin: [f64; 3], periodic: [bool; 3]) -> Self {
        Self {
            edges: edges.map(DVec3::from),
            origin: origin.into(),
            periodic: [0, 1, 2].map(|axis| periodic[axis] && edges[axis] != [0.0; 3]),
            counts: DMat3::IDENTITY,
        }
    }

    /// The point that lies these fractions along the edges.
    pub fn point(&self, fractions: [f64; 3]) -> [f64; 3] {
        (self.origin + matrix(self.edges) * DVec3::from(fractions)).into()
    }

    /// Keeps the file's edges if a domain can hold them. Otherwise it takes other edges that give
    /// every body the same images.
    pub fn upright(&self) -> Result<Upright, String> {
        if !(matrix(self.edges).is_finite() && self.origin.is_finite()) {
            return Err("the box's edges and origin must be finite".to_owned());
        }
        if !self.periodic_part().has_volume() {
            return Err("the box's periodic edges are parallel, or lie in one plane".to_owned());
        }
        let reduced = self.reduced();
        let shortest = (reduced.periodic_axes())
            .map(|axis| reduced.edges[axis].length())
            .fold(f64::INFINITY, f64::min);
        let is_thick = |upright: &Upright| {
            (self.periodic_axes())
                .all(|axis| MAX_THINNING * upright.domain.length(axis) >= shortest)
        };
        let shortened = "the box is strongly skewed, so its periodic edges are replaced by \
                         shorter ones of the same lattice";
        for (cell, warning) in [(self, None), (&reduced, Some(shortened))] {
            if cell.has_volume()
                && let Some(upright) = cell.rotated(warning).ok().filter(is_thick)
            {
                return Ok(upright);
            }
        }
        let opened = "the box is flat or strongly skewed, so its axes that are not periodic are \
                      left open, and the rest get the shortest edges of their lattice";
        reduced.periodic_part().rotated(Some(opened))
    }

    fn periodic_axes(&self) -> impl Iterator<Item = usize> + use<> {
        let periodic = self.periodic;
        (0..3).filter(move |&axis| periodic[axis])
    }

    /// The cell with every edge that is not periodic set to zero.
    fn periodic_part(mut self) -> Self {
        for axis in (0..3).filter(|&axis| !self.periodic[axis]) {
            self.edges[axis] = DVec3::ZERO;
        }
        self
    }

    fn has_volume(&self) -> bool {
        let directions = self.completed().map(DVec3::normalize_or_zero);
        matrix(directions).determinant().abs() > MIN_VOLUME
    }

    /// The edges, with each zero replaced by a direction at right angles to the others.
    fn completed(&self) -> [DVec3; 3] {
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
    fn reduced(mut self) -> Self {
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
            let vector = matrix(self.edges) * step;
            let multiple = self.edges[axis].dot(vector) / vector.length_squared();
            // At exactly a half both choices are equally long, and rounding could swap them for
            // ever.
            if multiple.is_finite() && multiple.abs() > 0.501 {
                let whole = multiple.round();
                self.edges[axis] -= whole * vector;
                // The old edge is the new one plus what was subtracted.
                let mut change = DMat3::IDENTITY;
                *change.col_mut(axis) += whole * step;
                self.counts = change * self.counts;
            }
        }
    }

    fn rotated(&self, warning: Option<&'static str>) -> Result<Upright, String> {
        let [a, b, _] = self.completed();
        let rotation = if [a.y, a.z, b.z] == [0.0; 3] && a.x > 0.0 && b.y > 0.0 {
            DMat3::IDENTITY
        } else {
            let (x, z) = (a.try_normalize().zip(a.cross(b).try_normalize()))
                .ok_or("the box's edges are too long or too short to be rotated")?;
            DMat3::from_cols(x, z.cross(x), z).transpose()
        };
        // Along an open axis, all that the rotated edges have is rounding.
        let has_edge = self.edges.map(|edge| edge != DVec3::ZERO);
        let [a, b, mut c] =
            (self.edges).map(|edge| DVec3::select(has_edge.into(), rotation * edge, DVec3::ZERO));
        let mut min = rotation * self.origin;
        let mut counts = self.counts;
        // A left-handed cell becomes right-handed by reversing its third edge, and starting from
        // that edge's other end.
        if c.z < 0.0 {
            min += c;
            c = -c;
            counts = DMat3::from_diagonal(DVec3::new(1.0, 1.0, -1.0)) * counts;
        }
        let max = min + DVec3::new(a.x, b.y, c.z);
        let boundaries = [0, 1, 2].map(|axis| match (self.periodic[axis], has_edge[axis]) {
            (true, _) => Boundary::Periodic,
            (false, true) => Boundary::Wall,
            (false, false) => Boundary::Open,
        });
        let domain = Domain::new(min.into(), max.into(), boundaries)
            .and_then(|domain| domain.with_tilt([b.x, c.x, c.y]))
            .map_err(|error| error.to_string())?;
        Ok(Upright {
            domain,
            rotation,
            counts,
            warning,
        })
    }
}

impl Upright {
    /// Whether the domain has the file's own edges, so that the bodies stay as they are.
    pub fn is_as_given(&self) -> bool {
        [self.rotation, self.counts] == [DMat3::IDENTITY; 2] && self.warning.is_none()
    }

    /// Takes the bodies from the file's coordinates to the domain's.
    pub fn transform(&self, frame: &mut Frame) -> Result<(), String> {
        if let Some(warning) = self.warning {
            log::warn!("{warning}");
        }
        if self.counts != DMat3::IDENTITY {
            for image in frame.images.iter_mut().flatten() {
                let counts = self.counts * DVec3::from(image.map(f64::from));
                *image = counts.to_array().map(|count| count as i32);
            }
        }
        if self.rotation == DMat3::IDENTITY {
            return Ok(());
        }
        if matches!(frame.geometry, Geometry::Boxes(_)) {
            return Err(
                "the box is rotated, and bodies from xmin to xmax cannot turn with it; \
                        give x, y, z, hx, hy and hz"
                    .to_owned(),
            );
        }
        let z = self.rotation.z_axis;
        if frame.domain.dim() == 2 && [z.x, z.y] != [0.0; 2] {
            return Err("the bodies are 2D, but the box's edges leave the xy plane".to_owned());
        }
        log::warn!("the box is not upright, so the whole frame is rotated until it is");
        let rotate =
            |vector: &mut [f64; 3]| *vector = (self.rotation * DVec3::from(*vector)).into();
        frame.geometry.move_centres(rotate);
        let vectors = frame.velocities.iter_mut().chain(&mut frame.spins);
        vectors.flatten().for_each(rotate);
        let quaternion = DQuat::from_mat3(&self.rotation);
        for form in frame.forms.iter_mut().flatten() {
            form.orientation = (quaternion * DQuat::from_array(form.orientation)).to_array();
        }
        Ok(())
    }
}

fn matrix([a, b, c]: [DVec3; 3]) -> DMat3 {
    DMat3::from_cols(a, b, c)
}
