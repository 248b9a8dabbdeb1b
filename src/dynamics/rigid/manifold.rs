//! Contact manifolds: where two bodies touch, or soon will, in at most four points.

use glam::DVec3;

use super::body::{Body, BodyPair, Shape, Status};
use super::step::Step;
use super::time_of_impact::delay_of_impact;
use crate::query::{Moving, Solid};

/// Bodies count as touching within this gap, as a share of the smaller inradius.
pub(super) const SLOP: f64 = 0.004;
/// Within this gap, as a share of the smaller inradius, even bodies at rest get a manifold.
pub(super) const NEAR: f64 = 0.04;

/// How close two bodies are brought at an impact, as a share of the smaller inradius.
pub(super) const TOLERANCE: f64 = SLOP / 40.0;
/// The points within this gap of the nearest take part in an impact, as a share of the smaller
/// inradius.
pub(super) const IMPACT_MARGIN: f64 = 0.1 * SLOP;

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
    /// Whether it stands for a surface of several [flush tiles](super::seams).
    pub spans_seam: bool,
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
        let margin = speculative_margin([a, b], step);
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
        manifold.classify([a, b], step);
        Some(manifold)
    }

    /// Sets [`is_resting`](Self::is_resting).
    #[inline]
    pub fn classify(&mut self, [a, b]: [&Body; 2], step: &Step) {
        let slop = SLOP * a.inradius.min(b.inradius);
        let is_resting = |point: &ManifoldPoint| {
            point.gap < -slop
                || self.approach(point, [a, b]).abs() < step.resting_speed
                    && point.gap < slop + step.resting_speed * step.dt
        };
        let has_stalled = a.status == Status::Stalled || b.status == Status::Stalled;
        self.is_resting = has_stalled || self.points().iter().any(is_resting);
    }

    /// How fast the gap at one of its points shrinks.
    #[inline]
    pub fn approach(&self, point: &ManifoldPoint, [a, b]: [&Body; 2]) -> f64 {
        let first = a.velocity + a.spin.cross(point.offset);
        let second = b.velocity + b.spin.cross(point.offset - self.between);
        self.normal.dot(first - second)
    }

    /// If the bodies are apart and about to collide, takes the normal and the points from where
    /// they will meet. A glancing blow would otherwise go off at the wrong angle. If they turn out
    /// to miss each other, no points are left.
    pub fn look_ahead(&mut self, [a, b]: [&Body; 2], step: &Step) {
        let inradius = a.inradius.min(b.inradius);
        let closes = |point: &ManifoldPoint| self.approach(point, [a, b]) * step.dt > point.gap;
        let is_flat = self.spans_seam || matches!(b.shape, Shape::Plane { .. });
        if is_flat || self.gap() <= SLOP * inradius || !self.points().iter().any(closes) {
            return;
        }
        let mut moved = [*a, *b];
        moved[1].position = a.position + self.between;
        let moving = moved.each_ref().map(|body| Moving {
            shape: body.solid(),
            velocity: body.velocity,
            spin: body.spin,
        });
        // Looking beyond the step allows for the speed that the bodies may gain within it.
        let Some(delay) = delay_of_impact(moving, 2.0 * step.dt, TOLERANCE * inradius) else {
            self.count = 0;
            return;
        };
        for body in &mut moved {
            body.position += body.velocity * delay;
            body.turn(body.spin * delay);
        }
        let solids = moved.each_ref().map(Body::solid);
        let between = moved[1].position - moved[0].position;
        let margin = speculative_margin([a, b], step);
        if let Some(ahead) = Self::new(self.pair, &moved[0], solids.each_ref(), between, margin) {
            *self = ahead;
            for (point, then) in self.points.iter_mut().zip(ahead.points()) {
                point.gap = (then.gap + ahead.approach(then, [a, b]) * delay).max(0.0);
            }
        }
    }

    /// The manifold of two bodies that have been moved to their time of impact.
    pub fn at_impact(pair: BodyPair, [a, b]: [&Body; 2], step: &Step) -> Option<Self> {
        let shift = step.image_shift(b, a);
        let first = a.solid();
        let second = b.solid().shifted(shift);
        let margin = first.gap(&second) + IMPACT_MARGIN * a.inradius.min(b.inradius);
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
            spans_seam: false,
        };
        let points = contact.points().iter().map(|point| ManifoldPoint {
            offset: DVec3::from(point.position) - body.position,
            gap: -point.depth,
        });
        if points.len() > MAX_POINTS {
            manifold.set_points(&points.collect::<Vec<_>>(), body);
        } else {
            points.for_each(|point| manifold.push(point));
        }
        Some(manifold)
    }

    #[inline]
    fn push(&mut self, point: ManifoldPoint) {
        self.points[usize::from(self.count)] = point;
        self.count += 1;
    }

    /// Replaces its points with up to four that span these. `body` is its first body.
    pub fn set_points(&mut self, points: &[ManifoldPoint], body: &Body) {
        self.count = 0;
        let mut kept = outline(points, self.normal, SLOP * body.inradius);
        kept.sort_unstable();
        kept.into_iter().for_each(|index| self.push(points[index]));
    }

    /// The smallest gap of its points.
    pub fn gap(&self) -> f64 {
        let gaps = self.points().iter().map(|point| point.gap);
        gaps.fold(f64::INFINITY, f64::min)
    }

    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.count.into()]
    }
}

