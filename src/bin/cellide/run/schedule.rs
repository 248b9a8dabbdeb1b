//! How long a run lasts, and the loop that takes its steps.

use std::time::Instant;

use cellide::observe::PressureGauge;
use cellide::{Simulation, Solver};

use crate::common::count;
use crate::{Result, console};

/// Batches of soft steps double until one takes this long, which keeps the progress bar moving.
const BATCH_SECONDS: f64 = 0.25;

#[derive(clap::Args)]
pub struct Schedule {
    /// Take this many steps
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = count)]
    steps: usize,
    /// Run until exactly this time instead
    #[arg(long, value_name = "T", conflicts_with = "steps")]
    time: Option<f64>,
    /// Run for this long first, and leave it out of the results
    #[arg(long, value_name = "T", default_value_t = 0.0)]
    warmup: f64,
}

/// A finished run.
pub struct Outcome {
    pub simulation: Simulation,
    pub energy_at_start: f64,
    /// Of hard bodies.
    pub pressure: Option<PressureGauge>,
    /// In stepping alone.
    pub seconds: f64,
}

impl Schedule {
    pub fn check(&self) -> Result {
        for (name, time) in [
            ("--time", self.time.unwrap_or(0.0)),
            ("--warmup", self.warmup),
        ] {
            if !(time.is_finite() && time >= 0.0) {
                return Err(
                    format!("{name} is {time}, and must be finite and not negative").into(),
                );
            }
        }
        Ok(())
    }

    /// Warms up and runs. `observe` sees the start and every step, and is told which is the last.
    /// Of soft grains it sees fewer, but every step that is a multiple of one of the `periods`.
    pub fn run(
        &self,
        mut simulation: Simulation,
        periods: &[u64],
        mut observe: impl FnMut(&Simulation, bool) -> Result,
    ) -> Result<Outcome> {
        warm_up(&mut simulation, self.warmup)?;
        let energy_at_start = simulation.state()?.kinetic_energy();
        let is_hard = simulation.solver() != Solver::Soft;
        let mut pressure = is_hard
            .then(|| PressureGauge::new(&simulation))
            .transpose()?;
        let steps = (self.time).map_or(self.steps as u64, |time| steps_in(time, &simulation));
        let bar = console::progress("stepping", Some(steps));
        let mut stepper = Stepper::default();
        loop {
            let is_last = match self.time {
                Some(time) => simulation.time() >= time,
                None => simulation.totals().steps == steps,
            };
            observe(&simulation, is_last)?;
            if is_last {
                return Ok(Outcome {
                    simulation,
                    energy_at_start,
                    pressure,
                    seconds: stepper.seconds,
                });
            }
            let taken = simulation.totals().steps;
            let due = periods.iter().map(|period| period - taken % period);
            let left = if self.time.is_some() {
                u64::MAX
            } else {
                steps - taken
            };
            stepper.advance(&mut simulation, due.fold(left, u64::min), self.time)?;
            if let Some(pressure) = &mut pressure {
                pressure.record(&simulation)?;
            }
            bar.set_position(simulation.totals().steps);
        }
    }
}

/// Takes hard bodies on by single steps, and soft grains by batches.
#[derive(Default)]
struct Stepper {
    doublings: u32,
    seconds: f64,
}

impl Stepper {
    /// Takes from one to `most` steps, and does not pass the time `end`.
    fn advance(&mut self, simulation: &mut Simulation, most: u64, end: Option<f64>) -> Result {
        let (batch, started) = (1 << self.doublings, Instant::now());
        // The last steps are single, so that the clock's rounding cannot carry it past the end.
        let whole = |end: f64| steps_in(end - simulation.time(), simulation).saturating_sub(2);
        let count = end.map_or(most, whole).min(most).min(batch);
        match end {
            Some(end) if count <= 1 => _ = simulation.step_towards(end)?,
            _ => simulation.advance_steps(count)?,
        }
        let seconds = started.elapsed().as_secs_f64();
        if simulation.solver() == Solver::Soft && count == batch && seconds < BATCH_SECONDS {
            self.doublings += 1;
        }
        self.seconds += seconds;
        Ok(())
    }
}

fn warm_up(simulation: &mut Simulation, time: f64) -> Result {
    let bar = console::progress("warming up", Some(steps_in(time, simulation)));
    let mut stepper = Stepper::default();
    while simulation.time() < time {
        stepper.advance(simulation, u64::MAX, Some(time))?;
        bar.set_position(simulation.totals().steps);
    }
    simulation.reset_clock();
    Ok(())
}

fn steps_in(time: f64, simulation: &Simulation) -> u64 {
    (time / simulation.dt()).ceil() as u64
}
