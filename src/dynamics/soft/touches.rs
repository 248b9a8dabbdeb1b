//! The contacts in a snapshot, found afresh on the host in f64.

use glam::{DVec3, Vec3};

use super::stepper::{Grain, World};
use super::touch::Touch;
use crate::contact::Placed;
use crate::dynamics::Partner;
use crate::geometry::Lattice;
use crate::{Backend, Error, PairFinder, Result, Sphere};

/// The deepest overlap at a start, over the smaller diameter. Deeper ones explode.
const DEEP: f64 = 0.1;

/// A start that overlaps by more springs apart.
const LOADED: f64 = 0.01;

/// Which grains touch what. The rest is worked out when asked for, which saves 100 bytes a contact.
#[derive(Clone, Debug)]
pub(super) struct Touches {
    /// Between grains in order, and then with each wall. Walls are numbered on from the last grain.
    pub pairs: Vec<(u32, u32)>,
    walls: Vec<Placed>,
    lattice: Lattice,
    range: f64,
}

impl Touches {
    pub fn new(world: &World, grains: &[Grain], age: f64) -> Result<Self> {
        let mut touches = Self {
            pairs: Vec::new(),
            walls: world.walls.placed(age).collect(),
            lattice: Lattice::new(world.domain),
            range: world.range,
        };
        let sphere = |grain: &Grain| Sphere::new(grain.position.into(), grain.radius);
        let spheres: Vec<Sphere<f64>> = grains.iter().map(sphere).collect();
        let mut finder = PairFinder::new(Backend::Cpu)?;
        let found = finder.set_domain(world.domain).find(&spheres)?.sort();
        let count = grains.len() as u32;
        let walls = (count..).take(world.walls.len());
        let at_walls = walls.flat_map(|wall| (0..count).map(move |grain| (grain, wall)));
        let candidates = found.iter().map(|pair| (pair.i, pair.j)).chain(at_walls);
        let pairs = candidates.filter(|&pair| touches.measure(grains, pair).is_some());
        touches.pairs = pairs.collect();
        Ok(touches)
    }

    /// The contact, and the way to it from the partner's centre or a wall's anchor.
    pub fn measure(&self, grains: &[Grain], (first, second): (u32, u32)) -> Option<(Touch, DVec3)> {
        let a = &grains[first as usize];
        let Some(b) = grains.get(second as usize) else {
            let wall = &self.walls[second as usize - grains.len()];
            return Touch::against(a, wall, &self.lattice).filter(|_| !a.is_frozen);
        };
        let residue = (Vec3::from(a.residue) - Vec3::from(b.residue)).as_dvec3() * self.range;
        let offset = a.position - b.position;
        let touch = Touch::between(a, b, offset - self.lattice.nearest(offset) + residue)?;
        (!(a.is_frozen && b.is_frozen)).then(|| (touch, -touch.arm(b.radius)))
    }
}

pub(super) fn partner_of(second: u32, grains: &[Grain]) -> Partner {
    let wall = second.checked_sub(grains.len() as u32);
    wall.map_or(Partner::Body(second), Partner::Wall)
}

pub(super) fn check_start(world: &World, grains: &[Grain]) -> Result<()> {
    let deepest = check_overlaps(world, grains, 0.0, |_| true)?;
    if deepest > LOADED {
        log::warn!(
            "grains overlap by up to {deepest:.3} of a diameter at the start, and will spring apart \
             unless a load holds them; to relax the start, run it with `solver.name = 'impulse'` \
             `run.steps = 0` `output.file = 'relaxed.csv'`, and start from that file"
        );
    }
    Ok(())
}

/// Names the first deep overlap that has a side which `is_new`. Returns the deepest of them.
pub(super) fn check_overlaps(
    world: &World,
    grains: &[Grain],
    age: f64,
    is_new: impl Fn(Partner) -> bool,
) -> Result<f64> {
    let touches = Touches::new(world, grains, age)?;
    let mut deepest = 0.0_f64;
    let deep = |&(first, second): &(u32, u32)| {
        let radius = |index: u32| (grains.get(index as usize)).map_or(f64::MAX, |each| each.radius);
        let overlap = touches.measure(grains, (first, second))?.0.overlap;
        let share = overlap / (2.0 * radius(first).min(radius(second)));
        let partner = partner_of(second, grains);
        let share = Some(share).filter(|_| is_new(Partner::Body(first)) || is_new(partner))?;
        deepest = deepest.max(share);
        (share > DEEP).then_some((first, partner, share))
    };
    let Some((grain, partner, share)) = touches.pairs.iter().find_map(deep) else {
        return Ok(deepest);
    };
    let other = match partner {
        Partner::Body(other) => format!("body {other}"),
        Partner::Wall(_) => "a wall".to_owned(),
    };
    let reason = format!(
        "it overlaps {other} by {share:.3} of a diameter, and soft grains that start more than \
         {DEEP} deep fly apart; relax them with the impulse solver (`solver.name = 'impulse'` `run.steps = 0` \
         `output.file = 'relaxed.csv'`) and start from its result, or shrink the radii (`scale_radii`)"
    );
    Err(Error::body(grain as usize, reason))
}
