//! The forces in a soft simulation, and the bulk quantities that follow from them.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::contact_list::{ContactList, Extended, partner_of};
use super::geometry::lever_arm;
use super::history::history_of;
use super::stepper::{Grain, Snapshot, World};
use crate::Ranks;
use crate::Result;
use crate::dynamics::Partner;
use crate::geometry::Lattice;
use crate::stored::stored;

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
    /// Its contacts. A grain in a groove or a corner has one with each face.
    pub contacts: usize,
    /// The total torque about its [pivot](crate::Wall::with_rotation), which moves with it. For a wall
    /// that was given none, that starts at the origin.
    pub pivot_torque: [f64; 3],
    /// The rate at which it does work on the grains, which its drive must supply.
    pub power: f64,
}

/// The contact forces on one triangle of a mesh, over its area. Either side counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TriangleLoad {
    /// From the forces along each contact's normal.
    pub pressure: f64,
    /// The size of the sum of the friction forces.
    pub shear: f64,
}

/// What its contacts do to one grain.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GrainLoad {
    /// Their total force, without the weight.
    pub force: [f64; 3],
    /// The mean over the grain's own volume, with the signs of [`Bulk::stress`].
    pub stress: [[f64; 3]; 3],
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
    /// That of their centre of mass.
    pub velocity: [f64; 3],
}

/// Every contact force of a soft simulation at one moment, from
/// [`Simulation::forces`](crate::Simulation::forces). On many [`Ranks`], sums cover them all and are collective,
/// while `contacts` and `grains` cover the contacts whose first grain is in this rank's [`State`](crate::State).
#[derive(Clone, Debug)]
pub struct Forces {
    world: World,
    ranks: Ranks,
    block: Extended,
    list: ContactList,
    dt: f64,
    walls: Vec<WallLoad>,
}

stored! { WallLoad { force, torque, contacts, pivot_torque, power } }

/// Column i is `a[i] * b`.
fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(b * a.x, b * a.y, b * a.z)
}

impl Forces {
    pub(super) fn new(
        world: &World,
        snapshot: Snapshot,
        age: f64,
        dt: f64,
        ranks: &Ranks,
    ) -> Result<Self> {
        let block = Extended::new(world, snapshot, ranks)?;
        let mut forces = Self {
            world: world.clone(),
            ranks: ranks.clone(),
            list: ContactList::new(world, &block, age)?,
            block,
            dt,
            walls: Vec::new(),
        };
        let none = vec![WallLoad::default(); world.walls.len()];
        forces.walls = ranks.in_turn(none, |walls| forces.add_wall_loads(walls));
        Ok(forces)
    }

    pub(super) fn own_grains(&self) -> &[Grain] {
        &self.block.snapshot.grains[..self.block.own]
    }

    fn add_wall_loads(&self, mut walls: Vec<WallLoad>) -> Vec<WallLoad> {
        for index in self.wall_contacts() {
            let (contact, [_, arm]) = self.at(index);
            if let Partner::Wall(wall) = contact.partner {
                let placed = &self.list.placed[wall as usize];
                let load = &mut walls[wall as usize];
                let force = DVec3::from(contact.force);
                let couple = DVec3::from(contact.couple);
                let torque = arm.cross(force) + couple;
                let pivot_torque = torque + (placed.surface.parts().0 - placed.pivot).cross(force);
                load.force = (DVec3::from(load.force) - force).into();
                load.torque = (DVec3::from(load.torque) - torque).into();
                load.pivot_torque = (DVec3::from(load.pivot_torque) - pivot_torque).into();
                load.power += force.dot(placed.velocity_at(arm, contact.normal.into()))
                    + couple.dot(placed.spin);
                load.contacts += 1;
            }
        }
        walls
    }

    /// The positions in the list of the contacts with walls.
    fn wall_contacts(&self) -> std::ops::Range<usize> {
        self.list.pairs.len() - self.list.wall_histories.len()..self.list.pairs.len()
    }

