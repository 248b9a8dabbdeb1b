//! The impulse solver: hard spheres in fixed steps, with every impact at its own time.
//!
//! These terms are used throughout:
//!
//! - A *leg* is a body's free flight from one impact to the next.
//! - A body's *envelope* is a fixed sphere around it, larger by a *skin*. Two bodies are neighbours
//!   if their envelopes overlap. An *escape* is a body leaving its envelope.
//! - A *window* is a part of a step during which one neighbour list holds. An escape ends it.
//! - A *slot* is a body's index in memory, and its *id* is its index in the user's order. A *block*
//!   is a run of slots that is compact in space, and a *region* is a run of blocks.
//! - A *trace* is a swept sphere in `f32` that bounds a body's path through a window.
//!
//! And this is how the files divide the work:
//!
//! - `body` and `event` are the data, and `rules` predicts and resolves impacts, with `field` for
//!   walls that are distance fields.
//! - `neighbours`, `skin` and `blocks` keep the neighbour list and the order of the slots.
//! - `trace`, `swept` and `slot_pairs` rule out most pairs before the rules are asked.
//! - `window` runs the regions in parallel and joins them. A `region` takes its events from a
//!   `queue`, and keeps a `log` from which it can undo them.
//! - `synchronise` brings every body to the end of the step. `sum` keeps the totals independent of
//!   the number of threads.
//! - Between steps, `contacts` lists each `body_pair` that touches. `support` then solves resting
//!   contacts and `project` removes overlaps. `discrete` has the responses that look only at the
//!   end of a step.

mod blocks;
mod body;
mod body_pair;
mod checkpoint;
mod contacts;
mod discrete;
mod event;
mod field;
mod log;
mod neighbours;
mod project;
mod queue;
mod region;
mod rules;
mod skin;
mod slot_pairs;
mod sum;
mod support;
mod swept;
mod synchronise;
#[cfg(test)]
mod tests;
mod trace;
mod window;

use self::body::{Body, CHUNK};
use self::contacts::Contacts;
use self::event::FIRST_WALL;
use self::neighbours::Neighbours;
use self::project::{Overlap, project};
use self::rules::Rules;
use self::sum::ExactSum;
use self::support::WarmStarts;
use self::trace::Traces;
use self::window::Windows;
use super::ledger::Ledger;
use super::solver::{Bodies, Integrator, Physics};
use super::travel::{Mover, check_travel, is_enclosed};
use super::{Particle, Response};
use crate::stored::Sections;
use crate::{Backend, Boundary, Domain, Error, Forces, PairFinder, Report, Result, parallel};

/// In the starting bodies, overlaps below this share of the smaller diameter are left alone.
const START_TOLERANCE: f64 = 1e-6;
/// The same, after a step in which bodies stalled.
const STEP_TOLERANCE: f64 = 1e-4;
/// The same, at resting contacts. It is larger because projection lifts a pile, which then falls
/// again.
const REST_TOLERANCE: f64 = 3e-4;

/// A start is refused if projection cannot bring its overlaps below this.
const WORST_START: f64 = 1e-3;

/// Projecting a start ends once this many passes fail to take a tenth off the worst overlap.
const MAX_IDLE_PASSES: u32 = 24;

/// Passes of projection after a step in which bodies stalled.
const STALL_PASSES: u32 = 8;

/// A step that needs more neighbour lists than this is refused as far too long.
const MAX_LISTS: u32 = 100_000;

/// The most spacings that a typical body may travel in a step. Past this, bodies among others run
/// out of impacts or of neighbour lists.
const MAX_TRAVEL: f64 = 1e4;
/// The same, in a closed box where a step costs little however long it is.
const MAX_CHEAP_TRAVEL: f64 = 1e7;
/// Work on this many bodies, summed over their impacts or their lists, takes a fraction of a second.
const CHEAP_WORK: usize = 100_000;
/// What a neighbour list and its window can cost with few bodies, as a number of bodies.
const LIST_OVERHEAD: usize = 500;

