//! Resolving an impact with a body or a wall.

use glam::DVec3;

use super::neighbour_list::Neighbour;
use super::rules::{Collision, ROUNDING};
use super::system::System;
use crate::dynamics::ledger::Ledger;
use crate::dynamics::solver::Physics;
use crate::dynamics::{Impact, Partner};

/// The flight that an impact ends.
struct LastFlight {
    /// How long it lasted.
    flight_time: f64,
    /// How many very short flights the body has now had in a row.
    short_flights: u32,
}

impl System {
    /// Resolves the impact of the body in `slot` with a neighbour, at the present time.
    #[inline(always)]
    pub fn collide(
        &mut self,
        slot: usize,
        neighbour: Neighbour,
        physics: &Physics,
        ledger: &mut Ledger,
    ) {
        let slots = [slot, neighbour.slot()];
        let [a, b] = slots.map(|slot| self.flights[slot].at(self.now, self.rules.gravity));
        self.flights[slots[0]] = a;
        self.flights[slots[1]] = b;
        let offset = b.position - a.position + self.space.shifts[neighbour.code()];
        let distance = offset.length();
        let radii = a.radius + b.radius;
        let growth_speed = radii * self.rules.growth_rate;
        let growth = radii * (1.0 + self.rules.growth_rate * self.now) * growth_speed;
        let closing = (growth - offset.dot(b.velocity - a.velocity)) / distance;
        if !closing.is_finite() || closing <= 0.0 {
            // A graze that rounding has turned into a miss.
            return;
        }
        let [first, second] = slots.map(|slot| self.note_impact(slot, closing, false));
        let parting = self.rules.parting(Collision {
            closing,
            restitution: physics.restitution,
            flight_time: first.flight_time.min(second.flight_time),
            pull: 0.0,
            short_flights: first.short_flights.min(second.short_flights),
        });
        let least = ROUNDING * (a.velocity.abs() + b.velocity.abs()).element_sum();
        let change = closing + parting.max(least);
        let [(id_a, mass_a), (id_b, mass_b)] =
            slots.map(|slot| (self.records[slot].id, self.records[slot].mass));
        let shared = change / (mass_a + mass_b);
        let normal = offset / distance;
        self.flights[slots[0]].velocity -= normal * (shared * mass_b);
        self.flights[slots[1]].velocity += normal * (shared * mass_a);

        let impulse = shared * mass_a * mass_b;
        if parting < closing {
            ledger.totals.kinetic_integral += self.energy.advance(self.now);
            self.energy.kinetic -= 0.5 * impulse * (closing - parting);
        }
        let impact = Impact {
            time: ledger.time,
            body: id_a.min(id_b),
            partner: Partner::Body(id_a.max(id_b)),
            impulse: (normal * if id_a < id_b { -impulse } else { impulse }).into(),
        };
        ledger.record(impact, impulse * distance);
    }

    /// Resolves the impact of the body in `slot` with the wall of this index, at the present time.
    pub fn hit_wall(&mut self, slot: usize, index: u32, physics: &Physics, ledger: &mut Ledger) {
        let wall = &physics.walls[index as usize];
        let gravity = self.rules.gravity;
        let body = self.flights[slot].at(self.now, gravity);
        self.flights[slot] = body;
        let position = body.position - self.image_touched(slot, index, physics);
        let normal = wall.normal_at(position);
        let closing = body.radius * self.rules.growth_rate - normal.dot(body.velocity);
        let least = ROUNDING * body.velocity.abs().element_sum();
        if closing <= -least {
            return;
        }
        let pull = -normal.dot(gravity);
        let LastFlight {
            flight_time,
            short_flights,
        } = self.note_impact(slot, closing, self.rules.is_floor(pull));
        let parting = self.rules.parting(Collision {
            closing,
            restitution: wall.restitution(),
            flight_time,
            pull,
            short_flights,
        });
        let change = closing + parting.max(2.0 * least);
        self.flights[slot].velocity += normal * change;

        let impulse = self.records[slot].mass * change;
        ledger.totals.kinetic_integral += self.energy.advance(self.now);
        self.energy.kinetic -= 0.5 * impulse * (closing - parting);
        self.energy.power += impulse * normal.dot(gravity);
        let impact = Impact {
            time: ledger.time,
            body: self.records[slot].id,
            partner: Partner::Wall(index),
            impulse: (normal * impulse).into(),
        };
        ledger.record(impact, 0.0);
    }

    /// The lattice vector of the wall's nearest image. It is found as in the prediction, so that it
    /// has the same bits.
    fn image_touched(&self, slot: usize, index: u32, physics: &Physics) -> DVec3 {
        let wall = &physics.walls[index as usize];
        let position = self.flights[slot].position;
        let mut nearest = (f64::INFINITY, DVec3::ZERO);
        if wall.obstacle().is_some() {
            let shell_centre = self.records[slot].shell_centre;
            let reach = self.neighbours.reach(slot);
            physics
                .walls
                .for_each_obstacle(shell_centre, reach, &mut |found, shift| {
                    let gap = wall.gap(position - shift, 0.0);
                    if found == index && gap < nearest.0 {
                        nearest = (gap, shift);
                    }
                });
        }
        nearest.1
    }

    /// Records an impact in a body's history, which makes the predictions about it stale.
    #[inline(always)]
    fn note_impact(&mut self, slot: usize, closing: f64, is_on_floor: bool) -> LastFlight {
        let record = &mut self.records[slot];
        let flight_time = self.now - record.last_impact;
        if !is_on_floor {
            record.last_impact = self.now;
        }
        record.version = record.version.wrapping_add(1);
        record.short_flights = self
            .rules
            .short_flights(record.short_flights, closing, flight_time);
        LastFlight {
            flight_time,
            short_flights: record.short_flights,
        }
    }
}
