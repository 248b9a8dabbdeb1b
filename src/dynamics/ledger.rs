//! What a solver reports as it runs.

use super::Penetration;
use crate::stopwatch::Stopwatch;

/// What a body ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Partner {
    /// Another body, by its position in the input.
    Body(u32),
    /// A wall. The lower and then the upper wall of each walled axis are numbered from zero, and
    /// the added walls follow in their order.
    Wall(u32),
}

/// One impact.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// When it happened, in the simulation's time.
    pub time: f64,
    /// The body, by its position in the input; of two bodies, the earlier.
    pub body: u32,
    /// What it hit.
    pub partner: Partner,
    /// The momentum that `body` gained. A partner body gained the opposite.
    pub impulse: [f64; 3],
}

/// Sums over a run. They are the same for any number of threads. The soft solver has no impacts,
/// and keeps neither the virial nor the kinetic integral.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// Steps taken.
    pub steps: u64,
    /// Impacts between two bodies.
    pub collisions: u64,
    /// Impacts with walls.
    pub wall_impacts: u64,
    /// The sum, over contacts between bodies, of impulse times the distance between centres.
    pub virial: f64,
    /// The integral of the kinetic energy over time.
    pub kinetic_integral: f64,
    /// How often overlapping bodies were moved apart: at the start, or at the end of a step.
    pub projections: u64,
    /// How often a body reached the most impacts that a step allows, and stood still for the rest
    /// of that step.
    pub stalls: u64,
    /// Grains that inlets have added.
    pub inserted: u64,
    /// Grains that were due at the inlets' last batch, and found no room.
    pub backlog: u64,
    /// Grains that outlets have taken.
    pub removed: u64,
    /// The total mass of the grains that outlets have taken.
    pub removed_mass: f64,
}

impl Totals {
    /// The compressibility factor PV / NkT from the virial, once something has moved.
    pub fn compressibility(&self) -> Option<f64> {
        (self.kinetic_integral > 0.0).then(|| 1.0 + self.virial / (2.0 * self.kinetic_integral))
    }
}

/// The clock and the records, which every solver keeps in the same way.
#[derive(Debug)]
pub(super) struct Ledger {
    pub time: f64,
    /// The time by which walls move and inlets pour. Unlike `time`, it is never reset. Only the
    /// soft solver advances it.
    pub age: f64,
    pub totals: Totals,
    /// The last step's impacts, unless the user declined them.
    pub impacts: Option<Vec<Impact>>,
    /// The overlaps at the end of the last step, under a response that lists them.
    pub penetrations: Vec<Penetration>,
    /// The real time that each stage has taken.
    pub watch: Stopwatch,
}

impl Ledger {
    pub fn new(keep_impacts: bool) -> Self {
        Self {
            time: 0.0,
            age: 0.0,
            totals: Totals::default(),
            impacts: keep_impacts.then(Vec::new),
            penetrations: Vec::new(),
            watch: Stopwatch::start(),
        }
    }

    /// Counts an impact, and lists it if the user wants that. Call it in time order, since the
    /// order of the additions decides how the virial rounds.
    pub fn record(&mut self, impact: Impact, virial: f64) {
        match impact.partner {
            Partner::Body(_) => self.totals.collisions += 1,
            Partner::Wall(_) => self.totals.wall_impacts += 1,
        }
        self.totals.virial += virial;
        if let Some(impacts) = &mut self.impacts {
            impacts.push(impact);
        }
    }
}