pub(super) struct ImpulseSolver {
    finder: PairFinder,
    windows: Windows,
    system: System,
}

/// The bodies, and all the state that depends on them and so is replaced along with them.
struct System {
    bodies: Vec<Body>,
    neighbours: Neighbours,
    traces: Traces,
    warm_starts: WarmStarts,
    kinetic_energy: f64,
    /// The longest step that has passed [`check_step`](Self::check_step).
    checked_dt: f64,
}

/// What the stages of a step share.
struct Context<'a> {
    physics: &'a Physics,
    finder: &'a mut PairFinder,
    ledger: &'a mut Ledger,
}

impl ImpulseSolver {
    pub fn new(backend: Backend, domain: Domain) -> Result<Self> {
        let mut finder = PairFinder::internal(backend)?;
        finder.set_domain(domain);
        Ok(Self {
            finder,
            windows: Windows::default(),
            system: System::new(&[]),
        })
    }
}

impl Integrator for ImpulseSolver {
    fn load(
        &mut self,
        particles: &[Particle],
        physics: &Physics,
        ledger: &mut Ledger,
    ) -> Result<()> {
        let mut system = System::new(particles);
        let finder = &mut self.finder;
        system.separate_start(&mut Context {
            physics,
            finder,
            ledger,
        })?;
        self.system = system;
        Ok(())
    }

    fn step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let system = &mut self.system;
        system.check_step(dt, physics)?;
        let finder = &mut self.finder;
        let context = &mut Context {
            physics,
            finder,
            ledger,
        };
        let energy_before = system.kinetic_energy;
        let mut reached = 0.0;
        let outcome = if physics.response == Response::Rewind {
            let outcome = system.take_impacts(dt, &mut reached, &mut self.windows, context);
            self.windows.finish_step(&mut context.ledger.totals);
            let has_stalled = system.synchronise(reached, context);
            outcome.and_then(|()| system.resolve_contacts(dt, has_stalled, context))
        } else {
            reached = dt;
            system.step_discretely(dt, context)
        };
        ledger.totals.kinetic_integral += 0.5 * (energy_before + system.kinetic_energy) * reached;
        ledger.time += reached;
        ledger.watch.lap("flight");
        outcome
    }

    fn set_velocities(&mut self, velocities: &[glam::DVec3], physics: &Physics) -> Result<()> {
        let system = &mut self.system;
        parallel::for_each(system.bodies.chunks_mut(CHUNK), |chunk| {
            for body in chunk {
                body.leg.velocity = velocities[body.id as usize];
            }
        });
        system.resynchronise(physics);
        Ok(())
    }

    fn read(&self) -> Result<Bodies> {
        let bodies = &self.system.bodies;
        let mut slots = vec![0; bodies.len()];
        for (body, slot) in bodies.iter().zip(0_u32..) {
            slots[body.id as usize] = slot;
        }
        let body = |id: usize| &bodies[slots[id] as usize];
        let particles = parallel::collect(bodies.len(), CHUNK, |id| body(id).particle());
        let images = parallel::collect(bodies.len(), CHUNK, |id| body(id).image);
        Ok((particles, images))
    }

    fn finish(mut self: Box<Self>, _: f64) -> Result<(Bodies, Option<Forces>)> {
        // The buffers go before the copy of the bodies is made, to lower the peak of memory.
        self.windows = Windows::default();
        self.system.neighbours = Neighbours::new(&[]);
        self.system.traces = Traces::default();
        Ok((self.read()?, None))
    }

    fn save(&self, sections: &mut Sections) -> Result<()> {
        self.store(sections)
    }

    fn search_report(&self) -> &Report {
        self.finder.report()
    }
}

impl System {
    fn new(particles: &[Particle]) -> Self {
        let bodies = parallel::collect(particles.len(), CHUNK, |id| Body::new(id, &particles[id]));
        let mut kinetic_energy = ExactSum::default();
        for body in &bodies {
            kinetic_energy.add(body.kinetic_energy());
        }
        Self {
            kinetic_energy: kinetic_energy.total(),
            bodies,
            neighbours: Neighbours::new(particles),
            traces: Traces::default(),
            warm_starts: WarmStarts::default(),
            checked_dt: 0.0,
        }
    }

