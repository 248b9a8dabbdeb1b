//! The contacts in a snapshot, found afresh on the host in f64.

use glam::{DVec3, Vec3};

use super::geometry::{grain_contact, lever_arm};
use super::history::{ContactKey, History, SavedContact, history_of};
use super::law::Contact;
use super::stepper::{Grain, Snapshot, World};
use super::wall_contacts::{Scratch, WallContact, WallsNow};
use crate::Ranks;
use crate::contact::Placed;
use crate::dynamics::Partner;
use crate::geometry::Lattice;
use crate::{Backend, Error, PairFinder, Result, Sphere};

/// The deepest overlap at a start, over the smaller diameter. Deeper ones explode.
const DEEP: f64 = 0.1;

/// An overlap at the start, over the smaller diameter, above which the user is warned.
const LOADED: f64 = 0.01;

/// The pairs that are in contact. Their geometry is computed on demand, which saves 100 bytes a
/// contact.
#[derive(Clone, Debug)]
pub(super) struct ContactList {
    /// The contacts between grains in sorted order, and then those with each wall in turn.
    pub pairs: Vec<ContactKey>,
    /// For each of the contacts with walls, its history once any has been handed over.
    pub wall_histories: Vec<History>,
    pub placed: Vec<Placed>,
    lattice: Lattice,
}

/// A rank's block of a snapshot, followed by the grains of later blocks that touch it. Keys count within this.
#[derive(Clone, Debug)]
pub(super) struct Extended {
    pub snapshot: Snapshot,
    /// The number of grains in the block itself.
    pub own: usize,
    /// The index among all the grains of the block's first, and of each that follows the block.
    first: u64,
    partners: Vec<u64>,
}

impl Extended {
    pub fn new(world: &World, mut snapshot: Snapshot, ranks: &Ranks) -> Result<Self> {
        let own = snapshot.grains.len();
        let (block, total) = ranks.locate(own);
        let mut partners = Vec::new();
        if !ranks.is_alone() {
            partners = finder(world)?.find_beyond_block(
                ranks,
                &spheres(&snapshot.grains),
                block.clone(),
            )?;
            let fetched = ranks.fetch(&snapshot.grains, &partners)?;
            snapshot.grains.reserve_exact(fetched.len());
            snapshot.grains.extend(fetched);
            snapshot.contacts = snapshot.renumbered(|index| {
                let local = match u64::from(index) {
                    index if index < block.end => index - block.start,
                    index if index < total => (own + partners.binary_search(&index).ok()?) as u64,
                    part => part - total + (own + partners.len()) as u64,
                };
                Some(local as u32)
            });
        }
        Ok(Self {
            snapshot,
            own,
            first: block.start,
            partners,
        })
    }

    /// A grain's index among all the grains.
    pub fn global(&self, index: u32) -> u32 {
        let beyond = (index as usize).checked_sub(self.own);
        beyond.map_or(self.first + u64::from(index), |at| self.partners[at]) as u32
    }
}

fn spheres(grains: &[Grain]) -> Vec<Sphere<f64>> {
    grains
        .iter()
        .map(|grain| Sphere::new(grain.position.into(), grain.radius))
        .collect()
}

fn finder(world: &World) -> Result<PairFinder> {
    let mut finder = PairFinder::internal(Backend::Cpu)?;
    finder
        .set_interrupt(crate::interrupt::flag())
        .set_domain(world.domain)
        .set_margin(world.reach);
    Ok(finder)
}

impl ContactList {
    pub fn empty(world: &World, age: f64) -> Self {
        Self {
            pairs: Vec::new(),
            wall_histories: Vec::new(),
            placed: world.walls.placed(age).collect(),
            lattice: Lattice::new(world.domain),
        }
    }

    /// The contacts whose first grain is in the block.
    pub fn new(world: &World, Extended { snapshot, own, .. }: &Extended, age: f64) -> Result<Self> {
        let Snapshot {
            grains,
            contacts: saved,
        } = snapshot;
        let mut list = Self::empty(world, age);
        let mut finder = finder(world)?;
        let found = finder.find(&spheres(grains))?.sort();
        let between_grains = found
            .iter()
            .take_while(|pair| (pair.i as usize) < *own)
            .map(|pair| ContactKey {
                grain: pair.i,
                partner: pair.j,
            });
        let is_contact = |&pair: &ContactKey| {
            list.measure(world, grains, pair)
                .is_some_and(|(contact, _)| acts(&contact, || history_of(pair, saved)))
        };
        let pairs = between_grains.filter(is_contact);
        list.pairs = pairs.collect();
        for wall in 0..world.walls.len() {
            crate::interrupt::check()?;
            list.add_wall(world, wall, grains, *own, saved);
        }
        Ok(list)
    }

