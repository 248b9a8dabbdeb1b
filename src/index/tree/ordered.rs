//! Searches that take the nearest boxes first, and stop at the best answer so far.

use glam::Vec4;

use super::Tree;
use super::node::{Node, WIDTH, lanes};
use crate::index::bounds::{Bounds, FAR};

/// Covers the few roundings in an f32 distance.
const SHORTER: f32 = 1.0 - 8.0 * f32::EPSILON;

/// A ray from somewhere within some bounds.
pub struct Beam {
    /// For each axis: whether it runs backwards, the start's leading and trailing ends, and the
    /// distance along the ray for each unit along the axis.
    axes: [(bool, [f32; 2], f32); 3],
}

impl Beam {
    /// `direction` has unit length.
    pub fn new(start: &Bounds, direction: [f64; 3]) -> Self {
        let along = |axis: usize| {
            let (ends, is_backward) = (
                [start.max[axis], start.min[axis]],
                direction[axis].is_sign_negative(),
            );
            let ends = if is_backward {
                [ends[1], ends[0]]
            } else {
                ends
            };
            (is_backward, ends, direction[axis].recip() as f32)
        };
        Self {
            axes: [0, 1, 2].map(along),
        }
    }

    /// Where it enters each box at the earliest, or infinity.
    #[inline(always)]
    fn distances(&self, node: &Node, half: usize) -> Vec4 {
        let (mut enter, mut leave) = (Vec4::ZERO, Vec4::INFINITY);
        for (axis, &(is_backward, [leading, trailing], slope)) in self.axes.iter().enumerate() {
            let [min, max] = node.ends(axis, half);
            let (near, far) = if is_backward { (max, min) } else { (min, max) };
            let (near, far) = ((near - leading) * slope, (far - trailing) * slope);
            // A ray in the plane of a face gives a NaN, which these pass over.
            enter = Vec4::select(near.cmpgt(enter), near, enter);
            leave = Vec4::select(far.cmplt(leave), far, leave);
        }
        let enter = enter * SHORTER;
        Vec4::select(enter.cmple(leave), enter, Vec4::INFINITY)
    }
}

impl Tree {
    /// Offers `test` the bodies that the beam may reach within `limit`. It returns the new limit.
    pub fn cast(&self, beam: &Beam, mut limit: f32, test: &mut impl FnMut(u32) -> f32) {
        self.descend(
            self.root,
            &|node, half| beam.distances(node, half),
            &mut limit,
            test,
        );
        // A body whose bounds were clamped may be hit beyond them, so each of those is tested.
        let if_clamped = |node: &Node, half: usize| {
            let along = |axis: usize| {
                let [min, max] = node.ends(axis, half);
                min.cmple(Vec4::splat(-FAR)) | max.cmpge(Vec4::splat(FAR))
            };
            Vec4::select(along(0) | along(1) | along(2), Vec4::ZERO, Vec4::INFINITY)
        };
        self.descend(self.root, &if_clamped, &mut limit, test);
    }

    /// The same, for the bodies that may be within the limit of `point`.
    pub fn approach(&self, point: &Bounds, test: &mut impl FnMut(u32) -> f32) {
        let distances = |node: &Node, half: usize| {
            let square = |axis: usize| {
                let [min, max] = node.ends(axis, half);
                let gap = (min - point.max[axis])
                    .max(point.min[axis] - max)
                    .max(Vec4::ZERO);
                gap * gap
            };
            (square(0) + square(1) + square(2)).sqrt() * SHORTER
        };
        self.descend(self.root, &distances, &mut { f32::MAX }, test);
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
        let (halves, mut waiting) = (halves.map(|half| half.to_array()), low | high << 4);
        let distances: &[f32] = halves.as_flattened();
        // The bits of a distance sort as it does, and leave room for the lane.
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
