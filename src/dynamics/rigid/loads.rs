//! What each lasting contact bore in the last step. Starting from it is what lets a stack stand.

use glam::DVec3;

use super::links::Link;
use super::touch::{MAX_POINTS, Spot};
use crate::stored::stored;

const NONE: u32 = u32::MAX;

/// On the second body.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub link: Link,
    /// Along the normal, each with its offset from the first body's centre.
    pub pushes: [(DVec3, f64); MAX_POINTS],
    pub drag: DVec3,
    pub couple: DVec3,
}

stored! { Load { link, pushes, drag, couple } }

impl Load {
    pub fn scaled(mut self, by: f64) -> Self {
        self.pushes.iter_mut().for_each(|(_, push)| *push *= by);
        (self.drag, self.couple) = (self.drag * by, self.couple * by);
        self
    }

    /// Gives each push to the nearest spot, so that none is lost as points come and go.
    pub fn shared_among(&self, spots: &[Spot]) -> [f64; MAX_POINTS] {
        let mut shares = [0.0; MAX_POINTS];
        for &(offset, push) in self.pushes.iter().filter(|(_, push)| *push > 0.0) {
            let distance = |index: &usize| spots[*index].offset.distance_squared(offset);
            let nearest = (0..spots.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            shares[nearest.unwrap_or(0)] += push;
        }
        shares
    }

    pub fn is_sound(&self, bodies: usize) -> bool {
        let is_finite = |(offset, push): &(DVec3, f64)| {
            offset.is_finite() && (0.0..f64::INFINITY).contains(push)
        };
        (self.link[0] as usize) < bodies
            && self.pushes.iter().all(is_finite)
            && (self.drag + self.couple).is_finite()
    }
}

/// Forces, with a chain through those of each first body.
#[derive(Default)]
pub(super) struct Loads {
    all: Vec<Load>,
    heads: Vec<u32>,
    /// Each load's second body, and the next in its chain.
    chain: Vec<[u32; 2]>,
}

impl Loads {
    pub fn new(bodies: usize, all: Vec<Load>) -> Self {
        let mut heads = vec![NONE; bodies];
        let enter = |(load, index): (&Load, u32)| {
            [
                load.link[1],
                std::mem::replace(&mut heads[load.link[0] as usize], index),
            ]
        };
        let chain = all.iter().zip(0..).map(enter).collect();
        Self { all, heads, chain }
    }

    pub fn all(&self) -> &[Load] {
        &self.all
    }

    pub fn find(&self, [first, second]: Link) -> Option<&Load> {
        let mut index = *self.heads.get(first as usize)?;
        loop {
            match *self.chain.get(index as usize)? {
                [partner, _] if partner == second => return Some(&self.all[index as usize]),
                [_, next] => index = next,
            }
        }
    }
}
