//! The starting states of the granular presets: grains at rest, jittered about a simple cubic
//! lattice.

use std::array::from_fn;
use std::f64::consts::PI;

use glam::{DVec3, DVec4};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::Gas;
use super::sizes::Size;
use crate::Ranks;
use crate::{Boundary, Domain, Error, Form, Particle, Result};

const DEFAULT_PACKING: f64 = 0.45;
/// The height above its floor at which the bodies in a bin start.
const DROP_HEIGHT: f64 = 2.0;
const BED_LAYERS: usize = 12;
/// The soft solver needs a periodic axis to be at least 2.5 diameters long.
const MIN_COLUMNS: usize = 3;
/// Sites are at least this many of the largest diameters apart, which leaves room to jitter.
const MIN_SPACING: f64 = 1.01;

/// Grains whose sizes have been drawn, but which have no positions yet.
pub(super) struct UnplacedGrains {
    sizes: Box<dyn ExactSizeIterator<Item = Size>>,
    /// The grains that this rank keeps.
    block: std::ops::Range<usize>,
    dim: usize,
    spacing: f64,
    random: Xoshiro256PlusPlus,
}

impl UnplacedGrains {
    pub fn new(gas: Gas, ranks: &Ranks) -> Result<Self> {
        let block = ranks.block(gas.bodies);
        gas.validate(block.len())?;
        if gas.lattice.is_some() {
            let reason = "does not apply to grains, which start jittered about a cubic one";
            return Err(Error::setting("lattice", reason));
        }
        let dim = gas.dim;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(gas.seed);
        let sizes = gas.sizes.sequence(gas.bodies, &mut random)?;
        let total: f64 = sizes
            .clone()
            .map(|size| size.diameter.powi(dim as i32))
            .sum();
        let volume = (total / gas.bodies as f64).max(1.0) * PI / (2 * dim) as f64;
        let least = MIN_SPACING
            * sizes
                .clone()
                .fold(1.0, |most, size| size.diameter.max(most));
        let spacing_at = |packing: f64| (volume / packing).powf(1.0 / dim as f64);
        let spacing = match gas.has_packing {
            true => spacing_at(gas.packing),
            false => spacing_at(DEFAULT_PACKING).max(least),
        };
        if spacing < least {
            return Err(gas.too_dense(volume / least.powi(dim as i32)));
        }
        Ok(Self {
            sizes: Box::new(sizes),
            block,
            dim,
            spacing,
            random,
        })
    }

    /// Places the grains in twelve layers, in a box that is periodic sideways.
    pub fn bed(self) -> Result<(Vec<Particle>, Domain)> {
        let per_layer = self.sizes.len().div_ceil(BED_LAYERS);
        let rows = match self.dim {
            2 => 1,
            _ => per_layer.isqrt().max(MIN_COLUMNS),
        };
        let columns = per_layer.div_ceil(rows).max(MIN_COLUMNS);
        let site = |index| [index % columns, index / columns].map(|at| at as f64 + 0.5);
        let sites: Vec<_> = (0..rows * columns).map(site).collect();
        let far = [columns as f64, rows as f64];
        self.stack(&sites, [0.0; 2], far, Boundary::Periodic)
    }

