//! Walls, inlets and outlets, which a stage can change by name.

use super::bodies::{dress, label};
use super::fields::{self, Meshes};
use super::labels::Labels;
use super::node::{Node, Read};
use crate::scene::{Scatter, Sizes};
use crate::{Inlet, Outlet, Simulation, SimulationBuilder, Solver, Wall};

/// Enough grains for an inlet to copy a distribution of sizes.
const TEMPLATES: usize = 1024;

/// The shapes of walls, and the keys that describe each.
const SHAPES: [(&str, &str); 10] = [
    ("plane", "point normal"),
    ("sphere", "centre radius inside"),
    ("cylinder", "point axis radius"),
    ("pillar", "point axis radius"),
    ("plate", "centre normal radius"),
    ("box", "min max inside"),
    ("can", "centre axis radius length inside"),
    ("capsule", "centre axis radius length inside"),
    ("torus", "centre axis radius tube_radius inside"),
    ("mesh", "file scale offset resolution inside"),
];

/// Those of the scene itself, or of one stage. A part with no name has an empty one.
#[derive(Debug, Default)]
pub struct Parts {
    pub walls: Vec<(String, Wall)>,
    pub inlets: Vec<(String, Inlet)>,
    pub outlets: Vec<(String, Outlet)>,
}

/// What is needed to read a part and to check it.
pub struct Context<'a> {
    pub labels: &'a mut Labels,
    pub solver: Solver,
    /// Each inlet takes the next one.
    pub seed: u64,
    pub meshes: &'a Meshes,
}

