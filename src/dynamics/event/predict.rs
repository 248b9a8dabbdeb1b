//! Finding a body's next event.

use glam::DVec3;

use super::body::{Event, Flight};
use super::neighbour_list::Neighbour;
use super::system::System;
use crate::contact::Wall;
use crate::dynamics::solver::Physics;

/// Under gravity, this share of the skin is set aside for the curve of the path, so that the time
/// to leave a shell can be found from a straight line.
const CURVE_SHARE: f64 = 0.2;

impl System {
    /// Finds and stores a body's next event, and returns its time.
    pub fn predict(&mut self, slot: usize, physics: &Physics) -> f64 {
        let body = self.flights[slot].at(self.now, self.rules.gravity);
        let shell_centre = self.records[slot].shell_centre;
        let mut delay = self.shell_delay(&body, shell_centre);
        let mut event = Event::Shell;
        if !physics.walls.is_empty() {
            let reach = self.neighbours.reach(slot);
            physics
                .walls
                .for_each_near(shell_centre, reach, |wall, shift| {
                    let found = self.wall_delay(&body, &physics.walls[wall as usize], shift);
                    if found < delay {
                        delay = found;
                        event = Event::Wall(wall);
                    }
                });
        }
        let (found, neighbour) =
            match self.rules.growth_rate == 0.0 && self.rules.gravity == DVec3::ZERO {
                true => self.first_impact::<true>(slot, &body),
                false => self.first_impact::<false>(slot, &body),
            };
        if found < delay {
            let version = self.records[neighbour.slot()].version;
            delay = found;
            event = Event::Impact { neighbour, version };
        }
        self.records[slot].event = event;
        self.now + delay
    }

    /// The delay until a body's first impact with a neighbour, and that neighbour. The delay is
    /// infinite or NaN if there is none. `PLAIN` selects faster code for bodies that neither fall
    /// nor grow.
    #[inline(always)]
    fn first_impact<const PLAIN: bool>(&self, slot: usize, body: &Flight) -> (f64, Neighbour) {
        let growth_rate = self.rules.growth_rate;
        let grown = 1.0 + self.rules.growth_rate * self.now;
        let mut first = (f64::INFINITY.to_bits(), Neighbour::default());
        for &neighbour in self.neighbours.lists[slot].as_slice() {
            let mut other = self.flights[neighbour.slot()];
            let mut distance = body.radius + other.radius;
            let mut growth_speed = 0.0;
            if PLAIN {
                other.position += other.velocity * (self.now - other.time);
            } else {
                other = other.at(self.now, self.rules.gravity);
                growth_speed = distance * growth_rate;
                distance *= grown;
            }
            let offset = other.position - body.position + self.space.shifts[neighbour.code()];
            let delay = delay(
                offset,
                other.velocity - body.velocity,
                distance,
                growth_speed,
            );
            // As bits, negative delays and NaN come after all others, so no branch is needed.
            let bits = delay.to_bits();
            let is_first = (bits < first.0) | ((bits == first.0) & (neighbour < first.1));
            first = std::hint::select_unpredictable(is_first, (bits, neighbour), first);
        }
        (f64::from_bits(first.0), first.1)
    }

    /// A lower bound on the time until the body leaves its shell.
    #[inline(always)]
    fn shell_delay(&self, body: &Flight, shell_centre: DVec3) -> f64 {
        let mut max_offset = self.neighbours.skin * (1.0 - 1e-3);
        let mut max_delay = f64::INFINITY;
        if self.rules.gravity != DVec3::ZERO {
            max_delay = (2.0 * CURVE_SHARE * max_offset / self.rules.gravity.length()).sqrt();
            max_offset *= 1.0 - CURVE_SHARE;
        }
        let offset = body.position - shell_centre;
        let room = max_offset * max_offset - offset.length_squared();
        if room <= 0.0 {
            return 0.0;
        }
        let outward = offset.dot(body.velocity);
        let squared = body.velocity.length_squared();
        // At rest this is NaN, which `min` ignores.
        max_delay.min((((outward * outward + squared * room).sqrt() - outward) / squared).abs())
    }

    /// The delay until the body hits this image of a wall, or infinity.
    fn wall_delay(&self, body: &Flight, wall: &Wall, shift: DVec3) -> f64 {
        let position = body.position - shift;
        let gravity = self.rules.gravity;
        let growth_speed = body.radius * self.rules.growth_rate;
        let radius = body.radius + growth_speed * self.now;
        let mut velocity = body.velocity;
        if growth_speed > 0.0 {
            if let Some((centre, size)) = wall.obstacle() {
                let found = delay(position - centre, velocity, radius + size, growth_speed);
                return if found.is_sign_positive() {
                    found
                } else {
                    f64::INFINITY
                };
            }
            velocity -= wall.normal_at(position) * growth_speed;
        }
        let Some(approach) = wall.meeting(position, velocity, radius, gravity) else {
            return f64::INFINITY;
        };
        let arrival = body.at(self.now + approach.delay, gravity).position - shift;
        let pull = -wall.normal_at(arrival).dot(gravity);
        approach.delay.abs() + self.rules.sinking_time(approach.speed, pull)
    }
}

/// When centres `offset` apart come within a `distance` that grows at the rate `growth_speed`. If
/// they never do, the result is infinite, negative or NaN. Bodies that overlap meet at once if
/// they are closing, and never otherwise.
#[inline(always)]
fn delay(offset: DVec3, velocity: DVec3, distance: f64, growth_speed: f64) -> f64 {
    let mut closing = -offset.dot(velocity);
    let mut squared = velocity.length_squared();
    if growth_speed != 0.0 {
        closing += distance * growth_speed;
        squared -= growth_speed * growth_speed;
    }
    let clearance = offset.length_squared() - distance * distance;
    let clearance = if clearance > 0.0 { clearance } else { 0.0 };
    clearance / (closing + (closing * closing - squared * clearance).sqrt())
}
