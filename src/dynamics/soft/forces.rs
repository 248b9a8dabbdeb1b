//! The forces in a soft simulation, and the bulk quantities that follow from them.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::touches::for_each_contact;
use crate::contact::soft::{Snapshot, Springs, World};
use crate::dynamics::Partner;
use crate::{Domain, Result};

/// The force at one contact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactForce {
    /// The grain, by its position in the [`State`](crate::State); of two grains, the earlier.
    pub body: u32,
    /// What it touches.
    pub partner: Partner,
    /// The middle of the overlap, where the force acts.
    pub point: [f64; 3],
    /// The unit vector from the partner towards `body`.
    pub normal: [f64; 3],
    /// The depth of the overlap.
    pub overlap: f64,
    /// On `body`, friction included. The partner feels the opposite.
    pub force: [f64; 3],
    /// The torque of rolling friction on `body`.
    pub couple: [f64; 3],
}

/// What the grains do to one wall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WallLoad {
    /// The total force on it.
    pub force: [f64; 3],
    /// The total torque, about the point that it was made with, wherever that has moved.
    pub torque: [f64; 3],
    /// The grains that touch it.
    pub contacts: usize,
}

/// Averages over the grains whose centres are in a box. In 2D, volumes are areas.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Bulk {
    /// How many there are.
    pub grains: usize,
    /// Their volume over the box's.
    pub packing: f64,
    /// The mean number of other grains that each touches.
    pub coordination: f64,
    /// From their contacts, walls included, and their motion about its mean. Compression is
    /// positive. Element `[i][j]` is the force along j through a face across i.
    pub stress: [[f64; 3]; 3],
    /// The mean of the stress's diagonal.
    pub pressure: f64,
}

/// Every contact force of a soft simulation at one moment, from
/// [`Simulation::forces`](crate::Simulation::forces).
#[derive(Clone, Debug)]
pub struct Forces {
    contacts: Vec<ContactForce>,
    walls: Vec<WallLoad>,
    grains: Vec<Stressed>,
    domain: Domain,
}

#[derive(Clone, Copy, Debug)]
struct Stressed {
    position: DVec3,
    velocity: DVec3,
    radius: f64,
    mass: f64,
    /// The sum of each force on it times the way from its point to the centre.
    moment: DMat3,
    neighbours: u32,
}

/// Column i is `a[i] * b`.
fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(b * a.x, b * a.y, b * a.z)
}

impl Forces {
    /// The springs were last wound half a step of `dt` ago.
    pub(super) fn new(world: &World, snapshot: &Snapshot, age: f64, dt: f64) -> Result<Self> {
        let Snapshot { grains, links } = snapshot;
        let mut stressed: Vec<_> = (grains.iter())
            .map(|grain| Stressed {
                position: grain.position,
                velocity: grain.velocity,
                radius: grain.radius,
                mass: grain.mass,
                moment: DMat3::ZERO,
                neighbours: 0,
            })
            .collect();
        let (mut contacts, mut walls) = (Vec::new(), vec![WallLoad::default(); world.walls.len()]);
        for_each_contact(world, grains, age, |contact| {
            let (first, grain) = (contact.grain, &grains[contact.grain as usize]);
            let (second, column) = match contact.partner {
                Partner::Body(other) => (other, usize::from(grains[other as usize].row)),
                Partner::Wall(wall) => (grains.len() as u32 + wall, world.rows + wall as usize),
            };
            let link = links.binary_search_by_key(&(first, second), |l| (l.first, l.second));
            let mut springs = link.map_or(Springs::default(), |index| links[index].springs);
            let law = world.law(grain.row.into(), column);
            let (force, couple) = law.push(&contact.touch, &mut springs, 0.5 * dt);
            let arm = contact.touch.arm(grain.radius);
            stressed[first as usize].moment -= outer(arm, force);
            match contact.partner {
                Partner::Body(other) => {
                    stressed[other as usize].moment += outer(contact.partner_arm, force);
                    stressed[other as usize].neighbours += 1;
                    stressed[first as usize].neighbours += 1;
                }
                Partner::Wall(wall) => {
                    let load = &mut walls[wall as usize];
                    let torque = contact.partner_arm.cross(force) + couple;
                    load.force = (DVec3::from(load.force) - force).into();
                    load.torque = (DVec3::from(load.torque) - torque).into();
                    load.contacts += 1;
                }
            }
            contacts.push(ContactForce {
                body: first,
                partner: contact.partner,
                point: (grain.position + arm).into(),
                normal: contact.touch.normal.into(),
                overlap: contact.touch.overlap,
                force: force.into(),
                couple: couple.into(),
            });
        })?;
        Ok(Self {
            contacts,
            walls,
            grains: stressed,
            domain: world.domain,
        })
    }

    /// The contacts between grains, sorted, and then those with each wall.
    pub fn contacts(&self) -> &[ContactForce] {
        &self.contacts
    }

    /// The load on each wall, numbered as for [`Partner::Wall`].
    pub fn walls(&self) -> &[WallLoad] {
        &self.walls
    }

    /// Averages over all the grains, in the least upright box that holds them. Along a periodic
    /// axis that is the period.
    pub fn bulk(&self) -> Bulk {
        let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (low, high) = self.grains.iter().fold(empty, |(low, high), grain| {
            let (centre, radius) = (grain.position, grain.radius);
            (low.min(centre - radius), high.max(centre + radius))
        });
        let side = |axis: usize| match self.domain.is_periodic(axis) {
            true => self.domain.length(axis),
            false => high[axis] - low[axis],
        };
        self.average(self.grains.iter(), side)
    }

    /// Averages over the grains with centres from `min` up to `max`. A box that is some grains away
    /// from walls and free surfaces gives the material's own packing and stress.
    pub fn bulk_within(&self, min: [f64; 3], max: [f64; 3]) -> Bulk {
        let is_inside = |grain: &&Stressed| {
            (0..self.domain.dim())
                .all(|axis| (min[axis]..max[axis]).contains(&grain.position[axis]))
        };
        let side = |axis: usize| max[axis] - min[axis];
        self.average(self.grains.iter().filter(is_inside), side)
    }

    fn average<'a>(
        &self,
        grains: impl Iterator<Item = &'a Stressed> + Clone,
        side: impl Fn(usize) -> f64,
    ) -> Bulk {
        let (count, dim) = (grains.clone().count(), self.domain.dim());
        if count == 0 {
            return Bulk::default();
        }
        let volume: f64 = (0..dim).map(side).product();
        let mass: f64 = grains.clone().map(|grain| grain.mass).sum();
        let momentum: DVec3 = grains
            .clone()
            .map(|grain| grain.velocity * grain.mass)
            .sum();
        let unit_ball = if dim == 2 { PI } else { 4.0 / 3.0 * PI };
        let (mut solid, mut neighbours, mut stress) = (0.0, 0.0, DMat3::ZERO);
        for grain in grains {
            let velocity = grain.velocity - momentum / mass;
            stress += (grain.moment + outer(velocity, velocity) * grain.mass) / volume;
            solid += unit_ball * grain.radius.powi(dim as i32);
            neighbours += f64::from(grain.neighbours);
        }
        let stress = stress.to_cols_array_2d();
        Bulk {
            grains: count,
            packing: solid / volume,
            coordination: neighbours / count as f64,
            stress,
            pressure: (0..dim).map(|axis| stress[axis][axis]).sum::<f64>() / dim as f64,
        }
    }
}
