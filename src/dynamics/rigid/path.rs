//! A body's path through a step, and the time of impact of two paths.
//!
//! A path is a series of legs. On each, the body moves in a straight line at a constant spin, which
//! is what the time-of-impact queries take.

use glam::DVec3;

use super::body::{Body, Status};
use super::constraint::Motion;
use super::manifold::SLOP;
use super::step::Step;
use crate::query::{
    Moving, Solid, impact_box_box, impact_box_plane, impact_box_sphere, impact_sphere_plane,
    impact_sphere_sphere,
};

/// The most radians that a wobbling body turns in one leg. Over so small an angle its spin is
/// nearly constant.
const LARGEST_TURN: f64 = 0.1;

/// How close two bodies are brought at an impact, as a share of the smaller inradius.
const TOLERANCE: f64 = SLOP / 40.0;
/// How deep two supported bodies may sink into each other before that counts as an impact, as a
/// share of the smaller inradius.
const ALLOWED_DEPTH: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Flying,
    /// Along the straight line that the support stage found.
    Gliding,
    /// Frozen, or stopped for the rest of the step.
    Standing,
}

#[derive(Clone, Copy)]
pub(super) struct Path {
    /// The body at the start of the leg. A gliding body already has the velocities that it will end
    /// the step with.
    pub body: Body,
    pub mode: Mode,
    /// When the leg starts and ends, from the start of the step.
    pub start: f64,
    pub end: f64,
    /// The constant velocity and spin that stand for the motion on this leg.
    velocity: DVec3,
    spin: DVec3,
    /// Counts the legs, so that a prediction from an earlier one is seen to be stale.
    pub leg: u32,
    pub impacts: u32,
    /// The position at the start of the step.
    origin: DVec3,
    /// The total angle that it has turned through in this step.
    angle: f64,
    /// An upper bound on how far its surface has gone beyond the bounds that it began the step
    /// with.
    pub strayed: f64,
}

impl Path {
    pub fn new(body: &Body, glide: Option<&Motion>, step: &Step) -> Self {
        let mut path = Self {
            body: *body,
            mode: if body.is_frozen {
                Mode::Standing
            } else {
                Mode::Flying
            },
            start: 0.0,
            end: step.dt,
            velocity: DVec3::ZERO,
            spin: DVec3::ZERO,
            leg: 0,
            impacts: 0,
            origin: body.position,
            angle: 0.0,
            strayed: 0.0,
        };
        path.body.status = Status::Free;
        if let Some(motion) = glide {
            path.body.velocity = motion.velocity;
            path.body.spin = motion.spin;
            path.velocity = motion.shift / step.dt;
            path.spin = motion.turn / step.dt;
            path.mode = Mode::Gliding;
            path.body.status = Status::Supported;
        }
        path.plan(step);
        path
    }

    /// Starts a leg from where the body is.
    pub fn plan(&mut self, step: &Step) {
        self.leg += 1;
        self.end = step.dt;
        match self.mode {
            Mode::Gliding => {}
            Mode::Standing => (self.velocity, self.spin) = (DVec3::ZERO, DVec3::ZERO),
            Mode::Flying => {
                if self.body.wobbles() {
                    self.end = step
                        .dt
                        .min(self.start + LARGEST_TURN / self.body.fastest_spin());
                }
                let duration = self.end - self.start;
                let gravity = step.physics.gravity;
                self.velocity = self.body.velocity + gravity * (0.5 * duration);
                self.spin = { self.body }.fly(duration, gravity);
            }
        }
    }

    /// Brings the body to a time within the leg. It then needs a new [plan](Self::plan).
    pub fn advance(&mut self, time: f64, step: &Step) {
        let duration = time - std::mem::replace(&mut self.start, time);
        match self.mode {
            Mode::Flying => drop(self.body.fly(duration, step.physics.gravity)),
            Mode::Gliding => self
                .body
                .glide(self.velocity * duration, self.spin * duration),
            Mode::Standing => return,
        }
        self.angle += self.spin.length() * duration;
        let distance = (self.body.position - self.origin).abs().max_element();
        self.strayed = self.strayed.max(distance + self.body.swing(self.angle));
    }