    /// Places the bodies in up to twelve layers, above the floor of a square bin. Each gets a
    /// random velocity and spin.
    pub fn bin(mut self) -> Result<(Vec<Particle>, Domain)> {
        if self.dim != 3 {
            return Err(Error::setting("dim", "is 2, and boxes tumble in 3D only"));
        }
        let count = self.sizes.len() as f64;
        let side = (count.cbrt().round())
            .max((count / BED_LAYERS as f64).sqrt().ceil())
            .max(2.0);
        let site =
            |index: usize| [index as f64 % side, (index as f64 / side).floor()].map(|at| at + 0.5);
        let sites: Vec<_> = (0..(side * side) as usize).map(site).collect();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.random.random());
        let (mut bodies, open) = self.stack(&sites, [0.0; 2], [side; 2], Boundary::Open)?;
        for body in &mut bodies {
            body.position[2] += DROP_HEIGHT;
            body.velocity = from_fn(|_| random.random_range(-0.25..0.25));
            body.spin = from_fn(|_| random.random_range(-2.0..2.0));
        }
        let top = DVec3::from(open.max()) + DROP_HEIGHT * DVec3::Z;
        Ok((
            bodies,
            Domain::new(open.min(), top.into(), [Boundary::Wall; 3])?,
        ))
    }

    /// Places the grains in an upright cylinder about the origin. It is `aspect` times as tall as
    /// wide, unless that would make it fewer than `min_width` sites wide.
    pub fn column(self, aspect: f64, min_width: f64) -> Result<(Vec<Particle>, Domain)> {
        let section = if self.dim == 2 { 1.0 } else { PI / 4.0 };
        let width = (self.sizes.len() as f64 / (aspect * section)).powf(1.0 / self.dim as f64);
        let radius = 0.5 * width.max(min_width).ceil();
        let reach = radius as i32;
        let depth = self.dim as f64 - 2.0;
        let across = || (-reach..=reach).map(f64::from);
        let rows = across().filter(|y| self.dim == 3 || *y == 0.0);
        let grid = rows.flat_map(|y| across().map(move |x| [x, y]));
        // A grain may be jittered anywhere in its site's square, so the whole square must be
        // inside.
        let is_inside =
            |[x, y]: &[f64; 2]| (x.abs() + 0.5).hypot(depth * (y.abs() + 0.5)) <= radius;
        let sites: Vec<_> = grid.filter(is_inside).collect();
        self.stack(&sites, [-radius; 2], [radius; 2], Boundary::Open)
    }

    /// Fills layer upon layer of `sites`, with the first touching the floor at height zero. `near`
    /// and `far` are the corners of the box seen from above. They and the sites are in units of the
    /// spacing.
    fn stack(
        mut self,
        sites: &[[f64; 2]],
        near: [f64; 2],
        far: [f64; 2],
        sideways: Boundary,
    ) -> Result<(Vec<Particle>, Domain)> {
        let dim = self.dim;
        let up = self.dim - 1;
        let spacing = self.spacing;
        let count = self.sizes.len();
        let mut particles = Vec::with_capacity(self.block.len());
        // Earlier blocks are drawn too, so that this one gets the same random numbers on any number of ranks.
        for (index, Size { diameter, kind }) in self.sizes.enumerate().take(self.block.end) {
            let layer = index / sites.len();
            let [x, y] = sites[index % sites.len()];
            let mut position = DVec3::new(x, y, 0.0) * spacing;
            position[up] = (layer as f64 + 0.5) * spacing;
            for axis in 0..dim {
                position[axis] += (spacing - diameter) * self.random.random_range(-0.5..0.5);
            }
            if index < self.block.start {
                continue;
            }
            if layer == 0 {
                position[up] = 0.5 * diameter;
            }
            let particle = Particle::new(position.into(), 0.5 * diameter);
            particles.push(
                particle
                    .with_mass(diameter.powi(dim as i32))
                    .with_kind(kind),
            );
        }
        // Leave room above the grains, because programs such as LAMMPS drop what leaves the box.
        let top = (count.div_ceil(sites.len()) + 3) as f64 * spacing;
        let [[x0, y0], [x1, y1]] = [near, far].map(|corner| corner.map(|at| at * spacing));
        let domain = match dim {
            2 => Domain::new([x0, 0.0], [x1, top], [sideways, Boundary::Open]),
            _ => Domain::new(
                [x0, y0, 0.0],
                [x1, y1, top],
                [sideways, sideways, Boundary::Open],
            ),
        };
        Ok((particles, domain?))
    }
}

/// A random form for a body: three times in four a box at any angle, with its corners on the body's
/// sphere, and otherwise that sphere. The body's position seeds the choice.
pub(super) fn random_form(body: &Particle) -> Form {
    let seed = (body.position.iter()).fold(0, |seed: u64, at| seed.rotate_left(21) ^ at.to_bits());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let sides = DVec3::from_array(from_fn(|_| random.random_range(0.6..1.0)));
    let orientation = DVec4::from_array(from_fn(|_| random.sample(StandardNormal)));
    match random.random_ratio(3, 4) {
        true => Form::cuboid((sides.normalize() * body.radius).into())
            .with_orientation(orientation.normalize().into()),
        false => Form::SPHERE,
    }
}
