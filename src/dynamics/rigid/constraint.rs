//! One touch as impulses: a push at each point, and friction against sliding, twisting and rolling.
//!
//! Spins are [levelled](Body::levelling), so an arm both reads a spin and changes it.

use glam::{DMat3, DVec2, DVec3};

use super::body::{Body, Shape};
use super::loads::Load;
use super::touch::{MAX_POINTS, SLOP, Touch};
use crate::dynamics::soft::mixing::Finish;

/// A body's velocities, and how far they have carried it within the step.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    pub velocity: DVec3,
    pub spin: DVec3,
    pub shift: DVec3,
    pub turn: DVec3,
}

pub(super) type Ends<'a> = [&'a mut Motion; 2];

/// How each body's spin enters a speed, or how an impulse enters its spin.
#[derive(Clone, Copy, Default)]
struct Arms([DVec3; 2]);

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    arms: Arms,
    mass: f64,
    gap: f64,
    /// Its distance from the middle of the touch.
    lever: f64,
    /// How fast it was closing before any impulse.
    pub approach: f64,
    impulse: f64,
}

/// Friction about the normal.
struct Twist {
    arms: Arms,
    mass: f64,
    impulse: f64,
}

/// Friction along two directions at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Grip {
    arms: [Arms; 2],
    mass: f64,
    impulse: DVec2,
}

pub(super) struct Constraint {
    normal: DVec3,
    tangents: [DVec3; 2],
    mobility: [f64; 2],
    friction: f64,
    /// The most torque against rolling, for each unit of load.
    rolling: f64,
    slide: Grip,
    twist: Twist,
    /// The fastest that an overlap is undone.
    fastest_push: f64,
    restitution: f64,
}

/// A constraint with the parts whose number varies, which are stored apart.
pub(super) struct Joined<'a> {
    pub constraint: &'a mut Constraint,
    pub points: &'a mut [Point],
    pub roll: Option<&'a mut Grip>,
}

/// A damped spring, in the form that impulses need. See Catto, "Soft Constraints" (2011).
#[derive(Clone, Copy)]
pub(super) struct Spring {
    pub rate: f64,
    pub firmness: f64,
}

impl Motion {
    pub fn of(body: &Body) -> Self {
        Self {
            velocity: body.velocity,
            spin: body.levelled_spin(),
            ..Self::default()
        }
    }
}

impl Arms {
    #[inline(always)]
    fn speed(&self, first: DVec3, second: DVec3) -> f64 {
        self.0[1].dot(second) - self.0[0].dot(first)
    }

    #[inline(always)]
    fn give(&self, impulse: f64, [a, b]: &mut Ends) {
        a.spin -= self.0[0] * impulse;
        b.spin += self.0[1] * impulse;
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> f64 {
        self.0[0].dot(other.0[0]) + self.0[1].dot(other.0[1])
    }
}

impl Grip {
    /// One mass for both directions, the least there is, keeps friction opposite to the slip.
    fn new(arms: [Arms; 2], mobility: f64, impulse: DVec2) -> Self {
        let (first, second) = (arms[0].dot(&arms[0]), arms[1].dot(&arms[1]));
        let spread = DVec2::new(0.5 * (first - second), arms[0].dot(&arms[1])).length();
        let mass = (mobility + first.midpoint(second) + spread).recip();
        Self {
            arms,
            mass,
            impulse,
        }
    }

    /// Returns the change in the impulse, whose effect on the spins it has already had.
    #[inline(always)]
    fn resist(&mut self, slip: DVec2, limit: f64, ends: &mut Ends) -> DVec2 {
        let turning = self.arms.map(|arms| arms.speed(ends[0].spin, ends[1].spin));
        let mut wanted = self.impulse - (slip + DVec2::from(turning)) * self.mass;
        let square = wanted.length_squared();
        if square > limit * limit {
            wanted *= limit / square.sqrt();
        }
        let change = wanted - std::mem::replace(&mut self.impulse, wanted);
        self.give(change, ends);
        change
    }