    /// Whether it moves by more than its own thickness in a step.
    pub fn is_fast(&self, step: &Step) -> bool {
        let body = &self.body;
        (body.velocity.length() + body.lever_arm() * body.spin.length()) * step.dt
            > 2.0 * body.inradius
    }

    fn solid_at(&self, time: f64) -> Solid {
        let mut body = self.body;
        let duration = time - self.start;
        body.position += self.velocity * duration;
        if body.lever_arm() > 0.0 {
            body.turn(self.spin * duration);
        }
        body.solid()
    }

    /// The time of impact of two paths, if it comes before either leg ends. Bodies that already
    /// touch have their impact when they sink a little deeper.
    pub fn time_of_impact(&self, other: &Self, now: f64, step: &Step) -> Option<f64> {
        let a = &self.body;
        let b = &other.body;
        let duration = self.end.min(other.end) - now;
        let inradius = a.inradius.min(b.inradius);
        let is_exact = self.mode == Mode::Flying || other.mode == Mode::Flying;
        let tolerance = TOLERANCE * inradius;
        let allowed_depth = if is_exact {
            0.0
        } else {
            ALLOWED_DEPTH * inradius
        };
        let slide = self.velocity.distance(other.velocity) * duration;
        let travel = slide
            + (a.lever_arm() * self.spin.length() + b.lever_arm() * other.spin.length()) * duration;
        if travel <= allowed_depth {
            return None;
        }
        let shift = step.physics.lattice.nearest(self.origin - other.origin);
        let centre = |path: &Self| path.body.position + path.velocity * (now - path.start);
        if centre(self).distance(centre(other) + shift) - slide > a.radius + b.radius {
            return None;
        }
        let mut solids = [self.solid_at(now), other.solid_at(now).shifted(shift)];
        let gap = solids[0].gap(&solids[1]);
        if gap + allowed_depth > travel {
            return None;
        }
        let thicker = &mut solids[usize::from(b.inradius > a.inradius)];
        let shrink_by = if gap > 2.0 * tolerance {
            allowed_depth
        } else {
            allowed_depth.max(3.0 * tolerance - gap)
        };
        *thicker = thicker.shrunk(shrink_by);
        let delay = delay_of_impact(solids, [self, other], duration, tolerance)?;
        // No delay means that they overlap even when shrunk. Only the support stage can part them.
        (delay > 0.0).then_some(now + delay)
    }
}

/// The delay until two solids touch, if each moves as its path does.
fn delay_of_impact(
    [first, second]: [Solid; 2],
    [a, b]: [&Path; 2],
    duration: f64,
    tolerance: f64,
) -> Option<f64> {
    fn moving<Shape>(shape: Shape, &Path { velocity, spin, .. }: &Path) -> Moving<Shape> {
        Moving {
            shape,
            velocity,
            spin,
        }
    }
    match (first, second) {
        (Solid::Ball(one), Solid::Ball(two)) => {
            impact_sphere_sphere(&moving(one, a), &moving(two, b), duration)
        }
        (Solid::Ball(one), Solid::Plane(two)) => {
            impact_sphere_plane(&moving(one, a), &two, duration)
        }
        (Solid::Box(one), Solid::Plane(two)) => {
            impact_box_plane(&moving(one, a), &two, duration, tolerance)
        }
        (Solid::Box(one), Solid::Ball(two)) => {
            impact_box_sphere(&moving(one, a), &moving(two, b), duration, tolerance)
        }
        (Solid::Ball(one), Solid::Box(two)) => {
            impact_box_sphere(&moving(two, b), &moving(one, a), duration, tolerance)
        }
        (Solid::Box(one), Solid::Box(two)) => {
            impact_box_box(&moving(one, a), &moving(two, b), duration, tolerance)
        }
        _ => None,
    }
}
