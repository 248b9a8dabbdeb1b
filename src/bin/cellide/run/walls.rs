//! The options that add walls and outlets.

use cellide::{Outlet, SimulationBuilder, Wall};

use crate::Result;

#[derive(clap::Args)]
pub struct WallOptions {
    /// Add a plane: a point, a normal towards the bodies, and its own restitution if wanted. No z in 2D
    #[arg(long, value_name = "X,Y,Z,NX,NY,NZ[,E]", allow_hyphen_values = true)]
    plane: Vec<String>,
    /// Add a fixed sphere: a centre, a radius, and its own restitution if wanted. No z in 2D
    #[arg(long, value_name = "X,Y,Z,R[,E]", allow_hyphen_values = true)]
    obstacle: Vec<String>,
    /// Add a cylinder that soft grains stay inside: a point on its axis, the axis, a radius, and a restitution if wanted
    #[arg(long, value_name = "X,Y,Z,AX,AY,AZ,R[,E]", allow_hyphen_values = true)]
    cylinder: Vec<String>,
    /// Add a plate with a round opening, for soft grains: its centre, a normal, the opening's radius, and a restitution if wanted
    #[arg(long, value_name = "X,Y,Z,NX,NY,NZ,R[,E]", allow_hyphen_values = true)]
    plate: Vec<String>,
    /// Take out the soft grains that pass a plane: a point, and a normal away from the grains
    #[arg(long, value_name = "X,Y,Z,NX,NY,NZ", allow_hyphen_values = true)]
    outlet: Vec<String>,
}

impl WallOptions {
    /// Planes come first, and then obstacles, cylinders and plates.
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
        for text in &self.cylinder {
            let cylinder = |all: &[f64]| {
                Wall::cylinder(
                    vector(&all[..dim]),
                    vector(&all[dim..2 * dim]),
                    all[2 * dim],
                )
            };
            builder = builder.wall(parse(("--cylinder", text), 2 * dim + 1, cylinder)?);
        }
        for text in &self.plate {
            let plate = |all: &[f64]| {
                Wall::plate(
                    vector(&all[..dim]),
                    vector(&all[dim..2 * dim]),
                    all[2 * dim],
                )
            };
            builder = builder.wall(parse(("--plate", text), 2 * dim + 1, plate)?);
        }
        for text in &self.outlet {
            let count = 2 * dim;
            let all = numbers_in(text).filter(|all| all.len() == count).ok_or_else(|| {
format!("--outlet is {text}, and in this scene must be {count} numbers with commas between")
})?;
            builder = builder.outlet(Outlet::beyond(vector(&all[..dim]), vector(&all[dim..])));
        }
        Ok(builder)
    }
}

fn numbers_in(text: &str) -> Option<Vec<f64>> {
    text.split(',')
        .map(|part| part.trim().parse().ok())
        .collect()
}

/// A wall from `count` numbers, which a restitution may follow.
fn parse(
    (option, text): (&str, &str),
    count: usize,
    wall: impl Fn(&[f64]) -> Wall,
) -> Result<Wall> {
    let numbers = numbers_in(text);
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
