//! An axis, linear or logarithmic, with round ticks and short labels.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// Values that differ by less than this share of their size are drawn as a flat line. A conserved
/// quantity would otherwise fill its panel with rounding noise.
const LEAST_RELATIVE_SPAN: f64 = 1e-6;

/// A logarithmic axis ends within this power of ten, so that its ends are finite and above zero.
const MAX_EXPONENT: f64 = 307.0;

#[derive(Clone, Copy)]
pub struct Axis {
    /// The ends, as logarithms on a logarithmic axis.
    ends: [f64; 2],
    is_log: bool,
}

impl Axis {
    pub fn linear(low: f64, high: f64) -> Self {
        Self {
            ends: [low, high],
            is_log: false,
        }
    }

    /// Whether a value has a place on such an axis.
    pub fn shows(value: f64, is_log: bool) -> bool {
        value.abs() < 1e300 && (value > 1e-300 || !is_log)
    }

    /// An axis that holds the values, with a share of their span to spare at each end.
    pub fn around(values: impl Iterator<Item = f64>, is_log: bool, spare: f64) -> Self {
        let mut axis = Self {
            ends: [0.0, 1.0],
            is_log,
        };
        let places = values.map(|value| [axis.place(value); 2]);
        let span = places.reduce(|[low, high], [place, _]| [low.min(place), high.max(place)]);
        let [low, high] = span.unwrap_or(axis.ends);
        // Logarithms near zero are of values near one, which are no more precise for that.
        let size = low
            .abs()
            .max(high.abs())
            .max(if is_log { 1.0 } else { 0.0 });
        let margin = match high - low {
            span if span > LEAST_RELATIVE_SPAN * size + 1e-290 => spare * span,
            _ if size > 1e-290 => 0.01 * size,
            _ => 1.0,
        };
        axis.ends = [low - margin, high + margin];
        if is_log {
            axis.ends = axis.ends.map(|end| end.clamp(-MAX_EXPONENT, MAX_EXPONENT));
        }
        axis
    }

    /// Where a value lies along the axis, in the units of `ends`. `value` is the inverse.
    fn place(&self, value: f64) -> f64 {
        if self.is_log { value.log10() } else { value }
    }

    fn value(&self, place: f64) -> f64 {
        if self.is_log {
            10f64.powf(place)
        } else {
            place
        }
    }
}

/// At most `most` + 1 multiples of 1, 2 or 5 times a power of ten, no closer than `least_step`.
fn round_values([low, high]: [f64; 2], most: usize, least_step: f64) -> Vec<f64> {
    let rough = ((high - low) / most as f64).max(least_step);
    let power = 10f64.powf(rough.log10().floor());
    let factor = [1.0, 2.0, 5.0]
        .into_iter()
        .find(|factor| factor * power >= rough);
    let step = factor.unwrap_or(10.0) * power;
    let counts = (low / step).ceil() as i64..=(high / step).floor() as i64;
    counts.map(|count| count as f64 * step).collect()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let share = (self.place(*value) - self.ends[0]) / (self.ends[1] - self.ends[0]);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let most = hint.max_num_points();
        let range = self.range();
        if most == 0 {
            return Vec::new();
        }
        let decades = self.ends[1] - self.ends[0];
        if !self.is_log || decades < 1.0 {
            return round_values([range.start, range.end], most, 0.0);
        }
        let factors: &[f64] = if decades < 2.5 {
            &[1.0, 2.0, 5.0]
        } else {
            &[1.0]
        };
        let powers = round_values([self.ends[0].floor(), self.ends[1]], most + 2, 1.0).into_iter();
        let values = powers.flat_map(|power| factors.iter().map(move |by| by * 10f64.powf(power)));
        values.filter(|value| range.contains(value)).collect()
    }

    fn range(&self) -> Range<f64> {
        self.value(self.ends[0])..self.value(self.ends[1])
    }
}

impl ValueFormatter<f64> for Axis {
    fn format(value: &f64) -> String {
        figures(*value, 9)
    }
}

/// The value to so many significant figures, as briefly as it can be written.
pub fn figures(value: f64, count: usize) -> String {
    let rounded = format!("{value:.*e}", count - 1).parse().unwrap_or(value);
    let plain = format!("{rounded}");
    let short = format!("{rounded:e}");
    if plain.len() > 5 && short.len() < plain.len() {
        short
    } else {
        plain
    }
}

#[test]
fn ticks_are_round_and_within_the_axis() {
    let labels = |ends: [f64; 2], is_log| {
        let axis = Axis::around(ends.into_iter(), is_log, 0.04);
        let ticks: Vec<_> = axis.key_points(6).iter().map(Axis::format).collect();
        ticks.join(" ")
    };
    assert_eq!(labels([0.0, 0.5], false), "0 0.1 0.2 0.3 0.4 0.5");
    assert_eq!(labels([100.0, 1e7], true), "100 1000 10000 1e5 1e6 1e7");
    assert_eq!(labels([1.0, 10.0], true), "1 2 5 10");
    assert_eq!(labels([150.0, 150.0 + 1e-12], false), "149 150 151");
}
