//! Groups bodies of like size and shape, since one cell size suits only one such group.

use std::array::from_fn;
use std::ops::Range;

use super::batch::{BATCH_ROWS, Batch};
use super::source::Source;
use crate::geometry::Rounded;
use crate::parallel;

/// Bodies are first counted in bins, by the octave of their longest side. Within an octave, compact
/// bodies get a bin for each quarter of it. Rods and plates get one for each combination of four
/// degrees of thinness on three axes.
const BINS_PER_OCTAVE: usize = 4 + 64;
const MAX_THIN_CLASSES: usize = 24;
const MAX_COMPACT_CLASSES: usize = 40;

#[derive(Clone, Copy, Debug, Default)]
pub struct Class {
    pub count: usize,
    /// The largest half-width of any member, per axis.
    pub half: [f64; 3],
}

impl Class {
    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.half = from_fn(|axis| self.half[axis].max(other.half[axis]));
    }

    fn longest(&self) -> f64 {
        self.half.into_iter().fold(0.0, f64::max)
    }
}

pub struct Classifier {
    /// Half of what is added to every width.
    pad: f64,
    is_2d: bool,
    first_octave: usize,
    class_of_bin: Vec<u8>,
}

impl Classifier {
    /// Returns the classes too, none of them empty.
    pub fn new(source: &Source) -> (Self, Vec<Class>) {
        let half_widths = source.bounds.half_widths;
        let dim = source.settings.domain.dim();
        let pad = 0.5 * source.pad();
        let mut classifier = Self {
            pad,
            is_2d: dim == 2,
            first_octave: 0,
            class_of_bin: Vec::new(),
        };
        let count = source.bodies.len();
        let alike =
            |axis: usize| half_widths[axis].max + pad <= 2.0 * (half_widths[axis].min + pad);
        if count <= 256 || (0..dim).all(alike) {
            let half = from_fn(|axis| {
                if axis < dim {
                    half_widths[axis].max
                } else {
                    0.0
                }
            });
            return (classifier, vec![Class { count, half }]);
        }

        let octave = |half: f64| ((half + pad).to_bits() >> 52) as usize;
        let least = half_widths[..dim]
            .iter()
            .fold(0.0, |most, span| span.min.max(most));
        let most = half_widths[..dim]
            .iter()
            .fold(0.0, |most, span| span.max.max(most));
        classifier.first_octave = octave(least);
        let bin_count = (octave(most) + 1 - octave(least)) * BINS_PER_OCTAVE;
        let empty = || vec![Class::default(); bin_count];
        // Sizes over many octaves need many bins, so each thread makes just a few sets of them.
        let share = count.div_ceil(4 * rayon::current_num_threads()).max(8192);
        let histogram_of = |range| classifier.histogram(source, range, empty());
        let mut bins = empty();
        for part in parallel::map(parallel::ranges(count, share), histogram_of) {
            (bins.iter_mut().zip(part)).for_each(|(sum, part)| sum.absorb(part));
        }
        let (classes, class_of_bin) = group(&bins, count, pad);
        (
            Self {
                class_of_bin,
                ..classifier
            },
            classes,
        )
    }

    #[inline(always)]
    pub fn class(&self, body: &Rounded) -> usize {
        if self.class_of_bin.is_empty() {
            return 0;
        }
        usize::from(self.class_of_bin[self.bin(self.half_widths(body))])
    }

    /// Writes the class of each row. `classes` starts out as zeros.
    #[inline(always)]
    pub fn classify(&self, batch: &Batch, classes: &mut [u8; BATCH_ROWS]) {
        if !self.class_of_bin.is_empty() {
            self.each_bin(batch, |row, bin, _| classes[row] = self.class_of_bin[bin]);
        }
    }

    fn histogram(&self, source: &Source, range: Range<usize>, mut bins: Vec<Class>) -> Vec<Class> {
        let mut batch = Batch::new();
        for start in range.clone().step_by(BATCH_ROWS) {
            batch.load(source.bodies, start..range.end);
            self.each_bin(&batch, |_, bin, half| {
                let bin = &mut bins[bin];
                bin.count += 1;
                if (half[0] > bin.half[0]) | (half[1] > bin.half[1]) | (half[2] > bin.half[2]) {
                    bin.absorb(Class { count: 0, half });
                }
            });
        }
        bins
    }

