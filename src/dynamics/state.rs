//! A copy of the bodies at one moment, and what can be measured from it.

use glam::DVec3;

use super::carried::Carried;
use super::solver::Bodies;
use super::thermostat::Heat;
use super::{Form, Particle};
use crate::Ranks;
use crate::contact::Walls;
use crate::query::Solid;
use crate::{Backend, Domain, Pair, PairFinder, Result, Sphere, parallel};

/// The bodies at one moment, in the order they were given. Sums run in that order. On many [`Ranks`], each
/// holds a block of the bodies, and the measurements are collective and cover them all.
#[derive(Clone, Debug)]
pub struct State {
    pub(super) particles: Vec<Particle>,
    pub(super) images: Vec<[i32; 3]>,
    /// Empty except under the soft solver. The others' ids are simply their indices.
    pub(super) ids: Vec<u64>,
    /// Empty except under the rigid solver.
    pub(super) forms: Vec<Form>,
    pub(super) domain: Domain,
    pub(super) gravity: DVec3,
    pub(super) walls: Walls,
    pub(crate) ranks: Ranks,
}

impl State {
    /// Fills in the bodies that a solver gave back, with what the simulation kept aside for them.
    pub(super) fn with_bodies(mut self, bodies: Bodies, carried: &Carried) -> Self {
        (self.particles, self.images) = bodies;
        carried.restore(&mut self.particles, &mut self.images);
        self
    }

    /// The bodies, wrapped into the box on periodic axes.
    pub fn particles(&self) -> &[Particle] {
        &self.particles
    }

    /// Each body's shape and orientation under [`Solver::Rigid`](super::Solver::Rigid). Under the
    /// other solvers there are none.
    pub fn forms(&self) -> &[Form] {
        &self.forms
    }

