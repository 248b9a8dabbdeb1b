//! Predicts the events that a leg leads to, and resolves impacts.
//!
//! An impact depends on the two legs and the last step's loads alone: not on the slots, the
//! neighbour list or the window. That is what makes a run repeatable.

use glam::DVec3;

use super::body::{Body, Leg};
use super::event::{ESCAPE, Event, FIRST_WALL};
use super::neighbours::Neighbours;
use super::skin::NEAR;
use super::support::{WarmStarts, fastest_rest_speed, rest_speed};
use crate::contact::{meeting, rebound_impulse};
use crate::dynamics::solver::Physics;

/// A closing speed below this share of the bodies' own speeds is put down to rounding, and is not
/// an impact.
const ROUNDING_SPEED: f64 = 1e-12;

/// A body that has had this many impacts in a step is hemmed in by a crowd, as in a pile that lands.
/// All its contacts count as pressed closed, though they carry no load yet.
const CROWDED_ROUNDS: u32 = 16;

/// A resting contact may close by at most this share of the distance between centres in a step.
const REST_SINKING: f64 = 0.1;

/// An elastic body that meets a floor slower than this many `g dt` sinks for the rest of the step
/// and bounces from there, since it would otherwise bounce without end.
const LEAST_BOUNCE: f64 = 1e-2;

/// A body that has had this many impacts in a step, the last within [`COLLAPSE_TIME`] steps, is
/// in inelastic collapse. Its next impact is elastic.
const COLLAPSE_ROUNDS: u32 = 64;
const COLLAPSE_TIME: f64 = 1e-6;

/// One leg of one body.
#[derive(Clone, Copy)]
pub(super) struct Flight<'a> {
    pub slot: u32,
    pub body: &'a Body,
    pub leg: &'a Leg,
}

impl Flight<'_> {
    /// An event of this flight alone: with a wall, or an escape.
    fn event(&self, time: f64, other: u32) -> Event {
        Event {
            time,
            depth: self.depth_at(time),
            ids: [self.body.id, other],
            slots: [self.slot, other],
            legs: [self.leg.entry; 2],
        }
    }

    fn depth_at(&self, time: f64) -> u32 {
        if time == self.leg.start {
            self.leg.depth + 1
        } else {
            0
        }
    }
}

/// What an impact does to its first body. The second gets the opposite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kick {
    pub impulse: DVec3,
    pub virial: f64,
}

/// The rules within a window: a part of a step during which one neighbour list holds.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub physics: &'a Physics,
    pub neighbours: &'a Neighbours,
    /// The loads that the resting contacts carried in the last step.
    pub loads: &'a WarmStarts,
    /// The length of the gravity vector.
    pub gravity_magnitude: f64,
    pub dt: f64,
    pub start: f64,
    /// Events at this time or later are not predicted.
    pub end: f64,
}

