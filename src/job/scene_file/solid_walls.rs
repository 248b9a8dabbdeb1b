//! Walls that are solids with a distance field: boxes, cans, capsules, tori and meshes.

use std::collections::BTreeMap;

use super::node::{Node, Read};
use crate::query::{Ball, DistanceField, Mesh, OrientedBox};

const DEFAULT_RESOLUTION: u64 = 64;

/// The walls' meshes, by their files' names as the scene spells them.
pub type Meshes = BTreeMap<String, Mesh>;

/// The key `file` of every wall in the scene or in one of its stages, with the name that it gives.
pub fn mesh_files(root: &Node) -> impl Iterator<Item = (&Node, &str)> {
    let tables = root.all("stage").iter().chain([root]);
    let files = (tables.flat_map(|table| table.all("wall"))).filter_map(|wall| wall.get("file"));
    files.filter_map(|file| Some((file, file.text().ok()?)))
}

/// The solid of a `[[wall]]` of this shape.
pub fn read(node: &Node, shape: &str, meshes: &Meshes) -> Read<DistanceField> {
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
            let mesh = &meshes[node.require("file")?.text()?];
            let scale = node.read("scale", Node::positive)?.unwrap_or(1.0);
            let offset = node.read("offset", |at| at.vector(3))?.unwrap_or_default();
            let resolution = node.read("resolution", Node::count)?;
            let resolution = resolution
                .unwrap_or(DEFAULT_RESOLUTION)
                .min(u32::MAX.into());
            mesh.map(|vertex| std::array::from_fn(|axis| vertex[axis] * scale + offset[axis]))
                .and_then(|mesh| DistanceField::from_mesh(&mesh, resolution as u32))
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
    Ok(match holds_inside(node)? {
        true => field.inverted(),
        false => field,
    })
}

/// Whether the wall is a container, which bodies stay inside.
pub fn holds_inside(node: &Node) -> Read<bool> {
    Ok(node.read("inside", Node::boolean)? == Some(true))
}
