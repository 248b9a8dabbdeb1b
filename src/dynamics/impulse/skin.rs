//! How far each body may move before the neighbour list is built again.

use glam::DVec3;

use super::body::Body;
use crate::Sphere;
use crate::dynamics::Particle;
use crate::dynamics::scales::{bounds, typical_length};
use crate::dynamics::solver::Physics;
use crate::pairs::Rows;

/// Between steps, pairs within this many times their touching distance are always listed.
pub(super) const NEAR: f64 = 1.02;

/// No skin is thicker than this share of the shortest period. Then only the images next to the
/// nearest can be hit.
const THICKEST_IN_PERIODS: f64 = 0.1;

/// The skin of the first list, in diameters of the smallest body.
const FIRST: f64 = 0.25;

/// No skin is thinner than this share of the body's diameter, or of the mean one if that is less.
const THINNEST: f64 = 0.05;

/// The usual skin is adjusted towards this many neighbours per body, times the dimension.
const NEIGHBOURS_PER_AXIS: f64 = 3.6;

/// A skin of this many times the rms travel in a step nearly always outlasts that step, even among
/// millions of bodies.
const ONE_STEP: f64 = 3.0;

/// If the adjusted skin is within this range of the [`ONE_STEP`] skin, it is set to exactly that. A
/// slightly thinner skin would need two lists in a step, and a slightly thicker one would still not
/// last two steps.
const NEAR_ONE_STEP: std::ops::Range<f64> = 0.85..1.4;

/// The most that the usual skin grows from one build to the next.
const GROWTH: f64 = 1.5;

/// A body over this many times the rms speed gets a skin in proportion. The limit is the larger of
/// [`THICKEST_IN_SKINS`] usual skins and [`THICKEST_IN_DIAMETERS`] of its own diameters.
const FAST: f64 = 2.4;
const THICKEST_IN_SKINS: f64 = 8.0;
const THICKEST_IN_DIAMETERS: f64 = 0.3;

/// Chooses the skins. Most bodies get the *usual* one, and large or fast bodies a thicker one.
///
/// The usual skin starts from the size of the smallest body, since one that suited larger bodies
/// would give each small body thousands of neighbours. It grows from there while the lists are
/// short.
#[derive(Clone, Copy, Debug)]
pub(super) struct Skin {
    usual: f64,
    smallest_diameter: f64,
    mean_diameter: f64,
    /// Whether the usual skin was chosen to last one step, and no more.
    pub lasts_one_step: bool,
}

impl Skin {
    pub fn new(particles: &[Particle]) -> Self {
        let mean_diameter = typical_length(particles);
        let diameters = particles.iter().map(|body| 2.0 * body.radius);
        let sized = diameters.clone().filter(|&diameter| diameter > 0.0);
        let mut smallest_diameter = sized.fold(mean_diameter, f64::min);
        // Points have no size, so a length below their spacing stands in.
        let points = particles.iter().filter(|body| body.radius == 0.0);
        let (low, high) = bounds(points.clone().map(|body| body.position.into()));
        let spacing = (high - low).max_element() / (points.count() as f64).sqrt();
        if spacing > 0.0 {
            smallest_diameter = smallest_diameter.min(spacing);
        }
        Self {
            usual: FIRST * smallest_diameter,
            smallest_diameter,
            mean_diameter,
            lasts_one_step: false,
        }
    }

    /// The skin of a body with this radius, whose squared speed is this many times the mean.
    #[inline(always)]
    fn of(&self, radius: f64, relative_squared_speed: f64) -> f64 {
        let at_rest = self.usual.max(self.thinnest(radius));
        if relative_squared_speed <= FAST * FAST {
            return at_rest;
        }
        let thickest = (THICKEST_IN_SKINS * self.usual).max(THICKEST_IN_DIAMETERS * 2.0 * radius);
        (at_rest * relative_squared_speed.sqrt() / FAST).min(thickest)
    }

    #[inline(always)]
    fn thinnest(&self, radius: f64) -> f64 {
        THINNEST * self.mean_diameter.min(2.0 * radius)
    }

    /// Adjusts the usual skin to the rows that it gave, and to the rms `travel` in a step.
    pub fn adjust(&mut self, bodies: &[Body], rows: &Rows, travel: f64, physics: &Physics) {
        let dim = physics.domain.dim();
        let shortfall = NEIGHBOURS_PER_AXIS * dim as f64 / self.mean_row_length(bodies, rows);
        let mut adjusted = self.usual * shortfall.powf(1.0 / dim as f64);
        self.lasts_one_step = NEAR_ONE_STEP.contains(&(adjusted / (ONE_STEP * travel)));
        if self.lasts_one_step {
            adjusted = ONE_STEP * travel;
        }
        self.usual = (adjusted.min(GROWTH * self.usual))
            .min(thickest(physics))
            .clamp(THINNEST * self.smallest_diameter, 1e100);
    }

    /// The mean number of neighbours, among the bodies that have the usual skin. The others are
    /// left out because a thinner usual skin would not shorten their lists, and so would be thinned
    /// without end.
    fn mean_row_length(&self, bodies: &[Body], rows: &Rows) -> f64 {
        if self.usual >= THINNEST * self.mean_diameter {
            return rows.slots.len() as f64 / bodies.len().max(1) as f64;
        }
        let mut entries = 0;
        let mut count = 0;
        for (body, slot) in bodies.iter().zip(0..) {
            if self.usual >= self.thinnest(body.radius) {
                entries += rows.range(slot).len();
                count += 1;
            }
        }
        entries as f64 / f64::from(count.max(1))
    }
}

fn thickest(physics: &Physics) -> f64 {
    THICKEST_IN_PERIODS * physics.lattice.shortest_period()
}

/// Sizes the envelopes of one list: for each body, a sphere that holds it and its skin.
pub(super) struct Envelopes {
    skin: Skin,
    inverse_rms_speed: f64,
    thickest: f64,
}

impl Envelopes {
    pub fn new(skin: Skin, rms_speed: f64, physics: &Physics) -> Self {
        Self {
            skin,
            inverse_rms_speed: rms_speed.max(f64::MIN_POSITIVE).recip(),
            thickest: thickest(physics),
        }
    }

    #[inline(always)]
    pub fn around(&self, position: DVec3, velocity: DVec3, radius: f64) -> Sphere<f64> {
        let relative_velocity = velocity * self.inverse_rms_speed;
        let at_rest = self.skin.of(radius, 0.0).min(self.thickest);
        let squared_speed = relative_velocity.length_squared();
        if squared_speed <= FAST * FAST {
            return Sphere::new(position.into(), NEAR * radius + at_rest);
        }
        // The largest envelope sets the size of the grid's cells. So a fast body gets its extra
        // room first by moving its envelope forwards, and only then by enlarging it.
        let skin = self.skin.of(radius, squared_speed).min(self.thickest);
        let lead = (skin - at_rest).clamp(0.0, 0.5 * at_rest);
        let centre = position + lead * velocity.normalize_or_zero();
        Sphere::new(centre.into(), NEAR * radius + skin - lead)
    }
}
