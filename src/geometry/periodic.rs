//! Periodic images, in the form that inner loops need.

use glam::{BVec3, DVec3};

use super::Domain;

/// The repeats of a domain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    domain: Domain,
    /// Half of each period, and infinite on other axes.
    half: DVec3,
    /// The corners of a box in which nothing needs wrapping. It is empty if the domain is tilted.
    inside: [DVec3; 2],
}

impl Lattice {
    pub fn new(domain: Domain) -> Self {
        let half = [0, 1, 2].map(|axis| match domain.is_periodic(axis) {
            true => 0.5 * domain.length(axis),
            false => f64::INFINITY,
        });
        let half = half.into();
        let is_periodic = BVec3::from([0, 1, 2].map(|axis| domain.is_periodic(axis)));
        let inside = match domain.is_tilted() {
            true => [DVec3::ZERO; 2],
            false => [
                DVec3::select(is_periodic, domain.min().into(), DVec3::NEG_INFINITY),
                DVec3::select(is_periodic, domain.max().into(), DVec3::INFINITY),
            ],
        };
        Self {
            domain,
            half,
            inside,
        }
    }

    /// Infinite if no axis is periodic.
    pub fn shortest_period(&self) -> f64 {
        2.0 * self.half.min_element()
    }

    /// The lattice vector that leaves `offset` within half a period on each axis.
    #[inline(always)]
    pub fn nearest(&self, offset: DVec3) -> DVec3 {
        let size = offset.abs();
        let half = self.half;
        if size.x < half.x && size.y < half.y && size.z < half.z {
            return DVec3::ZERO;
        }
        self.beside(offset, [0.0; 3])
    }

    /// Visits the nearest lattice vector and, if `all`, those one period from it.
    #[inline(always)]
    pub fn for_each_image(&self, offset: DVec3, all: bool, mut visit: impl FnMut(DVec3)) {
        if !all {
            return visit(self.nearest(offset));
        }
        for code in 0..27 {
            let away = [code % 3, code / 3 % 3, code / 9].map(|digit| f64::from(digit - 1));
            if (0..3).all(|axis| away[axis] == 0.0 || self.domain.is_periodic(axis)) {
                visit(self.beside(offset, away));
            }
        }
    }

    fn beside(&self, offset: DVec3, away: [f64; 3]) -> DVec3 {
        let mut shift = DVec3::ZERO;
        // A tilted edge also shifts the lower axes, so z goes first.
        for axis in (0..3).rev().filter(|&axis| self.domain.is_periodic(axis)) {
            let periods = ((offset[axis] - shift[axis]) / self.domain.length(axis)).round();
            shift += DVec3::from(self.domain.edge(axis)) * (periods + away[axis]);
        }
        shift
    }

    /// Brings `position` into the box, and counts the periods that it crossed in `image`.
    #[inline(always)]
    pub fn wrap(&self, position: &mut DVec3, image: &mut [i32; 3]) {
        if !(position.cmpge(self.inside[0]) & position.cmplt(self.inside[1])).all() {
            self.wrap_by_axes(position, image);
        }
    }

    fn wrap_by_axes(&self, position: &mut DVec3, image: &mut [i32; 3]) {
        let domain = &self.domain;
        let is_tilted = domain.tilt() != [0.0; 3];
        let mut skew = DVec3::ZERO;
        for axis in (0..3).rev() {
            let min = domain.min()[axis];
            let max = domain.max()[axis];
            let length = domain.length(axis);
            let edge = DVec3::from(domain.edge(axis));
            let upright = position[axis] - skew[axis];
            if domain.is_periodic(axis) && !(min..max).contains(&upright) {
                let periods = ((upright - min) / length).floor();
                *position -= edge * periods;
                image[axis] = image[axis].saturating_add(periods as i32);
                if skew[axis] == 0.0 {
                    position[axis] = position[axis].clamp(min, max.next_down());
                }
            }
            if is_tilted && length > 0.0 {
                skew += edge * ((position[axis] - skew[axis] - min) / length);
            }
        }
    }
}
