//! The settings for grains: their materials, and where they come and go.

use std::f64::consts::PI;

use super::flow::Outlet;
use super::inlet::Inlet;
use crate::Ranks;
use crate::contact::{ContactLaw, Interaction, Materials};
use crate::dynamics::Particle;

/// The settings that only the soft solver has.
#[derive(Clone, Debug, Default)]
pub(in crate::dynamics) struct Granular {
    pub materials: Materials,
    pub inlets: Vec<Inlet>,
    pub outlets: Vec<Outlet>,
}

impl Granular {
    /// Every grain that an inlet may add.
    pub fn templates(&self) -> impl Iterator<Item = &Particle> + Clone {
        self.inlets.iter().flat_map(|inlet| &inlet.grains)
    }

    /// The number of grains once every inlet that has a limit has reached it.
    pub fn expected(&self, so_far: u64, dim: usize) -> usize {
        let limits = self
            .inlets
            .iter()
            .filter_map(|inlet| inlet.total(self, dim));
        usize::try_from(limits.fold(so_far, u64::saturating_add)).unwrap_or(usize::MAX)
    }

    /// The body's mass by its material's density, or its own mass if there is no density.
    pub fn mass_of(&self, body: &Particle) -> f64 {
        let density = self.materials.of(body.kind).and_then(|each| each.density);
        density.map_or(body.mass, |density| {
            density * 4.0 / 3.0 * PI * body.radius.powi(3)
        })
    }

    /// Gives bodies with no material a contact that is elastic, smooth, and stiff enough for
    /// impacts at a typical `speed`.
    pub fn improvise(&mut self, particles: &[Particle], speed: f64, ranks: &Ranks) {
        /// The overlap, in radii, of a head-on impact at three times the typical speed.
        const OVERLAP: f64 = 0.1;
        let is_hertz = self.materials.law == ContactLaw::Hertz;
        let stiffness = |body: &Particle| {
            let energy = 0.25 * body.mass * 9.0 * speed * speed;
            let depth = OVERLAP * body.radius;
            match is_hertz {
                true => 2.5 * energy / (depth * depth * (0.5 * body.radius * depth).sqrt()),
                false => 2.0 * energy / (depth * depth),
            }
        };
        let sized = particles.iter().chain(self.templates());
        let stiffest = (sized.filter(|body| body.radius > 0.0).map(stiffness)).reduce(f64::max);
        let stiffest = ranks.reduce(stiffest, |a, b| a.into_iter().chain(b).reduce(f64::max));
        let made_up = Interaction::new()
            .with_stiffness(stiffest.unwrap_or(1.0).clamp(1e-60, 1e60))
            .with_restitution(1.0)
            .with_friction(0.0);
        self.materials.everywhere = self.materials.everywhere.over(made_up);
    }
}
