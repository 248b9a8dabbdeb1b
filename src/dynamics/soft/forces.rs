//! The forces in a soft simulation, and the bulk quantities that follow from them.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::contact_list::{ContactList, partner_of};
use super::geometry::lever_arm;
use super::history::{ContactKey, History};
use super::stepper::{Grain, Snapshot, World};
use crate::Result;
use crate::dynamics::Partner;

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
    /// The torque of rolling and twisting friction on `body`.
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
    world: World,
    pub(super) snapshot: Snapshot,
    list: ContactList,
    dt: f64,
    walls: Vec<WallLoad>,
}

/// Column i is `a[i] * b`.
fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(b * a.x, b * a.y, b * a.z)
}

impl Forces {
    pub(super) fn new(world: &World, snapshot: Snapshot, age: f64, dt: f64) -> Result<Self> {
        let mut forces = Self {
            world: world.clone(),
            list: ContactList::new(world, &snapshot.grains, age)?,
            snapshot,
            dt,
            walls: Vec::new(),
        };
        let mut walls = vec![WallLoad::default(); world.walls.len()];
        for &pair in &forces.list.pairs {
            if let Partner::Wall(wall) = partner_of(pair.partner, &forces.snapshot.grains) {
                let (contact, [_, arm]) = forces.at(pair);
                let load = &mut walls[wall as usize];
                let force = DVec3::from(contact.force);
                let torque = arm.cross(force) + DVec3::from(contact.couple);
                load.force = (DVec3::from(load.force) - force).into();
                load.torque = (DVec3::from(load.torque) - torque).into();
                load.contacts += 1;
            }
        }
        forces.walls = walls;
        Ok(forces)
    }

    /// The force at one contact, and the vectors to it from the grain and from the partner.
    fn at(&self, key: ContactKey) -> (ContactForce, [DVec3; 2]) {
        let Snapshot { grains, contacts } = &self.snapshot;
        let world = &self.world;
        let measured = self.list.measure(grains, key);
        let (geometry, partner_arm) = measured.expect("only pairs that touch are listed");
        let grain = &grains[key.grain as usize];
        let partner = partner_of(key.partner, grains);
        let column = match partner {
            Partner::Body(other) => usize::from(grains[other as usize].row),
            Partner::Wall(wall) => world.rows + wall as usize,
        };
        let saved = contacts.binary_search_by_key(&key, |saved| saved.key);
        let mut history = saved.map_or(History::default(), |index| contacts[index].history);
        // The history is that of the middle of the last step, half a step ago.
        let law = world.law(grain.row.into(), column);
        let load = history.advance(law, &geometry, 0.5 * self.dt);
        let arm = lever_arm(&geometry, grain.radius);
        let contact = ContactForce {
            body: key.grain,
            partner,
            point: (grain.position + arm).into(),
            normal: DVec3::from(geometry.normal).into(),
            overlap: geometry.overlap,
            force: load.force.into(),
            couple: load.couple.into(),
        };
        (contact, [arm, partner_arm])
    }

    /// The contacts between grains, sorted, and then those with each wall.
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = ContactForce> {
        self.list.pairs.iter().map(|&pair| self.at(pair).0)
    }

    /// The load on each wall, numbered as for [`Partner::Wall`].
    pub fn walls(&self) -> &[WallLoad] {
        &self.walls
    }

    /// Averages over all the grains, in the least upright box that holds them. Along a periodic
    /// axis that is the period.
    pub fn bulk(&self) -> Bulk {
        let domain = &self.world.domain;
        let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let (low, high) = self
            .snapshot
            .grains
            .iter()
            .fold(empty, |(low, high), grain| {
                let centre = grain.position;
                let radius = grain.radius;
                (low.min(centre - radius), high.max(centre + radius))
            });
        let side = |axis: usize| match domain.is_periodic(axis) {
            true => domain.length(axis),
            false => high[axis] - low[axis],
        };
        self.average(|_| true, side)
    }

    /// Averages over the grains with centres from `min` up to `max`. A box that is some grains away
    /// from walls and free surfaces gives the material's own packing and stress.
    pub fn bulk_within(&self, min: [f64; 3], max: [f64; 3]) -> Bulk {
        let holds = |grain: &Grain| {
            (0..self.world.domain.dim())
                .all(|axis| (min[axis]..max[axis]).contains(&grain.position[axis]))
        };
        self.average(holds, |axis| max[axis] - min[axis])
    }

    fn average(&self, holds: impl Fn(&Grain) -> bool, side: impl Fn(usize) -> f64) -> Bulk {
        let all = &self.snapshot.grains;
        let dim = self.world.domain.dim();
        let grains = || all.iter().filter(|grain| holds(grain));
        let count = grains().count();
        if count == 0 {
            return Bulk::default();
        }
        let mass: f64 = grains().map(|grain| grain.mass).sum();
        let momentum: DVec3 = grains().map(|grain| grain.velocity * grain.mass).sum();
        let unit_ball = if dim == 2 { PI } else { 4.0 / 3.0 * PI };
        let mut solid = 0.0;
        let mut neighbours = 0_usize;
        let mut moment = DMat3::ZERO;
        for grain in grains() {
            let velocity = grain.velocity - momentum / mass;
            moment += outer(velocity, velocity) * grain.mass;
            solid += unit_ball * grain.radius.powi(dim as i32);
        }
        for &key in &self.list.pairs {
            let [a, b] =
                [key.grain, key.partner].map(|index| all.get(index as usize).is_some_and(&holds));
            if a || b {
                let (contact, arms) = self.at(key);
                let branch = arms[1] * f64::from(b) - arms[0] * f64::from(a);
                moment += outer(branch, contact.force.into());
                if (key.partner as usize) < all.len() {
                    neighbours += usize::from(a) + usize::from(b);
                }
            }
        }
        let volume: f64 = (0..dim).map(side).product();
        let stress = (moment / volume).to_cols_array_2d();
        Bulk {
            grains: count,
            packing: solid / volume,
            coordination: neighbours as f64 / count as f64,
            stress,
            pressure: (0..dim).map(|axis| stress[axis][axis]).sum::<f64>() / dim as f64,
        }
    }
}
