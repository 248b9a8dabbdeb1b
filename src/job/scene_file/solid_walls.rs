//! Walls that are meshes, or solids with a distance field: boxes, cans, capsules and tori.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use super::node::{Node, Read};
use crate::Wall;
use crate::contact::{Surface, direction_of};
use crate::query::{Ball, DistanceField, Mesh, OrientedBox};

const DEFAULT_RESOLUTION: u64 = 64;

/// The walls' meshes.
#[derive(Clone, Debug, Default)]
pub struct Meshes {
    /// By their files' names as the scene spells them.
    pub by_name: BTreeMap<String, Mesh>,
    /// Whether they become sampled distance fields, as in a job that an older release began.
    pub are_sampled: bool,
}

/// The key `file` of every wall and inlet in the scene or in one of its stages, with the name that it gives.
pub fn mesh_files(root: &Node) -> impl Iterator<Item = (&Node, &str)> {
    let tables = root.all("stage").iter().chain([root]);
    let parts = tables.flat_map(|table| table.all("wall").iter().chain(table.all("inlet")));
    let files = parts.filter_map(|part| part.get("file"));
    files.filter_map(|file| Some((file, file.text().ok()?)))
}

/// A `[[wall]]` of this shape.
pub fn read(node: &Node, shape: &str, meshes: &Meshes) -> Read<Wall> {
    let vector = |key| node.require(key)?.vector(3);
    let size = |key| node.require(key)?.non_negative();
    let field = match shape {
        "sphere" => Ball::new(vector("centre")?, size("radius")?).map(Into::into),
        "box" => {
            let min = vector("min")?;
            let max = vector("max")?;
            if (0..3).any(|axis| min[axis] > max[axis]) {
                let reason = format!("is {max:?}, and must be nowhere below min, {min:?}");
                return Err(node.require("max")?.error(reason));
            }
            let centre = std::array::from_fn(|axis| 0.5 * (min[axis] + max[axis]));
            let half = std::array::from_fn(|axis| 0.5 * (max[axis] - min[axis]));
            OrientedBox::new(centre, half, [0.0, 0.0, 0.0, 1.0]).map(Into::into)
        }
        "mesh" => {
            let mesh = placed_mesh(node, meshes)?;
            let resolution = node.read("resolution", Node::count)?;
            if !meshes.are_sampled {
                let mut wall = Wall::mesh(&mesh).map_err(|error| node.locate(error))?;
                if let Surface::Mesh(surface) = &mut wall.surface {
                    surface.holds_inside = holds_inside(node)?;
                }
                return Ok(wall);
            }
            let resolution = resolution
                .unwrap_or(DEFAULT_RESOLUTION)
                .min(u32::MAX.into());
            DistanceField::from_mesh(&mesh, resolution as u32)
        }
        _ => {
            let centre = vector("centre")?;
            let axis = vector("axis")?;
            let radius = size("radius")?;
            match shape {
                "torus" => DistanceField::torus(centre, axis, radius, size("tube_radius")?),
                "capsule" => DistanceField::capsule(centre, axis, radius, size("length")?),
                _ => DistanceField::cylinder(centre, axis, radius, size("length")?),
            }
        }
    };
    let field = field.map_err(|error| node.locate(error))?;
    Ok(Wall::field(match holds_inside(node)? {
        true => field.inverted(),
        false => field,
    }))
}

/// The table's mesh after `scale`, `rotate` and `offset`.
pub fn placed_mesh(node: &Node, meshes: &Meshes) -> Read<Mesh> {
    let mesh = &meshes.by_name[node.require("file")?.text()?];
    let scale = node.read("scale", Node::positive)?.unwrap_or(1.0);
    let offset = DVec3::from(node.read("offset", |at| at.vector(3))?.unwrap_or_default());
    let turn = node.read("rotate", rotation)?;
    let placed = mesh.map(|vertex| {
        let scaled = DVec3::from(vertex) * scale;
        (turn.map_or(scaled, |turn| turn * scaled) + offset).into()
    });
    placed.map_err(|error| node.locate(error))
}

fn rotation(node: &Node) -> Read<DQuat> {
    let numbers: Vec<f64> = node.list()?.iter().map(Node::number).collect::<Read<_>>()?;
    match numbers[..] {
        [x, y, z, degrees] if direction_of([x, y, z]).is_normalized() && degrees.is_finite() => Ok(
            DQuat::from_axis_angle(direction_of([x, y, z]), degrees.to_radians()),
        ),
        _ => Err(node.error(
            "takes an axis that is not zero and an angle in degrees, such as [0, 0, 1, 90]",
        )),
    }
}

/// Whether the wall is a container, which bodies stay inside.
pub fn holds_inside(node: &Node) -> Read<bool> {
    Ok(node.read("inside", Node::boolean)? == Some(true))
}
