//! Properties of the bodies that a solver does not hold. The simulation keeps them aside, and puts
//! them back into each state. The hard-sphere solvers ignore kinds and spins, for example.

use super::Particle;
use crate::stored::stored;

/// Lists in the user's order. To save memory, each is empty if it would hold only zeros.
#[derive(Default)]
pub(super) struct Carried {
    kinds: Vec<u32>,
    spins: Vec<[f64; 3]>,
    /// The periods crossed before the bodies were last replaced, at which the solver's own counts
    /// restarted from zero.
    images: Vec<[i32; 3]>,
}

stored! { Carried { kinds, spins, images } }

impl Carried {
    pub fn new(particles: &[Particle], images: &[[i32; 3]]) -> Self {
        Self {
            kinds: unless_zeros(particles.iter().map(|body| body.kind)),
            spins: unless_zeros(particles.iter().map(|body| body.spin)),
            images: unless_zeros(images.iter().copied()),
        }
    }

    /// Puts the kinds and spins back into bodies read from a solver, and adds the earlier image
    /// counts.
    pub fn restore(&self, particles: &mut [Particle], images: &mut [[i32; 3]]) {
        for (body, &kind) in particles.iter_mut().zip(&self.kinds) {
            body.kind = kind;
        }
        for (body, &spin) in particles.iter_mut().zip(&self.spins) {
            body.spin = spin;
        }
        let earlier = self.images.as_flattened();
        for (count, &earlier) in images.as_flattened_mut().iter_mut().zip(earlier) {
            *count = count.saturating_add(earlier);
        }
    }
}

fn unless_zeros<T: Default + PartialEq>(values: impl Iterator<Item = T> + Clone) -> Vec<T> {
    match values.clone().any(|value| value != T::default()) {
        true => values.collect(),
        false => Vec::new(),
    }
}
