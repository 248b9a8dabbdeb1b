//! The impulses at one manifold: a normal impulse at each point, and friction against sliding,
//! twisting and rolling.
//!
//! All angular velocities here are [scaled](Body::scaled_spin) so that the inertia tensor is the
//! identity. One vector for each body is then both the angular part of a constraint's Jacobian and
//! the change of spin that a unit impulse makes.

use glam::{DMat3, DVec2, DVec3};

use super::body::{Body, Shape};
use super::manifold::{MAX_POINTS, Manifold, SLOP};
use super::warm_start::WarmStart;
use crate::contact::SurfaceProperties;

/// The most iterations over the points of one impact.
const IMPACT_ITERATIONS: usize = 100;
/// The most iterations of the friction in one impact.
const FRICTION_ITERATIONS: usize = 25;
/// Those iterations end once one of them changes the impulses by less than this share.
const FRICTION_TOLERANCE: f64 = 1e-4;

/// A body's velocities while its constraints are solved.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    pub velocity: DVec3,
    pub spin: DVec3,
    /// The displacement since the step began.
    pub shift: DVec3,
    /// The rotation vector since the step began, scaled like the spin.
    pub turn: DVec3,
}

/// The two bodies of a constraint.
pub(super) type MotionPair<'a> = [&'a mut Motion; 2];

/// The angular part of one row of a constraint's Jacobian, for each of the two bodies.
#[derive(Clone, Copy, Default)]
struct AngularJacobian([DVec3; 2]);

/// The non-penetration constraint at one point of a manifold.
#[derive(Clone, Copy, Default)]
pub(super) struct NormalConstraint {
    jacobian: AngularJacobian,
    effective_mass: f64,
    gap: f64,
    /// Its distance from the centre of friction, which sets its share of the twisting friction.
    lever_arm: f64,
    /// How fast it was closing before any impulse.
    approach: f64,
    impulse: f64,
}

/// Friction about the normal.
#[derive(Clone, Copy)]
struct TwistFriction {
    jacobian: AngularJacobian,
    effective_mass: f64,
    impulse: f64,
}

/// Friction in two directions with one limit on their resultant: against sliding, or against
/// rolling.
#[derive(Clone, Copy, Default)]
pub(super) struct PlanarFriction {
    jacobian: [AngularJacobian; 2],
    effective_mass: f64,
    impulse: DVec2,
}

/// What the points of a manifold share: the contact's frame, its coefficients and its friction.
#[derive(Clone)]
pub(super) struct Constraint {
    normal: DVec3,
    tangents: [DVec3; 2],
    inverse_mass: [f64; 2],
    friction: f64,
    /// The most torque against rolling, for each unit of normal force.
    rolling: f64,
    slide: PlanarFriction,
    twist: TwistFriction,
    /// The highest speed at which an overlap is pushed apart.
    max_push_speed: f64,
    restitution: f64,
}

/// A constraint together with its points and its rolling friction. Those vary in number, and so are
/// stored apart from it.
pub(super) struct ConstraintView<'a> {
    pub constraint: &'a mut Constraint,
    pub points: &'a mut [NormalConstraint],
    pub roll: Option<&'a mut PlanarFriction>,
}

/// The state of one point of a contact.
#[derive(Clone, Copy)]
pub(super) struct Closing {
    pub gap: f64,
    /// How fast the gap shrinks.
    pub speed: f64,
}

/// A damped spring, in the form that impulses need. See Catto, "Soft Constraints" (2011).
#[derive(Clone, Copy)]
pub(super) struct Spring {
    /// The parting speed that is asked for, for each unit of overlap.
    pub rate: f64,
    /// The share of the rigid constraint's impulse that is applied.
    pub impulse_scale: f64,
}

impl Motion {
    pub fn of(body: &Body) -> Self {
        Self {
            velocity: body.velocity,
            spin: body.scaled_spin(),
            ..Self::default()
        }
    }
}

