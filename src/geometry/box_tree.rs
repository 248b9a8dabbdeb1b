//! A bounding volume hierarchy that needs no pointers. It is a slice whose middle element is the
//! root, and whose two halves are the subtrees.

use glam::DVec3;

/// An item with a box. The caller gives the item's own box, and [`build_box_tree`] widens it to hold
/// the node's whole subtree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoxTreeNode<T> {
    pub item: T,
    pub low: DVec3,
    pub high: DVec3,
}

/// Reorders the nodes into a tree, by splitting them recursively at the median of their longest axis.
pub(crate) fn build_box_tree<T>(nodes: &mut [BoxTreeNode<T>]) {
    let corners = nodes.iter().map(|node| (node.low, node.high));
    let Some((low, high)) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return;
    };
    let axis = (high - low).max_position();
    let along = |node: &BoxTreeNode<T>| node.low[axis] + node.high[axis];
    let (before, root, after) =
        nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| along(a).total_cmp(&along(b)));
    (root.low, root.high) = (low, high);
    build_box_tree(before);
    build_box_tree(after);
}
