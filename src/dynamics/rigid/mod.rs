//! The rigid solver: boxes and spheres that tumble. `docs/rigid.md` gives the method.
//!
//! A step has four stages:
//!
//! 1. [`pairs`] asks the broad phase which bodies may meet.
//! 2. [`manifold`] finds the contact points of each such pair, and [`seams`] joins those on flush
//!    tiles.
//! 3. [`support`] solves the islands of resting contacts by sequential impulses, starting from the
//!    last step's forces in [`warm_start`]. [`propagation`] passes impacts through those islands.
//! 4. [`impacts`] moves every body along its [`path`], and resolves each impact at its own time.
//!
//! The last two share the contact law in [`constraint`], and the query in [`time_of_impact`].
//! [`body`] has a body and its free flight, [`group`] the support stage's stored constraints,
//! [`step`] the settings that the stages share, and [`record`] the impulses that they report.

mod body;
mod checkpoint;
mod constraint;
mod group;
pub(crate) mod impacts;
mod manifold;
mod pairs;
mod path;
mod propagation;
mod record;
mod seams;
mod step;
mod support;
mod time_of_impact;
mod warm_start;

use glam::DVec3;

use self::body::{Body, BodyPair, Status};
use self::manifold::Manifold;
use self::path::Path;
use self::step::{CHUNK, Step};
use self::warm_start::WarmStarts;
use super::ledger::Ledger;
use super::solver::{Bodies, Integrator, Physics};
use super::{Form, Particle};
use crate::stored::Sections;
use crate::{Backend, PairFinder, Report, Result, parallel};

pub(super) struct RigidSolver {
    /// The bodies in the user's order, followed by the walls as frozen bodies.
    bodies: Vec<Body>,
    /// The number of bodies, without the walls.
    count: usize,
    warm_starts: WarmStarts,
    pub(super) usual_dt: f64,
    finder: PairFinder,
}

impl RigidSolver {
    /// It has no bodies until some are [placed](Self::place).
    pub fn new(backend: Backend, physics: &Physics, usual_dt: f64) -> Result<Self> {
        let mut finder = PairFinder::internal(backend)?;
        finder.set_domain(physics.domain);
        Ok(Self {
            bodies: Vec::new(),
            count: 0,
            warm_starts: WarmStarts::default(),
            usual_dt,
            finder,
        })
    }

    /// Replaces the bodies with validated ones. If there are as many as before, the contacts keep
    /// their warm starts.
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
        // A trial search refuses a scene that no step could take, and fills in the search report.
        let step = Step::new(physics, self.usual_dt, self.usual_dt, particles.len());
        pairs::search(&mut self.finder, &bodies, &vec![0.0; bodies.len()], &step)?;
        if (particles.len(), bodies.len()) != (self.count, self.bodies.len()) {
            self.warm_starts = WarmStarts::default();
        }
        self.bodies = bodies;
        self.count = particles.len();
        Ok(())
    }

    pub fn forms(&self) -> Vec<Form> {
        self.bodies[..self.count].iter().map(Body::form).collect()
    }

    fn take_step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let step = &Step::new(physics, dt, self.usual_dt, self.count);
        step.check_length(&self.bodies)?;
        let mut margins = pairs::margins(&self.bodies, step);
        let mut pairs = pairs::search(&mut self.finder, &self.bodies, &margins, step)?;
        ledger.watch.lap("pairs");
        ledger.watch.device_seconds += self.finder.report().device_seconds;
        let mut manifolds = self.manifolds(&pairs, step);
        ledger.watch.lap("contacts");
        let support = support::solve(
            &self.bodies,
            &mut manifolds,
            std::mem::take(&mut self.warm_starts),
            step,
        );
        drop(manifolds);
        self.warm_starts = WarmStarts::new(self.count, support.warm_starts);
        ledger.watch.lap("support");
        let (paths, records) = loop {
            let (paths, records) =
                impacts::advance_all(&self.bodies, &support.glides, &pairs, step)?;
            if !widen(&mut margins, &paths) {
                break (paths, records);
            }
            pairs = pairs::search(&mut self.finder, &self.bodies, &margins, step)?;
        };
        let energy = self.kinetic_energy();
        for (body, path) in self.bodies[..self.count].iter_mut().zip(paths) {
            *body = path.body;
            physics.lattice.wrap(&mut body.position, &mut body.image);
            ledger.totals.stalls += u64::from(body.status == Status::Stalled);
        }
        let mut records = support
            .records
            .into_iter()
            .chain(records)
            .collect::<Vec<_>>();
        records.sort_by(|a, b| a.time.total_cmp(&b.time));
        for record in records {
            record.report(step, ledger);
        }
        ledger.totals.virial += support.virial;
        ledger.totals.kinetic_integral += energy.midpoint(self.kinetic_energy()) * dt;
        ledger.time += dt;
        ledger.watch.lap("impacts");
        Ok(())
    }

    /// The narrow phase: a manifold for each pair that touches, or may within the step.
    fn manifolds(&self, pairs: &[BodyPair], step: &Step) -> Vec<Manifold> {
        let bodies = &self.bodies;
        let solids = parallel::collect(bodies.len(), CHUNK, |index| bodies[index].solid());
        let of_chunk = |chunk: &[BodyPair]| -> Vec<Manifold> {
            let manifold = |&pair| Manifold::speculative(pair, bodies, &solids, step);
            chunk.iter().filter_map(manifold).collect()
        };
        let mut manifolds = Vec::new();
        // Each chunk fills a list of its own, so taking all the pairs at once would double the
        // memory.
        for batch in pairs.chunks(8 * CHUNK * rayon::current_num_threads()) {
            manifolds.extend(
                parallel::map(batch.chunks(CHUNK), of_chunk)
                    .iter()
                    .flatten(),
            );
        }
        seams::join_all(&mut manifolds, bodies, step);
        seams::remove_ghosts(&mut manifolds, bodies, &solids);
        manifolds
    }

    /// The kinetic energy of the centres, without spin.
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
        match (CHUNK..16 * CHUNK).contains(&self.count) {
            // A step has many short parallel loops. They start sooner from a thread of the pool.
            true => parallel::inside_pool(|| self.take_step(dt, physics, ledger)),
            // Few bodies need no pool. With many, each thread that had run a step would keep the
            // memory of its large lists in its own allocator arena.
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

/// Enlarges the margin of each body that moved beyond it, since the broad phase may then have
/// missed one of its partners. Returns whether any did, in which case the impacts must be redone.
/// Supported bodies may overlap a little, so they may also exceed their margins by that much.
fn widen(margins: &mut [f64], paths: &[Path]) -> bool {
    let mut has_strayed = false;
    for (margin, path) in margins.iter_mut().zip(paths) {
        let leeway = if path.body.status == Status::Supported {
            0.25 * path.body.inradius
        } else {
            0.0
        };
        if path.strayed > *margin + leeway {
            *margin = 1.5 * path.strayed;
            has_strayed = true;
        }
    }
    has_strayed
}