impl AngularJacobian {
    /// The part of the constraint's relative speed that comes from these two spins.
    #[inline(always)]
    fn speed(&self, first: DVec3, second: DVec3) -> f64 {
        self.0[1].dot(second) - self.0[0].dot(first)
    }

    #[inline(always)]
    fn apply(&self, impulse: f64, [a, b]: &mut MotionPair) {
        a.spin -= self.0[0] * impulse;
        b.spin += self.0[1] * impulse;
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> f64 {
        self.0[0].dot(other.0[0]) + self.0[1].dot(other.0[1])
    }
}

impl PlanarFriction {
    /// Both directions use the smallest effective mass of any direction in the plane. With two
    /// different masses, friction would not stay opposite to the slip.
    fn new(jacobian: [AngularJacobian; 2], inverse_mass: f64, impulse: DVec2) -> Self {
        let first = jacobian[0].dot(&jacobian[0]);
        let second = jacobian[1].dot(&jacobian[1]);
        let spread = DVec2::new(0.5 * (first - second), jacobian[0].dot(&jacobian[1])).length();
        let effective_mass = (inverse_mass + first.midpoint(second) + spread).recip();
        Self {
            jacobian,
            effective_mass,
            impulse,
        }
    }

    /// Moves the impulse towards stopping the slip, within `limit`. Applies the change to the
    /// spins, and returns it for the caller to apply to the linear velocities.
    #[inline(always)]
    fn resist(&mut self, slip: DVec2, limit: f64, motions: &mut MotionPair) -> DVec2 {
        let turning = self
            .jacobian
            .map(|jacobian| jacobian.speed(motions[0].spin, motions[1].spin));
        let mut wanted = self.impulse - (slip + DVec2::from(turning)) * self.effective_mass;
        let square = wanted.length_squared();
        if square > limit * limit {
            wanted *= limit / square.sqrt();
        }
        let change = wanted - std::mem::replace(&mut self.impulse, wanted);
        self.apply(change, motions);
        change
    }

    #[inline(always)]
    fn apply(&self, impulse: DVec2, motions: &mut MotionPair) {
        self.jacobian[0].apply(impulse.x, motions);
        self.jacobian[1].apply(impulse.y, motions);
    }
}

impl Constraint {
    /// Builds the constraint of a manifold, and appends its points to `points`. Also returns the
    /// rolling friction, if the contact has any.
    ///
    /// `push_rate` limits how fast an overlap is undone, in smaller inradii per unit time.
    /// `warm_start` holds the impulses to start from.
    pub fn new(
        manifold: &Manifold,
        [a, b]: [&Body; 2],
        [scaling_a, scaling_b]: [&DMat3; 2],
        coefficients: SurfaceProperties,
        push_rate: f64,
        warm_start: &WarmStart,
        points: &mut Vec<NormalConstraint>,
    ) -> (Self, Option<PlanarFriction>) {
        let normal = manifold.normal;
        let contact_points = manifold.points();
        let inverse_mass = a.inverse_mass() + b.inverse_mass();
        let tangents: [DVec3; 2] = normal.any_orthonormal_pair().into();
        let about = |axis: DVec3| AngularJacobian([scaling_a * axis, scaling_b * axis]);
        let at = |offset: DVec3, along: DVec3| {
            AngularJacobian([
                scaling_a * offset.cross(along),
                scaling_b * (offset - manifold.between).cross(along),
            ])
        };
        // Friction acts at the mean of the points. Those that are still apart get almost no weight.
        let inradius = a.inradius.min(b.inradius);
        let min_gap = contact_points
            .iter()
            .map(|contact_point| contact_point.gap)
            .fold(f64::MAX, f64::min)
            .max(0.0);
        let mut centre = DVec3::ZERO;
        let mut total = 0.0;
        for contact_point in contact_points {
            let weight = (2.0 - (contact_point.gap - min_gap) / (SLOP * inradius)).clamp(1e-6, 1.0);
            centre += contact_point.offset * weight;
            total += weight;
        }
        centre /= total;
        for (contact_point, impulse) in contact_points
            .iter()
            .zip(warm_start.shared_among(contact_points))
        {
            let jacobian = at(contact_point.offset, normal);
            let turning = a.spin.cross(contact_point.offset)
                - b.spin.cross(contact_point.offset - manifold.between);
            points.push(NormalConstraint {
                jacobian,
                effective_mass: (inverse_mass + jacobian.dot(&jacobian)).recip(),
                gap: contact_point.gap,
                lever_arm: contact_point.offset.distance(centre),
                approach: normal.dot(a.velocity - b.velocity + turning),
                impulse,
            });
        }
        let curvature = |body: &Body| {
            if body.shape == Shape::Ball {
                body.inradius.recip()
            } else {
                0.0
            }
        };
        let curvature = curvature(a) + curvature(b);
        let rolling = if curvature > 0.0 {
            coefficients.rolling_friction / curvature
        } else {
            0.0
        };
        let in_plane = |vector: DVec3| DVec2::from(tangents.map(|tangent| tangent.dot(vector)));
        let twist = about(normal);
        let constraint = Self {
            normal,
            tangents,
            inverse_mass: [a.inverse_mass(), b.inverse_mass()],
            friction: coefficients.friction,
            rolling,
            slide: PlanarFriction::new(
                tangents.map(|along| at(centre, along)),
                inverse_mass,
                in_plane(warm_start.friction),
            ),
            twist: TwistFriction {
                jacobian: twist,
                effective_mass: twist.dot(&twist).recip(),
                impulse: normal.dot(warm_start.torque),
            },
            max_push_speed: push_rate * inradius,
            restitution: coefficients.restitution,
        };
        let roll = (rolling > 0.0)
            .then(|| PlanarFriction::new(tangents.map(about), 0.0, in_plane(warm_start.torque)));
        (constraint, roll)
    }