    /// Adds the contacts of the first `own` grains with one wall.
    pub fn add_wall(
        &mut self,
        world: &World,
        wall: usize,
        grains: &[Grain],
        own: usize,
        saved: &[SavedContact],
    ) {
        let walls = WallsNow {
            world,
            lattice: &self.lattice,
            placed: &self.placed,
        };
        let count = grains.len() as u32;
        let mut listed = Vec::new();
        let mut scratch = Scratch::default();
        for (grain, slot) in grains[..own]
            .iter()
            .zip(0..)
            .filter(|each| !each.0.is_frozen)
        {
            let key = |part: u32| ContactKey {
                grain: slot,
                partner: count + part,
            };
            listed.clear();
            let gap = walls.furthest(grain) - grain.radius;
            walls.for_each_near(wall, grain.position, grain.radius, gap, |part| {
                listed.push(WallContact::new(slot, part, history_of(key(part), saved)));
            });
            if listed.is_empty() {
                continue;
            }
            listed.sort_unstable_by_key(|listed| listed.part);
            listed.dedup_by_key(|listed| listed.part);
            walls.resolve(grain, wall, &mut listed, &mut scratch, |listed, contact| {
                if acts(contact, || listed.history) {
                    self.pairs.push(key(listed.part));
                    self.wall_histories.push(listed.history);
                }
            });
        }
    }

    /// The geometry of a contact, and the vector to the contact point from the partner's centre or
    /// from a wall's anchor. `None` if the two are not in contact.
    pub fn measure(
        &self,
        world: &World,
        grains: &[Grain],
        key: ContactKey,
    ) -> Option<(Contact, DVec3)> {
        let a = &grains[key.grain as usize];
        let Some(b) = grains.get(key.partner as usize) else {
            let walls = WallsNow {
                world,
                lattice: &self.lattice,
                placed: &self.placed,
            };
            return walls.measure(a, key.partner - grains.len() as u32);
        };
        let residue = (Vec3::from(a.residue) - Vec3::from(b.residue)).as_dvec3() * world.range;
        let offset = a.position - b.position;
        let offset = offset - self.lattice.nearest(offset) + residue;
        let contact = grain_contact(a, b, offset, world.reach)?;
        (!(a.is_frozen && b.is_frozen)).then(|| (contact, -lever_arm(&contact, b.radius)))
    }
}

/// Across a gap, two are in contact only while they remember having touched.
fn acts(contact: &Contact, history: impl FnOnce() -> History) -> bool {
    contact.overlap > 0.0 || history() != History::default()
}

/// The grain or wall that a [`ContactKey::partner`] stands for.
pub(super) fn partner_of(index: u32, grains: &[Grain], world: &World) -> Partner {
    let part = index.checked_sub(grains.len() as u32);
    part.map_or(Partner::Body(index), |part| {
        Partner::Wall(world.walls.wall_of(part).0 as u32)
    })
}

/// Refuses a start with deep overlaps, and warns of one with shallow overlaps.
pub(super) fn check_start(world: &World, grains: Vec<Grain>, ranks: &Ranks) -> Result<Vec<Grain>> {
    let (grains, deepest) = check_overlaps(world, grains, 0.0, ranks, |_| true)?;
    if deepest > LOADED {
        log::warn!(
            "grains overlap by up to {deepest:.3} of a diameter at the start, and will spring apart \
             unless a load holds them; to relax the start, run it with `solver.name = 'impulse'` \
             `run.steps = 0` `output.file = 'relaxed.csv'`, and start from that file"
        );
    }
    Ok(grains)
}

/// Refuses the first deep overlap in which a grain or a wall `is_new`. Otherwise gives the grains back, with the
/// deepest such overlap, as a share of the smaller diameter.
pub(super) fn check_overlaps(
    world: &World,
    grains: Vec<Grain>,
    age: f64,
    ranks: &Ranks,
    is_new: impl Fn(Partner) -> bool,
) -> Result<(Vec<Grain>, f64)> {
    let contacts = Vec::new();
    let mut block = Extended::new(world, Snapshot { grains, contacts }, ranks)?;
    let list = ContactList::new(world, &block, age)?;
    let grains = &block.snapshot.grains;
    let mut deepest = 0.0_f64;
    let deep = |&key: &ContactKey| {
        let radius = |index: u32| (grains.get(index as usize)).map_or(f64::MAX, |each| each.radius);
        let overlap = list.measure(world, grains, key)?.0.overlap;
        let share = overlap / (2.0 * radius(key.grain).min(radius(key.partner)));
        let partner = partner_of(key.partner, grains, world);
        let share = Some(share).filter(|_| is_new(Partner::Body(key.grain)) || is_new(partner))?;
        deepest = deepest.max(share);
        (share > DEEP).then_some((key.grain, partner, share))
    };
    let Some((grain, partner, share)) = list.pairs.iter().find_map(deep) else {
        block.snapshot.grains.truncate(block.own);
        return Ok((block.snapshot.grains, ranks.max(deepest)));
    };
    let other = match partner {
        Partner::Body(other) => format!("body {}", block.global(other)),
        Partner::Wall(wall) => match (wall as usize).checked_sub(world.walls.box_walls()) {
            Some(number) => format!("a wall, number {number},"),
            None => "a wall of the box".to_owned(),
        },
    };
    let reason = format!(
        "it overlaps {other} by {share:.3} of a diameter, and soft grains that start more than \
         {DEEP} deep fly apart; relax them with the impulse solver (`solver.name = 'impulse'` `run.steps = 0` \
         `output.file = 'relaxed.csv'`) and start from its result, or shrink the radii (`scale_radii`)"
    );
    Err(Error::body(block.global(grain) as usize, reason))
}
