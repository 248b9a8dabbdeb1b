//! The origin and unit in which the host's bodies are given to the shaders as f32.

use super::device::failure;
use super::layout::{FAR, Space, TINY};
use crate::Result;
use crate::geometry::Rounded;
use crate::search::{REACH_PAD, Search, Settings};

/// Bodies per set that choose the frame.
const SAMPLES: usize = 101;

/// Scenes whose size is within this factor of one keep their unit.
const PLAIN_SIZES: f64 = 1e6;

/// Scenes that are fewer than this many times their size from zero keep their origin.
const PLAIN_DISTANCE: f64 = 8.0;

/// Scaled periods stay within this factor of one, so that counts of them stay finite.
const PERIOD_RANGE: f64 = 6e7;

/// What encoding did to the bodies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loss {
    pub is_rounded: bool,
    /// The furthest that wrapping moved a body.
    pub shift: f64,
}

impl Loss {
    pub fn join(self, other: Self) -> Self {
        Self {
            is_rounded: self.is_rounded | other.is_rounded,
            shift: self.shift.max(other.shift),
        }
    }
}

pub struct Frame {
    settings: Settings,
    origin: [f64; 3],
    /// A power of two.
    scale: f64,
    /// The step to the next image along each periodic axis, with tilts at their least.
    edges: [Option<[f64; 3]>; 3],
}

impl Frame {
    /// Centres on the median body, which strays cannot move.
    pub fn choose(search: &Search) -> Result<Self> {
        let settings = *search.settings;
        let samples = sample(search);
        let mut origin = [0.0; 3];
        let mut size = median(samples.iter().map(|body| body.half_width(0))) + settings.margin;
        for (axis, middle) in origin.iter_mut().enumerate().take(settings.domain.dim()) {
            *middle = median(samples.iter().map(|body| body.centre(axis)));
            let offsets = samples
                .iter()
                .map(|body| (body.centre(axis) - *middle).abs());
            size = size.max(median(offsets));
        }
        let origin = origin.map(|x| {
            if x.abs() > PLAIN_DISTANCE * size {
                x
            } else {
                0.0
            }
        });
        let edges = least_edges(&settings);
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
        Ok(Self {
            settings,
            origin,
            scale: 2f64.powi(exponent.min(500)),
            edges,
        })
    }

    /// A body's low corner, high corner and radius.
    #[inline(always)]
    pub fn encode(&self, body: &Rounded, loss: &mut Loss) -> ([f32; 3], [f32; 3], f32) {
        let mut corners = [body.min, body.max];
        if self.settings.domain.dim() == 2 {
            (corners[0][2], corners[1][2]) = (0.0, 0.0);
        }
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
                loss.shift = shift.iter().fold(loss.shift, |most, x| most.max(x.abs()));
            }
        }
        let [low, high] = moved.map(|corner| corner.map(|x| self.scaled(x, FAR)));
        let radius = self.scaled(body.radius, 4.0 * FAR);
        let is_exact = [low, high].map(|corner| corner.map(f64::from)) == corners;
        loss.is_rounded |= !is_exact || f64::from(radius) != body.radius;
        (low, high, radius)
    }

    /// The settings in this frame, for bodies that suffered `loss`.
    pub fn space(&self, loss: Loss) -> Space {
        let Settings { domain, margin, .. } = self.settings;
        let edges = self.edges.map(|edge| edge.unwrap_or_default());
        let period = [0, 1, 2].map(|axis| edges[axis][axis]);
        let over = |length: f64, axis: usize| match period[axis] {
            0.0 => 0.0,
            period => (length / period) as f32,
        };
        let tilts = [(edges[1][0], 1), (edges[2][0], 2), (edges[2][1], 2)];
        let is_periodic = domain.any_periodic();
        let rounding = match (is_periodic, loss.is_rounded) {
            (true, _) => 8.0 * f32::EPSILON,
            (false, true) => 2.0 * f32::EPSILON,
            (false, false) => 0.0,
        };
        // Wrapping rounds in f64, both here and in the exact test.
        let wrapping = if domain.is_tilted() { 1024.0 } else { 8.0 } * f64::EPSILON * loss.shift;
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
        }
    }

    #[inline(always)]
    fn scaled(&self, length: f64, limit: f32) -> f32 {
        ((length * self.scale) as f32).clamp(-limit, limit)
    }
}

fn sample(search: &Search) -> Vec<Rounded> {
    let sets = [Some(search.bodies), search.against].into_iter().flatten();
    let samples = sets.flat_map(|set| {
        let indices = (0..set.len()).step_by(set.len() / SAMPLES + 1);
        indices.map(move |index| set.get(index))
    });
    samples.collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// The same lattice of images from edges that lean less, so that cells are less skewed.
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