    pub fn restitution(&self) -> f64 {
        self.restitution
    }

    #[inline(always)]
    fn apply(&self, impulse: DVec3, [a, b]: &mut MotionPair) {
        a.velocity -= impulse * self.inverse_mass[0];
        b.velocity += impulse * self.inverse_mass[1];
    }

    #[inline(always)]
    fn to_world(&self, planar: DVec2) -> DVec3 {
        self.tangents[0] * planar.x + self.tangents[1] * planar.y
    }

    #[inline(always)]
    fn parting_speed(&self, point: &NormalConstraint, [a, b]: &MotionPair) -> f64 {
        self.normal.dot(b.velocity - a.velocity) + point.jacobian.speed(a.spin, b.spin)
    }

    /// The gap at a point, after the bodies' displacements so far.
    #[inline(always)]
    fn gap(&self, point: &NormalConstraint, [a, b]: &MotionPair) -> f64 {
        point.gap + self.normal.dot(b.shift - a.shift) + point.jacobian.speed(a.turn, b.turn)
    }

    #[inline(always)]
    fn push(&self, point: &NormalConstraint, impulse: f64, motions: &mut MotionPair) {
        self.apply(self.normal * impulse, motions);
        point.jacobian.apply(impulse, motions);
    }
}

impl ConstraintView<'_> {
    /// Whether no point carries any impulse.
    pub fn is_unloaded(&self) -> bool {
        self.points.iter().all(|point| point.impulse == 0.0)
    }

    /// The impulse on the second body.
    #[inline(always)]
    pub fn impulse(&self) -> DVec3 {
        let constraint = &*self.constraint;
        let normal_impulse: f64 = self.points.iter().map(|point| point.impulse).sum();
        constraint.normal * normal_impulse + constraint.to_world(constraint.slide.impulse)
    }

