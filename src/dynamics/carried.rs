//! What the bodies carry that no solver needs.

use super::Particle;

/// Either list is empty if it would hold only zeros.
pub(super) struct Carried {
    kinds: Vec<u32>,
    /// The periods crossed before the solver was last loaded, from where it counts afresh.
    images: Vec<[i32; 3]>,
}

impl Carried {
    pub fn new(particles: &[Particle], mut images: Vec<[i32; 3]>) -> Self {
        let kinds = particles.iter().map(|body| body.kind);
        let kinds = match kinds.clone().any(|kind| kind != 0) {
            true => kinds.collect(),
            false => Vec::new(),
        };
        if images.iter().all(|&image| image == [0; 3]) {
            images = Vec::new();
        }
        Self { kinds, images }
    }

    /// Completes what a solver gave back.
    pub fn restore(&self, particles: &mut [Particle], images: &mut [[i32; 3]]) {
        for (body, &kind) in particles.iter_mut().zip(&self.kinds) {
            body.kind = kind;
        }
        let earlier = self.images.as_flattened();
        for (count, &earlier) in images.as_flattened_mut().iter_mut().zip(earlier) {
            *count = count.saturating_add(earlier);
        }
    }
}
