//! Derives the tables and scales that a stepper needs from the user's grains and settings.

use std::collections::BTreeMap;

use glam::DVec3;

use super::law::{PairLaw, Units};
use super::stepper::{Grain, MAX_MESH_TRAVEL, World};
use crate::dynamics::Particle;
use crate::dynamics::solver::{Bodies, Physics};
use crate::stored::stored;
use crate::{Error, Result};

/// The most kinds of grain, and the most walls.
pub(super) const MAX_TABLE: usize = 256;

/// In smallest diameters, how far from the origin a grain may always fly.
const LEAST_RANGE: f64 = (1 << 24) as f64;
/// In smallest diameters, how far from the origin a scene may reach at the start.
const WIDEST_SCENE: f64 = 1e10;

/// The shortest period, in largest diameters. With less, a grain could touch two images of another.
const LEAST_PERIOD: f64 = 2.5;

/// Past this ratio of sizes, or its cube in masses, f32 forces would lose the small grains.
const WIDEST_SPREAD: f64 = 1e6;

/// A [`World`], and what the host must know beside it.
#[derive(Clone, Debug)]
pub(super) struct Model {
    pub world: World,
    /// The kind of each row of laws, ascending.
    pub kinds: Vec<u32>,
    /// The longest stable time step.
    pub longest_step: f64,
    pub least_diameter: f64,
}

/// The radius and mass of the grains of one kind that could set the longest step: the lightest, the
/// lightest for its radius, the largest and the smallest.
#[derive(Clone, Copy)]
struct Extremes([(f64, f64); 4]);

stored! { Extremes { 0 } }

impl Extremes {
    fn add(&mut self, (radius, mass): (f64, f64)) {
        let keys = |(radius, mass): (f64, f64)| [mass, mass / radius, -radius, radius];
        for (index, known) in self.0.iter_mut().enumerate() {
            if keys((radius, mass))[index] < keys(*known)[index] {
                *known = (radius, mass);
            }
        }
    }
}

impl Model {
    pub fn new(particles: &[Particle], physics: &Physics) -> Result<Self> {
        let first = physics.ranks.locate(particles.len()).0.start;
        if let Some(index) = particles.iter().position(|body| body.radius == 0.0) {
            let reason = "the radius is 0, and the soft solver needs one above 0";
            return Err(Error::body(index, reason).in_block(first));
        }
        let granular = &physics.granular;
        let walls = &physics.walls;
        let everyone = particles.iter().chain(granular.templates());
        let tally = |mut by_kind: BTreeMap<u32, Extremes>,
                     bodies: &mut dyn Iterator<Item = &Particle>| {
            for body in bodies {
                let size = (body.radius, granular.mass_of(body));
                (by_kind.entry(body.kind).or_insert(Extremes([size; 4]))).add(size);
            }
            by_kind
        };
        let of_bodies =
            (physics.ranks).in_turn(BTreeMap::new(), |known| tally(known, &mut particles.iter()));
        let by_kind = tally(of_bodies, &mut granular.templates());
        for (name, count) in [("kinds", by_kind.len()), ("walls", walls.len())] {
            if count > MAX_TABLE {
                let reason = format!("there are {count}, and the soft solver takes {MAX_TABLE}");
                return Err(Error::setting(name, reason));
            }
        }
        let kinds: Vec<u32> = by_kind.keys().copied().collect();
        let laws = laws_of(&kinds, physics)?;
        let mut longest_step = f64::INFINITY;
        let rows = laws.chunks((kinds.len() + walls.len()).max(1));
        for (row, extremes) in rows.zip(by_kind.values()) {
            for (radius, mass) in extremes.0 {
                row.iter()
                    .try_for_each(|law| law.check_attraction(radius))?;
                let limits = row.iter().map(|law| law.longest_step(radius, mass));
                longest_step = limits.fold(longest_step, f64::min);
            }
        }

        let sizes = || by_kind.values().flat_map(|extremes| extremes.0);
        let (least, largest) = span(sizes().map(|size| 2.0 * size.0));
        let (lightest, heaviest) = span(sizes().map(|size| size.1));
        let corners = [physics.domain.min(), physics.domain.max()].map(DVec3::from);
        let places = (everyone.map(|body| DVec3::from(body.position)))
            .chain(granular.inlets.iter().map(|inlet| inlet.max))
            .chain(walls.iter().map(|wall| wall.surface.parts().0))
            .chain(
                walls
                    .iter()
                    .filter_map(|wall| wall.surface.mesh())
                    .flat_map(|mesh| mesh.corners()),
            )
            .chain(corners);
        let farthest = places.fold(largest, |far, place| far.max(place.abs().max_element()));
        let farthest = physics.ranks.max(farthest);
        if !by_kind.is_empty() {
            check_scales(least, largest, heaviest / lightest, farthest, physics)?;
        }
        let tilts: f64 = physics.domain.tilt().iter().map(|tilt| tilt.abs()).sum();
        let world = World {
            domain: physics.domain,
            gravity: physics.gravity,
            walls: walls.clone(),
            rows: kinds.len(),
            reach: reach_of(&laws, 0.5 * largest),
            laws,
            units: Units {
                length: power_of_two((least * largest).sqrt()),
                mass: power_of_two((lightest * heaviest).sqrt()),
                time: power_of_two(longest_step),
            },
            range: power_of_two((8.0 * (farthest + tilts)).max(LEAST_RANGE * least)),
        };
        Ok(Self {
            world,
            kinds,
            longest_step,
            least_diameter: least,
        })
    }