    #[inline(always)]
    fn give(&self, impulse: DVec2, ends: &mut Ends) {
        self.arms[0].give(impulse.x, ends);
        self.arms[1].give(impulse.y, ends);
    }
}

impl Constraint {
    /// Adds its points to `points`, and gives the grip against rolling if it has one. `load` is what
    /// the pair bore in the last step, as impulses.
    pub fn new(
        touch: &Touch,
        [(a, level_a), (b, level_b)]: [(&Body, &DMat3); 2],
        (finish, push_rate): (Finish, f64),
        load: &Load,
        points: &mut Vec<Point>,
    ) -> (Self, Option<Grip>) {
        let (normal, spots, mobility) = (touch.normal, touch.spots(), a.mobility() + b.mobility());
        let tangents: [DVec3; 2] = normal.any_orthonormal_pair().into();
        let about = |axis: DVec3| Arms([level_a * axis, level_b * axis]);
        let at = |offset: DVec3, along: DVec3| {
            Arms([
                level_a * offset.cross(along),
                level_b * (offset - touch.between).cross(along),
            ])
        };
        // Points that are still apart should not draw the friction towards them.
        let thinness = a.thinness.min(b.thinness);
        let least = spots
            .iter()
            .map(|spot| spot.gap)
            .fold(f64::MAX, f64::min)
            .max(0.0);
        let (mut middle, mut total) = (DVec3::ZERO, 0.0);
        for spot in spots {
            let weight = (2.0 - (spot.gap - least) / (SLOP * thinness)).clamp(1e-6, 1.0);
            (middle, total) = (middle + spot.offset * weight, total + weight);
        }
        middle /= total;
        for (spot, impulse) in spots.iter().zip(load.shared_among(spots)) {
            let arms = at(spot.offset, normal);
            let turning = a.spin.cross(spot.offset) - b.spin.cross(spot.offset - touch.between);
            points.push(Point {
                arms,
                mass: (mobility + arms.dot(&arms)).recip(),
                gap: spot.gap,
                lever: spot.offset.distance(middle),
                approach: normal.dot(a.velocity - b.velocity + turning),
                impulse,
            });
        }
        let curvature = |body: &Body| {
            if body.shape == Shape::Ball {
                body.thinness.recip()
            } else {
                0.0
            }
        };
        let curvature = curvature(a) + curvature(b);
        let rolling = if curvature > 0.0 {
            finish.rolling_friction / curvature
        } else {
            0.0
        };
        let in_plane = |vector: DVec3| DVec2::from(tangents.map(|tangent| tangent.dot(vector)));
        let twist = about(normal);
        let constraint = Self {
            normal,
            tangents,
            mobility: [a.mobility(), b.mobility()],
            friction: finish.friction,
            rolling,
            slide: Grip::new(
                tangents.map(|along| at(middle, along)),
                mobility,
                in_plane(load.drag),
            ),
            twist: Twist {
                arms: twist,
                mass: twist.dot(&twist).recip(),
                impulse: normal.dot(load.couple),
            },
            fastest_push: push_rate * thinness,
            restitution: finish.restitution,
        };
        let roll =
            (rolling > 0.0).then(|| Grip::new(tangents.map(about), 0.0, in_plane(load.couple)));
        (constraint, roll)
    }

    #[inline(always)]
    fn give(&self, impulse: DVec3, [a, b]: &mut Ends) {
        a.velocity -= impulse * self.mobility[0];
        b.velocity += impulse * self.mobility[1];
    }

    #[inline(always)]
    fn in_space(&self, planar: DVec2) -> DVec3 {
        self.tangents[0] * planar.x + self.tangents[1] * planar.y
    }

    #[inline(always)]
    fn parting(&self, point: &Point, [a, b]: &Ends) -> f64 {
        self.normal.dot(b.velocity - a.velocity) + point.arms.speed(a.spin, b.spin)
    }

    #[inline(always)]
    fn push(&self, point: &Point, impulse: f64, ends: &mut Ends) {
        self.give(self.normal * impulse, ends);
        point.arms.give(impulse, ends);
    }
}

impl Joined<'_> {
    pub fn is_slack(&self) -> bool {
        self.points.iter().all(|point| point.impulse == 0.0)
    }

    /// The impulse on the second body.
    #[inline(always)]
    pub fn impulse(&self) -> DVec3 {
        let (this, load) = (
            &*self.constraint,
            self.points.iter().map(|point| point.impulse).sum::<f64>(),
        );
        this.normal * load + this.in_space(this.slide.impulse)
    }

    /// Gives the impulses that were last found, as a first guess.
    #[inline(always)]
    pub fn repeat(&self, ends: &mut Ends) {
        let this = &*self.constraint;
        this.give(self.impulse(), ends);
        for point in &*self.points {
            point.arms.give(point.impulse, ends);
        }
        this.twist.arms.give(this.twist.impulse, ends);
        this.slide.give(this.slide.impulse, ends);
        self.roll
            .iter()
            .for_each(|roll| roll.give(roll.impulse, ends));
    }

    /// Keeps gaps from closing within a substep of `1 / frequency`. Overlaps open as `spring` says,
    /// or with none only stop deepening.
    #[inline(always)]
    pub fn support(&mut self, frequency: f64, spring: Option<Spring>, ends: &mut Ends) {
        let this = &*self.constraint;
        let moved = this.normal.dot(ends[1].shift - ends[0].shift);
        for point in &mut *self.points {
            let gap = point.gap + moved + point.arms.speed(ends[0].turn, ends[1].turn);
            let (allowed, firmness) = match spring {
                _ if gap > 0.0 => (gap * frequency, 1.0),
                Some(spring) => ((gap * spring.rate).max(-this.fastest_push), spring.firmness),
                None => (0.0, 1.0),
            };
            let rigid = point.impulse - point.mass * (this.parting(point, ends) + allowed);
            let wanted = (firmness * rigid).max(0.0);
            this.push(point, wanted - point.impulse, ends);
            point.impulse = wanted;
        }
    }

