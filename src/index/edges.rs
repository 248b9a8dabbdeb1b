//! The edges of a mesh, and which of them share a vertex.

use crate::query::Mesh;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Edges {
    mesh: Mesh,
    /// The two vertices of each edge, the lower first.
    ends: Vec<[u32; 2]>,
    /// The edges at vertex `v` are `fans[starts[v]..starts[v + 1]]`.
    fans: Vec<u32>,
    starts: Vec<u32>,
}

impl Edges {
    pub fn of(mesh: &Mesh) -> Self {
        let sides = mesh
            .triangles()
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut ends: Vec<_> = sides
            .map(|[from, to]| [from.min(to), from.max(to)])
            .collect();
        ends.sort_unstable();
        ends.dedup();
        let each = ends.iter().zip(0..);
        let mut fans: Vec<_> = each
            .flat_map(|(ends, edge)| ends.map(|end| (end, edge)))
            .collect();
        fans.sort_unstable();
        let start = |vertex| fans.partition_point(|&(end, _)| (end as usize) < vertex) as u32;
        Self {
            mesh: mesh.clone(),
            ends,
            starts: (0..=mesh.vertices().len()).map(start).collect(),
            fans: fans.into_iter().map(|(_, edge)| edge).collect(),
        }
    }

    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn ends(&self, edge: u32) -> [u32; 2] {
        self.ends[edge as usize]
    }

    /// The other edges that share a vertex with this one.
    pub fn neighbours(&self, edge: u32) -> impl Iterator<Item = u32> {
        let fan = |end: u32| {
            let [from, to] = [0, 1].map(|next| self.starts[end as usize + next] as usize);
            &self.fans[from..to]
        };
        let all = self.ends(edge).into_iter().flat_map(fan).copied();
        all.filter(move |&other| other != edge)
    }

    /// Refuses a mesh whose triangles differ from those that the edges were listed from.
    pub fn check(&self, which: &str, mesh: &Mesh) -> Result<()> {
        // `Mesh::map` shares the triangles, so equal pointers usually save comparing them.
        let old = self.mesh.triangles();
        let new = mesh.triangles();
        if std::ptr::eq(old, new) || old == new {
            return Ok(());
        }
        let reason = format!(
            "the {which} has {} triangles that are not the {} it began with; only its vertices may \
             move, so check the order of the meshes, or start a new Proximity",
            new.len(),
            old.len()
        );
        Err(Error::setting("mesh", reason))
    }
}
