//! The geometry of one soft contact, in f64.

use glam::DVec3;

use super::stepper::Grain;
use crate::contact::Placed;
use crate::geometry::Lattice;

/// A contact as one of its grains sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// From the partner towards the grain.
    pub normal: DVec3,
    /// Above zero.
    pub overlap: f64,
    /// Reduced. A wall counts as flat.
    pub radius: f64,
    /// Reduced. A wall or a frozen grain counts as infinite.
    pub mass: f64,
    /// Of the grain's surface past the partner's, at the middle of the overlap.
    pub velocity: DVec3,
    /// The grain's less the partner's.
    pub spin: DVec3,
}

impl Touch {
    /// `offset` runs from the nearest image of `b` to `a`. One of them is not frozen.
    #[inline]
    pub fn between(a: &Grain, b: &Grain, offset: DVec3) -> Option<Self> {
        let overlap = a.radius + b.radius - offset.length();
        (overlap > 0.0).then(|| {
            let normal = offset.normalize_or(DVec3::Y);
            let turning = |grain: &Grain| grain.spin * (grain.radius - 0.5 * overlap);
            let lightness = |grain: &Grain| f64::from(!grain.is_frozen) / grain.mass;
            Self {
                normal,
                overlap,
                radius: a.radius * b.radius / (a.radius + b.radius),
                mass: 1.0 / (lightness(a) + lightness(b)),
                velocity: a.velocity - b.velocity - (turning(a) + turning(b)).cross(normal),
                spin: a.spin - b.spin,
            }
        })
    }

    /// Also gives the way from the wall's anchor to the contact.
    #[inline]
    pub fn against(grain: &Grain, wall: &Placed, lattice: &Lattice) -> Option<(Self, DVec3)> {
        let clearance = wall.clearance(grain.position, grain.radius, lattice);
        let (normal, overlap) = (clearance.normal, -clearance.gap);
        (overlap > 0.0).then(|| {
            let turning = grain.spin.cross(normal) * (grain.radius - 0.5 * overlap);
            let touch = Self {
                normal,
                overlap,
                radius: grain.radius,
                mass: grain.mass,
                velocity: grain.velocity - turning - wall.velocity_at(clearance.lever),
                spin: grain.spin - wall.spin,
            };
            (touch, clearance.lever)
        })
    }

    /// From the centre of a grain of this radius to the contact. The partner's is the opposite.
    #[inline]
    pub fn arm(&self, radius: f64) -> DVec3 {
        self.normal * (0.5 * self.overlap - radius)
    }
}
