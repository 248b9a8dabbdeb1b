//! The bodies that touch or nearly do, between steps.

use glam::DVec3;

use super::body::{Body, CHUNK, Leg, morton_order};
use super::body_pair::BodyPair;
use super::event::FIRST_WALL;
use super::neighbours::Neighbours;
use super::skin::NEAR;
use crate::dynamics::batches::{Batches, RANKS, joins_between};
use crate::dynamics::solver::Physics;
use crate::dynamics::state::overlap_scale;
use crate::parallel;

/// Two bodies, or a body and a wall, named as in an [`Event`](super::event::Event).
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub ids: [u32; 2],
    pub pair: BodyPair,
    /// The lattice vector of the image that the first body touches.
    shift: DVec3,
    /// The distance at which the first body's centre touches.
    pub distance: f64,
    /// The diameter that an overlap is measured against.
    pub scale: f64,
}

impl Contact {
    /// The wall's index, if the contact is with one.
    pub fn wall(&self) -> Option<usize> {
        self.ids[1]
            .checked_sub(FIRST_WALL)
            .map(|wall| wall as usize)
    }

    pub fn restitution(&self, physics: &Physics) -> f64 {
        let of_wall = |wall: usize| physics.walls[wall].restitution();
        self.wall().map_or(physics.restitution, of_wall)
    }

    /// What an impulse along the normal adds to the virial between bodies.
    pub fn virial(&self, impulse: f64) -> f64 {
        self.wall().map_or(impulse * self.distance, |_| 0.0)
    }

    /// The gap, and the direction in which the first body would widen it. `difference` is the first
    /// body's position less the second's.
    #[inline]
    pub fn measure(&self, difference: DVec3, physics: &Physics) -> (f64, DVec3) {
        let offset = difference - self.shift;
        if let Some(wall) = self.wall().map(|wall| &physics.walls[wall]) {
            return (wall.gap(offset, self.distance), wall.normal_at(offset));
        }
        let length = offset.length();
        let normal = if length > 0.0 {
            offset * length.recip()
        } else {
            self.any_normal(physics)
        };
        (length - self.distance, normal)
    }

    /// A normal for two bodies whose centres coincide. It is a hash of their ids, so that many such
    /// bodies do not all part along one line.
    #[cold]
    fn any_normal(&self, physics: &Physics) -> DVec3 {
        let seed = u64::from(self.ids[0]) << 32 | u64::from(self.ids[1]);
        let bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut direction = DVec3::ZERO;
        for axis in 0..physics.domain.dim() {
            direction[axis] = f64::from((bits >> (48 - 16 * axis)) as i16) + 0.5;
        }
        direction.normalize()
    }
}

/// Maps slots to ranks and back. A rank is a body's index along a Morton curve. Unlike slots, ranks
/// depend on the positions alone, so a sweep in their order is repeatable.
pub(super) struct Ranking {
    ranks: Vec<u32>,
    slots: Vec<u32>,
}

impl Ranking {
    fn new(bodies: &[Body]) -> Self {
        let slots = morton_order(bodies);
        let mut ranks = vec![0; slots.len()];
        for (&slot, rank) in slots.iter().zip(0..) {
            ranks[slot as usize] = rank;
        }
        Self { ranks, slots }
    }

    /// A value of each body, by rank.
    pub fn read(&self, bodies: &[Body], value: impl Fn(&Leg) -> DVec3 + Sync) -> Vec<DVec3> {
        parallel::collect(self.slots.len(), CHUNK, |rank| {
            value(&bodies[self.slots[rank] as usize].leg)
        })
    }

    /// Hands each body its rank's value.
    pub fn write(
        &self,
        bodies: &mut [Body],
        values: &[DVec3],
        set: impl Fn(&mut Leg, DVec3) + Sync,
    ) {
        let chunks = bodies.chunks_mut(CHUNK).zip(self.ranks.chunks(CHUNK));
        parallel::for_each(chunks, |(bodies, ranks)| {
            for (body, &rank) in bodies.iter_mut().zip(ranks) {
                set(&mut body.leg, values[rank as usize]);
            }
        });
    }
}

/// Every contact within [`NEAR`] times its touching distance.
pub(super) struct Contacts {
    pub ranking: Ranking,
    pub batches: Batches<Contact>,
}

impl Contacts {
    /// Finds the contacts from the neighbour list, which must be current.
    pub fn gather(bodies: &[Body], neighbours: &Neighbours, physics: &Physics) -> Self {
        let ranking = Ranking::new(bodies);
        let gatherer = Gatherer {
            bodies,
            ranks: &ranking.ranks,
            neighbours,
            physics,
        };
        let blocks = ranking.slots.chunks(RANKS);
        let batches = Batches(parallel::map(blocks, |slots| gatherer.block(slots)));
        Self { ranking, batches }
    }
}

struct Gatherer<'a> {
    bodies: &'a [Body],
    ranks: &'a [u32],
    neighbours: &'a Neighbours,
    physics: &'a Physics,
}

impl Gatherer<'_> {
    /// The contacts of one block of ranks with walls and with higher ranks, grouped by
    /// [`joins_between`] their two ranks.
    fn block(&self, slots: &[u32]) -> Vec<Vec<Contact>> {
        let mut batches = vec![Vec::new()];
        let mut row = Vec::new();
        for &slot in slots {
            for &other in self.neighbours.rows().of(slot) {
                if self.ranks[other as usize] > self.ranks[slot as usize] {
                    self.add_pair([slot, other], &mut row);
                }
            }
            row.sort_unstable_by_key(|contact| {
                (contact.ids, contact.shift.to_array().map(f64::to_bits))
            });
            self.walls(slot, &mut batches[0]);
            for contact in row.drain(..) {
                let joins = joins_between(contact.pair.ranks[0], contact.pair.ranks[1]);
                batches.resize_with(batches.len().max(joins + 1), Vec::new);
                batches[joins].push(contact);
            }
        }
        batches
    }

    fn walls(&self, slot: u32, found: &mut Vec<Contact>) {
        let body = &self.bodies[slot as usize];
        let walls = &self.physics.walls;
        let position = body.leg.position;
        let reach = NEAR * body.radius;
        walls.for_each_near(position, reach, |wall, shift| {
            if walls[wall as usize].gap(position - shift, reach) <= 0.0 {
                found.push(Contact {
                    ids: [body.id, FIRST_WALL + wall],
                    pair: BodyPair {
                        ranks: [self.ranks[slot as usize], u32::MAX],
                        inverse_mass: [1.0 / body.mass, 0.0],
                    },
                    shift,
                    distance: body.radius,
                    scale: 2.0 * body.radius,
                });
            }
        });
    }

    fn add_pair(&self, mut slots: [u32; 2], found: &mut Vec<Contact>) {
        if self.bodies[slots[0] as usize].id > self.bodies[slots[1] as usize].id {
            slots.reverse();
        }
        let [a, b] = slots.map(|slot| &self.bodies[slot as usize]);
        let offset = a.leg.position - b.leg.position;
        let distance = a.radius + b.radius;
        let lattice = &self.physics.lattice;
        lattice.for_each_image(offset, self.neighbours.spans_images(), |shift| {
            if (offset - shift).length_squared() < (NEAR * distance).powi(2) {
                found.push(Contact {
                    ids: [a.id, b.id],
                    pair: BodyPair {
                        ranks: slots.map(|slot| self.ranks[slot as usize]),
                        inverse_mass: [1.0 / a.mass, 1.0 / b.mass],
                    },
                    shift,
                    distance,
                    scale: overlap_scale(a.radius, b.radius),
                });
            }
        });
    }
}
