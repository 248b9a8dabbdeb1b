//! The f32 bounding boxes that the structures store. Each is padded, so that it contains its body
//! despite rounding.

/// Coordinates are clamped to this, so that a surface area cannot overflow f32. Boxes that
/// overlapped before clamping still overlap after it.
pub(super) const MAX_COORDINATE: f32 = 1e18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

/// What a structure stores for a body. In a branch of the tree, `slot` is a child node's index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub bounds: Bounds,
    pub slot: u32,
}

impl Bounds {
    /// Overlaps nothing, and its union with any box is that box.
    pub const EMPTY: Self = Self {
        min: [f32::INFINITY; 3],
        max: [f32::NEG_INFINITY; 3],
    };

    /// The smallest box that contains them all.
    pub fn around(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::EMPTY, Self::union)
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        let pick = |is_other: bool, own: f32, other: f32| if is_other { other } else { own };
        Self {
            min: [0, 1, 2].map(|axis| {
                pick(
                    other.min[axis] < self.min[axis],
                    self.min[axis],
                    other.min[axis],
                )
            }),
            max: [0, 1, 2].map(|axis| {
                pick(
                    other.max[axis] > self.max[axis],
                    self.max[axis],
                    other.max[axis],
                )
            }),
        }
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).fold(true, |overlaps, axis| {
            overlaps & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis])
        })
    }

    pub fn is_clamped(&self) -> bool {
        (0..3).any(|axis| self.min[axis] <= -MAX_COORDINATE || self.max[axis] >= MAX_COORDINATE)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.union(*other) == *self
    }

    #[inline(always)]
    pub fn centre(&self, axis: usize) -> f64 {
        0.5 * (f64::from(self.min[axis]) + f64::from(self.max[axis]))
    }

    #[inline(always)]
    pub fn half_width(&self, axis: usize) -> f64 {
        0.5 * (f64::from(self.max[axis]) - f64::from(self.min[axis]))
    }

    /// The cost of a box in the surface area heuristic: half its area. Only 2D boxes have no depth,
    /// and for those it is half the perimeter.
    #[inline(always)]
    pub fn surface(&self) -> f32 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.max[axis] - self.min[axis]);
        if z == 0.0 {
            x + y
        } else {
            x * y + y * z + z * x
        }
    }
}

/// The 1st, 50th and 99th percentiles of a sample of the values. Unlike the minimum and maximum,
/// they ignore a few outliers.
pub(super) fn percentiles(count: usize, value: impl Fn(usize) -> f64) -> [f64; 3] {
    const SAMPLE: usize = 1021;
    let taken = count.min(SAMPLE);
    // A regular stride could match the period of a lattice, and sample only one plane of it.
    let index_of = |draw: usize| {
        if count <= SAMPLE {
            draw
        } else {
            (draw as u64 * 2_654_435_761 % count as u64) as usize
        }
    };
    if taken == 0 {
        return [0.0; 3];
    }
    let sample = &mut [0.0; SAMPLE][..taken];
    for (draw, place) in sample.iter_mut().enumerate() {
        *place = value(index_of(draw));
    }
    let trimmed = taken / 100;
    [trimmed, taken / 2, taken - 1 - trimmed]
        .map(|rank| *sample.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The [`percentiles`] of the entries' centres along each axis.
pub(super) fn centre_percentiles(entries: &[Entry]) -> [[f64; 3]; 3] {
    [0, 1, 2].map(|axis| percentiles(entries.len(), |index| entries[index].bounds.centre(axis)))
}
