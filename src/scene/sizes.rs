//! Distributions of the bodies' diameters.

use std::rc::Rc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::{Error, Result};

/// A normal sample beyond this many standard deviations is drawn again, so that no diameter is
/// negative or huge.
const MAX_DEVIATIONS: f64 = 3.0;

/// How diameters vary. Their mean is always 1, and masses are proportional to volumes.
///
/// It parses from `equal`, `uniform:RATIO`, `normal:SPREAD`, `lognormal:SPREAD` and
/// `binary:RATIO:SHARE`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Sizes {
    /// All the same.
    #[default]
    Equal,
    /// Uniformly distributed.
    Uniform {
        /// The largest diameter over the smallest, from 1 to 100.
        ratio: f64,
    },
    /// Normally distributed, cut off at three standard deviations.
    Normal {
        /// The standard deviation over the mean, from 0 to 0.3.
        spread: f64,
    },
    /// Log-normally distributed, cut off at three standard deviations.
    LogNormal {
        /// The standard deviation of the logarithm, from 0 to 0.75.
        spread: f64,
    },
    /// Two sizes. The small bodies are of kind 0, and the large of kind 1.
    Binary {
        /// The large diameter over the small, from 1 to 100.
        ratio: f64,
        /// The share of the bodies that are large.
        share: f64,
    },
}

/// One body's draw from [`Sizes`].
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub diameter: f64,
    pub kind: u32,
}

impl Sizes {
    /// Draws `count` sizes, scaled so that their mean diameter is 1.
    pub(super) fn draw(self, count: usize, random: &mut Xoshiro256PlusPlus) -> Result<Vec<Size>> {
        Ok(self.sequence(count, random)?.collect())
    }

    /// The same sizes, drawn again each time that they are gone through, so that they take no memory.
    pub(super) fn sequence(
        self,
        count: usize,
        random: &mut Xoshiro256PlusPlus,
    ) -> Result<impl ExactSizeIterator<Item = Size> + Clone + use<>> {
        self.validate()?;
        let mut is_large = Vec::new();
        if let Self::Binary { share, .. } = self {
            is_large.extend((0..count).map(|index| index as f64 + 0.5 <= share * count as f64));
            is_large.shuffle(random);
        }
        let is_large: Rc<[bool]> = is_large.into();
        let draw = move |index: usize, random: &mut Xoshiro256PlusPlus| match self {
            Self::Equal => (1.0, 0),
            Self::Uniform { ratio } => (random.random_range(1.0..=ratio), 0),
            Self::Normal { spread } => (1.0 + spread * deviate(random), 0),
            Self::LogNormal { spread } => ((spread * deviate(random)).exp(), 0),
            Self::Binary { ratio, .. } if is_large[index] => (ratio, 1),
            Self::Binary { .. } => (1.0, 0),
        };
        let mut again = random.clone();
        let mean = (0..count).map(|index| draw(index, random).0).sum::<f64>() / count as f64;
        Ok((0..count).map(move |index| {
            let (diameter, kind) = draw(index, &mut again);
            Size {
                diameter: diameter / mean,
                kind,
            }
        }))
    }

    fn validate(self) -> Result<()> {
        let check = |name: &str, value: f64, least: f64, most: f64| {
            if (least..=most).contains(&value) {
                return Ok(());
            }
            let reason = format!("the {name} is {value:?}, and must be from {least} to {most}");
            Err(Error::setting("sizes", reason))
        };
        match self {
            Self::Equal => Ok(()),
            Self::Uniform { ratio } => check("ratio", ratio, 1.0, 100.0),
            Self::Normal { spread } => check("spread", spread, 0.0, 0.3),
            Self::LogNormal { spread } => check("spread", spread, 0.0, 0.75),
            Self::Binary { ratio, share } => {
                check("ratio", ratio, 1.0, 100.0).and(check("share", share, 0.0, 1.0))
            }
        }
    }
}

fn deviate(random: &mut impl Rng) -> f64 {
    loop {
        let deviate: f64 = random.sample(StandardNormal);
        if deviate.abs() <= MAX_DEVIATIONS {
            return deviate;
        }
    }
}

impl std::str::FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut words = text.split(':').map(str::trim);
        let name = words.next().unwrap_or_default();
        let numbers: Option<Vec<f64>> = words.map(|word| word.parse().ok()).collect();
        match (name, numbers.as_deref()) {
            ("equal", Some([])) => Ok(Self::Equal),
            ("uniform", Some(&[ratio])) => Ok(Self::Uniform { ratio }),
            ("normal", Some(&[spread])) => Ok(Self::Normal { spread }),
            ("lognormal", Some(&[spread])) => Ok(Self::LogNormal { spread }),
            ("binary", Some(&[ratio, share])) => Ok(Self::Binary { ratio, share }),
            _ => Err(Error::setting(
                "sizes",
                format!(
                    "{text:?} is not one of equal, uniform:RATIO, normal:SPREAD, \
                     lognormal:SPREAD and binary:RATIO:SHARE"
                ),
            )),
        }
    }
}
