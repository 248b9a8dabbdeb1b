//! The `gas` preset.

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::sites::Sites;
use crate::{Boundary, Domain, Error, MAX_BODIES, Particle, Result};

/// Bodies of unit diameter and mass in a periodic cube or square, with no overlaps, kT = 1 and
/// no net momentum. They start scattered about the sites of a lattice, which a fluid forgets after
/// some tens of impacts each.
///
/// ```
/// use cellide::{Simulation, scene::Gas};
///
/// let (particles, domain) = Gas::new(500).packing(0.2).seed(7).generate()?;
/// Simulation::builder(particles).domain(domain).build()?.advance(0.5)?;
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Gas {
    bodies: usize,
    packing: f64,
    dim: usize,
    seed: u64,
}

impl Gas {
    /// Exactly this many spheres, at packing 0.30 and from seed 0.
    pub fn new(bodies: usize) -> Self {
        Self {
            bodies,
            packing: 0.3,
            dim: 3,
            seed: 0,
        }
    }

    /// The share of the volume, or in 2D of the area, that the bodies fill.
    pub fn packing(mut self, packing: f64) -> Self {
        self.packing = packing;
        self
    }

    /// 2 for disks, or 3 for spheres.
    pub fn dim(mut self, dim: usize) -> Self {
        self.dim = dim;
        self
    }

    /// The same seed gives the same gas.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The bodies and their box.
    ///
    /// # Errors
    /// If a setting is out of range, or no lattice holds this many bodies at this packing.
    pub fn generate(self) -> Result<(Vec<Particle>, Domain)> {
        let Self {
            bodies,
            packing,
            dim,
            ..
        } = self;
        if bodies > MAX_BODIES {
            let reason = format!("is {bodies}, and the limit is {MAX_BODIES}");
            return Err(Error::setting("bodies", reason));
        }
        if dim != 2 && dim != 3 {
            return Err(Error::setting(
                "dim",
                format!("is {dim}, and must be 2 or 3"),
            ));
        }
        let sites = Sites::roomiest(bodies, dim);
        let volume = bodies.max(1) as f64 * std::f64::consts::PI / (2 * dim) as f64;
        let densest = volume * sites.spacing().powi(dim as i32);
        if !(1e-12..densest).contains(&packing) {
            let reason = format!(
                "is {packing:?}; for {bodies} bodies in {dim}D it must be from 1e-12 to {}",
                (densest * 1e4).floor() / 1e4
            );
            return Err(Error::setting("packing", reason));
        }
        let room = volume / packing;
        let side = if dim == 2 { room.sqrt() } else { room.cbrt() };
        let domain = match dim {
            2 => Domain::new([0.0; 2], [side; 2], [Boundary::Periodic; 2])?,
            _ => Domain::new([0.0; 3], [side; 3], [Boundary::Periodic; 3])?,
        };
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut particles = scatter(&sites, bodies, side, random);
        heat(&mut particles, dim, random);
        Ok((particles, domain))
    }
}

/// Fills `count` sites at random, and moves each body as far as cannot cause an overlap.
fn scatter(
    sites: &Sites,
    count: usize,
    side: f64,
    random: &mut Xoshiro256PlusPlus,
) -> Vec<Particle> {
    let play = 0.499 * (sites.spacing() * side - 1.0) / (sites.dim as f64).sqrt();
    let mut particles = Vec::with_capacity(count);
    for index in 0..sites.count() {
        let (left, wanted) = (sites.count() - index, count - particles.len());
        if random.random_range(0..left as u64) < wanted as u64 {
            let mut position = sites.position(index);
            for along in &mut position[..sites.dim] {
                *along = (*along * side + play * random.random_range(-1.0..1.0)).rem_euclid(side);
            }
            particles.push(Particle::new(position, 0.5));
        }
    }
    particles
}

/// Maxwell's velocities, with no drift and a kinetic energy of exactly a half per body and axis.
fn heat(particles: &mut [Particle], dim: usize, random: &mut Xoshiro256PlusPlus) {
    for particle in &mut *particles {
        particle.velocity[..dim].fill_with(|| random.sample(StandardNormal));
    }
    let count = particles.len() as f64;
    let velocities = particles.iter().map(|body| DVec3::from(body.velocity));
    let drift = velocities.clone().sum::<DVec3>() / count;
    let squares: f64 = velocities.map(|each| each.distance_squared(drift)).sum();
    // A lone body has nothing left once the drift is gone.
    let scale = if squares > 0.0 {
        (dim as f64 * count / squares).sqrt()
    } else {
        0.0
    };
    for particle in particles {
        particle.velocity = ((DVec3::from(particle.velocity) - drift) * scale).into();
    }
}
