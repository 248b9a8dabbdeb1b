//! Warm starting: the forces that resting contacts carried in the last step.
//!
//! A few iterations from zero cannot carry the weight of a stack down to the floor. Starting from
//! the last step's forces lets the solution go on converging from step to step.

use glam::DVec3;

use super::body::BodyPair;
use super::manifold::{MAX_POINTS, ManifoldPoint};
use crate::stored::stored;

const NONE: u32 = u32::MAX;

/// What one contact exerts on its second body. It holds forces between steps, and is
/// [scaled](Self::scaled) to impulses within one.
#[derive(Clone, Copy, Default)]
pub(super) struct WarmStart {
    pub pair: BodyPair,
    /// For each point, its offset from the first body's centre and its normal force.
    pub normal_forces: [(DVec3, f64); MAX_POINTS],
    /// The sliding friction.
    pub friction: DVec3,
    /// The torque of rolling and twisting friction.
    pub torque: DVec3,
}

stored! { WarmStart { pair, normal_forces, friction, torque } }

impl WarmStart {
    pub fn scaled(mut self, by: f64) -> Self {
        self.normal_forces
            .iter_mut()
            .for_each(|(_, normal_force)| *normal_force *= by);
        self.friction *= by;
        self.torque *= by;
        self
    }

    /// Gives each old normal force to the nearest of the new points, so that none is lost as points
    /// come and go.
    pub fn shared_among(&self, points: &[ManifoldPoint]) -> [f64; MAX_POINTS] {
        let mut shares = [0.0; MAX_POINTS];
        for &(offset, normal_force) in self
            .normal_forces
            .iter()
            .filter(|(_, normal_force)| *normal_force > 0.0)
        {
            let distance = |index: &usize| points[*index].offset.distance_squared(offset);
            let nearest = (0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            shares[nearest.unwrap_or(0)] += normal_force;
        }
        shares
    }

    /// Whether values from a checkpoint are in range.
    pub fn is_sound(&self, bodies: usize) -> bool {
        let is_finite = |(offset, normal_force): &(DVec3, f64)| {
            offset.is_finite() && (0.0..f64::INFINITY).contains(normal_force)
        };
        (self.pair[0] as usize) < bodies
            && self.normal_forces.iter().all(is_finite)
            && (self.friction + self.torque).is_finite()
    }
}

/// The warm starts of all contacts. Those with the same first body form a linked list.
#[derive(Default)]
pub(super) struct WarmStarts {
    all: Vec<WarmStart>,
    /// For each body, the index at which its list starts.
    heads: Vec<u32>,
    /// For each warm start, its second body and the next index in its list.
    chain: Vec<[u32; 2]>,
}

impl WarmStarts {
    pub fn new(bodies: usize, all: Vec<WarmStart>) -> Self {
        let mut heads = vec![NONE; bodies];
        let prepend = |(warm_start, index): (&WarmStart, u32)| {
            [
                warm_start.pair[1],
                std::mem::replace(&mut heads[warm_start.pair[0] as usize], index),
            ]
        };
        let chain = all.iter().zip(0..).map(prepend).collect();
        Self { all, heads, chain }
    }

    pub fn all(&self) -> &[WarmStart] {
        &self.all
    }

    /// The warm starts whose first body is this one.
    pub fn of(&self, first: u32) -> impl Iterator<Item = &WarmStart> {
        self.list(first).map(|(index, _)| &self.all[index])
    }

    /// The index and the second body of each warm start in one body's list.
    fn list(&self, first: u32) -> impl Iterator<Item = (usize, u32)> {
        let mut index = self.heads.get(first as usize).copied().unwrap_or(NONE) as usize;
        std::iter::from_fn(move || {
            let [second, next] = *self.chain.get(index)?;
            Some((std::mem::replace(&mut index, next as usize), second))
        })
    }

    pub fn find(&self, [first, second]: BodyPair) -> Option<&WarmStart> {
        let found = self.list(first).find(|&(_, partner)| partner == second);
        found.map(|(index, _)| &self.all[index])
    }
}
