//! A scene's parts: its walls, inlets and outlets, which a stage can change by name.

use super::node::{Node, Read};
use super::solid_walls::{self, Meshes};
use crate::contact::Motion;
use crate::io::Labels;
use crate::{Inlet, Outlet, Probe, Simulation, SimulationBuilder, Solver, Wall};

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
    ("mesh", "file scale rotate offset resolution inside"),
];

/// The parts of the scene itself, or of one stage, with their names. A name may be empty.
#[derive(Debug, Default)]
pub struct Parts {
    pub walls: Vec<(String, Wall)>,
    pub inlets: Vec<(String, Inlet)>,
    pub outlets: Vec<(String, Outlet)>,
}

/// The new motion that a stage gives to a wall that is already there.
#[derive(Debug)]
pub struct MotionChange {
    pub name: String,
    motion: Motion,
    has_pivot: bool,
}

impl MotionChange {
    pub fn apply(&self, mut wall: Wall) -> Wall {
        let pivot = if self.has_pivot {
            self.motion.pivot
        } else {
            wall.motion.pivot
        };
        wall.motion = Motion {
            pivot,
            ..self.motion
        };
        wall
    }
}

/// Whether a stage's `[[wall]]` only changes the motion of the wall that it names.
pub fn is_motion_change(table: &Node, wall: &Node) -> bool {
    table.key() == "stage" && wall.has("name") && !wall.has("shape")
}

/// The tables that describe whole walls, in the order of [`Parts::walls`].
pub fn shaped_walls(table: &Node) -> impl Iterator<Item = &Node> {
    table
        .all("wall")
        .iter()
        .filter(|wall| !is_motion_change(table, wall))
}

/// Refuses a `shape` that is not among the `shapes`, and the keys that describe only the others.
pub fn forbid_other_shapes(table: &Node, shape: &Node, shapes: &[(&str, &str)]) -> Read<()> {
    let allowed_keys = shape.choice(shapes)?;
    for key in shapes.iter().flat_map(|(_, keys)| keys.split(' ')) {
        if !allowed_keys.split(' ').any(|allowed| allowed == key) {
            table.forbid(key, &format!("does not apply to a {}", shape.text()?))?;
        }
    }
    Ok(())
}

/// What is needed to read a part and to check it.
pub struct Context<'a> {
    pub labels: &'a mut Labels,
    pub solver: Solver,
    /// It counts up from the scene's seed, and gives each inlet its default seed.
    pub seed: u64,
    pub meshes: &'a Meshes,
}

impl Context<'_> {
    pub fn dim(&self) -> usize {
        self.labels.domain.dim()
    }

    /// Validates one setting on an empty simulation. An error can then only be about that setting,
    /// and is given the line of `node`.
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
            .map_err(|error| node.locate(error))
    }

    pub fn parts(&mut self, table: &Node) -> Read<Parts> {
        let mut parts = Parts::default();
        let mut names = Vec::new();
        let mut name = |node: &Node| {
            let name = node.read("name", Node::name)?.unwrap_or_default();
            if !name.is_empty() && names.contains(&name) {
                return Err(node.error(format!("another part is already named {name:?}")));
            }
            names.push(name.clone());
            Ok(name)
        };
        for node in shaped_walls(table) {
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
        let dim = self.dim();
        let shape = node.require("shape")?;
        let vector = |key| node.require(key)?.vector(dim);
        let radius = || node.require("radius")?.non_negative();
        forbid_other_shapes(node, shape, &SHAPES)?;
        // In 2D, a cylinder's axis is normal to the plane by default, which makes it a circle.
        let axis = || {
            if dim == 2 && !node.has("axis") {
                Ok([0.0, 0.0, 1.0])
            } else {
                vector("axis")
            }
        };
        let mut wall = match shape.text()? {
            "plane" => Wall::plane(vector("point")?, vector("normal")?),
            "sphere" if !solid_walls::holds_inside(node)? => {
                Wall::sphere(vector("centre")?, radius()?)
            }
            "cylinder" => Wall::cylinder(vector("point")?, axis()?, radius()?),
            "pillar" => Wall::pillar(vector("point")?, axis()?, radius()?),
            "plate" => Wall::plate(vector("centre")?, vector("normal")?, radius()?),
            "mesh" if dim == 2 => return Err(shape.error("is a mesh, which needs a 3D scene")),
            _ if dim == 2 => return Err(shape.error("is a distance field, which needs a 3D scene")),
            other => solid_walls::read(node, other, self.meshes)?,
        };
        if let Some(restitution) = node.read("restitution", Node::number)? {
            wall = wall.with_restitution(restitution);
        }
        if let Some(name) = node.read("type", Node::name)? {
            wall = wall.with_kind(self.labels.register(&name));
        }
        if node.has("spin") {
            node.require("pivot")?;
        }
        self.with_motion(node, wall)
    }

    pub fn motion_change(&self, node: &Node) -> Read<MotionChange> {
        let reason = "needs a shape; a wall with a name and no shape takes only a new motion";
        for keys in SHAPES
            .iter()
            .map(|(_, keys)| *keys)
            .chain(["type restitution"])
        {
            node.forbid(keys, reason)?;
        }
        let stand_in = self.with_motion(node, Wall::sphere(self.labels.domain.min(), 0.0))?;
        self.check(node, |bare| bare.wall(stand_in.clone()))?;
        Ok(MotionChange {
            name: node.require("name")?.name()?,
            motion: stand_in.motion,
            has_pivot: node.has("pivot"),
        })
    }

    fn with_motion(&self, node: &Node, mut wall: Wall) -> Read<Wall> {
        let dim = self.dim();
        let vector = |key| node.require(key)?.vector(dim);
        let or_zero = |key| Read::Ok(node.read(key, |node| node.vector(dim))?.unwrap_or_default());
        let spin = node
            .read("spin", |spin| spin.spin(dim))?
            .unwrap_or_default();
        wall = wall
            .with_velocity(or_zero("velocity")?)
            .with_surface_velocity(or_zero("surface_velocity")?)
            .with_rotation(or_zero("pivot")?, spin);
        if node.has("force") || node.has("max_speed") {
            wall = wall.with_servo(vector("force")?, node.require("max_speed")?.positive()?);
        }
        if node.has("amplitude") || node.has("frequency") {
            wall = wall.with_vibration(
                vector("amplitude")?,
                node.require("frequency")?.non_negative()?,
            );
        }
        Ok(wall)
    }

    fn outlet(&self, node: &Node) -> Read<Outlet> {
        let vector = |key| node.require(key)?.vector(self.dim());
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
                return Err(node.error(format!(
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
                return Err(node.error(format!(
                    "takes one number or {dim}, since the scene is {dim}D"
                )));
            }
            Err(_) => gravity = node.vector(self.dim())?,
        }
        self.check(node, |bare| bare.gravity(gravity))
            .map(|()| gravity)
    }
}

pub fn probe(node: &Node, dim: usize) -> Read<Probe> {
    let vector = |key| node.require(key)?.vector(dim);
    if node.has("min") || node.has("max") {
        node.forbid(
            "point normal radius",
            "does not apply to a probe between corners",
        )?;
        return Ok(Probe::within(vector("min")?, vector("max")?));
    }
    let radius = node
        .read("radius", Node::positive)?
        .unwrap_or(f64::INFINITY);
    Ok(Probe::through(vector("point")?, vector("normal")?, radius))
}
