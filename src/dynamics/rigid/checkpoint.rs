//! The rigid solver in a checkpoint: the bodies, their forms, and the warm starts of their
//! contacts.

use glam::DVec4;

use super::RigidSolver;
use super::body::{Body, Status};
use super::warm_start::{WarmStart, WarmStarts};
use crate::dynamics::particle::check_stored;
use crate::dynamics::solver::Physics;
use crate::dynamics::{Form, Particle};
use crate::stored::{Sections, ensure, stored};
use crate::{Backend, Result};

stored! { Form { half_extents, orientation } }
stored! { enum Status { 0 => Free, 1 => Supported, 2 => Stalled } }

impl RigidSolver {
    pub(super) fn store(&self, sections: &mut Sections) {
        let own = || self.bodies[..self.count].iter();
        sections.put_all("bodies", own().map(|body| (body.particle(), body.image)));
        sections.put_all("rigid/forms", own().map(|body| (body.form(), body.status)));
        sections.put_all("rigid/loads", self.warm_starts.all().iter().copied());
    }

    pub fn restore(
        backend: Backend,
        physics: &Physics,
        dt: f64,
        sections: &Sections,
    ) -> Result<Self> {
        let stored: Vec<(Particle, [i32; 3])> = sections.take("bodies")?;
        check_stored(stored.iter().map(|&(particle, _)| particle))?;
        let forms: Vec<(Form, Status)> = sections.take("rigid/forms")?;
        let is_sound = |((form, _), (particle, _)): (&(Form, Status), &(Particle, _))| {
            form.fault(particle.radius).is_none() && DVec4::from(form.orientation).is_normalized()
        };
        ensure(
            forms.len() == stored.len() && forms.iter().zip(&stored).all(is_sound),
            "rigid/forms",
        )?;
        let warm_starts: Vec<WarmStart> = sections.take("rigid/loads")?;
        ensure(
            warm_starts
                .iter()
                .all(|warm_start| warm_start.is_sound(stored.len())),
            "rigid/loads",
        )?;

        let mut solver = Self::new(backend, physics, dt)?;
        let (particles, plain): (Vec<_>, Vec<_>) = stored
            .iter()
            .zip(&forms)
            .map(|(body, form)| (body.0, form.0))
            .unzip();
        solver.place(&particles, &plain, physics)?;
        // `place` wrapped the bodies again, which may have changed their last bits. Put them back.
        for (body, ((particle, image), (form, status))) in
            solver.bodies.iter_mut().zip(stored.into_iter().zip(forms))
        {
            *body = Body {
                image,
                status,
                ..Body::new(&particle, &form)
            };
        }
        solver.warm_starts = WarmStarts::new(solver.count, warm_starts);
        Ok(solver)
    }
}
