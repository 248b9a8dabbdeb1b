//! The first body along a ray, and the bodies nearest to a point.

use std::collections::BinaryHeap;

use glam::DVec3;

use super::any::AnyStructure;
use super::bodies::Index;
use super::handle::Handle;
use super::real::Real;
use super::tree::{Ray, Tree};
use crate::geometry::{Body, Rounded};
use crate::{Domain, Error, Result, Sphere};

/// A body, and how far away its surface is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub handle: Handle,
    /// The distance to the body's surface, or zero from inside the body.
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
        let start = self.checked_point(origin)?;
        let domain = &self.accelerator.frame.domain;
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
            self.local_distance(best.0)
        };
        let bounds = self.accelerator.frame.bounds(&start);
        match self.tree().filter(|_| !bounds.is_clamped()) {
            Some(tree) => tree.cast(
                &Ray::new(&bounds, direction.into()),
                self.local_distance(max_distance),
                &mut test,
            ),
            None => self.iter().for_each(|(handle, _)| _ = test(handle.slot)),
        }
        Ok((best.1 != u32::MAX).then(|| self.hit(best.0, best.1)))
    }

    /// The `count` bodies whose surfaces are nearest to a point, in order, with ties by slot.
    /// Structures other than the tree test every body.
    ///
    /// # Errors
    /// If the point is not finite.
    pub fn nearest(&self, point: [T; 3], count: usize) -> Result<Vec<Hit>> {
        let point = self.checked_point(point)?;
        let domain = &self.accelerator.frame.domain;
        // The bits of a non-negative float sort as its value does, and unlike it they are `Ord`.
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
                .map_or(f32::MAX, |&(bits, _)| {
                    self.local_distance(f64::from_bits(bits))
                })
        };
        match self.tree() {
            _ if count == 0 => {}
            Some(tree) => tree.visit_nearest(&self.accelerator.frame.bounds(&point), &mut offer),
            None => self.iter().for_each(|(handle, _)| _ = offer(handle.slot)),
        }
        let mut found = kept.into_sorted_vec();
        // The tree search ignored periodic images. Its furthest result bounds the true distances,
        // so search again within that distance, this time with images.
        if let Some(&(bits, _)) = found
            .last()
            .filter(|_| domain.any_periodic() && self.tree().is_some())
        {
            found.clear();
            self.accelerator
                .search::<false>(&point, f64::from_bits(bits), |slot, _| {
                    found.push(key(slot))
                });
            found.sort_unstable();
            found.truncate(count);
        }
        Ok(found
            .into_iter()
            .map(|(bits, slot)| self.hit(f64::from_bits(bits), slot))
            .collect())
    }

    fn checked_point(&self, point: [T; 3]) -> Result<Rounded> {
        self.checked_probe(Sphere::new(point, T::default()).rounded())
    }

    fn tree(&self) -> Option<&Tree> {
        match &self.accelerator.spatial {
            AnyStructure::Tree(tree) => Some(tree),
            _ => None,
        }
    }

    /// Converts a distance to the frame's units, rounding up.
    #[inline(always)]
    fn local_distance(&self, distance: f64) -> f32 {
        ((distance * self.accelerator.frame.scale) as f32 * (1.0 + 4.0 * f32::EPSILON) + 1e-18)
            .min(f32::MAX)
    }

    fn hit(&self, distance: f64, slot: u32) -> Hit {
        Hit {
            handle: self.handle_of(slot),
            distance,
        }
    }
}

/// The vector with z set to zero in 2D.
#[inline(always)]
fn flattened(vector: [f64; 3], domain: &Domain) -> DVec3 {
    DVec3::new(
        vector[0],
        vector[1],
        if domain.dim() == 2 { 0.0 } else { vector[2] },
    )
}

/// How far along a ray it first touches a body. `direction` has unit length.
#[inline]
fn ray_distance(body: &Rounded, origin: DVec3, direction: DVec3, domain: &Domain) -> Option<f64> {
    let [low, high] = [body.min, body.max].map(|corner| flattened(corner, domain) - origin);
    if !body.is_box {
        let ahead = low.dot(direction);
        let radius_squared = body.radius * body.radius;
        let half_chord_squared = radius_squared - (low - direction * ahead).length_squared();
        return match low.length_squared() <= radius_squared {
            true => Some(0.0),
            false => (ahead > 0.0 && half_chord_squared >= 0.0)
                .then(|| (ahead - half_chord_squared.sqrt()).max(0.0)),
        };
    }
    let mut enter = 0.0;
    let mut leave = f64::INFINITY;
    for axis in 0..3 {
        let [a, b] = [low[axis], high[axis]].map(|end| end / direction[axis]);
        if direction[axis] != 0.0 {
            enter = if a.min(b) > enter { a.min(b) } else { enter };
            leave = leave.min(a.max(b));
        } else if low[axis] > 0.0 || high[axis] < 0.0 {
            return None;
        }
    }
    (enter <= leave).then_some(enter)
}

/// The distance from a point to the nearest periodic image of a body.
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
    // In a tilted box the first image found may not be the nearest. Its distance bounds a second
    // pass, which looks at every image that could be nearer.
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
