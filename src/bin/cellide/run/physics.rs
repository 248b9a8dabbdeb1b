//! The options that say how a run's bodies move.

use cellide::Solver;
use cellide::job::SceneFile;

use super::start::set;
use crate::Result;
use crate::common::solver_name;

#[derive(clap::Args)]
pub struct PhysicsOptions {
    /// How bodies are moved [default: the preset's, rigid for boxes, or impulse]
    #[arg(long, value_parser = solver_name())]
    solver: Option<Solver>,
    /// The diameter of the hopper's opening [default: a third of the hopper's, and at least 5 grains]
    #[arg(long, value_name = "D")]
    opening: Option<f64>,
    /// Parting speed over closing speed in an impact, from 0 to 1 [default: 1, or the preset's]
    #[arg(long, value_name = "E")]
    restitution: Option<f64>,
    /// The restitution at walls that have none of their own [default: --restitution]
    #[arg(long, value_name = "E")]
    wall_restitution: Option<f64>,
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
    /// The time step [default: a typical body moves 0.1 diameters, or 0.2 if rigid; for soft grains, a share of the stability limit]
    #[arg(long)]
    dt: Option<f64>,
    /// The most impacts that one body takes in a step of the impulse solver [default: 4096]
    #[arg(long, value_name = "N")]
    max_rounds: Option<u32>,
    /// Rewind to each impact; or at the end of a step project bodies out, reflect them past the
    /// surface, or only report their contacts [default: rewind]
    #[arg(long, value_parser = ["rewind", "project", "reflect", "report"])]
    response: Option<String>,
    /// First grow all radii in proportion, until this packing or a jam
    #[arg(long, value_name = "PACKING")]
    grow_to: Option<f64>,
    /// The growth of the mean diameter, over the thermal speed [default: 0.01]
    #[arg(long, value_name = "RATE", requires = "grow_to")]
    growth_rate: Option<f64>,
}

impl PhysicsOptions {
    pub fn apply(&self, scene: &mut SceneFile) -> Result {
        match self.gravity[..] {
            [] => {}
            [down] => set(scene, "gravity", Some(down))?,
            _ => set(scene, "gravity", Some(self.gravity.clone()))?,
        }
        for (key, value) in [
            ("opening", self.opening),
            ("restitution", self.restitution),
            ("wall_restitution", self.wall_restitution),
            ("temperature", self.temperature),
            ("solver.dt", self.dt),
            ("growth.packing", self.grow_to),
            ("growth.rate", self.growth_rate),
        ] {
            set(scene, key, value)?;
        }
        set(
            scene,
            "solver.name",
            self.solver.map(|solver| solver.to_string()),
        )?;
        set(scene, "solver.response", self.response.as_deref())?;
        set(scene, "solver.max_rounds", self.max_rounds)
    }
}
