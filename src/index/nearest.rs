//! The bodies nearest to a point.

use std::collections::BinaryHeap;

use glam::DVec3;

use super::bodies::Index;
use super::cast_distance::Obstacle;
use super::hit::Hit;
use super::real::Real;
use super::validate::check_distance;
use crate::geometry::{Body, Rounded};
use crate::{Domain, Result, Sphere};

impl<T: Real> Index<T> {
    /// The `count` bodies whose surfaces are nearest to a point, in order, with ties by slot.
    /// Structures other than the tree test every body.
    ///
    /// # Errors
    /// If the point is not finite.
    pub fn nearest(&self, point: [T; 3], count: usize) -> Result<Vec<Hit>> {
        self.nearest_within(point, count, f64::INFINITY, |_| true)
    }

    /// As [`nearest`](Self::nearest), among the bodies within `max_distance` that `accept` takes.
    /// In a periodic domain, `accept` may be asked about a body twice.
    ///
    /// # Errors
    /// If the point is not finite, or `max_distance` is negative or NaN.
    pub fn nearest_within(
        &self,
        point: [T; 3],
        count: usize,
        max_distance: f64,
        mut accept: impl FnMut(Hit) -> bool,
    ) -> Result<Vec<Hit>> {
        let point = self.checked_probe(Sphere::new(point, T::default()).rounded())?;
        check_distance("max_distance", max_distance)?;
        if count == 0 {
            return Ok(Vec::new());
        }
        let frame = &self.accelerator.frame;
        let hit = |slot: u32| {
            let (distance, shift) = nearest_image(&point, &self.rounded(slot), &frame.domain);
            Hit::new(self.handle_of(slot), distance, shift)
        };
        let mut best = Best {
            kept: BinaryHeap::with_capacity(count.min(self.count)),
            count,
            reach: max_distance,
        };
        let mut offer = |best: &mut Best, slot: u32| {
            let hit = hit(slot);
            if hit.distance <= best.reach && accept(hit) {
                best.keep(&hit);
            }
        };
        match self.tree() {
            Some(tree) => {
                let limit = frame.local_distance(max_distance);
                tree.visit_nearest(&frame.bounds(&point), limit, &mut |slot| {
                    offer(&mut best, slot);
                    frame.local_distance(best.reach)
                });
                // That search ignored periodic images. It bounds the true distances, so search
                // again within the bound, this time with images. With no bound it saw every body.
                if best.reach.is_finite() && self.accelerator.reaches_images(&point, best.reach) {
                    best.kept.clear();
                    let reach = best.reach;
                    self.accelerator
                        .search::<false>(&point, reach, |slot, _| offer(&mut best, slot));
                }
            }
            None => (self.iter()).for_each(|(handle, _)| offer(&mut best, handle.slot)),
        }
        let mut found = best.kept.into_vec();
        found.sort_unstable();
        Ok(found.into_iter().map(|(_, slot)| hit(slot)).collect())
    }
}

/// The nearest bodies so far.
struct Best {
    /// Each has its distance and its slot. The bits of a non-negative float sort as its value does,
    /// and unlike it they are `Ord`.
    kept: BinaryHeap<(u64, u32)>,
    count: usize,
    /// No body beyond this can be among the nearest.
    reach: f64,
}

impl Best {
    #[inline(always)]
    fn keep(&mut self, hit: &Hit) {
        let entry = (hit.distance.to_bits(), hit.handle.slot);
        if self.kept.len() < self.count {
            self.kept.push(entry);
        } else if let Some(mut furthest) =
            self.kept.peek_mut().filter(|furthest| entry < **furthest)
        {
            *furthest = entry;
        }
        if let Some(&(bits, _)) = self.kept.peek().filter(|_| self.kept.len() == self.count) {
            self.reach = f64::from_bits(bits);
        }
    }
}

/// The distance from a point to the nearest periodic image of a body, and that image's shift.
#[inline(always)]
fn nearest_image(point: &Rounded, body: &Rounded, domain: &Domain) -> (f64, [f64; 3]) {
    let Obstacle { low, high, .. } = Obstacle::new(point, body, domain);
    let is_near = |axis: usize| {
        !domain.is_periodic(axis) | ((low[axis] + high[axis]).abs() < 0.99 * domain.length(axis))
    };
    let is_direct =
        !domain.any_periodic() || is_near(0) & is_near(1) & is_near(2) && !domain.is_tilted();
    let (distance, shift) = match is_direct {
        true => (low.max(-high).max(DVec3::ZERO).length(), DVec3::ZERO),
        false => search_images(low, high, domain),
    };
    ((distance - body.radius).max(0.0) + 0.0, shift.into())
}

/// The distance from the origin to the nearest image of a box, and that image's shift.
#[inline(never)]
fn search_images(low: DVec3, high: DVec3, domain: &Domain) -> (f64, DVec3) {
    let to_image = |shift: DVec3| (low + shift).max(-shift - high).max(DVec3::ZERO).length();
    let mut best = (f64::INFINITY, DVec3::ZERO);
    // In a tilted box the first image found may not be the nearest. Its distance bounds a second
    // pass, which looks at every image that could be nearer.
    let mut reach = DVec3::ZERO;
    for _ in 0..1 + usize::from(domain.is_tilted()) {
        domain.any_image(low.midpoint(high).into(), reach.into(), |lattice_vector| {
            let shift = DVec3::ZERO - DVec3::from(lattice_vector);
            if to_image(shift) < best.0 {
                best = (to_image(shift), shift);
            }
            false
        });
        reach = 0.5 * (high - low) + best.0;
    }
    best
}
