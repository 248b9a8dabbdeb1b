//! Gives each class its cells and its place in the table.
//!
//! Cells are at least as large as the bodies. Where bodies are sparse, larger cells make a smaller
//! table and fewer rows to visit. Dividing the bounds' volume by the count suggests a size, but that
//! is far too large if the bodies are clustered or a few lie far off. So a random sample checks
//! that the larger cells are not crowded.

use std::array::from_fn;
use std::cell::LazyCell;
use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::bounds::Span;
use super::cells::{CELL_PAD, Cells};
use super::classes::{Class, Classifier};
use super::source::Source;

/// One class's grid.
#[derive(Clone, Debug)]
pub struct Grid {
    pub cells: Cells,
    /// The bounds of the whole set's centres.
    pub centres: [Span; 3],
    /// The largest half-width of any member, per axis, and the largest radius.
    pub half: [f64; 3],
    pub radius: f64,
    /// Where its buckets start in the table, and where its bodies are in sorted order.
    pub first_bucket: usize,
    pub slots: Range<usize>,
}

pub fn plan(source: &Source, classifier: &Classifier, classes: &[Class]) -> Vec<Grid> {
    let centres = source.bounds.placed_centres(&source.settings.domain);
    let samples = LazyCell::new(|| sample(source, classifier, classes.len()));
    let mut first_bucket = 0;
    let mut first_slot = 0;
    let grids = classes.iter().enumerate().map(|(index, class)| {
        let tight = class
            .half
            .map(|half| (2.0 * half + source.pad()) * CELL_PAD);
        let sizer = Sizer {
            tight,
            centres: &centres,
            count: class.count,
            share: class.count as f64 / source.bodies.len() as f64,
        };
        let cells = match source.settings.cell_size {
            Some(requested) => sizer.with_size(from_fn(|axis| tight[axis].max(requested[axis]))),
            None => sizer.choose(|| &samples[index], source.is_alone && classes.len() == 1),
        };
        let grid = Grid {
            cells,
            centres,
            half: class.half,
            radius: class.half[0]
                .min(class.half[1])
                .min(source.bounds.radii.max),
            first_bucket,
            slots: first_slot..first_slot + class.count,
        };
        (first_bucket, first_slot) = (first_bucket + cells.buckets, grid.slots.end);
        grid
    });
    grids.collect()
}

/// The centres of about 4√n bodies, by class. That many are enough to notice crowding at any n: if
/// each body has one neighbour within some distance, about eight pairs of the sample are neighbours.
fn sample(source: &Source, classifier: &Classifier, classes: usize) -> Vec<Vec<[f64; 3]>> {
    let count = source.bodies.len();
    let domain = &source.settings.domain;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut picks: Vec<_> = (0..4 * count.isqrt())
        .map(|_| rng.random_range(0..count))
        .collect();
    picks.sort_unstable();
    picks.dedup();
    let wraps = source.bounds.needs_wrapping(domain);
    let mut samples = vec![Vec::new(); classes];
    for body in picks.into_iter().map(|index| source.bodies.get(index)) {
        let mut centre = from_fn(|axis| body.centre(axis));
        // As `Batch::wrap` does, so that the sample lies where the sorted bodies will.
        for axis in (0..3)
            .rev()
            .filter(|&axis| wraps && domain.is_periodic(axis))
        {
            let periods = ((centre[axis] - domain.min()[axis]) / domain.length(axis)).floor();
            centre = from_fn(|along| centre[along] - periods * domain.edge(axis)[along]);
        }
        samples[classifier.class(&body)].push(centre);
    }
    samples
}

/// Chooses the cells of one class.
struct Sizer<'a> {
    /// The smallest cell that fits the class's bodies.
    tight: [f64; 3],
    centres: &'a [Span; 3],
    count: usize,
    /// The class's share of all bodies.
    share: f64,
}

impl Sizer<'_> {
    fn choose<'s>(&self, sample: impl Fn() -> &'s Vec<[f64; 3]>, is_alone: bool) -> Cells {
        let tight = self.with_size(self.tight);
        if !tight.is_hashed {
            return tight;
        }
        let finest = self.tight.into_iter().fold(f64::MAX, f64::min);
        let widest = self
            .centres
            .iter()
            .fold(finest, |most, span| most.max(span.max - span.min));
        let spacing = bisect(finest, 2.0 * widest, 1.05, |spacing| {
            let cells = self.with_spacing(spacing);
            cells.is_hashed || cells.buckets > 2 * self.count + 32
        });
        let even = self.with_spacing(spacing.end);
        // Evenly scattered bodies would leave about 4 × share pairs of the sample in a cell together.
        // The rest of this allowance is for chance.
        let allowed = 2 * crowding(&tight, sample()) + (14.0 * self.share) as usize + 1;
        if crowding(&even, sample()) <= allowed {
            return even;
        }
        if is_alone {
            // A few distant bodies may be all that makes the bounds large. All but about √n bodies lie
            // within the sample's bounds, and those outside can share the cells at the edge.
            let trimmed = Cells::new(self.tight, &without_strays(sample()), self.count);
            // Wider cells only help queriers from other classes, and here there are none.
            return if trimmed.is_hashed { tight } else { trimmed };
        }
        let roomy = |spacing| 2 * crowding(&self.with_spacing(spacing), sample()) <= allowed + 1;
        self.with_spacing(bisect(finest, spacing.end, 2.0, roomy).start)
    }

    fn with_spacing(&self, spacing: f64) -> Cells {
        self.with_size(self.tight.map(|size| size.max(spacing)))
    }

    fn with_size(&self, size: [f64; 3]) -> Cells {
        Cells::new(size, self.centres, self.count)
    }
}

/// The bounds of the points, less the outermost on each side, and a little widened.
fn without_strays(points: &[[f64; 3]]) -> [Span; 3] {
    from_fn(|axis| {
        let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        let skipped = usize::from(values.len() > 2);
        let last = values.len() - 1;
        let mut ranked = |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
        let min = ranked(skipped);
        let max = ranked(last - skipped);
        let spare = 0.01 * (max - min);
        Span {
            min: min - spare,
            max: max + spare,
        }
    })
}

/// Narrows, to within a factor of `ratio`, where `is_below` turns false.
fn bisect(mut low: f64, mut high: f64, ratio: f64, is_below: impl Fn(f64) -> bool) -> Range<f64> {
    while high > ratio * low {
        let middle = low.sqrt() * high.sqrt();
        *(if is_below(middle) {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    low..high
}

/// How many pairs of the points share a cell.
fn crowding(cells: &Cells, points: &[[f64; 3]]) -> usize {
    let name = |point: &[f64; 3]| {
        let mix = |name: u64, axis: usize| {
            let name = name.rotate_left(29) ^ cells.at(axis, point[axis]) as u64;
            name.wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        (0..3).fold(0, mix)
    };
    let mut names: Vec<u64> = points.iter().map(name).collect();
    names.sort_unstable();
    let cells = names.chunk_by(|a, b| a == b);
    cells.map(|cell| cell.len() * (cell.len() - 1) / 2).sum()
}
