//! What a back end of the soft solver is given, and what it must do.

use glam::DVec3;

use super::flow::Region;
use super::history::{ContactKey, SavedContact};
use super::law::{PairLaw, TermSet, Units};
use crate::contact::{ServoState, Walls};
use crate::geometry::Lattice;
use crate::stopwatch::Stopwatch;
use crate::{Domain, Result, Wall};

/// A run has blown up once an overlap exceeds this share of the smaller radius.
pub(crate) const MAX_OVERLAP: f64 = 0.8;
/// A run has blown up once a grain moves more than this share of its radius in a step.
pub(crate) const MAX_TRAVEL: f64 = 0.25;

/// A mesh may move this share of the least radius in a step. With [`MAX_TRAVEL`], that is too little for
/// a grain's centre to get from one side to the other without passing [`MAX_OVERLAP`].
pub(crate) const MAX_MESH_TRAVEL: f64 = 0.1;

/// Everything that a step depends on other than the grains. It is in the user's units, and has been
/// checked.
#[derive(Clone, Debug)]
pub(crate) struct World {
    /// Each period is at least 2.5 of the largest diameter.
    pub domain: Domain,
    pub gravity: DVec3,
    /// At most 256, the box's own included.
    pub walls: Walls,
    /// The number of kinds of grain: at most 256.
    pub rows: usize,
    /// A row for each kind of grain, with a column for each kind and then for each wall.
    pub laws: Vec<PairLaw>,
    /// The widest gap across which any term acts. Neighbour lists look this much farther.
    pub reach: f64,
    pub units: Units,
    /// A power of two that no coordinate may reach.
    pub range: f64,
}

impl World {
    /// The terms that are on between any two kinds, or at any wall.
    pub fn terms(&self) -> TermSet {
        TermSet::used_by(&self.laws)
    }

    /// A bound on the speed of any triangle.
    pub fn mesh_speed(&self) -> f64 {
        let of_wall = |wall: &Wall| Some(wall.motion.top_speed(&wall.surface.mesh()?.corners()));
        self.walls.iter().filter_map(of_wall).fold(0.0, f64::max)
    }

    pub fn law(&self, row: usize, column: usize) -> &PairLaw {
        &self.laws[row * (self.rows + self.walls.len()) + column]
    }
}

/// The order of the fields lets the CPU move each vector, with the number after it, in one instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Grain {
    /// On a periodic axis, inside the box.
    pub position: DVec3,
    pub radius: f64,
    pub spin: DVec3,
    pub mass: f64,
    pub velocity: DVec3,
    /// The part of the position that is too fine for f64, in units of `World::range`. The GPU keeps
    /// more bits than f64 has, and they must survive a read and a load.
    pub residue: [f32; 3],
    /// How many periods it has been wrapped by along each axis.
    pub image: [i32; 3],
    /// The row of [`World::laws`] for its kind.
    pub row: u8,
    /// It never moves, and has no contacts with walls or other frozen grains.
    pub is_frozen: bool,
}

/// The grains and their contacts' histories. Loading a snapshot that was read changes no bit of any
/// later step.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Snapshot {
    /// In order of id. There may be none.
    pub grains: Vec<Grain>,
    /// Sorted by key. Contacts whose history is all zero may be left out.
    pub contacts: Vec<SavedContact>,
}

impl Snapshot {
    /// The contacts whose two sides both remain. `number` gives the new [partner](ContactKey::partner)
    /// for an old one, or `None` if it is gone.
    pub fn renumbered(&self, number: impl Fn(u32) -> Option<u32>) -> Vec<SavedContact> {
        let renumber = |saved: &SavedContact| {
            let key = ContactKey {
                grain: number(saved.key.grain)?,
                partner: number(saved.key.partner)?,
            };
            Some(SavedContact { key, ..*saved })
        };
        let mut contacts: Vec<_> = self.contacts.iter().filter_map(renumber).collect();
        contacts.sort_unstable_by_key(|saved| saved.key);
        contacts
    }

    /// See [`Stepper::exchange`].
    pub fn exchanged(mut self, leaving: &[u32], added: Vec<Grain>) -> Self {
        let count = self.grains.len() as u32;
        self.contacts = self.renumbered(|index| {
            let gone_before = leaving.binary_search(&index).err()? as u32;
            Some(index - gone_before + if index < count { 0 } else { added.len() as u32 })
        });
        remove_at(&mut self.grains, leaving);
        self.grains.reserve_exact(added.len());
        self.grains.extend(added);
        self
    }
}

/// Removes the items at these ascending indices.
pub(crate) fn remove_at<T>(items: &mut Vec<T>, indices: &[u32]) {
    let mut indices = indices.iter().peekable();
    let mut counter = 0..;
    items.retain(|_| {
        let index = counter.next();
        indices.next_if(|&&gone| Some(gone) == index).is_none()
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Past [`MAX_OVERLAP`].
    Crushed,
    /// Past [`MAX_TRAVEL`], or not finite.
    TooFast,
    /// Past [`World::range`].
    OutOfRange,
}

/// Why a run had to stop, and the lowest index of a grain that is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Halt {
    pub grain: u32,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Progress {
    /// The steps taken: all that were asked for, or those up to and including the one that halted.
    pub steps: usize,
    pub halt: Option<Halt>,
}

/// Holds the grains and moves them.
///
/// A step drifts for half of `dt`, kicks with the forces at those positions and the old
/// velocities, and drifts again. Each grain sums its contacts in the order of its partners in the
/// snapshot. So the result owes nothing to when lists are rebuilt, to the order in memory, or to
/// how steps are split between calls.
pub(crate) trait Stepper: Send {
    /// Replaces everything. After an error the old grains are still in place.
    fn load(&mut self, world: &World, snapshot: Snapshot) -> Result<()>;

    /// Takes a step for each of the `mid_times`. Each is the simulation's age at the middle of that
    /// step, which decides where moving walls are.
    fn run(&mut self, mid_times: &[f64], dt: f64, watch: &mut Stopwatch) -> Result<Progress>;

    /// As in [`Walls::servo_states`], after the last step.
    fn servo_states(&self) -> &[ServoState];

    fn read(&self, with_contacts: bool) -> Result<Snapshot>;

    /// Like [`read`](Self::read), but may free buffers first to lower the peak of memory.
    fn into_snapshot(self) -> Result<Snapshot>
    where
        Self: Sized,
    {
        self.read(true)
    }

    /// The grains that [may reach](Region::may_reach) into a region, and perhaps others, with their
    /// indices and in that order. Their velocities and image counts need not be exact.
    fn near(&self, world: &World, regions: &[Region]) -> Result<Vec<(u32, Grain)>> {
        let lattice = Lattice::new(world.domain);
        let is_near = |(_, grain): &(u32, Grain)| {
            (regions.iter()).any(|region| {
                region.may_reach(grain.position, grain.radius, &world.domain, &lattice)
            })
        };
        Ok((0..)
            .zip(self.read(false)?.grains)
            .filter(is_near)
            .collect())
    }

    /// Removes the grains at the ascending indices `leaving`, with their contacts, and appends `added`.
    /// `world` is the one that was loaded, with its servos as they now stand.
    fn exchange(&mut self, world: &World, leaving: &[u32], added: Vec<Grain>) -> Result<()> {
        self.load(world, self.read(true)?.exchanged(leaving, added))
    }

    /// The GPU's name, if it runs on one.
    fn adapter(&self) -> Option<String>;

    /// The size of its buffers, on the host and on the GPU.
    fn bytes(&self) -> usize;
}