impl Rules<'_> {
    /// The time at which the later of two flights began, and their relative position and velocity
    /// then.
    #[inline(always)]
    fn shared_start(&self, a: Flight, b: Flight) -> (f64, DVec3, DVec3) {
        let first = a.leg.start;
        let second = b.leg.start;
        let from = if first > second { first } else { second };
        let (offset, velocity) = self.relative(a, b, from);
        (from, offset, velocity)
    }

    /// The offset of two flights at a time inside the window. Only there is the nearest periodic
    /// image sure to be the one that they may hit.
    #[inline(always)]
    fn offset_in_window(&self, from: f64, offset: DVec3, velocity: DVec3) -> DVec3 {
        if self.start == 0.0 {
            return offset;
        }
        let since = self.start - from;
        offset + velocity * if since > 0.0 { since } else { 0.0 }
    }

    /// The first impact of two flights, if they go on undisturbed.
    #[inline(always)]
    pub fn pair_impact(&self, a: Flight, b: Flight) -> Option<Event> {
        let (from, offset, velocity) = self.shared_start(a, b);
        let offset_in_window = self.offset_in_window(from, offset, velocity);
        let lattice = &self.physics.lattice;
        let mut delay = f64::INFINITY;
        if self.neighbours.spans_images() {
            lattice.for_each_image(offset_in_window, true, |shift| {
                delay = delay.min(self.pair_delay(a, b, offset - shift, velocity));
            });
        } else {
            delay = self.pair_delay(a, b, offset - lattice.nearest(offset_in_window), velocity);
        }
        let first = from + delay;
        (first < self.end).then(|| {
            let (a, b) = if a.body.id < b.body.id {
                (a, b)
            } else {
                (b, a)
            };
            Event {
                time: first,
                depth: a.depth_at(first).max(b.depth_at(first)),
                ids: [a.body.id, b.body.id],
                slots: [a.slot, b.slot],
                legs: [a.leg.entry, b.leg.entry],
            }
        })
    }

    /// The position and the velocity of `b` relative to `a`. Both fall alike, so their relative
    /// motion is a straight line even under gravity.
    #[inline(always)]
    fn relative(&self, a: Flight, b: Flight, time: f64) -> (DVec3, DVec3) {
        let gravity = self.physics.gravity;
        if gravity == DVec3::ZERO {
            let position = |leg: &Leg| leg.position + leg.velocity * (time - leg.start);
            return (
                position(b.leg) - position(a.leg),
                b.leg.velocity - a.leg.velocity,
            );
        }
        let a = a.leg.at(time, gravity);
        let b = b.leg.at(time, gravity);
        (b.0 - a.0, b.1 - a.1)
    }

    /// The delay until two bodies hit at this image. It is infinite if they miss, or close too
    /// slowly to count.
    #[inline(always)]
    fn pair_delay(&self, a: Flight, b: Flight, offset: DVec3, velocity: DVec3) -> f64 {
        let physics = self.physics;
        let distance = a.body.radius + b.body.radius;
        let Some(approach) = meeting(offset, velocity, distance) else {
            return f64::INFINITY;
        };
        let speeds = (a.leg.velocity.abs() + b.leg.velocity.abs()).max_element();
        let least = ROUNDING_SPEED * speeds.max(velocity.abs().max_element());
        if self.gravity_magnitude > 0.0 && self.pair_rests(a, b, approach.speed) {
            return f64::INFINITY;
        }
        let is_stalled = a.leg.is_stalled(physics) || b.leg.is_stalled(physics);
        match approach.speed > least && !is_stalled {
            true => approach.delay,
            false => f64::INFINITY,
        }
    }

    /// Whether two bodies that close at this speed are left to the resting contacts.
    #[inline(never)]
    fn pair_rests(&self, a: Flight, b: Flight, speed: f64) -> bool {
        let physics = self.physics;
        let fastest = fastest_rest_speed(physics, physics.restitution, self.dt)
            .min(REST_SINKING * (a.body.radius + b.body.radius) / self.dt);
        if speed > fastest {
            return false;
        }
        if self.is_crowded(a) || self.is_crowded(b) {
            return true;
        }
        // Both fall alike, so only a load can press them together.
        let ids = [a.body.id.min(b.body.id), a.body.id.max(b.body.id)];
        let load = self.loads.force(ids).unwrap_or(0.0);
        let pressing = load * (1.0 / a.body.mass + 1.0 / b.body.mass);
        speed <= rest_speed(physics, physics.restitution, pressing, self.dt)
    }

    /// The flight's first event that involves no other body.
    #[inline(always)]
    pub fn wall_or_escape_event(&self, flight: Flight) -> Option<Event> {
        if flight.leg.is_stalled(self.physics) {
            return None;
        }
        let mut first = self.escape(flight);
        if !self.physics.walls.is_empty() {
            let (centre, reach) = self.sweep(flight);
            let walls = &self.physics.walls;
            walls.for_each_near(centre, reach, |wall, shift| {
                let near = &walls[wall as usize];
                let impact = if near.surface.frame().is_some() {
                    let until = first.map_or(self.end, |event| event.time);
                    let time = self.field_impact(flight, wall, &near.surface, until);
                    (time.filter(|&time| time < self.end))
                        .map(|time| flight.event(time, FIRST_WALL + wall))
                } else if near.gap(centre - shift, reach) <= 0.0 {
                    self.wall_impact(flight, wall, shift)
                } else {
                    None
                };
                if let Some(impact) = impact {
                    first = Some(first.map_or(impact, |other| other.min(impact)));
                }
            });
        }
        first
    }

    /// The centre and the radius of a sphere that holds the body for as long as it is within both
    /// the window and its envelope.
    fn sweep(&self, flight: Flight) -> (DVec3, f64) {
        let from = flight.leg.start.max(self.start);
        let gravity = self.physics.gravity;
        let (position, velocity) = flight.leg.at(from, gravity);
        let span = (self.end - from).max(0.0);
        let travel = (velocity.length() + 0.5 * self.gravity_magnitude * span) * span;
        let (strayed, skin) = self.neighbours.strayed(flight.slot, flight.body, position);
        let reach = flight.body.radius + travel.min(skin + strayed.length());
        (position, NEAR * reach)
    }

    #[inline(never)]
    fn wall_impact(&self, flight: Flight, index: u32, shift: DVec3) -> Option<Event> {
        let physics = self.physics;
        let leg = flight.leg;
        let radius = flight.body.radius;
        let wall = &physics.walls[index as usize];
        let position = leg.position - shift;
        let approach = wall.meeting(position, leg.velocity, radius, physics.gravity)?;
        let time = leg.start + approach.delay;
        let least = || {
            let (arrival, velocity) = leg.at(time, physics.gravity);
            self.least_closing(flight, index, wall.normal_at(arrival - shift), velocity)
        };
        (time < self.end && approach.speed > least())
            .then(|| flight.event(time, FIRST_WALL + index))
    }

    /// The speed that a body must pass as it closes on a wall, for that to be an impact.
    pub fn least_closing(&self, flight: Flight, wall: u32, normal: DVec3, velocity: DVec3) -> f64 {
        let physics = self.physics;
        let restitution = physics.walls[wall as usize].restitution();
        let pull = -normal.dot(physics.gravity);
        let resting = if self.is_crowded(flight) {
            fastest_rest_speed(physics, restitution, self.dt)
        } else {
            let load = self.loads.force([flight.body.id, FIRST_WALL + wall]);
            let pressing = pull.max(load.unwrap_or(0.0) / flight.body.mass);
            rest_speed(physics, restitution, pressing, self.dt)
        };
        resting
            .max(LEAST_BOUNCE * pull * self.dt)
            .max(ROUNDING_SPEED * velocity.abs().max_element())
    }

    /// An escape, no later than the flight leaves its envelope, if it may do so within the window.
    #[inline(always)]
    fn escape(&self, flight: Flight) -> Option<Event> {
        let leg = flight.leg;
        let (from, (position, velocity)) = match leg.start >= self.start {
            true => (leg.start, (leg.position, leg.velocity)),
            false => (self.start, leg.at(self.start, self.physics.gravity)),
        };
        let (strayed, skin) = self.neighbours.strayed(flight.slot, flight.body, position);
        // Ignoring gravity, the path is a straight line. The envelope is convex, so it is enough to
        // test the line's ends, in an envelope that is shrunk by the distance fallen.
        let span = self.end - from;
        let gravity = self.gravity_magnitude;
        let room = (skin - 0.5 * gravity * span * span).max(0.0);
        let furthest = (strayed + velocity * span).length_squared();
        if furthest < room * room && strayed.length_squared() < room * room {
            return None;
        }
        let left = (skin - strayed.length()).max(0.0);
        let speed = velocity.length();
        let mean_speed = 0.5 * (speed + (speed * speed + 2.0 * gravity * left).sqrt());
        let mut delay = left / mean_speed;
        // That delay assumes a flight straight outwards. The real direction often allows a longer
        // one.
        let clearance = room * room - strayed.length_squared();
        if clearance > 0.0 {
            let outward = strayed.dot(velocity) / speed;
            delay = delay.max(((outward * outward + clearance).sqrt() - outward) / speed);
        }
        let time = from + delay;
        (time < self.end).then(|| flight.event(time, ESCAPE))
    }

    /// The response to an impact of two flights at `time`.
    pub fn pair_kick(&self, a: Flight, b: Flight, time: f64) -> Kick {
        let (direct, velocity) = self.relative(a, b, time);
        let mut offset = DVec3::INFINITY;
        let lattice = &self.physics.lattice;
        lattice.for_each_image(direct, self.neighbours.spans_images(), |shift| {
            // In a box only two diameters wide, a second image may also be touching, but moving
            // away. Take the nearest image that is closing.
            let image = direct - shift;
            if image.dot(velocity) < 0.0 && image.length_squared() < offset.length_squared() {
                offset = image;
            }
        });
        let (normal, distance) = offset.normalize_and_length();
        let is_collapsing = self.is_collapsing(a, time) || self.is_collapsing(b, time);
        let restitution = if is_collapsing {
            1.0
        } else {
            self.physics.restitution
        };
        let inverse_mass = 1.0 / a.body.mass + 1.0 / b.body.mass;
        let speed = if offset.is_finite() {
            -normal.dot(velocity)
        } else {
            0.0
        };
        let impulse = rebound_impulse(speed, restitution, inverse_mass);
        Kick {
            impulse: normal * -impulse,
            virial: impulse * distance,
        }
    }

    /// The response to an impact with a wall at `time`.
    pub fn wall_kick(&self, flight: Flight, wall: u32, time: f64) -> Kick {
        let (position, velocity) = flight.leg.at(time, self.physics.gravity);
        let (_, normal) = self.physics.walls.touch(wall, position, flight.body.radius);
        let speed = -normal.dot(velocity);
        let restitution = if self.is_collapsing(flight, time) {
            1.0
        } else {
            self.physics.walls[wall as usize].restitution()
        };
        Kick {
            impulse: normal * rebound_impulse(speed, restitution, 1.0 / flight.body.mass),
            virial: 0.0,
        }
    }

    fn is_crowded(&self, flight: Flight) -> bool {
        flight.leg.rounds >= CROWDED_ROUNDS || self.loads.presses_all
    }

    fn is_collapsing(&self, flight: Flight, time: f64) -> bool {
        flight.leg.rounds >= COLLAPSE_ROUNDS && time - flight.leg.start < COLLAPSE_TIME * self.dt
    }
}
