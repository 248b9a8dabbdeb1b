//! The meshes that are drawn in place of bodies.

use std::ops::Range;

use crate::query::Mesh;
use crate::scene::Proxy;
use crate::{Checkpoint, Result};

#[derive(Clone, Debug)]
pub struct Skin {
    pub ids: Range<u64>,
    /// In the axes of a body of this radius.
    pub mesh: Mesh,
    pub radius: f64,
}

impl Skin {
    pub fn new(ids: Range<u64>, proxy: &Proxy) -> Self {
        let (mesh, radius) = (proxy.mesh().clone(), proxy.particle().radius);
        Self { ids, mesh, radius }
    }

    pub(super) fn keep(&self, number: usize, checkpoint: &mut Checkpoint) {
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

    pub(super) fn kept(number: usize, checkpoint: &Checkpoint) -> Result<Option<Self>> {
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
