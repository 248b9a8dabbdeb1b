//! Histograms that are averaged over many states.

use super::radial::{longest_range, pair_volumes, shell};
use super::space::upright;
use crate::dynamics::scales::typical_length;
use crate::stored::stored;
use crate::{Boundary, Domain, Error, Result, State};

const MAX_BINS: usize = 100_000;

/// How many mean diameters g(r) spans unless told.
const DEFAULT_DIAMETERS: f64 = 4.0;

/// The range of speeds starts at this many times the top speed, so that the bins seldom have to
/// widen.
const SPEED_HEADROOM: f64 = 1.5;

/// One interval of a [`Distribution`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bin {
    /// Where it starts.
    pub low: f64,
    /// Where it ends.
    pub high: f64,
    /// The distribution's mean between them.
    pub value: f64,
}

impl Bin {
    /// Halfway between its ends.
    pub fn centre(&self) -> f64 {
        0.5 * (self.low + self.high)
    }
}

/// g(r), the speeds or the density against height, averaged over the states that are added.
#[derive(Clone, Debug)]
pub struct Distribution {
    quantity: Quantity,
    low: f64,
    span: f64,
    /// For each bin, the total weight over all the states added.
    sums: Vec<f64>,
    samples: u64,
}

#[derive(Clone, Copy, Debug)]
enum Quantity {
    Distance { dim: usize },
    Speed,
    Height { axis: usize },
}

stored! { Distribution { quantity, low, span, sums, samples } }
stored! { enum Quantity { 0 => Distance { dim }, 1 => Speed, 2 => Height { axis } } }

impl Distribution {
    /// The radial distribution function g(r) of states like this one, which is not added. It is 1
    /// for an ideal gas, between walls too. The default range is four mean diameters, if they fit.
    ///
    /// # Errors
    /// If an axis is open, the range is over half the box's least width, or `bins` is not from 1
    /// to 100,000.
    pub fn radial(state: &State, bins: usize, range: Option<f64>) -> Result<Self> {
        let usual = DEFAULT_DIAMETERS * typical_length(&state.particles);
        let range = range.unwrap_or(usual.min(longest_range(state)?));
        check_range(state, range)?;
        Self::new(
            Quantity::Distance {
                dim: state.domain.dim(),
            },
            bins,
            0.0,
            range,
        )
    }

    /// The probability density of the speed. The bins widen as needed to hold the fastest body.
    ///
    /// # Errors
    /// If `bins` is not from 1 to 100,000.
    pub fn speeds(bins: usize) -> Result<Self> {
        Self::new(Quantity::Speed, bins, 0.0, 0.0)
    }

    /// Centres per volume against height, for states like this one, which is not added. Height is
    /// the coordinate that gravity pulls most along, or else the last. The default range is the
    /// box.
    ///
    /// # Errors
    /// If the range is empty, or missing with no box, or `bins` is not from 1 to 100,000.
    pub fn heights(state: &State, bins: usize, range: Option<[f64; 2]>) -> Result<Self> {
        let domain = &state.domain;
        let pull = state.gravity.abs();
        let stronger = |best, axis| if pull[axis] >= pull[best] { axis } else { best };
        let axis = (1..domain.dim()).fold(0, stronger);
        if range.is_none() && domain.length(axis) == 0.0 {
            let reason = "have no range on an open axis; give one, or a box (`domain`)";
            return Err(Error::setting("heights", reason));
        }
        let [low, high] = range.unwrap_or([domain.min()[axis], domain.max()[axis]]);
        if !(high > low && (high - low).is_finite()) {
            let reason = format!("run from {low:?} to {high:?}, and must be finite and rise");
            return Err(Error::setting("heights", reason));
        }
        Self::new(Quantity::Height { axis }, bins, low, high - low)
    }

