//! The options that add walls, and choose how contacts are answered.

use cellide::{Response, SimulationBuilder, Wall};

use crate::Result;
use crate::common::one_of;

#[derive(clap::Args)]
pub struct WallOptions {
    /// Rewind to each impact; or at the end of a step project bodies out, reflect them past the
    /// surface, or only report their contacts
    #[arg(long, default_value = "rewind", value_parser = one_of(&[
        ("rewind", Response::Rewind), ("project", Response::Project),
        ("reflect", Response::Reflect), ("report", Response::Report),
    ]))]
    response: Response,
    /// Add a plane: a point, a normal towards the bodies, and its own restitution if wanted. No z in 2D
    #[arg(long, value_name = "X,Y,Z,NX,NY,NZ[,E]", allow_hyphen_values = true)]
    plane: Vec<String>,
    /// Add a fixed sphere: a centre, a radius, and its own restitution if wanted. No z in 2D
    #[arg(long, value_name = "X,Y,Z,R[,E]", allow_hyphen_values = true)]
    obstacle: Vec<String>,
    /// The restitution at walls that have none of their own [default: --restitution]
    #[arg(long, value_name = "E")]
    wall_restitution: Option<f64>,
}

impl WallOptions {
    /// Planes come first, and then obstacles.
    pub fn apply(&self, mut builder: SimulationBuilder, dim: usize) -> Result<SimulationBuilder> {
        let vector = |parts: &[f64]| std::array::from_fn(|axis| *parts.get(axis).unwrap_or(&0.0));
        for text in &self.plane {
            let plane = |all: &[f64]| Wall::plane(vector(&all[..dim]), vector(&all[dim..]));
            builder = builder.wall(parse(("--plane", text), 2 * dim, plane)?);
        }
        for text in &self.obstacle {
            let sphere = |all: &[f64]| Wall::sphere(vector(&all[..dim]), all[dim]);
            builder = builder.wall(parse(("--obstacle", text), dim + 1, sphere)?);
        }
        if let Some(restitution) = self.wall_restitution {
            builder = builder.wall_restitution(restitution);
        }
        Ok(builder.response(self.response))
    }
}

/// A wall from `count` numbers, which a restitution may follow.
fn parse(
    (option, text): (&str, &str),
    count: usize,
    wall: impl Fn(&[f64]) -> Wall,
) -> Result<Wall> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|part| part.trim().parse().ok())
        .collect();
    match numbers.as_ref().and_then(|all| all.split_at_checked(count)) {
        Some((shape, [])) => Ok(wall(shape)),
        Some((shape, &[restitution])) => Ok(wall(shape).with_restitution(restitution)),
        _ => Err(format!(
            "{option} is {text}, and in this scene must be {count} numbers with commas between, \
             and then a restitution if wanted"
        )
        .into()),
    }
}
