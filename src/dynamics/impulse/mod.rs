//! The impulse solver: hard spheres in fixed steps, with every impact at its own time.
//!
//! A step is cut into windows, during each of which one neighbour list holds. `rules` says what
//! happens, and `region` and `window` take it in order. `trace` and `swept` rule out most pairs
//! before the rules are asked. `support` and `project` deal with what impacts cannot: resting
//! contacts and overlaps. `discrete` has the cheap responses.

mod blocks;
mod body;
mod checkpoint;
mod contacts;
mod discrete;
mod event;
mod field;
mod landing;
mod link;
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
#[cfg(test)]
mod tests;
mod trace;
mod window;

use rayon::prelude::*;

use self::body::{Body, GRAIN};
use self::contacts::Contacts;
use self::event::FIRST_WALL;
use self::neighbours::Neighbours;
use self::project::{Overlap, project};
use self::rules::Rules;
use self::sum::ExactSum;
use self::support::Loads;
use self::trace::Traces;
use self::window::Windows;
use super::ledger::Ledger;
use super::solver::{Bodies, Integrator, Physics};
use super::{Particle, Response};
use crate::stored::Sections;
use crate::{Backend, Domain, Error, Forces, PairFinder, Report, Result};

/// Overlaps below this share of the smaller diameter are left alone: in a start, and after a step.
const START_TOLERANCE: f64 = 1e-6;
const STEP_TOLERANCE: f64 = 1e-4;
/// Projection lifts a pile, which then falls again, so resting contacts are left more room.
const REST_TOLERANCE: f64 = 3e-4;

/// A start is refused if projection cannot bring its overlaps below this.
const WORST_START: f64 = 1e-3;

/// Projecting a start ends once this many passes fail to take a tenth off the worst overlap.
const PATIENCE: u32 = 24;

/// Passes of projection after a step in which bodies stalled.
const STALL_PASSES: u32 = 8;

/// A step that needs more neighbour lists than this is refused as far too long.
const MAX_LISTS: u32 = 100_000;

pub(super) struct ImpulseSolver {
    finder: PairFinder,
    windows: Windows,
    crowd: Crowd,
}

/// The bodies, and all that is replaced along with them.
struct Crowd {
    bodies: Vec<Body>,
    neighbours: Neighbours,
    traces: Traces,
    loads: Loads,
    kinetic_energy: f64,
}

/// What the stages of a step share.
struct Context<'a> {
    physics: &'a Physics,
    finder: &'a mut PairFinder,
    ledger: &'a mut Ledger,
}

impl ImpulseSolver {
    pub fn new(backend: Backend, domain: Domain) -> Result<Self> {
        let mut finder = PairFinder::new(backend)?;
        finder.set_domain(domain);
        Ok(Self {
            finder,
            windows: Windows::default(),
            crowd: Crowd::new(&[]),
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
        let mut crowd = Crowd::new(particles);
        let finder = &mut self.finder;
        crowd.separate_start(&mut Context {
            physics,
            finder,
            ledger,
        })?;
        self.crowd = crowd;
        Ok(())
    }

    fn step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let (crowd, finder) = (&mut self.crowd, &mut self.finder);
        let context = &mut Context {
            physics,
            finder,
            ledger,
        };
        let energy_before = crowd.kinetic_energy;
        let mut reached = 0.0;
        let outcome = if physics.response == Response::Rewind {
            let flown = crowd.fly(dt, &mut reached, &mut self.windows, context);
            self.windows.finish_step(&mut context.ledger.totals);
            let has_stalled = crowd.land(reached, context);
            flown.and_then(|()| crowd.settle(dt, has_stalled, context))
        } else {
            reached = dt;
            crowd.leap(dt, context)
        };
        ledger.totals.kinetic_integral += 0.5 * (energy_before + crowd.kinetic_energy) * reached;
        ledger.time += reached;
        ledger.watch.lap("flight");
        outcome
    }

    fn set_velocities(&mut self, velocities: &[glam::DVec3], physics: &Physics) -> Result<()> {
        let crowd = &mut self.crowd;
        let each = crowd.bodies.par_iter_mut().with_min_len(GRAIN);
        each.for_each(|body| body.leg.velocity = velocities[body.id as usize]);
        crowd.take_stock(physics);
        Ok(())
    }

    fn read(&self) -> Result<Bodies> {
        let bodies = &self.crowd.bodies;
        let mut slots = vec![0; bodies.len()];
        for (body, slot) in bodies.iter().zip(0_u32..) {
            slots[body.id as usize] = slot;
        }
        let in_order = slots.par_iter().map(|&slot| &bodies[slot as usize]);
        Ok(in_order.map(|body| (body.particle(), body.image)).unzip())
    }

    fn finish(mut self: Box<Self>, _: f64) -> Result<(Bodies, Option<Forces>)> {
        // The buffers go before the copy of the bodies is made, to lower the peak of memory.
        self.windows = Windows::default();
        self.crowd.neighbours = Neighbours::new(&[]);
        self.crowd.traces = Traces::default();
        Ok((self.read()?, None))
    }

    fn save(&self, sections: &mut Sections) -> Result<()> {
        self.store(sections)
    }

    fn search_report(&self) -> &Report {
        self.finder.report()
    }
}

impl Crowd {
    fn new(particles: &[Particle]) -> Self {
        let each = particles.par_iter().enumerate();
        let bodies: Vec<Body> = each.map(|(id, particle)| Body::new(id, particle)).collect();
        let mut kinetic_energy = ExactSum::default();
        for body in &bodies {
            kinetic_energy.add(body.kinetic_energy());
        }
        Self {
            kinetic_energy: kinetic_energy.total(),
            bodies,
            neighbours: Neighbours::new(particles),
            traces: Traces::default(),
            loads: Loads::default(),
        }
    }

