//! The nearest of many triangles.

use glam::DVec3;

use crate::query::Mesh;
use crate::query::nearest::on_triangle;

/// The middle of a slice is its root, and the halves are its branches.
pub(super) struct Tree(Vec<Node>);

/// A triangle, and the bounds of its branch.
struct Node {
    corners: [DVec3; 3],
    low: DVec3,
    high: DVec3,
}

impl Tree {
    /// Of the mesh as seen from `origin`.
    pub fn new(mesh: &Mesh, origin: DVec3) -> Self {
        let node = |triangle| {
            let corners @ [a, b, c] = mesh.corners(triangle).map(|corner| corner - origin);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            Node { corners, low, high }
        };
        let mut nodes: Vec<Node> = (0..mesh.triangles().len()).map(node).collect();
        plant(&mut nodes);
        Self(nodes)
    }

    pub fn any_point(&self) -> DVec3 {
        self.0[0].corners[0]
    }

    /// The search is quicker the nearer that `known`, a point of the surface, is.
    pub fn nearest(&self, point: DVec3, known: DVec3) -> DVec3 {
        let mut best = (known.distance_squared(point), known);
        search(&self.0, point, &mut best);
        best.1
    }
}

fn plant(nodes: &mut [Node]) {
    let corners = nodes.iter().map(|node| (node.low, node.high));
    let Some((low, high)) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return;
    };
    let axis = (high - low).max_position();
    let along = |node: &Node| node.low[axis] + node.high[axis];
    let (before, root, after) =
        nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| along(a).total_cmp(&along(b)));
    (root.low, root.high) = (low, high);
    plant(before);
    plant(after);
}

fn search(nodes: &[Node], point: DVec3, best: &mut (f64, DVec3)) {
    let squared_gap = |low: DVec3, high: DVec3| point.max(low).min(high).distance_squared(point);
    let middle = nodes.len() / 2;
    let [a, b, c] = nodes[middle].corners;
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
