//! Where grains leave a simulation, and the regions in which inlets and outlets look for grains.

use glam::DVec3;

use crate::contact::direction_of;
use crate::dynamics::particle::MAX_VALUE;
use crate::geometry::Lattice;
use crate::{Domain, Error, Result};

/// A region that takes grains out of the simulation, and counts them in
/// [`Totals::removed`](crate::Totals::removed).
///
/// It looks at their centres every 50 to 1,000 steps, so a box must be too deep to cross meanwhile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Outlet(pub(crate) Region);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Region {
    Beyond { point: DVec3, normal: DVec3 },
    Within { min: DVec3, max: DVec3 },
}

impl Region {
    /// It is true for every sphere that reaches in, or into a periodic image of a box, and for some that
    /// do not. `shaders/soft/select.wgsl` does the same.
    pub fn may_reach(
        &self,
        centre: DVec3,
        radius: f64,
        domain: &Domain,
        lattice: &Lattice,
    ) -> bool {
        match *self {
            Self::Beyond { point, normal } => normal.dot(centre - point) + radius > 0.0,
            Self::Within { min, max } => {
                let (middle, half) = around([min, max], domain);
                let offset = centre - middle;
                let distances = (offset - lattice.nearest(offset)).abs();
                distances.cmple(half * (1.0 + 1e-9) + 1.01 * radius).all()
            }
        }
    }
}

/// The centre and the half sides of a box that the nearest image of a point is in, if any of its images
/// is between these corners. In a tilted domain, the nearest image is sure to be so only along z.
pub(super) fn around([min, max]: [DVec3; 2], domain: &Domain) -> (DVec3, DVec3) {
    let half = 0.5 * (max - min);
    let endless = DVec3::INFINITY.with_z(half.z);
    (
        min.midpoint(max),
        if domain.is_tilted() { endless } else { half },
    )
}

impl Outlet {
    /// All that is past the plane through `point`, on the side that `normal` points to.
    pub fn beyond(point: [f64; 3], normal: [f64; 3]) -> Self {
        let point = point.into();
        let normal = direction_of(normal);
        Self(Region::Beyond { point, normal })
    }

    /// The box between two corners.
    pub fn within(min: [f64; 3], max: [f64; 3]) -> Self {
        let min = min.into();
        let max = max.into();
        Self(Region::Within { min, max })
    }

    pub(in crate::dynamics) fn takes(&self, position: DVec3) -> bool {
        match self.0 {
            Region::Beyond { point, normal } => normal.dot(position - point) > 0.0,
            Region::Within { min, max } => position.cmpge(min).all() && position.cmple(max).all(),
        }
    }

    /// Flattens it in 2D, and checks it.
    pub(in crate::dynamics) fn admit(mut self, number: usize, domain: &Domain) -> Result<Self> {
        let fault = match &mut self.0 {
            Region::Beyond { point, normal } => (!point.is_finite() || !normal.is_normalized())
                .then(|| {
                    format!(
                        "is at {point} with the normal {normal}; both must be finite, and the \
                         normal not zero"
                    )
                }),
            Region::Within { min, max } => {
                if domain.dim() == 2 {
                    min.z = 0.0;
                    max.z = 0.0;
                }
                corners_fault(*min, *max)
            }
        };
        let refuse = |fault| Error::setting("outlet", format!("number {number} {fault}"));
        fault.map(refuse).map_or(Ok(self), Err)
    }
}

pub(super) fn corners_fault(min: DVec3, max: DVec3) -> Option<String> {
    let limit = DVec3::splat(MAX_VALUE);
    let is_sound = min.cmpge(-limit) & min.cmple(max) & max.cmple(limit);
    (!is_sound.all()).then(|| {
        format!("runs from {min} to {max}; both must be within ±1e60, and the first the lower")
    })
}