    /// Applies the impulses that were last found, as the first guess for this substep.
    #[inline(always)]
    pub fn warm_start(&self, motions: &mut MotionPair) {
        let constraint = &*self.constraint;
        constraint.apply(self.impulse(), motions);
        for point in &*self.points {
            point.jacobian.apply(point.impulse, motions);
        }
        constraint
            .twist
            .jacobian
            .apply(constraint.twist.impulse, motions);
        constraint.slide.apply(constraint.slide.impulse, motions);
        self.roll
            .iter()
            .for_each(|roll| roll.apply(roll.impulse, motions));
    }

    /// One iteration on the normal impulses, for a substep of length `1 / frequency`. A gap may
    /// close no further than to zero. An overlap is pushed apart by `spring`, or without one is
    /// only kept from deepening. The iteration without a spring follows the substep's motion, so
    /// it leaves open gaps alone: one that is about to close may be the next substep's impact.
    #[inline(always)]
    pub fn solve_normal(
        &mut self,
        frequency: f64,
        spring: Option<Spring>,
        motions: &mut MotionPair,
    ) {
        let constraint = &*self.constraint;
        let moved = constraint.normal.dot(motions[1].shift - motions[0].shift);
        for point in &mut *self.points {
            let gap = point.gap + moved + point.jacobian.speed(motions[0].turn, motions[1].turn);
            let (allowed, impulse_scale) = match spring {
                None if gap > 0.0 && point.impulse == 0.0 => continue,
                _ if gap > 0.0 => (gap * frequency, 1.0),
                Some(spring) => (
                    (gap * spring.rate).max(-constraint.max_push_speed),
                    spring.impulse_scale,
                ),
                None => (0.0, 1.0),
            };
            let rigid = point.impulse
                - point.effective_mass * (constraint.parting_speed(point, motions) + allowed);
            let wanted = (impulse_scale * rigid).max(0.0);
            constraint.push(point, wanted - point.impulse, motions);
            point.impulse = wanted;
        }
    }

    /// One iteration on twisting, rolling and sliding friction, each limited by the present normal
    /// impulses. It never adds energy.
    #[inline(always)]
    pub fn solve_friction(&mut self, motions: &mut MotionPair) {
        let constraint = &mut *self.constraint;
        let mut normal_impulse = 0.0;
        let mut moment = 0.0;
        for point in &*self.points {
            normal_impulse += point.impulse;
            moment += point.impulse * point.lever_arm;
        }
        let limit = constraint.friction * moment + constraint.rolling * normal_impulse;
        let twist = &mut constraint.twist;
        if limit > 0.0 || twist.impulse != 0.0 {
            let wanted = twist.impulse
                - twist.effective_mass * twist.jacobian.speed(motions[0].spin, motions[1].spin);
            let wanted = wanted.min(limit).max(-limit);
            twist.jacobian.apply(wanted - twist.impulse, motions);
            twist.impulse = wanted;
        }
        if let Some(roll) = &mut self.roll {
            roll.resist(DVec2::ZERO, constraint.rolling * normal_impulse, motions);
        }
        if normal_impulse > 0.0 || constraint.slide.impulse != DVec2::ZERO {
            let relative = motions[1].velocity - motions[0].velocity;
            let slip = constraint.tangents.map(|tangent| tangent.dot(relative));
            let change =
                constraint
                    .slide
                    .resist(slip.into(), constraint.friction * normal_impulse, motions);
            constraint.apply(constraint.to_world(change), motions);
        }
    }

    /// Iterates until no point approaches. Returns the impulse that each point took.
    fn stop_approach(&self, motions: &mut MotionPair) -> [f64; MAX_POINTS] {
        let constraint = &*self.constraint;
        let mut impulses = [0.0; MAX_POINTS];
        for _ in 0..IMPACT_ITERATIONS {
            let mut changes = 0.0;
            for (point, impulse) in self.points.iter().zip(&mut impulses) {
                let change = (-point.effective_mass * constraint.parting_speed(point, motions))
                    .max(-*impulse);
                constraint.push(point, change, motions);
                *impulse += change;
                changes += change.abs();
            }
            if self.points.len() == 1 || changes <= 1e-14 * impulses.iter().sum::<f64>() {
                break;
            }
        }
        impulses
    }

