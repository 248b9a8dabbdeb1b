//! A body's way through a step, as straight legs with a steady spin, and when two such ways meet.

use glam::DVec3;

use super::Step;
use super::body::{Body, Status};
use super::constraint::Motion;
use super::touch::SLOP;
use crate::query::{
    Moving, Solid, impact_box_box, impact_box_plane, impact_box_sphere, impact_sphere_plane,
    impact_sphere_sphere,
};

/// The most radians in a leg of a body that wobbles. Within it the spin is all but steady.
const LARGEST_TURN: f64 = 0.1;

/// Shares of the thinner half thickness: how near an impact is placed, and how deep two bodies of the
/// contact solver may go before they are stopped.
const TOLERANCE: f64 = SLOP / 40.0;
const CORE: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Flying,
    /// Along the line that the contact solver found.
    Gliding,
    /// Frozen, or stopped for the rest of the step.
    Standing,
}

#[derive(Clone, Copy)]
pub(super) struct Path {
    /// As it is when the leg starts. One that glides already has its last velocities.
    pub body: Body,
    pub mode: Mode,
    pub start: f64,
    pub end: f64,
    velocity: DVec3,
    spin: DVec3,
    /// Counts the legs, so that what was foreseen for an earlier one can be told.
    pub leg: u32,
    pub impacts: u32,
    /// Where the step found it, how far it has turned since, and the furthest it has gone.
    origin: DVec3,
    angle: f64,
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
            (path.body.velocity, path.body.spin) = (motion.velocity, motion.spin);
            (path.velocity, path.spin) = (motion.shift / step.dt, motion.turn / step.dt);
            (path.mode, path.body.status) = (Mode::Gliding, Status::Held);
        }
        path.plan(step);
        path
    }

    /// Starts a leg from where the body is.
    pub fn plan(&mut self, step: &Step) {
        (self.leg, self.end) = (self.leg + 1, step.dt);
        match self.mode {
            Mode::Gliding => {}
            Mode::Standing => (self.velocity, self.spin) = (DVec3::ZERO, DVec3::ZERO),
            Mode::Flying => {
                if self.body.wobbles() {
                    self.end = step
                        .dt
                        .min(self.start + LARGEST_TURN / self.body.fastest_spin());
                }
                let (duration, gravity) = (self.end - self.start, step.physics.gravity);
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
        (body.velocity.length() + body.lever() * body.spin.length()) * step.dt > 2.0 * body.thinness
    }

    fn solid_at(&self, time: f64) -> Solid {
        let (mut body, duration) = (self.body, time - self.start);
        body.position += self.velocity * duration;
        if body.lever() > 0.0 {
            body.turn(self.spin * duration);
        }
        body.solid()
    }

    /// When the two meet, before either's leg ends. Bodies that already touch meet on going deeper.
    pub fn meeting(&self, other: &Self, now: f64, step: &Step) -> Option<f64> {
        let (a, b, duration) = (&self.body, &other.body, self.end.min(other.end) - now);
        let thinness = a.thinness.min(b.thinness);
        let is_exact = self.mode == Mode::Flying || other.mode == Mode::Flying;
        let (tolerance, core) = (
            TOLERANCE * thinness,
            if is_exact { 0.0 } else { CORE * thinness },
        );
        let slide = self.velocity.distance(other.velocity) * duration;
        let travel =
            slide + (a.lever() * self.spin.length() + b.lever() * other.spin.length()) * duration;
        if travel <= core {
            return None;
        }
        let shift = step.physics.lattice.nearest(self.origin - other.origin);
        let centre = |path: &Self| path.body.position + path.velocity * (now - path.start);
        if centre(self).distance(centre(other) + shift) - slide > a.radius + b.radius {
            return None;
        }
        let mut solids = [self.solid_at(now), other.solid_at(now).shifted(shift)];
        let gap = solids[0].gap(&solids[1]);
        if gap + core > travel {
            return None;
        }
        let thicker = &mut solids[usize::from(b.thinness > a.thinness)];
        let layer = if gap > 2.0 * tolerance {
            core
        } else {
            core.max(3.0 * tolerance - gap)
        };
        *thicker = thicker.shrunk(layer);
        let delay = impact([(solids[0], self), (solids[1], other)], duration, tolerance)?;
        // With no delay they are in past any layer, and only the contact solver can part them.
        (delay > 0.0).then_some(now + delay)
    }
}

fn impact(
    [(first, a), (second, b)]: [(Solid, &Path); 2],
    duration: f64,
    tolerance: f64,
) -> Option<f64> {
    fn on<Shape>(shape: Shape, &Path { velocity, spin, .. }: &Path) -> Moving<Shape> {
        Moving {
            shape,
            velocity,
            spin,
        }
    }
    match (first, second) {
        (Solid::Ball(one), Solid::Ball(two)) => {
            impact_sphere_sphere(&on(one, a), &on(two, b), duration)
        }
        (Solid::Ball(one), Solid::Plane(two)) => impact_sphere_plane(&on(one, a), &two, duration),
        (Solid::Box(one), Solid::Plane(two)) => {
            impact_box_plane(&on(one, a), &two, duration, tolerance)
        }
        (Solid::Box(one), Solid::Ball(two)) => {
            impact_box_sphere(&on(one, a), &on(two, b), duration, tolerance)
        }
        (Solid::Ball(one), Solid::Box(two)) => {
            impact_box_sphere(&on(two, b), &on(one, a), duration, tolerance)
        }
        (Solid::Box(one), Solid::Box(two)) => {
            impact_box_box(&on(one, a), &on(two, b), duration, tolerance)
        }
        _ => None,
    }
}
