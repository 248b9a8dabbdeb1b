//! Rays, and spheres and boxes that are swept along a line.

use glam::DVec3;

use super::bodies::Index;
use super::cast_distance::{Obstacle, flattened};
use super::hit::Hit;
use super::real::Real;
use super::tree::Ray;
use super::validate::check_distance;
use crate::geometry::{Body, MAX_IMAGE_PERIODS, MAX_MAGNITUDE, Rounded};
use crate::{Domain, Error, Result, Shape, Sphere};

/// The most periods that a cast may cross along one axis, since each takes time.
const MAX_PERIODS: f64 = 10_000.0;

/// A ray, or a sphere or a box that moves in a straight line without turning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cast<T = f32> {
    shape: Shape<T>,
    direction: [T; 3],
    max_distance: f64,
}

impl<T: Real> Cast<T> {
    /// A ray. `direction` may have any length, and distances are not scaled by it. `max_distance`
    /// may be infinite, unless the domain is periodic.
    pub fn ray(origin: [T; 3], direction: [T; 3], max_distance: f64) -> Self {
        Self::shape(Sphere::new(origin, T::default()), direction, max_distance)
    }

    /// A sphere or a box that starts where it is, and moves as a [ray](Self::ray) does.
    pub fn shape(shape: impl Into<Shape<T>>, direction: [T; 3], max_distance: f64) -> Self {
        Self {
            shape: shape.into(),
            direction,
            max_distance,
        }
    }
}

/// What a cast should do with a body that it has met. A distance here is that to your own shape,
/// which must lie inside the stored one. To take the stored shape as it is, give [`Hit::distance`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CastAction {
    /// Passes through the body.
    Skip,
    /// Takes a hit at this distance, and goes on looking for a nearer one.
    Clip(f64),
    /// Takes a hit at this distance, and looks no further. It suits a line of sight, which any hit
    /// blocks.
    Stop(f64),
}

/// A cast that has been checked.
struct Path {
    shape: Rounded,
    /// Of unit length.
    direction: DVec3,
    length: f64,
}

/// Receives each body that a cast meets, and returns how far the cast still reaches. A negative
/// reach ends it.
type OnHit<'a> = &'a mut dyn FnMut(Hit) -> f64;

impl<T: Real> Index<T> {
    /// The first body along a ray, within `max_distance`. Of bodies equally far, it is the one in
    /// the lowest slot.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    pub fn cast_ray(
        &self,
        origin: [T; 3],
        direction: [T; 3],
        max_distance: f64,
    ) -> Result<Option<Hit>> {
        let ray = Cast::ray(origin, direction, max_distance);
        self.cast(ray, |hit| CastAction::Clip(hit.distance))
    }

    /// The first hit that `test` takes. It is shown the bodies in the way, roughly from near to far,
    /// but none beyond a hit that it has taken. A distance past the cast's end counts as a miss. In
    /// a periodic domain, each image of a body is a hit of its own.
    ///
    /// Only the tree does this quickly in a domain that is not periodic.
    ///
    /// # Errors
    /// If a value is not finite, the direction is zero, a distance is negative or NaN, or the cast
    /// crosses over 10,000 periods.
    pub fn cast(
        &self,
        cast: Cast<T>,
        mut test: impl FnMut(Hit) -> CastAction,
    ) -> Result<Option<Hit>> {
        let mut first: Option<Hit> = None;
        let mut outcome = Ok(());
        self.follow(cast, &mut |hit| {
            let action = test(hit);
            if let CastAction::Clip(distance) | CastAction::Stop(distance) = action {
                outcome = check_distance("distance", distance);
                let is_in_reach = distance <= cast.max_distance;
                // Adding zero turns -0.0 into 0.0, with which it should tie.
                let distance = distance + 0.0;
                let hit = Hit { distance, ..hit };
                if is_in_reach && first.is_none_or(|first| hit.order(&first).is_lt()) {
                    first = Some(hit);
                }
                if outcome.is_err() || is_in_reach && matches!(action, CastAction::Stop(_)) {
                    return -1.0;
                }
            }
            first.map_or(cast.max_distance, |first| first.distance)
        })?;
        outcome.map(|()| first)
    }

    /// Every hit along a cast, from near to far, with ties by slot. `test` gives the distance to
    /// your own shape, or `None` to skip the body.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    pub fn cast_all(
        &self,
        cast: Cast<T>,
        mut test: impl FnMut(Hit) -> Option<f64>,
    ) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        self.follow(cast, &mut |hit| {
            let distance = test(hit).map(|distance| distance + 0.0);
            hits.extend(distance.map(|distance| Hit { distance, ..hit }));
            cast.max_distance
        })?;
        for hit in &hits {
            check_distance("distance", hit.distance)?;
        }
        hits.retain(|hit| hit.distance <= cast.max_distance);
        hits.sort_by(Hit::order);
        Ok(hits)
    }

    fn follow(&self, cast: Cast<T>, on_hit: OnHit) -> Result<()> {
        let shape = self.checked_probe(cast.shape.rounded())?;
        let domain = &self.accelerator.frame.domain;
        let given = flattened(cast.direction.map(Into::into), domain);
        let Some(direction) = (given / given.abs().max_element()).try_normalize() else {
            let reason = format!("is {given}, and must be finite and not zero");
            return Err(Error::setting("direction", reason));
        };
        check_distance("max_distance", cast.max_distance)?;
        let path = Path {
            shape,
            direction,
            length: cast.max_distance,
        };
        if domain.any_periodic() {
            path.check_periods(domain)?;
            self.follow_through_images(&path, on_hit);
        } else {
            self.follow_directly(&path, on_hit);
        }
        Ok(())
    }

    fn follow_directly(&self, path: &Path, on_hit: OnHit) {
        let frame = &self.accelerator.frame;
        let mut reach = path.length;
        let mut test = |slot: u32| {
            let obstacle = Obstacle::new(&path.shape, &self.rounded(slot), &frame.domain);
            let found = obstacle.distance_along(path.direction);
            if let Some(distance) = found.filter(|&distance| distance <= reach) {
                reach = on_hit(Hit::new(self.handle_of(slot), distance, [0.0; 3]));
            }
            frame.local_distance(reach)
        };
        let bounds = frame.bounds(&path.shape);
        match self.tree().filter(|_| !bounds.is_clamped()) {
            Some(tree) => {
                let ray = Ray::new(&bounds, path.direction.into());
                tree.cast(&ray, frame.local_distance(path.length), &mut test);
            }
            None => self.iter().for_each(|(handle, _)| _ = test(handle.slot)),
        }
    }

    /// Goes along the path in short steps, and searches the box around each. That search knows
    /// about periodic images. A hit belongs to the step in which it begins, so none comes twice.
    fn follow_through_images(&self, path: &Path, on_hit: OnHit) {
        let domain = &self.accelerator.frame.domain;
        let step = path.step_length(domain, self.len());
        let mut reach = path.length;
        let mut start = 0.0;
        while start <= reach {
            let end = start + step;
            // No body is this far away, and a further point might overflow.
            let last = end.min(reach).min(8.0 * MAX_MAGNITUDE);
            let [from, to] = [start, last].map(|distance| path.direction * distance);
            let travel = [from.min(to), from.max(to)];
            let swept = Rounded {
                min: (DVec3::from(path.shape.min) + travel[0]).into(),
                max: (DVec3::from(path.shape.max) + travel[1]).into(),
                ..path.shape
            };
            let rounding = 16.0 * f64::EPSILON * travel[0].abs().max(travel[1]).max_element();
            self.accelerator
                .search::<false>(&swept, rounding, |slot, _| {
                    let obstacle = Obstacle::new(&path.shape, &self.rounded(slot), domain);
                    for shift in images_near(&obstacle, travel, domain) {
                        let found = obstacle.shifted(shift).distance_along(path.direction);
                        let is_due = |distance: &f64| (start..end).contains(distance);
                        if let Some(distance) = found.filter(is_due).filter(|&found| found <= reach)
                        {
                            reach = on_hit(Hit::new(self.handle_of(slot), distance, shift.into()));
                        }
                    }
                });
            start = end;
        }
    }
}

