//! The small boxes that every structure sorts. Each holds its body with room to spare.

/// Bounds are clamped to this, so that no surface overflows. Clamping keeps every overlap.
pub(super) const FAR: f32 = 1e18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

/// A body as a structure knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub bounds: Bounds,
    pub slot: u32,
}

impl Bounds {
    /// It meets nothing, and joins anything unchanged.
    pub const EMPTY: Self = Self {
        min: [f32::INFINITY; 3],
        max: [f32::NEG_INFINITY; 3],
    };

    pub fn around(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().fold(Self::EMPTY, Self::join)
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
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
    pub fn meets(&self, other: &Self) -> bool {
        (0..3).fold(true, |meets, axis| {
            meets & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis])
        })
    }

    pub fn is_clamped(&self) -> bool {
        (0..3).any(|axis| self.min[axis] <= -FAR || self.max[axis] >= FAR)
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.join(*other) == *self
    }

    #[inline(always)]
    pub fn centre(&self, axis: usize) -> f64 {
        0.5 * (f64::from(self.min[axis]) + f64::from(self.max[axis]))
    }

    #[inline(always)]
    pub fn half_width(&self, axis: usize) -> f64 {
        0.5 * (f64::from(self.max[axis]) - f64::from(self.min[axis]))
    }

    /// Half the area, or in 2D, where alone there is no depth, half the perimeter.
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

/// The low, middle and high values of a sample, which a few strays cannot sway.
pub(super) fn spread(count: usize, value: impl Fn(usize) -> f64) -> [f64; 3] {
    const SAMPLE: usize = 1021;
    let taken = count.min(SAMPLE);
    // An irregular stride does not fall in step with a lattice.
    let place = |turn: usize| {
        if count <= SAMPLE {
            turn
        } else {
            (turn as u64 * 2_654_435_761 % count as u64) as usize
        }
    };
    let mut sample: Vec<f64> = (0..taken).map(|turn| value(place(turn))).collect();
    if sample.is_empty() {
        return [0.0; 3];
    }
    let trimmed = taken / 100;
    [trimmed, taken / 2, taken - 1 - trimmed]
        .map(|rank| *sample.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The same, of the entries' centres along each axis.
pub(super) fn spread_of_centres(entries: &[Entry]) -> [[f64; 3]; 3] {
    [0, 1, 2].map(|axis| spread(entries.len(), |index| entries[index].bounds.centre(axis)))
}
