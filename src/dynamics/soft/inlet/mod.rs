//! Where grains come into a simulation.
//!
//! This file is what the user describes. `shape` is the region that grains appear in, and `sieve` turns a
//! sieve curve into sizes. `feed` decides which grains are due, and `placing` finds room for them.

mod feed;
mod placing;
mod shape;
mod sieve;

use std::collections::BTreeMap;

use glam::DVec3;

pub(super) use self::feed::Feed;
use self::shape::Shape;
use super::flow::corners_fault;
use crate::contact::direction_of;
use crate::dynamics::Particle;
use crate::dynamics::particle::{MAX_VALUE, admit};
use crate::query::Mesh;
use crate::stored::{Stored, Words, stored};
use crate::{Boundary, Domain, Error, Result};

/// The packing at which equal disks, and equal spheres, jam at random.
const DENSEST: [f64; 2] = [0.84, 0.64];

/// A region in which grains appear at a steady rate, at random places where they touch nothing.
///
/// They come in batches, every 50 to 1,000 steps. Those that find no room wait for a later batch,
/// and are counted in [`Totals::backlog`](crate::Totals::backlog). An inlet that falls well behind
/// logs a warning.
///
/// ```
/// use cellide::{Inlet, Particle};
///
/// let grain = Particle::new([0.0; 3], 0.5).with_velocity([0.0, 0.0, -1.0]);
/// let spout = Inlet::new([-2.0, -2.0, 10.0], [2.0, 2.0, 12.0], 5.0, [grain]).with_limit(1000);
///
/// // 200 units of mass at 4 per unit time, of which 30% is finer than 0.7.
/// let pipe = Inlet::cylinder([0.0, 0.0, 10.0], [0.0, 0.0, 1.0], 3.0, 2.0, 4.0, [grain])
///     .by_mass()
///     .with_mass_limit(200.0)
///     .with_sieve(&[[0.5, 0.0], [0.7, 30.0], [1.0, 100.0]])?;
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Inlet {
    /// The corners of the least box around its shape.
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
    rate: f64,
    pub(crate) grains: Vec<Particle>,
    limit: Option<u64>,
    seed: u64,
    pub(in crate::dynamics) options: InletOptions,
}

/// What an inlet has beyond a number of grains per unit time in a box. A checkpoint holds these in a
/// section of their own.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::dynamics) struct InletOptions {
    shape: Shape,
    is_by_mass: bool,
    mass_limit: Option<f64>,
    packing: Option<f64>,
    /// How often each grain is picked, relative to the others of its kind. Empty if all are alike.
    weights: Vec<f64>,
    /// Each kind's share of the mass. Empty if the weights alone decide.
    shares: BTreeMap<u32, f64>,
}

stored! { InletOptions { shape, is_by_mass, mass_limit, packing, weights, shares } }

/// Leaves out the options.
impl Stored for Inlet {
    fn put(&self, words: &mut Vec<u64>) {
        (self.min, self.max, self.rate).put(words);
        self.grains.put(words);
        (self.limit, self.seed).put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (min, max, rate, grains): (_, _, _, Vec<Particle>) = Stored::take(words)?;
        let mut inlet = Self::new(min, max, rate, grains);
        (inlet.limit, inlet.seed) = Stored::take(words)?;
        Some(inlet)
    }
}

impl Inlet {
    /// Centres fall between the corners `min` and `max`, `rate` of them per unit time. Each grain
    /// is a copy of one of `grains`, picked at random, in all but its position.
    ///
    /// An inlet with a limit may have an infinite rate. It then adds all that fit before its first step.
    pub fn new(min: [f64; 3], max: [f64; 3], rate: f64, grains: impl Into<Vec<Particle>>) -> Self {
        Self {
            min: min.into(),
            max: max.into(),
            rate,
            grains: grains.into(),
            limit: None,
            seed: 0,
            options: InletOptions::default(),
        }
    }

    /// Like [`new`](Self::new), with the centres in a cylinder. In 2D that is a disk, and the axis is z.
    pub fn cylinder(
        centre: [f64; 3],
        axis: [f64; 3],
        radius: f64,
        length: f64,
        rate: f64,
        grains: impl Into<Vec<Particle>>,
    ) -> Self {
        let shape = Shape::Cylinder {
            centre: centre.into(),
            axis: direction_of(axis),
            radius,
            length,
        };
        Self::shaped(shape, rate, grains.into())
    }

    /// Like [`new`](Self::new), with the centres in the space that a mesh sweeps when it is moved by
    /// `extrusion`. If that is zero, they are on its triangles.
    pub fn face(
        mesh: &Mesh,
        extrusion: [f64; 3],
        rate: f64,
        grains: impl Into<Vec<Particle>>,
    ) -> Self {
        let shape = Shape::Face {
            triangles: (0..mesh.triangles().len())
                .map(|index| mesh.corners(index))
                .collect(),
            extrusion: extrusion.into(),
        };
        Self::shaped(shape, rate, grains.into())
    }

    fn shaped(shape: Shape, rate: f64, grains: Vec<Particle>) -> Self {
        let [min, max] = shape.corners();
        let mut inlet = Self::new(min.into(), max.into(), rate, grains);
        inlet.options.shape = shape;
        inlet
    }

    /// The same inlet, whose rate is a mass per unit time.
    pub fn by_mass(mut self) -> Self {
        self.options.is_by_mass = true;
        self
    }

    /// The same inlet, which stops after this many grains.
    pub fn with_limit(mut self, grains: u64) -> Self {
        self.limit = Some(grains);
        self
    }

    /// The same inlet, which stops within half a grain of this total mass.
    pub fn with_mass_limit(mut self, mass: f64) -> Self {
        self.options.mass_limit = Some(mass);
        self
    }

