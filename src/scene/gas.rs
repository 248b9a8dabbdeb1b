//! Generates a gas: bodies with thermal velocities and no overlaps.

use std::array::from_fn;
use std::f64::consts::PI;

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::lattice::{Crystal, Lattice};
use super::sites::Sites;
use super::sizes::{Size, Sizes};
use crate::{
    Backend, Boundary, Domain, Error, MAX_BODIES, Particle, Result, Simulation, Solver,
    check_memory,
};

/// The speed at which bodies that do not fit their sites are grown, relative to the thermal speed.
const GROWTH_RATE: f64 = 0.03;

/// Growth stops, as nearly jammed, once the mean free path is below this many diameters.
const JAMMED_FREE_PATH: f64 = 1e-3;

/// Bodies of unit diameter and mass in a periodic cube or square, with no overlaps, kT = 1 and
/// no net momentum. They start scattered about the sites of a lattice, which a fluid forgets after
/// some tens of impacts each. Bodies too unequal to fit the sites start smaller, and are grown.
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
    pub(super) bodies: usize,
    pub(super) packing: f64,
    /// Whether the user set the packing. If not, the granular presets use their own default.
    pub(super) has_packing: bool,
    pub(super) dim: usize,
    pub(super) seed: u64,
    pub(super) sizes: Sizes,
    pub(super) lattice: Option<Lattice>,
    periodic: [bool; 3],
}

impl Gas {
    /// Exactly this many spheres, at packing 0.30 and from seed 0.
    pub fn new(bodies: usize) -> Self {
        Self {
            bodies,
            packing: 0.3,
            has_packing: false,
            dim: 3,
            seed: 0,
            sizes: Sizes::Equal,
            lattice: None,
            periodic: [true; 3],
        }
    }

    /// The share of the volume, or in 2D of the area, that the bodies fill.
    pub fn packing(mut self, packing: f64) -> Self {
        self.packing = packing;
        self.has_packing = true;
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

    /// How the diameters vary. The default is that they do not.
    pub fn sizes(mut self, sizes: Sizes) -> Self {
        self.sizes = sizes;
        self
    }

    /// Puts the bodies exactly on the sites of a crystal.
    pub fn lattice(mut self, lattice: Lattice) -> Self {
        self.lattice = Some(lattice);
        self
    }

    /// Which axes are periodic; by default all. The others are walled.
    pub fn periodic(mut self, periodic: [bool; 3]) -> Self {
        self.periodic = periodic;
        self
    }

    /// The bodies and their box.
    ///
    /// # Errors
    /// If a setting is out of range, the bodies cannot be packed so tightly, or they do not fit
    /// in memory.
    pub fn generate(self) -> Result<(Vec<Particle>, Domain)> {
        self.validate(self.bodies)?;
        let Self {
            bodies,
            packing,
            dim,
            ..
        } = self;
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let sizes = self.sizes.draw(bodies, random)?;
        let placement = match self.lattice {
            Some(lattice) => Placement::Exact(Crystal::new(lattice, bodies, dim)?),
            None => Placement::Scattered(Sites::widest_spaced(bodies, dim)),
        };
        let mass = |diameter: f64| diameter.powi(dim as i32);
        let total: f64 = sizes.iter().map(|size| mass(size.diameter)).sum();
        let box_volume = total.max(1.0) * PI / (2 * dim) as f64 / packing;
        let shape = placement.shape();
        let spacing = (box_volume / shape[..dim].iter().product::<f64>()).powf(1.0 / dim as f64);
        let sides = shape.map(|side| side * spacing);
        let domain = self.domain(sides)?;

        // Walls keep centres a radius away, which squeezes the sites together. `fitting` is the
        // largest diameter that still fits between them.
        let largest = sizes.iter().fold(1.0, |most, size| size.diameter.max(most));
        let walled = (0..dim).filter(|&axis| !self.periodic[axis]);
        let narrowest = walled.fold(f64::INFINITY, |least, axis| sides[axis].min(least));
        let fitting = (1.0 - 1e-12) / (spacing.recip() + narrowest.recip());
        let scale = (fitting / largest).min(1.0);
        if scale < 1.0 && self.lattice.is_some() {
            return Err(self.too_dense(self.densest_on_sites(spacing, narrowest, largest)));
        }
        let reach = scale * largest;
        // How far a body may move from its site along each axis, and still not touch a neighbour.
        let max_jitter =
            0.499 * (spacing * (1.0 - reach / narrowest) - reach) / (dim as f64).sqrt();

        let mut particles = Vec::with_capacity(bodies);
        let count = placement.count();
        // Selection sampling: each site is used with the probability that fills exactly `bodies` of
        // them.
        for index in 0..count {
            if random.random_range(0..(count - index) as u64) >= (bodies - particles.len()) as u64 {
                continue;
            }
            let mut position = placement.position(index);
            for (axis, along) in position.iter_mut().enumerate().take(dim) {
                let inset = if self.periodic[axis] {
                    0.0
                } else {
                    0.5 * reach
                };
                let span = sides[axis] - 2.0 * inset;
                let shift = placement.shift(max_jitter, random);
                *along = inset + (*along * span + shift).rem_euclid(span);
            }
            let Size { diameter, kind } = sizes[particles.len()];
            let particle = Particle::new(position, 0.5 * diameter);
            particles.push(particle.with_mass(mass(diameter)).with_kind(kind));
        }
        thermalise(&mut particles, dim, random);
        if scale < 1.0 {
            self.grow(&mut particles, domain, scale)?;
        }
        Ok((particles, domain))
    }

    /// `held` of the bodies must fit in this process.
    pub(super) fn validate(&self, held: usize) -> Result<()> {
        let Self {
            bodies,
            packing,
            dim,
            ..
        } = *self;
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
        let close_packing = PI / if dim == 2 { 12_f64 } else { 18_f64 }.sqrt();
        match (1e-12..close_packing).contains(&packing) {
            true => check_memory(held, "bodies", size_of::<(Size, Particle)>()),
            false => Err(self.too_dense(close_packing)),
        }
    }

    /// The error for a packing that is out of range.
    pub(super) fn too_dense(&self, densest: f64) -> Error {
        let Self {
            bodies,
            packing,
            dim,
            ..
        } = self;
        let densest = (densest * 1e4).floor() / 1e4;
        let reason = format!(
            "is {packing:?}; for these {bodies} bodies in {dim}D it must be from 1e-12 to {densest}"
        );
        Error::setting("packing", reason)
    }

    fn densest_on_sites(&self, spacing: f64, narrowest: f64, largest: f64) -> f64 {
        let widening = largest * (spacing.recip() + narrowest.recip());
        self.packing / widening.powi(self.dim as i32)
    }

    fn domain(&self, sides: [f64; 3]) -> Result<Domain> {
        let kinds: [_; 3] = from_fn(|axis| {
            if self.periodic[axis] {
                Boundary::Periodic
            } else {
                Boundary::Wall
            }
        });
        match self.dim {
            2 => Domain::new([0.0; 2], [sides[0], sides[1]], [kinds[0], kinds[1]]),
            _ => Domain::new([0.0; 3], sides, kinds),
        }
    }

    /// Finds positions for bodies that fit where they are only at `scale` times their size. It
    /// grows them in an event-driven simulation, as Lubachevsky and Stillinger do.
    fn grow(&self, particles: &mut [Particle], domain: Domain, scale: f64) -> Result<()> {
        let shrunk = |body: &Particle| Particle {
            radius: body.radius * scale,
            ..*body
        };
        let builder = Simulation::builder(particles.iter().map(shrunk).collect::<Vec<_>>());
        let builder = builder.domain(domain).solver(Solver::Event);
        let mut simulation = builder.backend(Backend::Cpu).build()?;
        let reached = match particles.len() {
            0 | 1 => self.packing * scale.powi(self.dim as i32),
            _ => simulation.grow_until(self.packing, GROWTH_RATE, JAMMED_FREE_PATH)?,
        };
        if reached < self.packing {
            return Err(self.too_dense(reached));
        }
        for (body, grown) in particles.iter_mut().zip(simulation.state()?.particles()) {
            body.position = grown.position;
            body.velocity = grown.velocity;
        }
        Ok(())
    }
}

/// The sites that bodies start on: with a random offset, or exactly.
enum Placement {
    Scattered(Sites),
    Exact(Crystal),
}

impl Placement {
    fn count(&self) -> usize {
        match self {
            Self::Scattered(sites) => sites.count(),
            Self::Exact(crystal) => crystal.count(),
        }
    }

