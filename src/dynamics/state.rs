//! A copy of the bodies at one moment, and what can be measured from it.

use glam::DVec3;
use rayon::prelude::*;

use super::Particle;
use super::carried::Carried;
use super::solver::{Bodies, Physics};
use super::thermostat::Heat;
use crate::contact::Walls;
use crate::contact::soft::INERTIA;
use crate::{Backend, Domain, Pair, PairFinder, Result, Sphere};

/// The bodies at one moment, in the order they were given. Sums run in that order.
#[derive(Clone, Debug)]
pub struct State {
    pub(super) particles: Vec<Particle>,
    pub(super) images: Vec<[i32; 3]>,
    /// Empty under a solver whose bodies neither come nor go.
    pub(super) ids: Vec<u64>,
    pub(super) domain: Domain,
    pub(super) gravity: DVec3,
    pub(super) walls: Walls,
}

impl State {
    pub(super) fn new(
        (mut particles, mut images): Bodies,
        ids: Vec<u64>,
        carried: &Carried,
        physics: &Physics,
        age: f64,
    ) -> Self {
        carried.restore(&mut particles, &mut images);
        Self {
            particles,
            images,
            ids,
            domain: physics.domain,
            gravity: physics.gravity,
            walls: physics.walls.at(age),
        }
    }

    /// The bodies, wrapped into the box on periodic axes.
    pub fn particles(&self) -> &[Particle] {
        &self.particles
    }

    /// The bodies, to change and hand to [`set_particles`](super::Simulation::set_particles).
    pub fn into_particles(self) -> Vec<Particle> {
        self.particles
    }

    /// A number for each body that stays with it, in ascending order. The starting bodies count
    /// from zero, and grains from an [`Inlet`](super::Inlet) carry on from there.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = u64> {
        (0..self.particles.len()).map(|index| self.ids.get(index).map_or(index as u64, |&id| id))
    }

    /// How many periods each body has crossed along each axis. Adding that many of the box's
    /// edges to its position unwraps it.
    pub fn images(&self) -> &[[i32; 3]] {
        &self.images
    }

    /// Each body's position as if no periodic axis had wrapped it.
    pub fn unwrapped(&self) -> impl ExactSizeIterator<Item = [f64; 3]> {
        let edges = [0, 1, 2].map(|axis| DVec3::from(self.domain.edge(axis)));
        let each = self.particles.iter().zip(&self.images);
        each.map(move |(body, image)| {
            let shifts = (0..3).map(|axis| edges[axis] * f64::from(image[axis]));
            (DVec3::from(body.position) + shifts.sum::<DVec3>()).into()
        })
    }

    /// The energy in the field of gravity, from unwrapped positions. It is zero at the origin.
    pub fn potential_energy(&self) -> f64 {
        let each = self.particles.iter().zip(self.unwrapped());
        each.fold(0.0, |sum, (body, at)| {
            sum - body.mass * self.gravity.dot(at.into())
        })
    }

    /// kT: twice the kinetic energy about the centre of mass, per body and axis.
    pub fn temperature(&self) -> f64 {
        Heat::of(&self.particles, self.domain.dim()).temperature
    }

    /// The kinetic energy of the bodies' spin, as solid spheres.
    pub fn rotational_energy(&self) -> f64 {
        self.particles.iter().fold(0.0, |sum, body| {
            let surface = DVec3::from(body.spin) * body.radius;
            sum + 0.5 * INERTIA * body.mass * surface.length_squared()
        })
    }

    /// The kinetic energy of the bodies' centres.
    pub fn kinetic_energy(&self) -> f64 {
        let each = self.particles.iter();
        each.fold(0.0, |sum, body| {
            sum + 0.5 * body.mass * body.speed_squared()
        })
    }

    /// The total momentum.
    pub fn momentum(&self) -> [f64; 3] {
        let each = self.particles.iter();
        let momenta = each.map(|body| DVec3::from(body.velocity) * body.mass);
        momenta.sum::<DVec3>().into()
    }

    /// The deepest overlap, with a body or a wall, as a share of the smaller diameter. It comes
    /// from a fresh search on the CPU, and owes nothing to the solver's lists. Frozen bodies may
    /// overlap each other and the walls, which is not counted.
    ///
    /// # Errors
    /// If the search does fail, as for [`PairFinder::find`].
    pub fn max_overlap(&self) -> Result<f64> {
        let sphere = |body: &Particle| Sphere::new(body.position, body.radius);
        let spheres: Vec<_> = self.particles.par_iter().map(sphere).collect();
        let mut finder = PairFinder::new(Backend::Cpu)?;
        let between = |pair: &Pair| {
            let (a, b) = (spheres[pair.i as usize], spheres[pair.j as usize]);
            let distance = DVec3::from(self.domain.separation(a.centre, b.centre)).length();
            overlap_share(distance - (a.radius + b.radius), a.radius, b.radius)
        };
        let is_free = |index: u32| !self.particles[index as usize].is_frozen;
        let against_walls = self
            .particles
            .iter()
            .filter(|body| !body.is_frozen)
            .map(|body| {
                let (centre, radius, mut deepest) = (body.position.into(), body.radius, 0.0_f64);
                self.walls.for_each_near(centre, radius, |wall, shift| {
                    deepest = deepest.min(self.walls[wall as usize].gap(centre - shift, radius));
                });
                overlap_share(deepest, radius, radius)
            });
        let pairs = finder.set_domain(self.domain).find(&spheres)?;
        let pairs = pairs
            .iter()
            .filter(|pair| is_free(pair.i) || is_free(pair.j));
        let shares = pairs.map(between).chain(against_walls);
        Ok(shares.fold(0.0, f64::max))
    }

    /// A fingerprint of every bit of the positions, velocities, spins, radii and masses.
    pub fn hash(&self) -> u64 {
        let values = self.particles.iter().flat_map(|body| {
            let motion = body
                .position
                .into_iter()
                .chain(body.velocity)
                .chain(body.spin);
            motion.chain([body.radius, body.mass])
        });
        values.fold(self.particles.len() as u64, |hash, value| {
            let mixed = (hash ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^ (mixed >> 32)
        })
    }
}

/// The diameter that an overlap is measured against: the smaller, unless that is a point's.
pub(super) fn overlap_scale(a: f64, b: f64) -> f64 {
    2.0 * if a.min(b) > 0.0 { a.min(b) } else { a.max(b) }
}

fn overlap_share(gap: f64, a: f64, b: f64) -> f64 {
    let scale = overlap_scale(a, b);
    if gap < 0.0 && scale > 0.0 {
        -gap / scale
    } else {
        0.0
    }
}
