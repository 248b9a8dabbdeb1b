//! How near two bodies must be to be neighbours.

use crate::geometry::MAX_MAGNITUDE;
use crate::{Error, Result};

/// The distance below which two points are neighbours. A pair at exactly that distance is left out.
/// It converts from an `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cutoff<'a> {
    /// The same for every pair.
    Uniform(f64),
    /// A radius for each body. A pair's cut-off is the sum of its two.
    Radii(&'a [f64]),
    /// One for each pair of species.
    Species {
        /// Each body's species, counted from zero.
        species: &'a [u32],
        /// A square, symmetric table, row after row. Zero keeps two species from pairing.
        table: &'a [f64],
    },
}

impl From<f64> for Cutoff<'_> {
    fn from(cutoff: f64) -> Self {
        Self::Uniform(cutoff)
    }
}

/// A checked copy of a [`Cutoff`].
#[derive(PartialEq)]
pub(super) enum Cutoffs {
    Uniform {
        cutoff: f64,
        /// The least number whose square root is not below the cut-off. Comparing a squared distance
        /// with it gives the same answer as taking the root.
        square: f64,
    },
    Radii(Vec<f64>),
    Species {
        species: Vec<u32>,
        table: Vec<f64>,
        /// For each species, half the largest entry in its row.
        radii: Vec<f64>,
    },
}

impl Cutoffs {
    pub const NONE: Self = Self::Uniform {
        cutoff: 0.0,
        square: 0.0,
    };

    pub fn new(given: Cutoff, bodies: usize) -> Result<Self> {
        match given {
            Cutoff::Uniform(cutoff) => {
                check_lengths(&[cutoff], |_| "it".to_owned())?;
                let mut square = cutoff * cutoff;
                while square.next_down().sqrt() >= cutoff {
                    square = square.next_down();
                }
                while square.sqrt() < cutoff {
                    square = square.next_up();
                }
                Ok(Self::Uniform { cutoff, square })
            }
            Cutoff::Radii(radii) => {
                check_count("radii", radii.len(), bodies)?;
                check_lengths(radii, |body| format!("the radius of body {body}"))?;
                Ok(Self::Radii(radii.to_vec()))
            }
            Cutoff::Species { species, table } => {
                check_count("species", species.len(), bodies)?;
                let width = check_table(table)?;
                if let Some(body) = species.iter().position(|&own| own as usize >= width) {
                    let own = species[body];
                    return refuse(format!(
                        "body {body} is of species {own}, and the table has only {width} rows"
                    ));
                }
                let radius = |row: &[f64]| 0.5 * row.iter().copied().fold(0.0, f64::max);
                Ok(Self::Species {
                    species: species.to_vec(),
                    table: table.to_vec(),
                    radii: table.chunks(width.max(1)).map(radius).collect(),
                })
            }
        }
    }

    #[inline(always)]
    pub fn between(&self, i: u32, j: u32) -> f64 {
        let [i, j] = [i as usize, j as usize];
        match self {
            Self::Uniform { cutoff, .. } => *cutoff,
            Self::Radii(radii) => radii[i] + radii[j],
            Self::Species {
                species,
                table,
                radii,
            } => table[species[i] as usize * radii.len() + species[j] as usize],
        }
    }

    /// No pair's cut-off is above the sum of its bodies' radii.
    #[inline(always)]
    pub fn radius(&self, body: usize) -> f64 {
        match self {
            Self::Uniform { cutoff, .. } => 0.5 * cutoff,
            Self::Radii(radii) => radii[body],
            Self::Species { species, radii, .. } => radii[species[body] as usize],
        }
    }

    /// No pair's cut-off is below this.
    pub fn least(&self) -> f64 {
        let least = |values: &[f64]| values.iter().copied().reduce(f64::min).unwrap_or(0.0);
        match self {
            Self::Uniform { cutoff, .. } => *cutoff,
            Self::Radii(radii) => 2.0 * least(radii),
            Self::Species { table, .. } => least(table),
        }
    }
}

/// Returns the table's width.
fn check_table(table: &[f64]) -> Result<usize> {
    let width = table.len().isqrt();
    if width * width != table.len() {
        return refuse(format!(
            "the table has {} entries, and must be square",
            table.len()
        ));
    }
    let entry = |at: usize| format!("the entry for species {} and {}", at / width, at % width);
    check_lengths(table, entry)?;
    let mirrored = |at: usize| table[at % width * width + at / width];
    match (0..table.len()).find(|&at| table[at] != mirrored(at)) {
        Some(at) => refuse(format!(
            "{} is {:?} one way round and {:?} the other; the table must be symmetric",
            entry(at),
            table[at],
            mirrored(at)
        )),
        None => Ok(width),
    }
}

fn check_lengths(values: &[f64], name: impl Fn(usize) -> String) -> Result<()> {
    match values
        .iter()
        .position(|value| !(0.0..=MAX_MAGNITUDE).contains(value))
    {
        Some(at) => refuse(format!(
            "{} is {:?}, and must be from 0 to 1e150",
            name(at),
            values[at]
        )),
        None => Ok(()),
    }
}

fn check_count(what: &str, given: usize, bodies: usize) -> Result<()> {
    match given == bodies {
        true => Ok(()),
        false => refuse(format!("{given} {what} were given for {bodies} bodies")),
    }
}

fn refuse<T>(reason: String) -> Result<T> {
    Err(Error::setting("cutoff", reason))
}
