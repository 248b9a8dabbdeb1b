//! A fixed tree of boxes within a slice, whose middle is its root and whose halves are its branches.

use glam::DVec3;

/// An item, with its own bounds until it is [planted](plant), and then with its branch's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch<T> {
    pub item: T,
    pub low: DVec3,
    pub high: DVec3,
}

/// Splits the items at the median of their longest axis, again and again.
pub(crate) fn plant<T>(nodes: &mut [Branch<T>]) {
    let corners = nodes.iter().map(|node| (node.low, node.high));
    let Some((low, high)) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return;
    };
    let axis = (high - low).max_position();
    let along = |node: &Branch<T>| node.low[axis] + node.high[axis];
    let (before, root, after) =
        nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| along(a).total_cmp(&along(b)));
    (root.low, root.high) = (low, high);
    plant(before);
    plant(after);
}