    /// Takes every impact of a step, window by window. All before `reached` are final.
    fn fly(
        &mut self,
        dt: f64,
        reached: &mut f64,
        windows: &mut Windows,
        context: &mut Context,
    ) -> Result<()> {
        self.neighbours.begin_step(dt);
        let mut lists = 0;
        while *reached < dt {
            self.refresh(*reached, context)?;
            let rules = Rules {
                physics: context.physics,
                neighbours: &self.neighbours,
                fall: context.physics.gravity.length(),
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

    /// Takes a step of free flight, and then answers the overlaps.
    fn leap(&mut self, dt: f64, context: &mut Context) -> Result<()> {
        self.land(dt, context);
        let contacts = self.contacts(context)?;
        let (physics, time) = (context.physics, context.ledger.time + dt);
        discrete::respond(&mut self.bodies, &contacts, (physics, time), context.ledger);
        self.take_stock(physics);
        context.ledger.watch.lap("response");
        Ok(())
    }

    /// Brings every body to `time`, where the next step starts. Returns whether any had stalled.
    fn land(&mut self, time: f64, context: &mut Context) -> bool {
        let landing = (self.neighbours).land(
            &mut self.bodies,
            &mut self.traces,
            Some(time),
            context.physics,
        );
        self.kinetic_energy = landing.kinetic_energy.total();
        context.ledger.totals.stalls += landing.stalls;
        context.ledger.watch.lap("flight");
        landing.stalls > 0
    }

    /// After bodies have changed between steps, wraps them into the box, checks the neighbour list
    /// and sums the kinetic energy.
    fn take_stock(&mut self, physics: &Physics) {
        let landing = self
            .neighbours
            .land(&mut self.bodies, &mut self.traces, None, physics);
        self.kinetic_energy = landing.kinetic_energy.total();
    }

    /// Deals with what the impacts of a step left: resting contacts, and stalled bodies.
    fn settle(&mut self, dt: f64, has_stalled: bool, context: &mut Context) -> Result<()> {
        let physics = context.physics;
        let mut has_projected = false;
        if Loads::are_needed(physics) {
            let mut contacts = self.contacts(context)?;
            let virial = self.loads.support(&mut self.bodies, &contacts, physics, dt);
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

    /// Projects new bodies apart for as long as that makes headway.
    fn separate_start(&mut self, context: &mut Context) -> Result<()> {
        self.take_stock(context.physics);
        if context.physics.response == Response::Report {
            return self.refresh(0.0, context);
        }
        let (mut best, mut idle_passes) = (f64::INFINITY, 0);
        loop {
            let mut contacts = self.contacts(context)?;
            let Some(worst) = self.project(&mut contacts, START_TOLERANCE, context) else {
                break;
            };
            idle_passes += 1;
            if worst.share < 0.9 * best {
                (best, idle_passes) = (worst.share, 0);
            } else if idle_passes == PATIENCE && worst.share > WORST_START {
                return Err(does_not_fit(worst));
            } else if idle_passes == PATIENCE {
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
        self.take_stock(context.physics);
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