    fn new(quantity: Quantity, bins: usize, low: f64, span: f64) -> Result<Self> {
        if !(1..=MAX_BINS).contains(&bins) {
            let reason = format!("is {bins}, and must be from 1 to {MAX_BINS}");
            return Err(Error::setting("bins", reason));
        }
        Ok(Self {
            quantity,
            low,
            span,
            sums: vec![0.0; bins],
            samples: 0,
        })
    }

    /// Adds a state to the average.
    ///
    /// # Errors
    /// For g(r), if the range does not fit this state's box, or the pair search fails.
    pub fn add(&mut self, state: &State) -> Result<()> {
        let domain = &state.domain;
        let bodies = &state.particles;
        match self.quantity {
            Quantity::Distance { .. } => {
                check_range(state, self.span)?;
                let volumes = pair_volumes(state, self.span, self.sums.len())?;
                (self.sums.iter_mut().zip(volumes)).for_each(|(sum, volume)| *sum += volume);
            }
            Quantity::Speed => {
                let speeds = bodies.iter().map(|body| body.speed_squared().sqrt());
                self.widen_to(speeds.clone().fold(0.0, f64::max));
                self.count(speeds, 1.0 / bodies.len() as f64);
            }
            Quantity::Height { axis } => {
                let heights = bodies
                    .iter()
                    .map(|body| upright(domain, body.position, axis));
                self.count(heights, 1.0 / cross_section(domain, axis));
            }
        }
        self.samples += 1;
        Ok(())
    }

    /// The average so far, which is zero before any state is added.
    pub fn bins(&self) -> Vec<Bin> {
        // Speeds have no scale until a body moves.
        let span = if self.span > 0.0 { self.span } else { 1.0 };
        let edge = |index: usize| self.low + span * index as f64 / self.sums.len() as f64;
        let bin = |(index, sum): (usize, &f64)| {
            let low = edge(index);
            let high = edge(index + 1);
            let size = match self.quantity {
                Quantity::Distance { dim } => shell(dim, low, high),
                _ => high - low,
            };
            Bin {
                low,
                high,
                value: sum / (size * self.samples.max(1) as f64),
            }
        };
        self.sums.iter().enumerate().map(bin).collect()
    }

    /// The names of the binned quantity and of the value, as in a file's header.
    pub fn names(&self) -> [&'static str; 2] {
        match self.quantity {
            Quantity::Distance { .. } => ["r", "g"],
            Quantity::Speed => ["speed", "probability_density"],
            Quantity::Height { .. } => ["height", "number_density"],
        }
    }

    fn count(&mut self, values: impl Iterator<Item = f64>, weight: f64) {
        let bins = self.sums.len();
        for offset in values.map(|value| value - self.low) {
            if (0.0..=self.span).contains(&offset) {
                self.sums[((offset / self.span * bins as f64) as usize).min(bins - 1)] += weight;
            }
        }
    }

    /// Joins the bins two by two until they reach `top`.
    fn widen_to(&mut self, top: f64) {
        if self.span == 0.0 {
            self.span = SPEED_HEADROOM * top;
        }
        while self.span < top {
            let mut joined: Vec<f64> = self.sums.chunks(2).map(|two| two.iter().sum()).collect();
            joined.resize(self.sums.len(), 0.0);
            self.sums = joined;
            self.span *= 2.0;
        }
    }
}

fn check_range(state: &State, range: f64) -> Result<()> {
    let longest = longest_range(state)?;
    if range > 0.0 && range <= longest {
        return Ok(());
    }
    let reason = format!(
        "the range is {range:?}, and must be above 0 and at most {longest:?}, which is half the \
         box's least width"
    );
    Err(Error::setting("g(r)", reason))
}

/// The box's area across `axis`. An open side counts as 1.
fn cross_section(domain: &Domain, axis: usize) -> f64 {
    let sides = (0..3).filter(|&side| side != axis && domain.boundaries()[side] != Boundary::Open);
    sides.map(|side| domain.length(side)).product()
}