impl Path {
    fn check_periods(&self, domain: &Domain) -> Result<()> {
        let is_short = |axis: usize| {
            self.length * self.direction[axis].abs() <= MAX_PERIODS * domain.length(axis)
        };
        if (0..3).all(|axis| !domain.is_periodic(axis) || is_short(axis)) {
            return Ok(());
        }
        let reason = format!(
            "is {:?}; in a periodic domain it must be finite, and cross at most {MAX_PERIODS} periods",
            self.length
        );
        Err(Error::setting("max_distance", reason))
    }

    /// A step over which the shape passes a few bodies, and at most half a period. It is infinite
    /// if the path follows no periodic axis.
    fn step_length(&self, domain: &Domain, bodies: usize) -> f64 {
        let bodies_across = (bodies as f64).powf(1.0 / domain.dim() as f64);
        let along = |axis: usize| {
            let period = domain.length(axis);
            let travel = (2.0 * period / bodies_across).max(2.0 * self.shape.half_width(axis));
            travel.min(0.5 * period) / self.direction[axis].abs()
        };
        let periodic = (0..3).filter(|&axis| domain.is_periodic(axis));
        periodic.map(along).fold(f64::INFINITY, f64::min)
    }
}

/// The shifts of the obstacle's images that may be the nearest one to some point of a box.
fn images_near(
    obstacle: &Obstacle,
    corners: [DVec3; 2],
    domain: &Domain,
) -> impl Iterator<Item = DVec3> {
    let centre = obstacle.low.midpoint(obstacle.high);
    let half_widths = 0.5 * (obstacle.high - obstacle.low) + obstacle.radius;
    let along = move |axis: usize, shift: DVec3| {
        let mut periods = 0..=0;
        if domain.is_periodic(axis) {
            let period = domain.length(axis);
            // A tilted edge also shifts the lower axes, so a further image may be the one that fits.
            let spread = match domain.is_tilted_on(axis) {
                true => (half_widths[axis] / period + 0.501).min(MAX_IMAGE_PERIODS + 1.0) as i64,
                false => 0,
            };
            let nearest = |corner: DVec3| ((corner - centre - shift)[axis] / period).round() as i64;
            periods = nearest(corners[0]).saturating_sub(spread)
                ..=nearest(corners[1]).saturating_add(spread);
        }
        periods.map(move |periods| shift + DVec3::from(domain.edge(axis)) * periods as f64)
    };
    along(2, DVec3::ZERO)
        .flat_map(move |shift| along(1, shift))
        .flat_map(move |shift| along(0, shift))
}
