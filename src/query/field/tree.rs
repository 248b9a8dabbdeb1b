//! A bounding volume hierarchy that finds the nearest point of a mesh.

use glam::DVec3;

use crate::geometry::{BoxTreeNode, build_box_tree};
use crate::query::mesh::Mesh;
use crate::query::nearest::on_triangle;

pub(super) struct Tree(Vec<Node>);

type Node = BoxTreeNode<[DVec3; 3]>;

impl Tree {
    /// Builds the tree, with `origin` subtracted from every vertex.
    pub fn new(mesh: &Mesh, origin: DVec3) -> Self {
        let node = |triangle| {
            let corners @ [a, b, c] = mesh.corners(triangle).map(|corner| corner - origin);
            let low = a.min(b).min(c);
            let high = a.max(b).max(c);
            Node {
                item: corners,
                low,
                high,
            }
        };
        let mut nodes: Vec<Node> = (0..mesh.triangles().len()).map(node).collect();
        build_box_tree(&mut nodes);
        Self(nodes)
    }

    pub fn any_point(&self) -> DVec3 {
        self.0[0].item[0]
    }

    /// The nearest point of the surface. `known` is any point of the surface, and the nearer it is,
    /// the faster the search.
    pub fn nearest(&self, point: DVec3, known: DVec3) -> DVec3 {
        let mut best = (known.distance_squared(point), known);
        search(&self.0, point, &mut best);
        best.1
    }
}

/// Searches a subtree, whose root is its middle node. `best` is a squared distance and its point.
fn search(nodes: &[Node], point: DVec3, best: &mut (f64, DVec3)) {
    let squared_gap = |low: DVec3, high: DVec3| point.max(low).min(high).distance_squared(point);
    let middle = nodes.len() / 2;
    let [a, b, c] = nodes[middle].item;
    if squared_gap(a.min(b).min(c), a.max(b).max(c)) < best.0 {
        let found = on_triangle([a, b, c], point).0;
        if found.distance_squared(point) < best.0 {
            *best = (found.distance_squared(point), found);
        }
    }
    let [first, second] = [&nodes[..middle], &nodes[middle + 1..]].map(|branch| {
        let root = branch.get(branch.len() / 2);
        let gap = root.map_or(f64::INFINITY, |root| squared_gap(root.low, root.high));
        (gap, branch)
    });
    let in_order = match first.0 <= second.0 {
        true => [first, second],
        false => [second, first],
    };
    for (gap, branch) in in_order {
        if gap < best.0 {
            search(branch, point, best);
        }
    }
}
