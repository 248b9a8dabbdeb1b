//! The first body along a ray, and the bodies nearest to a point.

use std::collections::BinaryHeap;

use glam::DVec3;

use super::layout::Any;
use super::tree::{Beam, Tree};
use super::{Handle, Index, Real};
use crate::geometry::{Body, Rounded};
use crate::{Domain, Error, Result, Sphere};

/// A body, and how far away its surface is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub handle: Handle,
    /// Zero from inside it.
    pub distance: f64,
}

impl<T: Real> Index<T> {
    /// The first body along a ray, within `max_distance`. `direction` may have any length. Of bodies
    /// equally far, it is the one in the lowest slot. Structures other than the tree test every body.
    ///
    /// # Errors
    /// If a value is not finite, the direction is zero, or the domain is periodic.
    pub fn cast_ray(
        &self,
        origin: [T; 3],
        direction: [T; 3],
        max_distance: f64,
    ) -> Result<Option<Hit>> {
        let (start, domain) = (self.admit_point(origin)?, &self.engine.chart.domain);
        if domain.any_periodic() {
            return Err(Error::setting(
                "domain",
                "is periodic, where a ray has no end",
            ));
        }
        let given = flattened(direction.map(Into::into), domain);
        let Some(direction) = (given / given.abs().max_element()).try_normalize() else {
            return Err(Error::setting(
                "direction",
                format!("is {given}, and must be finite and not zero"),
            ));
        };
        if max_distance.is_nan() || max_distance < 0.0 {
            return Err(Error::setting(
                "max_distance",
                format!("is {max_distance:?}, and must be 0 or more"),
            ));
        }
        let mut best = (max_distance, u32::MAX);
        let mut test = |slot: u32| {
            let found = ray_distance(
                &self.rounded(slot),
                flattened(start.min, domain),
                direction,
                domain,
            );
            if let Some(found) = found
                .map(|distance| (distance, slot))
                .filter(|found| *found < best)
            {
                best = found;
            }
            self.limit(best.0)
        };
        let bounds = self.engine.chart.bounds(&start);
        match self.tree().filter(|_| !bounds.is_clamped()) {
            Some(tree) => tree.cast(
                &Beam::new(&bounds, direction.into()),
                self.limit(max_distance),
                &mut test,
            ),
            None => self.iter().for_each(|(handle, _)| _ = test(handle.slot)),
        }
        Ok((best.1 != u32::MAX).then(|| self.hit(best)))
    }

    /// The `count` bodies whose surfaces are nearest to a point, in order, with ties by slot.
    /// Structures other than the tree test every body.
    ///
    /// # Errors
    /// If the point is not finite.
    pub fn nearest(&self, point: [T; 3], count: usize) -> Result<Vec<Hit>> {
        let (point, domain) = (self.admit_point(point)?, &self.engine.chart.domain);
        // The bits of a distance sort as it does.
        let key = |slot: u32| {
            (
                point_distance(&self.rounded(slot), point.min, domain).to_bits(),
                slot,
            )
        };
        let mut kept = BinaryHeap::with_capacity(count.min(self.count) + 1);
        let mut offer = |slot: u32| {
            kept.push(key(slot));
            if kept.len() > count {
                kept.pop();
            }
            kept.peek()
                .filter(|_| kept.len() == count)
                .map_or(f32::MAX, |&(bits, _)| self.limit(f64::from_bits(bits)))
        };
        match self.tree() {
            _ if count == 0 => {}
            Some(tree) => tree.approach(&self.engine.chart.bounds(&point), &mut offer),
            None => self.iter().for_each(|(handle, _)| _ = offer(handle.slot)),
        }
        let mut found = kept.into_sorted_vec();
        // Those in the box itself say how far to look among the images.
        if let Some(&(bits, _)) = found
            .last()
            .filter(|_| domain.any_periodic() && self.tree().is_some())
        {
            found.clear();
            self.engine
                .search::<false>(&point, f64::from_bits(bits), |slot, _| {
                    found.push(key(slot))
                });
            found.sort_unstable();
            found.truncate(count);
        }
        Ok(found
            .into_iter()
            .map(|(bits, slot)| self.hit((f64::from_bits(bits), slot)))
            .collect())
    }

    fn admit_point(&self, point: [T; 3]) -> Result<Rounded> {
        self.admit_probe(Sphere::new(point, T::default()).rounded())
    }

    fn tree(&self) -> Option<&Tree> {
        match &self.engine.layout {
            Any::Tree(tree) => Some(tree),
            _ => None,
        }
    }

    /// A distance in the chart, rounded up.
    #[inline(always)]
    fn limit(&self, distance: f64) -> f32 {
        ((distance * self.engine.chart.scale) as f32 * (1.0 + 4.0 * f32::EPSILON) + 1e-18)
            .min(f32::MAX)
    }

    fn hit(&self, (distance, slot): (f64, u32)) -> Hit {
        Hit {
            handle: self.handle_of(slot),
            distance,
        }
    }
}

#[inline(always)]
fn flattened(vector: [f64; 3], domain: &Domain) -> DVec3 {
    DVec3::new(
        vector[0],
        vector[1],
        if domain.dim() == 2 { 0.0 } else { vector[2] },
    )
}

#[inline]
fn ray_distance(body: &Rounded, origin: DVec3, direction: DVec3, domain: &Domain) -> Option<f64> {
    let [low, high] = [body.min, body.max].map(|corner| flattened(corner, domain) - origin);
    if !body.is_box {
        let (ahead, square) = (low.dot(direction), body.radius * body.radius);
        let room = square - (low - direction * ahead).length_squared();
        return match low.length_squared() <= square {
            true => Some(0.0),
            false => (ahead > 0.0 && room >= 0.0).then(|| (ahead - room.sqrt()).max(0.0)),
        };
    }
    let (mut enter, mut leave) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let [a, b] = [low[axis], high[axis]].map(|end| end / direction[axis]);
        if direction[axis] != 0.0 {
            (enter, leave) = (
                if a.min(b) > enter { a.min(b) } else { enter },
                leave.min(a.max(b)),
            );
        } else if low[axis] > 0.0 || high[axis] < 0.0 {
            return None;
        }
    }
    (enter <= leave).then_some(enter)
}

/// To the nearest image.
fn point_distance(body: &Rounded, point: [f64; 3], domain: &Domain) -> f64 {
    let [low, high] =
        [body.min, body.max].map(|corner| flattened(corner, domain) - flattened(point, domain));
    let to_image = |shift: [f64; 3]| {
        (low - DVec3::from(shift))
            .max(DVec3::from(shift) - high)
            .max(DVec3::ZERO)
            .length()
    };
    let mut least = if domain.any_periodic() {
        f64::INFINITY
    } else {
        to_image([0.0; 3])
    };
    // The first image bounds how far away a nearer one can be.
    for pass in 0..usize::from(domain.any_periodic()) + usize::from(domain.is_tilted()) {
        let reach = if pass == 0 {
            DVec3::ZERO
        } else {
            0.5 * (high - low) + least
        };
        domain.any_image(low.midpoint(high).into(), reach.into(), |shift| {
            least = least.min(to_image(shift));
            false
        });
    }
    (least - body.radius).max(0.0) + 0.0
}