    /// The force at one contact of the list, and the vectors to it from the grain and from the partner.
    fn at(&self, index: usize) -> (ContactForce, [DVec3; 2]) {
        let key = self.list.pairs[index];
        let Snapshot { grains, contacts } = &self.block.snapshot;
        let world = &self.world;
        let measured = self.list.measure(world, grains, key);
        let (geometry, partner_arm) = measured.expect("only pairs that touch are listed");
        let grain = &grains[key.grain as usize];
        let partner = partner_of(key.partner, grains, world);
        let column = match partner {
            Partner::Body(other) => usize::from(grains[other as usize].row),
            Partner::Wall(wall) => world.rows + wall as usize,
        };
        let mut history = match index.checked_sub(self.wall_contacts().start) {
            Some(among_walls) => self.list.wall_histories[among_walls],
            None => history_of(key, contacts),
        };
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
        (0..self.list.pairs.len()).map(|index| {
            let mut contact = self.at(index).0;
            contact.body = self.block.global(contact.body);
            if let Partner::Body(other) = &mut contact.partner {
                *other = self.block.global(*other);
            }
            contact
        })
    }

    /// A contact as a line: from its grain's centre to the partner's nearest image, or to a wall.
    #[cfg(feature = "io")]
    pub(crate) fn line_of(&self, contact: &ContactForce) -> [DVec3; 2] {
        let grains = &self.block.snapshot.grains;
        let beyond = match contact.partner {
            Partner::Body(other) => grains[other as usize].radius - 0.5 * contact.overlap,
            Partner::Wall(_) => 0.0,
        };
        [
            grains[contact.body as usize].position,
            DVec3::from(contact.point) - DVec3::from(contact.normal) * beyond,
        ]
    }

    /// The load on each grain, in the order of the [`State`](crate::State).
    pub fn grains(&self) -> Vec<GrainLoad> {
        let grains = &self.block.snapshot.grains;
        let mut sums = vec![(DVec3::ZERO, DMat3::ZERO); grains.len()];
        for (index, key) in self.list.pairs.iter().enumerate() {
            let (contact, arms) = self.at(index);
            for ((grain, arm), side) in [key.grain, key.partner]
                .into_iter()
                .zip(arms)
                .zip([1.0, -1.0])
            {
                if let Some((force, moment)) = sums.get_mut(grain as usize) {
                    *force += DVec3::from(contact.force) * side;
                    *moment -= outer(arm, contact.force.into()) * side;
                }
            }
        }
        let load = |((force, moment), grain): ((DVec3, DMat3), &Grain)| GrainLoad {
            force: force.into(),
            stress: (moment / self.volume_of(grain)).to_cols_array_2d(),
        };
        sums.into_iter().zip(self.own_grains()).map(load).collect()
    }

    /// The load on each of a wall's [triangles](crate::Wall::triangles). Walls are numbered as for
    /// [`Partner::Wall`], and one that is not a mesh has none.
    pub fn triangles(&self, wall: usize) -> Vec<TriangleLoad> {
        let Some(mesh) = self
            .world
            .walls
            .get(wall)
            .and_then(|wall| wall.surface.mesh())
        else {
            return Vec::new();
        };
        let first = self.block.snapshot.grains.len() as u32 + self.world.walls.parts(wall).start;
        let add = |mut sums: Vec<(f64, DVec3)>| {
            for index in self.wall_contacts() {
                let triangle = self.list.pairs[index].partner.wrapping_sub(first);
                if let Some((pressing, friction)) = sums.get_mut(triangle as usize) {
                    let contact = self.at(index).0;
                    let force = DVec3::from(contact.force);
                    *pressing += force.dot(contact.normal.into());
                    *friction += force.reject_from_normalized(contact.normal.into());
                }
            }
            sums
        };
        let sums = self
            .ranks
            .in_turn(vec![(0.0, DVec3::ZERO); mesh.tree.len()], add);
        let load = |((pressing, friction), triangle): ((f64, DVec3), u32)| {
            let [a, b, c] = mesh.tree.corners(triangle);
            let area = 0.5 * (b - a).cross(c - a).length();
            TriangleLoad {
                pressure: pressing / area,
                shear: friction.length() / area,
            }
        };
        sums.into_iter().zip(0..).map(load).collect()
    }

