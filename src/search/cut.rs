//! A plane that divides space in two, and the sides of it that a body reaches.

use super::request::Settings;
use crate::geometry::REACH_PAD;
use crate::geometry::Rounded;

pub const BELOW: u8 = 1;
pub const ABOVE: u8 = 2;

/// A cut is of no use if one side holds more of the bodies than this.
pub const MAX_SHARE: f64 = 0.8;

/// Covers, relative to the magnitudes involved, the rounding here and in the exact test.
const PAD: f64 = 32.0 * f64::EPSILON;

/// A plane on which one coordinate is constant. In a tilted box it is parallel to two faces. Dividing
/// a periodic axis takes two planes, so there the face of the box is part of the cut too.
pub struct Cut {
    coordinate: Coordinate,
    at: f64,
}

/// A weighted sum of x, y and z that undoes a box's tilt, so that a body's images differ in it by whole
/// periods.
struct Coordinate {
    weights: [f64; 3],
    /// The weights for bounding rounding errors: the same sums, with no terms allowed to cancel.
    error_weights: [f64; 3],
    period: Option<f64>,
    /// Each axis's period, or zero.
    lengths: [f64; 3],
    /// Half the margin, by which every body is widened.
    reach: f64,
}

struct Candidate {
    cut: Cut,
    /// The share of the samples on its fuller side.
    share: f64,
    /// How far the samples spread across it.
    length: f64,
}

impl Cut {
    /// Cuts at the median, along the longest of the axes that divide `samples` well.
    pub fn choose(samples: &[Rounded], settings: &Settings) -> Option<Self> {
        let rate = |axis| {
            let coordinate = Coordinate::along(axis, settings);
            let mut centres: Vec<_> = samples.iter().map(|body| coordinate.span(body).0).collect();
            centres.sort_unstable_by(f64::total_cmp);
            let length = centres.last()? - centres[0];
            let at = centres[centres.len() / 2];
            let cut = Self { coordinate, at };
            let on = |side| samples.iter().filter(|b| cut.sides(b) & side != 0).count();
            let share = on(BELOW).max(on(ABOVE)) as f64 / samples.len() as f64;
            (share <= MAX_SHARE).then_some(Candidate { cut, share, length })
        };
        let rated: Vec<_> = (0..settings.domain.dim()).filter_map(rate).collect();
        let least = rated.iter().map(|it| it.share).reduce(f64::min)?;
        let good = rated.into_iter().filter(|it| it.share <= least + 0.05);
        let longest = good.max_by(|a, b| a.length.total_cmp(&b.length))?;
        Some(longest.cut)
    }

    /// [`BELOW`], [`ABOVE`] or both. Bodies that touch have a side in common.
    #[inline]
    pub fn sides(&self, body: &Rounded) -> u8 {
        let (centre, half) = self.coordinate.span(body);
        let low = centre - half;
        let high = centre + half;
        let wraps = |period| low <= 0.0 || high >= period;
        if self.coordinate.period.is_some_and(wraps) {
            BELOW | ABOVE
        } else if high < self.at {
            BELOW
        } else if low > self.at {
            ABOVE
        } else {
            BELOW | ABOVE
        }
    }
}

impl Coordinate {
    fn along(axis: usize, settings: &Settings) -> Self {
        let domain = &settings.domain;
        let lengths = [0, 1, 2].map(|k| f64::from(domain.is_periodic(k)) * domain.length(k));
        let mut weights = [0.0; 3];
        weights[axis] = 1.0;
        let mut error_weights = weights;
        for across in (axis + 1..3).filter(|&across| domain.is_periodic(across)) {
            for along in axis..across {
                let shear = domain.edge(across)[along] / lengths[across];
                weights[across] -= weights[along] * shear;
                error_weights[across] += error_weights[along] * shear.abs();
            }
        }
        Self {
            weights,
            error_weights,
            period: domain.is_periodic(axis).then_some(lengths[axis]),
            lengths,
            reach: 0.5 * settings.margin + REACH_PAD,
        }
    }

    /// A body's centre, within the first period, and its padded half width.
    #[inline]
    fn span(&self, body: &Rounded) -> (f64, f64) {
        let mut centre = 0.0;
        let mut half = 0.0;
        for axis in 0..3 {
            let middle = body.centre(axis);
            let reach = body.half_width(axis) + self.reach;
            let error = PAD * (middle.abs() + reach + self.lengths[axis]);
            centre += self.weights[axis] * middle;
            half += self.weights[axis].abs() * reach + self.error_weights[axis] * error;
        }
        let wrapped = |period: f64| centre - period * (centre / period).floor();
        (self.period.map_or(centre, wrapped), half)
    }
}
