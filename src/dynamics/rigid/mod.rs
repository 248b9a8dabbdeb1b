//! Boxes and spheres that tumble. `docs/rigid.md` gives the method.
//!
//! A step finds the [`links`] that may meet, and their [touches](touch). Bodies that lean on each
//! other go to [`support`], and then all follow their [paths](path) through the [`impacts`].

mod body;
mod checkpoint;
mod constraint;
mod impacts;
mod links;
mod loads;
mod path;
mod support;
mod touch;

use glam::DVec3;
use rayon::prelude::*;

use self::body::{Body, Status};
use self::links::Link;
use self::loads::Loads;
use self::path::Path;
use self::touch::Touch;
use super::ledger::Ledger;
use super::solver::{Bodies, Integrator, Physics};
use super::{Form, Impact, Particle, Partner};
use crate::dynamics::soft::mixing::Finish;
use crate::stored::Sections;
use crate::{Backend, Error, PairFinder, Report, Result};

/// The fewest items that are worth a thread's while.
const GRAIN: usize = 512;

/// Under gravity, an impact is a resting contact if it is slower than a fall of this many steps.
const RESTING_STEPS: f64 = 2.0;

pub(super) struct RigidSolver {
    /// In the user's order, and then the walls in theirs.
    bodies: Vec<Body>,
    count: usize,
    loads: Loads,
    usual_dt: f64,
    finder: PairFinder,
}

/// What every part of a step goes by.
struct Step<'a> {
    physics: &'a Physics,
    dt: f64,
    usual_dt: f64,
    resting_speed: f64,
    first_wall: u32,
}

/// An impulse on the second body, at a time within the step.
struct Record {
    time: f64,
    link: Link,
    impulse: DVec3,
    virial: f64,
}

impl RigidSolver {
    /// It has no bodies until some are [placed](Self::place).
    pub fn new(backend: Backend, physics: &Physics, usual_dt: f64) -> Result<Self> {
        let mut finder = PairFinder::new(backend)?;
        finder.set_domain(physics.domain);
        Ok(Self {
            bodies: Vec::new(),
            count: 0,
            loads: Loads::default(),
            usual_dt,
            finder,
        })
    }

    /// Replaces the bodies with admitted ones. As many as before keep their loads.
    pub fn place(
        &mut self,
        particles: &[Particle],
        forms: &[Form],
        physics: &Physics,
    ) -> Result<()> {
        let own = particles
            .iter()
            .zip(forms)
            .map(|(particle, form)| Body::new(particle, form));
        let mut bodies: Vec<Body> = own.chain(physics.walls.iter().map(Body::of_wall)).collect();
        for body in &mut bodies[..particles.len()] {
            physics.lattice.wrap(&mut body.position, &mut body.image);
        }
        // This refuses what no step could take, and tells the report which back end it is.
        let step = Step::new(physics, [self.usual_dt; 2], particles.len());
        links::search(&mut self.finder, &bodies, &vec![0.0; bodies.len()], &step)?;
        if (particles.len(), bodies.len()) != (self.count, self.bodies.len()) {
            self.loads = Loads::default();
        }
        (self.bodies, self.count) = (bodies, particles.len());
        Ok(())
    }

    pub fn forms(&self) -> Vec<Form> {
        self.bodies[..self.count].iter().map(Body::form).collect()
    }

    fn take_step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let step = &Step::new(physics, [dt, self.usual_dt], self.count);
        let mut reaches = links::reaches(&self.bodies, step);
        let mut links = links::search(&mut self.finder, &self.bodies, &reaches, step)?;
        ledger.watch.lap("pairs");
        ledger.watch.device_seconds += self.finder.report().device_seconds;
        let touches = self.touches(&links, step);
        ledger.watch.lap("contacts");
        let support = support::solve(
            &self.bodies,
            &touches,
            std::mem::take(&mut self.loads),
            step,
        );
        drop(touches);
        self.loads = Loads::new(self.count, support.loads);
        ledger.watch.lap("support");
        let (paths, records) = loop {
            let (paths, records) = impacts::follow(&self.bodies, &support.glides, &links, step)?;
            if !widen(&mut reaches, &paths) {
                break (paths, records);
            }
            links = links::search(&mut self.finder, &self.bodies, &reaches, step)?;
        };
        let energy = self.kinetic_energy();
        for (body, path) in self.bodies[..self.count].iter_mut().zip(paths) {
            *body = path.body;
            physics.lattice.wrap(&mut body.position, &mut body.image);
            ledger.totals.stalls += u64::from(body.status == Status::Stalled);
        }
        for record in support.records.iter().chain(&records) {
            step.enter(record, ledger);
        }
        ledger.totals.virial += support.virial;
        ledger.totals.kinetic_integral += energy.midpoint(self.kinetic_energy()) * dt;
        ledger.time += dt;
        ledger.watch.lap("impacts");
        Ok(())
    }

    fn touches(&self, links: &[Link], step: &Step) -> Vec<Touch> {
        let solids: Vec<_> = self
            .bodies
            .par_iter()
            .with_min_len(GRAIN)
            .map(Body::solid)
            .collect();
        let mut touches = Vec::new();
        // Threads gather into lists of their own first, so all at once would take twice the memory.
        for batch in links.chunks(8 * GRAIN * rayon::current_num_threads()) {
            let each = batch.par_iter().with_min_len(GRAIN);
            touches.par_extend(
                each.filter_map(|&link| Touch::ahead(link, &self.bodies, &solids, step)),
            );
        }
        touches
    }

    fn kinetic_energy(&self) -> f64 {
        let each = self.bodies.iter();
        each.map(|body| 0.5 * body.mass * body.velocity.length_squared())
            .sum()
    }
}

