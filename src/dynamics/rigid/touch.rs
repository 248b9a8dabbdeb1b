//! Where two bodies touch, or soon will, in at most four points.

use glam::DVec3;

use super::Step;
use super::body::{Body, Status};
use super::links::Link;
use crate::query::{ContactPoint, Solid};

/// Shares of the thinner body's half thickness. Within the first gap bodies count as touching, and
/// within the second they are watched even at rest.
pub(super) const SLOP: f64 = 0.004;
pub(super) const NEAR: f64 = 0.04;

pub(super) const MAX_POINTS: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    /// From the first body's centre.
    pub offset: DVec3,
    pub gap: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub link: Link,
    /// From the first body towards the second.
    pub normal: DVec3,
    /// From the first body's centre to the second's nearest image.
    pub between: DVec3,
    spots: [Spot; MAX_POINTS],
    count: u8,
    /// Whether it needs the contact solver: it lasts, or is too deep for an impact.
    pub is_resting: bool,
}

impl Touch {
    /// Whatever may close within the step, but for what is too fast to judge from where it starts.
    pub fn ahead(link: Link, bodies: &[Body], solids: &[Solid], step: &Step) -> Option<Self> {
        let [a, b] = link.map(|index| &bodies[index as usize]);
        let thinness = a.thinness.min(b.thinness);
        let swings = a.lever() * a.spin.length() + b.lever() * b.spin.length();
        let travel = (a.velocity.distance(b.velocity) + swings) * step.dt;
        let travel = if travel <= a.radius.min(b.radius) {
            travel
        } else {
            0.0
        };
        let margin = NEAR * thinness + step.resting_speed * step.dt + travel;
        let shift = step.image_of(b, a);
        let between = b.position + shift - a.position;
        if between.length_squared() > (a.radius + b.radius + margin).powi(2) {
            return None;
        }
        let other = solids[link[1] as usize].shifted(shift);
        let mut touch = Self::new(
            link,
            (a, &solids[link[0] as usize]),
            (between, &other),
            margin,
        )?;
        let is_lasting = |spot: &Spot| {
            let (first, second) = (
                a.spin.cross(spot.offset),
                b.spin.cross(spot.offset - between),
            );
            let parting = touch.normal.dot(b.velocity + second - a.velocity - first);
            spot.gap < -SLOP * thinness
                || parting.abs() < step.resting_speed
                    && spot.gap < SLOP * thinness + step.resting_speed * step.dt
        };
        let has_stalled = a.status == Status::Stalled || b.status == Status::Stalled;
        touch.is_resting = has_stalled || touch.spots().iter().any(is_lasting);
        Some(touch)
    }

    /// The nearest points of two bodies that have been brought to their impact.
    pub fn at_impact(link: Link, [a, b]: [&Body; 2], step: &Step) -> Option<Self> {
        let shift = step.image_of(b, a);
        let (first, second) = (a.solid(), b.solid().shifted(shift));
        let margin = first.gap(&second) + 0.1 * SLOP * a.thinness.min(b.thinness);
        Self::new(
            link,
            (a, &first),
            (b.position + shift - a.position, &second),
            margin,
        )
    }

    #[inline]
    fn new(
        link: Link,
        (body, first): (&Body, &Solid),
        (between, second): (DVec3, &Solid),
        margin: f64,
    ) -> Option<Self> {
        let contact = first.contact(second, margin)?;
        let mut touch = Self {
            link,
            normal: contact.normal().into(),
            between,
            spots: Default::default(),
            count: 0,
            is_resting: false,
        };
        let points = contact.points();
        let kept = match points.len() {
            0..=MAX_POINTS => u32::MAX,
            _ => widest_four(points, touch.normal, SLOP * body.thinness),
        };
        for (_, point) in points
            .iter()
            .enumerate()
            .filter(|(index, _)| kept >> index & 1 == 1)
        {
            touch.spots[usize::from(touch.count)] = Spot {
                offset: DVec3::from(point.position) - body.position,
                gap: -point.depth,
            };
            touch.count += 1;
        }
        Some(touch)
    }

    pub fn spots(&self) -> &[Spot] {
        &self.spots[..self.count.into()]
    }
}

/// A bit for each of a deepest point, the furthest from it, and the furthest to each side of those.
fn widest_four(points: &[ContactPoint], normal: DVec3, slop: f64) -> u32 {
    let best = |score: &dyn Fn(DVec3, f64) -> f64| {
        let score = |index: &usize| score(points[*index].position.into(), points[*index].depth);
        (0..points.len())
            .max_by(|a, b| score(a).total_cmp(&score(b)))
            .unwrap_or(0)
    };
    // Among points of about one depth, a fixed direction picks the same one from step to step.
    let (origin, aside) = (DVec3::from(points[0].position), DVec3::new(0.36, 0.48, 0.8));
    let deepest = points
        .iter()
        .map(|point| point.depth)
        .fold(f64::MIN, f64::max);
    let first = best(&|at, depth| match depth >= deepest - slop {
        true => aside.dot(at - origin),
        false => f64::MIN,
    });
    let start = DVec3::from(points[first].position);
    let second = best(&|at, _| at.distance_squared(start));
    let across = normal.cross(DVec3::from(points[second].position) - start);
    let sides = [1.0, -1.0].map(|side| best(&|at, _| side * across.dot(at - start)));
    1 << first | 1 << second | 1 << sides[0] | 1 << sides[1]
}
