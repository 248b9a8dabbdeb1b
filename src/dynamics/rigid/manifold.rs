//! Contact manifolds: where two bodies touch, or soon will, in at most four points.

use glam::DVec3;

use super::body::{Body, BodyPair, Status};
use super::step::Step;
use crate::query::{ContactPoint, Solid};

/// Bodies count as touching within this gap, as a share of the smaller inradius.
pub(super) const SLOP: f64 = 0.004;
/// Within this gap, as a share of the smaller inradius, even bodies at rest get a manifold.
pub(super) const NEAR: f64 = 0.04;

pub(super) const MAX_POINTS: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct ManifoldPoint {
    /// From the first body's centre.
    pub offset: DVec3,
    /// The separation along the normal. It is negative in an overlap.
    pub gap: f64,
}

/// The contact points of two bodies, which share one normal.
#[derive(Clone, Copy)]
pub(super) struct Manifold {
    pub pair: BodyPair,
    /// From the first body towards the second.
    pub normal: DVec3,
    /// From the first body's centre to the second's nearest image.
    pub between: DVec3,
    points: [ManifoldPoint; MAX_POINTS],
    count: u8,
    /// Whether the contact is for the support stage: it is too slow or too deep to be an impact.
    pub is_resting: bool,
}

impl Manifold {
    /// A speculative manifold, of the points that may close within the step. A pair that moves
    /// further than its smaller radius in a step gets no allowance for that motion: its points
    /// would be wrong by the time it met, so it is left to the impact stage.
    pub fn speculative(
        pair: BodyPair,
        bodies: &[Body],
        solids: &[Solid],
        step: &Step,
    ) -> Option<Self> {
        let [a, b] = pair.map(|index| &bodies[index as usize]);
        let inradius = a.inradius.min(b.inradius);
        let surface_speeds = a.lever_arm() * a.spin.length() + b.lever_arm() * b.spin.length();
        let travel = (a.velocity.distance(b.velocity) + surface_speeds) * step.dt;
        let travel = if travel <= a.radius.min(b.radius) {
            travel
        } else {
            0.0
        };
        let margin = NEAR * inradius + step.resting_speed * step.dt + travel;
        let shift = step.image_shift(b, a);
        let between = b.position + shift - a.position;
        if between.length_squared() > (a.radius + b.radius + margin).powi(2) {
            return None;
        }
        let other = solids[pair[1] as usize].shifted(shift);
        let mut manifold = Self::new(
            pair,
            a,
            [&solids[pair[0] as usize], &other],
            between,
            margin,
        )?;
        let is_resting = |point: &ManifoldPoint| {
            let first = a.spin.cross(point.offset);
            let second = b.spin.cross(point.offset - between);
            let parting = manifold
                .normal
                .dot(b.velocity + second - a.velocity - first);
            point.gap < -SLOP * inradius
                || parting.abs() < step.resting_speed
                    && point.gap < SLOP * inradius + step.resting_speed * step.dt
        };
        let has_stalled = a.status == Status::Stalled || b.status == Status::Stalled;
        manifold.is_resting = has_stalled || manifold.points().iter().any(is_resting);
        Some(manifold)
    }

    /// The manifold of two bodies that have been moved to their time of impact.
    pub fn at_impact(pair: BodyPair, [a, b]: [&Body; 2], step: &Step) -> Option<Self> {
        let shift = step.image_shift(b, a);
        let first = a.solid();
        let second = b.solid().shifted(shift);
        let margin = first.gap(&second) + 0.1 * SLOP * a.inradius.min(b.inradius);
        let between = b.position + shift - a.position;
        Self::new(pair, a, [&first, &second], between, margin)
    }

    #[inline]
    fn new(
        pair: BodyPair,
        body: &Body,
        [first, second]: [&Solid; 2],
        between: DVec3,
        margin: f64,
    ) -> Option<Self> {
        let contact = first.contact(second, margin)?;
        let mut manifold = Self {
            pair,
            normal: contact.normal().into(),
            between,
            points: Default::default(),
            count: 0,
            is_resting: false,
        };
        let points = contact.points();
        let kept = match points.len() {
            0..=MAX_POINTS => u32::MAX,
            _ => widest_four(points, manifold.normal, SLOP * body.inradius),
        };
        for (_, point) in points
            .iter()
            .enumerate()
            .filter(|(index, _)| kept >> index & 1 == 1)
        {
            manifold.points[usize::from(manifold.count)] = ManifoldPoint {
                offset: DVec3::from(point.position) - body.position,
                gap: -point.depth,
            };
            manifold.count += 1;
        }
        Some(manifold)
    }

    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.count.into()]
    }
}

/// Picks up to four points that span the contact: a deepest one, the one furthest from it, and the
/// furthest to each side of the line through those two. Returns a mask of their indices.
fn widest_four(points: &[ContactPoint], normal: DVec3, slop: f64) -> u32 {
    let best = |score: &dyn Fn(DVec3, f64) -> f64| {
        let score = |index: &usize| score(points[*index].position.into(), points[*index].depth);
        (0..points.len())
            .max_by(|a, b| score(a).total_cmp(&score(b)))
            .unwrap_or(0)
    };
    // Among points of about one depth, a fixed direction picks the same one from step to step.
    let origin = DVec3::from(points[0].position);
    let tie_breaker = DVec3::new(0.36, 0.48, 0.8);
    let deepest = points
        .iter()
        .map(|point| point.depth)
        .fold(f64::MIN, f64::max);
    let first = best(&|at, depth| match depth >= deepest - slop {
        true => tie_breaker.dot(at - origin),
        false => f64::MIN,
    });
    let start = DVec3::from(points[first].position);
    let second = best(&|at, _| at.distance_squared(start));
    let across = normal.cross(DVec3::from(points[second].position) - start);
    let sides = [1.0, -1.0].map(|side| best(&|at, _| side * across.dot(at - start)));
    1 << first | 1 << second | 1 << sides[0] | 1 << sides[1]
}