    /// How each point is closing, at the bodies' present displacements and velocities.
    pub fn closings(&self, motions: &MotionPair) -> impl Iterator<Item = Closing> {
        self.points.iter().map(move |point| Closing {
            gap: self.constraint.gap(point, motions),
            speed: -self.constraint.parting_speed(point, motions),
        })
    }

    /// Resolves an impact at those points for which `touches` is true, and returns the impulse on
    /// the second body. The impulses that hold the contact at rest are left as they are.
    pub fn solve_impact_at(
        &self,
        touches: [bool; MAX_POINTS],
        motions: &mut MotionPair,
    ) -> Option<DVec3> {
        let mut constraint = self.constraint.clone();
        constraint.slide.impulse = DVec2::ZERO;
        constraint.twist.impulse = 0.0;
        let mut roll = self.roll.as_deref().map(|&roll| PlanarFriction {
            impulse: DVec2::ZERO,
            ..roll
        });
        let mut points = [NormalConstraint::default(); MAX_POINTS];
        let mut count = 0;
        for (point, _) in self
            .points
            .iter()
            .zip(touches)
            .filter(|(_, touches)| *touches)
        {
            points[count] = NormalConstraint {
                approach: -constraint.parting_speed(point, motions),
                ..*point
            };
            count += 1;
        }
        let mut view = ConstraintView {
            constraint: &mut constraint,
            points: &mut points[..count],
            roll: roll.as_mut(),
        };
        view.solve_impact(motions).then(|| view.impulse())
    }

    /// Resolves a whole impact by Poisson's rule: the impulse that stops the approach, and then
    /// that impulse again times the restitution. Returns false if no point was approaching.
    pub fn solve_impact(&mut self, motions: &mut MotionPair) -> bool {
        let stops = self.stop_approach(motions);
        let constraint = &*self.constraint;
        let mut before = 0.0;
        let mut after = 0.0;
        for (point, stop) in self.points.iter().zip(stops) {
            before += stop * point.approach;
            after += stop * constraint.parting_speed(point, motions);
        }
        // The quotient is 1 once the iterations have converged. If they have not, it corrects the
        // impulse so that an elastic impact still conserves energy exactly.
        let scale = (1.0 + constraint.restitution) * before / (before + after);
        if !(scale > 0.0 && scale.is_finite()) {
            return false;
        }
        for (point, stop) in self.points.iter_mut().zip(stops) {
            constraint.push(point, (scale - 1.0) * stop, motions);
            point.impulse = scale * stop;
        }
        if constraint.friction > 0.0 || constraint.rolling > 0.0 {
            // Every kind of friction turns the first body, which is never frozen.
            let start = motions[0].spin;
            for _ in 0..FRICTION_ITERATIONS {
                let last = motions[0].spin;
                self.solve_friction(motions);
                let [change, total] =
                    [last, start].map(|spin| spin.distance_squared(motions[0].spin));
                if change <= FRICTION_TOLERANCE * FRICTION_TOLERANCE * total {
                    break;
                }
            }
        }
        true
    }

    /// The present impulses, for the next step to start from.
    pub fn to_warm_start(&self, manifold: &Manifold) -> WarmStart {
        let constraint = &*self.constraint;
        let rolling = self
            .roll
            .as_ref()
            .map_or(DVec3::ZERO, |roll| constraint.to_world(roll.impulse));
        let mut warm_start = WarmStart {
            pair: manifold.pair,
            friction: constraint.to_world(constraint.slide.impulse),
            torque: rolling + constraint.normal * constraint.twist.impulse,
            ..WarmStart::default()
        };
        for (kept, (contact_point, point)) in warm_start
            .normal_forces
            .iter_mut()
            .zip(manifold.points().iter().zip(&*self.points))
        {
            *kept = (contact_point.offset, point.impulse);
        }
        warm_start
    }
}
