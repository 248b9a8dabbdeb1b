//! Finding a body's next event.

use glam::DVec3;

use super::body::{Event, Flight};
use super::crowd::Crowd;
use super::link::Link;
use crate::contact::Wall;
use crate::dynamics::solver::Physics;

/// Under gravity, the share of the skin that is kept for a path's bend.
const BEND: f64 = 0.2;

impl Crowd {
    /// Notes what happens to a body next, and returns when.
    pub fn predict(&mut self, slot: usize, physics: &Physics) -> f64 {
        let body = self.flights[slot].at(self.now, self.rules.gravity);
        let anchor = self.records[slot].anchor;
        let (mut delay, mut event) = (self.leaving(&body, anchor), Event::Shell);
        if !physics.walls.is_empty() {
            let reach = self.neighbours.reach(slot);
            physics.walls.for_each_near(anchor, reach, |wall, shift| {
                let found = self.wall_delay(&body, &physics.walls[wall as usize], shift);
                if found < delay {
                    (delay, event) = (found, Event::Wall(wall));
                }
            });
        }
        let (found, link) = match self.rules.swell == 0.0 && self.rules.gravity == DVec3::ZERO {
            true => self.first_impact::<true>(slot, &body),
            false => self.first_impact::<false>(slot, &body),
        };
        if found < delay {
            let turns = self.records[link.slot()].turns;
            (delay, event) = (found, Event::Impact { link, turns });
        }
        self.records[slot].event = event;
        self.now + delay
    }

    /// The delay, which is infinite or NaN if there is no impact, and the neighbour. `PLAIN` is
    /// for bodies that neither fall nor grow.
    #[inline(always)]
    fn first_impact<const PLAIN: bool>(&self, slot: usize, body: &Flight) -> (f64, Link) {
        let (swell, grown) = (self.rules.swell, 1.0 + self.rules.swell * self.now);
        let mut first = (f64::INFINITY.to_bits(), Link::default());
        for &link in self.neighbours.lists[slot].as_slice() {
            let mut other = self.flights[link.slot()];
            let (mut distance, mut widening) = (body.radius + other.radius, 0.0);
            if PLAIN {
                other.position += other.velocity * (self.now - other.time);
            } else {
                other = other.at(self.now, self.rules.gravity);
                (distance, widening) = (distance * grown, distance * swell);
            }
            let offset = other.position - body.position + self.space.shifts[link.code()];
            let delay = delay(offset, other.velocity - body.velocity, distance, widening);
            // As bits, negative delays and NaN come after all others, so no branch is needed.
            let bits = delay.to_bits();
            let is_first = (bits < first.0) | ((bits == first.0) & (link < first.1));
            first = std::hint::select_unpredictable(is_first, (bits, link), first);
        }
        (f64::from_bits(first.0), first.1)
    }

    /// A delay within which the body cannot leave its shell.
    #[inline(always)]
    fn leaving(&self, body: &Flight, anchor: DVec3) -> f64 {
        let (mut leash, mut most) = (self.neighbours.skin * (1.0 - 1e-3), f64::INFINITY);
        if self.rules.gravity != DVec3::ZERO {
            most = (2.0 * BEND * leash / self.rules.gravity.length()).sqrt();
            leash *= 1.0 - BEND;
        }
        let offset = body.position - anchor;
        let room = leash * leash - offset.length_squared();
        if room <= 0.0 {
            return 0.0;
        }
        let (outward, squared) = (offset.dot(body.velocity), body.velocity.length_squared());
        // At rest this is NaN, which `min` ignores.
        most.min((((outward * outward + squared * room).sqrt() - outward) / squared).abs())
    }

    fn wall_delay(&self, body: &Flight, wall: &Wall, shift: DVec3) -> f64 {
        let (position, gravity) = (body.position - shift, self.rules.gravity);
        let widening = body.radius * self.rules.swell;
        let radius = body.radius + widening * self.now;
        let mut velocity = body.velocity;
        if widening > 0.0 {
            if let Some((centre, size)) = wall.obstacle() {
                let found = delay(position - centre, velocity, radius + size, widening);
                return if found.is_sign_positive() {
                    found
                } else {
                    f64::INFINITY
                };
            }
            velocity -= wall.normal_at(position) * widening;
        }
        let Some(approach) = wall.meeting(position, velocity, radius, gravity) else {
            return f64::INFINITY;
        };
        let arrival = body.at(self.now + approach.delay, gravity).position - shift;
        let pull = -wall.normal_at(arrival).dot(gravity);
        approach.delay.abs() + self.rules.sinking(approach.speed, pull)
    }
}

/// When centres `offset` apart come within a `distance` that grows at the rate `widening`. If
/// they never do, the result is infinite, negative or NaN. Bodies that overlap meet at once if
/// they are closing, and never otherwise.
#[inline(always)]
fn delay(offset: DVec3, velocity: DVec3, distance: f64, widening: f64) -> f64 {
    let (mut closing, mut squared) = (-offset.dot(velocity), velocity.length_squared());
    if widening != 0.0 {
        closing += distance * widening;
        squared -= widening * widening;
    }
    let clearance = offset.length_squared() - distance * distance;
    let clearance = if clearance > 0.0 { clearance } else { 0.0 };
    clearance / (closing + (closing * closing - squared * clearance).sqrt())
}
