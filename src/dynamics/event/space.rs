//! Coordinates in which a tilted periodic box is a unit cube.

use glam::{DMat3, DVec3};

use super::neighbour_list::{IMAGE_CODES, Neighbour};
use crate::Domain;

pub(super) struct Space {
    pub periodic: [bool; 3],
    /// The most that each coordinate changes over a unit of distance.
    pub stretch: DVec3,
    /// The displacement of each image, by its code.
    pub shifts: [DVec3; IMAGE_CODES],
    origin: DVec3,
    edges: DMat3,
    inverse: DMat3,
}

impl Space {
    pub fn new(domain: &Domain) -> Self {
        let periodic = [0, 1, 2].map(|axis| domain.is_periodic(axis));
        let [x, y, z] = [0, 1, 2].map(|axis| match periodic[axis] {
            true => domain.edge(axis).into(),
            false => DVec3::AXES[axis],
        });
        let edges = DMat3::from_cols(x, y, z);
        let inverse = edges.inverse();
        Self {
            periodic,
            stretch: [0, 1, 2].map(|axis| inverse.row(axis).length()).into(),
            shifts: std::array::from_fn(|code| edges * Neighbour::periods_of(code).as_dvec3()),
            origin: DVec3::select(periodic.into(), domain.min().into(), DVec3::ZERO),
            edges,
            inverse,
        }
    }

    /// From 0 to 1 across the box on a periodic axis, and a length on any other.
    #[inline]
    pub fn coordinates(&self, position: DVec3) -> DVec3 {
        self.inverse * (position - self.origin)
    }

    /// The least distance between opposite periodic faces; infinite if there are none.
    pub fn width(&self) -> f64 {
        DVec3::select(self.periodic.into(), self.stretch.recip(), DVec3::INFINITY).min_element()
    }

    /// The largest diameter for which no neighbour is more than
    /// [`MAX_PERIODS`](super::neighbour_list::MAX_PERIODS) away.
    pub fn widest_body(&self) -> f64 {
        1.4 * self.width()
    }

    /// Brings `position` into the box, counting periods in `image`. Says whether it moved.
    #[inline]
    pub fn wrap(&self, position: &mut DVec3, image: &mut [i32; 3]) -> bool {
        let inside = DVec3::splat(0.5);
        let at = DVec3::select(self.periodic.into(), self.coordinates(*position), inside);
        if at.min_element() >= 0.0 && at.max_element() < 1.0 {
            return false;
        }
        let periods = at.floor();
        *position -= self.edges * periods;
        *image = [0, 1, 2].map(|axis| image[axis].saturating_add(periods[axis] as i32));
        true
    }
}