    /// Friction, within what the points' impulses allow. It never adds energy.
    #[inline(always)]
    pub fn rub(&mut self, ends: &mut Ends) {
        let this = &mut *self.constraint;
        let (mut load, mut moment) = (0.0, 0.0);
        for point in &*self.points {
            (load, moment) = (load + point.impulse, moment + point.impulse * point.lever);
        }
        let limit = this.friction * moment + this.rolling * load;
        let twist = &mut this.twist;
        if limit > 0.0 || twist.impulse != 0.0 {
            let wanted = twist.impulse - twist.mass * twist.arms.speed(ends[0].spin, ends[1].spin);
            let wanted = wanted.min(limit).max(-limit);
            twist.arms.give(wanted - twist.impulse, ends);
            twist.impulse = wanted;
        }
        if let Some(roll) = &mut self.roll {
            roll.resist(DVec2::ZERO, this.rolling * load, ends);
        }
        if load > 0.0 || this.slide.impulse != DVec2::ZERO {
            let relative = ends[1].velocity - ends[0].velocity;
            let slip = this.tangents.map(|tangent| tangent.dot(relative));
            let change = this.slide.resist(slip.into(), this.friction * load, ends);
            this.give(this.in_space(change), ends);
        }
    }

    /// Pushes until each point parts at no less than its target, if it has one. Returns the impulses.
    fn drive(
        &self,
        target: impl Fn(&Point) -> Option<f64>,
        rounds: usize,
        ends: &mut Ends,
    ) -> [f64; MAX_POINTS] {
        let (this, mut impulses) = (&*self.constraint, [0.0; MAX_POINTS]);
        for _ in 0..if self.points.len() > 1 { rounds } else { 1 } {
            let mut changes = 0.0;
            for (point, impulse) in self.points.iter().zip(&mut impulses) {
                let Some(target) = target(point) else {
                    continue;
                };
                let change = (point.mass * (target - this.parting(point, ends))).max(-*impulse);
                this.push(point, change, ends);
                (*impulse, changes) = (*impulse + change, changes + change.abs());
            }
            if changes <= 1e-14 * impulses.iter().sum::<f64>() {
                break;
            }
        }
        impulses
    }

    /// Gives back the restitution's share of each approach above `least`. Returns the impulse.
    #[inline(always)]
    pub fn rebound(&self, least: f64, rounds: usize, ends: &mut Ends) -> DVec3 {
        let Constraint {
            restitution,
            normal,
            ..
        } = *self.constraint;
        let target = |point: &Point| {
            (point.approach > least && restitution > 0.0).then_some(restitution * point.approach)
        };
        normal * self.drive(target, rounds, ends).iter().sum::<f64>()
    }

    /// A whole impact, by Poisson's rule: the push that stops the approach, and then the
    /// restitution's share of it again. Returns false if nothing was approaching.
    pub fn strike(&mut self, rounds: usize, ends: &mut Ends) -> bool {
        let (stops, this) = (self.drive(|_| Some(0.0), rounds, ends), &*self.constraint);
        let (mut before, mut after) = (0.0, 0.0);
        for (point, stop) in self.points.iter().zip(stops) {
            (before, after) = (
                before + stop * point.approach,
                after + stop * this.parting(point, ends),
            );
        }
        // The quotient is 1 once the rounds converge, and keeps the energy exact if they do not.
        let scale = (1.0 + this.restitution) * before / (before + after);
        if !(scale > 0.0 && scale.is_finite()) {
            return false;
        }
        for (point, stop) in self.points.iter_mut().zip(stops) {
            this.push(point, (scale - 1.0) * stop, ends);
            point.impulse = scale * stop;
        }
        if this.friction > 0.0 || this.rolling > 0.0 {
            (0..rounds / 4).for_each(|_| self.rub(ends));
        }
        true
    }

    /// What it bears now, as impulses.
    pub fn load(&self, touch: &Touch) -> Load {
        let this = &*self.constraint;
        let rolling = self
            .roll
            .as_ref()
            .map_or(DVec3::ZERO, |roll| this.in_space(roll.impulse));
        let mut load = Load {
            link: touch.link,
            drag: this.in_space(this.slide.impulse),
            couple: rolling + this.normal * this.twist.impulse,
            ..Load::default()
        };
        for (kept, (spot, point)) in load
            .pushes
            .iter_mut()
            .zip(touch.spots().iter().zip(&*self.points))
        {
            *kept = (spot.offset, point.impulse);
        }
        load
    }
}