    fn volume_of(&self, grain: &Grain) -> f64 {
        let dim = self.world.domain.dim();
        let unit_ball = if dim == 2 { PI } else { 4.0 / 3.0 * PI };
        unit_ball * grain.radius.powi(dim as i32)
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
        let (low, high) = self.own_grains().iter().fold(empty, |(low, high), grain| {
            let centre = grain.position;
            let radius = grain.radius;
            (low.min(centre - radius), high.max(centre + radius))
        });
        let (low, high) = self.ranks.bounds((low, high));
        let side = |axis: usize| match domain.is_periodic(axis) {
            true => domain.length(axis),
            false => high[axis] - low[axis],
        };
        self.average(|_| true, side)
    }

    /// Averages over the grains with centres from `min` up to `max`. A box that is some grains away
    /// from walls and free surfaces gives the material's own packing and stress. It may reach across a
    /// periodic boundary.
    pub fn bulk_within(&self, min: [f64; 3], max: [f64; 3]) -> Bulk {
        let is_within = |at: DVec3| {
            (0..self.world.domain.dim()).all(|axis| (min[axis]..max[axis]).contains(&at[axis]))
        };
        let lattice = Lattice::new(self.world.domain);
        let middle = DVec3::from(min).midpoint(max.into());
        let holds = |&Grain { position, .. }: &Grain| {
            is_within(position) || is_within(position - lattice.nearest(position - middle))
        };
        self.average(holds, |axis| max[axis] - min[axis])
    }

    fn average(&self, holds: impl Fn(&Grain) -> bool, side: impl Fn(usize) -> f64) -> Bulk {
        let all = &self.block.snapshot.grains;
        let dim = self.world.domain.dim();
        let ranks = &self.ranks;
        let grains = || self.own_grains().iter().filter(|grain| holds(grain));
        let count = ranks.total(grains().count());
        if count == 0 {
            return Bulk::default();
        }
        let mass = ranks.sum(grains().map(|grain| grain.mass));
        let momentum = ranks.sum_vectors(grains().map(|grain| grain.velocity * grain.mass));
        let solid = ranks.sum(grains().map(|grain| self.volume_of(grain)));
        let add_all = |sum: DMat3, terms: &mut dyn Iterator<Item = DMat3>| {
            let add = |sum| {
                terms
                    .fold(DMat3::from_cols_array(&sum), |sum, term| sum + term)
                    .to_cols_array()
            };
            DMat3::from_cols_array(&ranks.in_turn(sum.to_cols_array(), add))
        };
        let kinetic = |grain: &Grain| {
            let velocity = grain.velocity - momentum / mass;
            outer(velocity, velocity) * grain.mass
        };
        let mut moment = add_all(DMat3::ZERO, &mut grains().map(kinetic));
        let mut neighbours = 0;
        let mut of_contact = |index: usize| {
            let key = self.list.pairs[index];
            let [a, b] =
                [key.grain, key.partner].map(|index| all.get(index as usize).is_some_and(&holds));
            (a || b).then(|| {
                if (key.partner as usize) < all.len() {
                    neighbours += usize::from(a) + usize::from(b);
                }
                let (contact, arms) = self.at(index);
                outer(
                    arms[1] * f64::from(b) - arms[0] * f64::from(a),
                    contact.force.into(),
                )
            })
        };
        // The contacts between grains come first, and then each wall's, so each of those is a sum over the ranks.
        let mut start = 0;
        for walls_before in 0..=self.world.walls.len() as u32 {
            let end = self.list.pairs.partition_point(|key| {
                match partner_of(key.partner, all, &self.world) {
                    Partner::Body(_) => true,
                    Partner::Wall(wall) => wall < walls_before,
                }
            });
            moment = add_all(moment, &mut (start..end).filter_map(&mut of_contact));
            start = end;
        }
        let neighbours = ranks.total(neighbours);
        let volume: f64 = (0..dim).map(side).product();
        let stress = (moment / volume).to_cols_array_2d();
        Bulk {
            grains: count,
            packing: solid / volume,
            coordination: neighbours as f64 / count as f64,
            stress,
            pressure: (0..dim).map(|axis| stress[axis][axis]).sum::<f64>() / dim as f64,
            velocity: (momentum / mass).into(),
        }
    }
}
