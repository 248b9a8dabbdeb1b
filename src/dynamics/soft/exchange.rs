//! Taking grains out at the outlets, and finding room for new ones at the inlets.

use std::collections::HashMap;

use glam::{DVec3, I64Vec3};

use super::flow::{Inlet, Outlet};
use super::history::{ContactKey, SavedContact};
use super::model::Model;
use super::stepper::{Grain, Snapshot};
use crate::contact::Placed;
use crate::dynamics::solver::Physics;
use crate::geometry::Lattice;
use crate::{MAX_BODIES, Result, check_memory};

/// An inlet counts as full after this many random places in a row were occupied.
const TRIES: u32 = 40;

/// An inlet checks that there is memory for the grains that it has added, after each so many.
const GRAINS_PER_CHECK: usize = 1 << 16;

/// The progress of an inlet. Its random numbers are a function of these counts, so a checkpoint
/// needs no other state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct InletState {
    /// The simulation's age when the inlet was added.
    pub born: f64,
    pub inserted: u64,
    /// The places tried so far, whether or not they were free.
    pub tries: u64,
}

impl InletState {
    pub fn new(born: f64) -> Self {
        Self {
            born,
            inserted: 0,
            tries: 0,
        }
    }

    /// The number of grains that are due by this age and have not yet been added.
    pub fn backlog(&self, inlet: &Inlet, age: f64) -> u64 {
        let due = (inlet.rate * (age - self.born)) as u64;
        (due.min(inlet.limit.unwrap_or(u64::MAX))).saturating_sub(self.inserted)
    }

    /// Appends as many grains of the backlog as find room. `number` is the inlet's index.
    pub fn pour(
        &mut self,
        inlet: &Inlet,
        number: usize,
        grains: &mut Vec<Grain>,
        model: &Model,
        physics: &Physics,
        age: f64,
    ) -> Result<()> {
        let mut backlog = self.backlog(inlet, age);
        if backlog == 0 {
            return Ok(());
        }
        let mut crowd = Occupancy::around(inlet, grains, &physics.lattice);
        let walls: Vec<Placed> = model.world.walls.placed(age).collect();
        let sides: Vec<bool> = walls
            .iter()
            .map(|wall| fills_inside(inlet, wall, physics))
            .collect();
        let stream = scramble(scramble(inlet.seed) ^ number as u64);
        let draw = |count: u64, lane: u64| scramble(stream ^ scramble(4 * count + lane));
        let mut failures = 0;
        let before = grains.len();
        while backlog > 0 && failures < TRIES && grains.len() < MAX_BODIES {
            // A grain keeps its size until it is in, or a crowded inlet would favour small ones.
            let choice = draw(self.inserted, 3) % inlet.grains.len() as u64;
            let mut body = inlet.grains[choice as usize];
            let share = [0, 1, 2].map(|lane| draw(self.tries, lane) as f64 / u64::MAX as f64);
            let place = inlet.min + (inlet.max - inlet.min) * DVec3::from(share);
            let clears = |(wall, &is_inside): (&Placed, &bool)| match wall.surface.mesh() {
                Some(mesh) => {
                    let mut is_clear = true;
                    mesh.for_each_near(place, body.radius, &physics.domain, |_| is_clear = false);
                    is_clear && mesh.encloses(place, &physics.domain) == is_inside
                }
                None => wall.clearance(place, body.radius, &physics.lattice).gap >= 0.0,
            };
            self.tries += 1;
            if !(walls.iter().zip(&sides).all(clears) && crowd.has_room(place, body.radius)) {
                failures += 1;
                continue;
            }
            body.position = place.into();
            grains.push(model.grain(&body, physics));
            crowd.add(place, body.radius);
            self.inserted += 1;
            backlog -= 1;
            failures = 0;
            // How many will find room is not known beforehand.
            let added = grains.len() - before;
            if added.is_multiple_of(GRAINS_PER_CHECK) {
                check_memory(added, "new grains", physics.solver.bytes_per_body())?;
            }
        }
        Ok(())
    }
}