    /// Refuses an absurd step before it starts. In free space the bodies may disperse, which makes
    /// any step cheap, so there only the number of lists tells.
    fn check_step(&mut self, dt: f64, physics: &Physics) -> Result<()> {
        let is_free =
            physics.walls.is_empty() && physics.domain.boundaries() == [Boundary::Open; 3];
        if dt > self.checked_dt && !is_free {
            let most_impacts = self
                .bodies
                .len()
                .saturating_mul(physics.max_rounds as usize);
            let limit = match physics.response == Response::Rewind && most_impacts > CHEAP_WORK {
                true => MAX_TRAVEL.max(physics.max_rounds.into()),
                false if is_enclosed(physics) => MAX_CHEAP_TRAVEL,
                false => f64::INFINITY,
            };
            self.check_travel(dt, limit, physics)?;
            self.checked_dt = dt;
        }
        Ok(())
    }

    fn check_travel(&self, dt: f64, limit: f64, physics: &Physics) -> Result<()> {
        let movers = self.bodies.iter().map(|body| Mover {
            position: body.leg.position,
            speed: body.leg.velocity.length(),
            radius: body.radius,
        });
        check_travel(movers, dt, limit, physics)
    }

    /// Takes every impact of a step, window by window. `reached` is the time up to which they are
    /// final, even after an error.
    fn take_impacts(
        &mut self,
        dt: f64,
        reached: &mut f64,
        windows: &mut Windows,
        context: &mut Context,
    ) -> Result<()> {
        self.neighbours.begin_step(dt);
        let mut lists = 0;
        let mut next_check = (CHEAP_WORK / (self.bodies.len() + LIST_OVERHEAD)).max(2) as u32;
        while *reached < dt {
            self.refresh(*reached, context)?;
            let rules = Rules {
                physics: context.physics,
                neighbours: &self.neighbours,
                loads: &self.warm_starts,
                gravity_magnitude: context.physics.gravity.length(),
                dt,
                start: *reached,
                end: dt,
            };
            let horizon = windows.run(
                rules,
                &mut self.bodies,
                &mut self.traces,
                context.finder,
                context.ledger,
            )?;
            *reached = horizon.time;
            if horizon.is_escape() {
                self.neighbours.is_current = false;
                lists += 1;
            }
            if *reached < dt {
                crate::interrupt::check()?;
            }
            if lists == next_check {
                self.check_travel(dt, MAX_TRAVEL, context.physics)?;
                next_check *= 2;
            }
            if lists > MAX_LISTS {
                let reason = format!(
                    "is {dt:?}, and by {reached:?} the bodies had outrun {MAX_LISTS} neighbour \
                     lists; use a shorter step"
                );
                return Err(Error::setting("dt", reason));
            }
        }
        Ok(())
    }

    /// Takes a step of free flight, and then applies the discrete response to what overlaps.
    fn step_discretely(&mut self, dt: f64, context: &mut Context) -> Result<()> {
        if context.physics.response != Response::Report {
            field::hold_at_meshes(&mut self.bodies, dt, context.physics);
        }
        self.synchronise(dt, context);
        let contacts = self.contacts(context)?;
        let physics = context.physics;
        let time = context.ledger.time + dt;
        discrete::respond(&mut self.bodies, &contacts, physics, time, context.ledger);
        self.resynchronise(physics);
        context.ledger.watch.lap("response");
        Ok(())
    }

    /// Brings every body to `time`, where the next step starts. Returns whether any had stalled.
    fn synchronise(&mut self, time: f64, context: &mut Context) -> bool {
        let summary = (self.neighbours).synchronise(
            &mut self.bodies,
            &mut self.traces,
            Some(time),
            context.physics,
        );
        self.kinetic_energy = summary.kinetic_energy.total();
        context.ledger.totals.stalls += summary.stalls;
        context.ledger.watch.lap("flight");
        summary.stalls > 0
    }