    #[inline(always)]
    fn each_bin(&self, batch: &Batch, mut visit: impl FnMut(usize, usize, [f64; 3])) {
        if batch.only_spheres() {
            for (row, &radius) in batch.radius[..batch.len].iter().enumerate() {
                let half = [radius, radius, if self.is_2d { 0.0 } else { radius }];
                visit(row, self.bin_of(radius + self.pad, 0), half);
            }
        } else {
            for row in 0..batch.len.min(BATCH_ROWS) {
                let half = self.half_widths(&batch.body(row));
                visit(row, self.bin(half), half);
            }
        }
    }

    #[inline(always)]
    fn half_widths(&self, body: &Rounded) -> [f64; 3] {
        let z = if self.is_2d { 0.0 } else { body.half_width(2) };
        [body.half_width(0), body.half_width(1), z]
    }

    #[inline(always)]
    fn bin(&self, [x, y, z]: [f64; 3]) -> usize {
        // The bits of a positive float rise roughly as its logarithm. So they sort as the floats do,
        // and a difference of their exponents counts the octaves between two sides.
        let [x, y, z] = [
            (x + self.pad).to_bits(),
            (y + self.pad).to_bits(),
            (z + self.pad).to_bits(),
        ];
        let longest = x.max(y).max(z);
        let thinness = |side: u64| (((longest - side) >> 52).min(9) / 3) as usize;
        let z = if self.is_2d { 0 } else { thinness(z) };
        self.bin_of(
            f64::from_bits(longest),
            thinness(x) + 4 * thinness(y) + 16 * z,
        )
    }

    #[inline(always)]
    fn bin_of(&self, longest: f64, shape: usize) -> usize {
        let quarter = (longest.to_bits() >> 50) as usize;
        let within = if shape == 0 { quarter % 4 } else { 4 + shape };
        (quarter / 4 - self.first_octave) * BINS_PER_OCTAVE + within
    }
}

/// The most populous thin bins become classes. The rest are grouped by their longest side.
fn group(bins: &[Class], total: usize, pad: f64) -> (Vec<Class>, Vec<u8>) {
    let mut rest: Vec<usize> = (0..bins.len()).filter(|&bin| bins[bin].count > 0).collect();
    // A thin bin of under √n bodies needs no cells of its own: testing all its pairs takes only n tests.
    let is_thin = |&bin: &usize| bin % BINS_PER_OCTAVE >= 4 && bins[bin].count > total.isqrt();
    let mut thin: Vec<usize> = rest.iter().copied().filter(is_thin).collect();
    thin.sort_by_key(|&bin| std::cmp::Reverse(bins[bin].count));
    thin.truncate(MAX_THIN_CLASSES);
    rest.retain(|bin| !thin.contains(bin));
    let size = |bin: usize| bins[bin].longest() + pad;
    rest.sort_by(|&a, &b| size(a).total_cmp(&size(b)));

    let mut ratio = 1.7;
    let mut groups: Vec<&[usize]> = Vec::new();
    while groups.is_empty() != rest.is_empty() || groups.len() > MAX_COMPACT_CLASSES {
        groups.clear();
        let mut left = rest.as_slice();
        while let Some(&smallest) = left.first() {
            let members = left.partition_point(|&bin| size(bin) <= ratio * size(smallest));
            groups.push(&left[..members]);
            left = &left[members..];
        }
        ratio *= ratio;
    }
    groups.extend(thin.chunks(1));

    let mut classes = vec![Class::default(); groups.len()];
    let mut class_of_bin = vec![0; bins.len()];
    for (class, members) in groups.into_iter().enumerate() {
        for &bin in members {
            classes[class].absorb(bins[bin]);
            class_of_bin[bin] = class as u8;
        }
    }
    (classes, class_of_bin)
}
