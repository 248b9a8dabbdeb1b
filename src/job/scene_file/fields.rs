//! Walls that are distance fields, and the meshes that they are sampled from.

use std::collections::BTreeMap;

use super::node::{Node, Read};
use super::{SceneFile, unreadable};
use crate::io::read_mesh;
use crate::query::{Ball, DistanceField, Mesh, OrientedBox};
use crate::{Checkpoint, Result};

const USUAL_RESOLUTION: u64 = 64;

/// By their files' names, as the scene spells them.
pub type Meshes = BTreeMap<String, Mesh>;

impl SceneFile {
    /// The `file` of each wall of any stage, and its text.
    pub(super) fn mesh_files(&self) -> impl Iterator<Item = (&Node, &str)> {
        let tables = self.root.all("stage").iter().chain([&self.root]);
        let files =
            (tables.flat_map(|table| table.all("wall"))).filter_map(|wall| wall.get("file"));
        files.filter_map(|file| Some((file, file.text().ok()?)))
    }

    pub(super) fn read_meshes(&self) -> Result<Meshes> {
        let read = |(file, name): (&Node, &str)| {
            let mesh = read_mesh(self.folder().join(name)).map_err(|error| file.blame(error));
            Ok((name.to_owned(), self.located(mesh)?))
        };
        self.mesh_files().map(read).collect()
    }

    /// A resumed job then needs none of the files, even for a stage that has not begun.
    pub(super) fn keep_meshes(&self, checkpoint: &mut Checkpoint) {
        for (name, mesh) in &self.meshes {
            let corners = mesh.faces().flat_map(|face| face.corners());
            let numbers: Vec<f64> = corners.flatten().collect();
            checkpoint.keep(&format!("job/mesh/{name}"), &numbers);
        }
    }

    pub(super) fn kept_meshes(&self, checkpoint: &Checkpoint) -> Result<Meshes> {
        let kept = |(_, name): (&Node, &str)| {
            let numbers: Option<Vec<f64>> = checkpoint.kept(&format!("job/mesh/{name}"))?;
            let corners = numbers.as_deref().unwrap_or_default().as_chunks().0;
            let mesh = Mesh::welded(corners.as_chunks().0).map_err(unreadable)?;
            Ok((name.to_owned(), mesh))
        };
        self.mesh_files().map(kept).collect()
    }
}

/// The solid of a `[[wall]]` of this shape.
pub fn read(node: &Node, shape: &str, meshes: &Meshes) -> Read<DistanceField> {
    let vector = |key| node.need(key)?.vector(3);
    let size = |key| node.need(key)?.amount();
    let field = match shape {
        "sphere" => Ball::new(vector("centre")?, size("radius")?).map(Into::into),
        "box" => {
            let (min, max) = (vector("min")?, vector("max")?);
            if (0..3).any(|axis| min[axis] > max[axis]) {
                let reason = format!("is {max:?}, and must be nowhere below min, {min:?}");
                return Err(node.need("max")?.flaw(reason));
            }
            let centre = std::array::from_fn(|axis| 0.5 * (min[axis] + max[axis]));
            let half = std::array::from_fn(|axis| 0.5 * (max[axis] - min[axis]));
            OrientedBox::new(centre, half, [0.0, 0.0, 0.0, 1.0]).map(Into::into)
        }
        "mesh" => {
            let mesh = &meshes[node.need("file")?.text()?];
            let scale = node.read("scale", Node::positive)?.unwrap_or(1.0);
            let offset = node.read("offset", |at| at.vector(3))?.unwrap_or_default();
            let resolution = node.read("resolution", Node::count)?;
            let resolution = resolution.unwrap_or(USUAL_RESOLUTION).min(u32::MAX.into());
            mesh.map(|vertex| std::array::from_fn(|axis| vertex[axis] * scale + offset[axis]))
                .and_then(|mesh| DistanceField::from_mesh(&mesh, resolution as u32))
        }
        _ => {
            let (centre, axis, radius) = (vector("centre")?, vector("axis")?, size("radius")?);
            match shape {
                "torus" => DistanceField::torus(centre, axis, radius, size("tube_radius")?),
                "capsule" => DistanceField::capsule(centre, axis, radius, size("length")?),
                _ => DistanceField::cylinder(centre, axis, radius, size("length")?),
            }
        }
    };
    let field = field.map_err(|error| node.blame(error))?;
    Ok(match holds_inside(node)? {
        true => field.inverted(),
        false => field,
    })
}

pub fn holds_inside(node: &Node) -> Read<bool> {
    Ok(node.read("inside", Node::truth)? == Some(true))
}
