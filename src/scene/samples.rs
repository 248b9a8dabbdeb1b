//! The scenes on which pair finding is tested and measured.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::{boxes, spheres};
use crate::{
    Aabb, Bodies, Error, MAX_BODIES, PairFinder, PairList, Result, Sphere, StaticSet, check_memory,
};

/// A kind of input for pair finding. Bodies are `f32`, in open 3D space and in random memory
/// order, at a nominal volume fraction of 0.30.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scene {
    /// Spheres of radius 0.5, uniform in a cube.
    Uniform,
    /// Spheres of radius 0.5 in 64 Gaussian blobs, over a cube 20 times as wide.
    Clustered,
    /// Spheres with radii from 0.5 to 50, distributed as r⁻⁴, uniform in a cube.
    Poly,
    /// Boxes of 100 × 1 × 1, along all three axes.
    Rods,
    /// Boxes of 100 × 100 × 0.1, stacked in a column three plates wide.
    Plates,
    /// The centres of `Uniform` as points, with a margin of 1.
    Points,
    /// Boxes of about unit size, against a static level of as many tiles, walls and props.
    Level,
}

impl Scene {
    /// Every scene.
    pub const ALL: &[Self] = &[
        Self::Uniform,
        Self::Clustered,
        Self::Poly,
        Self::Rods,
        Self::Plates,
        Self::Points,
        Self::Level,
    ];

    /// The name that the command line uses, and that [`str::parse`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Clustered => "clustered",
            Self::Poly => "poly",
            Self::Rods => "rods",
            Self::Plates => "plates",
            Self::Points => "points",
            Self::Level => "level",
        }
    }

    /// The number of bodies that the benchmarks use unless told otherwise.
    pub fn usual_bodies(self) -> usize {
        match self {
            Self::Rods | Self::Plates | Self::Level => 200_000,
            _ => 1_000_000,
        }
    }

    /// The most memory that generating it takes.
    fn bytes_per_body(self) -> usize {
        match self {
            Self::Uniform | Self::Clustered | Self::Points => size_of::<Sphere>(),
            Self::Poly => size_of::<Sphere>() + size_of::<f64>(),
            Self::Rods | Self::Plates => size_of::<Aabb>(),
            // The movers, the level in a list that doubles as it grows, and its static copy.
            Self::Level => 4 * size_of::<Aabb>(),
        }
    }

    /// The scene with this many bodies. The same seed gives the same bodies.
    ///
    /// # Errors
    /// If `bodies` is over [`MAX_BODIES`], or they do not fit in memory.
    pub fn generate(self, bodies: usize, seed: u64) -> Result<Sample> {
        if bodies > MAX_BODIES {
            let reason = format!("is {bodies}, and the limit is {MAX_BODIES}");
            return Err(Error::setting("bodies", reason));
        }
        check_memory(bodies, "bodies", self.bytes_per_body())?;
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut against = None;
        let mut margin = 0.0;
        let bodies = match self {
            Self::Uniform => BodySet::Spheres(spheres::uniform(bodies, rng)),
            Self::Clustered => BodySet::Spheres(spheres::clustered(bodies, rng)),
            Self::Poly => BodySet::Spheres(spheres::poly(bodies, rng)),
            Self::Rods => BodySet::Boxes(boxes::rods(bodies, rng)),
            Self::Plates => BodySet::Boxes(boxes::plates(bodies, rng)),
            Self::Points => {
                margin = 1.0;
                let spheres = spheres::uniform(bodies, rng).into_iter();
                BodySet::Spheres(
                    spheres
                        .map(|sphere| Sphere::new(sphere.centre, 0.0))
                        .collect(),
                )
            }
            Self::Level => {
                let (movers, level) = boxes::level(bodies, rng);
                against = Some(BodySet::Boxes(level));
                BodySet::Boxes(movers)
            }
        };
        Ok(Sample {
            bodies,
            fixed: against.as_ref().map(StaticSet::new),
            against,
            margin,
        })
    }
}

impl std::fmt::Display for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

impl std::str::FromStr for Scene {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|scene| scene.name() == name);
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|scene| scene.name()).collect();
            let reason = format!("{name:?} is not one of {}", names.join(", "));
            Error::setting("scene", reason)
        })
    }
}

/// One generated scene: all that a search of it needs.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The bodies.
    pub bodies: BodySet,
    /// A second set, if the pairs to find are between the two sets.
    pub against: Option<BodySet>,
    /// The gap within which bodies pair.
    pub margin: f64,
    /// `against` as a static set, so that a finder indexes it only once.
    fixed: Option<StaticSet>,
}

impl Sample {
    /// Sets the finder's margin, and finds the scene's pairs.
    ///
    /// # Errors
    /// As for [`PairFinder::find`].
    pub fn search<'f>(&self, finder: &'f mut PairFinder) -> Result<&'f mut PairList> {
        finder.set_margin(self.margin);
        match &self.fixed {
            Some(against) => finder.find_between(&self.bodies, against),
            None => finder.find(&self.bodies),
        }
    }
}

/// A scene's bodies. A reference to it converts to [`Bodies`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum BodySet {
    /// Spheres or points.
    Spheres(Vec<Sphere>),
    /// Axis-aligned boxes.
    Boxes(Vec<Aabb>),
}

impl BodySet {
    /// The spheres, unless the set holds boxes.
    pub fn spheres(&self) -> Option<&[Sphere]> {
        match self {
            Self::Spheres(spheres) => Some(spheres),
            Self::Boxes(_) => None,
        }
    }
}

impl<'a> From<&'a BodySet> for Bodies<'a> {
    fn from(set: &'a BodySet) -> Self {
        match set {
            BodySet::Spheres(spheres) => spheres.into(),
            BodySet::Boxes(boxes) => boxes.into(),
        }
    }
}