impl Context<'_> {
    pub fn dim(&self) -> usize {
        self.labels.domain.dim()
    }

    /// Tries a setting by itself, so that its error can be given a line.
    pub fn check(
        &self,
        node: &Node,
        set: impl FnOnce(SimulationBuilder) -> SimulationBuilder,
    ) -> Read<()> {
        let bare = Simulation::builder([])
            .domain(self.labels.domain)
            .solver(self.solver);
        set(bare)
            .parts()
            .map(drop)
            .map_err(|error| node.blame(error))
    }

    pub fn parts(&mut self, table: &Node) -> Read<Parts> {
        let (mut parts, mut names) = (Parts::default(), Vec::new());
        let mut name = |node: &Node| {
            let name = node.read("name", Node::name)?.unwrap_or_default();
            if !name.is_empty() && names.contains(&name) {
                return Err(node.flaw(format!("another part is already named {name:?}")));
            }
            names.push(name.clone());
            Ok(name)
        };
        for node in table.all("wall") {
            let wall = self.wall(node)?;
            self.check(node, |bare| bare.wall(wall.clone()))?;
            parts.walls.push((name(node)?, wall));
        }
        for node in table.all("inlet") {
            let inlet = self.inlet(node)?;
            self.check(node, |bare| bare.inlet(inlet.clone()))?;
            parts.inlets.push((name(node)?, inlet));
        }
        for node in table.all("outlet") {
            let outlet = self.outlet(node)?;
            self.check(node, |bare| bare.outlet(outlet))?;
            parts.outlets.push((name(node)?, outlet));
        }
        self.labels.columns.flow |= parts.inlets.len() + parts.outlets.len() > 0;
        Ok(parts)
    }

    fn wall(&mut self, node: &Node) -> Read<Wall> {
        let (dim, shape) = (self.dim(), node.need("shape")?);
        let (vector, radius) = (
            |key| node.need(key)?.vector(dim),
            || node.need("radius")?.amount(),
        );
        let is_own = |keys: &str, key: &str| keys.split(' ').any(|own| own == key);
        let own = shape.choice(&SHAPES)?;
        for key in SHAPES.iter().flat_map(|(_, keys)| keys.split(' ')) {
            if !is_own(own, key) {
                node.forbid(key, &format!("does not apply to a {}", shape.text()?))?;
            }
        }
        // In 2D, the axis of a drum stands out of the plane unless told.
        let axis = || {
            if dim == 2 && !node.has("axis") {
                Ok([0.0, 0.0, 1.0])
            } else {
                vector("axis")
            }
        };
        let mut wall = match shape.text()? {
            "plane" => Wall::plane(vector("point")?, vector("normal")?),
            "sphere" if !fields::holds_inside(node)? => Wall::sphere(vector("centre")?, radius()?),
            "cylinder" => Wall::cylinder(vector("point")?, axis()?, radius()?),
            "pillar" => Wall::pillar(vector("point")?, axis()?, radius()?),
            "plate" => Wall::plate(vector("centre")?, vector("normal")?, radius()?),
            _ if dim == 2 => return Err(shape.flaw("is a distance field, which needs a 3D scene")),
            other => Wall::field(fields::read(node, other, self.meshes)?),
        };
        if let Some(restitution) = node.read("restitution", Node::number)? {
            wall = wall.with_restitution(restitution);
        }
        if let Some(name) = node.read("type", Node::name)? {
            wall = wall.with_kind(self.labels.admit(&name));
        }
        if node.has("velocity") {
            wall = wall.with_velocity(vector("velocity")?);
        }
        if node.has("pivot") || node.has("spin") {
            wall = wall.with_rotation(vector("pivot")?, node.need("spin")?.spin(dim)?);
        }
        if node.has("amplitude") || node.has("frequency") {
            wall = wall.with_vibration(vector("amplitude")?, node.need("frequency")?.amount()?);
        }
        Ok(wall)
    }

    fn inlet(&mut self, node: &Node) -> Read<Inlet> {
        self.seed = self.seed.wrapping_add(1);
        let (dim, seed) = (
            self.dim(),
            node.read("seed", Node::seed)?.unwrap_or(self.seed),
        );
        let sizes: Sizes = node.read("sizes", Node::parsed)?.unwrap_or_default();
        let count = if sizes == Sizes::Equal { 1 } else { TEMPLATES };
        let diameter = node.read("diameter", Node::positive)?.unwrap_or(1.0);
        let mut grains = Scatter {
            count,
            dim,
            sizes,
            diameter,
            seed,
        }
        .unplaced()
        .map_err(|error| node.blame(error))?;
        if !node.has("type") {
            label(&mut grains, self.labels);
        }
        dress(node, &mut grains, dim, self.labels)?;
        let (min, max) = (
            node.need("min")?.vector(dim)?,
            node.need("max")?.vector(dim)?,
        );
        let inlet = Inlet::new(min, max, node.need("rate")?.amount()?, grains).with_seed(seed);
        Ok(match node.read("limit", Node::count)? {
            Some(limit) => inlet.with_limit(limit),
            None => inlet,
        })
    }

    fn outlet(&self, node: &Node) -> Read<Outlet> {
        let vector = |key| node.need(key)?.vector(self.dim());
        if node.has("min") || node.has("max") {
            node.forbid(
                "point normal",
                "does not apply to an outlet between corners",
            )?;
            return Ok(Outlet::within(vector("min")?, vector("max")?));
        }
        Ok(Outlet::beyond(vector("point")?, vector("normal")?))
    }

    /// A vector, or a number that pulls down.
    pub fn gravity(&self, node: &Node) -> Read<[f64; 3]> {
        let mut gravity = [0.0; 3];
        match node.number() {
            Ok(down) if down < 0.0 => {
                return Err(node.flaw(format!(
                    "is {down}, which would pull up; give {} to pull down, or a vector",
                    -down
                )));
            }
            Ok(down) => gravity[self.dim() - 1] -= down,
            Err(_) if node.list().is_ok_and(|parts| parts.len() == 3) => {
                gravity = node.vector(3)?
            }
            Err(_) if !node.list().is_ok_and(|parts| parts.len() == self.dim()) => {
                let dim = self.dim();
                return Err(node.flaw(format!(
                    "takes one number or {dim}, since the scene is {dim}D"
                )));
            }
            Err(_) => gravity = node.vector(self.dim())?,
        }
        self.check(node, |bare| bare.gravity(gravity))
            .map(|()| gravity)
    }
}
