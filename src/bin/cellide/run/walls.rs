//! The options that add walls and outlets. Each becomes a `[[wall]]` or an `[[outlet]]` of the scene.

use cellide::job::SceneFile;
use toml::Table;

use super::start::set;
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

/// How one option's list of numbers maps to the keys of a table.
struct Layout {
    flag: &'static str,
    /// The wall's shape, or None for an outlet.
    shape: Option<&'static str>,
    /// The first keys, which each take as many numbers as the scene has dimensions.
    vectors: &'static [&'static str],
    /// Whether a radius follows them.
    has_radius: bool,
}

const PLANE: Layout = Layout {
    flag: "--plane",
    shape: Some("plane"),
    vectors: &["point", "normal"],
    has_radius: false,
};
const OBSTACLE: Layout = Layout {
    flag: "--obstacle",
    shape: Some("sphere"),
    vectors: &["centre"],
    has_radius: true,
};
const CYLINDER: Layout = Layout {
    flag: "--cylinder",
    shape: Some("cylinder"),
    vectors: &["point", "axis"],
    has_radius: true,
};
const PLATE: Layout = Layout {
    flag: "--plate",
    shape: Some("plate"),
    vectors: &["centre", "normal"],
    has_radius: true,
};
const OUTLET: Layout = Layout {
    flag: "--outlet",
    shape: None,
    vectors: &["point", "normal"],
    has_radius: false,
};

impl WallOptions {
    /// The walls go after the scene's own: planes first, and then obstacles, cylinders and plates.
    pub fn apply(&self, scene: &mut SceneFile) -> Result {
        let options = [
            (PLANE, &self.plane),
            (OBSTACLE, &self.obstacle),
            (CYLINDER, &self.cylinder),
            (PLATE, &self.plate),
            (OUTLET, &self.outlet),
        ];
        // Finding the dimension may mean reading a particle file.
        if options.iter().all(|(_, values)| values.is_empty()) {
            return Ok(());
        }
        let dim = scene.dim()?;
        for (layout, values) in options {
            let key = if layout.shape.is_some() {
                "wall"
            } else {
                "outlet"
            };
            for text in values {
                let table = layout.table(text, dim)?;
                set(scene, key, Some(vec![table]))
                    .map_err(|error| format!("{} {text}: {error}", layout.flag))?;
            }
        }
        Ok(())
    }
}

impl Layout {
    fn table(&self, text: &str, dim: usize) -> Result<Table> {
        let is_wall = self.shape.is_some();
        let needed = self.vectors.len() * dim + usize::from(self.has_radius);
        let numbers: Option<Vec<f64>> = text
            .split(',')
            .map(|part| part.trim().parse().ok())
            .collect();
        let fits =
            |numbers: &Vec<f64>| numbers.len() == needed || is_wall && numbers.len() == needed + 1;
        let Some(numbers) = numbers.filter(fits) else {
            let optional = if is_wall {
                ", and then a restitution if wanted"
            } else {
                ""
            };
            return Err(format!(
                "{} is {text}, and in this scene must be {needed} numbers with commas between{optional}",
                self.flag
            )
            .into());
        };

        let mut table = Table::new();
        if let Some(shape) = self.shape {
            table.insert("shape".to_owned(), shape.into());
        }
        for (&key, vector) in self.vectors.iter().zip(numbers.chunks(dim)) {
            table.insert(key.to_owned(), vector.to_vec().into());
        }
        if self.has_radius {
            table.insert("radius".to_owned(), numbers[needed - 1].into());
        }
        if let Some(&restitution) = numbers.get(needed) {
            table.insert("restitution".to_owned(), restitution.into());
        }
        Ok(table)
    }
}
