//! Answering an impact with a body or a wall.

use glam::DVec3;

use super::crowd::Crowd;
use super::link::Link;
use super::rules::{Meeting, ROUNDING};
use crate::dynamics::ledger::Ledger;
use crate::dynamics::solver::Physics;
use crate::dynamics::{Impact, Partner};

impl Crowd {
    #[inline(always)]
    pub fn collide(&mut self, slot: usize, link: Link, physics: &Physics, ledger: &mut Ledger) {
        let slots = [slot, link.slot()];
        let [a, b] = slots.map(|slot| self.flights[slot].at(self.now, self.rules.gravity));
        (self.flights[slots[0]], self.flights[slots[1]]) = (a, b);
        let offset = b.position - a.position + self.space.shifts[link.code()];
        let (distance, radii) = (offset.length(), a.radius + b.radius);
        let widening = radii * self.rules.swell;
        let growth = radii * (1.0 + self.rules.swell * self.now) * widening;
        let closing = (growth - offset.dot(b.velocity - a.velocity)) / distance;
        if !closing.is_finite() || closing <= 0.0 {
            // A graze that rounding has turned into a miss.
            return;
        }
        let [first, second] = slots.map(|slot| self.note_impact(slot, closing));
        let parting = self.rules.parting(Meeting {
            closing,
            restitution: physics.restitution,
            pause: first.0.min(second.0),
            streak: first.1.min(second.1),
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

    pub fn hit_wall(&mut self, slot: usize, index: u32, physics: &Physics, ledger: &mut Ledger) {
        let (wall, gravity) = (&physics.walls[index as usize], self.rules.gravity);
        let body = self.flights[slot].at(self.now, gravity);
        self.flights[slot] = body;
        let position = body.position - self.image_touched(slot, index, physics);
        let normal = wall.normal_at(position);
        let closing = body.radius * self.rules.swell - normal.dot(body.velocity);
        let least = ROUNDING * body.velocity.abs().element_sum();
        if closing <= -least {
            return;
        }
        let (pause, streak) = self.note_impact(slot, closing);
        let parting = self.rules.parting(Meeting {
            closing,
            restitution: wall.restitution(),
            pause: if normal.dot(gravity) < 0.0 {
                0.0
            } else {
                pause
            },
            streak,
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

    /// The lattice vector to a wall's nearest image, with the same bits as in the prediction.
    fn image_touched(&self, slot: usize, index: u32, physics: &Physics) -> DVec3 {
        let (wall, position) = (&physics.walls[index as usize], self.flights[slot].position);
        let mut nearest = (f64::INFINITY, DVec3::ZERO);
        if wall.obstacle().is_some() {
            let (anchor, reach) = (self.records[slot].anchor, self.neighbours.reach(slot));
            physics
                .walls
                .for_each_obstacle(anchor, reach, &mut |found, shift| {
                    let gap = wall.gap(position - shift, 0.0);
                    if found == index && gap < nearest.0 {
                        nearest = (gap, shift);
                    }
                });
        }
        nearest.1
    }

    /// Voids the predictions about a body. Returns how long it flew, and its streak.
    #[inline(always)]
    fn note_impact(&mut self, slot: usize, closing: f64) -> (f64, u32) {
        let record = &mut self.records[slot];
        let pause = self.now - std::mem::replace(&mut record.last_impact, self.now);
        record.turns = record.turns.wrapping_add(1);
        record.streak = self.rules.streak(record.streak, closing, pause);
        (pause, record.streak)
    }
}