    /// Converts a body of a known kind, and wraps it into the periodic box.
    pub fn grain(&self, body: &Particle, physics: &Physics) -> Grain {
        let mut position = body.position.into();
        let mut image = [0; 3];
        physics.lattice.wrap(&mut position, &mut image);
        Grain {
            position,
            residue: [0.0; 3],
            image,
            velocity: body.velocity.into(),
            spin: body.spin.into(),
            radius: body.radius,
            mass: physics.granular.mass_of(body),
            row: self.kinds.partition_point(|&kind| kind < body.kind) as u8,
            is_frozen: body.is_frozen,
        }
    }

    pub fn particle(&self, grain: &Grain) -> Particle {
        Particle {
            position: grain.position.into(),
            velocity: grain.velocity.into(),
            spin: grain.spin.into(),
            radius: grain.radius,
            mass: grain.mass,
            kind: self.kinds[usize::from(grain.row)],
            is_frozen: grain.is_frozen,
        }
    }

    pub fn bodies(&self, grains: &[Grain]) -> Bodies {
        let each = grains.iter();
        each.map(|grain| (self.particle(grain), grain.image))
            .unzip()
    }

    /// The longest step in which no mesh can jump over a grain.
    pub fn longest_for_meshes(&self) -> f64 {
        MAX_MESH_TRAVEL * 0.5 * self.least_diameter / self.world.mesh_speed()
    }

    pub fn check_step(&self, dt: f64) -> Result<()> {
        let limit = self.longest_step;
        if dt > limit {
            let reason = format!(
                "is {dt:?}, above the stability limit of {limit:.4e} for these grains and \
                 materials; shorten it, leave it to the default, or use a softer material"
            );
            return Err(Error::setting("dt", reason));
        }
        let limit = self.longest_for_meshes();
        if dt > limit {
            let speed = self.world.mesh_speed();
            let reason = format!(
                "is {dt:?}, in which a mesh that moves at up to {speed:.4e} could pass through a grain; \
                 shorten it to {limit:.4e}, or slow the wall"
            );
            return Err(Error::setting("dt", reason));
        }
        Ok(())
    }
}

/// The table of [`World::laws`].
pub(super) fn laws_of(kinds: &[u32], physics: &Physics) -> Result<Vec<PairLaw>> {
    let of_walls = (physics.walls.iter()).map(|wall| (wall.kind, wall.restitution));
    let columns = kinds.iter().map(|&kind| (kind, None)).chain(of_walls);
    let materials = &physics.granular.materials;
    let row = |&kind: &u32| {
        (columns.clone()).map(move |(other, restitution)| {
            materials
                .between(kind, other, restitution)
                .map(|pair| PairLaw::between(&pair))
        })
    };
    kinds.iter().flat_map(row).collect()
}

/// The value of [`World::reach`] for grains of up to this radius.
pub(super) fn reach_of(laws: &[PairLaw], radius: f64) -> f64 {
    laws.iter().map(|law| law.reach(radius)).fold(0.0, f64::max)
}

fn check_scales(
    least: f64,
    largest: f64,
    mass_ratio: f64,
    farthest: f64,
    physics: &Physics,
) -> Result<()> {
    let period = physics.lattice.shortest_period();
    let (name, reason) = if period < LEAST_PERIOD * largest {
        let reason = format!(
            "has a period of {period:?}, and the soft solver needs {LEAST_PERIOD} times the \
             largest diameter, {largest:?}; use a larger box"
        );
        ("domain", reason)
    } else if farthest > WIDEST_SCENE * least {
        let reason = format!(
            "reaches {farthest:e} from the origin, and the soft solver takes {WIDEST_SCENE:e} \
             times the smallest diameter, {least:?}; move the scene to the origin"
        );
        ("domain", reason)
    } else if largest / least > WIDEST_SPREAD
        || !(1.0..=WIDEST_SPREAD.powi(3)).contains(&mass_ratio)
    {
        let reason = format!(
            "differ {:e} times in size and {mass_ratio:e} times in mass, and the soft solver \
             takes 1e6 and 1e18; make the largest a wall",
            largest / least
        );
        ("bodies", reason)
    } else {
        return Ok(());
    };
    Err(Error::setting(name, reason))
}

/// The least and the greatest, or ones if there are none.
fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let ends = values.map(|value| (value, value));
    (ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))).unwrap_or((1.0, 1.0))
}

/// The greatest power of two that is not above `value`, or 1 if `value` is not a normal number.
fn power_of_two(value: f64) -> f64 {
    match value.is_normal() {
        true => f64::from_bits(value.to_bits() & f64::INFINITY.to_bits()),
        false => 1.0,
    }
}