    fn form(&self, index: usize) -> Form {
        self.forms.get(index).copied().unwrap_or(Form::SPHERE)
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

    /// A sum over all the bodies, which is never a negative zero.
    fn sum(&self, terms: impl Iterator<Item = f64>) -> f64 {
        self.ranks.sum(terms) + 0.0
    }

    /// The number of bodies on all ranks.
    pub(crate) fn total(&self) -> usize {
        self.ranks.total(self.particles.len())
    }

    /// The energy in the field of gravity, from unwrapped positions. It is zero at the origin.
    pub fn potential_energy(&self) -> f64 {
        let each = self.particles.iter().zip(self.unwrapped());
        self.sum(each.map(|(body, at)| -(body.mass * self.gravity.dot(at.into()))))
    }

    /// kT: twice the kinetic energy about the centre of mass, per body and axis.
    pub fn temperature(&self) -> f64 {
        Heat::of(&self.particles, self.domain.dim(), &self.ranks).temperature
    }

    /// The kinetic energy of the bodies' spin, as solid spheres or boxes.
    pub fn rotational_energy(&self) -> f64 {
        let each = self.particles.iter().enumerate();
        self.sum(
            each.map(|(index, body)| {
                0.5 * self.form(index).spin_momentum(body).dot(body.spin.into())
            }),
        )
    }

    /// The total angular momentum about the origin, from spins and unwrapped positions.
    pub fn angular_momentum(&self) -> [f64; 3] {
        let each = self.particles.iter().zip(self.unwrapped()).enumerate();
        let momenta = each.map(|(index, (body, at))| {
            DVec3::from(at).cross(body.velocity.into()) * body.mass
                + self.form(index).spin_momentum(body)
        });
        self.ranks.sum_vectors(momenta).into()
    }

    /// The kinetic energy of the bodies' centres.
    pub fn kinetic_energy(&self) -> f64 {
        let each = self.particles.iter();
        self.sum(each.map(|body| 0.5 * body.mass * body.speed_squared()))
    }

    /// The total momentum.
    pub fn momentum(&self) -> [f64; 3] {
        let each = self.particles.iter();
        let momenta = each.map(|body| DVec3::from(body.velocity) * body.mass);
        self.ranks.sum_vectors(momenta).into()
    }

    /// The deepest overlap, with a body or a wall, as a share of the smaller diameter or shortest
    /// side. It comes from a fresh search on the CPU, independent of the solver's own lists. Frozen
    /// bodies may overlap each other and the walls, which is not counted.
    ///
    /// # Errors
    /// If the search does fail, as for [`PairFinder::find`].
    pub fn max_overlap(&self) -> Result<f64> {
        let spheres = parallel::collect(self.particles.len(), 4096, |index| {
            let body = &self.particles[index];
            Sphere::new(body.position, body.radius)
        });
        let mut finder = PairFinder::internal(Backend::Cpu)?;
        finder.set_interrupt(crate::interrupt::flag());
        if !self.ranks.is_alone() {
            // With the partners that it has in later blocks, this block can be measured as if it were alone.
            let block = self.ranks.locate(spheres.len()).0;
            let partners =
                finder
                    .set_domain(self.domain)
                    .find_beyond_block(&self.ranks, &spheres, block)?;
            drop((finder, spheres));
            let extended = Self {
                particles: [
                    self.particles.as_slice(),
                    &self.ranks.fetch(&self.particles, &partners)?,
                ]
                .concat(),
                images: Vec::new(),
                ids: Vec::new(),
                forms: Vec::new(),
                walls: self.walls.clone(),
                ranks: Ranks::default(),
                ..*self
            };
            return Ok(self.ranks.max(extended.max_overlap()?));
        }
        let between = |pair: &Pair| {
            let a = spheres[pair.i as usize];
            let b = spheres[pair.j as usize];
            let between = DVec3::from(self.domain.separation(a.centre, b.centre));
            let [(first, first_inradius), (second, second_inradius)] =
                [pair.i, pair.j].map(|index| self.solid(index as usize));
            let shift = DVec3::from(a.centre) + between - DVec3::from(b.centre);
            let gap = match self.forms.is_empty() {
                true => between.length() - (a.radius + b.radius),
                false => first.gap(&second.shifted(shift)),
            };
            overlap_share(gap, first_inradius, second_inradius)
        };
        let is_free = |index: u32| !self.particles[index as usize].is_frozen;
        let against_walls = self
            .particles
            .iter()
            .enumerate()
            .filter(|(_, body)| !body.is_frozen)
            .map(|(index, body)| {
                let (solid, inradius) = self.solid(index);
                let centre = body.position.into();
                let radius = body.radius;
                let mut deepest = 0.0_f64;
                self.walls.for_each_near(centre, radius, |wall, shift| {
                    deepest = deepest.min(self.walls[wall as usize].gap_to(&solid.shifted(-shift)));
                });
                overlap_share(deepest, inradius, inradius)
            });
        let pairs = finder.set_domain(self.domain).find(&spheres)?;
        let pairs = pairs
            .iter()
            .filter(|pair| is_free(pair.i) || is_free(pair.j));
        let shares = pairs.map(between).chain(against_walls);
        Ok(shares.fold(0.0, f64::max))
    }

    /// A body's shape at its present position, and its inradius.
    fn solid(&self, index: usize) -> (Solid, f64) {
        let form = self.form(index);
        let body = &self.particles[index];
        (form.solid(body), form.inradius(body.radius))
    }

    /// A fingerprint of every bit of the positions, velocities, spins, radii, masses and forms.
    pub fn hash(&self) -> u64 {
        let values = self.particles.iter().flat_map(|body| {
            let motion = body
                .position
                .into_iter()
                .chain(body.velocity)
                .chain(body.spin);
            motion.chain([body.radius, body.mass])
        });
        let forms = self.forms.iter().flat_map(|form| {
            form.half_extents
                .into_iter()
                .flatten()
                .chain(form.orientation)
        });
        let mix = |hash: u64, value: f64| {
            let mixed = (hash ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^ (mixed >> 32)
        };
        (self.ranks).in_turn(self.total() as u64, |hash| {
            values.chain(forms).fold(hash, mix)
        })
    }
}

/// The diameter that an overlap between bodies of these radii is measured against. It is the
/// smaller one, unless that is zero.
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
