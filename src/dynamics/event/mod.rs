//! The event solver: event-driven molecular dynamics of hard spheres, on one thread.
//!
//! Each body has one next event, and the earliest of all is taken first. A body is enclosed in a
//! *shell*: a fixed sphere that is larger than it by a skin. It can only hit the bodies whose
//! shells overlap its own, and leaving its shell is an event too, which centres the shell on it
//! again. A run is cut into *epochs*. Each restarts the clock at zero, sorts the bodies in space
//! and rebuilds the lists.
//!
//! - `system` holds the bodies, whose records are in `body`, and runs the event loop.
//! - `predict` finds a body's next event, and `calendar` is the queue of those events.
//! - `impact` resolves an impact, by `rules` that prevent inelastic collapse.
//! - `neighbours` keeps a `neighbour_list` for each body, from a `grid` of shells in the
//!   coordinates of `space`. `skin` chooses how large the shells are.
//! - `energy` integrates the kinetic energy, `start` validates the bodies, and `growth` packs them
//!   by Lubachevsky and Stillinger's method.

mod body;
mod calendar;
mod checkpoint;
mod energy;
mod grid;
mod growth;
mod impact;
mod neighbour_list;
mod neighbours;
mod predict;
mod rules;
mod skin;
mod space;
mod start;
mod system;

use glam::DVec3;

pub(super) use self::growth::{Growth, JAMMED};
use self::rules::Rules;
use self::system::System;
use super::Particle;
use super::ledger::Ledger;
use super::solver::{Bodies, Integrator, Physics};
use super::travel::{Mover, check_travel};
use crate::stored::Sections;
use crate::{Backend, Error, PairFinder, Report, Result, memory};

/// The length of an epoch, in events per body.
const EVENTS_PER_EPOCH: u64 = 128;

/// A step is checked for being absurdly long once it has taken this many events, and again each
/// time that they double. Bodies that disperse or come to rest finish any step sooner.
const CHEAP_EVENTS: u64 = 100_000;

/// The most spacings that the bodies may travel in a step between them, which takes about an hour.
const MAX_TOTAL_TRAVEL: f64 = 1e9;
/// However many bodies there are, each may travel this many.
const ALLOWED_TRAVEL: f64 = 1e4;

/// A step is refused once it has taken this many events at a pace so slow that finishing it would
/// need this many more epochs.
const STUCK_LIMIT: u64 = 10_000_000;

pub(super) struct EventSolver {
    /// Used only to check the starting bodies for overlaps.
    finder: PairFinder,
    system: System,
}

impl EventSolver {
    pub fn new(backend: Backend, physics: &Physics) -> Result<Self> {
        let mut finder = PairFinder::internal(backend)?;
        finder.set_domain(physics.domain);
        let system = System::new(&[], physics, Rules::new(&[], physics));
        Ok(Self { finder, system })
    }
}

impl Integrator for EventSolver {
    fn load(
        &mut self,
        particles: &[Particle],
        physics: &Physics,
        ledger: &mut Ledger,
    ) -> Result<()> {
        start::check(particles, physics, &mut self.finder)?;
        self.system = System::new(particles, physics, Rules::new(particles, physics));
        ledger.watch.lap("lists");
        Ok(())
    }

    fn step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let system = &mut self.system;
        let end_time = ledger.time + dt;
        let mut remaining = dt;
        let mut stuck_events = 0;
        let epoch_events = system.epoch_events(EVENTS_PER_EPOCH);
        let mut taken = 0;
        // A check reads every body, so with many bodies it waits for more events.
        let mut next_check = CHEAP_EVENTS + system.flights.len() as u64 / 8;
        loop {
            let start = system.now;
            let has_arrived = loop {
                let before = system.events;
                let pause = epoch_events.min(before + next_check - taken);
                let has_arrived = system.run(start + remaining, pause, physics, ledger);
                taken += system.events - before;
                if has_arrived || taken < next_check {
                    break has_arrived;
                }
                check_step(system, dt, physics)?;
                // The list of impacts will double along with the events.
                if let Some(impacts) = &mut ledger.impacts {
                    memory::reserve(impacts, impacts.len(), "further impacts in one step")?;
                }
                next_check *= 2;
            };
            ledger.watch.lap("events");
            if has_arrived {
                ledger.time = end_time;
                return Ok(());
            }
            crate::interrupt::check()?;
            remaining = (remaining - (system.now - start)).max(0.0);
            let is_slow = remaining > system.now * STUCK_LIMIT as f64;
            stuck_events = if is_slow {
                stuck_events + system.events
            } else {
                0
            };
            system.begin_epoch(physics);
            ledger.watch.lap("lists");
            if stuck_events > STUCK_LIMIT {
                let reason = format!(
                    "is {dt:?}, and at time {:?} the rest of the step would take over 1e9 events \
                     a body; if bodies are wedged with no room to move, shrink the radii \
                     (`scale_radii`), and otherwise use a shorter step",
                    ledger.time
                );
                return Err(Error::setting("dt", reason));
            }
        }
    }

    fn set_velocities(&mut self, velocities: &[DVec3], physics: &Physics) -> Result<()> {
        self.system.set_velocities(velocities, physics);
        Ok(())
    }

    fn read(&self) -> Result<Bodies> {
        Ok(self.system.read())
    }

    fn save(&self, sections: &mut Sections) -> Result<()> {
        self.store(sections);
        Ok(())
    }

    fn search_report(&self) -> &Report {
        self.finder.report()
    }
}

fn check_step(system: &System, dt: f64, physics: &Physics) -> Result<()> {
    let limit = ALLOWED_TRAVEL.max(MAX_TOTAL_TRAVEL / system.flights.len() as f64);
    let movers = system.flights.iter().map(|flight| Mover {
        position: flight.position,
        speed: flight.velocity.length(),
        radius: flight.radius,
    });
    check_travel(movers, dt, limit, physics)
}
