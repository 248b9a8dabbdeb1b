//! Distance fields in a checkpoint. For a mesh, the triangles are stored and the grid is sampled
//! again.

use std::sync::Arc;

use glam::DQuat;

use super::analytic::Analytic;
use super::grid::Grid;
use super::{DistanceField, Figure};
use crate::query::mesh::Mesh;
use crate::stored::{Stored, Words, stored};

stored! { Analytic { half, ring, rounding } }
stored! { enum Figure { 0 => HalfSpace, 1 => Analytic(analytic), 2 => Sampled(grid) } }

impl Stored for Arc<Grid> {
    fn put(&self, words: &mut Vec<u64>) {
        self.mesh.vertices().to_vec().put(words);
        self.mesh.triangles().to_vec().put(words);
        self.resolution.put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (vertices, triangles, resolution) = Stored::take(words)?;
        let mesh = Mesh::new(vertices, triangles).ok()?;
        Grid::new(&mesh, resolution).ok().map(Arc::new)
    }
}

impl Stored for Box<DistanceField> {
    fn put(&self, words: &mut Vec<u64>) {
        self.figure.put(words);
        (self.centre, self.turn.to_array(), self.is_inverted).put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (figure, centre, turn, is_inverted) = Stored::take(words)?;
        let field = DistanceField {
            figure,
            centre,
            turn: DQuat::from_array(turn),
            is_inverted,
        };
        (field.turn.is_normalized() && field.half_extents().is_finite()).then(|| Box::new(field))
    }
}
