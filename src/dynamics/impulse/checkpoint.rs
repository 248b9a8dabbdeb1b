//! The impulse solver in a checkpoint: the bodies in the user's order, and the resting loads.

use super::{ImpulseSolver, Integrator, System};
use crate::dynamics::Particle;
use crate::dynamics::particle::check_stored;
use crate::dynamics::solver::Physics;
use crate::stopwatch::Stopwatch;
use crate::stored::{Sections, ensure};
use crate::{Backend, Result};

impl ImpulseSolver {
    pub(super) fn store(&self, sections: &mut Sections) -> Result<()> {
        let (particles, images) = self.read()?;
        sections.put_all("bodies", particles.into_iter().zip(images));
        sections.put("impulse/loads", &self.system.warm_starts.listed());
        sections.put("impulse/presses_all", &self.system.warm_starts.presses_all);
        Ok(())
    }

    pub fn restore(backend: Backend, physics: &Physics, sections: &Sections) -> Result<Self> {
        let (particles, images): (Vec<Particle>, Vec<[i32; 3]>) = sections
            .take::<Vec<(Particle, [i32; 3])>>("bodies")?
            .into_iter()
            .unzip();
        check_stored(particles.iter().copied())?;
        let warm_starts: Vec<([u32; 2], f64)> = sections.take("impulse/loads")?;
        let is_sound = |&([body, _], force): &([u32; 2], f64)| {
            (body as usize) < particles.len() && force.is_finite()
        };
        ensure(warm_starts.iter().all(is_sound), "impulse/loads")?;

        let mut solver = Self::new(backend, physics.domain)?;
        let mut system = System::new(&particles);
        for (body, image) in system.bodies.iter_mut().zip(images) {
            body.image = image;
        }
        system
            .warm_starts
            .replace(particles.len(), warm_starts.into_iter());
        let presses_all = sections.take_optional("impulse/presses_all")?;
        system.warm_starts.presses_all = presses_all.unwrap_or(true);
        let finder = &mut solver.finder;
        let watch = &mut Stopwatch::start();
        (system.neighbours).refresh(&mut system.bodies, 0.0, physics, finder, watch)?;
        solver.system = system;
        Ok(solver)
    }
}