    /// After bodies have changed between steps, wraps them into the box, checks the neighbour list
    /// and sums the kinetic energy.
    fn resynchronise(&mut self, physics: &Physics) {
        let summary =
            self.neighbours
                .synchronise(&mut self.bodies, &mut self.traces, None, physics);
        self.kinetic_energy = summary.kinetic_energy.total();
    }

    /// After the impacts of a step, solves the resting contacts and removes the overlaps that
    /// stalled bodies caused.
    fn resolve_contacts(
        &mut self,
        dt: f64,
        has_stalled: bool,
        context: &mut Context,
    ) -> Result<()> {
        let physics = context.physics;
        let mut has_projected = false;
        if WarmStarts::are_needed(physics) {
            let mut contacts = self.contacts(context)?;
            let virial = self
                .warm_starts
                .support(&mut self.bodies, &contacts, physics, dt);
            context.ledger.totals.virial += virial;
            context.ledger.watch.lap("resting contacts");
            has_projected = self
                .project(&mut contacts, REST_TOLERANCE, context)
                .is_some();
        }
        for _ in 0..if has_stalled { STALL_PASSES } else { 0 } {
            let mut contacts = self.contacts(context)?;
            if self
                .project(&mut contacts, STEP_TOLERANCE, context)
                .is_none()
            {
                break;
            }
            has_projected = true;
        }
        context.ledger.totals.projections += u64::from(has_projected);
        Ok(())
    }

    /// Moves the starting bodies apart, for as long as that reduces the worst overlap.
    fn separate_start(&mut self, context: &mut Context) -> Result<()> {
        self.resynchronise(context.physics);
        if context.physics.response == Response::Report {
            return self.refresh(0.0, context);
        }
        let mut best = f64::INFINITY;
        let mut idle_passes = 0;
        loop {
            let mut contacts = self.contacts(context)?;
            let Some(worst) = self.project(&mut contacts, START_TOLERANCE, context) else {
                break;
            };
            crate::interrupt::check()?;
            idle_passes += 1;
            if worst.share < 0.9 * best {
                best = worst.share;
                idle_passes = 0;
            } else if idle_passes == MAX_IDLE_PASSES && worst.share > WORST_START {
                return Err(does_not_fit(worst));
            } else if idle_passes == MAX_IDLE_PASSES {
                break;
            }
        }
        context.ledger.totals.projections += u64::from(best.is_finite());
        Ok(())
    }

    fn refresh(&mut self, time: f64, context: &mut Context) -> Result<()> {
        let Context {
            physics,
            finder,
            ledger,
        } = context;
        (self.neighbours).refresh(&mut self.bodies, time, physics, finder, &mut ledger.watch)
    }

    fn contacts(&mut self, context: &mut Context) -> Result<Contacts> {
        self.refresh(0.0, context)?;
        let contacts = Contacts::gather(&self.bodies, &self.neighbours, context.physics);
        context.ledger.watch.lap("contacts");
        Ok(contacts)
    }

    fn project(
        &mut self,
        contacts: &mut Contacts,
        tolerance: f64,
        context: &mut Context,
    ) -> Option<Overlap> {
        let worst = project(&mut self.bodies, contacts, context.physics, tolerance);
        self.resynchronise(context.physics);
        context.ledger.watch.lap("projection");
        worst
    }
}

fn does_not_fit(Overlap { share, ids }: Overlap) -> Error {
    let other = match ids[1] < FIRST_WALL {
        true => format!("body {}", ids[1]),
        false => "a wall".to_owned(),
    };
    let reason = format!(
        "it still overlaps {other} by {share:.4} of a diameter after projection, and the limit is \
         {WORST_START}; hard bodies do not fit this tightly, so shrink the radii (`scale_radii`) \
         or use a larger box"
    );
    Error::body(ids[0] as usize, reason)
}
