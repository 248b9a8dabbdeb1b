//! The bodies that touch or nearly do, between steps.

use glam::DVec3;
use rayon::prelude::*;

use super::body::Body;
use super::event::FIRST_WALL;
use super::neighbours::{NEAR, Neighbours};
use crate::dynamics::solver::Physics;
use crate::dynamics::state::overlap_scale;

/// Two bodies, or a body and a wall, named as in an [`Event`](super::event::Event).
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub ids: [u32; 2],
    pub slots: [u32; 2],
    /// The lattice vector of the second body's image.
    shift: DVec3,
    /// The distance at which the first body's centre touches.
    pub distance: f64,
    /// The diameter that an overlap is measured against.
    pub scale: f64,
    /// The inverse masses.
    pub mobility: [f64; 2],
}

impl Contact {
    /// The wall's index, if the contact is with one.
    pub fn wall(&self) -> Option<usize> {
        self.ids[1]
            .checked_sub(FIRST_WALL)
            .map(|wall| wall as usize)
    }

    /// The gap, and the direction in which the first body would widen it.
    #[inline]
    pub fn measure(&self, positions: &[DVec3], physics: &Physics) -> (f64, DVec3) {
        let position = positions[self.slots[0] as usize];
        if let Some(wall) = self.wall().map(|wall| &physics.walls[wall]) {
            let position = position - self.shift;
            return (wall.gap(position, self.distance), wall.normal_at(position));
        }
        let offset = positions[self.slots[1] as usize] - position - self.shift;
        let length = offset.length();
        let normal = if length > 0.0 {
            offset / -length
        } else {
            self.any_normal(physics)
        };
        (length - self.distance, normal)
    }

    /// Bodies with one centre part in a direction of their own, so that many do not form a line.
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

    /// The first body's value less the second's, where a wall's is zero.
    #[inline]
    pub fn difference(&self, values: &[DVec3]) -> DVec3 {
        let second = values.get(self.slots[1] as usize);
        values[self.slots[0] as usize] - second.copied().unwrap_or(DVec3::ZERO)
    }

    /// Gives the first body `push` and the second its opposite, each divided by its mass.
    #[inline]
    pub fn push(&self, values: &mut [DVec3], push: DVec3) {
        values[self.slots[0] as usize] += push * self.mobility[0];
        if let Some(second) = values.get_mut(self.slots[1] as usize) {
            *second -= push * self.mobility[1];
        }
    }
}

/// Every contact within [`NEAR`] times its touching distance, in order of ids. The list must be
/// current.
pub(super) fn gather(bodies: &[Body], neighbours: &Neighbours, physics: &Physics) -> Vec<Contact> {
    let slots = (0..bodies.len() as u32).into_par_iter().with_min_len(1024);
    let found = slots.fold(Vec::new, |mut found, slot| {
        gather_walls(slot, &bodies[slot as usize], physics, &mut found);
        for &other in neighbours.after(slot) {
            gather_pair([slot, other], bodies, neighbours, physics, &mut found);
        }
        found
    });
    let mut contacts: Vec<Contact> = found.flatten_iter().collect();
    contacts.par_sort_unstable_by_key(|contact| {
        (contact.ids, contact.shift.to_array().map(f64::to_bits))
    });
    contacts
}

fn gather_walls(slot: u32, body: &Body, physics: &Physics, found: &mut Vec<Contact>) {
    let (position, reach) = (body.leg.position, NEAR * body.radius);
    physics.walls.for_each_near(position, reach, |wall, shift| {
        if physics.walls[wall as usize].gap(position - shift, reach) <= 0.0 {
            let code = FIRST_WALL + wall;
            found.push(Contact {
                ids: [body.id, code],
                slots: [slot, code],
                shift,
                distance: body.radius,
                scale: 2.0 * body.radius,
                mobility: [1.0 / body.mass, 0.0],
            });
        }
    });
}

fn gather_pair(
    mut slots: [u32; 2],
    bodies: &[Body],
    neighbours: &Neighbours,
    physics: &Physics,
    found: &mut Vec<Contact>,
) {
    slots.sort_by_key(|&slot| bodies[slot as usize].id);
    let [a, b] = slots.map(|slot| &bodies[slot as usize]);
    let (offset, distance) = (b.leg.position - a.leg.position, a.radius + b.radius);
    let lattice = &physics.lattice;
    lattice.for_each_image(offset, neighbours.spans_images(), |shift| {
        if (offset - shift).length_squared() < (NEAR * distance).powi(2) {
            found.push(Contact {
                ids: [a.id, b.id],
                slots,
                shift,
                distance,
                scale: overlap_scale(a.radius, b.radius),
                mobility: [1.0 / a.mass, 1.0 / b.mass],
            });
        }
    });
}