/// Whether an inlet puts its grains inside this wall, if that is a closed mesh. It does if the mesh is
/// a container, or holds most of the inlet.
fn fills_inside(inlet: &Inlet, wall: &Placed, physics: &Physics) -> bool {
    let Some(mesh) = wall.surface.mesh().filter(|mesh| mesh.is_closed) else {
        return false;
    };
    let sample = |index: u32| {
        let share =
            [index % 4, index / 4 % 4, index / 16].map(|step| (f64::from(step) + 0.5) / 4.0);
        inlet.min + (inlet.max - inlet.min) * DVec3::from(share)
    };
    let is_inside = |&index: &u32| mesh.encloses(sample(index), &physics.domain);
    mesh.holds_inside || (0..64).filter(is_inside).count() > 32
}

/// The finaliser of SplitMix64.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// A hash grid of the grains, and their periodic images, that reach into an inlet.
struct Occupancy<'a> {
    inlet: &'a Inlet,
    lattice: &'a Lattice,
    /// The largest radius that the inlet adds.
    reach: f64,
    cells: HashMap<I64Vec3, Vec<(DVec3, f64)>>,
    /// The centre and radius of each grain that is too large for a cell.
    oversized: Vec<(DVec3, f64)>,
}

impl<'a> Occupancy<'a> {
    fn around(inlet: &'a Inlet, grains: &[Grain], lattice: &'a Lattice) -> Self {
        let mut crowd = Self {
            inlet,
            lattice,
            reach: (inlet.grains.iter()).fold(0.0, |most, body| body.radius.max(most)),
            cells: HashMap::new(),
            oversized: Vec::new(),
        };
        for grain in grains {
            crowd.add(grain.position, grain.radius);
        }
        crowd
    }

    fn cell(&self, position: DVec3) -> I64Vec3 {
        let cell = (position - self.inlet.min) / (3.0 * self.reach);
        cell.floor().as_i64vec3()
    }

    fn add(&mut self, position: DVec3, radius: f64) {
        let lattice = self.lattice;
        let Inlet { min, max, .. } = self.inlet;
        let middle = min.midpoint(*max);
        let half = 0.5 * (*max - *min) + radius + self.reach;
        let has_many_images = 2.0 * half.max_element() > lattice.shortest_period();
        lattice.for_each_image(position - middle, has_many_images, |shift| {
            let image = position - shift;
            if (image - middle).abs().cmple(half).all() {
                match radius > 2.0 * self.reach {
                    true => self.oversized.push((image, radius)),
                    false => {
                        (self.cells.entry(self.cell(image)).or_default()).push((image, radius))
                    }
                }
            }
        });
    }

    fn has_room(&self, position: DVec3, radius: f64) -> bool {
        let home = self.cell(position);
        let around = (0..27).map(|code| home + I64Vec3::new(code % 3, code / 3 % 3, code / 9) - 1);
        let near = around.filter_map(|cell| self.cells.get(&cell)).flatten();
        (near.chain(&self.oversized)).all(|&(at, size)| at.distance(position) >= size + radius)
    }
}

/// Whether an outlet takes this grain. A frozen one stays.
pub(super) fn is_leaving(grain: &Grain, outlets: &[Outlet]) -> bool {
    !grain.is_frozen && outlets.iter().any(|outlet| outlet.takes(grain.position))
}

/// The contacts whose two sides both remain. `number` gives the new [partner](ContactKey::partner) for an
/// old one, or `None` if it is gone.
pub(super) fn renumbered(
    snapshot: &Snapshot,
    number: impl Fn(u32) -> Option<u32>,
) -> Vec<SavedContact> {
    let renumber = |saved: &SavedContact| {
        let key = ContactKey {
            grain: number(saved.key.grain)?,
            partner: number(saved.key.partner)?,
        };
        Some(SavedContact { key, ..*saved })
    };
    let mut contacts: Vec<_> = snapshot.contacts.iter().filter_map(renumber).collect();
    contacts.sort_unstable_by_key(|saved| saved.key);
    contacts
}
