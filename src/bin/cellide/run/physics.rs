//! The options that say how a run's bodies move.

use cellide::SimulationBuilder;

use crate::Result;

#[derive(clap::Args)]
pub struct PhysicsOptions {
    /// Parting speed over closing speed in an impact, from 0 to 1 [default: 1, or the preset's]
    #[arg(long, value_name = "E")]
    restitution: Option<f64>,
    /// G pulls down along z, or along y in 2D; or give a vector, X,Y,Z
    #[arg(
        long,
        value_name = "G",
        allow_hyphen_values = true,
        value_delimiter = ','
    )]
    gravity: Vec<f64>,
    /// Hold the temperature at this kT, by scaling the velocities after every step
    #[arg(long, value_name = "KT")]
    temperature: Option<f64>,
    /// The time step [default: a typical body moves 0.1 diameters; for soft grains, a share of the stability limit]
    #[arg(long)]
    dt: Option<f64>,
    /// The most impacts that one body takes in a step of the impulse solver [default: 4096]
    #[arg(long, value_name = "N")]
    max_rounds: Option<u32>,
}

impl PhysicsOptions {
    /// Overrides the builder's settings with those that were given.
    pub fn configure(
        &self,
        mut builder: SimulationBuilder,
        dim: usize,
    ) -> Result<SimulationBuilder> {
        if !self.gravity.is_empty() {
            builder = builder.gravity(self.gravity(dim)?);
        }
        if let Some(restitution) = self.restitution {
            builder = builder.restitution(restitution);
        }
        if let Some(dt) = self.dt {
            builder = builder.dt(dt);
        }
        if let Some(rounds) = self.max_rounds {
            builder = builder.max_rounds(rounds);
        }
        if let Some(temperature) = self.temperature {
            builder = builder.thermostat(temperature);
        }
        Ok(builder)
    }

    fn gravity(&self, dim: usize) -> Result<[f64; 3]> {
        match self.gravity[..] {
            [down] if down < 0.0 => Err(format!(
                "--gravity is {down}, which would pull up; give {} to pull down, or a vector",
                -down
            )
            .into()),
            [down] if dim == 2 => Ok([0.0, -down, 0.0]),
            [down] => Ok([0.0, 0.0, -down]),
            [x, y] if dim == 2 => Ok([x, y, 0.0]),
            [x, y, z] => Ok([x, y, z]),
            _ => Err(
                format!("--gravity takes one number or {dim}, since the scene is {dim}D").into(),
            ),
        }
    }
}