    /// The box's sides, in units of the distance between nearest sites.
    fn shape(&self) -> [f64; 3] {
        match self {
            Self::Scattered(sites) => [sites.spacing().recip(); 3],
            Self::Exact(crystal) => crystal.sides(),
        }
    }

    /// A site's position, as fractions of the box's sides.
    fn position(&self, index: usize) -> [f64; 3] {
        match self {
            Self::Scattered(sites) => sites.position(index),
            Self::Exact(crystal) => crystal.position(index),
        }
    }

    fn shift(&self, max_jitter: f64, random: &mut Xoshiro256PlusPlus) -> f64 {
        match self {
            Self::Scattered(_) => max_jitter * random.random_range(-1.0..1.0),
            Self::Exact(_) => 0.0,
        }
    }
}

/// Gives the bodies Maxwell-Boltzmann velocities, with no net momentum, and a kinetic energy of
/// exactly 1/2 for each body and axis.
pub(super) fn thermalise(particles: &mut [Particle], dim: usize, random: &mut Xoshiro256PlusPlus) {
    for particle in &mut *particles {
        let spread = particle.mass.sqrt().recip();
        particle.velocity[..dim].fill_with(|| spread * random.sample::<f64, _>(StandardNormal));
    }
    let motions = particles
        .iter()
        .map(|body| (body.mass, DVec3::from(body.velocity)));
    let momentum: DVec3 = motions
        .clone()
        .map(|(mass, velocity)| mass * velocity)
        .sum();
    let drift = momentum / particles.iter().map(|body| body.mass).sum::<f64>();
    let squares: f64 = motions
        .map(|(mass, velocity)| mass * velocity.distance_squared(drift))
        .sum();
    // A single body has no velocity left once the drift is removed.
    let scale = match particles.len() {
        0 | 1 => 0.0,
        count => ((dim * count) as f64 / squares).sqrt(),
    };
    for particle in particles {
        particle.velocity = ((DVec3::from(particle.velocity) - drift) * scale).into();
    }
}
