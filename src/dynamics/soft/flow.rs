//! Where grains come into a simulation, and where they leave it.

use glam::DVec3;

use crate::contact::direction_of;
use crate::dynamics::Particle;
use crate::dynamics::particle::{MAX_VALUE, admit};
use crate::{Boundary, Domain, Error, Result};

/// A box in which grains appear at a steady rate, at random places where they touch nothing.
///
/// They come in batches, every 50 to 1,000 steps. Those that find no room wait for a later batch,
/// and are counted in [`Totals::backlog`](crate::Totals::backlog).
///
/// ```
/// use cellide::{Inlet, Particle};
///
/// let grain = Particle::new([0.0; 3], 0.5).with_velocity([0.0, 0.0, -1.0]);
/// let spout = Inlet::new([-2.0, -2.0, 10.0], [2.0, 2.0, 12.0], 5.0, [grain]).with_limit(1000);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Inlet {
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
    pub(crate) rate: f64,
    pub(crate) grains: Vec<Particle>,
    pub(crate) limit: Option<u64>,
    pub(crate) seed: u64,
}

impl Inlet {
    /// Centres fall between the corners `min` and `max`, `rate` of them per unit time. Each grain
    /// is a copy of one of `grains`, picked at random, in all but its position.
    pub fn new(min: [f64; 3], max: [f64; 3], rate: f64, grains: impl Into<Vec<Particle>>) -> Self {
        Self {
            min: min.into(),
            max: max.into(),
            rate,
            grains: grains.into(),
            limit: None,
            seed: 0,
        }
    }

    /// The same inlet, which stops after this many grains.
    pub fn with_limit(mut self, grains: u64) -> Self {
        self.limit = Some(grains);
        self
    }

    /// The same inlet with other random choices. The default seed is 0.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Flattens it in 2D, and checks it.
    pub(in crate::dynamics) fn admit(mut self, number: usize, domain: &Domain) -> Result<Self> {
        let refuse = |fault| Error::setting("inlet", format!("number {number} {fault}"));
        if domain.dim() == 2 {
            self.min.z = 0.0;
            self.max.z = 0.0;
        }
        let min = self.min;
        let max = self.max;
        let rate = self.rate;
        let is_walled_out = |axis: usize| {
            domain.boundaries()[axis] == Boundary::Wall
                && (min[axis] < domain.min()[axis] || max[axis] > domain.max()[axis])
        };
        if let Some(fault) = corners_fault(min, max) {
            return Err(refuse(fault));
        }
        if (0..3).any(is_walled_out) {
            let fault = format!("runs from {min} to {max}, and must be inside the box's walls");
            return Err(refuse(fault));
        }
        if !(rate > 0.0 && rate <= MAX_VALUE) {
            let fault = format!("has a rate of {rate:?}, which must be above 0 and at most 1e60");
            return Err(refuse(fault));
        }
        if self.grains.is_empty() {
            return Err(refuse("has no grain to copy; give it one".to_owned()));
        }
        for grain in &mut self.grains {
            grain.position = min.into();
        }
        admit(&mut self.grains, domain).map_err(|error| refuse(format!("copies {error}")))?;
        if self.grains.iter().any(|grain| grain.radius == 0.0) {
            return Err(refuse("copies a point; give it a radius".to_owned()));
        }
        Ok(self)
    }
}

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