impl Integrator for RigidSolver {
    fn load(&mut self, particles: &[Particle], physics: &Physics, _: &mut Ledger) -> Result<()> {
        self.place(particles, &self.forms(), physics)
    }

    fn step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        match (GRAIN..16 * GRAIN).contains(&self.count) {
            // From inside the pool, a pass starts without waking a thread.
            true => rayon::scope(|_| self.take_step(dt, physics, ledger)),
            // But each thread that led a step would keep its large lists' memory.
            false => self.take_step(dt, physics, ledger),
        }
    }

    fn set_velocities(&mut self, velocities: &[DVec3], _: &Physics) -> Result<()> {
        for (body, &velocity) in self.bodies.iter_mut().zip(velocities) {
            body.velocity = if body.is_frozen {
                DVec3::ZERO
            } else {
                velocity
            };
        }
        Ok(())
    }

    fn read(&self) -> Result<Bodies> {
        let own = self.bodies[..self.count].iter();
        Ok(own.map(|body| (body.particle(), body.image)).unzip())
    }

    fn save(&self, sections: &mut Sections) -> Result<()> {
        self.store(sections);
        Ok(())
    }

    fn search_report(&self) -> &Report {
        self.finder.report()
    }
}

/// Lengthens the reach of each body that went beyond it, and so may have missed a partner. Returns
/// whether one did. The contact solver's bodies may overlap a little, and so may stray as far.
fn widen(reaches: &mut [f64], paths: &[Path]) -> bool {
    let mut has_strayed = false;
    for (reach, path) in reaches.iter_mut().zip(paths) {
        let leeway = if path.body.status == Status::Held {
            0.25 * path.body.thinness
        } else {
            0.0
        };
        if path.strayed > *reach + leeway {
            (*reach, has_strayed) = (1.5 * path.strayed, true);
        }
    }
    has_strayed
}

impl<'a> Step<'a> {
    fn new(physics: &'a Physics, [dt, usual_dt]: [f64; 2], bodies: usize) -> Self {
        Self {
            physics,
            dt,
            usual_dt,
            resting_speed: RESTING_STEPS * physics.gravity.length() * usual_dt,
            first_wall: bodies as u32,
        }
    }

    fn is_wall(&self, body: u32) -> bool {
        body >= self.first_wall
    }

    /// What to add to `body`'s position for its image nearest to `other`.
    #[inline]
    fn image_of(&self, body: &Body, other: &Body) -> DVec3 {
        self.physics.lattice.nearest(other.position - body.position)
    }

    fn finish(&self, link: Link, bodies: &[Body]) -> Finish {
        let [a, b] = link.map(|body| bodies[body as usize].kind);
        let mut finish = self.physics.granular.materials.finish_between(a, b);
        if let Some(wall) = link[1].checked_sub(self.first_wall) {
            finish.restitution = self.physics.walls[wall as usize]
                .restitution
                .unwrap_or(finish.restitution);
        }
        finish
    }

    fn enter(&self, record: &Record, ledger: &mut Ledger) {
        let [body, other] = record.link;
        let (partner, virial) = match other.checked_sub(self.first_wall) {
            Some(wall) => (Partner::Wall(wall), 0.0),
            None => (Partner::Body(other.max(body)), record.virial),
        };
        let impact = Impact {
            time: ledger.time + record.time,
            body: body.min(other),
            partner,
            impulse: if body < other {
                -record.impulse
            } else {
                record.impulse
            }
            .into(),
        };
        ledger.record(impact, virial);
    }

    fn too_long(&self, sign: &str) -> Error {
        let reason = format!(
            "is {:?}, and {sign} in one step; use a shorter one",
            self.dt
        );
        Error::setting("dt", reason)
    }
}

impl Record {
    fn new(time: f64, touch: &Touch, impulse: DVec3) -> Self {
        Self {
            time,
            link: touch.link,
            impulse,
            virial: impulse.dot(touch.between),
        }
    }
}
