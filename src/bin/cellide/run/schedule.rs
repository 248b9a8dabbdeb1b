//! How long a run lasts, and the loop that takes its steps.

use std::time::Instant;

use cellide::Simulation;
use cellide::observe::PressureGauge;

use crate::common::count;
use crate::{Result, console};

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
    pub pressure: PressureGauge,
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
    pub fn run(
        &self,
        mut simulation: Simulation,
        mut observe: impl FnMut(&Simulation, bool) -> Result,
    ) -> Result<Outcome> {
        warm_up(&mut simulation, self.warmup)?;
        let energy_at_start = simulation.state()?.kinetic_energy();
        let mut pressure = PressureGauge::new(&simulation)?;
        let steps = (self.time).map_or(self.steps as u64, |time| steps_in(time, &simulation));
        let bar = console::progress("stepping", Some(steps));
        let mut seconds = 0.0;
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
                    seconds,
                });
            }
            let started = Instant::now();
            match self.time {
                Some(time) => _ = simulation.step_towards(time)?,
                None => simulation.step()?,
            }
            seconds += started.elapsed().as_secs_f64();
            pressure.record(&simulation)?;
            bar.inc(1);
        }
    }
}

fn warm_up(simulation: &mut Simulation, time: f64) -> Result {
    let bar = console::progress("warming up", Some(steps_in(time, simulation)));
    while simulation.step_towards(time)? {
        bar.inc(1);
    }
    simulation.reset_clock();
    Ok(())
}

fn steps_in(time: f64, simulation: &Simulation) -> u64 {
    (time / simulation.dt()).ceil() as u64
}
