//! A body's path through a step, and the time of impact of two paths.
//!
//! A path is a series of legs. On each, the body moves in a straight line at a constant spin, which
//! is what the time-of-impact queries take.

use glam::DVec3;

use super::body::{Body, Status};
use super::constraint::Motion;
use super::manifold::{NEAR, TOLERANCE};
use super::step::Step;
use super::time_of_impact::delay_of_impact;
use crate::query::{Moving, Solid};

/// The most radians that a wobbling body turns in one leg. Over so small an angle its spin is
/// nearly constant.
const LARGEST_TURN: f64 = 0.1;

/// How deep two supported bodies may sink into each other before that counts as an impact, as a
/// share of the smaller inradius.
const ALLOWED_DEPTH: f64 = 0.5;
/// The same, for two that the support stage may not be holding apart. Pushing a deeper overlap
/// apart would disturb their neighbours.
const UNHELD_DEPTH: f64 = 0.01;

/// A body is fast if its surface moves by more than this share of its inradius in a step.
const FAST: f64 = 0.1;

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

    /// Prepares a gliding body for an impact. It has the speed that it would reach by the end of
    /// the step, so this undoes the part that comes from the rest of its fall or its rise.
    pub fn cut_glide_short(&mut self, step: &Step) {
        let gravity = step.physics.gravity;
        let down = gravity.normalize_or_zero();
        let speed = self.body.velocity.dot(down);
        if self.mode == Mode::Gliding && speed.abs() > step.resting_speed {
            let work = gravity.dot(self.velocity) * (step.dt - self.start);
            let present = (speed * speed - 2.0 * work).max(0.0).sqrt().copysign(speed);
            self.body.velocity += down * (present - speed);
        }
    }

    /// Whether it moves as the support stage expected.
    fn is_as_solved(&self) -> bool {
        self.mode == Mode::Gliding || self.body.is_frozen
    }

    /// Whether it moves far enough in a step that it should not wait for the next.
    pub fn is_fast(&self, step: &Step) -> bool {
        let body = &self.body;
        (body.velocity.length() + body.lever_arm() * body.spin.length()) * step.dt
            > FAST * body.inradius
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
        let mut allowed_depth = if is_exact {
            0.0
        } else {
            // The second term allows for a body's give under load, which would otherwise catch it
            // on the side of the next tile.
            (UNHELD_DEPTH * inradius + step.resting_speed * step.dt).min(ALLOWED_DEPTH * inradius)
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
        // Bodies this near have a constraint, which holds as long as both follow their glides.
        if gap <= NEAR * inradius && self.is_as_solved() && other.is_as_solved() {
            allowed_depth = ALLOWED_DEPTH * inradius;
        }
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
        let moving = [(solids[0], self), (solids[1], other)].map(|(shape, path)| Moving {
            shape,
            velocity: path.velocity,
            spin: path.spin,
        });
        let delay = delay_of_impact(moving, duration, tolerance)?;
        // No delay means that they overlap even when shrunk. Only the support stage can part them.
        (delay > 0.0).then_some(now + delay)
    }
}