/// The widest gap at which two bodies get a [speculative](Manifold::speculative) point.
#[inline]
fn speculative_margin([a, b]: [&Body; 2], step: &Step) -> f64 {
    let surface_speeds = a.lever_arm() * a.spin.length() + b.lever_arm() * b.spin.length();
    let travel = (a.velocity.distance(b.velocity) + surface_speeds) * step.dt;
    let travel = if travel <= a.radius.min(b.radius) {
        travel
    } else {
        0.0
    };
    NEAR * a.inradius.min(b.inradius) + step.resting_speed * step.dt + travel
}

/// The indices of up to four corners of the points' convex hull, as seen along the normal. The
/// first two are a deepest point and the one furthest from it. Each of the others is the point
/// furthest outside the outline so far, if that is by more than `slop`.
fn outline(points: &[ManifoldPoint], normal: DVec3, slop: f64) -> Vec<usize> {
    let best = |score: &dyn Fn(&ManifoldPoint) -> f64| {
        let scores = points.iter().map(score).enumerate();
        scores.max_by(|a, b| a.1.total_cmp(&b.1))
    };
    // Among points of about one depth, a fixed direction picks the same corner from step to step.
    let tie_breaker = SLOP * DVec3::new(0.36, 0.48, 0.8);
    let Some((first, _)) = best(&|point| tie_breaker.dot(point.offset) - point.gap) else {
        return Vec::new();
    };
    let mut corners = Vec::with_capacity(MAX_POINTS);
    corners.push(first);
    let furthest = best(&|point| point.offset.distance_squared(points[first].offset));
    corners.extend(furthest.and_then(|(index, square)| (square > slop * slop).then_some(index)));
    while (2..MAX_POINTS).contains(&corners.len()) {
        let beyond_side = |side: usize| {
            let [from, to] = [side, side + 1].map(|at| points[corners[at % corners.len()]].offset);
            let outward = (to - from).cross(normal).normalize_or_zero();
            let (index, distance) = best(&|point| outward.dot(point.offset - from))?;
            (distance > slop).then_some((side, index, distance))
        };
        let beyond = (0..corners.len()).filter_map(beyond_side);
        let Some((side, index, _)) = beyond.max_by(|a, b| a.2.total_cmp(&b.2)) else {
            break;
        };
        corners.insert(side + 1, index);
    }
    corners
}
