//! The event solver: hard spheres taken from one impact to the next.
//!
//! Each body has one next event in the `calendar`. It stays inside a shell, and can only meet the
//! `neighbours` whose shells meet its own. `predict` finds events, `impact` answers them, and
//! `crowd` holds the bodies and runs the loop.

mod body;
mod calendar;
mod checkpoint;
mod crowd;
mod energy;
mod grid;
mod growth;
mod impact;
mod link;
mod neighbours;
mod predict;
mod rules;
mod skin;
mod space;
mod start;

use glam::DVec3;

use self::crowd::Crowd;
pub(super) use self::growth::{Growth, JAMMED};
use self::rules::Rules;
use super::Particle;
use super::ledger::Ledger;
use super::solver::{Bodies, Integrator, Physics};
use crate::stored::Sections;
use crate::{Backend, Error, PairFinder, Report, Result};

/// The events per body in an epoch, after which the clock starts again from zero.
const EPOCH: u64 = 128;

/// A step is given up after this many events, at a pace that would need as many more epochs.
const HOPELESS: u64 = 10_000_000;

pub(super) struct EventSolver {
    /// It only checks a start for overlaps.
    finder: PairFinder,
    crowd: Crowd,
}

impl EventSolver {
    pub fn new(backend: Backend, physics: &Physics) -> Result<Self> {
        let mut finder = PairFinder::new(backend)?;
        finder.set_domain(physics.domain);
        let crowd = Crowd::new(&[], physics, Rules::new(&[], physics));
        Ok(Self { finder, crowd })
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
        self.crowd = Crowd::new(particles, physics, Rules::new(particles, physics));
        ledger.watch.lap("lists");
        Ok(())
    }

    fn step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let (crowd, finish) = (&mut self.crowd, ledger.time + dt);
        let (mut left, mut futile) = (dt, 0);
        loop {
            let start = crowd.now;
            let has_arrived = crowd.run(start + left, EPOCH, physics, ledger);
            ledger.watch.lap("events");
            if has_arrived {
                ledger.time = finish;
                return Ok(());
            }
            left = (left - (crowd.now - start)).max(0.0);
            let is_slow = left > crowd.now * HOPELESS as f64;
            futile = if is_slow { futile + crowd.events } else { 0 };
            crowd.begin_epoch(physics);
            ledger.watch.lap("lists");
            if futile > HOPELESS {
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
        self.crowd.set_velocities(velocities, physics);
        Ok(())
    }

    fn read(&self) -> Result<Bodies> {
        Ok(self.crowd.read())
    }

    fn save(&self, sections: &mut Sections) -> Result<()> {
        self.store(sections);
        Ok(())
    }

    fn search_report(&self) -> &Report {
        self.finder.report()
    }
}
