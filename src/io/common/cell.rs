//! A box given by any three edge vectors, as in extended XYZ and LAMMPS's general triclinic files.
//!
//! A [`Domain`] is upright: its first edge lies along x, and its second in the xy plane. Any other
//! cell is rotated into that form together with its bodies, which changes no distance.

use glam::{DMat3, DQuat, DVec3};

use crate::geometry::Basis;
use crate::io::frame::{Frame, Geometry};
use crate::{Boundary, Domain};

/// A search tries only so many periods of a tilted box. So a cell is reduced if skew alone makes it
/// this many times thinner than its lattice's shortest vector.
const MAX_THINNING: f64 = 16.0;

#[derive(Clone, Copy)]
pub struct Cell {
    basis: Basis,
    origin: DVec3,
}

/// A cell as a domain, and what must be done to its bodies to match.
pub struct Upright {
    /// It is 3D. An axis that is not periodic is walled, or open if its edge is zero.
    pub domain: Domain,
    rotation: DMat3,
    /// Converts counts of the file's edges to counts of the domain's, as image counts need.
    counts: DMat3,
    /// How the edges were replaced, if they were.
    warning: Option<&'static str>,
}

impl Cell {
    pub fn new(edges: [[f64; 3]; 3], origin: [f64; 3], periodic: [bool; 3]) -> Self {
        Self {
            basis: Basis::new(edges, periodic),
            origin: origin.into(),
        }
    }

    /// The point that lies these fractions along the edges.
    pub fn point(&self, fractions: [f64; 3]) -> [f64; 3] {
        (self.origin + self.basis.matrix() * DVec3::from(fractions)).into()
    }

    /// Keeps the file's edges if a domain can hold them. Otherwise it takes other edges that give
    /// every body the same images.
    pub fn upright(&self) -> Result<Upright, String> {
        if !(self.basis.is_finite() && self.origin.is_finite()) {
            return Err("the box's edges and origin must be finite".to_owned());
        }
        if !self.basis.periodic_part().has_volume() {
            return Err("the box's periodic edges are parallel, or lie in one plane".to_owned());
        }
        let reduced = self.basis.reduced();
        let shortest = reduced.shortest_period();
        let is_thick = |upright: &Upright| {
            (self.basis.periodic_axes())
                .all(|axis| MAX_THINNING * upright.domain.length(axis) >= shortest)
        };
        let shortened = "the box is strongly skewed, so its periodic edges are replaced by \
                         shorter ones of the same lattice";
        for (basis, warning) in [(self.basis, None), (reduced, Some(shortened))] {
            if basis.has_volume()
                && let Some(upright) = self.rotated(basis, warning).ok().filter(is_thick)
            {
                return Ok(upright);
            }
        }
        let opened = "the box is flat or strongly skewed, so its axes that are not periodic are \
                      left open, and the rest get the shortest edges of their lattice";
        self.rotated(reduced.periodic_part(), Some(opened))
    }

    fn rotated(&self, basis: Basis, warning: Option<&'static str>) -> Result<Upright, String> {
        let [a, b, _] = basis.completed();
        let rotation = if [a.y, a.z, b.z] == [0.0; 3] && a.x > 0.0 && b.y > 0.0 {
            DMat3::IDENTITY
        } else {
            let (x, z) = (a.try_normalize().zip(a.cross(b).try_normalize()))
                .ok_or("the box's edges are too long or too short to be rotated")?;
            DMat3::from_cols(x, z.cross(x), z).transpose()
        };
        // Along an open axis, all that the rotated edges have is rounding.
        let has_edge = basis.edges.map(|edge| edge != DVec3::ZERO);
        let [a, b, mut c] =
            (basis.edges).map(|edge| DVec3::select(has_edge.into(), rotation * edge, DVec3::ZERO));
        let mut min = rotation * self.origin;
        let mut counts = basis.from_given;
        // A left-handed cell becomes right-handed by reversing its third edge, and starting from
        // that edge's other end.
        if c.z < 0.0 {
            min += c;
            c = -c;
            counts = DMat3::from_diagonal(DVec3::new(1.0, 1.0, -1.0)) * counts;
        }
        let max = min + DVec3::new(a.x, b.y, c.z);
        let boundaries = [0, 1, 2].map(|axis| match (basis.periodic[axis], has_edge[axis]) {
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
            frame.file_edges.0 = Some(Box::new((self.domain, self.counts)));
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
