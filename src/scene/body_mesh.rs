//! The meshes that are drawn in place of bodies.

use std::ops::Range;

use super::proxy::Proxy;
use crate::query::Mesh;
use crate::{Checkpoint, Result};

/// A mesh that is drawn in place of some bodies. They still collide as boxes or spheres.
#[derive(Clone, Debug)]
pub struct BodyMesh {
    /// The ids of those bodies.
    pub ids: Range<u64>,
    /// The mesh in a body's own frame, at the size that suits a body of `radius`.
    pub mesh: Mesh,
    pub radius: f64,
}

impl BodyMesh {
    pub fn new(ids: Range<u64>, proxy: &Proxy) -> Self {
        Self {
            ids,
            mesh: proxy.mesh().clone(),
            radius: proxy.particle().radius,
        }
    }

    /// Stores it as two lists: the range of ids and then the triangles, and the radius and then the
    /// vertices.
    pub fn keep(&self, number: usize, checkpoint: &mut Checkpoint) {
        let corners = self
            .mesh
            .triangles()
            .iter()
            .flatten()
            .map(|&at| i64::from(at));
        let whole = [self.ids.start as i64, self.ids.end as i64]
            .into_iter()
            .chain(corners);
        let [indices, lengths] = sections(number);
        checkpoint.keep(&indices, &whole.collect::<Vec<_>>());
        checkpoint.keep(
            &lengths,
            &[&[self.radius], self.mesh.vertices().as_flattened()].concat(),
        );
    }

    pub fn kept(number: usize, checkpoint: &Checkpoint) -> Result<Option<Self>> {
        let [indices, lengths] = sections(number);
        let indices: Vec<i64> = checkpoint.kept(&indices)?.unwrap_or_default();
        let lengths: Vec<f64> = checkpoint.kept(&lengths)?.unwrap_or_default();
        let (&[first, end, ref corners @ ..], &[radius, ref vertices @ ..]) =
            (&indices[..], &lengths[..])
        else {
            return Ok(None);
        };
        let triangles = corners
            .as_chunks()
            .0
            .iter()
            .map(|three: &[i64; 3]| three.map(|at| at as u32));
        let mesh = Mesh::new(vertices.as_chunks().0.to_vec(), triangles.collect())?;
        Ok(Some(Self {
            ids: first as u64..end as u64,
            mesh,
            radius,
        }))
    }
}

fn sections(number: usize) -> [String; 2] {
    ["indices", "lengths"].map(|part| format!("labels/mesh/{number}/{part}"))
}
