//! Welding a mesh's vertices, dropping doubled triangles, and winding the rest alike.

use glam::DVec3;

use super::Dropped;
use crate::query::Mesh;

/// Vertices are welded if they round to the same multiple of this share of the mesh's size. It is
/// coarse enough for STL's f32.
const WELD_TOLERANCE: f64 = 1.0 / (1 << 21) as f64;

/// Also drops the triangles that welding leaves with two equal corners, and the unused vertices.
pub fn weld(mesh: &Mesh, dropped: &mut Dropped) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
    let mut is_used = vec![false; mesh.vertices().len()];
    (mesh.triangles().as_flattened().iter()).for_each(|&at| is_used[at as usize] = true);
    let all = mesh.vertices().iter().map(|&vertex| DVec3::from(vertex));
    let used = all.zip(0_u32..).filter(|&(_, at)| is_used[at as usize]);
    let widen = |[low, high]: [DVec3; 2], (vertex, _)| [low.min(vertex), high.max(vertex)];
    let [low, high] = used.clone().fold([DVec3::MAX, DVec3::MIN], widen);
    let step = WELD_TOLERANCE * (high - low).max_element();
    let cell = |vertex: DVec3| ((vertex - low) / step + 0.5).as_uvec3().to_array();
    let mut cells: Vec<_> = used.map(|(vertex, at)| (cell(vertex), at)).collect();
    cells.sort_unstable();

    let mut vertices = Vec::new();
    let mut welded = vec![0; is_used.len()];
    for same in cells.chunk_by(|a, b| a.0 == b.0) {
        (same.iter()).for_each(|&(_, at)| welded[at as usize] = vertices.len() as u32);
        vertices.push(mesh.vertices()[same[0].1 as usize]);
    }
    let renumbered = (mesh.triangles().iter()).map(|corners| corners.map(|at| welded[at as usize]));
    let triangles: Vec<_> = renumbered
        .filter(|[a, b, c]| a != b && b != c && c != a)
        .collect();
    dropped.degenerate += mesh.triangles().len() - triangles.len();
    (vertices, triangles)
}

/// The same for two triangles that have the same corners and face the same way.
pub fn with_winding(mut corners: [u32; 3]) -> [u32; 3] {
    let least = (0..3).min_by_key(|&at| corners[at]).unwrap_or(0);
    corners.rotate_left(least);
    corners
}

pub fn without_winding(mut corners: [u32; 3]) -> [u32; 3] {
    corners.sort_unstable();
    corners
}

/// Keeps one of the triangles that have each key, and returns how many it dropped.
pub fn drop_doubles(triangles: &mut Vec<[u32; 3]>, key: fn([u32; 3]) -> [u32; 3]) -> usize {
    let before = triangles.len();
    let mut keyed: Vec<_> = triangles
        .drain(..)
        .map(|corners| (key(corners), corners))
        .collect();
    keyed.sort_unstable();
    keyed.dedup_by_key(|&mut (key, _)| key);
    triangles.extend(keyed.iter().map(|&(_, corners)| corners));
    before - triangles.len()
}

/// The *patches* of a closed mesh: the sets of triangles that are joined by edges which no third
/// triangle shares. A solid that touches no other along an edge is one patch.
pub struct Patches {
    /// For each triangle.
    pub numbers: Vec<u32>,
    /// For each patch, whether it is closed by itself.
    pub is_whole: Vec<bool>,
}

/// `None` if the mesh is open. Otherwise this winds each patch as most of its triangles are.
pub fn closed_patches(triangles: &mut [[u32; 3]]) -> Option<Patches> {
    let across = triangles_across(triangles)?;
    const UNSEEN: u32 = u32::MAX;
    let mut patches = Patches {
        numbers: vec![UNSEEN; triangles.len()],
        is_whole: Vec::new(),
    };
    let mut is_flipped = vec![false; triangles.len()];
    let mut members = Vec::new();
    for first in 0..triangles.len() {
        if patches.numbers[first] != UNSEEN {
            continue;
        }
        let number = patches.is_whole.len() as u32;
        patches.numbers[first] = number;
        members.clear();
        members.push(first as u32);
        let mut is_whole = true;
        let mut next = 0;
        while let Some(&own) = members.get(next) {
            next += 1;
            for link in across[own as usize] {
                let Some((other, is_opposed)) = link.neighbour() else {
                    is_whole = false;
                    continue;
                };
                if patches.numbers[other] == UNSEEN {
                    patches.numbers[other] = number;
                    is_flipped[other] = is_flipped[own as usize] ^ is_opposed;
                    members.push(other as u32);
                }
            }
        }
        let flipped = members
            .iter()
            .filter(|&&at| is_flipped[at as usize])
            .count();
        for &at in &members {
            if is_flipped[at as usize] != (2 * flipped > members.len()) {
                triangles[at as usize].swap(1, 2);
            }
        }
        patches.is_whole.push(is_whole);
    }
    Some(patches)
}

/// What lies across an edge: twice a triangle's index, plus one if it is wound the other way.
#[derive(Clone, Copy)]
struct Link(u32);

impl Link {
    /// Four or more triangles share the edge.
    const SHARED: Self = Self(u32::MAX);

    fn neighbour(self) -> Option<(usize, bool)> {
        (self.0 != Self::SHARED.0).then_some((self.0 as usize / 2, self.0 % 2 == 1))
    }
}

/// `None` if some edge borders an odd number of triangles.
fn triangles_across(triangles: &[[u32; 3]]) -> Option<Vec<[Link; 3]>> {
    // An edge's two vertices in order, and then its place among all the triangles' sides.
    let side = |at: usize| [triangles[at / 3][at % 3], triangles[at / 3][(at + 1) % 3]];
    let edge = |at: usize| {
        let [a, b] = side(at);
        [a.min(b), a.max(b), at as u32]
    };
    let mut edges: Vec<[u32; 3]> = (0..3 * triangles.len()).map(edge).collect();
    edges.sort_unstable_by_key(|&[a, b, _]| u64::from(a) << 32 | u64::from(b));
    let mut across = vec![[Link::SHARED; 3]; triangles.len()];
    for same in edges.chunk_by(|a, b| a[..2] == b[..2]) {
        if same.len() % 2 == 1 {
            return None;
        }
        if let &[[.., first], [.., second]] = same {
            // Neighbours that are wound alike run along their edge in opposite directions.
            let is_opposed = u32::from(side(first as usize) == side(second as usize));
            across.as_flattened_mut()[first as usize] = Link(second / 3 * 2 + is_opposed);
            across.as_flattened_mut()[second as usize] = Link(first / 3 * 2 + is_opposed);
        }
    }
    Some(across)
}
