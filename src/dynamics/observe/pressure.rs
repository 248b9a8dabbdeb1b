//! The pressure, from the virial theorem.

use glam::DVec3;

use super::Average;
use super::space::free_lengths;
use crate::dynamics::thermostat::Heat;
use crate::stored::stored;
use crate::{Bulk, Domain, Error, Result, Simulation, Solver, State, Totals};

/// A common flow with less than this share of the kinetic energy is treated as zero.
const NEGLIGIBLE_FLOW: f64 = 1e-12;

/// The pressure since the gauge was made: (2K + virial) / dV, averaged over time.
///
/// K leaves out any common flow along periodic axes. V is the volume open to centres, so between
/// walls the pressure is the force on them per area that centres can reach.
///
/// Under the soft solver it is instead the mean of [`Bulk::pressure`] at the moments recorded.
#[derive(Clone, Debug)]
pub struct PressureGauge {
    /// The free volume times the dimension, or `None` if an axis is open.
    volume_times_dim: Option<f64>,
    /// The simulation's time and totals when the gauge last recorded.
    time: f64,
    totals: Totals,
    /// The flow's kinetic energy at `time`.
    flow: f64,
    /// The integral of the kinetic energy, less the flow's, over the time recorded.
    heat: f64,
    /// The virial of the impulses in the time recorded.
    virial: f64,
    average: Average,
}

stored! { PressureGauge { volume_times_dim, time, totals, flow, heat, virial, average } }

impl PressureGauge {
    /// Starts measuring from now, for the bodies that the simulation has.
    ///
    /// # Errors
    /// As for [`Simulation::state`].
    pub fn new(simulation: &Simulation) -> Result<Self> {
        let state = simulation.state()?;
        let volume_times_dim =
            |lengths: [f64; 3]| lengths.iter().product::<f64>() * state.domain.dim() as f64;
        Ok(Self {
            volume_times_dim: free_lengths(&state).map(volume_times_dim),
            time: simulation.time(),
            totals: simulation.totals(),
            flow: flow_energy(&state),
            heat: 0.0,
            virial: 0.0,
            average: Average::default(),
        })
    }

    /// Takes in all that happened since the last call. Call it after every step or at other even
    /// intervals: the standard error needs many. It reads the bodies only if they flow, or
    /// are soft grains, whose forces it must search for.
    ///
    /// # Errors
    /// If the clock was reset since, or as for [`Simulation::state`].
    pub fn record(&mut self, simulation: &Simulation) -> Result<()> {
        let forces = (simulation.solver() == Solver::Soft).then(|| simulation.forces());
        self.record_with(simulation, forces.transpose()?.map(|forces| forces.bulk()))
    }

    /// [`record`](Self::record), for a caller that has already measured the `bulk` of soft grains.
    pub(super) fn record_with(
        &mut self,
        simulation: &Simulation,
        bulk: Option<Bulk>,
    ) -> Result<()> {
        let time = simulation.time();
        let totals = simulation.totals();
        let elapsed = time - self.time;
        if elapsed < 0.0 {
            let reason = format!(
                "went back from {:?} to {time:?}; start observing after reset_clock",
                self.time
            );
            return Err(Error::setting("time", reason));
        }
        if let Some(bulk) = bulk {
            if bulk.grains > 0 {
                self.average.add(bulk.pressure, elapsed);
            }
            self.time = time;
            return Ok(());
        }
        let is_driven =
            periodic_part(simulation.gravity().into(), &simulation.domain()) != DVec3::ZERO;
        let flow = match is_driven || self.flow > 0.0 {
            true => flow_energy(&simulation.state()?),
            false => 0.0,
        };
        let kinetic = totals.kinetic_integral - self.totals.kinetic_integral;
        let heat = (kinetic - 0.5 * (self.flow + flow) * elapsed).max(0.0);
        let virial = totals.virial - self.totals.virial;
        if let Some(volume_times_dim) = self.volume_times_dim {
            self.average.add(
                (2.0 * heat + virial) / (volume_times_dim * elapsed),
                elapsed,
            );
        }
        self.heat += heat;
        self.virial += virial;
        self.time = time;
        self.totals = totals;
        self.flow = flow;
        Ok(())
    }

    /// The mean pressure, which is a force per length in 2D. `None` before any time is recorded,
    /// or for hard bodies if an axis is open.
    pub fn mean(&self) -> Option<f64> {
        self.average.mean()
    }

    /// The [standard error](Average::standard_error) of the mean.
    pub fn standard_error(&self) -> Option<f64> {
        self.average.standard_error()
    }

    /// The pressure over its kinetic part, PV / NkT, once hard bodies have moved.
    pub fn compressibility(&self) -> Option<f64> {
        (self.heat > 0.0).then(|| 1.0 + self.virial / (2.0 * self.heat))
    }

    /// The integral of the pressure over the time recorded.
    pub(super) fn integral(&self) -> Option<f64> {
        self.volume_times_dim
            .map(|volume_times_dim| (2.0 * self.heat + self.virial) / volume_times_dim)
    }
}

fn periodic_part(vector: DVec3, domain: &Domain) -> DVec3 {
    vector * DVec3::from([0, 1, 2].map(|axis| f64::from(domain.is_periodic(axis))))
}

/// The kinetic energy of the centre of mass's motion along the periodic axes.
fn flow_energy(state: &State) -> f64 {
    let heat = Heat::of(&state.particles, state.domain.dim(), &state.ranks);
    let energy = 0.5 * heat.mass * periodic_part(heat.drift, &state.domain).length_squared();
    if energy > NEGLIGIBLE_FLOW * state.kinetic_energy() {
        energy
    } else {
        0.0
    }
}