    /// The same inlet, which stops once it has added the volume that brings its region to this packing.
    /// The grains that are there when it starts count too.
    pub fn with_packing(mut self, packing: f64) -> Self {
        self.options.packing = Some(packing);
        self
    }

    /// The same inlet, in which grains of this kind have this share of the mass. Give one for every
    /// kind that it has. Only their ratios matter.
    pub fn with_mass_share(mut self, kind: u32, share: f64) -> Self {
        self.options.shares.insert(kind, share);
        self
    }

    /// The same inlet, with each of its grains in all the sizes of a sieve curve. A point of the curve
    /// is an opening and the share of the mass that passes it, from 0 up to 1 or 100. Between points,
    /// that share is linear in the logarithm of the size. Masses scale with the cube of the size.
    ///
    /// # Errors
    /// If the points make no such curve.
    pub fn with_sieve(mut self, curve: &[[f64; 2]]) -> Result<Self> {
        let diameters = sieve::diameters(curve)?;
        let resized = |grain: &Particle, diameter: f64| Particle {
            radius: 0.5 * diameter,
            mass: grain.mass * (0.5 * diameter / grain.radius).powi(3),
            ..*grain
        };
        let each = self.grains.iter();
        self.grains = each
            .flat_map(|grain| {
                diameters
                    .iter()
                    .map(move |&diameter| resized(grain, diameter))
            })
            .collect();
        // Each size stands for the same mass.
        let weight = |grain: &Particle| (0.5 * diameters[0] / grain.radius).powi(3);
        self.options.weights = self.grains.iter().map(weight).collect();
        Ok(self)
    }

    /// The same inlet with other random choices. The default seed is 0.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Adds the grains of `other`, each as often among its own kind as it was there.
    #[cfg(feature = "io")]
    pub(crate) fn mixed_with(mut self, mut other: Self) -> Self {
        for inlet in [&mut self, &mut other] {
            inlet.options.weights.resize(inlet.grains.len(), 1.0);
        }
        self.grains.append(&mut other.grains);
        self.options.weights.append(&mut other.options.weights);
        self
    }

    /// Flattens it in 2D, and checks it.
    pub(in crate::dynamics) fn admit(mut self, number: usize, domain: &Domain) -> Result<Self> {
        let refuse = |fault| Error::setting("inlet", format!("number {number} {fault}"));
        if domain.dim() == 2 {
            self.min.z = 0.0;
            self.max.z = 0.0;
        }
        let fault = self
            .region_fault(domain)
            .or_else(|| self.amount_fault(domain))
            .or_else(|| self.mix_fault());
        if let Some(fault) = fault {
            return Err(refuse(fault));
        }
        for grain in &mut self.grains {
            grain.position = self.min.into();
        }
        admit(&mut self.grains, domain).map_err(|error| refuse(format!("copies {error}")))?;
        Ok(self)
    }

    fn region_fault(&self, domain: &Domain) -> Option<String> {
        let Self { min, max, .. } = *self;
        let is_walled_out = |axis: usize| {
            domain.boundaries()[axis] == Boundary::Wall
                && (min[axis] < domain.min()[axis] || max[axis] > domain.max()[axis])
        };
        let outside = || format!("runs from {min} to {max}, and must be inside the box's walls");
        (self.options.shape.fault(domain.dim()))
            .or_else(|| corners_fault(min, max))
            .or_else(|| (0..3).any(is_walled_out).then(outside))
    }

    fn amount_fault(&self, domain: &Domain) -> Option<String> {
        let InletOptions {
            mass_limit,
            packing,
            ..
        } = self.options;
        let rate = self.rate;
        let is_limited = self.limit.is_some() || mass_limit.or(packing).is_some();
        let densest = DENSEST[domain.dim() - 2];
        if !(rate > 0.0 && (rate <= MAX_VALUE || is_limited && rate == f64::INFINITY)) {
            Some(format!(
                "has a rate of {rate:?}, which must be above 0 and at most 1e60"
            ))
        } else if let Some(mass) = mass_limit.filter(|mass| !(0.0..=MAX_VALUE).contains(mass)) {
            Some(format!(
                "has a mass limit of {mass:?}, which must be from 0 to 1e60"
            ))
        } else if let Some(packing) = packing.filter(|packing| !(0.0..=densest).contains(packing)) {
            Some(format!(
                "has a packing of {packing:?}, which must be from 0 to {densest}"
            ))
        } else if packing.is_some() && self.volume(domain.dim()) == 0.0 {
            Some("has a packing, which needs a box or a cylinder with a volume".to_owned())
        } else {
            None
        }
    }

    fn mix_fault(&self) -> Option<String> {
        let InletOptions {
            weights, shares, ..
        } = &self.options;
        let is_positive = |number: &f64| *number > 0.0 && *number <= MAX_VALUE;
        let has_kind = |kind: &u32| self.grains.iter().any(|grain| grain.kind == *kind);
        let has_share = |grain: &Particle| shares.is_empty() || shares.contains_key(&grain.kind);
        let fault = if self.grains.is_empty() {
            "has no grain to copy; give it one"
        } else if self.grains.iter().any(|grain| grain.radius == 0.0) {
            "copies a point; give it a radius"
        } else if !(shares.keys().all(has_kind) && self.grains.iter().all(has_share)) {
            "needs a share of the mass for each kind that it copies, and for no other"
        } else if !shares.values().chain(weights).all(is_positive)
            || ![0, self.grains.len()].contains(&weights.len())
        {
            "needs shares that are above 0 and at most 1e60"
        } else {
            return None;
        };
        Some(fault.to_owned())
    }
}
