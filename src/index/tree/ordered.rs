//! Best-first searches, which visit the nearest boxes first and skip those beyond the best answer
//! so far.

use glam::Vec4;

use super::hierarchy::Tree;
use super::node::{Node, WIDTH, lanes};
use crate::index::bounds::{Bounds, MAX_COORDINATE};

/// Shrinks an f32 distance enough to cover its rounding errors, so that it is a lower bound.
const ROUND_DOWN: f32 = 1.0 - 8.0 * f32::EPSILON;

/// A ray whose origin is known only to lie within some bounds, because it was rounded to f32.
pub struct Ray {
    axes: [RayAxis; 3],
}

/// One component of a [`Ray`].
#[derive(Clone, Copy)]
struct RayAxis {
    is_backward: bool,
    /// The end of the origin's bounds that is further along the ray.
    leading: f32,
    trailing: f32,
    /// The reciprocal of the direction's component.
    inverse_direction: f32,
}

impl Ray {
    /// `direction` has unit length.
    pub fn new(start: &Bounds, direction: [f64; 3]) -> Self {
        let along = |axis: usize| {
            let is_backward = direction[axis].is_sign_negative();
            let [leading, trailing] = if is_backward {
                [start.min[axis], start.max[axis]]
            } else {
                [start.max[axis], start.min[axis]]
            };
            RayAxis {
                is_backward,
                leading,
                trailing,
                inverse_direction: direction[axis].recip() as f32,
            }
        };
        Self {
            axes: [0, 1, 2].map(along),
        }
    }

    /// The slab test for four boxes: a lower bound on where the ray enters each, or infinity for a
    /// miss.
    #[inline(always)]
    fn distances(&self, node: &Node, half: usize) -> Vec4 {
        let mut enter = Vec4::ZERO;
        let mut leave = Vec4::INFINITY;
        for (axis, ray) in self.axes.iter().enumerate() {
            let [min, max] = node.ends(axis, half);
            let (near, far) = if ray.is_backward {
                (max, min)
            } else {
                (min, max)
            };
            let near = (near - ray.leading) * ray.inverse_direction;
            let far = (far - ray.trailing) * ray.inverse_direction;
            // A ray in the plane of a face gives NaN. Comparisons with NaN are false, so it is
            // ignored.
            enter = Vec4::select(near.cmpgt(enter), near, enter);
            leave = Vec4::select(far.cmplt(leave), far, leave);
        }
        let enter = enter * ROUND_DOWN;
        Vec4::select(enter.cmple(leave), enter, Vec4::INFINITY)
    }
}

impl Tree {
    /// Calls `test` once on each body that the ray may hit within `limit`. `test` returns the new
    /// limit, and a negative one ends the search.
    pub fn cast(&self, ray: &Ray, mut limit: f32, test: &mut impl FnMut(u32) -> f32) {
        let along_ray = |node: &Node, half: usize| ray.distances(node, half);
        if !self.nodes[self.root as usize].bounds().is_clamped() {
            return self.descend(self.root, &along_ray, &mut limit, test);
        }
        // A body whose bounds were clamped may be hit beyond them, so each of those is tested.
        let distances = |node: &Node, half: usize| {
            let along = |axis: usize| {
                let [min, max] = node.ends(axis, half);
                min.cmple(Vec4::splat(-MAX_COORDINATE)) | max.cmpge(Vec4::splat(MAX_COORDINATE))
            };
            let is_clamped = along(0) | along(1) | along(2);
            Vec4::select(is_clamped, Vec4::ZERO, along_ray(node, half))
        };
        self.descend(self.root, &distances, &mut limit, test);
    }

    /// Like [`cast`](Self::cast), for the bodies that may be within the limit of `point`.
    pub fn visit_nearest(&self, point: &Bounds, mut limit: f32, test: &mut impl FnMut(u32) -> f32) {
        let distances = |node: &Node, half: usize| {
            let square = |axis: usize| {
                let [min, max] = node.ends(axis, half);
                let gap = (min - point.max[axis])
                    .max(point.min[axis] - max)
                    .max(Vec4::ZERO);
                gap * gap
            };
            (square(0) + square(1) + square(2)).sqrt() * ROUND_DOWN
        };
        self.descend(self.root, &distances, &mut limit, test);
    }

    fn descend(
        &self,
        index: u32,
        distances_of: &impl Fn(&Node, usize) -> Vec4,
        limit: &mut f32,
        test: &mut impl FnMut(u32) -> f32,
    ) {
        let node = &self.nodes[index as usize];
        let halves = [distances_of(node, 0), distances_of(node, 1)];
        let [low, high] = halves.map(|half| half.cmple(Vec4::splat(*limit)).bitmask());
        let halves = halves.map(|half| half.to_array());
        let mut waiting = low | high << 4;
        let distances: &[f32] = halves.as_flattened();
        // A non-negative float sorts as its bits do, so the least key names the nearest lane.
        let key = |lane: usize| u64::from(distances[lane].to_bits()) << 3 | lane as u64;
        while let Some(nearest) = lanes(waiting).map(key).min() {
            let lane = nearest as usize % WIDTH;
            if distances[lane] > *limit {
                return;
            }
            waiting &= !(1 << lane);
            match node.height {
                0 => *limit = test(node.children[lane]),
                _ => self.descend(node.children[lane], distances_of, limit, test),
            }
        }
    }
}
