//! `cellide bench bed`: soft grains on every back end, timed by stage.

use std::fmt;
use std::time::Instant;

use cellide::scene::{Gas, Preset};
use cellide::{Backend, Simulation};

use super::report::{is_software, write_stages};
use crate::timing::Stage;
use crate::{Result, console};

/// About as many steps as the bed takes to fall.
pub const DEFAULT_STEPS: u32 = 2500;

/// Steps left out of the timing, in which the buffers find their sizes.
const WARM_UP: u64 = 5;

/// The shares by which back ends may differ in mean height, and in kinetic energy.
const HEIGHT_TOLERANCE: f64 = 0.005;
const ENERGY_TOLERANCE: f64 = 0.05;

/// The kinetic energy left in a settled bed is chaotic, so the tolerance is never taken of a mean
/// below this one. The unit is a grain's weight times its diameter.
const RESTING_ENERGY: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Plan {
    pub bodies: usize,
    pub seed: u64,
    /// The time that passes before the timing starts.
    pub warmup: f64,
    pub steps: u32,
}

#[derive(serde::Serialize)]
pub struct Bed {
    bodies: usize,
    backend: String,
    adapter: Option<String>,
    software: bool,
    steps: u32,
    seconds: f64,
    grain_steps_per_second: f64,
    bytes_per_body: f64,
    mean_height: f64,
    mean_kinetic_energy: f64,
    stages: Vec<Stage>,
}

impl Plan {
    /// Times the same bed on each back end, and checks that all agree in the bulk.
    pub fn time_all(self, backends: &[Backend]) -> Result<Vec<Bed>> {
        let beds = backends.iter().map(|&backend| self.time(backend));
        let beds = beds.collect::<Result<Vec<_>>>()?;
        beds.windows(2)
            .try_for_each(|two| two[0].compare(&two[1]))?;
        Ok(beds)
    }

    fn time(self, backend: Backend) -> Result<Bed> {
        let _spinner = console::progress("stepping", None);
        let (grains, domain) = Preset::Bed.generate(Gas::new(self.bodies).seed(self.seed))?;
        let builder = Preset::Bed.configure(Simulation::builder(grains), domain);
        let mut simulation = builder.backend(backend).build()?;
        simulation.advance_steps(WARM_UP)?;
        simulation.advance(self.warmup)?;
        simulation.reset_clock();
        let started = Instant::now();
        simulation.advance_steps(self.steps.into())?;
        let seconds = started.elapsed().as_secs_f64();
        let report = simulation.search_report();
        let state = simulation.state()?;
        let count = self.bodies.max(1) as f64;
        Ok(Bed {
            bodies: self.bodies,
            backend: report.backend.to_string(),
            adapter: report.adapter.clone(),
            software: is_software(report),
            steps: self.steps,
            seconds,
            grain_steps_per_second: self.bodies as f64 * f64::from(self.steps) / seconds.max(1e-9),
            bytes_per_body: report.bytes as f64 / count,
            mean_height: state.potential_energy() / count,
            mean_kinetic_energy: state.kinetic_energy() / count,
            stages: simulation.stages().iter().map(Stage::from).collect(),
        })
    }
}

impl Bed {
    fn compare(&self, other: &Self) -> Result {
        let height = self.mean_height;
        let energy = self.mean_kinetic_energy;
        let energy_tolerance = ENERGY_TOLERANCE * energy.max(RESTING_ENERGY);
        for (name, ours, theirs, tolerance) in [
            (
                "height",
                height,
                other.mean_height,
                HEIGHT_TOLERANCE * height,
            ),
            (
                "kinetic energy",
                energy,
                other.mean_kinetic_energy,
                energy_tolerance,
            ),
        ] {
            if (ours - theirs).abs() > tolerance {
                return Err(format!(
                    "verification failed: the bed's mean {name} is {ours} on the {} and {theirs} \
                     on the {}",
                    self.backend, other.backend
                )
                .into());
            }
        }
        Ok(())
    }
}

impl fmt::Display for Bed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "bed on the {}: {} grains, {} steps, mean height {:.5}, mean kinetic energy {:.5}",
            self.backend, self.bodies, self.steps, self.mean_height, self.mean_kinetic_energy
        )?;
        write_stages(
            out,
            self.adapter.as_deref(),
            self.software,
            &self.stages,
            self.seconds,
        )?;
        let rate = self.grain_steps_per_second;
        let bytes = self.bytes_per_body;
        writeln!(
            out,
            "  {rate:.3e} grain-steps a second, and {bytes:.0} bytes a grain"
        )
    }
}
