//! Fixed planes.

use glam::DVec3;

use super::Approach;
use crate::{Boundary, Domain};

/// A half-space of infinite mass. Bodies stay where `normal · x >= offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wall {
    pub normal: DVec3,
    pub offset: f64,
    pub restitution: f64,
}

impl Wall {
    /// The lower and then the upper wall of each walled axis.
    pub fn around(domain: &Domain, restitution: f64) -> Vec<Self> {
        let walled = (0..3).filter(|&axis| domain.boundaries()[axis] == Boundary::Wall);
        let sides = walled.flat_map(|axis| {
            let inward = DVec3::AXES[axis];
            [(inward, domain.min()[axis]), (-inward, -domain.max()[axis])]
        });
        let wall = |(normal, offset)| Self {
            normal,
            offset,
            restitution,
        };
        sides.map(wall).collect()
    }

    /// The distance to a sphere's surface, negative if it pokes through.
    #[inline]
    pub fn gap(&self, centre: DVec3, radius: f64) -> f64 {
        self.normal.dot(centre) - self.offset - radius
    }

    /// When a sphere that is `gap` away, and falls freely, runs into the wall.
    #[inline]
    pub fn meeting(&self, gap: f64, velocity: DVec3, gravity: DVec3) -> Option<Approach> {
        let (closing, pull) = (-self.normal.dot(velocity), -self.normal.dot(gravity));
        if closing <= 0.0 && pull <= 0.0 {
            return None;
        }
        let squared = closing * closing + 2.0 * pull * gap;
        let (delay, speed) = if closing > 0.0 && gap <= 0.0 {
            (0.0, closing)
        } else if squared > 0.0 {
            let speed = squared.sqrt();
            if closing > 0.0 {
                (2.0 * gap / (closing + speed), speed)
            } else {
                ((speed - closing) / pull, speed)
            }
        } else if closing <= 0.0 {
            // Too slow to climb out of the wall, it bounces from the depth where it is.
            (-2.0 * closing / pull, -closing)
        } else {
            return None;
        };
        Some(Approach { delay, speed })
    }
}
