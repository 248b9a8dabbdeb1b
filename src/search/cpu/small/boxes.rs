//! The bodies' bounding boxes in f32, in blocks of eight.
//!
//! They need no padding for their own rounding, because rounding never reverses an order.

use crate::geometry::{Bodies, Body, REACH_PAD, Rounded, Slice, is_valid_body, with_slice};
use crate::search::Settings;
use crate::search::cpu::storage::LANES;

pub type Block = [[f32; LANES]; 6];

/// Bounding boxes, and each one's position in the input.
#[derive(Default)]
pub struct Boxes {
    /// For every [`LANES`] bodies, the low ends on each axis and then the high ends. Lanes past the
    /// last body hold NaN, which overlaps nothing.
    pub blocks: Vec<Block>,
    pub ids: Vec<u32>,
    /// The bounds of each block, laid out in the same way. It is empty unless the boxes are grouped.
    pub groups: Vec<Block>,
}

/// How one axis is measured.
#[derive(Clone, Copy)]
pub enum Axis {
    /// From this origin, so that f32 serves for a distant scene.
    Open(f64),
    /// In periods of this length, with the low end wrapped to between 0 and 1.
    Periodic(f64),
    /// Not at all, as z is in 2D, or an axis along which a tilted box's images are shifted.
    Ignored,
}

impl Boxes {
    /// Takes the bounds of the bodies in `ids`. Returns whether all are valid. With `is_exact`, they
    /// are f32 boxes that need no further test.
    #[inline(always)]
    pub fn take(
        &mut self,
        set: Bodies,
        is_exact: bool,
        axes: &[Axis; 3],
        settings: &Settings,
    ) -> bool {
        match set.slice {
            Slice::Boxes32(bodies) if is_exact => self.copy(bodies, settings.domain.dim()),
            slice => with_slice!(slice, bodies => self.load(bodies, axes, settings)),
        }
    }

    /// Reorders the boxes so that each block is compact, and bounds the blocks.
    pub fn group(&mut self) {
        let ends = |at: usize| self.blocks[at / LANES].map(|column| column[at % LANES]);
        let mut boxes: Vec<_> = self
            .ids
            .iter()
            .enumerate()
            .map(|(at, &id)| (ends(at), id))
            .collect();
        split_at_medians(&mut boxes);
        self.ids = (0..boxes.len() as u32).collect();
        self.fill(|at| boxes[at].0);
        self.ids = boxes.iter().map(|&(_, id)| id).collect();
        self.groups = vec![[[f32::NAN; LANES]; 6]; self.blocks.len().div_ceil(LANES)];
        for (number, block) in self.blocks.iter().enumerate() {
            for (end, column) in block.iter().enumerate() {
                // Both ignore the NaN in unused lanes.
                let outermost = if end < 3 { f32::min } else { f32::max };
                self.groups[number / LANES][end][number % LANES] =
                    column.iter().copied().fold(f32::NAN, outermost);
            }
        }
    }

    /// Takes f32 boxes as they are. Returns whether all are valid.
    fn copy(&mut self, bodies: &[crate::Aabb], dim: usize) -> bool {
        let mut is_valid = true;
        self.fill(|id| {
            let crate::Aabb { min, max } = bodies[id];
            for axis in 0..3 {
                is_valid &= (f32::MIN <= min[axis]) & (min[axis] <= max[axis]);
                is_valid &= max[axis] <= f32::MAX;
            }
            let [low_z, high_z] = if dim == 2 { [0.0; 2] } else { [min[2], max[2]] };
            [min[0], min[1], low_z, max[0], max[1], high_z]
        });
        is_valid
    }

    /// Takes the bounds of any bodies. Returns whether all are valid.
    fn load(&mut self, bodies: &[impl Body], axes: &[Axis; 3], settings: &Settings) -> bool {
        let mut is_valid = true;
        self.fill(|id| {
            let body = bodies[id].rounded();
            is_valid &= is_valid_body(&body, &settings.domain, settings.margin);
            let reach = (body.radius + 0.5 * settings.margin) * (1.0 + 16.0 * f64::EPSILON);
            let [x, y, z] = [0, 1, 2].map(|axis| axes[axis].ends(&body, axis, reach + REACH_PAD));
            [x[0], y[0], z[0], x[1], y[1], z[1]]
        });
        is_valid
    }

    #[inline(always)]
    fn fill(&mut self, mut ends_of: impl FnMut(usize) -> [f32; 6]) {
        self.blocks.clear();
        let blocks = self.ids.len().div_ceil(LANES);
        self.blocks.resize(blocks, [[f32::NAN; LANES]; 6]);
        for (block, ids) in self.blocks.iter_mut().zip(self.ids.chunks(LANES)) {
            for (lane, &id) in (0..LANES).zip(ids) {
                for (column, end) in block.iter_mut().zip(ends_of(id as usize)) {
                    column[lane] = end;
                }
            }
        }
    }
}

impl Axis {
    #[inline(always)]
    fn ends(self, body: &Rounded, axis: usize, reach: f64) -> [f32; 2] {
        let [low, high] = [body.min[axis] - reach, body.max[axis] + reach];
        match self {
            Self::Open(origin) => [(low - origin) as f32, (high - origin) as f32],
            Self::Periodic(period) => {
                let [low, high] = [low / period, high / period];
                // Wrapping is not monotonic, so here the rounding does need padding.
                let pad = 1e-6 + 16.0 * f64::EPSILON * (low.abs() + high.abs());
                let turns = (low - pad).floor();
                [(low - pad - turns) as f32, (high + pad - turns) as f32]
            }
            Self::Ignored => [0.0; 2],
        }
    }
}

/// Halves the boxes along the axis on which their centres spread most, down to single blocks.
fn split_at_medians(boxes: &mut [([f32; 6], u32)]) {
    if boxes.len() <= LANES {
        return;
    }
    let centre = |ends: &[f32; 6], axis: usize| ends[axis].midpoint(ends[3 + axis]);
    let spreads = [0, 1, 2].map(|axis| {
        let centres = boxes.iter().map(|(ends, _)| centre(ends, axis));
        centres.clone().fold(f32::MIN, f32::max) - centres.fold(f32::MAX, f32::min)
    });
    let axis = (0..3)
        .max_by(|&a, &b| spreads[a].total_cmp(&spreads[b]))
        .unwrap_or(0);
    let middle = (boxes.len() / 2).next_multiple_of(LANES);
    boxes.select_nth_unstable_by(middle, |a, b| {
        centre(&a.0, axis).total_cmp(&centre(&b.0, axis))
    });
    let (low, high) = boxes.split_at_mut(middle);
    split_at_medians(low);
    split_at_medians(high);
}
