//! The origin and unit in which the host's bodies are given to the shaders as f32.

use bytemuck::Zeroable;

use super::layout::{FAR, Space, TINY};
use crate::Result;
use crate::device::gpu::failure;
use crate::geometry::REACH_PAD;
use crate::geometry::Rounded;
use crate::search::{Settings, Tile};

/// About this many bodies of each set are sampled to choose the frame.
const SAMPLES: usize = 101;

/// Scenes whose size is within this factor of one keep their unit.
const PLAIN_SIZES: f64 = 1e6;

/// Scenes that are fewer than this many times their size from zero keep their origin.
const PLAIN_DISTANCE: f64 = 8.0;

/// Scaled periods stay within this factor of one, so that counts of them stay finite.
const PERIOD_RANGE: f64 = 6e7;

/// What was learnt while converting the bodies to f32. The shaders' error bounds depend on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Encoded {
    /// Whether one of them is not valid, so that the search must be refused.
    pub is_invalid: bool,
    pub is_rounded: bool,
    /// The furthest that wrapping moved a body.
    pub shift: f64,
    /// How far from the origin the wrapped bodies reach, on periodic axes.
    pub reach: [f64; 3],
}

impl Encoded {
    pub fn join(self, other: Self) -> Self {
        Self {
            is_invalid: self.is_invalid | other.is_invalid,
            is_rounded: self.is_rounded | other.is_rounded,
            shift: self.shift.max(other.shift),
            reach: [0, 1, 2].map(|axis| self.reach[axis].max(other.reach[axis])),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Frame {
    settings: Settings,
    origin: [f64; 3],
    /// A power of two.
    scale: f64,
    /// How far the middle half of the bodies spreads, or how large they are if that is more.
    size: f64,
    /// The step to the next image along each periodic axis, as reduced by `least_edges`.
    edges: [Option<[f64; 3]>; 3],
}

impl Frame {
    /// Chooses a tile's origin and unit. The origin comes from the median of sampled bodies, so
    /// that outliers cannot move it.
    pub fn choose(tile: &Tile) -> Result<Self> {
        let settings = *tile.search.settings;
        let edges = least_edges(&settings);
        let sample = |set| tile.sample(set, tile.count(set) / SAMPLES + 1);
        let samples: Vec<_> = tile.sets().flat_map(sample).collect();
        let mut frame = Self {
            settings,
            origin: [0.0; 3],
            scale: 1.0,
            size: 0.0,
            edges,
        };
        let mut size = median(samples.iter().map(|body| body.half_width(0))) + settings.margin;
        let axes = 0..settings.domain.dim();
        for axis in axes.clone() {
            frame.origin[axis] = median(samples.iter().map(|body| body.centre(axis)));
        }
        // One cluster's bodies may be given in different periodic images, so the median is taken
        // again after wrapping them.
        let wrap = |body| frame.extent(body, &mut Encoded::default());
        let extents: Vec<_> = samples.iter().map(wrap).collect();
        for axis in axes {
            let centres = extents.iter().map(|extent| extent[axis].0);
            let middle = median(centres.clone());
            frame.origin[axis] += middle;
            size = size.max(median(centres.map(|centre| (centre - middle).abs())));
        }
        for x in &mut frame.origin {
            if x.abs() <= PLAIN_DISTANCE * size {
                *x = 0.0;
            }
        }
        frame.size = size;
        let periods = || (0..3).filter_map(|axis| Some(edges[axis]?[axis]));
        if let Some(shortest) = periods().reduce(f64::min) {
            let longest = periods().fold(0.0, f64::max);
            if longest / shortest > PERIOD_RANGE * PERIOD_RANGE / 4.0 {
                let reason = format!("periods of {shortest:?} and {longest:?} are too unlike");
                return Err(failure(reason + " for f32; use the cpu back end"));
            }
            size = shortest.sqrt() * longest.sqrt();
        }
        let is_plain = size == 0.0 || (1.0 / PLAIN_SIZES..PLAIN_SIZES).contains(&size);
        let exponent = if is_plain { 0 } else { -size.log2() as i32 };
        frame.scale = 2f64.powi(exponent.min(500));
        Ok(frame)
    }

    /// Whether the frame can be reused with `settings`: they may differ from its own only in
    /// `max_pairs`.
    pub fn serves(&self, settings: &Settings) -> bool {
        let max_pairs = self.settings.max_pairs;
        self.settings
            == Settings {
                max_pairs,
                ..*settings
            }
    }

    /// The frame of bodies that are on the device already, and so cannot be moved or scaled.
    pub fn unchanged(settings: &Settings) -> Self {
        Self {
            settings: *settings,
            origin: [0.0; 3],
            scale: 1.0,
            size: 0.0,
            edges: least_edges(settings),
        }
    }

    /// On each axis, how far from zero f32 bodies may lie and still be copied to the device as they
    /// are. Bodies within these limits are also valid, unless a box is inverted or a radius is
    /// negative. `None` if all bodies must be moved or scaled.
    pub fn plain_limits(&self) -> Option<[f32; 3]> {
        let domain = &self.settings.domain;
        if self.origin != [0.0; 3] || self.scale != 1.0 || domain.is_tilted() {
            return None;
        }
        let mut limits = [FAR; 3];
        for axis in (0..3).filter(|&axis| domain.is_periodic(axis)) {
            let period = domain.length(axis);
            if domain.min()[axis].abs() > PLAIN_SIZES * period {
                return None;
            }
            // The shaders wrap bodies too. The host only needs to when that keeps precision.
            limits[axis] = (PLAIN_DISTANCE * self.size).clamp(0.5 * period, 2.0 * period) as f32;
        }
        Some(limits)
    }

    /// A body's low corner, high corner and radius.
    #[inline(always)]
    pub fn encode(&self, body: &Rounded, encoded: &mut Encoded) -> ([f32; 3], [f32; 3], f32) {
        let moved = self.moved(body, encoded);
        let [low, high] = moved.map(|corner| corner.map(|x| self.scaled(x, FAR)));
        let radius = self.scaled(body.radius, 4.0 * FAR);
        let is_exact = [low, high].map(|corner| corner.map(f64::from)) == self.corners(body);
        encoded.is_rounded |= !is_exact || f64::from(radius) != body.radius;
        (low, high, radius)
    }

    /// A body's centre and its width with the margin, on each axis, before any rounding to f32.
    pub fn extent(&self, body: &Rounded, encoded: &mut Encoded) -> [(f64, f64); 3] {
        let [low, high] = self.moved(body, encoded);
        [0, 1, 2].map(|axis| {
            let width = 2.0 * body.half_width(axis) + self.settings.margin;
            (
                0.5 * (low[axis] + high[axis]) * self.scale,
                width * self.scale,
            )
        })
    }

    #[inline(always)]
    fn corners(&self, body: &Rounded) -> [[f64; 3]; 2] {
        let mut corners = [body.min, body.max];
        if self.settings.domain.dim() == 2 {
            (corners[0][2], corners[1][2]) = (0.0, 0.0);
        }
        corners
    }

    /// The corners of the image that is nearest the origin, measured from there.
    #[inline(always)]
    fn moved(&self, body: &Rounded, encoded: &mut Encoded) -> [[f64; 3]; 2] {
        let corners = self.corners(body);
        let mut moved =
            corners.map(|corner| [0, 1, 2].map(|axis| corner[axis] - self.origin[axis]));
        for axis in [2, 1, 0] {
            let Some(edge) = self.edges[axis] else {
                continue;
            };
            let centre = 0.5 * (moved[0][axis] + moved[1][axis]);
            if centre.abs() > 0.5 * edge[axis] {
                let periods = (centre / edge[axis]).round();
                let shift = edge.map(|length| length * periods);
                moved = moved.map(|corner| [0, 1, 2].map(|along| corner[along] - shift[along]));
                encoded.shift = shift
                    .iter()
                    .fold(encoded.shift, |most, x| most.max(x.abs()));
            }
            let reach = moved[1][axis].max(-moved[0][axis]) + body.radius;
            encoded.reach[axis] = encoded.reach[axis].max(reach);
        }
        moved
    }

    /// The periodic box's edge vectors, with zeros for each axis that can be treated as open. That
    /// is so if the bodies span less than half of its period, and no other edge is tilted along it.
    fn crossed_edges(&self, encoded: Encoded) -> [[f64; 3]; 3] {
        let mut edges = self.edges.map(Option::unwrap_or_default);
        for axis in [2, 1, 0] {
            let span = 2.0 * encoded.reach[axis] + self.settings.margin;
            let is_leant_along = edges[axis + 1..].iter().any(|edge| edge[axis] != 0.0);
            if span < 0.5 * edges[axis][axis] && !is_leant_along {
                edges[axis] = [0.0; 3];
            }
        }
        edges
    }

    /// The shaders' `Space`: the settings in this frame's units, with error bounds that cover the
    /// conversion that `encoded` describes.
    pub fn space(&self, encoded: Encoded) -> Space {
        let Settings { domain, margin, .. } = self.settings;
        let edges = self.crossed_edges(encoded);
        let period = [0, 1, 2].map(|axis| edges[axis][axis]);
        let over = |length: f64, axis: usize| match period[axis] {
            0.0 => 0.0,
            period => (length / period) as f32,
        };
        let tilts = [(edges[1][0], 1), (edges[2][0], 2), (edges[2][1], 2)];
        let is_periodic = domain.any_periodic();
        let rounding = match (is_periodic, encoded.is_rounded) {
            (true, _) => 8.0 * f32::EPSILON,
            (false, true) => 2.0 * f32::EPSILON,
            (false, false) => 0.0,
        };
        // Wrapping rounds in f64, both here and in the exact test.
        let wrapping = if domain.is_tilted() { 1024.0 } else { 8.0 } * f64::EPSILON * encoded.shift;
        let mut cell_wish = self.settings.cell_size.unwrap_or_default();
        cell_wish[domain.dim()..].fill(0.0);
        Space {
            period: period.map(|length| self.scaled(length, FAR)),
            margin: self.scaled(margin, 4.0 * FAR),
            inverse_period: [0, 1, 2].map(|axis| over(1.0 / self.scale, axis)),
            slack: TINY + self.scaled(2.0 * REACH_PAD + wrapping, FAR),
            tilt: tilts.map(|(tilt, _)| self.scaled(tilt, FAR)),
            rounding,
            shear: tilts.map(|(tilt, axis)| over(tilt, axis)),
            dim: domain.dim() as u32,
            cell_wish: cell_wish.map(|length| self.scaled(length, FAR)),
            corners_decide: (rounding == 0.0 && margin == 0.0).into(),
            shear_limit: tilts.map(|(tilt, axis)| 8.0 * FAR / over(tilt, axis).abs().max(1.0)),
            ..Zeroable::zeroed()
        }
    }

    #[inline(always)]
    fn scaled(&self, length: f64, limit: f32) -> f32 {
        ((length * self.scale) as f32).clamp(-limit, limit)
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// Edge vectors that give the same periodic images with the least tilt, so that cells are less
/// skewed. Whole multiples of the lower edges are subtracted from each.
fn least_edges(settings: &Settings) -> [Option<[f64; 3]>; 3] {
    let domain = &settings.domain;
    let mut edges = [0, 1, 2].map(|axis| domain.is_periodic(axis).then(|| domain.edge(axis)));
    for (axis, along) in [(1, 0), (2, 1), (2, 0)] {
        if let (Some(edge), Some(base)) = (edges[axis], edges[along]) {
            let periods = (edge[along] / base[along]).round();
            edges[axis] = Some([0, 1, 2].map(|k| edge[k] - periods * base[k]));
        }
    }
    edges
}
